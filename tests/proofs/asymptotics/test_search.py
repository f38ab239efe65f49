"""Claims with `eventually`, from the search to the JSON, the page and stored evidence."""

import json
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import evocert
from proofs.checker.claims import read_claim
from proofs.checker.parser import parse
from proofs.explain import explain
from proofs.numeric.evaluate import classify_point, evaluate_number
from proofs.numeric.thresholds import combine_thresholds, read_evidence
from proofs.portfolio.decide import decide_claim

STEPS_TEXT = (Path(__file__).parents[2] / "data" / "steps.toml").read_text(encoding="utf-8")
STEPS = [table for table in tomllib.loads(STEPS_TEXT)["claim"] if "eventually" in table]


def make_claim(show, **keys):
    return read_claim({"int": "n", "eventually": "n", "show": show, **keys})


def find_evidence(show, **keys):
    claim = make_claim(show, **keys)
    return read_evidence(claim, decide_claim(claim).certificate).to_json()


@pytest.mark.parametrize("table", STEPS, ids=lambda table: table["id"])
def test_decides_step_without_hints(table):
    claim = read_claim({key: x for key, x in table.items() if key not in ("witness", "expect")})
    decision = decide_claim(claim)
    assert (decision.verdict, decision.evidence) == (table.get("expect", "proved"), "certificate")
    if table["id"] in ("c22", "d24"):
        assert "The claim follows" in str(explain(claim, decision.certificate))


@pytest.mark.parametrize(
    ("show", "keys", "verdict"),
    [
        ("binomial(n, 2) == (1 + o(1))*n^2/2 == Theta(n^2)", {}, "proved"),
        ("harmonic(2*n) - harmonic(n) == log(2) + o(1)", {"int": ["n", "K"]}, "proved"),
        ("sum(k, 1, n, k^2) == n^3/3 + O(n^2)", {}, "proved"),
        ("1/Omega(1/n) == O(n)", {}, "proved"),
        ("n^c >= sqrt(n)/2", {"real": "c", "assume": "c >= 1/2"}, "proved"),
        ("(-1)^n*n == Omega(n)", {}, "refuted"),
        ("exp(o(n)) == O(n)", {}, "refuted"),
        ("log(5 - n) <= 0", {}, "undefined"),
        ("n >= 0", {"real": "x", "assume": "x < 0 < x"}, "vacuous"),
        ("n < 0", {"assume": "n <= 5"}, "unknown"),
        ("sum(k, 1, n, O(1)) == O(n)", {}, "unknown"),
    ],
)
def test_verdict(show, keys, verdict):
    assert decide_claim(make_claim(show, **keys)).verdict == verdict


def test_reports_least_threshold():
    evidence = find_evidence("2^n >= n^3")
    assert (evidence["threshold"], evidence["is_least_threshold"]) == ("10", True)


def test_reports_threshold_far_beyond_sampling():
    evidence = find_evidence("log(n) >= 1200")
    assert 1200 <= evaluate_number(parse(f"log({evidence['threshold']})")) < 1203
    assert not evidence["is_least_threshold"]


def test_combined_threshold_is_short_and_not_smaller():
    terms = [parse(text, ["x"]) for text in ("e", "3*x/2", "7*x", "x/5", "sqrt(50)")]
    assert combine_thresholds(terms) == parse("max(8, 7*x)", ["x"])


def test_results_page_and_stored_evidence(tmp_path):
    path, output_directory = tmp_path / "claims.toml", tmp_path / "report"
    text = "".join(
        f'[[claim]]\nid = "{verdict}"\nint = ["n"]\nreal = ["c"]\neventually = "n"\n'
        f'assume = ["c >= {low}"]\nshow = "n^c + O(1) == Omega(n)"\nexpect = "{verdict}"\n'
        for verdict, low in (("proved", "2"), ("refuted", "1/2"))
    )
    path.write_text(text)
    proved, refuted = evocert.prove(path, out=output_directory, jobs=1)
    assert proved.ok and refuted.ok and Fraction(refuted.witness["c"]) < 1
    assert "C1" in proved.threshold and proved.constants == {"c2": "1"}
    assert f"threshold: n >= {proved.threshold}" in repr(proved)
    stored = json.loads((output_directory / "report.json").read_text())["claims"]
    assert (stored[0]["constants"], stored[1]["subsequence"]) == (proved.constants, "n")
    assert "constants: c2 = 1" in (output_directory / "index.html").read_text()
    assert evocert.check(path, output_directory).replayed == 2
    assert all(x.decision.is_reused for x in evocert.prove(path, out=output_directory, jobs=1))
    path.write_text(text.replace("Omega(n)", "Omega(n^3)"))
    assert not evocert.check(path, output_directory).claims[0].ok


_LEAVES = st.sampled_from(["n", "log(n)", "sqrt(n)", "1/n", "2", "c", "floor(n/3)", "(1 - 1/n)^n"])
_FORMS = st.sampled_from(
    ["({} + {})", "({} - {})", "{}*{}", "{}/(1 + {}^2)", "log(2 + {}^2 + ({})^2)", "max({}, {})"]
)
_TERMS = st.recursive(
    _LEAVES.map("({})".format),
    lambda terms: st.builds(lambda form, a, b: f"({form.format(a, b)})", _FORMS, terms, terms),
    max_leaves=3,
)


@seed(16)
@settings(max_examples=20, deadline=None, database=None)
@given(_TERMS, st.sampled_from(["<", "<=", ">="]), _TERMS)
def test_verdict_agrees_with_rigorous_evaluation(left, relation, right):
    """A proved claim holds from its threshold on, and a refuted one fails far out."""
    claim = make_claim(f"{left} {relation} {right}", real="c", assume="0 < c <= 3")
    decision = decide_claim(claim, effort=5_000)
    if decision.verdict == "unknown":
        return
    plain = read_claim({"int": "n", "real": "c", "show": claim.show_text})
    evidence = read_evidence(claim, decision.certificate)
    if decision.verdict == "proved":
        for c in map(Fraction, ("1/10", "1", "3")):
            start = parse("ceil(t)", ["t"])._replace(args=(evidence.threshold,))
            first = evaluate_number(start, {"c": c})
            for offset in (0, 1, 2, 1000):
                point = {"c": c, "n": parse(f"{first} + {offset}")} if first < 10**50 else None
                assert not point or classify_point(plain, point) in ("holds", "undecided")
    else:
        n = evaluate_number(evidence.subsequence, {"n": Fraction(10**40)})
        point = {"c": parse(decision.point["c"]), "n": parse(str(n))}
        assert classify_point(plain, point) in (decision.verdict, "undecided")
