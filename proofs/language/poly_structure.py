"""Ways to look at a polynomial: its variables, its coefficients, its powers and logarithms."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil, floor, lcm

import flint

from proofs.checker.normal_form import (
    clear_denominators,
    is_integer,
    is_natural,
    log,
    make_variable,
    substitute_atom,
)
from proofs.checker.polynomial import (
    ONE,
    Atom,
    Monomial,
    Poly,
    Rational,
    get_atoms,
    get_content,
    get_primitive_part,
    memoize,
    multiply_monomials,
    multiply_polys,
    normalize_rational,
)
from proofs.checker.signs import to_threshold_form
from proofs.checker.syntax import Node, iter_subterms

VARIABLES, ROUNDED, SERIES = ("int", "real"), ("floor", "ceil"), ("Sum", "Prod")
ELEMENT = "at"
_MAX_FACTORED_DEGREE, _MAX_FACTORED_TERMS = 80, 300


def make_term(monomial: Monomial, coefficient: Rational = 1) -> Poly:
    return Poly({monomial: coefficient})


def make_power(x: Atom, k: Rational) -> Poly:
    return multiply_monomials((), ((x, k),))


def filter_terms(p: Poly, keep: Callable[[Monomial, Rational], object]) -> Poly:
    return Poly({monomial: c for monomial, c in p.items() if keep(monomial, c)})


def group_terms[Key](p: Poly, get_key: Callable[[Monomial], Key]) -> dict[Key, Poly]:
    groups: dict[Key, dict[Monomial, Rational]] = {}
    for monomial, c in p.items():
        groups.setdefault(get_key(monomial), {})[monomial] = c
    return {key: Poly(terms) for key, terms in groups.items()}


@memoize
def get_atoms_of_kind(p: Poly, kinds: tuple[str, ...]) -> tuple[Atom, ...]:
    """The atoms of these kinds, at any depth, innermost first."""
    return tuple(sorted((x for x in get_atoms(p) if x.kind in kinds), key=lambda x: (len(x), x)))


@memoize
def get_variables(p: Poly) -> frozenset[Atom]:
    """An element of a sequence counts as a variable, and so does a binder over elements."""
    return frozenset().union(*map(_get_atom_variables, get_top_atoms(p)))


@memoize
def _get_atom_variables(x: Atom) -> frozenset[Atom]:
    if x.kind in (*VARIABLES, ELEMENT):
        return frozenset([x])
    return frozenset([x] * reads_sequence(x)).union(*map(get_variables, x.args))


@memoize
def reads_sequence(x: Atom) -> bool:
    """Whether x is an element of a sequence, or a binder whose body has one."""
    parts = iter_subterms(x.label)
    return x.kind == ELEMENT or any(isinstance(y, Node) and y.op == ELEMENT for y in parts)


@memoize
def has_sequence(p: Poly) -> bool:
    return any(map(reads_sequence, get_atoms(p)))


def is_opaque(x: Atom) -> bool:
    """Whether x is a variable of its own in algebra and calculus, although it has arguments."""
    return x.kind in ROUNDED or reads_sequence(x)


def has_variables(x: Atom) -> bool:
    return bool(get_variables(x.poly))


@memoize
def get_top_atoms(p: Poly) -> tuple[Atom, ...]:
    return tuple(sorted({x for monomial in p for x, _ in monomial}))


@memoize
def get_complexity(p: Poly) -> int:
    return len(p) + sum(map(len, p)) + 3 * len(get_atoms(p))


@memoize
def get_transcendental_atoms(p: Poly) -> tuple[Atom, ...]:
    """The varying logarithms, powers and series among the factors of p's terms."""
    kinds = ("log", "exp", *SERIES)
    atoms = (x for x in get_top_atoms(p) if x.kind in kinds and not x.base)
    return tuple(x for x in atoms if has_variables(x) and not reads_sequence(x))


def is_algebraic(p: Poly) -> bool:
    return not get_transcendental_atoms(p)


def has_series_term(p: Poly) -> bool:
    """Whether a series without a sequence is a factor of some term, and not of all."""
    series = (x for x in get_top_atoms(p) if x.kind in SERIES and not reads_sequence(x))
    return any(len(p) == 1 or 0 in get_coefficients(p, x) for x in series)


@memoize
def get_coefficients(p: Poly, x: Atom) -> dict[Rational, Poly]:
    """p by powers of x. The coefficients may still hold x inside other atoms."""
    found: dict[Rational, dict[Monomial, Rational]] = {}
    for monomial, c in p.items():
        exponents = dict(monomial)
        k = exponents.pop(x, 0)
        found.setdefault(k, {})[tuple(exponents.items()) if k else monomial] = c
    return {k: Poly(terms) for k, terms in found.items()}


@memoize
def is_linear(p: Poly) -> bool:
    """Whether each term is a number times at most one atom."""
    return all(len(monomial) < 2 and all(k == 1 for _, k in monomial) for monomial in p)


@memoize
def split_affine(p: Poly, x: Atom) -> tuple[Poly, Poly] | None:
    """(A, B) with p = A*x + B."""
    parts = get_coefficients(p, x)
    return (parts[1], parts.get(0, Poly())) if 1 in parts and parts.keys() <= {0, 1} else None


@memoize
def split_linear(p: Poly, x: Atom) -> tuple[Poly, Poly] | None:
    """(A, B) with p = A*x + B, where x occurs nowhere else but inside opaque atoms."""
    form = split_affine(p, x)
    return form if form and not any(depends_on(part, x) for part in form) else None


@memoize
def depends_on(p: Poly, x: Atom) -> bool:
    """Whether x occurs in p outside opaque atoms."""
    return any(
        y == x or (not is_opaque(y) and any(depends_on(arg, x) for arg in y.args))
        for y in get_top_atoms(p)
        if x in y.inside
    )


@memoize
def substitute_outside_rounding(p: Poly, x: Atom, new: Poly) -> Poly:
    """p with `new` for x, except inside opaque atoms such as floors and ceilings."""
    frozen = [y for y in get_atoms(p) if x in y.inside and y != x and is_opaque(y)]
    frozen.sort(key=lambda y: (len(y), y), reverse=True)
    placeholders = [make_variable(f"#frozen{i}", is_integer=True) for i in range(len(frozen))]
    for y, placeholder in zip(frozen, placeholders, strict=True):
        p = substitute_atom(p, y, placeholder.poly)
    p = substitute_atom(p, x, new)
    for y, placeholder in zip(frozen, placeholders, strict=True):
        p = substitute_atom(p, placeholder, y.poly)
    return p


def is_symbolic_power(x: Atom, k: Rational) -> bool:
    return (k.denominator != 1 or (x.kind == "exp" and not x.base)) and has_variables(x)


@memoize
def group_by_power(p: Poly) -> dict[Poly, Poly]:
    """p as a sum of X*A, where X gathers the symbolic powers and roots of a term, or is 1."""
    found: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, c in p.items():
        part = tuple(factor for factor in monomial if is_symbolic_power(*factor))
        found.setdefault(part, {})[tuple(f for f in monomial if f not in part)] = c
    return {make_term(part): Poly(terms) for part, terms in sorted(found.items())}


@memoize
def has_powers(p: Poly) -> bool:
    return any(x != ONE for x in group_by_power(p))


def get_log_terms(p: Poly) -> Poly:
    """The terms that are a number times one logarithm."""
    return filter_terms(p, lambda m, _: len(m) == 1 and m[0][1] == 1 and m[0][0].kind == "log")


@memoize
def group_logs(p: Poly) -> tuple[tuple[Poly, Poly], ...]:
    """Pairs (A, L): p holds A*L, and L combines logarithms that share the coefficient A."""
    found: dict[Poly, Poly] = {}
    for x in get_top_atoms(p):
        if x.kind == "log" and (form := split_affine(p, x)):
            shared = normalize_sign(form[0])
            lead = max(shared)
            found[shared] = found.get(shared, Poly()) + x.poly * make_rational(
                form[0][lead], shared[lead]
            )
    return tuple(
        (a * get_content(logs), get_primitive_part(logs))
        for a, logs in found.items()
        if get_variables(logs)
    )


def split_integer_power(p: Poly) -> tuple[Poly, Poly] | None:
    """(b, k), both integers, with p = b^k."""
    logs: list[Atom] = [x for x in get_top_atoms(log(p)) if x.kind == "log"]
    form = split_affine(log(p), logs[0]) if len(logs) == 1 else None
    if form and not form[1] and is_integer(form[0]) and is_integer(logs[0].args[0]):
        return logs[0].args[0], form[0]
    return None


@memoize
def round_integer_bound(p: Poly, strict: bool) -> Poly | None:
    """q such that q >= 0 says the same as p >= 0 (or p > 0), if p bounds an integer term."""
    if p.number is not None:
        return None
    key, c, mirrored = to_threshold_form(p)
    if not is_integer(key):
        return None
    key, c = (-key, -c) if mirrored else (key, c)
    return key - (floor(c) + 1 if strict else ceil(c))


def normalize_sign(p: Poly) -> Poly:
    """One representative for all non-zero multiples of p."""
    return get_primitive_part(p if p[max(p)] > 0 else -p)


def get_magnitude(c: Rational) -> Rational:
    return c if c >= 0 else -c


def get_max_coefficient(p: Poly) -> Rational:
    return max(map(get_magnitude, p.values()))


def make_rational(a: Rational, b: Rational) -> Rational:
    return normalize_rational(Fraction(a, b))


def get_root_order(p: Poly, x: Atom) -> int:
    """The least d such that p has only integer powers of x^(1/d)."""
    return lcm(*(k.denominator for k in get_coefficients(p, x)))


@memoize
def factorize(p: Poly) -> tuple[Poly, tuple[tuple[Poly, int], ...]]:
    """(unit, factors): p is the unit, a term of evident sign, times each factor to its power."""
    numerator, unit = clear_denominators(p)
    if not numerator:
        return numerator, ()
    present = get_top_atoms(numerator)
    primitive = get_primitive_part(numerator)
    exponents = [dict(monomial) for monomial in primitive]
    columns = [[found.get(x, 0) for found in exponents] for x in present]
    lowest = list(map(min, columns))
    orders = [lcm(*[k.denominator for k in column]) for column in columns]
    factors: list[tuple[Poly, int]] = []
    for x, k in zip(present, lowest, strict=True):
        if k and x.kind != "exp" and is_natural(k):
            factors.append((x.poly, k.numerator))
        elif k:
            unit *= make_power(x, k)
    shifted = [
        [int((k - low) * order) for k in column] if low or order > 1 else column
        for column, low, order in zip(columns, lowest, orders, strict=True)
    ]
    coefficients = map(int, primitive.values())
    keys = zip(*shifted, strict=True) if shifted else [()]
    sign, parts = _factorize_rows(dict(zip(keys, coefficients, strict=True)))
    for part, count in parts:
        terms: dict[Monomial, Rational] = {}
        for row, c in part.items():
            named = zip(present, row, orders, strict=True)
            terms[tuple((x, k if d == 1 else make_rational(k, d)) for x, k, d in named if k)] = c
        factors.append((Poly(terms), count))
    return unit * (sign * get_content(numerator)), tuple(factors)


def cancel_common_factors(p: Poly) -> Poly:
    """The same, without a denominator that divides the numerator."""
    numerator, unit = clear_denominators(p)
    if unit == ONE or not numerator:
        return p if numerator else numerator
    own, factors = factorize(numerator)
    left, scale = [f for f, count in factors for _ in range(count)], own
    for x, k in next(iter(unit)):
        while k < 0 and x.base and (same := {x.base, -x.base} & set(left)):
            left.remove(factor := same.pop())
            k, scale = k + 1, scale * (1 if factor == x.base else -1)
        scale *= make_power(x, k)
    return scale * multiply_polys(left) if len(left) < sum(count for _, count in factors) else p


_Rows = dict[tuple[int, ...], int]


def _is_evidently_irreducible(rows: _Rows) -> bool:
    """A*x + B is, if A is one term: no single variable divides all terms."""
    return any(sum(column) == 1 for column in zip(*rows, strict=True))


def _factorize_rows(rows: _Rows) -> tuple[int, list[tuple[_Rows, int]]]:
    if len(rows) == 1:
        return next(iter(rows.values())), []
    # A difference of two terms is not factored: logarithms decide it.
    too_large = len(rows) > _MAX_FACTORED_TERMS or max(map(max, rows)) > _MAX_FACTORED_DEGREE
    if len(rows) == 2 or too_large or max(map(sum, rows)) == 1:
        return 1, [(rows, 1)]
    if _is_evidently_irreducible(rows):
        side = 1 if rows[max(rows)] > 0 else -1
        return side, [({row: side * rows[row] for row in sorted(rows, reverse=True)}, 1)]
    # Over the rationals, since the integer version fails on coefficients past 2^63.
    ring = flint.fmpq_mpoly_ctx.get(("x", len(next(iter(rows)))), "lex")
    sign, parts = ring.from_dict(rows).factor()
    return int(sign), [
        ({tuple(map(int, row)): int(c) for row, c in part.to_dict().items()}, int(count))
        for part, count in parts
    ]
