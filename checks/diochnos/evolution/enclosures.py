"""The algorithms' exact numbers and enclosures, as JSON."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from flint import ctx

from checks.support.serialization import Json, format_enclosure, format_rational, to_jsonable
from evolve.conjunctions.algebraic import Algebraic, Real, to_real_ball
from evolve.markov import Enclosure


def real_to_json(number: Real) -> str | Json:
    if isinstance(number, Fraction):
        return format_rational(number)
    return enclosure_to_json(enclose_real(number))


def enclose_real(number: Real) -> Enclosure:
    with ctx.workprec(128):
        return Enclosure.of(number if isinstance(number, Fraction) else to_real_ball(number))


def enclosure_to_json(bounds: Enclosure) -> Json:
    return format_enclosure(bounds.lower, bounds.upper)


def fields_to_json(fields: Mapping[str, object]) -> Json:
    def convert(value: object) -> Any:
        if isinstance(value, Enclosure):
            return enclosure_to_json(value)
        return real_to_json(value) if isinstance(value, Algebraic) else to_jsonable(value)

    return {name: convert(value) for name, value in fields.items()}
