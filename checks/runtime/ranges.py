"""Settings with several values, such as n=10..1000, and the points that they stand for."""

import math
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import islice, product

from proofs.checker.documents import prefix_errors
from proofs.checker.errors import InputError
from proofs.numeric.inputs import read_number

MAX_POINTS = 1_000
# A longer range without a step is sampled at about SAMPLED_VALUES geometrically spaced integers.
MAX_LISTED_VALUES = 100
SAMPLED_VALUES = 25


def expand_settings(settings: Mapping[str, object]) -> tuple[list[str], list[dict[str, object]]]:
    """Return the names that have a range or a list, and every combination of the values."""
    if not isinstance(settings, Mapping):
        raise InputError(f'`set` must be a dict, as in {{"n": 100}}, not {settings!r}.')
    varied = {}
    for name, value in settings.items():
        with prefix_errors(f"the values of {name}"):
            if (values := list_values(value)) is not None:
                varied[name] = values
                _require_point_count(len(values))
    _require_point_count(math.prod(map(len, varied.values())))
    combinations = product(*varied.values())
    return list(varied), [{**settings, **dict(zip(varied, x, strict=True))} for x in combinations]


def list_values(value: object) -> list[object] | None:
    """Return the values of A..B, A..B:STEP, a list A,B,C or an iterable; None for a single value.

    >>> [str(x) for x in list_values("1/10..1/2:1/5")], list_values("min(n, 2)")
    (['1/10', '3/10', '1/2'], None)
    """
    if not isinstance(value, str):
        is_collection = isinstance(value, Iterable) and not hasattr(value, "op")
        return list(islice(value, MAX_POINTS + 1)) if is_collection else None  # type: ignore[call-overload]
    if match := re.fullmatch(r"(.+?)\.\.\.?([^:]+)(?::(.+))?", value):
        first, last = read_number(match[1], "the start"), read_number(match[2], "the end")
        if last < first:
            raise InputError(f"the range {value} is empty. Put the smaller end first.")
        return list(_list_range(first, last, match[3]))
    items, depth = [""], 0
    for character in value:
        depth += (character in "([") - (character in ")]")
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    if any(re.match(r"0\d", item) for item in items[1:]):
        raise InputError(f"a comma separates values, so write {value.replace(',', '')} without it.")
    return list(items) if len(items) > 1 else None


def _list_range(first: Fraction, last: Fraction, step_text: str | None) -> list[Fraction]:
    step = Fraction(1) if step_text is None else read_number(step_text, "the step")
    if step <= 0:
        raise InputError(f"the step {step} must be positive.")
    count = (last - first) // step + 1
    if step_text is None and not (first.is_integer() and last.is_integer()):
        raise InputError(
            f"a range of fractions needs a step, as in {first}..{last}:{(last - first) / 10}."
        )
    if step_text is None and count > MAX_LISTED_VALUES:
        origin = min(first - 1, Fraction(0))
        low, high = math.log(int(first - origin)), math.log(int(last - origin))
        logarithms = (
            low + (high - low) * k / (SAMPLED_VALUES - 1) for k in range(1, SAMPLED_VALUES - 1)
        )
        return sorted(
            {first, last, *(origin + Fraction(round(math.exp(min(x, 700)))) for x in logarithms)}
        )
    _require_point_count(count)
    return [first + k * step for k in range(count)]


def _require_point_count(count: int) -> None:
    if not count:
        raise InputError("there is none. Give at least one.")
    if count > MAX_POINTS:
        raise InputError(f"the table has more rows than the limit of {MAX_POINTS:,}.")
