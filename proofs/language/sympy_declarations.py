"""What sympy's symbols, indexed bases and random variables declare."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy

from proofs.checker.errors import InputError
from proofs.checker.syntax import Expr, Node, get_free_names
from proofs.language.printer import format_expr
from proofs.language.sympy_reader import convert_expression, is_true, require_sympy

_CONDITIONS = {
    "positive": "{0} > 0",
    "negative": "{0} < 0",
    "nonnegative": "{0} >= 0",
    "nonpositive": "{0} <= 0",
    "nonzero": "{0} != 0",
    "even": "floor({0}/2) == {0}/2",
    "odd": "floor({0}/2) == ({0} - 1)/2",
}
# By sympy's class: the name in the claim language, and the number of parameters.
_DISTRIBUTIONS = frozendict(
    BinomialDistribution=("Binomial", 2),
    GeometricDistribution=("Geometric", 1),
    PoissonDistribution=("Poisson", 1),
    HypergeometricDistribution=("Hypergeometric", 3),
)


class Declarations(NamedTuple):
    ints: list[str]
    reals: list[str]
    sequences: list[str]
    distributions: dict[str, str]
    assumptions: list[str]


def collect_declarations(
    exprs: Sequence[Any], ints: Sequence[str], reals: Sequence[str]
) -> Declarations:
    """Extend the caller's `ints` and `reals` by the free symbols of `exprs`."""
    for expr in exprs:
        require_sympy(expr)
    exprs = [expr for expr in exprs if not is_true(expr)]
    objects = _collect_named_objects(exprs)
    if "pi" in objects and any(expr.has(sympy.pi) for expr in exprs):
        raise InputError("a symbol named `pi` occurs beside the constant sympy.pi. Rename it.")
    distributions = {
        name: _convert_distribution(x) for name, x in objects.items() if hasattr(x, "pspace")
    }
    trees = (*map(convert_expression, exprs), *distributions.values())
    result = Declarations([*ints], [*reals], [], {}, [])
    for name in sorted(get_free_names(Node("and", trees))):
        if name in distributions:
            result.distributions[name] = format_expr(distributions[name])
        elif isinstance(objects[name], sympy.IndexedBase):
            _require_real_sequence(objects[name])
            result.sequences.append(name)
        else:
            if objects[name].is_integer and name in reals:
                raise InputError(f"`{name}` is an integer symbol. Take it out of `reals`.")
            if name not in (*ints, *reals):
                (result.ints if objects[name].is_integer else result.reals).append(name)
            result.assumptions.extend(_get_symbol_assumptions(objects[name]))
    return result


def _collect_named_objects(exprs: Sequence[Any]) -> dict[str, Any]:
    """Two different objects that share a name are refused, as they would merge."""
    objects: dict[str, Any] = {}
    pending, visited = list(exprs), set()
    while pending:
        if (expr := pending.pop()) in visited:
            continue
        visited.add(expr)
        is_random = hasattr(expr, "pspace")
        if is_random or isinstance(expr, sympy.Symbol | sympy.IndexedBase | sympy.Idx):
            if objects.setdefault(expr.name, expr) != expr:
                raise InputError(f"two different symbols are named `{expr.name}`. Keep one.")
            pending += expr.pspace.distribution.args if is_random else ()
        else:
            pending += expr.args
    return objects


def _convert_distribution(variable: Any) -> Expr:
    distribution = variable.pspace.distribution
    name, parameter_count = _DISTRIBUTIONS.get(type(distribution).__name__, ("", 0))
    # sympy's binomial distribution also takes the values of a success and a failure.
    if not name or distribution.args[parameter_count:] not in ((), (1, 0)):
        names = ", ".join(name for name, _ in _DISTRIBUTIONS.values())
        raise InputError(f"`{variable.name}` has the distribution {distribution}. Use: {names}.")
    return Node(name, tuple(map(convert_expression, distribution.args[:parameter_count])))


def _require_real_sequence(base: Any) -> None:
    if base.assumptions0 not in (
        sympy.IndexedBase("a", **x).assumptions0 for x in ({}, {"real": True})
    ):
        raise InputError(
            f"`{base.name}` is declared with more than real=True. State that as an assumption, "
            f'as in "all(i, 1, n, {base.name}[i] > 0)".'
        )


def _get_symbol_assumptions(symbol: Any) -> list[str]:
    """Return what the symbol was declared with, such as positive=True, as conditions."""
    if isinstance(symbol, sympy.Idx):
        if (
            symbol.lower is not None
            or symbol.label.assumptions0 != sympy.Idx("i").label.assumptions0
        ):
            raise InputError(f"the index `{symbol.name}` is free and has a range. Use a Symbol.")
        return []
    facts = [fact for fact in _CONDITIONS if getattr(symbol, f"is_{fact}")]
    expressible = dict.fromkeys([*facts, "integer" if symbol.is_integer else "real"], True)
    implied = sympy.Symbol(symbol.name, **expressible).assumptions0
    for fact, value in symbol.assumptions0.items():
        if implied.get(fact) != value:
            raise InputError(
                f"`{symbol.name}` is declared with more than the claim language can say. "
                f"Keep to: real, integer, {', '.join(_CONDITIONS)}."
            )
    if symbol.is_positive or symbol.is_negative:
        facts = [fact for fact in facts if not fact.startswith("non")]
    return [_CONDITIONS[fact].format(symbol.name) for fact in facts]
