"""Polynomials evaluated at many points at once. NaN stands for "no evidence"."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from proofs.checker.normal_form import get_binder_type, is_integer, is_natural
from proofs.checker.polynomial import Atom, Monomial, Poly, Rational, memoize
from proofs.checker.signs import NEGATIVE, POSITIVE, ZERO
from proofs.language.operators import UnknownOperatorError
from proofs.language.poly_structure import get_variables
from proofs.search.sampling.balls import get_constant_sign
from proofs.search.sampling.binders import Tables, evaluate_binder, get_elements

type Array = NDArray[Any]
Float = np.longdouble
EPSILON = float(np.finfo(Float).eps)
# Shares of the sum of the terms' sizes: below the first a value is 0, above the second it is not.
ZERO_TOLERANCE, SIGN_TOLERANCE = 16 * EPSILON, max(1e-13, 1e4 * EPSILON)
_ONE, _ZERO_TOLERANCE, _SIGN_TOLERANCE, _MASK_TOLERANCE = (
    np.array(x, Float) for x in (1, ZERO_TOLERANCE, SIGN_TOLERANCE, 1e3 * SIGN_TOLERANCE)
)
_MAX_EXPONENT = 0.4 * float(np.log(np.finfo(Float).max))


@memoize
def to_float(number: Rational) -> Any:
    shifts = [max(0, n.bit_length() - 63) for n in (number.numerator, number.denominator)]
    quotient = Float(number.numerator >> shifts[0]) / Float(number.denominator >> shifts[1])
    return np.ldexp(quotient, shifts[0] - shifts[1])


@memoize
def _list_terms(p: Poly) -> list[tuple[Monomial, bool, Array | None]]:
    """Each monomial, with the sign and the size of its coefficient. None is the size 1.

    The constant is last. A size is an array of no dimension, which numpy need not convert.
    """
    terms = sorted(p.items(), key=lambda term: not term[0]) if () in p else p.items()
    return [(m, c > 0, None if c in (1, -1) else _to_size(c)) for m, c in terms]


@memoize
def _to_size(c: Rational) -> Array:
    return np.array(abs(to_float(c)))


def round_up(values: Array) -> Array:
    """Several times as fast as `np.ceil` in extended precision."""
    nearest = np.rint(values)
    return np.asarray(nearest + (nearest < values))


def _replace_nan_with_one(values: Array) -> Array:
    return np.where(np.isnan(values), 1.0, values.astype(float))


def _raise_to_power(base: Array, k: Rational) -> Array:
    """numpy's own power is slow in extended precision."""
    if k.denominator > 2 or k < 0:
        return 1 / _raise_to_power(base, -k) if k < 0 else np.exp(np.log(base) * to_float(k))
    if k.denominator == 2 or k == 1:
        return base if k == 1 else _raise_to_power(np.sqrt(base), k.numerator)
    half = _raise_to_power(base * base, k.numerator // 2)
    return half * base if k.numerator % 2 else half


class Points:
    """`tables` has a row of elements for each point, by the name of the sequence."""

    def __init__(self, values: Mapping[Atom, Array], count: int, tables: Tables = frozendict()):
        self.values, self.count, self.tables = values, count, tables
        self._atoms = dict(values)
        self._monomials: dict[Monomial, tuple[Array, Array]] = {}
        self._powers: dict[tuple[Atom, Rational], tuple[Array, Array]] = {}
        self._polys: dict[Poly, tuple[Array, Array]] = {}
        self._sampled_signs: dict[Poly, int] = {}
        self._round_masks: dict[Atom, Array] = {}

    def __call__(self, p: Poly) -> Array:
        return self.evaluate_with_scale(p)[0]

    def select_points(self, chosen: Array) -> Points:
        count = int(chosen.sum()) if chosen.dtype == bool else len(chosen)
        tables = {name: table[chosen] for name, table in self.tables.items()}
        return Points({x: column[chosen] for x, column in self.values.items()}, count, tables)

    def with_column(self, x: Atom, column: Array) -> Points:
        """The same points, but for x."""
        other = Points({**self.values, x: column}, self.count, self.tables)
        other._atoms |= {y: known for y, known in self._atoms.items() if x not in y.inside}
        other._powers = {
            key: known for key, known in self._powers.items() if x not in key[0].inside
        }
        return other

    def evaluate_with_scale(self, p: Poly) -> tuple[Array, Array]:
        """The values of p, and the scale of their rounding errors."""
        if (known := self._polys.get(p)) is None:
            known = self._polys[p] = self._compute_poly(p)
        return known

    def _compute_poly(self, p: Poly) -> tuple[Array, Array]:
        value = scale = None
        for monomial, is_positive, size in _list_terms(p):
            if monomial or value is None:
                own, own_scale = self._evaluate_monomial(monomial)
                if size is not None:
                    product = own * size
                    own, own_scale = product, product if own is own_scale else own_scale * size
            else:
                own = own_scale = _ONE if size is None else size
            if value is None or scale is None:
                value, scale = own if is_positive else -own, own_scale
            else:
                value, scale = value + own if is_positive else value - own, scale + own_scale
        return (
            (np.zeros(self.count, Float),) * 2 if value is None or scale is None else (value, scale)
        )

    def _evaluate_monomial(self, monomial: Monomial) -> tuple[Array, Array]:
        if (known := self._monomials.get(monomial)) is None:
            if len(monomial) > 1:
                a, a_scale = self._evaluate_monomial(monomial[:-1])
                b, b_scale = self._evaluate_monomial(monomial[-1:])
                product = a * b
                known = product, product if a is a_scale and b is b_scale else a_scale * b_scale
            elif monomial:
                known = self._powers.get(monomial[0]) or self._evaluate_power(*monomial[0])
                self._powers[monomial[0]] = known
            else:
                known = (np.ones(self.count, Float),) * 2
            self._monomials[monomial] = known
        return known

    def _evaluate_power(self, x: Atom, k: Rational) -> tuple[Array, Array]:
        if x.kind == "exp":
            exponent, scale = self.evaluate_with_scale(x.args[0])
            exponent = exponent * to_float(k)
            value = np.exp(np.where(abs(exponent) < _MAX_EXPONENT, exponent, np.nan))
            return value, value * (1 + scale)
        base = self._evaluate_atom(x)
        if not is_natural(k):
            base = np.where(base > 0, base, np.nan)
        value = _raise_to_power(base, k)
        # A logarithm near 0 keeps the absolute error of its argument.
        if x.kind == "log":
            return value, abs(value) + 0.1
        return value, abs(value) if np.count_nonzero(np.signbit(value)) else value

    def _evaluate_atom(self, x: Atom) -> Array:
        if x not in self._atoms:
            self._atoms[x] = self._compute_atom(x)
        return self._atoms[x]

    def _compute_atom(self, x: Atom) -> Array:
        match x.kind.removesuffix("Inf"):
            case "pi":
                return np.full(self.count, np.arccos(Float(-1)))
            case "Hold":
                return self(x.args[0])
            case "log":
                value, scale = self.evaluate_with_scale(x.args[0])
                return np.asarray(
                    np.log(np.where(value > 1e6 * SIGN_TOLERANCE * scale, value, np.nan))
                )
            case "floor" | "ceil":
                value, scale = self.evaluate_with_scale(x.args[0])
                nearest = np.rint(value)
                value = np.where(abs(value - nearest) <= ZERO_TOLERANCE * scale, nearest, value)
                return -round_up(-value) if x.kind == "floor" else round_up(value)
            case "at":
                return get_elements(self.tables, x.label, np.arange(self.count), self(x.args[0]))
            case kind if get_binder_type(kind):
                return evaluate_binder(x, [self(arg) for arg in x.args], self.tables)
        raise UnknownOperatorError(f"an atom of kind `{x.kind}` cannot be sampled")

    def get_sign_mask(self, p: Poly, signs: int) -> Array:
        """Where p clearly has one of these signs."""
        value, scale = self.evaluate_with_scale(p)
        margin = _MASK_TOLERANCE * scale
        inside = value > margin if signs & POSITIVE else np.zeros(self.count, bool)
        if signs & NEGATIVE:
            inside |= -value > margin
        if signs & ZERO and np.count_nonzero(inside) < self.count:
            inside |= abs(value) <= _ZERO_TOLERANCE * scale
        return inside

    def get_round_mask(self, variables: Iterable[Atom]) -> Array:
        """The points where these are small and round, so that a value that looks like 0 is 0."""
        simple = np.ones(self.count, bool)
        for x in variables:
            if x not in self._round_masks:
                column = self._evaluate_atom(x).clip(-1e6, 1e6) * 60
                self._round_masks[x] = (abs(column) <= 480) & (
                    abs(column - np.rint(column)) <= 1e-12 * abs(column)
                )
            simple = simple & self._round_masks[x]
        return simple

    def get_zero_mask(self, p: Poly) -> Array:
        value, scale = self.evaluate_with_scale(p)
        found: Array = abs(value) <= _ZERO_TOLERANCE * scale
        if np.count_nonzero(found) and not is_integer(p):
            found &= self.get_round_mask(get_variables(p)) | (scale == 0)
        return found

    def get_sampled_signs(self, p: Poly) -> int:
        """The signs that p takes."""
        if (signs := self._sampled_signs.get(p)) is None:
            if not get_variables(p):
                signs = get_constant_sign(p)
            else:
                value, scale = self.evaluate_with_scale(p)
                margin = _SIGN_TOLERANCE * scale
                count = np.count_nonzero(value > margin)
                signs = POSITIVE * bool(count)
                if count < self.count:
                    negative_count = np.count_nonzero(-value > margin)
                    signs, count = signs | NEGATIVE * bool(negative_count), count + negative_count
                if count < self.count:
                    signs |= ZERO * bool(np.count_nonzero(self.get_zero_mask(p)))
            self._sampled_signs[p] = signs
        return signs

    def get_direction(self, p: Poly) -> int:
        """1 if p is never sampled below 0, else -1 if never above 0, else 0."""
        signs = self.get_sampled_signs(p)
        return 1 if not signs & NEGATIVE else -1 if not signs & POSITIVE else 0

    def get_product_direction(self, p: Poly, q: Poly) -> int:
        """`get_direction(p*q)`, without expanding the product."""
        (a, a_scale), (b, b_scale) = self.evaluate_with_scale(p), self.evaluate_with_scale(q)
        product, margin = a * b, SIGN_TOLERANCE * a_scale * b_scale
        return 1 if not (product < -margin).any() else -1 if not (product > margin).any() else 0

    def get_relative_values(self, p: Poly) -> Array:
        """The values of p as a fraction of the size of its terms; 1 where nothing is known."""
        sizes = sum(abs(self._evaluate_monomial(m)[0] * to_float(c)) for m, c in p.items())
        return _replace_nan_with_one(self(p) / sizes)

    def get_scaled_values(self, p: Poly) -> Array:
        """The values of p on the scale of their rounding errors; 1 where nothing is known."""
        value, scale = self.evaluate_with_scale(p)
        return _replace_nan_with_one(value / scale)
