"""Replays a certificate, and records the facts that each step uses and adds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from proofs.checker.axioms import SequenceValue
from proofs.checker.claims import Claim
from proofs.checker.polynomial import Poly
from proofs.checker.rules import ProofChecker, Scope
from proofs.checker.signs import ANY, SIGNS, SignTable
from proofs.explain.facts import Fact, Factor, FactTable


@dataclass(eq=False)
class Step:
    """A step or an end of a proof."""

    source: list[Any]  # as in the certificate
    table: SignTable  # the facts before the step
    terms: list[Poly] = field(default_factory=list)  # in the order that its rule reads them
    sequences: list[SequenceValue] = field(default_factory=list)  # the arguments of a lemma
    rows: list[list[Factor]] = field(default_factory=list)
    uses: tuple[Fact, ...] = ()
    adds: tuple[Fact, ...] = ()
    compared: list[Poly] = field(default_factory=list)  # left - right, for each comparison
    inner_steps: list[Step] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)

    @property
    def rule(self) -> str:
        return str(self.source[0])

    @property
    def all_uses(self) -> list[Fact]:
        return [*self.uses, *(fact for row in self.rows for x in row for fact in x.uses)]

    def walk(self) -> Iterator[Step]:
        """Itself and every step inside it."""
        pending = [self]
        while pending:
            yield (step := pending.pop())
            pending += step.inner_steps + [x for branch in step.branches for x in branch.steps]


@dataclass
class Branch:
    """A sub-proof. The last fact in `given` is its case condition or its negated goal."""

    given: tuple[Fact, ...]
    steps: list[Step]


def trace_certificate(
    claim: Claim, certificate: Mapping[str, Any], lemmas: Mapping[str, Claim]
) -> Branch:
    tracer = _Tracer(claim, certificate["terms"], lemmas)
    root = tracer.current = Step([], SignTable())
    tracer.check_claim(certificate["proof"], FactTable())
    return root.branches[0]


class _Tracer(ProofChecker):
    """Skips the arithmetic of `sum` steps, which the checker has verified."""

    current: Step

    def read_term(self, text: Any, table: SignTable, scope: Scope) -> Poly:
        self.current.terms.append(self.parse_term(text, scope))
        return self.current.terms[-1]

    def parse_sequence(self, text: Any, scope: Scope) -> SequenceValue:
        self.current.sequences.append(super().parse_sequence(text, scope))
        return self.current.sequences[-1]

    def check_proof(self, proof: Any, table: SignTable, scope: Scope) -> None:
        provenance = cast(FactTable, table)
        branch = Branch(provenance.added_facts, [])
        self.current.branches.append(branch)
        for index, step in enumerate(proof, 1):
            if step[0] == "have" and self._is_negation_known(step, provenance, scope):
                self.check_proof(step[3], table, scope)
                branch.steps += self.current.branches.pop().steps
                return
            rule = self.check_step if index < len(proof) else self.check_end
            branch.steps.append(self._trace_step(rule, step, provenance, scope))
            if step[0] == "order" and not branch.steps[-1].adds[0].signs:
                return  # that is the contradiction already

    def _is_negation_known(self, have: list[Any], provenance: FactTable, scope: Scope) -> bool:
        """If the negation of a `have` is known, its sub-proof alone is the contradiction."""
        consulted = len(provenance.consulted)
        is_known = provenance.has_signs(self.parse_term(have[1], scope), ANY ^ SIGNS[have[2]])
        del provenance.consulted[consulted:]
        return is_known

    def check_steps(self, steps: list[Any], table: SignTable, scope: Scope) -> None:
        self.current.inner_steps = [
            self._trace_step(self.check_step, x, cast(FactTable, table), scope) for x in steps
        ]

    def _trace_step(
        self, rule: Callable[..., None], source: Any, table: FactTable, scope: Scope
    ) -> Step:
        outer, step, fact_count = self.current, Step(source, table.copy()), len(table.added_facts)
        outer.uses += table.take_consulted()
        self.current = step
        if step.rule == "sum":
            step.rows = [
                [table.justify_factor(self.parse_term(x, scope)) for x in row] for row in source[1:]
            ]
        else:
            rule(source, table, scope)
        step.uses += table.take_consulted()
        step.compared, table.compared = table.compared, []
        step.adds = table.added_facts[fact_count:]
        self.current = outer
        return step
