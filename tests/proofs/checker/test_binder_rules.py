"""Sequences, quantifiers, integrals and lemma instances: valid proofs, and forgeries."""

from typing import NamedTuple

import pytest

from proofs.checker.certificate import parse_point, replay_certificate
from proofs.checker.claims import read_claim
from proofs.checker.errors import CertificateError
from proofs.numeric.evaluate import classify_point
from tests.proofs.checker.case_trees import complete_proof, split_cases
from tests.proofs.checker.extension_proofs import (
    CASES,
    PROVED,
    WITNESSES,
    add_rows,
    assume_sign,
    build_example,
    cite_library_lemma,
    make_certificate,
)

HOLDS = ["holds"]
UNKNOWN_SIGN, NOT_CLOSED = "sign is needed", "no end closes"


def make_claim(text, claim_id="claim"):
    """From "assumption; assumption => show". n is an integer, x a real and a a sequence."""
    assume, _, show = text.rpartition("=>")
    table = {"id": claim_id, "int": "n", "real": "x", "sequence": "a", "show": show}
    return read_claim(table | {"assume": assume.split(";") if assume else []})


class Forgery(NamedTuple):
    text: str
    witness: dict  # a point at which the claim is false or undefined
    outline: list
    reason: str


POSITIVE = "All(i, 1, n, a[i] > 0)"
GIVEN = "n >= 1; all(i, 1, n, a[i] > 0) =>"


def use_instance(index, quantifier=POSITIVE):
    """Close the case a[index] <= 0 by an instance of the quantifier."""
    split = ["split", f"a[{index}]", ">", [CASES], [["instance", quantifier, index]]]
    return [assume_sign("n - 1", ">=", assume_sign(POSITIVE, ">", split))]


def make_integration_step(integral, antiderivative, relation, *proof, name="s", inner_steps=()):
    return ["integrate", name, integral, antiderivative, relation, list(inner_steps), list(proof)]


QUANTIFIER_FORGERIES = {
    "index above the range": Forgery(
        f"{GIVEN} a[n + 1] > 0", {"a": ["1"]}, use_instance("n + 1"), "in the range"
    ),
    "index below the range": Forgery(
        f"{GIVEN} a[0] > 0", {"a": ["1"]}, use_instance("0"), "in the range"
    ),
    "index is not an integer": Forgery(
        "n >= 2; all(i, 1, n, 2*i != 3) => n < 2",
        {"n": "2"},
        [
            assume_sign(
                "n - 2",
                ">=",
                assume_sign(
                    "All(i, 1, n, 2*i != 3)", ">", ["instance", "All(i, 1, n, 2*i != 3)", "3/2"]
                ),
            )
        ],
        "must be an integer",
    ),
    "quantifier is not known": Forgery(
        "n >= 1 => a[1] > 0",
        {"a": ["0"]},
        [
            assume_sign(
                "n - 1", ">=", ["split", "a[1]", ">", [HOLDS], [["instance", POSITIVE, "1"]]]
            )
        ],
        "not known to be true",
    ),
    "quantifier may be 0": Forgery(
        "n >= 1 => a[1] > 0",
        {"a": ["0"]},
        [assume_sign("n - 1", ">=", assume_sign(POSITIVE, ">=", ["instance", POSITIVE, "1"]))],
        "not known to be true",
    ),
    "condition is true at the index": Forgery(
        f"{GIVEN} a[1] > 1",
        {"a": ["1"]},
        [
            assume_sign(
                "n - 1",
                ">=",
                assume_sign(
                    POSITIVE, ">", ["split", "a[1]", ">", [["instance", POSITIVE, "1"]], [CASES]]
                ),
            )
        ],
        "is true at the index",
    ),
    "sum is no quantifier": Forgery(
        "n < 1", {}, [["instance", "Sum(i, 1, n, a[i])", "1"]], "right kind"
    ),
    "sum is not proved positive by `all`": Forgery(
        "sum(i, 1, n, i - 9) > 0",
        {},
        [["all", "j", "Sum(i, 1, n, i - 9)", [HOLDS]], CASES],
        "right kind",
    ),
    "quantifier is not a definable term": Forgery(
        "n < 1", {}, [["defined", "j", POSITIVE, [HOLDS]], CASES], "right kind"
    ),
    "first index is left out": Forgery(
        "all(i, 0, n, i > 0)",
        {},
        [["all", "j", "All(i, 0, n, i > 0)", [HOLDS]], CASES],
        UNKNOWN_SIGN,
    ),
    "infinite range has no upper bound": Forgery(
        "all(i, 0, inf, i <= 0)",
        None,
        [["all", "j", "All(i, 0, inf, i <= 0)", [HOLDS]], CASES],
        UNKNOWN_SIGN,
    ),
    "real index is not an integer": Forgery(
        "0 > 1",
        {},
        [["all", "y", "AllReal(t, 0, 1, t == floor(t))", [HOLDS]], CASES],
        UNKNOWN_SIGN,
    ),
    "index is a variable of the claim": Forgery(
        "all(i, 1, 9 + n, i == n)",
        {},
        [["all", "n", "All(i, 1, 9 + n, i == n)", [HOLDS]], CASES],
        "not new",
    ),
    "undefined condition is not false": Forgery(
        "n >= 0 => not all(i, 0, n, 1/i > 0)",
        {},
        [assume_sign("n", ">=", split_cases(["instance", "All(i, 0, n, 1/i > 0)", "0"]))],
        NOT_CLOSED,
    ),
    "element at a real index": Forgery("a[x]^2 >= 0", {"x": "1/2"}, [HOLDS], UNKNOWN_SIGN),
    "maximum of an empty range": Forgery(
        "maximum(k, 1, n, 1)^2 >= 0", {"n": "0"}, [CASES], NOT_CLOSED
    ),
    "series may diverge": Forgery("sum(k, 1, inf, 1)^2 >= 0", None, [CASES], NOT_CLOSED),
    "integral may diverge": Forgery("integral(t, 1, inf, 1/t)^2 >= 0", None, [CASES], NOT_CLOSED),
    "integrand may jump": Forgery("integral(t, 0, 2, floor(t))^2 >= 0", None, [CASES], NOT_CLOSED),
    "unchosen branch is not the value": Forgery(
        "if(x > 0, 1, -1) > 0", {"x": "0"}, [CASES], NOT_CLOSED
    ),
}
INTEGRAL_FORGERIES = {
    "wrong antiderivative": Forgery(
        "integral(t, 0, 1, t) == 1",
        {},
        [make_integration_step("Integral(t, 0, 1, t)", "s^2", "==", HOLDS), CASES],
        "is not true",
    ),
    "limits out of order": Forgery(
        "integral(t, 0, x, 1) >= 0",
        {"x": "-1"},
        [make_integration_step("Integral(t, 0, x, 1)", "0", ">=", HOLDS), CASES],
        "in order",
    ),
    "constant limits out of order": Forgery(
        "integral(t, 2, 1, 1) >= 0",
        {},
        [make_integration_step("Integral(t, 2, 1, 1)", "0", ">=", HOLDS), CASES],
        "in order",
    ),
    "negative part of the range is left out": Forgery(
        "integral(t, -2, -1, t) >= 0",
        {},
        [make_integration_step("Integral(t, -2, -1, t)", "0", ">=", HOLDS), CASES],
        "is not true",
    ),
    "strict on a positive point": Forgery(
        "x >= 1 => integral(t, 1, x, 1) > 0",
        {"x": "1"},
        [
            assume_sign(
                "x - 1", ">=", make_integration_step("Integral(t, 1, x, 1)", "0", ">", HOLDS), HOLDS
            )
        ],
        UNKNOWN_SIGN,
    ),
    "strict on a point": Forgery(
        "x >= 0 => integral(t, 0, x, 1) > 0",
        {"x": "0"},
        [
            assume_sign(
                "x", ">=", make_integration_step("Integral(t, 0, x, 1)", "0", ">", HOLDS), HOLDS
            )
        ],
        UNKNOWN_SIGN,
    ),
    "integrand has a pole at a limit": Forgery(
        "integral(t, 0, 1, 1/t) >= 0",
        None,
        [make_integration_step("Integral(t, 0, 1, 1/t)", "0", ">=", HOLDS), CASES],
        UNKNOWN_SIGN,
    ),
    "antiderivative has a pole": Forgery(
        "integral(t, -1, 1, -1) >= 2",
        {},
        [make_integration_step("Integral(t, -1, 1, -1)", "1/s", ">=", HOLDS), CASES],
        "may be undefined",
    ),
    "integrand jumps": Forgery(
        "integral(t, 0, 2, floor(t)^2) >= 0",
        None,
        [make_integration_step("Integral(t, 0, 2, floor(t)^2)", "0", ">=", HOLDS), CASES],
        "no derivative",
    ),
    "antiderivative jumps": Forgery(
        "integral(t, 0, 2, 0) == 2",
        {},
        [make_integration_step("Integral(t, 0, 2, 0)", "floor(s)", "==", HOLDS), CASES],
        "no derivative",
    ),
    "improper integral": Forgery(
        "integral(t, 0, inf, 1) == 0",
        None,
        [make_integration_step("Integral(t, 0, inf, 1)", "s", "==", HOLDS), CASES],
        "right kind",
    ),
    "variable is not new": Forgery(
        "integral(t, 0, 1, x) == 1/2",
        {},
        [make_integration_step("Integral(t, 0, 1, x)", "x^2/2", "==", HOLDS, name="x"), CASES],
        "not new",
    ),
    "false inner step": Forgery(
        "integral(t, 0, 1, t) >= 1",
        {},
        [
            make_integration_step(
                "Integral(t, 0, 1, t)",
                "s",
                ">=",
                HOLDS,
                inner_steps=[["have", "s - 1", ">=", [add_rows("1")]]],
            ),
            CASES,
        ],
        "do not add up",
    ),
}
LEMMAS = {
    "square": make_claim("a[n]^2 >= 0", "square"),
    "domain": make_claim("a[floor(log(x))]^2 >= 0 => x > 0", "domain"),
    "integer": make_claim("a[x]^2 >= 0 => x == floor(x)", "integer"),
}


def apply_lemma(name, **values):
    return [["lemma", name, {"n": "0", "x": "0"} | values]]


LEMMA_FORGERIES = {
    "undefined sequence is no counterexample": Forgery(
        "0 > 1", {}, apply_lemma("square", a="k -> 1/k"), "not contradicted"
    ),
    "constant sequence keeps the domain of its index": Forgery(
        "0 > 1", {}, apply_lemma("domain", a="k -> 1"), "assumption of the lemma"
    ),
    "constant sequence needs an integer index": Forgery(
        "0 > 1", {}, apply_lemma("integer", a="k -> 1", x="1/2"), "assumption of the lemma"
    ),
    "sequence without a value": Forgery("0 > 1", {}, apply_lemma("square"), "needs a value"),
    "sequence is not text": Forgery("0 > 1", {}, apply_lemma("square", a=["1"]), "must be text"),
    "lemma's name does not capture the claim's": Forgery(
        "x > 0",
        {"x": "0"},
        [
            [
                "split",
                "x",
                ">",
                [HOLDS],
                [cite_library_lemma("maximum-least", a="1", b="1", B="0", f="k -> x + 1")],
            ]
        ],
        UNKNOWN_SIGN,
    ),
    "unknown library lemma": Forgery("0 > 1", {}, [cite_library_lemma("false")], "is not proved"),
    "library lemma's assumption": Forgery(
        "0 > 1", {}, [cite_library_lemma("harmonic-upper", n="0")], "assumption of the lemma"
    ),
}
FORGERIES = QUANTIFIER_FORGERIES | INTEGRAL_FORGERIES | LEMMA_FORGERIES


@pytest.mark.parametrize("name", [*PROVED, *WITNESSES])
def test_valid_certificate_replays(name):
    claim, certificate = build_example(name)
    verdict = replay_certificate(claim, certificate)
    assert verdict == (WITNESSES[name][1] if name in WITNESSES else "proved")
    if name in WITNESSES:
        assert classify_point(claim, parse_point(claim, certificate["point"])) == verdict


@pytest.mark.parametrize("forgery", FORGERIES.values(), ids=FORGERIES)
def test_forgery_is_rejected(forgery):
    claim = make_claim(forgery.text)
    if forgery.witness is not None:
        point = parse_point(claim, {"n": "1", "x": "1", "a": "0"} | forgery.witness)
        assert classify_point(claim, point) in ("refuted", "undefined")
    with pytest.raises(CertificateError, match=forgery.reason):
        complete_proof(claim, forgery.outline, LEMMAS)


def test_sequence_parameter_must_be_defined():
    claim = make_claim("0 > 1")
    certificate = {"format": 1, "verdict": "proved", "terms": {"t": "log(x)"}}
    certificate["proof"] = apply_lemma("square", a="k -> t")
    with pytest.raises(CertificateError, match="may be undefined"):
        replay_certificate(claim, certificate, LEMMAS)


@pytest.mark.parametrize("sequence", ["k -> 1/0", "k -> log(k - 5)", ["1/0"]])
def test_undefined_sequence_does_not_make_claim_undefined(sequence):
    with pytest.raises(CertificateError, match="sequence of the point"):
        make_certificate(make_claim("a[1]^2 >= 0"), "undefined", {"a": sequence})


@pytest.mark.parametrize(("index", "value"), [(-1, 0), (0, 0), (1, 5), (2, 6), (3, 7), (4, 0)])
def test_listed_sequence_is_zero_outside_its_elements(index, value):
    claim = make_claim(f"a[{index}] != {value}")
    certificate = make_certificate(claim, "refuted", {"a": ["5", "6", "7"]})
    assert replay_certificate(claim, certificate) == "refuted"
