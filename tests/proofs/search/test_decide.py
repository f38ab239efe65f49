import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from checks.catalogue import load
from proofs.checker.certificate import replay_certificate
from proofs.portfolio import decide as decide_module
from proofs.portfolio.decide import decide_claim
from proofs.portfolio.decision import InconsistencyError
from proofs.refute import confirm_witness

DATA = Path(__file__).parents[2] / "data"
# test_soundness.py proves the true claims of open.toml and sums.toml.
LABELLED = [
    claim
    for name in ("open", "traps", "sums")
    for claim in load(DATA / f"{name}.toml").claims
    if name == "traps" or claim.expect != "proved"
]
EXP_PARTIAL_SUM = "n | | n >= 0 | sum(k, 0, n, 1/factorial(k)) <= e"


@pytest.mark.parametrize("claim", LABELLED, ids=lambda claim: claim.id)
def test_labelled_claim_is_decided_without_hint(claim):
    decision = decide_claim(replace(claim, witness=None, expect="proved"), effort=400_000)
    assert decision.verdict == claim.expect
    assert replay_certificate(claim, decision.certificate) == claim.expect


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("| x | x > 0 | log(x) < x", "proved"),
        ("| x | x > 0 | log(x) < x - 1", "refuted"),
        ("| x | x >= 0 | log(x) < x", "undefined"),
        ("| x | x > 0; log(x) > x | x < 0", "vacuous"),
        ("| x | x > 0; log(x) > x | x > 0", "vacuous"),
        ("a b | | 3*a + 5*b == 7; a >= 0; b >= 0 | a < 0", "vacuous"),
        ("| x y | x*y == 0 | x == 0 or y == 0", "proved"),
        ("| x y | x^2 + y^2 <= 0 | x + y == 0", "proved"),
        ("n | | n >= 10^40 | n^(1/10) >= 100*log(n)", "proved"),
        ("n | | | sum(i, floor(n/2), -n, 1/2) >= 0", "proved"),
        ("| | | (1 - 1/10^6)^(10^6) > 0.36787", "proved"),
        ("n | c | n >= 2; 0 < c <= n/2 | (1 - c/n)^n >= 4^(-c)", "proved"),
    ],
)
def test_each_verdict_comes_with_a_certificate(parse_claim, line, verdict):
    claim = parse_claim(line)
    decision = decide_claim(claim)
    assert (decision.verdict, replay_certificate(claim, decision.certificate)) == (verdict, verdict)


def test_wrong_witness_hint_is_ignored(parse_claim):
    assert (
        decide_claim(parse_claim("| x | x > 0 | log(x) < x", witness={"x": "-1"})).verdict
        == "proved"
    )


def test_claim_without_admissible_point_stays_unknown(parse_claim, monkeypatch):
    # The root has no closed form, so the refuter would search for it in vain.
    monkeypatch.setattr(decide_module, "find_admissible_points", lambda *_: iter(()))
    decision = decide_claim(parse_claim("| x | x > 0; x*log(x) == 1 | x > 0"), effort=5000)
    assert decision.verdict == "unknown"
    assert "no point was confirmed" in decision.attempts.reason


def test_unknown_reports_subgoal_and_points(parse_claim, keep_tactics):
    keep_tactics()
    attempts = decide_claim(parse_claim(EXP_PARTIAL_SUM), effort=8000).attempts
    assert attempts.stuck == "e >= sum(k, 0, n, 1/factorial(k)), where n >= 0"
    assert attempts.points > 0
    assert attempts.tightest.keys() == {"n"}


def test_deadline_ends_search(parse_claim, keep_tactics):
    keep_tactics()
    assert decide_claim(parse_claim(EXP_PARTIAL_SUM), seconds=0.05).verdict == "unknown"


def test_lemma_is_used_only_if_passed(parse_claim, keep_tactics):
    keep_tactics("prove_from_one_fact", "prove_from_linear_facts", "prove_by_constant_bounds")
    lemma = replace(parse_claim(EXP_PARTIAL_SUM), id="partial-sums")
    claim = parse_claim(
        "m | | m >= 0 | sum(k, 0, m, 1/factorial(k)) < e + 1/10^9", use=["partial-sums"]
    )
    certificate = decide_claim(claim, effort=8000, lemmas={lemma.id: lemma}).certificate
    assert replay_certificate(claim, certificate, {lemma.id: lemma}) == "proved"
    assert decide_claim(claim, effort=8000).verdict == "unknown"


def test_z3_unsat_gives_solver_evidence(parse_claim, monkeypatch):
    monkeypatch.setattr(decide_module, "find_proof", lambda *_: None)
    decision = decide_claim(parse_claim("| x y | | x^2 + y^2 >= 2*x*y"), effort=5000)
    assert (decision.verdict, decision.evidence, decision.certificate) == ("proved", "solver", None)
    assert "(check-sat)" in decision.smt2


def test_certificate_contradicted_by_model_raises(parse_claim, monkeypatch):
    witness = confirm_witness(
        parse_claim("| x | | x != 0"), {"x": parse_claim("| | | 0 == 0").show.args[0]}
    )
    monkeypatch.setattr(decide_module, "run_smt_solver", lambda *_: witness)
    with pytest.raises(InconsistencyError):
        decide_claim(parse_claim("| x | | x^2 >= 0"), cross_check=True)


def test_search_is_deterministic_across_processes():
    script = (
        "import json, sys; from checks.catalogue import load;"
        "from proofs.portfolio.decide import decide_claim as decide;"
        "print(json.dumps([decide(c).certificate for c in load(sys.argv[1]).claims[2::9]]))"
    )
    outputs = [
        subprocess.run(
            [sys.executable, "-c", script, DATA / "open.toml"],
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed in ("1", "2")
    ]
    assert outputs[0] == outputs[1]
    assert all(json.loads(outputs[0]))
