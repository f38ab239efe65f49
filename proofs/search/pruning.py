"""Removes the steps of a proof that no later step uses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from proofs.checker.axioms import SequenceValue
from proofs.checker.claims import Claim
from proofs.checker.polynomial import Atom, Poly, Rational
from proofs.checker.rules import ProofChecker, Scope
from proofs.checker.signs import ANY, MIRROR, SignTable, to_threshold_form
from proofs.language.provenance import ProvenanceTable
from proofs.search.context import Step


@dataclass(eq=False)
class _StepNode:
    """One step of the proof, and the earlier ones whose facts it looked up."""

    step: Step
    uses: list[_StepNode] = field(default_factory=list)
    subproofs: list[tuple[list[Step], SignTable, Scope]] = field(default_factory=list)
    inner: list[_StepNode] | None = None
    needed: bool = False


class _TracingTable(ProvenanceTable[_StepNode]):
    def __init__(self, pruner: _Pruner):
        super().__init__()
        self.pruner = pruner
        self.definers: dict[Atom, _StepNode] = {}  # the step that showed each series defined

    def report_origins(self, origins: list[_StepNode]) -> None:
        self.pruner.current.uses += origins

    def record(self, key: Poly, c: Rational, signs: int) -> None:
        if self.is_new_fact(key, c, signs):
            self.record_with_origin(key, c, signs, self.pruner.current)

    def get_signs(self, p: Poly) -> int:
        """Notes only the facts about p itself, or only those about its atoms, if they suffice."""
        uses = self.pruner.current.uses
        start, evident = len(uses), self.get_evident_signs(p)
        if p.number is not None:
            return evident
        middle, (key, c, mirrored) = len(uses), to_threshold_form(p)
        known = self.get_recorded_signs(key, c)
        known = MIRROR[known] if mirrored else known
        if known & evident == evident:
            del uses[middle if evident != ANY else start :]
        elif known & evident == known:
            del uses[start:middle]
        return known & evident

    def is_defined(self, series: Atom) -> bool:
        if series in self.definers:
            self.report_origins([self.definers[series]])
        return super().is_defined(series)

    def define(self, series: Atom) -> None:
        self.definers = {series: self.pruner.current} | self.definers  # copies share the old one
        super().define(series)


class _Pruner(ProofChecker):
    """Runs forward without entering sub-proofs, then backward into those that are needed."""

    current: _StepNode

    def parse_term(self, text: Any, scope: Scope) -> Poly:
        return cast(Poly, text)

    def parse_sequence(self, text: Any, scope: Scope) -> SequenceValue:
        return cast(SequenceValue, text)

    def check_proof(self, proof: Any, table: SignTable, scope: Scope) -> None:
        self.current.subproofs.append((proof, table, scope))

    def check_steps(self, steps: list[Any], table: SignTable, scope: Scope) -> None:
        owner, nodes = self.current, [_StepNode(step) for step in steps]
        for self.current in nodes:
            self.check_step(self.current.step, table, scope)
        self.current, owner.inner = owner, nodes

    def prune(self, proof: list[Step], table: SignTable, scope: Scope) -> list[Step]:
        end = self.current = _StepNode(proof[-1])
        self.check_steps(proof[:-1], table, scope)
        nodes, end.inner = end.inner or [], None
        if end.step[0] == "sum":  # the arithmetic can wait for the real replay
            for row in end.step[1:]:
                table.get_product_signs([self.read_term(factor, table, scope) for factor in row])
        else:
            self.check_end(end.step, table, scope)
        last = self._prune_step(end)
        return self._collect_needed(nodes) + last

    def _collect_needed(self, nodes: list[_StepNode]) -> list[Step]:
        return [step for node in reversed(nodes) if node.needed for step in self._prune_step(node)][
            ::-1
        ]

    def _prune_step(self, node: _StepNode) -> list[Step]:
        parts = []
        for subproof in node.subproofs:
            node.needed = False
            parts.append(self.prune(*subproof))
            if node.step[0] == "split" and not node.needed:
                return parts[-1]
        for used in node.uses:
            used.needed = True
        if node.inner is not None:
            parts.insert(0, self._collect_needed(node.inner))
        return [node.step[: len(node.step) - len(parts)] + parts]


def prune_proof(claim: Claim, proof: list[Step], lemmas: Mapping[str, Claim]) -> list[Step]:
    pruner = _Pruner(claim, {}, lemmas)
    pruner.current = root = _StepNode([])
    pruner.check_claim(proof, _TracingTable(pruner))
    return pruner.prune(*root.subproofs[0])
