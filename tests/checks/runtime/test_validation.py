import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evocert
from checks.runtime.hypothesis_tests import compute_mean_p_value
from checks.runtime.observations import Observations, read_observations
from evocert.cli.main import main

ONEMAX = {"file": "standard-models", "model": "onemax", "set": {"n": 30}}
CLAIMS = """
[model.rls]
int = ["n"]
assume = ["n >= 1"]
blocks = { x = "n" }
fitness = "x"
goal = "x == n"
mutation = "one-bit"

[[claim]]
id = "mean"
model = "rls"
show = "E(T) <= n*harmonic(n - x)"

[[claim]]
id = "tail"
model = "rls"
int = ["j"]
assume = ["j >= 0"]
show = "Pr(T > j*ceil(2*n*(log(n) + 1))) <= 2^-j"

[[claim]]
id = "false"
model = "rls"
show = "E(T) <= n/4"

[[claim]]
id = "large-n"
model = "rls"
assume = ["n >= 100"]
show = "E(T) <= n^2"
"""


def simulate_times(rate="1/n", runs=1500, **options):
    setting = {"model": "onemax-any-rate", "set": {"n": 30, "rate": rate}}
    return evocert.run("standard-models", **setting, runs=runs, **options).first_hits


@pytest.mark.parametrize("budget", [None, 250])
@pytest.mark.parametrize(
    ("rate", "is_correct"), [("1/n", True), ("2/n", False), ("1/(2*n)", False)]
)
def test_validate_accepts_only_correct_mutation_rate(rate, is_correct, budget):
    result = evocert.validate(**ONEMAX, data=simulate_times(rate, budget=budget))
    assert result.ok == is_correct == (not result.differences)
    assert is_correct or (result.p_value < 1e-9 and "Too slow" in result.differences[0])


def test_validate_rejects_data_without_its_censored_runs():
    times = simulate_times(budget=250)
    result = evocert.validate(**ONEMAX, data=times[np.isfinite(times)])
    assert not result.ok and result.differences[0].startswith("Too fast")


def test_budget_exposes_runs_that_never_finish():
    times = [*simulate_times(runs=100).tolist(), None]
    assert evocert.validate(**ONEMAX, data=times).ok
    assert not evocert.validate(**ONEMAX, data=times, budget=10**5).ok


def test_validate_rejects_one_impossible_time():
    setting = {"file": "standard-models", "model": "onemax-rls", "set": {"n": 20, "x": 0}}
    times = evocert.run(**setting, runs=100).first_hits.tolist()
    assert evocert.validate(**setting, data=times).ok
    assert evocert.validate(**setting, data=[*times, 3]).p_value == 0


def test_validate_recognises_counts_of_evaluations():
    setting = {"file": "standard-models", "model": "onemax-offspring", "set": {"n": 12, "lam": 4}}
    result = evocert.validate(**setting, data=4 * evocert.run(**setting).first_hits + 1)
    assert not result.ok and any("fitness evaluations" in x for x in result.differences)


def test_validate_accepts_any_adversary(tmp_path):
    path = tmp_path / "models.toml"
    path.write_text(CLAIMS.split("[[")[0] + 'neutral = "1/2"\ntolerance = "1"\nerror = "1/4"\n')
    exact_estimates = tmp_path / "exact.toml"
    exact_estimates.write_text(path.read_text().replace('"1/4"', '"0"'))
    times = evocert.run(exact_estimates, set={"n": 4}).first_hits
    assert evocert.validate(path, set={"n": 4}, data=times).ok
    assert not evocert.validate(path, set={"n": 4}, data=times // 50).ok


def test_only_proved_claims_reject(tmp_path):
    (tmp_path / "rls.toml").write_text(CLAIMS)
    (tmp_path / "paper.toml").write_text('include = ["rls.toml"]')
    setting = {"file": tmp_path / "paper.toml", "model": "rls", "set": {"n": 10}}
    times = evocert.run(**setting, runs=300).first_hits
    correct, slow = (evocert.validate(**setting, data=factor * times) for factor in (1, 8))
    assert correct.ok and [claim.status for claim in correct.claims] == [
        "consistent", "consistent", "contradicted, not proved", "not testable"
    ]  # fmt: skip
    assert [claim.status for claim in slow.claims[:2]] == ["contradicted"] * 2
    assert "The runs contradict the proved claim tail." in slow.differences


def test_mean_test_keeps_its_level_on_skewed_times():
    rng = np.random.default_rng(0)
    samples = (np.where(rng.random(50) < 0.02, 500.0, 0.0) for _ in range(1000))
    assert sum(compute_mean_p_value(Observations(x, x), 10) <= 0.05 for x in samples) <= 50


def test_validate_command_reports_rejection_and_draws_both_distributions(tmp_path, capsys):
    data, plot = tmp_path / "runs.csv", tmp_path / "fit.svg"
    simulate_times("2/n", csv=data)
    arguments = ["validate", "standard-models", "--model=onemax", "--set=n=30", f"--data={data}"]
    assert main([*arguments, f"--plot={plot}"]) == 1
    assert "REJECTED" in capsys.readouterr().out
    assert "1,500 runs" in plot.read_text() and "model, exact" in plot.read_text()
    assert main([*arguments, "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert result["ok"] is False and result["p_value"] < 1e-9


def read_csv_text(directory, text):
    (directory / "runs.csv").write_bytes(text.encode())
    return read_observations(directory / "runs.csv", None, None).times.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "run,generations\n1,12\n2,\n3,1234\n",
        "\ufeffRun; Generations \r\n1;12,0\r\n2;\r\n;\r\n3;1.234\r\n",
        'My runs,\n\nrun,generations\n1,12.0\n2,NA\n\n3,"1,234"',
        "sep=\t\ngenerations\tseed\n12\t1\n\t2\n1.234E+03\t3\n",
        'generations\n12\n""\n1234\n',
        "generations\n12\n\n1 234\n\n\n",
        'generations\r\r\n12\r\r\n""\r\r\n1234\r\r\n',
        "# generations\n1.200000000000000000e+01\nnan\n1.234000000000000000e+03\n",
        "run,generations\n1,12\n2\nrun,generations\n3,1234\n",
    ],
)
def test_csv_dialects_give_same_times(tmp_path, text):
    assert read_csv_text(tmp_path, text) == [12, math.inf, 1234]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("run,evaluations\n1,12\n", "no column named `generations`"),
        ("run,generations\n", "no runs"),
        ("run,generations\n1,\n", "every run is censored"),
        ("run,generations\n1,12\n2,-1\n", "line 3: `-1`"),
        ("run,generations\n1,12.5\n", "line 2: `12.5`"),
        ("run,generations\n1,1,234\n", "line 2: the row has 3 cells"),
        ("run;generations\n1;1.000\n", "can be read as 1 or as 1000"),
        ("run,generations\n1,12\nTotal,12\n", "line 3: `total` is not a run"),
        ("run,generations\n1,12\nExported today,\n", "is not a run"),
        ("generations,generations\n1,2\n", "two columns"),
    ],
)
def test_ambiguous_csv_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(evocert.InputError, match=message):
        read_csv_text(tmp_path, text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": [1, -2]}, r"data\[1\]"),
        ({"data": [1.5]}, r"data\[0\]"),
        ({"data": 7}, "a path or a list"),
        ({"data": "missing.csv"}, "no such file"),
        ({"data": [30], "budget": 20}, "past budget = 20"),
        ({"data": [30], "false_alarm_rate": 0.05}, "at most 1/1000"),
    ],
)
def test_invalid_data_raises_input_error(options, message):
    with pytest.raises(evocert.InputError, match=message):
        evocert.validate(**ONEMAX | {"set": {"n": 3}}, **options)


def test_ioh_directory_must_hold_one_experiment_of_this_model(tmp_path):
    setting = {"file": "standard-models", "set": {"n": 6, "k": 2}, "model": "jump"}
    evocert.run(**setting, runs=5, ioh=tmp_path / "first")
    with pytest.raises(evocert.InputError, match="dimension 30"):
        evocert.validate(**ONEMAX, data=tmp_path)
    with pytest.raises(evocert.InputError, match="greatest fitness is 6"):
        evocert.validate(**ONEMAX | {"set": {"n": 6}}, data=tmp_path)
    result = evocert.run(
        **setting | {"model": "jump-rls"}, runs=5, budget=9, ioh=tmp_path / "second"
    )
    with pytest.raises(evocert.InputError, match="several functions or algorithms"):
        evocert.validate(**setting, data=tmp_path)
    assert evocert.validate(**setting, data=Path(result.files[0])).censored == result.censored


@settings(max_examples=20, deadline=None, derandomize=True)
@given(evocert.model_parameters("diochnos-2021", model="conjunctions", set={"q": 2}), st.data())
def test_strategies_draw_admissible_parameters_and_feasible_states(parameters, data):
    state = data.draw(evocert.model_states("diochnos-2021", model="conjunctions", set=parameters))
    assert 0 <= parameters["s"] <= parameters["n"] and 0 < parameters["p"] < 1
    assert state["m"] + state["r"] <= parameters["q"] == 2


def test_assert_transitions_detects_wrong_rate_on_prefix_model():
    rng = random.Random(0)

    def assert_rate(rate):
        def run_generation(bits):
            child = [bit ^ (rng.random() < rate) for bit in bits]
            return max(child, bits, key=lambda x: [*x, 0].index(0))

        setting = {"model": "leadingones", "set": {"n": 4, "x": 1}}
        evocert.assert_transitions(run_generation, "standard-models", **setting)

    assert_rate(1 / 4)
    with pytest.raises(AssertionError, match="where the model expects"):
        assert_rate(1 / 12)


def test_assert_transitions_detects_impossible_move_and_malformed_result():
    setting = ONEMAX | {"set": {"n": 5, "x": 4}, "samples": 1}
    with pytest.raises(AssertionError, match="to x = 0: 1 times"):
        evocert.assert_transitions(lambda bits: [0] * 5, **setting)
    with pytest.raises(evocert.InputError, match="as 5 bits"):
        evocert.assert_transitions(lambda bits: (bits,), **setting)
