"""The reduction of `eventually`. Each forgery would pass if one side condition were missing."""

import pytest

from proofs.checker.certificate import replay_certificate
from proofs.checker.claims import read_claim
from proofs.checker.errors import CertificateError

HOLDS = [["holds"]]


def split_on(*conditions):
    """Return the proof that splits on each `term relation` and then evaluates the claim."""
    if not conditions:
        return HOLDS
    rest = split_on(*conditions[1:])
    return [["split", *conditions[0].split(), rest, rest]]


def make_entry(*conditions, thresholds=("1",), **keys):
    proof = split_on("n-1 >=", *conditions)
    return {"thresholds": list(thresholds), "terms": {}, "proof": proof, **keys}


def replay(show, verdict="proved", table=None, point=None, **argument):
    claim = read_claim({"int": "n", "eventually": "n", "show": show, **(table or {})})
    names = ("comparison 1", "comparison 2", "admissibility", "failure", "membership")
    defaults = {"choices": {}, "subsequence": "n", "comparison": 0}
    argument = defaults | dict.fromkeys(names, make_entry()) | argument
    certificate = {"format": 1, "verdict": verdict, "terms": {}, "point": point or {}}
    return replay_certificate(claim, certificate | {"eventually": argument})


def make_proof(*conditions, **keys):
    return {"comparison 1": make_entry(*conditions, **keys)}


def test_accepts_threshold_constants_and_refutation():
    assert replay("n >= 1") == "proved"
    assert replay("n == Theta(n)", choices={"f1": "n", "c1": "1", "C1": "1"}) == "proved"
    assert replay("n < 0", "refuted") == "refuted"
    assert replay("log(-n) < 0", "undefined") == "undefined"
    assert replay("O(1) < 0", "refuted", choices={"f1": "0", "C1": "1"}) == "refuted"


@pytest.mark.parametrize(
    ("show", "argument", "message"),
    [
        ("n < 0", make_proof(thresholds=["n + 1"]), "cannot be read"),
        ("n < 0", make_proof(thresholds=["1", "1/0"]), "comparison 1"),
        ("O(1) < 0", make_proof(thresholds=["f1"]), "cannot be read"),
        ("o(1) < 0", make_proof(factor_thresholds=["K + 1"]), "cannot be read"),
        ("o(1) < 0", make_proof(factor_thresholds=["n"]), "cannot be read"),
        ("n < 0", make_proof(factor_thresholds=["1"]), "has no variable"),
        ("n == O(1)", {"choices": {"f1": "n", "C1": "n"}}, "cannot be read"),
        ("Omega(1) == O(1)", {"choices": {"f2": "f1", "C2": "f1"}}, "cannot be read"),
        ("0 <= O(1) and n < 0", {"choices": {"f1": "0", "C1": "1"}}, "comparison 2"),
        ("0 < o(1)", {"choices": {"f1": "1/M"}}, "cannot be read"),
        ("o(1) <= o(1)", {"choices": {"f2": "1/K"}}, "cannot be read"),
        ("1 == o(1)", {"choices": {"f1": "1"}} | make_proof("M >", "1/M-1 >="), "not true"),
        ("1 == Omega(n)", {"choices": {"f1": "1", "c1": "0"}}, "not true"),
        ("0 == Omega(0)", {"choices": {"f1": "0", "c1": "1"}}, "not true"),
        ("0 == omega(0)", {"choices": {"f1": "0"}} | make_proof("M >"), "not true"),
        ("2 == Theta(1)", {"choices": {"f1": "2", "c1": "1", "C1": "1"}}, "not true"),
        ("1 == Theta(2)", {"choices": {"f1": "1", "c1": "1", "C1": "1"}}, "not true"),
        ("-2 == O(1)", {"choices": {"f1": "-2", "C1": "1"}}, "not true"),
        ("0*O(1/0) == 0", make_proof("C1 >"), "not true"),
        ("0 == O(1/0)", {"choices": {"f1": "0", "C1": "1"}}, "not true"),
        ("not (1 == O(n))", {}, "under `or`, `not`"),
        ("n < 0 or 1 == O(n)", {}, "under `or`, `not`"),
        ("sum(k, 1, n, O(1)) == 0", {}, "under `sum`"),
        ("if(O(1) > 0, 1, 0) == 0", {}, "under `if`"),
        ("0 == O(O(1))", {}, "nested"),
    ],
)
def test_rejects_forged_proof(show, argument, message):
    with pytest.raises(CertificateError, match=message):
        replay(show, **argument)


@pytest.mark.parametrize(
    ("show", "table", "point", "subsequence"),
    [
        ("n >= 1", {"assume": "n <= 5"}, {}, "5"),
        ("n >= 1", {"assume": "n <= 0"}, {}, "n"),
        ("n >= 1", {}, {}, "n + 1/2"),
        ("n >= 1", {"int": ["n", "k"]}, {"k": "1/2"}, "n"),
        ("n >= 1", {"real": "x"}, {"x": "1/0"}, "n"),
    ],
)
def test_requires_unbounded_admissible_values(show, table, point, subsequence):
    with pytest.raises(CertificateError, match="admissibility"):
        replay(show, table=table, point=point, subsequence=subsequence)


@pytest.mark.parametrize(
    ("show", "argument", "message"),
    [
        ("n > 0", {"subsequence": "0"}, "admissibility"),
        ("n > 0", {}, "failure"),
        ("log(-n) > 0", {}, "failure"),
        ("O(1) < 1", {"choices": {"f1": "2", "C1": "1"}}, "membership"),
        ("O(1) < n", {"choices": {"f1": "n", "C1": "n"}}, "cannot be read"),
        ("O(1) == O(1)", {"choices": {"f1": "f2 + 1", "C1": "1"}}, "cannot be read"),
        ("0 == O(1)", {"choices": {"f1": "1", "C1": "1"}}, "failure"),
        ("n < 0", {"comparison": 1}, "not an index"),
        ("n < 0", {"subsequence": None}, "must be text"),
        ("n < 0", {"point": {"n": "1"}}, "no point"),
    ],
)
def test_rejects_forged_refutation(show, argument, message):
    with pytest.raises(CertificateError, match=message):
        replay(show, "refuted", **argument)


def test_partial_sequence_does_not_make_claim_undefined():
    with pytest.raises(CertificateError, match="sequence may be undefined"):
        replay("a[n] == a[n]", "undefined", {"sequence": "a"}, {"a": "k -> 1/0"})


def test_new_names_avoid_variables_of_the_claim():
    arguments = {"table": {"real": "f1"}, "point": {"f1": "0"}}
    with pytest.raises(CertificateError, match="comparison 1"):
        replay("f1 + O(1) == 0", choices={"f1": "0"}, **arguments)
