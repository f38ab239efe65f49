"""The normal form of exp, log and rounding; substitution and derivatives.

Nothing here knows a sign. Each function is right at every point where the domain conditions
of its arguments are positive, and where the argument of `log` or `invert` is.
"""

from fractions import Fraction
from math import ceil, floor

from proofs.checker.errors import require
from proofs.checker.limits import charge_work
from proofs.checker.polynomial import (
    ONE,
    Atom,
    Poly,
    Rational,
    get_atoms,
    get_content,
    get_primitive_part,
    make_atom,
    memoize,
    multiply_monomials,
    multiply_polys,
    sum_polys,
    to_poly,
)
from proofs.checker.signatures import ATOM_FUNCTIONS, Binder
from proofs.checker.syntax import Expr

PI = make_atom("pi", ())
_SMALL_PRIMES = [n for n in range(2, 1000) if all(n % d for d in range(2, min(n, 32)))]


def make_variable(name: str, is_integer: bool = False) -> Atom:
    return make_atom("int" if is_integer else "real", (), name)


def is_natural(k: Rational) -> bool:
    return k.denominator == 1 and k >= 0


@memoize
def exp(p: Poly) -> Poly:
    """A product with one factor for each term of p. exp(c*log(x)) is x^c for an atom x."""
    factors = ((make_atom("exp", (Poly({monomial: 1}),)), c) for monomial, c in p.items())
    return multiply_monomials((), tuple(((x.base and x.base.atom) or x, c) for x, c in factors))


@memoize
def log(p: Poly) -> Poly:
    """Split off the content of p and, from a single term, each evidently positive factor."""
    scale, rest = get_content(p), get_primitive_part(p)
    parts = [_log_integer(scale.numerator), -_log_integer(scale.denominator)]
    if len(rest) == 1:
        ((monomial, sign),) = rest.items()
        positive_factors = [(x, k) for x, k in monomial if x.kind == "exp" or not is_natural(k)]
        parts += [(x.args[0] if x.kind == "exp" else log(x.poly)) * k for x, k in positive_factors]
        rest = Poly({tuple(factor for factor in monomial if factor not in positive_factors): sign})
    require(rest.number in (None, 1), "the logarithm of a number that is not positive")
    return sum_polys(parts if rest == ONE else [*parts, make_atom("log", (rest,)).poly])


@memoize
def _log_integer(n: int) -> Poly:
    charge_work((n.bit_length() // 1000) ** 2)
    parts = []
    for prime in _SMALL_PRIMES:
        while n % prime == 0:
            k = 1
            while n % prime ** (2 * k) == 0:
                k *= 2
            n //= prime**k
            parts.append((prime, k))
    return sum_polys(make_atom("log", (to_poly(x),)).poly * k for x, k in [*parts, (n, 1)] if x > 1)


@memoize
def invert(p: Poly) -> Poly:
    return exp(-log(p))


@memoize
def is_integer(p: Poly) -> bool:
    """Whether p is evidently an integer at every point."""
    return all(
        c.denominator == 1
        and all(x.kind in ("int", "floor", "ceil") and is_natural(k) for x, k in monomial)
        for monomial, c in p.items()
    )


def get_binder_type(kind: str) -> Binder | None:
    """Return the type of the index of an atom of this kind, or None if it binds no index."""
    signature = ATOM_FUNCTIONS.get(kind.removesuffix("Inf"))
    return signature.binder if signature else None


def apply_function(kind: str, args: tuple[Poly, ...], label: Expr = "") -> Poly:
    """The normal form of an atom's function at new arguments."""
    if kind in ("exp", "log"):
        return exp(args[0]) if kind == "exp" else log(args[0])
    if kind in ("floor", "ceil"):
        return _round_poly(kind, args[0])
    if get_binder_type(kind) == "integer":
        require(is_integer(args[0]) and is_integer(args[1]), "a limit is not an integer")
    return make_atom(kind, args, label).poly


def _round_poly(kind: str, p: Poly) -> Poly:
    """Integer terms move out of a floor or ceiling."""
    rest = Poly({m: c for m, c in p.items() if not is_integer(Poly({m: c}))})
    if (number := rest.number) is not None:
        return p - rest + (floor(number) if kind == "floor" else ceil(number))
    return p - rest + make_atom(kind, (rest,)).poly


@memoize
def get_domain_conditions(p: Poly) -> tuple[Poly, ...]:
    """What must be positive for p to mean anything, innermost first."""
    conditions: list[Poly] = []
    for x, k in dict.fromkeys(factor for monomial in p for factor in monomial):
        conditions += [part for arg in x.args for part in get_domain_conditions(arg)]
        if x.kind == "log" and x.args[0].number is None:
            conditions.append(x.args[0])
        if x.kind != "exp" and not is_natural(k):
            conditions.append(x.poly)
    return tuple(dict.fromkeys(conditions))


@memoize
def substitute_atom(p: Poly, x: Atom, term: Poly) -> Poly:
    """p with the term for x, at every depth."""
    if x not in get_atoms(p):
        return p
    return sum_polys(
        multiply_polys(
            [Poly({tuple(factor for factor in monomial if x not in factor[0].inside): c})]
            + [_replace_in_power(y, k, x, term) for y, k in monomial if x in y.inside]
        )
        for monomial, c in p.items()
    )


@memoize
def _replace_in_power(y: Atom, k: Rational, x: Atom, term: Poly) -> Poly:
    if y != x:
        args = tuple(substitute_atom(arg, x, term) for arg in y.args)
        if y.kind == "exp":
            return exp(args[0] * k)
        term = apply_function(y.kind, args, y.label)
    return term**k.numerator if is_natural(k) else exp(log(term) * k)


@memoize
def differentiate(p: Poly, t: Atom) -> Poly:
    return sum_polys(
        multiply_monomials(monomial, () if x.kind == "exp" else ((x, -1),))
        * (c * k)
        * _differentiate_inner(x, t)
        for monomial, c in p.items()
        for x, k in monomial
        if t in x.inside
    )


def _differentiate_inner(x: Atom, t: Atom) -> Poly:
    if x == t:
        return ONE
    require(x.kind in ("exp", "log", "Hold"), f"{x.kind} has no derivative")
    inner = differentiate(x.args[0], t)
    return inner * invert(x.args[0]) if x.kind == "log" else inner


@memoize
def clear_denominators(p: Poly) -> tuple[Poly, Poly]:
    """(n, d) with p = n*d, where d is a positive term and n has no sum in a denominator."""
    unit = ONE
    while negative_powers := [
        (len(x), -k, x) for monomial in p for x, k in monomial if x.base and k < 0
    ]:
        _, depth, x = max(negative_powers)
        p = sum_polys(
            multiply_monomials(monomial, ((x, ceil(depth)),)) * c for monomial, c in p.items()
        )
        unit *= Poly({((x, -ceil(depth)),): 1})
    return p, unit


def is_zero(p: Poly) -> bool:
    return not clear_denominators(p)[0]


def expand_exp_series(u: Poly, order: int) -> Poly:
    """1 + u + ... + u^order/order!"""
    result = ONE
    for k in range(order, 0, -1):
        result = result * u * Fraction(1, k) + 1
    return result
