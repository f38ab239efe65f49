"""Results as terminal text."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
)
from fractions import Fraction
from typing import Any

from checks.support.serialization import Check, Result, dump_json, round_significant, to_jsonable
lazy from proofs.language.points import ValueText, join_elements


def print_result(result: Result, as_json: bool, text: Callable[[Any], str] = str) -> int:
    """Print a result as JSON or as `text(result)`, and return the command's exit status."""
    sys.stdout.write(
        dump_json(result) if as_json else escape_control_characters(text(result)) + "\n"
    )
    return 0 if result.ok else 1


def escape_control_characters(text: str) -> str:
    """Users' text, with any control character spelt out so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def format_decimal(
    number: Fraction | float, digits: int = 6, rounding: str = ROUND_HALF_EVEN
) -> str:
    if abs(number) == math.inf:
        return str(number)
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    rounded = round_significant(number, digits, rounding).normalize(context)
    return f"{rounded:f}" if -4 <= rounded.adjusted() < digits else f"{rounded:e}"


def format_interval(lower: Fraction | float, upper: Fraction | float, digits: int = 12) -> str:
    """One number if the bounds agree to more than `digits` digits, and otherwise both."""
    if lower == upper or (upper != math.inf and (upper - lower) * 10 ** (digits + 1) <= abs(lower)):
        return format_decimal(upper, digits)
    ends = format_decimal(lower, digits, ROUND_FLOOR), format_decimal(upper, digits, ROUND_CEILING)
    return "between {} and {}".format(*ends)


def format_table(rows: Iterable[Sequence[object]]) -> str:
    """Left-aligned columns."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in cells)


def format_assignments(values: Mapping[str, ValueText]) -> str:
    return ", ".join(f"{name} = {join_elements(value)}" for name, value in values.items())


def join_paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def format_checks(checks: Iterable[Check]) -> str:
    return format_table(
        (
            "ok" if c.ok else "FAILED",
            c.name,
            "" if c.value is None else format_brief(c.value),
            c.detail,
        )
        for c in checks
    )


def format_brief(value: Any) -> str:
    """A value for display: floats and enclosures to six digits."""
    match to_jsonable(value):
        case {"lower": lower, "upper": upper}:
            low, high = (f"{Decimal(end):.6g}".replace("Infinity", "inf") for end in (lower, upper))
            return low if low == high else f"[{low}, {high}]"
        case float(number):
            return f"{number:.6g}"
        case list(items):
            return ", ".join(map(format_brief, items))
        case other:
            return str(other)
