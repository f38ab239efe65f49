from fractions import Fraction

import pytest
from flint import fmpz_poly
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs.checker.parser import parse
from proofs.checker.syntax import Node
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import determine_sign, evaluate_condition
from proofs.numeric.evaluator import make_difference
from proofs.regions.line.algebra import expr_to_point, iter_recognized_points
from proofs.regions.line.intervals import Cut, Interval
from proofs.regions.line.points import NEGATIVE_INFINITY, POSITIVE_INFINITY, Point, find_real_roots
from proofs.regions.line.solve import solve_failure_set
from proofs.regions.regions import Segment, assemble_regions

# Two roots of one polynomial within a millionth, and roots with and without a closed form.
POLYNOMIALS = ([-2, 0, 1], [1, -3, 0, 1], [10**14 - 2, -2 * 10**14, 10**14], [-1, 3], [2, 0, 0, 1])
POINTS = sorted(
    [
        NEGATIVE_INFINITY,
        POSITIVE_INFINITY,
        *(x for p in POLYNOMIALS for x in find_real_roots(fmpz_poly(p))),
    ]
)
FINITE = POINTS[1:-1]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.builds(Cut, st.sampled_from(POINTS), st.booleans()), min_size=2, max_size=2))
def test_interval_conditions_hold_exactly_on_interval(cuts):
    interval = Interval(*sorted(cuts))
    if interval.is_empty or (interval.is_singleton and interval.low.infinite):
        return
    conditions = Node("and", tuple(interval.to_conditions("x")))
    for point in FINITE:
        for step in (Fraction(side, 10**k) for side in (-1, 1) for k in (2, 7, 30)):
            assert evaluate_condition(
                conditions, {"x": point.approximation + step}
            ) == interval.contains(point.approximation + step)
        if point.expr is not None:
            inside = interval.start <= Cut(point, False) < interval.stop
            assert evaluate_condition(conditions, {"x": point.expr}) == inside


@pytest.mark.parametrize("polynomial", [[-8, 0, 1], [-1, 2, 2], [7, -10, 3], [-5, 0, 0, 0, 3]])
def test_closed_form_equals_its_root(polynomial):
    for root in find_real_roots(fmpz_poly(polynomial)):
        low, high = root.get_enclosure(30)
        closed_form = parse(format_expr(root.expr))
        assert (
            determine_sign(make_difference(closed_form, low))
            >= 0
            >= determine_sign(make_difference(closed_form, high))
        )


def test_point_has_polynomial_only_if_algebraic():
    assert expr_to_point(parse("1/(sqrt(2) + 1)")).polynomial == (-1, 2, 1)
    assert expr_to_point(parse("sqrt(2) + exp(-200)")).polynomial == ()


def test_constant_is_recognised_from_digits():
    candidates = iter_recognized_points(Fraction("0.3678794402"), Fraction("0.3678794422"))
    assert next(candidates) == Point(form=parse("1/e"))


def test_failure_set_separates_false_from_undefined():
    assume, show = (parse(x, ["x"], condition=True) for x in ("x < 5", "sqrt(x) >= x"))
    failure_set = solve_failure_set(
        assume, show, "x", Interval.open(NEGATIVE_INFINITY, POSITIVE_INFINITY)
    )
    assert failure_set.undefined == [Interval.open(NEGATIVE_INFINITY, Point.from_rational(0))]
    assert failure_set.refuted == [Interval.open(Point.from_rational(1), Point.from_rational(5))]


@pytest.mark.parametrize(
    ("gap", "last", "verdicts"),
    [
        (Fraction(1, 10**9), "fails", ["holds", "fails"]),
        (Fraction(1, 10**3), "fails", ["holds", "unknown", "fails"]),
        (Fraction(1, 10**9), "holds", ["holds", "unknown", "holds"]),
        (Fraction(0), "fails", ["holds", "unknown", "fails"]),
    ],
)
def test_only_narrow_gap_between_opposite_verdicts_is_boundary(gap, last, verdicts):
    a, b, c, d = map(Point.from_rational, (0, 1, 1 + gap, 2))
    segments = [Segment(Interval.open(a, b), "holds"), Segment(Interval.open(c, d), last)]
    regions = assemble_regions("x", Interval.open(a, d), segments)
    assert [region.verdict for region in regions] == verdicts
    assert regions[0].stop.upper == (1 + gap if len(verdicts) == 2 else 1)


@pytest.mark.parametrize(
    ("start", "width"),
    [
        (10**7, Fraction(1, 10)),
        (10**12, Fraction(1, 1000)),
        (Fraction(1, 10**30), Fraction(1, 10**13)),
    ],
)
def test_gap_wide_in_absolute_or_relative_terms_is_unknown(start, width):
    a, b, c, d = map(Point.from_rational, (0, start, start + width, 10**13))
    segments = [Segment(Interval.open(a, b), "holds"), Segment(Interval.open(c, d), "fails")]
    regions = assemble_regions("x", Interval.open(a, d), segments)
    assert [region.verdict for region in regions] == ["holds", "unknown", "fails"]


def test_failure_set_has_boundary_in_terms_of_pi():
    assume, show = (parse(x, ["x"], condition=True) for x in ("x > 0", "x^2 <= pi"))
    line = Interval.open(NEGATIVE_INFINITY, POSITIVE_INFINITY)
    (refuted,) = solve_failure_set(assume, show, "x", line).refuted
    assert (format_expr(refuted.low.expr), refuted.has_low) == ("sqrt(pi)", False)
