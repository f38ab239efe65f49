"""The checker's sign table and evaluator, with caches. Their results are the checker's."""

from collections.abc import Mapping
from typing import override

from proofs.checker.polynomial import Atom, Poly, Rational
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import SignTable
from proofs.checker.syntax import Expr, Node

# By the id of a term: the term, its value, and the signs that its evaluation looked up.
type TermCache = dict[int, tuple[Node, Poly, Mapping[Poly, int]]]


class CachingSignTable(SignTable):
    def __init__(self) -> None:
        super().__init__()
        self._atom_signs: dict[Atom, int] = {}
        self._signs: dict[Poly, int] = {}

    @override
    def record(self, key: Poly, c: Rational, signs: int) -> None:
        before = self.facts.get(key)
        super().record(key, c, signs)
        if self.facts.get(key) is not before:  # until then, a copy shares both caches
            self._atom_signs, self._signs = {}, {}

    @override
    def get_atom_signs(self, x: Atom) -> int:
        if (signs := self._atom_signs.get(x)) is None:
            signs = self._atom_signs[x] = super().get_atom_signs(x)
        return signs

    @override
    def get_signs(self, p: Poly) -> int:
        if (signs := self._signs.get(p)) is None:
            signs = self._signs[p] = super().get_signs(p)
        return signs

    def merge_facts(self, other: SignTable) -> None:
        self.defined |= other.defined
        for key, entries in other.facts.items():
            for c, signs in entries if self.facts.get(key) is not entries else ():
                self.record(key, c, signs)


class _RecordingTable(SignTable):
    """Answers from `table`, and records the answers in `lookups`."""

    def __init__(self, table: SignTable):
        super().__init__()
        self.table = table
        self.lookups: dict[Poly, int] = {}
        self.binder_count = 0

    @override
    def get_signs(self, p: Poly) -> int:
        signs = self.table.get_signs(p)
        if p.number is None:
            self.lookups[p] = signs
        return signs

    @override
    def is_defined(self, series: Atom) -> bool:
        self.binder_count += 1
        return self.table.is_defined(series)


class CachingEvaluator(SymbolicEvaluator):
    """Reuses the value of a term in every table that has the same signs where it looked."""

    table: _RecordingTable

    def __init__(self, table: SignTable, names: Mapping[str, Poly], cache: TermCache):
        """All evaluators that share `cache` must have the same `names`."""
        super().__init__(_RecordingTable(table), names)
        self._cache = cache

    @override
    def evaluate_term(self, expr: Expr) -> Poly:
        if not isinstance(expr, Node):
            return super().evaluate_term(expr)
        recorder, entry = self.table, self._cache.get(id(expr))
        if entry and all(recorder.get_signs(p) == signs for p, signs in entry[2].items()):
            return entry[1]
        outer, recorder.lookups, binder_count = recorder.lookups, {}, recorder.binder_count
        try:
            value = super().evaluate_term(expr)
            if recorder.binder_count == binder_count:
                self._cache[id(expr)] = expr, value, recorder.lookups
            return value
        finally:
            recorder.lookups = outer | recorder.lookups
