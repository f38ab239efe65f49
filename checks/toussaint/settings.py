"""An experiment's settings are the fields of a dataclass, each annotated with how to read it.

The same field gives the flag, the keyword of the API, the help and the range.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from reprlib import repr as short
from typing import Any, NamedTuple, get_type_hints

from proofs.checker.errors import InputError
from proofs.numeric.inputs import NumberInput, read_number

_MAX_DENOMINATOR = 10**20


@dataclass(frozen=True)
class TextReader:
    help: str

    def read(self, given: object, flag: str) -> str:
        if not isinstance(given, str):
            raise InputError(f"{flag} must be a string, not {short(given)}.")
        return given


@dataclass(frozen=True)
class IntegerReader:
    help: str
    minimum: int
    maximum: int

    def read(self, given: NumberInput, flag: str) -> int:
        value = read_number(given, flag)
        if value.denominator != 1 or not self.minimum <= value <= self.maximum:
            raise InputError(f"{flag} must be an integer from {self.minimum} to {self.maximum:,}.")
        return int(value)


@dataclass(frozen=True)
class RateReader:
    help: str
    minimum: str = "0"
    maximum: str = "1"

    def read(self, given: NumberInput, flag: str) -> Fraction:
        value = read_number(given, flag)
        if not Fraction(self.minimum) <= value <= Fraction(self.maximum):
            raise InputError(f"{flag} must be a number from {self.minimum} to {self.maximum}.")
        if value.denominator > _MAX_DENOMINATOR:
            raise InputError(f"{flag} has more digits than the limit of 20. Round it.")
        return value


class Setting(NamedTuple):
    reader: TextReader | IntegerReader | RateReader
    default: object


def get_declared_settings(kind: type[Any]) -> dict[str, Setting]:
    hints = get_type_hints(kind, include_extras=True)
    return {f.name: Setting(hints[f.name].__metadata__[0], f.default) for f in fields(kind)}


def read_settings[S](kind: type[S], given: Mapping[str, Any]) -> S:
    """The defaults, changed by those of `given` that this kind has."""
    return kind(
        **{
            name: setting.reader.read(given[name], f"--{name}")
            for name, setting in get_declared_settings(kind).items()
            if name in given
        }
    )
