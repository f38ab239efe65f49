import json
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

import evocert
from checks.catalogue import load
from checks.report.written_proofs import is_proof_markup, render_outline
from checks.runtime.decide import confirm_point, decide_theorem
from proofs.checker.certificate import replay_certificate
from proofs.checker.claims import read_claim
from proofs.checker.errors import CertificateError
from proofs.checker.models import read_model
from proofs.explain import explain
from proofs.search.budget import Budget, BudgetExhaustedError
from proofs.theorems.diagnosis import describe_failure
from proofs.theorems.search import TheoremSearch

FILE = load(Path(__file__).parents[2] / "data" / "theorems.toml")
CLAIMS = {claim.id: claim for claim in FILE.claims}
SMALL_EFFORT = 15_000


@cache
def decide(claim_id):
    claim = CLAIMS[claim_id]
    return decide_theorem(claim, lemmas={use.id: CLAIMS[use.id] for use in claim.uses})


def make_claim(show, model="onemax", changes=None, **entries):
    models = dict(FILE.models)
    models[model] = read_model(model, changes or {}, FILE.macros, models[model])
    return read_claim({"model": model, "show": show, **entries}, FILE.macros, models)


@pytest.mark.parametrize(
    "claim_id",
    ["onemax", "leadingones", "onemax-wrong-hint", "onemax-tail", "onemax-rls-exact", "jump-lower"],
)
def test_true_theorem_gets_certificate(claim_id):
    assert (decide(claim_id).verdict, decide(claim_id).evidence) == ("proved", "certificate")


def test_potential_is_found_without_hints():
    assert decide_theorem(replace(CLAIMS["twomax"], phases=())).verdict == "proved"


def test_certificate_is_rejected_for_edited_bound_rate_or_fitness():
    certificate = json.loads(json.dumps(decide("onemax").certificate))
    show = CLAIMS["onemax"].show_text
    assert replay_certificate(make_claim(show), certificate) == "proved"
    for claim in (
        make_claim(show.replace("e*", "")),
        make_claim(show, changes={"rate": "1/n^2"}),
        make_claim(show, changes={"fitness": "-x"}),
    ):
        with pytest.raises(CertificateError):
            replay_certificate(claim, certificate)
    with pytest.raises(CertificateError, match="only the exact chain"):
        replay_certificate(CLAIMS["onemax"], certificate | {"verdict": "refuted"})


@pytest.mark.parametrize(
    ("claim_id", "point", "value"),
    [
        ("onemax-without-e", {"n": "2", "x": "0"}, "4"),
        ("onemax-false-late", {"n": "60", "x": "0"}, "611.611..."),
        ("jump-rls-infinite-mean", {"n": "3", "k": "2"}, "infinite"),
    ],
)
def test_false_theorem_is_refuted_at_smallest_size(claim_id, point, value):
    decision = decide(claim_id)
    assert decision.verdict == "refuted" and decision.point.items() >= point.items()
    assert decision.values[0] == ("E(T)", value)
    assert confirm_point(CLAIMS[claim_id], decision.point).values == decision.values


@pytest.mark.parametrize(
    "point", [{"n": "59", "x": "0"}, {"n": "60", "x": "1/2"}, {"n": "1", "x": "0"}]
)
def test_stored_witness_is_rejected_where_theorem_holds_or_point_is_inadmissible(point):
    assert confirm_point(CLAIMS["onemax-false-late"], point) is None


def test_prefix_theorem_is_refuted_by_one_initial_string():
    decision = decide_theorem(
        make_claim("E(T) >= n*(n - x)/2", "leadingones", {"mutation": "one-bit"})
    )
    assert decision.verdict == "refuted" and "from the string 01" in decision.values[0][0]


def test_unknown_names_obligation_and_offspring():
    phase = [{"potential": "2^n*(n - x)", "set": {"x": 1}}]
    claim = make_claim(
        "E(T) <= 2^(n + 1)", changes={"fitness": "0", "mutation": "one-bit"}, phase=phase
    )
    decision = decide_theorem(claim, effort=SMALL_EFFORT)
    assert decision.verdict == "unknown"
    assert (
        "`monotone-1` fails at n = 2: from x = 1, the offspring x = 0" in decision.attempts.reason
    )


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"rate": "2/n"}, "not well formed: `rate` is undefined or out of range at n = 1"),
        ({"fitness": "log(x)"}, "`fitness` is undefined or out of range at n = 1, x = 0"),
        ({"mutation": "heavy-tailed"}, "do not cover heavy-tailed"),
    ],
)
def test_model_outside_the_rules_stays_unknown(changes, reason):
    decision = decide_theorem(make_claim("E(T) <= 9*n^2", changes=changes), effort=2000)
    assert decision.verdict == "unknown" and reason in decision.attempts.reason


@pytest.mark.parametrize(
    ("show", "assume", "verdict"),
    [("E(T) <= 1", ["x > n"], "vacuous"), ("E(T) <= 9*n^2/(n - 1)^0 + 0/x", [], "undefined")],
)
def test_vacuous_and_undefined_theorems_are_not_proved(show, assume, verdict):
    assert decide_theorem(make_claim(show, assume=assume), effort=SMALL_EFFORT).verdict == verdict


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("t == tol_half(q)", "t == 2*tol_half(q)", "the assumptions of no lemma in `use` hold"),
        ("budget_half(n, q, delta)", "floor(budget_half(n, q, delta)/100)", "`bound` fails"),
    ],
)
def test_paper_theorem_fails_with_weaker_parameters(tmp_path, old, new, reason):
    (tmp_path / "edited.toml").write_text(FILE.path.read_text().replace(old, new))
    claims = {claim.id: claim for claim in load(tmp_path / "edited.toml").claims}
    lemmas = {"conjunctions-mean-half": claims["conjunctions-mean-half"]}
    search = TheoremSearch(claims["theorem-5"], lemmas, Budget(SMALL_EFFORT))
    with suppress(BudgetExhaustedError):
        assert search.find_proof() is None
    assert reason in describe_failure(search.failure)


def test_explanation_gives_potential_and_folds_obligations():
    outline = explain(CLAIMS["onemax"], decide("onemax").certificate)
    assert "elsewhere e*n*harmonic(n - x)" in str(outline) and "By additive drift" in str(outline)
    markup = render_outline(outline, CLAIMS["onemax"].variables).body
    assert markup.count("<details>") == 7 and is_proof_markup(markup)


def test_bounds_derives_exact_mean_of_local_search():
    result = evocert.bounds("standard-models", model="onemax-rls", set={"n": "2,4"})
    assert (result.bound, result.bound_from_start) == (
        "E(T) <= n*harmonic(n)",
        "E(T) <= n*harmonic(n - x)",
    )
    assert [float(row.mean) for row in result.rows] == pytest.approx([3, 25 / 3])
    assert not evocert.bounds("standard-models", model="jump-rls").ok


def test_explore_maps_constant_of_theorem(tmp_path):
    (tmp_path / "claims.toml").write_text(
        'include = ["standard-models"]\n[[claim]]\nid = "c"\nmodel = "onemax-rls"\n'
        'real = ["c"]\nshow = "E(T) <= c*n*harmonic(n - x)"\n'
    )
    result = evocert.explore(tmp_path / "claims.toml", over="c=0..2", jobs=1, out=tmp_path / "map")
    assert (result.regions[0].verdict, result.regions[-1].verdict) == ("fails", "holds")
    assert float(result.regions[0].stop) == float(result.regions[-1].start) == 1
    assert evocert.check(tmp_path / "map" / "regions.toml", tmp_path / "map").ok


def test_potential_may_rise_by_its_loss():
    phase = [{"potential": "5 - x", "set": {"x": 1}, "loss": "x"}]
    changes = {"mutation": "one-bit", "fitness": "0"}
    claim = make_claim("E(T) <= 5", changes=changes, assume=["n == 2"], phase=phase)
    assert decide_theorem(claim, effort=SMALL_EFFORT).verdict == "proved"


@pytest.mark.parametrize(("budget", "verdict"), [(2, "proved"), (3, "refuted")])
def test_safe_set_grows_with_generations_since_goal(budget, verdict):
    changes = {"mutation": "one-bit", "tolerance": 1, "goal": "x >= 5"}
    claim = make_claim(f"Pr(x >= 3, {budget}) >= 1", changes=changes, assume=["n == 6", "x >= 5"])
    assert decide_theorem(claim, effort=SMALL_EFFORT).verdict == verdict


def test_potential_is_found_when_only_long_strings_are_admissible():
    claim = make_claim("E(T) <= e*n*(log(n) + 1)", assume=["n >= 200"])
    assert decide_theorem(claim).verdict == "proved"
