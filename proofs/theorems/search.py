"""Finds a certificate for a claim about a model: screens candidate arguments, then proves them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, tee
from typing import Any, NamedTuple

from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.obligations import Argument, Obligations
from proofs.checker.process import conjoin, disjoin
from proofs.checker.quantities import Bound, list_bounds
from proofs.checker.syntax import Expr, get_free_names
from proofs.checker.theorems import read_argument, read_case
from proofs.language.printer import format_expr
from proofs.refute import Refuter
from proofs.search.budget import Budget
from proofs.theorems.arguments import ArgumentFinder, get_mean_limit
from proofs.theorems.obligation_prover import ObligationProver, Proof
from proofs.theorems.screening import Screen

_WORK_BY_ROUND = (40_000, 150_000, 400_000)  # for one obligation; the first only for `bound`
_MAX_CANDIDATES = 4  # that pass the screen
_SCREENING_WORK = 100  # for one obligation
_REFUTER_WORK = 300


@dataclass(frozen=True)
class Failure:
    """An obligation that has a counterexample, or else was not proved."""

    obligations: Obligations
    argument: Argument | None
    claim: Claim
    counterexample: Mapping[str, Expr] | None
    rank: float  # the highest is the most informative
    open_subgoal: str = ""


class _Candidate(NamedTuple):
    argument: Argument
    entry: dict[str, Any]
    claims: list[Claim]


class TheoremSearch:
    def __init__(self, claim: Claim, lemmas: Mapping[str, Claim], budget: Budget):
        self.claim, self.lemmas, self.budget = claim, lemmas, budget
        self.obligations = Obligations(claim)
        self.bounds = list_bounds(claim.show)
        self.screen = Screen(self.obligations)
        self.prover = ObligationProver(claim, lemmas, budget)
        self.failure: Failure | None = None

    def find_malformation(self) -> Failure | None:
        for claim in self.obligations.iter_well_formedness():
            if (point := self.screen.find_counterexample(claim)) is not None:
                return Failure(self.obligations, None, claim, point, 0)
        return None

    def find_proof(self) -> dict[str, Any] | None:
        """The `theorem` entry of a certificate."""
        proof = self._prove_from_lemmas() or self._prove_bounds(self.claim, self.screen, None)
        return proof and {"lemmas": self.prover.auxiliary, "proof": proof}

    def find_conclusion(self) -> Claim | None:
        """The `bound` obligation of an argument whose other obligations pass the screen."""
        candidate = next(
            self._iter_candidates(self.bounds[0], ArgumentFinder(self.screen), None), None
        )
        if candidate:
            return candidate.claims[-1]
        return self.failure.claim if self.failure and self.failure.claim.id == "bound" else None

    def _prove_from_lemmas(self) -> Proof | None:
        """One case for each lemma about the mean, in which that lemma's assumptions hold."""
        cases: list[tuple[Proof, tuple[Expr, ...], Claim]] = []
        for use in self.claim.uses:
            lemma = self.lemmas.get(use.id)
            if lemma and lemma.model and self._can_apply(lemma):
                added = [x for x in lemma.assume if x not in self.claim.assume]
                texts = [
                    format_expr(x) for x in added if not get_free_names(x) & self.obligations.states
                ]
                case: Proof = {"when": texts, "proof": None}
                cases.append((case, read_case(case, self.claim), lemma))
        if not cases or not all(
            x.is_upper != (x.quantity.op == "state_probability") for x in self.bounds
        ):
            return None
        is_covered = disjoin(*(conjoin(*parts) for _, parts, _ in cases))
        cover = Claim("cases", self.claim.ints, self.claim.reals, self.claim.assume, is_covered)
        if (point := self.screen.find_counterexample(cover)) is not None:
            self._record(Failure(self.obligations, None, cover, point, 50))
            return None
        redundant = [x for x in self.claim.assume if x not in self.obligations.model.assume]
        for case, parts, lemma in cases:
            narrowed = replace(self.claim, assume=self.claim.assume + parts)
            dropped = [x for x in redundant if x not in lemma.assume]
            case["proof"] = self._prove_bounds(
                narrowed, Screen(Obligations(narrowed)), lemma, dropped
            )
            if not case["proof"]:
                return None
        if len(cases) == 1 and not cases[0][1]:
            return cases[0][0]["proof"]  # type: ignore[no-any-return]
        if proof := self.prover.prove(cover, _WORK_BY_ROUND[-1]):
            return {"cases": [case for case, _, _ in cases], "cover": proof}
        self._record(Failure(self.obligations, None, cover, None, 100, self.prover.open_subgoal))
        return None

    def _can_apply(self, lemma: Claim) -> bool:
        try:
            argument = Argument("upper", get_mean_limit(lemma) or "", lemma=lemma)
            self.obligations.apply_lemma(lemma, argument)
        except CertificateError:
            return False
        return True

    def _prove_bounds(
        self, claim: Claim, screen: Screen, lemma: Claim | None, redundant: Collection[Expr] = ()
    ) -> Proof | None:
        finder = ArgumentFinder(screen)
        candidates = [self._iter_candidates(bound, finder, lemma) for bound in self.bounds]
        entries = []
        for options in candidates:
            rounds = zip(
                _WORK_BY_ROUND,
                tee(islice(options, _MAX_CANDIDATES), len(_WORK_BY_ROUND)),
                strict=True,
            )
            proofs = (
                self._prove_candidate(x, screen, work, redundant)
                for work, each in rounds
                for x in each
            )
            if not (entry := next(filter(None, proofs), None)):
                return None
            entries.append(entry)
        return {"arguments": entries}

    def _iter_candidates(
        self, bound: Bound, finder: ArgumentFinder, lemma: Claim | None
    ) -> Iterator[_Candidate]:
        """The distinct arguments that pass the screen, as the checker will read them."""
        obligations, seen = finder.obligations, []
        for proposed in finder.iter_arguments(bound, lemma):
            if (entry := serialize_argument(proposed)) in seen:
                continue
            seen.append(entry)
            try:
                argument = read_argument({**entry, "obligations": {}}, obligations, self.lemmas)
            except InputError:  # past a limit of the parser
                continue
            claims = list(obligations.iter_claims(bound, argument))
            is_preferred = len(seen) == 1 and bool(lemma or self.claim.phases)
            # Most candidates fail at `bound`. That is worth reporting only if the rest holds.
            is_diagnosed = self.failure is not None and self.failure.rank >= 1
            ordered = sorted(claims, key=lambda x: (x.id == "bound") != is_diagnosed)
            for index, claim in enumerate(ordered, 1):
                self.budget.spend(_SCREENING_WORK)
                if (point := finder.screen.find_counterexample(claim)) is not None:
                    rank = 10 * is_preferred + index / len(claims)
                    self._record(Failure(obligations, argument, claim, point, rank))
                    break
            else:
                yield _Candidate(argument, entry, claims)

    def _prove_candidate(
        self, candidate: _Candidate, screen: Screen, work: int, redundant: Collection[Expr]
    ) -> Proof | None:
        proofs: dict[str, Proof] = {}
        for claim in sorted(candidate.claims, key=lambda x: x.id != "bound"):
            failure = Failure(
                screen.obligations, candidate.argument, claim, None, 100 + len(proofs)
            )
            previous, self.failure = self.failure, failure  # in case the budget runs out
            limit = work if claim.id == "bound" else max(work, _WORK_BY_ROUND[1])
            proof = self.prover.prove(claim, limit, redundant)
            self.failure = previous
            if not proof:
                witness = Refuter(claim).search(_REFUTER_WORK)
                self._record(
                    replace(
                        failure,
                        counterexample=witness.point if witness else None,
                        open_subgoal=self.prover.open_subgoal,
                    )
                )
                return None
            proofs[claim.id] = proof
        return {**candidate.entry, "obligations": proofs}

    def _record(self, failure: Failure) -> None:
        if self.failure is None or failure.rank > self.failure.rank:
            self.failure = failure


def serialize_argument(argument: Argument) -> dict[str, Any]:
    steps = [
        {
            "when": format_expr(step.when),
            "loss": None if step.loss is None else format_expr(step.loss),
            "moves": [
                {
                    "weight": format_expr(x.weight),
                    "counts": list(map(format_expr, x.counts)),
                    "exact": x.is_exact,
                }
                for x in step.moves
            ],
        }
        for step in argument.steps
    ]
    return {
        "rule": argument.rule,
        "potential": format_expr(argument.potential),
        "invariant": format_expr(argument.invariant),
        "safe": format_expr(argument.safe),
        "constants": {name: format_expr(x) for name, x in argument.constants.items()},
        "lemma": argument.lemma and argument.lemma.id,
        "steps": steps,
    }
