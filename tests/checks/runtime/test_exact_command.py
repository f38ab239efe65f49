import csv
import json
import math
from fractions import Fraction as F

import pytest

import evocert
from evocert.cli.main import main

ONEMAX = ["exact", "standard-models", "--model", "onemax"]


def run_json(capsys, *arguments):
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_json_encloses_coupon_collector(capsys):
    flags = "--model onemax-rls --set n=3 --set x=0 --within n+1 --at 4 --quantile 1/4,0.5"
    result = run_json(capsys, "exact", "standard-models", *flags.split())
    expected = {"expected_generations": F(11, 2), "reach_probability": 1}
    for key, value in (
        expected | dict.fromkeys(["within_probability", "at_probability"], F(4, 9))
    ).items():
        lower, upper = F(result[key]["lower"]), F(result[key]["upper"])
        assert lower <= value <= upper < lower + F(1, 10**15)
    assert result["quantiles"] == {
        "1/4": {"lower": "4", "upper": "4"},
        "1/2": {"lower": "5", "upper": "5"},
    }


def test_range_writes_table_csv_and_plot(tmp_path, capsys):
    table, plot = tmp_path / "times.csv", tmp_path / "times.svg"
    flags = ["--model=onemax-rls", "--set=n=1..4,x=0", f"--csv={table}", f"--plot={plot}"]
    assert main(["exact", "standard-models", *flags]) == 0
    assert "3  5.5" in capsys.readouterr().out and "generations" in plot.read_text()
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [(row["n"], row["expected_generations"]) for row in rows] == [
        ("1", "1"),
        ("2", "3"),
        ("3", "5.5"),
        ("4", "8.33333333333333"),
    ]
    assert (
        F(rows[3]["expected_generations_lower"])
        <= F(25, 3)
        <= F(rows[3]["expected_generations_upper"])
    )


@pytest.mark.parametrize(("name", "sizes"), [("trap", "2,140"), ("trap-rls", "1,3")])
def test_plot_accepts_huge_and_infinite_times(name, sizes, tmp_path):
    table = evocert.exact("standard-models", model=name, set={"n": sizes}, plot=tmp_path / "t.svg")
    assert table[1].expected_generations.lower > 10**300 and (tmp_path / "t.svg").exists()


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("3..5", [3, 4, 5]),
        ("2..9:3", [2, 5, 8]),
        ("5, 2^2", [5, 4]),
        (range(2, 4), [2, 3]),
        ([7], [7]),
    ],
)
def test_range_spellings(value, expected):
    table = evocert.exact("standard-models", model="onemax", set={"n": value})
    assert [row.setting["n"] for row in table] == expected


def test_long_range_is_sampled_and_values_may_depend_on_it():
    table = evocert.exact(
        "standard-models", model="onemax-any-rate", set={"n": "10..120", "rate": "2/n"}
    )
    assert len(table) == 25 and [table[k].setting["rate"] for k in (0, -1)] == [F(1, 5), F(1, 60)]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "--set n=..."),
        ("--set n", "NAME=VALUE"),
        ("--set n=3 --set n=4", "two values"),
        ("--set n=3,m=1", "no parameter `m`"),
        ("--set n=2.5", "must be an integer"),
        ("--set n=0", "n >= 1 is false"),
        ("--set n=3,x=4", "from 0 to 3"),
        ("--set n=x,x=n", "in terms of itself"),
        ("--set n=1,000", "write 1000"),
        ("--set n=9..3", "is empty"),
        ("--set n=1..10^6:1", "limit of 1,000"),
        ("--set n=10..10^9", "limit of 1,000,000"),
        ("--set n=3 --quantile 50", "between 0 and 1"),
        ("--set n=3 --within 10^61", "limit of 1e+60"),
        ("--set n=3 --plot times.svg", "needs a range"),
        ("--set n=3 --p 1/2", "no use for --p"),
    ],
)
def test_invalid_flags_exit_with_message(flags, message, capsys):
    assert main([*ONEMAX, *flags.split()]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('rate = "5/n"', "`rate` at n = 4: 5/n must be a probability"),
        ('neutral = "n"', "`neutral` at n = 4"),
        ('tolerance = "-1"', "`tolerance` at n = 4"),
        ('offspring = "n/3"', "`offspring` at n = 4"),
        ('blocks = { x = "n - 5" }', "`blocks` at n = 4"),
        ('fitness = "1/(x - 2)"', r"`fitness` at n = 4, x = 2: 1/\(x - 2\) is undefined"),
        ('goal = "log(x) > 1"', "`goal` at n = 4, x = 0"),
        ('feasible = "x > n"', "`feasible` at n = 4: no state"),
        ('samples = "3"', "`fitness` at n = 4, x = 4: with `samples`"),
    ],
)
def test_malformed_model_names_file_key_and_point(entry, message, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(f'include = ["standard-models"]\n[model.m]\nextends = "onemax"\n{entry}')
    with pytest.raises(evocert.InputError, match=f'mine.toml: model "m": {message}'):
        evocert.exact(path, model="m", set={"n": 4})


def test_model_form_matches_conjunction_flags():
    legacy = evocert.exact(
        10**9, "1/2", "1/1000", 10**6, estimates="adversarial", tolerance="3/2^30"
    )
    values = {
        "n": 10**9,
        "s": 10**6,
        "q": legacy.problem.q,
        "p": "1/2",
        "t": "3/2^30",
        "m": 0,
        "r": 0,
    }
    general = evocert.exact("diochnos-2021", model="conjunctions", set=values)
    assert general.states == legacy.states
    assert legacy.expected_generations.lower <= general.expected_generations.upper < math.inf
