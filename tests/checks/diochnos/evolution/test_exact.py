import json
from fractions import Fraction as F
from pathlib import Path

import pytest
from flint import ctx

import evocert
from evocert.cli.main import main

CASES = json.loads((Path(__file__).parents[3] / "data/chain.json").read_text())
SETTING = {"n": 20, "p": "1/2", "eps": "1/10", "target_size": 3}


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_reference_values_are_enclosed(case, capsys):
    values = case["args"] | {"start": "{},{}".format(*case["args"]["start"])}
    assert (
        main(["exact", "--json", *(f"--{k.replace('_', '-')}={v}" for k, v in values.items())]) == 0
    )
    found = json.loads(capsys.readouterr().out)
    assert (found["q"], found["t"], found["p"]) == (case["q"], case["t"], values["p"])
    for key in case.keys() - {"args", "q", "t"}:
        if case[key] == "inf":
            assert found[key] == {"lower": "inf", "upper": "inf"}
        else:
            lower, upper, value = map(F, (found[key]["lower"], found[key]["upper"], case[key]))
            assert lower - value / 10**19 <= value <= upper + value / 10**19
            assert upper - lower <= value / 10**14


def test_frontier_is_exact_where_a_float_logarithm_is_not():
    assert evocert.bounds(10, "1/5", "3/125").q == 3
    assert evocert.bounds(10, "1/5", "3/125 - 10^-60").q == 4
    assert evocert.bounds(10, "sqrt(1/8)", "3/64").q == 4


@pytest.mark.parametrize(
    ("p", "options", "t", "covered"),
    [
        ("1/4", {}, F(1, 768), True),
        ("1/3", {}, F(2, 3**9), True),
        (0.5, {}, F(1, 4**5), True),
        ("2/5", {}, F(1, 4**4), False),
        ("1/2", {"tolerance": "2*4^-q"}, F(2, 4**5), False),
        ("1/2", {"budget": 5}, F(1, 4**5), False),
        ("1/5", {"algorithm": 3, "alpha": "1/5"}, F(52, 9) / 60**6, True),
        ("3/10", {"algorithm": 3, "alpha": "1/5"}, F(52, 9) / 60**6, False),
        ("1/2", {"algorithm": "all-p"}, F(1, 960) / 42, True),
        ("1/2", {"algorithm": "all-p", "tolerance": 0}, 0, True),
        ("1/2", {"algorithm": "all-p", "tolerance": "1/100"}, F(1, 100), False),
    ],
)
def test_theorem_is_named_only_where_it_applies(p, options, t, covered):
    found = evocert.bounds(100, p, "1/10", **options)
    assert (found.t, found.covered) == (t, covered)
    assert covered or "No theorem" in found.notes[0]


def test_edited_catalogue_changes_result_and_is_not_covered(tmp_path):
    text = evocert.load("diochnos-2021").path.read_text()
    (tmp_path / "mine.toml").write_text(text.replace('= "2^(-2*q)"', '= "2^(-q)"'))
    found = evocert.exact(**SETTING, catalogue=tmp_path / "mine.toml")
    assert found.problem.t == F(1, 32) and not found.bounds.covered
    assert found.expected_generations.lower > 345.2


def test_algebraic_p_lies_between_its_rational_neighbours():
    low, root, high = (
        evocert.exact(30, p, "1/100", 3, estimates="sampled", samples=10**4, tolerance="1/500")
        for p in ("0.29289", "1 - sqrt(2)/2", "0.2929")
    )
    means = [each.expected_generations.lower for each in (low, root, high)]
    assert means in (sorted(means), sorted(means, reverse=True)) and len(set(means)) == 3
    assert float(evocert.bounds(30, "1 - sqrt(2)/2", "1/100").t) == pytest.approx(2.11508e-5, 1e-4)


@pytest.mark.parametrize("command", ["bounds", "exact", "run"])
def test_result_for_every_p_is_labelled(command, capsys):
    target = ["--target-size=2"] * (command != "bounds")
    arguments = [command, "--n=9", "--p=0.6", "--eps=1/2", "--algorithm=all-p", *target]
    assert main(arguments) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert all(words in text for words in ("not refereed", "on paper", "Papakonstantinopoulou"))
    assert main([*arguments, "--json"]) == 0
    theorem = json.loads(capsys.readouterr().out)["theorem"]
    assert "not refereed" in theorem["label"] and theorem["on_paper"]


@pytest.mark.parametrize("function", ["exact", "run"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n": 0}, "at least 1"),
        ({"n": 10**13}, "limit of 1,000,000,000,000"),
        ({"p": 1}, "between 0 and 1"),
        ({"p": "pi/4"}, "algebraic"),
        ({"p": "sqrt(-1)"}, "algebraic"),
        ({"p": "0.999999", "eps": "1e-6"}, "limit"),
        ({"p": "0.99", "n": 10**6, "target_size": 900}, "states, past the limit of 2,000"),
        ({"eps": 2}, "between 0 and 2"),
        ({"delta": 0}, "between 0 and 1"),
        ({"target_size": 21}, "0 to n = 20"),
        ({"start": (3, 3)}, "no hypothesis"),
        ({"start": 3}, "two counts"),
        ({"tolerance": -1}, "negative"),
        ({"tolerance": "x"}, "formula"),
        ({"tolerance": 0, "estimates": "sampled"}, "--samples"),
        ({"algorithm": 3}, "--alpha"),
        ({"algorithm": 4}, "no algorithm"),
        ({"estimates": "noisy"}, "choose from"),
        ({"mutation_rate": 2}, "between 0 and 1"),
        ({"n": 10**12, "mutation_rate": "1/2"}, "limit of 1,000/n"),
        ({"tolerence": 1}, "no option"),
    ],
)
def test_bad_settings_are_refused(function, change, message):
    with pytest.raises(evocert.InputError, match=message):
        getattr(evocert, function)(**SETTING | change)


def test_bounds_reads_float_as_typed_fraction():
    found = evocert.bounds(10, 1 / 3, 0.1, delta=1e-30, tolerance=1 / 7)
    assert [str(x) for x in (found.p, found.eps, found.t)] == ["1/3", "1/10", "1/7"]
    assert found.delta * 10**30 == 1
    assert evocert.bounds(10, 0.3333333333, 0.1).p * 10**10 == 3333333333


@pytest.mark.parametrize("tolerance", ["alpha/10", "min(alpha, 4^-q)"])
def test_tolerance_cannot_use_alpha_unless_it_is_given(tolerance):
    with pytest.raises(evocert.InputError, match="alpha"):
        evocert.bounds(10, "1/2", "1/10", tolerance=tolerance)
    found = evocert.bounds(10, "1/2", "1/10", algorithm=3, alpha="1/5", tolerance=tolerance)
    assert found.t in (F(1, 50), F(1, 4**5))


@pytest.mark.parametrize(
    "compute",
    [
        lambda: float(evocert.bounds(30, "1 - sqrt(2)/2", "1/100").t),
        lambda: evocert.stress("2/5", eps="1/10", target_size=3).to_json(),
        lambda: evocert.compare(8, "sqrt(2) - 1", "1/2", 2, offspring=[2]).to_json(),
        lambda: evocert.enumerate_pairs(3, "sqrt(2) - 1").to_json(),
    ],
)
def test_results_do_not_depend_on_ambient_precision(compute):
    expected = compute()
    with ctx.workprec(6):
        assert compute() == expected
