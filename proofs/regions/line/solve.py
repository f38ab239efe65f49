"""Solves conditions in one variable. The result guides the proofs, and is not trusted.

The checker's evaluator requests signs of polynomials, whose zeros split the interval into cells.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, pairwise
from math import floor
from typing import NamedTuple

from flint import arb

from proofs.checker.errors import CertificateError, require
from proofs.checker.normal_form import differentiate, get_domain_conditions, make_variable
from proofs.checker.polynomial import Atom, Poly, get_atoms
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import ZERO, SignTable
from proofs.checker.syntax import Expr, Node, iter_subterms
from proofs.language.terms import poly_to_expr
from proofs.numeric.evaluate import PrecisionError, enclose_value, evaluate_number, refine_precision
from proofs.numeric.evaluator import Evaluator
from proofs.numeric.numbers import (
    estimate_magnitude,
    find_simplest_fraction,
    round_outward,
)
from proofs.regions.line.algebra import (
    as_univariate,
    expr_to_point,
    get_numerator,
    iter_algebraic_points,
    iter_recognized_points,
    solve_for_atom,
)
from proofs.regions.line.intervals import Cut, Interval, merge_intervals
from proofs.regions.line.points import DIGITS, Point, find_real_roots

BRACKET_DIGITS = 12  # the minimum, for a zero that has no exact form
MAX_CELLS = 400
MAX_STEPS = 5_000  # of one evaluation, which a long sum can use up
MAX_TOTAL_STEPS = 300_000
_COARSE_EFFORTS, _LIMIT_STEP_FACTOR = (8, 32, 64), 4
_SCALES = (1, 2, 3, 4, 6, 9, 12, 20)
_MIN_SOLUTION = arb(2) ** -10_000  # beyond this magnitude, an enclosure is too long to write
_EXTREME_POSITIONS = [
    sign * Fraction(10) ** k for sign in (-1, 1) for k in (-400, -100, -40, 40, 100, 400)
]


class FailureSet(NamedTuple):
    refuted: list[Interval]
    undefined: list[Interval]
    root_brackets: list[Interval]  # each is around a zero that has no exact form


def solve_failure_set(
    assume: Expr, show: Expr, name: str, interval: Interval, seeds: Iterable[Fraction] = ()
) -> FailureSet:
    """The set where `assume` is true and `show` is not. `seeds` are additional sample points."""
    decomposition = _CellDecomposition(make_variable(name, interval.is_integer), interval, seeds)
    while True:
        zero_count = len(decomposition.zeros)
        verdicts = [
            (cell, decomposition.classify_cell(assume, show, cell))
            for cell in decomposition.list_cells()
        ]
        if zero_count == len(decomposition.zeros):
            break
    refuted, undefined = (
        merge_intervals(cell for cell, verdict in verdicts if verdict == expected)
        for expected in ("refuted", "undefined")
    )
    return FailureSet(refuted, undefined, decomposition.root_brackets)


def count_bracket_digits(position: Fraction) -> int:
    """The significant digits that make a bracket narrow in relative and in absolute terms."""
    return BRACKET_DIGITS + max(0, estimate_magnitude(position) - 3)


def _has_limit(expr: Expr) -> bool:
    """Whether `expr` has an integral or an infinite sum, whose digits are expensive."""
    operators = (x.op for x in iter_subterms(expr) if isinstance(x, Node))
    return any(op in ("inf", "integral", "Integrable", "Integral") for op in operators)


def _get_bisection_point(low: Fraction, high: Fraction) -> Fraction:
    """The midpoint; for ends of one sign and different magnitudes, the midpoint of exponents."""
    if low * high > 0:
        first, second = estimate_magnitude(low), estimate_magnitude(high)
        if abs(first - second) > 5:
            return (1 if low > 0 else -1) * Fraction(10) ** ((first + second) // 2)
    return (low + high) / 2


class _CellDecomposition:
    def __init__(self, x: Atom, interval: Interval, seeds: Iterable[Fraction]):
        self.x, self.interval, self.seeds = x, interval, list(seeds)
        self.zeros: dict[Poly, list[Point]] = {}
        self.root_brackets: list[Interval] = []
        self.steps = 0

    def list_cells(self) -> list[Interval]:
        cells = self.split_interval(chain.from_iterable(self.zeros.values()))
        return [cell for cell in cells if cell not in self.root_brackets]

    def split_interval(self, zeros: Iterable[Point]) -> list[Interval]:
        """Partition the interval at `zeros`, which become singletons, and at the root brackets."""
        points = sorted(zeros)
        if len(points) > MAX_CELLS:
            raise PrecisionError(f"the condition has more than {MAX_CELLS} boundaries")
        cuts = [Cut(point, is_after) for point in points for is_after in (False, True)]
        cuts += [cut for bracket in self.root_brackets for cut in (bracket.start, bracket.stop)]
        start, stop, _ = self.interval
        inner_cuts = sorted(cut for cut in cuts if start < cut < stop)
        cells = (Interval(*ends) for ends in pairwise([start, *inner_cuts, stop]))
        rounded = (cell.match_integrality(self.interval) for cell in cells)
        return [cell for cell in rounded if not cell.is_empty]

    def classify_cell(self, assume: Expr, show: Expr, cell: Interval) -> str:
        evaluator = SymbolicEvaluator(
            _PointSignTable(self, cell.get_simple_point()), {str(self.x.label): self.x.poly}
        )
        with suppress(ArithmeticError):
            if evaluator.evaluate_condition(assume):
                return {True: "holds", False: "refuted", None: "undefined"}[
                    evaluator.evaluate_condition(show)
                ]
        return "holds"

    def find_zeros(self, p: Poly) -> list[Point]:
        if p not in self.zeros:
            polynomial = as_univariate(get_numerator(p, self.x), self.x)
            self.zeros[p] = (
                [*self.iter_sampled_zeros(p)] if polynomial is None else find_real_roots(polynomial)
            )
        return self.zeros[p]

    def iter_sampled_zeros(self, p: Poly) -> Iterator[Point]:
        """Each component of p's domain is sampled separately: no bisection crosses a pole."""
        if self.x not in get_atoms(p):
            return
        domain_ends = [x for part in get_domain_conditions(p) for x in self.find_zeros(part)]
        seeds = [*self.seeds, *_EXTREME_POSITIONS, *self.iter_solution_neighbours(p)]
        seeds += (Fraction(k, 2) for k in range(-4, 33))
        if self.interval.is_integer:
            seeds = [*(Fraction(floor(x)) for x in seeds), *map(Fraction, range(33))]
        for component in self.split_interval(domain_ends):
            if component.is_singleton and not component.is_integer:
                continue
            samples = {*component.sample_points(48, _SCALES), *filter(component.contains, seeds)}
            yield from self.iter_zeros_between(p, sorted(samples))

    def iter_solution_neighbours(self, p: Poly) -> Iterator[Fraction]:
        """Positions on both sides of each symbolic solution, which may lie beyond all samples."""
        for solution in solve_for_atom(p, self.x):
            with suppress(ArithmeticError):
                if (
                    _MIN_SOLUTION
                    < abs(arb(evaluate_number(solution, digits=1)))
                    < 1 / _MIN_SOLUTION
                ):
                    yield from round_outward(*enclose_value(solution), BRACKET_DIGITS)

    def iter_zeros_between(self, p: Poly, positions: list[Fraction]) -> Iterator[Point]:
        if not self.interval.is_integer:
            # At an extremum, p may touch 0, or cross it twice between two samples.
            with suppress(CertificateError, PrecisionError):
                extrema = self.iter_sign_changes(differentiate(p, self.x), positions)
                positions = sorted({*positions, *(find_simplest_fraction(*x) for x in extrema)})
        for low, high in self.iter_sign_changes(p, positions):
            if self.interval.is_integer or low == high:
                yield from map(Point.from_rational, (low, high))
            elif (zero := self.recognize_zero(p, low, high)) is not None:
                yield zero
            else:
                ends = round_outward(low, high, count_bracket_digits(high))
                self.root_brackets.append(Interval.open(*map(Point.from_rational, ends)))

    def iter_sign_changes(
        self, p: Poly, positions: list[Fraction]
    ) -> Iterator[tuple[Fraction, Fraction]]:
        """Tight brackets around each change of sign."""
        expr = poly_to_expr(p)
        signs = [
            (position, s)
            for position in positions
            if (s := self.determine_sign(expr, position)) is not None
        ]
        for (low, before), (high, after) in pairwise(signs):
            while before != after:
                (end, start), before = self.bisect_sign_change(expr, low, high, before)
                yield end, start
                low = start

    def bisect_sign_change(
        self, expr: Expr, low: Fraction, high: Fraction, before: int
    ) -> tuple[tuple[Fraction, Fraction], int]:
        """A bracket of the position where the sign stops being `before`, and the next sign."""
        is_integer = self.interval.is_integer
        integer_bits = int(max(abs(low), abs(high))).bit_length() if is_integer else 0
        digits = BRACKET_DIGITS + 2 if _has_limit(expr) else DIGITS - 10
        for _ in range(4 * DIGITS + integer_bits):
            if high - low <= (1 if is_integer else abs(high) / 10**digits):
                break
            middle = _get_bisection_point(low, high)
            middle = Fraction(floor(middle)) if is_integer else middle
            is_unchanged = self.determine_sign(expr, middle) == before
            low, high = (middle, high) if is_unchanged else (low, middle)
        after = self.determine_sign(expr, high)
        if after is None and not is_integer:  # `high` may be a zero that no enclosure shows
            high += high - low
            after = self.determine_sign(expr, high)
        if after is None or after == before:
            raise PrecisionError("the sign next to a boundary is undecided")
        return (low, high), after

    def determine_sign(self, expr: Expr, position: Expr) -> int | None:
        try:
            return self.compute_sign(expr, position)
        except ArithmeticError:
            return None

    def compute_sign(self, expr: Expr, position: Expr) -> int:
        has_limit = _has_limit(expr)
        step_factor = _LIMIT_STEP_FACTOR if has_limit else 1

        def evaluate_sign(evaluator: Evaluator) -> int:
            try:
                # A coarse enclosure of an integral or an infinite sum usually gives the sign.
                for effort in _COARSE_EFFORTS if has_limit else ():
                    evaluator.series_effort = effort
                    with suppress(PrecisionError):
                        return evaluator.determine_sign(expr, evaluator.evaluate_term(expr))
                evaluator.series_effort = evaluator.bits
                return evaluator.determine_sign(expr, evaluator.evaluate_term(expr))
            finally:
                self.steps += evaluator.steps // step_factor

        require(self.steps < MAX_TOTAL_STEPS, "the conditions take too long to solve")
        return refine_precision(
            evaluate_sign, {str(self.x.label): position}, MAX_STEPS * step_factor
        )

    def recognize_zero(self, p: Poly, low: Fraction, high: Fraction) -> Point | None:
        for solution in solve_for_atom(p, self.x):
            with suppress(ArithmeticError):
                if low <= (zero := expr_to_point(solution)).approximation <= high:
                    return next(iter_algebraic_points(low, high), zero) if zero.form else zero
        return next(iter_recognized_points(low, high), None)


class _PointSignTable(SignTable):
    """The signs at one point. Each polynomial that is asked about has its zeros found."""

    def __init__(self, decomposition: _CellDecomposition, point: Point):
        super().__init__()
        self.decomposition, self.point = decomposition, point

    def is_defined(self, series: Atom) -> bool:
        return True

    def get_signs(self, p: Poly) -> int:
        if p.number is not None:
            return self.get_evident_signs(p)
        zeros = self.decomposition.find_zeros(p)
        has_rounding = any(x.kind in ("floor", "ceil") for x in get_atoms(p))
        if self.point.rational is None and not has_rounding and self.point in zeros:
            return ZERO
        position = (
            self.point.expr
            if has_rounding and self.point.expr is not None
            else self.point.approximation
        )
        return 1 << self.decomposition.compute_sign(poly_to_expr(p), position) + 1
