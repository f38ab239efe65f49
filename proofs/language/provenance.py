"""A sign table that reports which recorded facts each lookup depends on."""

from abc import ABC, abstractmethod
from typing import Self, override

from proofs.checker.polynomial import Poly, Rational
from proofs.checker.signs import ANY, SignTable


class ProvenanceTable[Origin](SignTable, ABC):
    """Each fact has an origin, such as the proof step that added it."""

    prefers_latest = False  # which origin to report, where several suffice

    def __init__(self) -> None:
        super().__init__()
        self._origins: dict[Poly, tuple[tuple[Rational, int, Origin], ...]] = {}

    @abstractmethod
    def report_origins(self, origins: list[Origin]) -> None:
        """Receive the origins of the facts that determine the result of a lookup."""

    @override
    def copy(self) -> Self:
        other = super().copy()
        other._origins = self._origins.copy()
        return other

    @override
    def get_recorded_signs(self, key: Poly, c: Rational) -> int:
        result = super().get_recorded_signs(key, c)
        if result != ANY and len(origins := self._origins.get(key, ())) == 1:
            self.report_origins([origins[0][2]])
        elif result != ANY:
            narrowing = [(x, signs) for x, signs in self.list_origins(key, c) if signs != ANY]
            sufficient = [x for x, signs in narrowing if signs == result]
            self.report_origins(sufficient[:1] or [x for x, _ in narrowing])
        return result

    def is_new_fact(self, key: Poly, c: Rational, signs: int) -> bool:
        """Whether the fact excludes a sign of key - c that the table leaves open."""
        return bool(super().get_recorded_signs(key, c) & ~signs)

    def record_with_origin(self, key: Poly, c: Rational, signs: int, origin: Origin) -> None:
        self._origins[key] = (*self._origins.get(key, ()), (c, signs, origin))
        if self.is_new_fact(key, c, signs):
            self.facts[key] = (*self.facts.get(key, ()), (c, signs))

    def list_origins(self, key: Poly, c: Rational) -> list[tuple[Origin, int]]:
        """The origin of each fact about `key`, with the signs of key - c that it alone allows."""
        single_fact, origins = SignTable(), []
        for bound, signs, origin in self._origins.get(key, ()):
            single_fact.facts[key] = ((bound, signs),)
            origins.append((origin, single_fact.get_recorded_signs(key, c)))
        return origins[::-1] if self.prefers_latest else origins
