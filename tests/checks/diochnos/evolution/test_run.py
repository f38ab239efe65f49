import csv
import math
from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest
from scipy.stats import binomtest, ks_2samp

import evocert
from checks.diochnos.evolution.convergence.simulations import (
    MAX_DEVIATION,
    compute_max_z_score,
    simulate_hitting_times,
)
from checks.diochnos.evolution.model import enclose_mean_time, get_start, make_conjunction_instance
from evocert.cli.main import main
from evolve.algorithms.simulation.simulator import Simulator
from evolve.conjunctions.problem import Problem
from evolve.conjunctions.reference import run_reference
from evolve.seeds import create_generator
from evolve.statistics import compute_binomial_interval

SETTING = {"n": 20, "p": "1/3", "eps": "1/10", "target_size": 2}
UNIFORM, EVERY_P = {"algorithm": 3, "alpha": "1/5"}, {"algorithm": "all-p"}
# n, p, eps, the target's size, estimates, and whatever else is set
VARIED = [
    (1, "1/2", "1/2", 1, "sampled", {}),
    (2, "1/2", "1/2", 2, "exact", {}),
    (5, "1/3", "1/10", 0, "sampled", {"start": (0, 3)}),
    (7, "1/4", "1/100", 7, "sampled", {}),
    (20, "1/2", "1/10", 3, "sampled", {}),
    (100, "1/2", "3/32", 6, "exact", {"start": (1, 1)}),
    (1000, "1/2", "1/100", 40, "sampled", {}),
    (50, "1/3", "1/27", 3, "exact", {"start": (0, 4)}),
    (200, "1/5", "3/125", 2, "sampled", {"start": (0, 1)}),
    (300, "333/1000", "1/100", 4, "sampled", {}),
    (100, "1/4", "1e-4", 5, "sampled", {}),  # a sample past 2^63
    (60, "1/4", "1/10", 2, "sampled", UNIFORM),  # likewise
    (10**9, "1/2", "1/10", 3, "exact", {}),
    (10**12, "1/3", "1/10", 2, "sampled", {}),  # waits past 2^63
    (40, "sqrt(2) - 1", "1/10", 3, "sampled", EVERY_P),
    (25, "3/4", "1/2", 3, "exact", EVERY_P),
    (12, "1/2", "1/8", 3, "exact", {"tolerance": "1/16", "start": (0, 2)}),
    (100, "2/5", "1/100", 5, "exact", {"budget": 10**15}),  # mostly neutral moves
    (15, "1/3", "1/10", 2, "exact", {"tolerance": 0}),
    (10, "1/2", "1/4", 2, "sampled", {"samples": 25}),
    (10, "1/3", "1/10", 2, "sampled", {"samples": 2000}),
    (30, "1/2", "1/10", 3, "exact", {"mutation_rate": "1/10"}),
    (12, "1/2", "1/2", 2, "adversarial", {}),
    (12, "1/2", "1/8", 3, "adversarial", {"tolerance": "1/32"}),
]


@pytest.mark.parametrize(("n", "p", "eps", "size", "estimates", "options"), VARIED)
def test_runs_agree_with_the_chain(n, p, eps, size, estimates, options):
    found = evocert.run(n, p, eps, size, runs=20_000, estimates=estimates, jobs=1, **options)
    with_distribution = estimates != "adversarial"
    assert found.ok and found.reached == found.runs
    assert (
        compute_max_z_score(
            found.first_hits, found.problem, estimates, with_distribution=with_distribution
        )
        <= MAX_DEVIATION
    )


@pytest.mark.parametrize("factor", [F(9, 10), F(11, 10)])
def test_wrong_mutation_rate_is_caught(factor):
    problem = evocert.bounds(20, "1/3", "1/10").create_problem(2)
    times = simulate_hitting_times(
        replace(problem, mutation_rate=factor / 20), "exact", 10**9, 20_000
    )
    assert compute_max_z_score(times, problem, "exact") > MAX_DEVIATION


def test_wrong_distribution_with_the_right_mean_is_caught():
    problem = evocert.bounds(20, "1/3", "1/10").create_problem(2)
    times = np.random.default_rng(0).exponential(float(enclose_mean_time(problem)), 9000)
    assert compute_max_z_score(times, problem, "exact", with_distribution=False) <= MAX_DEVIATION
    assert compute_max_z_score(times, problem, "exact") > MAX_DEVIATION


def test_success_is_counted_at_the_end_of_the_budget():
    found = evocert.run(**SETTING, tolerance="1/5", estimates="exact", runs=5000, jobs=1)
    true = evocert.exact(**SETTING, tolerance="1/5", at=found.bounds.generations).at_probability
    assert found.successes < 100 < 5000 == found.reached
    assert binomtest(found.successes, found.runs, float(true)).pvalue > 1e-3


def test_goal_out_of_reach_has_no_mean():
    found = evocert.run(40, "3/5", "1/10", 8, runs=10, **UNIFORM)
    assert (found.successes, found.reached, found.mean_generations) == (0, 0, None)


def test_seed_alone_fixes_the_result(tmp_path):
    def hits(**options):
        return evocert.run(**SETTING, **{"runs": 2500, "seed": 7, "jobs": 1} | options).first_hits

    assert np.array_equal(hits(), hits(jobs=2))
    assert np.array_equal(hits(), hits(ioh=tmp_path))
    assert np.array_equal(hits()[:1000], hits(runs=1000))
    assert not np.array_equal(hits(), hits(seed=8))
    assert not np.array_equal(hits()[:1000], hits()[1000:2000])


def test_local_dask_cluster_gives_the_same_runs():
    from distributed import LocalCluster

    options = {"n_workers": 1, "processes": False, "dashboard_address": None}
    with LocalCluster(**options, protocol="tcp://", host="127.0.0.1") as cluster:
        there = evocert.run(**SETTING, runs=2500, scheduler=cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count > 0
    assert np.array_equal(there.first_hits, evocert.run(**SETTING, runs=2500, jobs=1).first_hits)


def test_files_hold_the_runs(tmp_path):
    import iohinspector

    paths = {"csv": tmp_path / "runs.csv", "ioh": tmp_path / "ioh", "plot": tmp_path / "runs.svg"}
    found = evocert.run(**SETTING, runs=25, **paths)
    rows = list(csv.DictReader(paths["csv"].read_text().splitlines()))
    assert [int(row["generations"]) for row in rows] == found.first_hits.tolist()
    assert {(row["success"], row["final_good"], row["final_bad"]) for row in rows} == {
        ("1", "2", "0")
    }
    assert "25 runs of algorithm 2" in paths["plot"].read_text()

    manager = iohinspector.DataManager()
    manager.add_folder(str(paths["ioh"]))
    table = manager.load(monotonic=False, include_meta_data=True)
    crossings = table.filter(table["raw_y"] > 0.9).sort("run_id")
    assert crossings["evaluations"].to_list() == (found.first_hits + 1).tolist()
    assert set(table["dimension"]) == {20}
    perfs = [
        float(found.problem.compute_performance(state)) for state in found.problem.iterate_states()
    ]
    assert all(min(abs(y - perf) for perf in perfs) < 1e-12 for y in table["raw_y"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--runs=10^9"], "limit of 10,000,000"),
        (["--budget=10^61"], "limit of 1e+60"),
        (["--plot=runs.gif", "--csv=runs.csv"], ".svg"),
        (["--n=10^12", "--ioh=out", "--csv=runs.csv"], "2^63"),
        (["--seed=2^128"], "seed"),
        (["--csv=", "--plot=runs.svg"], "empty path"),
        (["--ioh="], "empty path"),
        (["--plot= "], "empty path"),
        (["--model=onemax"], "need a FILE"),
    ],
)
def test_refused_run_writes_nothing(flags, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["run", "--n=20", "--p=1/3", "--eps=0.1", "--target-size=2", *flags]) == 2
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.mark.parametrize("successes", [0, 1, 70, 110])
def test_interval_is_that_of_clopper_and_pearson(successes):
    expected = binomtest(successes, 110).proportion_ci(0.99)
    assert compute_binomial_interval(successes, 110) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("estimates", ["sampled", "exact"])
def test_simulator_matches_reference_on_bit_strings(estimates):
    setting = {"start": (0, 1), "tolerance": "1/16", "samples": 40, "estimates": estimates}
    result = evocert.run(6, "1/2", "1/4", 2, budget=40, runs=20_000, jobs=1, **setting)
    references = [
        run_reference(result.problem, 40, create_generator(2, i), sampled=estimates == "sampled")
        for i in range(300)
    ]
    hits = [math.inf if run.first_hit is None else run.first_hit for run in references]
    assert ks_2samp(hits, result.first_hits, method="asymp").pvalue > 1e-3
    probability = float(evocert.exact(6, "1/2", "1/4", 2, at=40, **setting).at_probability)
    assert binomtest(sum(run.success for run in references), 300, probability).pvalue > 1e-3
    assert binomtest(result.successes, 20_000, probability).pvalue > 1e-3


@pytest.mark.parametrize("budget", [100, 300])
def test_censored_runs_count_in_every_statistic(budget, capsys):
    result = evocert.run(**SETTING, budget=budget)
    assert 0 < result.censored == 1000 - result.reached and result.mean_generations is None
    total = np.minimum(result.first_hits, budget).sum()
    assert result.restricted_mean_generations == pytest.approx(total / 1000)
    assert result.expected_running_time == pytest.approx(total / result.reached)
    main(["run", "--n=20", "--p=1/3", "--eps=0.1", "--target-size=2", f"--budget={budget}"])
    text = capsys.readouterr().out
    assert "censored" in text and "mean first hit" not in text


def test_huge_sample_with_one_error_on_average():
    """The empty hypothesis errs with probability 10^-17, so P(no error) is 1/e."""
    tiny = F(1, 10**17)
    problem = Problem(1, 1 - tiny, tiny, 1, 1, F(0), samples=10**17)
    count = (simulate_hitting_times(problem, "sampled", 1, 20_000) == 1).sum()
    assert binomtest(int(count), 20_000, 1 - 0.5 / math.e).pvalue > 1e-3


def test_run_stops_early_only_where_it_cannot_leave_goal():
    problem = Problem(10, F(1, 2), F(63, 64), 6, 2, F(1, 16))
    simulator = Simulator(make_conjunction_instance(problem), get_start(problem), 1, 0, 10**6)
    counts = simulator.space.counts
    assert [1, 0] in counts[simulator.space.is_goal].tolist()
    assert sorted(counts[simulator.is_settled].tolist()) == [[0, 2], [1, 1], [2, 0]]
    assert simulator.stop_error == 0
