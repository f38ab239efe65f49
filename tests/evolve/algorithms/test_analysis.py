import math
from fractions import Fraction as F

import numpy as np
import pytest

from checks.catalogue import load_declarations
from evolve.algorithms import transitions
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.instance import make_instance, read_settings
from evolve.markov import Chain, SizeLimitError, hitting_times
from proofs.checker.errors import InputError
from proofs.checker.models import read_model
from proofs.checker.parser import parse
from tests.evolve.algorithms.brute_force import solve_brute_force

MODELS = load_declarations("standard-models").models
DIOCHNOS = load_declarations("diochnos-2021").models
SMALL = {"n": 4, "k": 2, "d": 2, "lam": 2, "rate": F(1, 3), "beta": F(3, 2)}
CONJUNCTION = {"n": 3, "s": 2, "q": 2, "p": F(1, 2), "t": F(1, 8)}


def extend_model(base, **table):
    return read_model("variant", table, None, (MODELS | DIOCHNOS)[base])


def analyze(name, **values):
    instance, start = read_settings((MODELS | DIOCHNOS)[name], values)
    return Analysis(instance), start


def assert_close(enclosure, expected):
    assert enclosure.lower <= enclosure.upper
    for endpoint in (enclosure.lower, enclosure.upper):
        assert float(endpoint) == pytest.approx(expected, rel=1e-9, abs=1e-12)


def assert_matches_brute_force(model, values, adversary="worst", on_strings=False):
    brute, sign = solve_brute_force(model, values), 1 if adversary == "worst" else -1
    analysis = Analysis(make_instance(model, values), adversary, on_strings)
    keys = brute.strings if on_strings else brute.counts
    variable = model.state_variables[0]
    condition = parse(f"{variable} == 1", [variable], condition=True)
    is_target = [counts[0] == 1 for counts in brute.counts]
    means, tails = brute.solve_means(sign), brute.solve_tails(3, sign)
    comparisons = [(analysis.enclose_means(), means), (analysis.enclose_tails(3), tails)]
    probabilities = brute.solve_probabilities(is_target, 3, sign)
    comparisons += [(analysis.enclose_state_probabilities(condition, 3), probabilities)]
    for enclosures, expected in comparisons:
        assert set(enclosures) == set(keys)
        for start, enclosure in enclosures.items():
            assert_close(enclosure, expected[[key == start for key in keys]].mean())
    assert_close(analysis.enclose_mean({}), means.mean())
    assert_close(analysis.enclose_within({}, 3), 1 - tails.mean())


@pytest.mark.parametrize("name", MODELS)
def test_catalogue_model_matches_brute_force(name):
    assert_matches_brute_force(MODELS[name], {x: SMALL[x] for x in MODELS[name].parameters})


@pytest.mark.parametrize(
    ("base", "table"),
    [
        ("onemax", {"tolerance": "1", "neutral": "1/3", "offspring": "3"}),
        ("onemax", {"neutral": "0", "fitness": "floor(x/2)"}),
        ("onemax", {"feasible": "x != 1", "offspring": "2", "selection": "comma"}),
        ("onemax", {"feasible": "x != 0", "offspring": "2", "mutation": "one-bit"}),
        ("onemax", {"rate": "1", "goal": "x >= 2"}),
        ("onemax", {"rate": "0"}),
        ("onemax", {"goal": "x == 1"}),
        ("onemax", {"goal": "x > n"}),
        ("onemax", {"fitness": "x/4", "samples": "2", "neutral": "1/4", "tolerance": "1"}),
        ("onemax", {"fitness": "2*x/n - 1", "samples": "2", "offspring": "2"}),
        ("onemax", {"fitness": "x/4", "samples": "2", "offspring": "2", "selection": "comma"}),
        ("onemax", {"blocks": {"x": "n", "y": "1"}, "fitness": "x - y", "mutation": "one-bit"}),
        ("onemax", {"blocks": {"x": "n", "y": "2"}, "mutation": "heavy-tailed"}),
        ("leadingones", {"mutation": "heavy-tailed", "offspring": "3"}),
        ("leadingones", {"mutation": "one-bit", "offspring": "2"}),
        ("leadingones", {"fitness": "floor(x/2)"}),
        ("leadingones", {"feasible": "x != 2"}),
        ("leadingones", {"selection": "comma", "offspring": "2"}),
    ],
    ids=str,
)
def test_model_key_matches_brute_force(base, table):
    assert_matches_brute_force(extend_model(base, **table), {"n": 3})


@pytest.mark.parametrize("adversary", ["worst", "best"])
@pytest.mark.parametrize(
    ("base", "table"),
    [
        ("onemax", {"error": "1/2"}),  # a gain of exactly twice the error
        ("onemax", {"error": "1"}),  # the adversary can reject every step
        ("onemax", {"error": "1", "tolerance": "1", "neutral": "1/2"}),
        ("onemax", {"error": "3/4", "tolerance": "1", "neutral": "1/3", "offspring": "2"}),
        ("onemax", {"error": "1", "offspring": "2", "selection": "comma"}),
        ("onemax", {"error": "1", "mutation": "one-bit", "goal": "x == 1"}),
        ("leadingones", {"error": "3/4", "tolerance": "1", "neutral": "1/2"}),
    ],
    ids=str,
)
def test_adversary_matches_brute_force(base, table, adversary):
    assert_matches_brute_force(extend_model(base, **table), {"n": 3}, adversary)


@pytest.mark.parametrize(
    ("name", "extra"), [("conjunctions", {}), ("conjunctions-sampled", {"R": 3})]
)
def test_conjunction_model_matches_brute_force(name, extra):
    assert_matches_brute_force(DIOCHNOS[name], CONJUNCTION | extra)


def test_prefix_model_distinguishes_initial_strings():
    assert_matches_brute_force(MODELS["leadingones"], {"n": 4}, on_strings=True)
    means = Analysis(
        make_instance(MODELS["leadingones"], {"n": 4}), on_strings=True
    ).enclose_means()
    assert means[0, 1, 1, 1].upper < means[0, 0, 0, 0].lower


def test_worst_reach_probability_matches_value_iteration():
    model = extend_model(
        "onemax", error="3/4", tolerance="1/2", neutral="1/2", fitness="x^2", goal="x == 1"
    )
    brute = solve_brute_force(model, {"n": 3})
    expected = brute.solve_probabilities(brute.is_goal, 400, stops=True).mean()
    assert 0.1 < expected < 0.9
    assert_close(Analysis(make_instance(model, {"n": 3})).enclose_reach_probability({}), expected)


@pytest.mark.parametrize(
    ("name", "values", "expected", "digits"),
    [
        ("onemax", {"n": 100, "x": 0}, "1154.89226796709", 14),
        ("onemax", {"n": 100}, "1069.53849725975", 14),
        ("onemax", {"n": 1000}, "16894.6892964140", 14),
        ("jump", {"n": 8, "k": 3, "x": 0}, "1007.51874097", 11),
        ("onemax-offspring", {"n": 20, "lam": 200, "x": 0}, "7.85239550", 8),
    ],
)
def test_mean_matches_reference_value(name, values, expected, digits):
    analysis, start = analyze(name, **values)
    mean = analysis.enclose_mean(start)
    assert mean.is_narrow() and abs(mean.lower / F(expected) - 1) < F(1, 10**digits)


def test_onemax_mean_follows_asymptotic_expansion():
    """Hwang, Panholzer, Rolin, Tsai and Chen (2018), whose error is O(log(n)/n)."""
    n = 2_000
    expected = math.e * (n + 1 / 2) * math.log(n) - 1.8925417883 * n + 0.59789875
    assert float(analyze("onemax", n=n)[0].enclose_mean({})) == pytest.approx(
        expected, abs=3 * math.log(n) / n
    )


@pytest.mark.parametrize(("n", "p"), [(5, F(1, 2)), (300, F(1, 300)), (200, F(1, 7))])
def test_leadingones_mean_encloses_closed_form(n, p):
    mean = analyze("leadingones-any-rate", n=n, rate=p)[0].enclose_mean({})
    assert ((1 - p) ** (1 - n) - (1 - p)) / (2 * p**2) in mean and mean.is_narrow()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("jump", {"n": 70, "k": 40}),
        ("cliff-offspring", {"n": 70, "d": 5, "lam": 3}),
        ("leadingones-offspring", {"n": 90, "lam": 4}),
    ],
)
def test_banded_rows_enclose_complete_rows(name, values, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(transitions, "_MAX_UNBANDED_STATES", math.inf)
        complete = analyze(name, **values)[0].enclose_mean({})
    banded = analyze(name, **values)[0].enclose_mean({})
    assert banded.is_narrow() and banded.lower <= complete.upper and complete.lower <= banded.upper


def test_remainder_covers_truncation_error(monkeypatch):
    """With a narrow band the stored chain alone is wrong in the fifth digit."""

    monkeypatch.setattr(transitions, "_GUARD_BITS", 122)
    analysis = analyze("onemax", n=100)[0]
    rough = analysis.enclose_means(digits=0)[(50,)]
    assert not rough.is_narrow(9) and rough.is_narrow(0)
    monkeypatch.undo()
    assert analyze("onemax", n=100, x=50)[0].enclose_mean({"x": 50}).lower in rough


def test_quantile_of_geometric_time():
    analysis, start = analyze("jump", n=30, k=12, x=18)
    success = 30.0**-12 * (29 / 30) ** 18
    median = analysis.enclose_quantile(start, F(1, 2))
    assert median.is_narrow() and float(median) == pytest.approx(math.log(2) / success, rel=1e-12)
    analysis, start = analyze("onemax-rls", n=10, x=9)
    assert float(analysis.enclose_quantile(start, F(9, 10))) == 22  # 0.9^22 < 0.1 < 0.9^21


def test_quantile_is_infinite_beyond_reach_probability():
    analysis, start = analyze("jump-rls", n=4, k=2)  # only 4 ones, or 3 and then luck, arrive
    assert F(2, 16) in analysis.enclose_reach_probability(start)
    assert analysis.enclose_quantile(start, F(1, 2)).lower == math.inf
    assert float(analysis.enclose_quantile(start, F(1, 10))) == 1


def test_get_transitions_matches_brute_force():
    model = extend_model("onemax", tolerance="1", neutral="1/3", offspring="2")
    brute = solve_brute_force(model, {"n": 3})
    row = brute.choose_matrix()[brute.strings.index((1, 1, 1))]
    expected = {x: row[np.array([c == x for c in brute.counts])].sum() for x in [(2,), (3,)]}
    actual = Analysis(make_instance(model, {"n": 3})).get_transitions((3,))
    assert actual == pytest.approx(expected)


def test_worst_policy_avoids_goal_where_mean_is_infinite():
    analysis = Analysis(make_instance(extend_model("onemax", error="3/4", offspring="2"), {"n": 5}))
    chain = Chain.build(
        [(0,)],
        lambda x: {y: F(p) / 2 for y, p in analysis.get_transitions(x).items() if y != x},
        (5,).__eq__,
    )
    assert hitting_times(chain)[0,] == analysis.enclose_mean({"x": 0}).lower == math.inf


@pytest.mark.parametrize(
    ("feasible", "expected"),
    [
        ("x^2 + y <= 4", {(x, y) for x in range(3) for y in range(5 - x * x)}),
        ("n - x <= 1 and y == floor(n/3)", {(10**12 // 2 - k, 10**12 // 6) for k in (0, 1)}),
    ],
)
def test_feasible_states_are_found_in_huge_blocks(feasible, expected):
    model = extend_model("onemax", blocks={"x": "n", "y": "n"}, feasible=feasible)
    assert set(Analysis(make_instance(model, {"n": 10**12 // 2})).starts) == expected


def test_partial_start_is_uniform_in_other_blocks():
    analysis, start = analyze("conjunctions", **CONJUNCTION | {"n": 5}, m=1)
    means = analysis.enclose_means()
    assert_close(analysis.enclose_mean(start), (float(means[1, 0]) + 3 * float(means[1, 1])) / 4)
    with pytest.raises(InputError, match=r"`feasible`.*no string with m = 2, r = 1"):
        analysis.enclose_mean({"m": 2, "r": 1})


@pytest.mark.parametrize(
    ("model", "values", "limit"),
    [
        (MODELS["onemax"], {"n": 10**9}, "1,000,000"),
        (extend_model("onemax", rate="1/2"), {"n": 20_000}, "20,000,000"),
        (extend_model("onemax", error="1"), {"n": 5_000}, "2,000"),
        (extend_model("onemax", mutation="heavy-tailed"), {"n": 5_000}, "1,000 bits"),
        (extend_model("leadingones", fitness="floor(x/2)"), {"n": 11}, "10 for those"),
    ],
)
def test_size_past_limit_is_refused(model, values, limit):
    with pytest.raises(SizeLimitError, match=f"limit of {limit}"):
        Analysis(make_instance(model, values)).enclose_mean({})
