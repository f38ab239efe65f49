"""Queries whose input or boundaries are easy to get wrong, each with its expected map."""

from fractions import Fraction
from pathlib import Path

import pytest
import sympy

import evocert
from checks.regions import runner
from proofs.checker.certificate import replay_certificate
from proofs.checker.claims import ClaimFile, read_claim
from proofs.checker.parser import parse
from proofs.regions import evidence, sweep
from proofs.regions.query import build_query


@pytest.fixture(autouse=True)
def in_process_jobs(monkeypatch, tmp_path):
    def run_jobs(jobs, process_count):
        yield from ((i, sweep.sweep_axis(*job.arguments({}))) for i, job in enumerate(jobs))

    monkeypatch.setattr(runner.process_pool, "run_jobs", run_jobs)
    monkeypatch.chdir(tmp_path)


def summarize_regions(result):
    """Each region's kind and range, after a replay of all the evidence."""
    for item in result.iter_evidence():
        assert replay_certificate(item.claim, item.certificate) == item.claim.expect
    flags = ("undefined", "vacuous", "may_be_vacuous")
    return "; ".join(
        f"{next((flag for flag in flags if flag in x), x['verdict'])} {x['range']}"
        for x in result.to_json()["regions"]
    )


@pytest.mark.parametrize(
    ("show", "value"),
    [
        ("3*p*n >= n", 1 / 3),
        ("3*p*n <= 2*n", 2 / 3),
        ("10*p*n == n", 0.1),
        ("p^2*n == 2*n", sympy.sqrt(2)),
        ("log(p)*n == n", sympy.E),
    ],
)
def test_fixed_value_is_read_exactly(show, value):
    result = evocert.explore(show, reals="p", ints="n", over="n=1..5", fixed={"p": value})
    assert summarize_regions(result) == "holds 1 <= n <= 5"


@pytest.mark.parametrize(
    ("ends", "expected"),
    [
        ((1 / 3, sympy.oo), "holds x > 1/3"),
        ((Fraction(1, 3), float("inf")), "holds x > 1/3"),
        ((-sympy.oo, 1 / 3), "fails x < 1/3"),
        ((None, sympy.Rational(1, 3)), "fails x < 1/3"),
    ],
)
def test_range_ends_are_read_exactly(ends, expected):
    assert summarize_regions(evocert.explore("3*x > 1", reals="x", over={"x": ends})) == expected


def build_constant_query(show, constant, name="c", assume="0 < x <= 4"):
    claim = read_claim({"real": "x", "assume": assume, "show": show})
    return build_query(ClaimFile(Path(), {}, (claim,)), claim, {name: "0..10"}, {}, constant)


@pytest.mark.parametrize(
    ("show", "constant"),
    [
        ("x <= 2*e - 1", "e - 1"),
        ("x <= 2^-1/2", "1/2"),
        ("x <= 9 - e + 1", "e + 1"),
        ("x/4/3 <= 1", "4/3"),
        ("x/2*3 <= 9", "2*3"),
        ("x - 1 <= 3", "-1"),
    ],
)
def test_constant_must_be_subexpression(show, constant):
    with pytest.raises(evocert.InputError, match="not a subexpression"):
        build_constant_query(show, constant)


@pytest.mark.parametrize(
    ("show", "constant", "expected"),
    [
        ("x*4/3 <= 9", "4/3", "x*c <= 9"),
        ("-1/2*x <= 9", "1/2", "-c*x <= 9"),
        ("2*e - 1 >= x + e - 1", "e - 1", "2*e - 1 >= x + c"),
        ("x <= 4", "4", "x <= c"),
        ("x <= 4", "4@2", "x <= 4"),
    ],
)
def test_constant_replaces_one_subexpression(show, constant, expected):
    query = build_constant_query(show, constant)
    assert query.claim.show == parse(expected, ["x", "c"], condition=True)


@pytest.mark.parametrize("name", ["e", "pi", "k", "sum", "2c"])
def test_constant_name_must_be_unused(name):
    with pytest.raises(evocert.InputError, match=name):
        build_constant_query("sum(k, 1, 3, x) <= 20*e", "20", name)


@pytest.mark.parametrize(
    ("show", "assume", "constant", "expected"),
    [("x <= 2*e - 1", "0 < x <= 4", 4, "2*e - 1"), ("x^2 <= x/2", "0 < x < 1/3", 1 / 3, "1/2")],
)
def test_best_constant_of_assumption(show, assume, constant, expected):
    result = evocert.explore(show, assume=assume, reals="x", constant=constant, over="c=-1..10")
    assert (result.best.side, result.best.value.exact) == ("largest", expected)
    assert result.regions[0].vacuous and "replaced in an assumption" in repr(result)


@pytest.mark.parametrize(
    ("show", "assume", "ints", "expected"),
    [
        ("p <= 1/2", "0 < p < q <= 1/3", "", "holds 0 < p < 1/3; vacuous 1/3 <= p < 1"),
        (
            "q < 4/5",
            "1/2 <= q <= p",
            "",
            "vacuous 0 < p < 1/2; holds 1/2 <= p < 4/5; fails 4/5 <= p < 1",
        ),
        ("p > 0", "n*p == 1", "n", "may_be_vacuous 0 < p < 1"),
    ],
)
def test_parts_without_admissible_point_are_marked(show, assume, ints, expected, monkeypatch):
    if ints:  # the admissible points 1/n are infinitely many, so this search uses its whole budget
        monkeypatch.setattr(evidence, "_ADMISSIBILITY_WORK", 20_000)
    result = evocert.explore(show, assume=assume, reals="p q", ints=ints, over="p=0..1")
    assert summarize_regions(result) == expected
    assert ("..." in repr(result).split("\n")[3]) == (not ints)


@pytest.mark.parametrize(
    ("show", "over", "expected"),
    [
        ("log(x) < 1", "-inf..inf", "undefined x <= 0; holds 0 < x < e; fails x >= e"),
        (
            "log(x, 7) <= 3",
            "-1..400",
            "undefined -1 < x <= 0; holds 0 < x <= 343; fails 343 < x < 400",
        ),
        ("log(x) < 900", "0..inf", "holds 0 < x < exp(900); fails x >= exp(900)"),
        ("log(x) > -900", "0..1", "fails 0 < x <= exp(-900); holds exp(-900) < x < 1"),
        ("x^2 <= pi*x", "0..inf", "holds 0 < x <= pi; fails x > pi"),
        ("x*log(x) <= 10^9", "1..inf", "holds 1 < x < 56048389.1...; fails x > 56048389.1..."),
        (
            "if(x < 1, x, 3 - x) > 0",
            "-1..4",
            "fails -1 < x <= 0; holds 0 < x < 3; fails 3 <= x < 4",
        ),
    ],
)
def test_boundaries_are_found_at_any_magnitude(show, over, expected):
    assert summarize_regions(evocert.explore(show, reals="x", over={"x": over})) == expected


@pytest.mark.parametrize("option", ["out", "plot"])
def test_empty_path_is_rejected(option):
    with pytest.raises(evocert.InputError, match="empty path"):
        evocert.explore("x > 0", reals="x", over="x=0..1", **{option: ""})
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["regions.toml", "certificates/region-1-holds-1.json"])
def test_edited_output_file_is_not_overwritten(name):
    evocert.explore("x > 0", reals="x", over="x=0..1", out="out")
    edited = Path("out", name).read_text() + "\n\n# edited"
    Path("out", name).write_text(edited)
    with pytest.raises(evocert.InputError, match="was edited"):
        evocert.explore("x > 0", reals="x", over="x=0..2", out="out")
    assert Path("out", name).read_text() == edited


def test_certificates_of_earlier_map_are_removed():
    evocert.explore("x < 1", reals="x", over="x=0..2", out="out")
    evocert.explore("x < 1", reals="x", over="x=0..1", out="out")
    assert [x.name for x in Path("out/certificates").iterdir()] == ["region-1-holds-1.json"]


@pytest.mark.parametrize(("timeout", "is_decided"), [(None, True), (60, False)])
def test_only_explicit_timeout_depends_on_wall_time(timeout, is_decided, monkeypatch):
    clock = iter(range(0, 10**9, 1000))
    monkeypatch.setattr(evidence, "monotonic", lambda: next(clock))
    assert evocert.explore("x^2 <= 2", reals="x", over="x=0..2", timeout=timeout).ok == is_decided


def test_work_budget_ends_search_with_infinitely_many_regions(monkeypatch):
    monkeypatch.setattr(evidence, "ROW_WORK", 100_000)
    result = evocert.explore("n*x != 1", reals="x", ints="n", over="x=0..2")
    assert not result.ok and "the work budget ran out" in repr(result)
