"""Callers' values for several names, as a point. A value may be a term in the other names."""

from collections.abc import Mapping

from flint import fmpq

from proofs.checker.errors import InputError
from proofs.checker.parser import Macro, parse
from proofs.checker.syntax import Expr, Node, get_free_names, substitute
from proofs.numeric.evaluate import evaluate_number
from proofs.numeric.inputs import normalize_number
from proofs.numeric.numbers import to_fraction


def read_point(
    values: Mapping[str, object], macros: Mapping[str, Macro] | None = None
) -> dict[str, Expr]:
    """Return a closed term for each name: its value, if that is rational.

    >>> read_point({"rate": "2/n", "n": 10.0})
    {'n': Fraction(10, 1), 'rate': Fraction(1, 5)}
    """
    pending: dict[str, Expr] = {}
    point: dict[str, Expr] = {}
    try:
        for name, value in values.items():
            given = value if isinstance(value, Node) else normalize_number(value)
            pending[name] = parse(given, list(values), macros) if isinstance(given, str) else given
        while pending:
            ready = [x for x, term in pending.items() if get_free_names(term) <= point.keys()]
            name = (ready or list(pending))[0]
            if not ready:
                raise InputError("it is defined in terms of itself.")
            term = substitute(pending.pop(name), point)
            number = evaluate_number(term)
            point[name] = to_fraction(number) if isinstance(number, fmpq) else term
    except (InputError, ArithmeticError) as error:
        raise InputError(f"the value of {name}: {str(error).removesuffix('.')}.") from None
    return point
