import json

import numpy as np
import pytest

import evocert
from checks.diochnos.studies.sampling import Runs
from evocert.cli.main import main


def test_runs_of_every_mutator_agree_with_its_chain():
    found = evocert.compare(
        16, "0.6:1, 0.3:15", "1/4", 1, offspring=[3], self_adjusting=[4], runs=25, start=(0, 1)
    )
    assert [entry.agrees for entry in found.entries] == [True] * 4
    assert all(entry.experiment for entry in found.entries) and found.uses_all_p


def test_consistency_test_rejects_wrong_probability():
    runs = Runs(10, (3,) * 25 + (None,) * 25)
    assert (
        runs.is_consistent(5, 0.5)
        and not runs.is_consistent(5, 0.9)
        and not runs.is_consistent(2, 0.5)
    )


@pytest.mark.parametrize("p", ["1/3", "1 - sqrt(2)/2"])
def test_first_entry_is_algorithm_2(p):
    ea, swapping = evocert.compare(50, p, "1/10", 2).entries
    true = float(evocert.exact(50, p, "1/10", 2).expected_generations)
    assert float(ea.expected_generations) == pytest.approx(true, rel=1e-13)
    assert float(ea.expected_candidates) == pytest.approx(2 * true)
    assert float(swapping.expected_generations) < 10 and not swapping.experiment


def test_unbounded_precision_is_faster_than_coarse_tolerance():
    found = evocert.compare(
        20, "1/2", "1/8", 3, tolerance="1/16", precision=["bounded", "unbounded"]
    )
    coarse, _, fine, _ = found.entries
    assert (coarse.precision, fine.precision, fine.t) == ("bounded", "unbounded", 0)
    assert fine.expected_generations.upper * 5 < coarse.expected_generations.lower


def test_sampled_estimates_give_runs_without_exact_mean():
    entries = evocert.compare(6, "1/2", "1/2", 2, samples=10**6, runs=3).entries
    assert [(e.expected_generations, len(e.runs.finished)) for e in entries] == [(None, 3)] * 2


def test_experiments_are_labelled(capsys):
    arguments = ["compare", "--n=9", "--p=1/2", "--eps=1/2", "--target-size=2", "--offspring=2"]
    assert main(arguments) == 0
    assert "(1+2) EA *" in (text := capsys.readouterr().out) and "* An experiment" in text
    assert main([*arguments, "--json"]) == 0
    entries = json.loads(capsys.readouterr().out)["entries"]
    assert [bool(entry["label"]) for entry in entries] == [False, False, True]


@pytest.mark.parametrize("name", ["onemax", "leadingones"])
def test_algorithm_1_has_its_known_mean(name, capsys):
    assert main(["compare", "--fitness", name, "--n=8", "--runs=300", "--jobs=1", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    error = found["mean_generations"] - float(found["expected_generations"]["lower"])
    assert abs(error) < 4 * found["stderr_generations"] and found["best"] == "1" * 8


def test_optimise_accepts_custom_fitness():
    weights = np.array([3, -1, 4, -1, 5])
    found = evocert.optimise(lambda x: weights @ x, 5, goal=12, runs=5)
    assert (found.best, found.best_fitness, len(found.runs.finished)) == ((1, 0, 1, 0, 1), 12, 5)
    assert not evocert.optimise(lambda x: weights @ x, 5, goal=13, generations=50).runs.finished


def test_fitness_receives_read_only_array():
    with pytest.raises(ValueError, match="read-only"):
        evocert.optimise(lambda x: x.fill(True), 5)
    with pytest.raises(evocert.InputError, match="must return a number"):
        evocert.optimise(lambda x: float("nan"), 5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"p": "0.5:3"}, "lists 3 variables"),
        ({"p": "0.5:3, 1:3"}, "between 0 and 1"),
        ({"p": "sqrt(1/2):3, sqrt(1/3):3"}, "one irrational"),
        ({"self_adjusting": [3]}, "even"),
        ({"offspring": [10**6]}, "1 to 1024"),
        ({"n": 10**6, "runs": 1}, "limited to n = 2,000"),
        ({"n": 10**9, "target_size": 10**8}, "limit"),
        ({"precision": "fine"}, "among"),
        ({"start": 1}, "two counts"),
    ],
)
def test_invalid_input_raises_input_error(change, message):
    with pytest.raises(evocert.InputError, match=message):
        evocert.compare(**{"n": 6, "p": "1/2", "eps": "1/2", "target_size": 2} | change)


def jump3(x):
    ones = int(x.sum())
    return ones + 3 if ones <= len(x) - 3 or ones == len(x) else len(x) - ones


@pytest.mark.parametrize(("seed", "budget"), [(1, 10_000), (2, 20_000)])
def test_optimise_counts_censored_runs_in_every_statistic(seed, budget):
    runs = evocert.optimise(jump3, 20, goal=23, runs=10, seed=seed, generations=budget).runs
    total = sum(runs.finished) + runs.censored * budget
    assert 0 < runs.censored == runs.times.count(None) < 10
    assert (runs.mean, runs.stderr, runs.to_json()["mean_generations"]) == (None, None, None)
    assert runs.restricted_mean == pytest.approx(total / 10)
    assert runs.expected_running_time == pytest.approx(total / len(runs.finished))
    assert f"{runs.censored} of 10 runs censored" in str(runs)


def test_compare_reports_no_mean_of_finished_runs_alone():
    runs = evocert.compare(10, "1/2", "1/4", 2, runs=20, generations=30).entries[0].runs
    assert 0 < runs.censored < 20 and runs.mean is None
    assert runs.restricted_mean > sum(runs.finished) / len(runs.finished)


@pytest.mark.parametrize("goal", [6, (6,), "6", np.int64(6)])
@pytest.mark.parametrize("wrap", [lambda ones: (ones,), lambda ones: [float(ones)]])
def test_optimise_accepts_deap_style_fitness(wrap, goal):
    assert evocert.optimise(lambda x: wrap(x.sum()), 6, goal=goal).best_fitness == 6


@pytest.mark.parametrize("value", [(1, 2), None, "3", np.ones(2), (float("nan"),), 1j])
def test_optimise_rejects_fitness_that_is_not_comparable_with_goal(value):
    with pytest.raises(evocert.InputError, match="must return a number"):
        evocert.optimise(lambda x: value, 6, goal=6)
