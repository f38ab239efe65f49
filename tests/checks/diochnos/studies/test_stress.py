import json
from fractions import Fraction as F

import pytest

import evocert
from evocert.cli.main import main


def counts(*hypotheses):
    return [(h.good, h.bad) for h in hypotheses]


def trial(p, eps, size, **options):
    (only,) = evocert.stress(p, eps=eps, target_size=size, **options).trials
    return only


@pytest.mark.parametrize(
    ("p", "q", "size"),
    [("0.34", 4, 4), ("0.35", 3, 3), ("0.4", 2, 2), ("0.6", 2, 3), ("0.9", 2, 8)],
)
def test_stress_finds_first_inversion(p, q, size):
    found = evocert.stress(p, eps=1, target_size=1).inversion
    assert (found.q, found.target.good) == (q, size)
    assert counts(found.longer, found.shorter) == [(0, q), (q - 1, 0)]
    assert found.longer.perf < found.shorter.perf


def test_inversion_is_tie_at_threshold():
    found = evocert.stress("(sqrt(3) - 1)/2", eps=1, target_size=1).inversion
    assert found.q == 2 and found.longer.perf == found.shorter.perf


def test_accuracy_is_not_kept_from_its_first_hit():
    ours, papers = trial("0.7072", "1/2", 4, algorithm="all-p"), trial("1/2", "63/64", 6)
    assert counts(*ours.slip) == [(2, 0), (2, 1)] and counts(*papers.slip) == [(1, 0), (0, 1)]
    assert [h.perf for h in papers.slip] == [F(1, 32), 0]
    assert ours.verdict == papers.verdict == "converges"


def test_paper_tolerances_fail_outside_covered_range():
    slow = trial("2/5", "1/1000", 9)
    assert slow.verdict == "over budget" and slow.success_probability.upper < F(1, 50)
    assert float(slow.expected_generations) == pytest.approx(179289793159292.4)
    assert float(slow.reference_generations) == pytest.approx(48518339.686)
    lost = trial("3/4", "1/2", 6, n=100, tolerance="4*p^(2*q-1)")
    assert lost.verdict == "loses accuracy" and lost.inaccurate_share.lower > F(1, 2)
    assert lost.descent[0].perf == 1 and lost.descent[-1].perf <= F(1, 2)


def test_algorithm_3_can_fail_above_one_half():
    found = trial("3/5", "1/10", 8, algorithm=3, alpha="1/5")
    assert found.verdict == "unreachable" and found.best.perf < F(9, 10)


@pytest.mark.parametrize(
    ("p", "words"),
    [
        ("2/5", "fails, and the algorithm still converges in all 12"),
        ("1/4", "holds, and the algorithm converges"),
    ],
)
def test_stress_reports_when_all_settings_converge(p, words, capsys):
    arguments = ["stress", "--p", p, "--depth=3", "--jobs=1"]
    assert main(arguments) == 0 and words in capsys.readouterr().out
    assert main([*arguments, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["broken"] == 0 and "not refereed" in found["reference"]["label"]


@pytest.mark.parametrize(
    ("p", "options", "message"),
    [
        (0, {}, "between 0 and 1"),
        ("0.999999", {}, "limit"),
        ("2/5", {"depth": 1000}, "limit of 40"),
        ("2/5", {"eps": "1e-30", "target_size": 80}, "limit of 2,000"),
        ("2/5", {"tolerance": "-p"}, "negative"),
    ],
)
def test_invalid_input_raises_input_error(p, options, message):
    with pytest.raises(evocert.InputError, match=message):
        evocert.stress(p, **options)
