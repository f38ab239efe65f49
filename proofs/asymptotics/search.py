"""Decides a claim with `eventually`: a proof first, then a refutation where the proof failed."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice
from typing import Any

from proofs.asymptotics.cases import Entry, ObligationSearch
from proofs.asymptotics.least_threshold import prove_from_least_threshold
from proofs.asymptotics.witnesses import Choices, WitnessSearch, iter_member_combinations
from proofs.checker.asymptotics import Obligation, Reduction
from proofs.checker.certificate import make_vacuity_claim
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms
from proofs.language.points import format_point
from proofs.language.printer import format_expr
from proofs.language.terms import iter_conjuncts
from proofs.numeric.evaluate import classify_point
from proofs.refute import find_admissible_points
from proofs.search.budget import Budget, BudgetExhaustedError, DeadlineError, SetupLimitError
from proofs.search.case_tree import find_proof
from proofs.search.certificates import Certificate, build_certificate

type Point = dict[str, Expr]

_FIRST_ATTEMPT_WORK = 40_000
_LEAST_THRESHOLD_WORK = 40_000
_VACUITY_WORK = 10_000
_MAX_MEMBER_COMBINATIONS = 16
_SUBSEQUENCES = ("n", "2*n", "2*n + 1", "12*n", "12*n + 1", "n^2", "n + 1/2", "2^n")
_EXTREME_VALUES = tuple(map(Fraction, ("1/100", "100", "1/2", "2", "1")))


class AsymptoticSearch:
    def __init__(self, claim: Claim, lemmas: Mapping[str, Claim], budget: Budget):
        self.claim, self.lemmas, self.budget = claim, lemmas, budget
        self.reduction, self.reason = Reduction(claim), ""
        self.work_limit, self.was_interrupted = _FIRST_ATTEMPT_WORK, False
        self._failed_cases: dict[tuple[Expr, ...], None] = {}

    def find_certificate(self) -> Certificate | None:
        """Each round gives every attempt four times the work."""
        while True:
            self.was_interrupted = False
            argument, open_indices = self._prove_comparisons()
            certificate = self._refute(open_indices) if open_indices else self._certify(argument)
            if certificate := certificate or self._certify_vacuous():
                return certificate
            if not self.was_interrupted:
                return None
            self.work_limit *= 4

    def _attempt[T](self, task: Callable[..., T], *args: Any) -> T | None:
        start = self.budget.work
        try:
            return self.budget.run_with_limit(self.work_limit, task, *args)
        except (CertificateError, SetupLimitError, RecursionError) as error:
            self.reason = f"the checker stopped the search: {error}"
            return None
        finally:
            self.was_interrupted |= self.budget.work - start > self.work_limit

    def _prove(self, obligation: Obligation) -> Entry | None:
        search = ObligationSearch(obligation, self.budget)
        entry = self._attempt(search.prove)
        self._failed_cases |= dict.fromkeys(search.failed_cases)
        self.reason = self.reason or search.failure_reason
        return entry

    def _prove_comparisons(self) -> tuple[dict[str, Any], list[int]]:
        """Return the proofs, and the indices of the comparisons without one."""
        argument: dict[str, Any] = {"choices": {}}
        open_indices = []
        for index, comparison in enumerate(self.reduction.comparisons):
            setting = self.reduction.make_obligation("", [], comparison.left)
            witnesses = WitnessSearch(comparison, setting, self.budget)
            candidates = map(_format_choices, witnesses.iter_choices())
            while (choices := self._attempt(next, candidates, None)) is not None:
                obligation = self.reduction.make_proof_obligation(index, choices)
                if entry := self._prove(obligation):
                    argument["choices"] |= choices
                    argument[obligation.claim.id] = entry
                    break
            else:
                open_indices.append(index)
                self._failed_cases |= dict.fromkeys(witnesses.search.failed_cases)
                self.reason = self.reason or witnesses.search.failure_reason
        return argument, open_indices

    def _certify(self, argument: dict[str, Any]) -> Certificate | None:
        for point in islice(self._iter_points(()), 4):
            for admissibility in self._iter_subsequences(point):
                self._lower_thresholds(argument)
                return self._build_certificate("proved", point, argument | admissibility)
        self.reason = f"arbitrarily large {self.reduction.variable} are not shown to be admissible"
        return None

    def _lower_thresholds(self, argument: dict[str, Any]) -> None:
        """This takes at most half of the remaining time, and never costs the verdict."""
        deadline = (time.monotonic() + self.budget.deadline) / 2
        budget = Budget(_LEAST_THRESHOLD_WORK, deadline)
        with suppress(BudgetExhaustedError, DeadlineError, SetupLimitError, CertificateError):
            for index in range(len(self.reduction.comparisons)):
                obligation = self.reduction.make_proof_obligation(index, argument["choices"])
                entry = argument[obligation.claim.id]
                lowered = prove_from_least_threshold(obligation, entry, budget)
                argument[obligation.claim.id] = lowered or entry
        self.budget.work += budget.work

    def _certify_vacuous(self) -> Certificate | None:
        goal = make_vacuity_claim(self.claim)
        with suppress(CertificateError, SetupLimitError):
            if proof := self.budget.run_with_limit(_VACUITY_WORK, find_proof, goal, self.budget):
                return build_certificate(self.claim, "vacuous", {"proof": proof}, {})
        return None

    def _build_certificate(self, verdict: str, point: Point, argument: Entry) -> Certificate:
        parts = {"point": format_point(point), "eventually": argument}
        return build_certificate(self.claim, verdict, parts, self.lemmas)

    def _iter_subsequences(self, point: Point) -> Iterator[Entry]:
        """Yield each admissible subsequence with its proof. Most claims need only the first."""
        claim, variable = self.reduction.claim, self.reduction.variable
        parts = iter_subterms(Node("and", (*claim.assume, claim.show)))
        is_periodic = any(_may_oscillate(part, variable) for part in parts)
        for template in _SUBSEQUENCES if is_periodic else _SUBSEQUENCES[:1]:
            text = template.replace("n", variable)
            if entry := self._prove(self.reduction.make_admissibility_obligation(point, text)):
                yield {"subsequence": text, "admissibility": entry}

    def _iter_points(self, conditions: tuple[Expr, ...]) -> Iterator[Point]:
        """Yield values of the parameters that meet the assumptions on them, and `conditions`."""
        claim, names = self.claim, {*self.reduction.parameters, *self.claim.sequences}
        parts = iter_conjuncts(Node("and", (*claim.assume, *conditions)))
        setting = replace(
            claim,
            ints=tuple(x for x in claim.ints if x in names),
            reals=tuple(x for x in claim.reals if x in names),
            assume=tuple(x for x in parts if get_free_names(x) <= names),
            show=Node("and"),
            eventually=None,
        )
        if not names:
            yield {}
            return
        for point in islice(find_admissible_points(setting), 2):
            yield point
            extremes = (point | {x: value} for value in _EXTREME_VALUES for x in setting.variables)
            if not conditions:
                yield from (x for x in extremes if classify_point(setting, x) == "holds")

    def _refute(self, indices: list[int]) -> Certificate | None:
        reduction, seen = self.reduction, list[Point]()
        names = (*reduction.parameters, *self.claim.sequences)
        hint = {x: value for x, value in (self.claim.witness or {}).items() if x in names}
        suspects = [list(islice(self._iter_points(x), 1)) for x in self._failed_cases if x]
        for point in chain([hint] * (len(hint) == len(names)), *suspects, self._iter_points(())):
            if point in seen:
                continue
            seen.append(point)
            for admissibility in self._iter_subsequences(point):
                for index in indices:
                    if certificate := self._refute_comparison(index, point, admissibility):
                        return certificate
        return None

    def _refute_comparison(self, index: int, point: Point, argument: Entry) -> Certificate | None:
        reduction, text = self.reduction, argument["subsequence"]
        left = reduction.comparisons[index].left
        combinations = iter_member_combinations(left, reduction.variable)
        for choices in map(_format_choices, islice(combinations, _MAX_MEMBER_COMBINATIONS)):
            for verdict in ("refuted",) if self.claim.sequences else ("refuted", "undefined"):
                failure = reduction.make_failure_obligation(index, choices, point, text, verdict)
                proofs = {"failure": self._prove(failure)}
                if proofs["failure"] and left:
                    membership = reduction.make_membership_obligation(index, choices, point)
                    proofs["membership"] = self._prove(membership)
                if all(proofs.values()):
                    head = {"comparison": index, "choices": choices}
                    return self._build_certificate(verdict, point, head | proofs | argument)
        return None


def _format_choices(choices: Choices) -> dict[str, str]:
    return {name: format_expr(value) for name, value in choices.items()}


def _may_oscillate(expr: Expr, variable: str) -> bool:
    match expr:
        case Node("floor" | "ceil" | "factorial" | "binomial", _) | Node("^", (Node("neg", _), _)):
            return variable in get_free_names(expr)
    return False
