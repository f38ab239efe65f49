"""`explore` on claims with sequences, random variables, integrals and infinite sums."""

import pytest

import evocert
from proofs.checker.claims import read_claim
from proofs.checker.syntax import Node
from proofs.language.printer import format_expr
from proofs.regions.line.intervals import Interval
from proofs.regions.line.points import Point
from proofs.regions.line.solve import solve_failure_set


def list_regions(show, **options):
    result = evocert.explore(show, jobs=1, **options)
    return [
        (
            x.verdict,
            *(
                None if end.expr is None else format_expr(end.expr)
                for end in (x.interval.low, x.interval.high)
            ),
        )
        for x in result.regions
    ]


@pytest.mark.parametrize(
    ("show", "high", "refuted", "undefined"),
    [
        ("integral(t, 1, x + 1, 1/t) <= 1", 9, [("-1 + e", "9")], []),
        ("E(X) <= 3", 1, [("0", "1/3")], []),
        ("sum(k, 0, inf, x^k) <= 4", 2, [("3/4", "1")], [("1", "2")]),
    ],
)
def test_failure_set_has_exact_boundaries(show, high, refuted, undefined):
    claim = read_claim({"real": "x", "random": {"X": "Geometric(x)"}, "show": show})
    domain = Interval.open(Point.from_rational(0), Point.from_rational(high))
    failures = solve_failure_set(Node("and"), claim.show, "x", domain)
    ends = [
        [(format_expr(x.low.expr), format_expr(x.high.expr)) for x in part] for part in failures
    ]
    assert ends == [refuted, undefined, []]


def test_explore_finds_the_best_constant_of_a_probability():
    options = {"random": "X=Binomial(3, 1/2)", "constant": "2", "over": "c=0..5"}
    assert list_regions("Pr(X >= 1) <= 2", **options) == [
        ("fails", "0", "7/8"),
        ("holds", "7/8", "5"),
    ]


def test_explore_finds_the_threshold_of_an_eventual_claim():
    regions = list_regions("2^n >= n^3", ints="n", eventually="n", over="n=2..inf")
    assert [region[:2] for region in regions] == [("fails", "2"), ("holds", "10")]


def test_explore_uses_a_sequence_as_a_witness():
    options = {"assume": "all(i, 1, 2, 0 <= a[i] <= 1)", "reals": "c", "sequences": "a"}
    assert list_regions("a[1] + a[2] <= c", over="c=0..2", **options) == [("fails", "0", "2")]


def test_explore_refuses_o_notation():
    with pytest.raises(evocert.InputError, match="O-notation"):
        evocert.explore("n == O(n)", ints="n", eventually="n", over="n=1..9")
