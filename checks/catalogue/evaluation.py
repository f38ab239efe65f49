"""The value of a term or a definition at a point: `evocert.evaluate`."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

from checks.catalogue import load_definitions
from evolve.markov import Enclosure
from proofs.checker.claims import ClaimFile
from proofs.checker.documents import validate_names
from proofs.checker.errors import InputError
from proofs.checker.parser import parse
from proofs.checker.syntax import Expr, get_free_names, is_condition
from proofs.numeric import evaluate as numeric
from proofs.numeric.assignments import read_point
from proofs.numeric.inputs import normalize_number, read_integer
lazy from proofs.language.sympy_reader import convert_expression

type Source = ClaimFile | str | Path

MAX_EVALUATION_DIGITS = 5_000


def evaluate(
    term: Any,
    values: Mapping[str, object] = frozendict(),
    /,
    *,
    include: Source | Iterable[Source] = (),
    digits: int = 20,
    **named_values: object,
) -> Fraction | Enclosure | bool:
    """Return a term's value: a Fraction if it is rational, or else an enclosure to `digits` digits.

    The term is text or a sympy expression, and may use the definitions of `include`. Its variables
    take `values` or keywords. A condition gives True or False.

    >>> evaluate("tol_half(q)", include="diochnos-2021", q=5)
    Fraction(1, 1024)
    >>> round(float(evaluate("e*n*harmonic(n)", n=100)), 9)
    1410.075404356
    """
    digit_count = read_integer(digits, "digits", minimum=1)
    if digit_count > MAX_EVALUATION_DIGITS:
        raise InputError(f"`digits` is past the limit of {MAX_EVALUATION_DIGITS:,}.")
    if not isinstance(values, Mapping):
        raise InputError(f"the values must be a dict or keywords, as in n=10, not {values!r}.")
    sources = [include] if isinstance(include, ClaimFile | str | Path) else include
    macros = load_definitions(x.path if isinstance(x, ClaimFile) else x for x in sources)
    given = {str(name): value for name, value in {**values, **named_values}.items()}
    names, point = validate_names(tuple(given)), read_point(given, macros)
    if type(term).__module__.partition(".")[0] == "sympy":
        expr = convert_expression(term)
        if missing := sorted(get_free_names(expr) - point.keys()):
            raise InputError(f"`{missing[0]}` has no value. Give one, as in {missing[0]}=1.")
    elif isinstance(text := normalize_number(term), str):
        try:
            expr = parse(text, names, macros)
        except InputError as term_error:
            try:
                expr = parse(text, names, macros, condition=True)
            except InputError as condition_error:
                has_comparison = any(sign in text for sign in "<>=≤≥≠")
                raise condition_error if has_comparison else term_error from None
    else:
        expr = text
    try:
        return _evaluate_expr(expr, point, digit_count)
    except numeric.UndefinedTermError as error:
        raise InputError(f"{error} at this point.") from None
    except numeric.PrecisionError as error:
        raise InputError(f"the value is past the limit of exact evaluation: {error}.") from None


def _evaluate_expr(expr: Expr, point: numeric.Point, digits: int) -> Fraction | Enclosure | bool:
    if is_condition(expr):
        if (truth := numeric.evaluate_condition(expr, point)) is None:
            raise numeric.UndefinedTermError(expr)
        return truth
    lower, upper = numeric.enclose_value(expr, point, digits + 1)
    if lower == upper:
        return lower
    if not Enclosure(lower, upper).is_narrow(digits):
        raise numeric.PrecisionError(f"it is only known to lie in {Enclosure(lower, upper)}")
    with suppress(numeric.PrecisionError):
        return numeric.evaluate_rational(expr, point)
    return Enclosure(lower, upper)
