import csv
import json

import numpy as np
import pytest

import evocert
from evocert.cli.main import main

ONEMAX = ["run", "standard-models", "--model=onemax", "--set=n=100"]


@pytest.mark.parametrize(
    ("flags", "expected"), [([], 1069.53849725975), (["--set=x=0"], 1154.89226796709)]
)
def test_run_command_estimates_reference_mean(flags, expected, capsys):
    assert main([*ONEMAX, *flags, "--runs=10^4", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["runs"], result["censored"], result["method"]) == (10_000, 0, "table")
    assert abs(result["mean_generations"] - expected) < 4 * result["stderr_generations"] < 20


def test_result_depends_on_seed_and_not_on_jobs():
    def get_hits(**options):
        setting = {"model": "jump", "set": {"n": 12, "k": 3}, "runs": 2500}
        return evocert.run("standard-models", **setting, **options).first_hits

    assert np.array_equal(get_hits(jobs=1), get_hits(jobs=2))
    assert not np.array_equal(get_hits(), get_hits(seed=1))


def test_records_hold_censored_runs_and_count_evaluations(tmp_path):
    paths = {"csv": tmp_path / "runs.csv", "ioh": tmp_path / "ioh", "plot": tmp_path / "runs.svg"}
    setting = {"model": "onemax-offspring", "set": {"n": 20, "lam": 3}}
    result = evocert.run("standard-models", **setting, runs=200, budget=45, **paths)
    assert 20 < result.censored < 180 and result.mean_generations is None
    rows = list(csv.DictReader(paths["csv"].read_text().splitlines()))
    assert [float(row["generations"] or "inf") for row in rows] == result.first_hits.tolist()
    assert all((row["final_x"] == "20") == (row["success"] == "1") for row in rows)
    assert "30 runs of onemax-offspring" in paths["plot"].read_text()
    for data, budget in ((paths["csv"], 45), (paths["ioh"], None)):
        validation = evocert.validate("standard-models", **setting, data=data, budget=budget)
        assert validation.ok and validation.summary == result.summary


def test_unreachable_goal_censors_every_run(capsys):
    assert main(["run", "standard-models", "--model=trap", "--set=n=60,x=0", "--runs=20"]) == 0
    text = capsys.readouterr().out
    assert "20, so the runs do not determine the mean" in text and "mean first hit" not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*ONEMAX, "--n=5"], "no use for --n"),
        ([*ONEMAX, "--estimates=exact"], "no use for --estimates"),
        ([*ONEMAX, "--set=x=101"], "from 0 to 100"),
        ([*ONEMAX, "--csv=a.svg", "--plot=a.svg"], "different paths"),
        (ONEMAX[:3], "--set n="),
        (["run", "--n=5"], "give --p, --eps, --target-size"),
    ],
)
def test_run_command_rejects_invalid_flags(arguments, message, capsys):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err
