"""Removes the parts of a certificate without which the checker still accepts it.

An edit is tested by replaying only the rest of the sub-proof that contains it, since a sub-proof
adds no fact to the proof around it.
"""

from collections.abc import Mapping
from typing import Any, override

from proofs.checker.axioms import require_positive_sum
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError, require
from proofs.checker.limits import limit_work
from proofs.checker.polynomial import Poly
from proofs.checker.rules import RULES, ProofChecker, Scope
from proofs.checker.signs import SignTable

type Proof = list[Any]
type _Subproof = tuple[Proof, SignTable, Scope]

# The steps of all the replays together. A longer proof is only partly shortened.
_MAX_REPLAYED_STEPS = 1500
_MAX_TERM_COUNT = 100  # a larger proof is too long to read either way, and slow to replay


def shorten_certificate(
    claim: Claim, certificate: Mapping[str, Any], lemmas: Mapping[str, Claim]
) -> dict[str, Any]:
    """`certificate` must be one that the checker has accepted."""
    if len(certificate["terms"]) > _MAX_TERM_COUNT:
        return dict(certificate)
    shortener = _Shortener(claim, certificate["terms"], lemmas)
    scope = Scope(shortener.names, claim.show, shortener.names)
    return {
        **certificate,
        "proof": shortener.shorten_proof(certificate["proof"], SignTable(), scope),
    }


class _Shortener(ProofChecker):
    def __init__(self, claim: Claim, terms: Mapping[str, str], lemmas: Mapping[str, Claim]):
        super().__init__(claim, terms, lemmas)
        self._remaining_steps = _MAX_REPLAYED_STEPS
        self._deferred: list[_Subproof] | None = None  # if a list, sub-proofs are not entered
        self._parsed_terms: dict[tuple[Poly | str, ...], Poly] = {}

    def shorten_proof(self, proof: Proof, table: SignTable, scope: Scope) -> Proof:
        """Try to remove each step, the last one first."""
        *entries, (end, before, subproofs) = [
            (step, table.copy(), self._list_subproofs(step, table, scope)) for step in proof
        ]
        rest = [self._shorten_subproofs(end, subproofs)]
        if end[0] == "split":
            rest = self._shorten_split(rest[0], before, scope)
        for step, before, subproofs in reversed(entries):
            if not self._is_accepted(rest, before, scope):
                rest.insert(0, self._shorten_subproofs(step, subproofs))
                self._remove_inner_steps(rest, before, scope)
        return rest

    def _shorten_split(self, split: list[Any], table: SignTable, scope: Scope) -> Proof:
        """Replace `split` by one of its cases, if that does not need its condition."""
        for branch in split[-2:]:
            if self._is_accepted(branch, table, scope):
                return self.shorten_proof(branch, table, scope)
        return self._hoist_common_steps([split], table, scope)

    def _hoist_common_steps(self, proof: Proof, table: SignTable, scope: Scope) -> Proof:
        """Move each step that both cases of the final split take in front of that split."""
        for step in proof[-1][-1][:-1]:
            *steps, (*head, yes, no) = proof
            if step in yes[:-1]:
                cases = ([x for x in case if x != step] for case in (yes, no))
                edited = [*steps, step, [*head, *cases]]
                proof = edited if self._is_accepted(edited, table, scope) else proof
        return proof

    def _list_subproofs(self, step: list[Any], table: SignTable, scope: Scope) -> list[_Subproof]:
        """Apply `step` to `table`, and return its sub-proofs with what is known in each."""
        rule, subproofs = RULES[step[0]], list[_Subproof]()
        count = rule.parameters.count("proof")
        if count or not rule.is_end:
            self._deferred = subproofs
            (self.check_end if rule.is_end else self.check_step)(step, table, scope)
            self._deferred = None
        return subproofs[len(subproofs) - count :]

    def _shorten_subproofs(self, step: list[Any], subproofs: list[_Subproof]) -> list[Any]:
        return step[: len(step) - len(subproofs)] + [self.shorten_proof(*x) for x in subproofs]

    def _remove_inner_steps(self, proof: Proof, table: SignTable, scope: Scope) -> None:
        """Edit the first step of `proof` in place, if it has steps before its sub-proof."""
        has_steps = "steps" in RULES[proof[0][0]].parameters
        for index in reversed(range(len(proof[0][-2]) if has_steps else 0)):
            *head, steps, subproof = proof[0]
            edited = [*head, steps[:index] + steps[index + 1 :], subproof]
            if self._is_accepted([edited, *proof[1:]], table, scope):
                proof[0] = edited

    def _is_accepted(self, proof: Proof, table: SignTable, scope: Scope) -> bool:
        try:
            with limit_work():
                self.check_proof(proof, table.copy(), scope)
        except CertificateError:
            return False
        return True

    @override
    def parse_term(self, text: Any, scope: Scope) -> Poly:
        if (key := (text, *scope.names.values())) not in self._parsed_terms:
            self._parsed_terms[key] = super().parse_term(text, scope)
        return self._parsed_terms[key]

    @override
    def check_proof(self, proof: Any, table: SignTable, scope: Scope) -> None:
        if self._deferred is not None:
            self._deferred.append((proof, table, scope))
            return
        self._remaining_steps -= len(proof)
        require(self._remaining_steps > 0, "the replays are past their limit")
        super().check_proof(proof, table, scope)

    @override
    def check_end(self, end: Any, table: SignTable, scope: Scope) -> None:
        """No edit changes the rows of a sum, so their arithmetic is not repeated."""
        if end[0] == "sum":
            rows = [[self.read_term(text, table, scope) for text in row] for row in end[1:]]
            require_positive_sum(table, rows)
        else:
            super().check_end(end, table, scope)
