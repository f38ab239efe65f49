"""The eventual sign of a term: each atom is replaced by a bound until an expansion is left."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import lcm

from proofs.asymptotics.derivation import (
    STRICT_SIGNS,
    NoProofError,
    SplitRequiredError,
    make_monomial,
)
from proofs.asymptotics.fallback import FallbackProver
from proofs.asymptotics.scales import Scales
from proofs.checker.normal_form import (
    apply_function,
    clear_denominators,
    exp,
    expand_exp_series,
    is_natural,
    log,
)
from proofs.checker.parser import parse
from proofs.checker.polynomial import ONE, Atom, Monomial, Poly, get_atoms, sum_polys, to_poly
from proofs.checker.semantics import LOG_INDEX, RECIPROCAL_INDEX
from proofs.checker.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from proofs.search.context import Row

# At precision k, a series is accurate up to its power 2*k - 1.
PRECISIONS = (1, 2, 3)
_STIRLING_BOUNDS = frozendict(
    {
        side: parse(f"log(2*pi*n)/2 + n*log(n/e) + 1/(12*n + {offset})", ["n"])
        for side, offset in ((1, 1), (-1, 0))
    }
)
_EXP_UPPER_BOUNDS = frozendict({1: "exp-quadratic", 2: "exp-upper-4", 3: "exp-upper-6"})


class LimitProver:
    """Proves signs for large values of `scales.variable`.

    A bound q on p has a `side`, with side*(p - q) >= 0 proved: 1 is lower and -1 is upper.
    `function_bounds` has such bounds on the unknown functions, by atom and side.
    """

    def __init__(
        self,
        scales: Scales,
        function_bounds: Mapping[tuple[Atom, int], Poly],
        fallback: FallbackProver,
    ):
        self.scales, self.derivation, self.function_bounds = (
            scales,
            scales.derivation,
            function_bounds,
        )
        self.table, self.fallback = scales.derivation.table, fallback
        self._bounds: dict[tuple[Poly, int, int], Poly] = {}
        self._failures: set[tuple[Poly, int]] = set()

    def is_zero(self, p: Poly) -> bool:
        return self.scales.is_zero(p)

    def prove(self, p: Poly, strict: bool = False) -> bool:
        if self.scales.is_constant(p):
            return self.scales.constants.prove(p, strict)
        with suppress(SplitRequiredError):
            self.derive_sign(p, strict)
        return self.table.has_signs(p, POSITIVE if strict else NONNEGATIVE)

    def get_sign(self, p: Poly) -> int:
        if self.scales.is_constant(p):
            return self.scales.constants.get_sign(p)
        self.derive_sign(p, True)
        if (signs := self.table.get_signs(p)) not in STRICT_SIGNS:
            raise NoProofError("the sign of a term is not determined")
        return STRICT_SIGNS[signs]

    def derive_sign(self, p: Poly, strict: bool) -> None:
        """Try to prove p >= 0 or p < 0; if `strict`, p > 0, p == 0 or p < 0."""

        def is_decided() -> bool:
            signs = self.table.get_signs(p)
            return signs in STRICT_SIGNS or (not strict and signs == NONNEGATIVE)

        if is_decided():
            return
        self.derivation.require_defined(p)
        if self.is_zero(p):
            return
        numerator, unit = self._clear_common_factors(p)
        splits: dict[int, SplitRequiredError] = {}
        for precision, side in product(PRECISIONS, (1, -1)):
            try:
                if (p * side, precision) not in self._failures:
                    self._prove_by_lower_bound(p * side, numerator * side, unit, precision)
            except NoProofError:
                pass
            except SplitRequiredError as split:
                if side in splits and splits[side].poly == split.poly:
                    raise  # a more precise bound does not avoid it
                splits[side] = split
                continue
            if is_decided():
                return
            self._failures.add((p * side, precision))
        if splits:
            raise splits[max(splits)]

    def _prove_by_lower_bound(self, p: Poly, numerator: Poly, unit: Poly, precision: int) -> None:
        if bound := self.get_bound(numerator, 1, precision):
            self.scales.prove_positive(bound)
        self.derivation.conclude(p, [numerator - bound, unit], [bound, unit])

    def _clear_common_factors(self, p: Poly) -> tuple[Poly, Poly]:
        """Return (q, unit) with p == q*unit and unit > 0, where q has fewer atoms to bound."""
        factors = (factor for monomial in p for factor in monomial)
        unit = ONE
        if any(x.base and k < 0 and not self.scales.is_constant(x.poly) for x, k in factors):
            p, unit = clear_denominators(p)
        powers = [self._get_power(monomial) for monomial in p]
        if len(powers) == 2 and ONE not in powers:
            return self.scales.divide(p, powers[0]), unit * powers[0]
        return p, unit

    def _get_power(self, monomial: Monomial) -> Poly:
        """Return the product of the evidently positive factors that are no part of a scale."""
        factors = (x for x in monomial if x[0].kind == "exp" or not is_natural(x[1]))
        return make_monomial(x for x in factors if not self.scales.is_expanded(x[0]))

    def get_bound(self, p: Poly, side: int, precision: int) -> Poly:
        """Return a normalized expansion."""
        if (key := (p, side, precision)) not in self._bounds:
            current, rows = p * side, list[Row]()
            while not self.scales.is_expansion(current):
                cofactor, factor, sign = self._select_factor(current)
                bound = self._bound_factor(factor, sign, precision, current)
                rows.append([cofactor * sign, (factor - bound) * sign])
                current -= cofactor * (factor - bound)
            result = self.scales.normalize(current)
            self.derivation.conclude(p * side - result, *rows, [current - result])
            self._bounds[key] = result * side
        return self._bounds[key]

    def _select_factor(self, p: Poly) -> tuple[Poly, Poly, int]:
        """Return (a, x, s): a*x is a part of `p`, x needs a bound, and s*a >= 0 is proved."""
        self.derivation.budget.spend(2 * len(p))
        powers = {monomial: self._get_power(monomial) for monomial in p}
        factor = max(powers.values(), key=_measure_nesting)
        if factor != ONE:
            part = Poly({m: c for m, c in p.items() if powers[m] == factor})
            factors = next(iter(factor))
            cofactor = Poly({tuple(x for x in m if x not in factors): c for m, c in part.items()})
        else:
            atoms = (x for monomial in p for x, _ in monomial if not self.scales.is_expanded(x))
            factor = max((x.poly for x in atoms), key=_measure_nesting)
            part = Poly({m: c for m, c in p.items() if any(x.poly == factor for x, _ in m)})
            cofactor = part * make_monomial((x, -1) for x, _ in next(iter(factor)))
        if sign := self._find_weak_sign(cofactor):
            return cofactor, factor, sign
        monomial, c = next(iter(cofactor.items()))
        for x, k in monomial:
            if is_natural(k) and k % 2 and not self._find_weak_sign(x.poly):
                raise SplitRequiredError(x.poly, NONNEGATIVE)
        cofactor = Poly({monomial: c})
        return cofactor, factor, -1 if self.table.get_signs(cofactor) & NEGATIVE else 1

    def _find_weak_sign(self, p: Poly) -> int:
        """Return s with s*p >= 0 proved, or else 0."""
        known = (side for side in (1, -1) if self.table.has_signs(p * side, NONNEGATIVE))
        return next(known, 0) or next((side for side in (1, -1) if self.prove(p * side)), 0)

    def _bound_factor(self, factor: Poly, side: int, precision: int, p: Poly) -> Poly:
        x = factor.atom
        if x is None or x.kind == "exp":
            try:
                return self._bound_power(factor, side, precision)
            except NoProofError:
                if side < 0:
                    raise
                return Poly()  # a power is positive
        if (x, side) in self.function_bounds:
            return self.function_bounds[x, side]
        match x.kind:
            case "log":
                return self._bound_log(x, side, precision)
            case "floor" | "ceil":
                return self._bound_rounding(x, side)
            case "Hold":
                self.derivation.apply_axiom("subst", factor, factor, x.args[0])
                return x.args[0]
            case "Sum" if x.label == LOG_INDEX and x.args[0] == ONE:
                return self._bound_log_factorial(x, side)
            case "Sum" if _is_harmonic(x):
                return self._bound_harmonic(x, side, precision, p)
            case "Sum" | "SumInf" | "Prod" | "Integral" | "IntegralInf" | "Maximum":
                return self.fallback.bound_binder(x, side, is_refined=precision > 1)
        raise NoProofError(f"there is no bound on an atom of kind {x.kind}")

    def _bound_rounding(self, x: Atom, side: int) -> Poly:
        self.derivation.apply_axiom("round", x.poly)
        step = Fraction(1, lcm(*(c.denominator for c in x.args[0].values())))
        bounds = (x.args[0] - side * error for error in (0, 1 - step, 1))
        return next(q for q in bounds if self.table.has_signs((x.poly - q) * side, NONNEGATIVE))

    def _bound_power(self, power: Poly, side: int, precision: int) -> Poly:
        """exp(large + small) == exp(large)*exp(small), where small tends to 0."""
        scales, derivation = self.scales, self.derivation
        exponent = scales.compute_log(power)
        bound = self.get_bound(exponent, side, precision)
        terms = scales.list_terms(bound)
        tail = sum_polys(c * scale for c, scale in terms if scales.get_growth(scale) < 0)
        large, small = bound - tail, scales.truncate(tail, side, 2 * precision - 1)
        rows = [(exponent - bound) * side], [(tail - small) * side]
        derivation.conclude((exponent - large - small) * side, *rows)
        derivation.apply_axiom("order", exponent, large + small)
        if not small:
            series = ONE
        elif side > 0:
            derivation.apply_axiom("exp", small, 2 * precision - 1)
            series = expand_exp_series(small, 2 * precision - 1)
        else:
            series = derivation.apply_lemma(_EXP_UPPER_BOUNDS[precision], x=small)[1]
        short = scales.truncate(series, side, 2 * precision)
        derivation.conclude(
            (power - exp(large) * short) * side,
            [(exp(exponent) - exp(large + small)) * side],
            [(exp(small) - series) * side, exp(large)],
            [(series - short) * side, exp(large)],
        )
        return exp(large) * short

    def _bound_log(self, x: Atom, side: int, precision: int) -> Poly:
        """log(leading*(1 + small)) == log(leading) + log(1 + small), where small tends to 0."""
        scales, derivation, argument = self.scales, self.derivation, x.args[0]
        bound = self.get_bound(argument, side, precision)
        short = scales.truncate(bound, side, 2 * precision)
        if scales.get_leading_sign(short) <= 0:
            raise NoProofError("the bound on the argument of a logarithm is not positive")
        coefficient, scale = scales.get_leading_term(short)
        log_leading = scales.compute_log(coefficient) + scales.compute_log(scale)
        small = (short - coefficient * scale) * exp(-log_leading)
        scales.prove_positive(small + 1)
        logarithm = log_leading + log(small + 1)
        rows = [(argument - bound) * side], [(bound - short) * side]
        derivation.conclude((argument - exp(logarithm)) * side, *rows)
        derivation.apply_axiom("order", x.poly, logarithm)
        if not small:
            return log_leading
        if side > 0:
            series = derivation.apply_lemma(f"log-lower-{2 * precision}", x=small)[0]
        else:
            series = derivation.apply_lemma(f"log-upper-{2 * precision - 1}", x=small)[1]
        tail = scales.truncate(series, side, 2 * precision)
        derivation.conclude(
            (x.poly - log_leading - tail) * side,
            [(x.poly - logarithm) * side],
            [(log(small + 1) - series) * side],
            [(series - tail) * side],
        )
        return log_leading + tail

    def _bound_log_factorial(self, x: Atom, side: int) -> Poly:
        name = "stirling-lower" if side > 0 else "stirling-upper"
        smaller, larger = self.derivation.apply_lemma(name, n=x.args[1])
        bound = self.derivation.evaluate_term(_STIRLING_BOUNDS[side], {"n": x.args[1]})
        self.derivation.conclude((exp(x.poly) - exp(bound)) * side, [larger - smaller])
        self.derivation.apply_axiom("order", x.poly, bound)
        return bound

    def _bound_harmonic(self, x: Atom, side: int, precision: int, p: Poly) -> Poly:
        """Compare with a smaller harmonic number of `p`, so that Euler's constant cancels."""
        end = x.args[1]
        others = sorted(y for y in get_atoms(p) if y != x and _is_harmonic(y))
        for other in (y.args[1] for y in others):
            if self.prove(other - 1) and self.prove(end - other):
                return self._bound_harmonic_difference(other, end, side)
            if not self.scales.is_constant(other) and len(others) == 1 and self.prove(other - end):
                bound = self._bound_harmonic_difference(end, other, -side)
                return x.poly + apply_function("Sum", (ONE, other, ONE), x.label) - bound
        return self._bound_harmonic_difference(to_poly(10 ** (precision - 1)), end, side)

    def _bound_harmonic_difference(self, start: Poly, end: Poly, side: int) -> Poly:
        name = "harmonic-log-lower" if side > 0 else "harmonic-log-upper"
        return self.derivation.apply_lemma(name, a=start, b=end)[side < 0]

    def find_limit_bound(self, p: Poly, side: int) -> Poly | None:
        """Return a constant bound on the limit points of `p`, or None if side*p tends to infinity.

        Precision is raised while the bound is 0 or has the sign of -side.
        """
        limit = None
        for precision in PRECISIONS:
            if not (bound := self.get_bound(p, side, precision)):
                return bound
            coefficient, scale = self.scales.get_leading_term(bound)
            growth = self.scales.get_growth(scale)
            if growth < 0 and side < 0:
                return Poly()
            if growth == 0 and (side < 0 or self.scales.constants.prove(coefficient, True)):
                return coefficient
            if growth > 0 and self.scales.constants.get_sign(coefficient) == side:
                return None
            limit = limit if growth > 0 else coefficient * (growth == 0)
        if limit is None:
            raise NoProofError("no constant bound was found")
        return limit


def _is_harmonic(x: Atom) -> bool:
    return x.kind == "Sum" and x.label == RECIPROCAL_INDEX and x.args[0] == ONE == x.args[2]


def _measure_nesting(p: Poly) -> int:
    return len(get_atoms(p))
