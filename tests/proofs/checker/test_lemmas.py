"""A lemma is used only where it applies, and only once its own certificate has replayed."""

import json

import pytest

from checks.catalogue import load
from proofs.checker.certificate import check_directory
from tests.proofs.checker.builders import (
    HOLDS,
    NO_DOMAIN,
    UNKNOWN_SIGN,
    Forgery,
    check_proof,
    make_claim,
    make_have_step,
    parametrize_cases,
)

LEMMAS = {
    "tangent": make_claim("x > 0 => log(x) <= x - 1"),
    "square": make_claim("n^2 >= n"),
    "guarded": make_claim("1/x > 0 => x > 0"),
    "two": make_claim("x > 0; y > 0 => x + y > 0"),
}


def cite_lemma(name, **values):
    return ["lemma", name, values]


BY_TANGENT = [make_have_step("y - 1 - log(y) >= 0", cite_lemma("tangent", x="y")), HOLDS]
FORGERIES = {
    "not proved": Forgery("x > 0", [cite_lemma("other")], "is not proved"),
    "not contradicted": Forgery(
        "y > 0 => y > 1",
        [cite_lemma("tangent", x="1")],
        "not contradicted",
        "y > 0 => log(y) <= y - 1",
        BY_TANGENT,
    ),
    "made strict": Forgery(
        "y > 0 => log(y) < y - 1",
        [make_have_step("y - 1 - log(y) > 0", cite_lemma("tangent", x="y")), HOLDS],
        UNKNOWN_SIGN,
    ),
    "a false assumption": Forgery(
        "x > 0", [cite_lemma("tangent", x="-1")], "assumption of the lemma"
    ),
    "one false assumption of two": Forgery(
        "x > 0", [cite_lemma("two", x="1", y="-2")], "assumption of the lemma"
    ),
    "an undefined assumption": Forgery(
        "x > 0", [cite_lemma("guarded", x="0")], "assumption of the"
    ),
    "an assumption left open": Forgery(
        "x > 0", [make_have_step("x > 0", cite_lemma("guarded", x="x")), HOLDS], UNKNOWN_SIGN
    ),
    "a real for an integer": Forgery(
        "x^2 >= x",
        [make_have_step("x^2 - x >= 0", cite_lemma("square", n="x")), HOLDS],
        "must be.* integer",
        "m^2 >= m",
        [make_have_step("m^2 - m >= 0", cite_lemma("square", n="m")), HOLDS],
    ),
    "half an integer": Forgery("x > 0", [cite_lemma("square", n="1/2")], "must be.* integer"),
    "a missing value": Forgery("x > 0", [cite_lemma("two", x="1")], "needs a value"),
    "a spare value": Forgery("x > 0", [cite_lemma("square", n="1", m="1")], "needs a value"),
    "an undefined value": Forgery("x > 0", [cite_lemma("tangent", x="sqrt(x)")], NO_DOMAIN),
}


@parametrize_cases(FORGERIES)
def test_forged_lemma_instance_is_rejected(case):
    case.check(LEMMAS)


def test_lemma_variables_are_separate_from_claim_variables():
    check_proof("x < 0; y > 0 => log(y) <= y - 1", BY_TANGENT, LEMMAS)


FILE = """
[[claim]]
id = "first"
real = "x"
show = "{show}"
expect = "{expect}"

[[claim]]
id = "second"
real = "x"
show = "{show}"
{use}
"""
POINT = {"format": 1, "terms": {}, "point": {"x": "0"}, "point_proof": [HOLDS]}


def replay_two_claims(
    directory, first, show="x^2 >= 0", expect="proved", use='use = "first"', cited="first"
):
    (directory / "claims.toml").write_text(FILE.format(show=show, expect=expect, use=use))
    (directory / "certificates").mkdir()
    proof = [make_have_step(show, cite_lemma(cited, x="x")), HOLDS]
    for name, fields in (("first", first), ("second", {"verdict": "proved", "proof": proof})):
        if fields:
            (directory / "certificates" / f"{name}.json").write_text(json.dumps(POINT | fields))
    return [x.verdict for x in check_directory(load(directory / "claims.toml"), directory)]


PROVED = {"verdict": "proved", "proof": [["exp", "x", 1], HOLDS]}
TRUE, FALSE = "exp(x) - 1 - x >= 0", "exp(x) - 1 - x > 0"


@pytest.mark.parametrize(
    ("first", "options", "verdicts"),
    [
        (PROVED, {"show": TRUE}, ["proved", "proved"]),
        (None, {"show": TRUE}, [None, None]),
        (PROVED, {"show": FALSE}, [None, None]),
        ({"verdict": "refuted"}, {"show": FALSE, "expect": "refuted"}, ["refuted", None]),
        (PROVED, {"show": TRUE, "use": ""}, ["proved", None]),
        (PROVED, {"show": TRUE, "cited": "second"}, ["proved", None]),
    ],
    ids=["honest", "no certificate", "rejected", "refuted", "not listed", "itself"],
)
def test_lemma_needs_its_own_certificate(tmp_path, first, options, verdicts):
    assert replay_two_claims(tmp_path, first, **options) == verdicts
