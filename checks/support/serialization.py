"""Results and exact numbers as JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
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
from math import isfinite
from pathlib import PurePath
from typing import Any, Protocol

Json = dict[str, Any]


class Result(Protocol):
    """What each command computes."""

    @property
    def ok(self) -> bool: ...

    def to_json(self) -> Json: ...


@dataclass(frozen=True)
class Check:
    """One comparison of a result with what is claimed for it."""

    name: str
    ok: bool
    value: Any = None
    detail: str = ""

    def to_json(self) -> Json:
        return dataclass_to_json(self)


def format_rational(number: Fraction | int) -> str:
    """An exact number as text, past Python's limit on the digits of `str(int)` too."""
    numerator, denominator = Decimal(number.numerator), Decimal(number.denominator)
    return f"{numerator}" if denominator == 1 else f"{numerator}/{denominator}"


def format_enclosure(
    lower: Fraction | float, upper: Fraction | float, digits: int = 20
) -> dict[str, str]:
    """Decimal strings, rounded outwards. An end may be infinite."""
    return {
        "lower": _format_endpoint(lower, digits, ROUND_FLOOR),
        "upper": _format_endpoint(upper, digits, ROUND_CEILING),
    }


def _format_endpoint(number: Fraction | float, digits: int, rounding: str) -> str:
    if isinstance(number, float) and not isfinite(number):
        return str(number)
    return f"{round_significant(number, digits, rounding):g}"


def round_significant(
    number: Fraction | float, digits: int, rounding: str = ROUND_HALF_EVEN
) -> Decimal:
    """To this many significant digits, rounded once, however large or small the number is."""
    context = Context(digits, rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return context.divide(*number.as_integer_ratio())


def dataclass_to_json(instance: Any) -> Json:
    """The fields of a dataclass, as JSON."""
    return {field.name: to_jsonable(getattr(instance, field.name)) for field in fields(instance)}


def to_jsonable(value: Any) -> Any:
    """Rationals, integers past 2^53, infinities and paths become strings, at any depth."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int):
        return value if abs(value) <= 2**53 else format_rational(value)
    if isinstance(value, float):
        return float(value) if isfinite(value) else str(value)
    if isinstance(value, Fraction):
        return format_rational(value)
    if isinstance(value, PurePath):
        return str(value)
    if hasattr(value, "to_json"):
        return to_jsonable(value.to_json())
    if hasattr(value, "tolist"):
        return to_jsonable(value.tolist())
    if is_dataclass(value):
        return dataclass_to_json(value)
    if isinstance(value, Mapping):
        return {str(key): to_jsonable(item) for key, item in value.items()}
    return [to_jsonable(item) for item in value]


def dump_json(value: Any) -> str:
    return json.dumps(to_jsonable(value), indent=2) + "\n"
