"""The facts of a traced proof, and which of them each step consults."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from proofs.checker.polynomial import Poly, Rational
from proofs.checker.signs import (
    MIRROR,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    to_threshold_form,
)
from proofs.language.provenance import ProvenanceTable


@dataclass(eq=False)
class Fact:
    poly: Poly
    signs: int
    is_new: bool = False  # whether the table lacked it


class Factor(NamedTuple):
    """A factor of a sum's row, and why it has its sign."""

    poly: Poly
    is_zero: bool
    uses: tuple[Fact, ...]


class FactTable(ProvenanceTable[Fact]):
    prefers_latest = True

    def __init__(self) -> None:
        super().__init__()
        self.added_facts: tuple[Fact, ...] = ()
        self.consulted: list[Fact] = []  # shared with every copy
        self.compared: list[Poly] = []
        self._is_adding = False

    def copy(self) -> Self:
        other = super().copy()
        other.compared = []
        return other

    def add(self, p: Poly, signs: int) -> Self:
        self.added_facts += (Fact(p, signs),)
        self._is_adding = True
        super().add(p, signs)
        self._is_adding = False
        return self

    def record(self, key: Poly, c: Rational, signs: int) -> None:
        fact, is_new = self.added_facts[-1], self.is_new_fact(key, c, signs)
        is_own_key = fact.poly.number is None and key == to_threshold_form(fact.poly)[0]
        fact.is_new |= is_new and is_own_key
        if is_new or is_own_key:
            self.record_with_origin(key, c, signs, fact)

    def report_origins(self, origins: list[Fact]) -> None:
        if not self._is_adding:
            self.consulted += origins

    def decide_sign(self, p: Poly, signs: int, comparison: bool = False) -> bool:
        result = super().decide_sign(p, signs, comparison)
        self.compared += [p] * comparison
        return result

    def take_consulted(self) -> tuple[Fact, ...]:
        facts = tuple(dict.fromkeys(self.consulted))
        self.consulted.clear()
        return facts

    def justify_factor(self, p: Poly) -> Factor:
        """Looks at one fact at a time: the table as a whole may already be contradictory."""
        evident, atom_facts = self.get_evident_signs(p), self.take_consulted()
        if p.number is not None:
            return Factor(p, not p, ())
        key, c, mirrored = to_threshold_form(p)
        known = [(fact, MIRROR[s] if mirrored else s) for fact, s in self.list_origins(key, c)]
        for expected in (ZERO, POSITIVE, NONNEGATIVE):
            if evident == expected:
                return Factor(p, expected == ZERO, atom_facts)
            if facts := [fact for fact, signs in known if signs == expected]:
                return Factor(p, expected == ZERO, (facts[0],))
        return Factor(p, self.get_signs(p) == ZERO, self.take_consulted())
