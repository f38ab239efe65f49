"""Proves the plain claims of a theorem, one at a time, with the ordinary prover."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from proofs.checker.claims import Claim, Use, read_claim
from proofs.checker.errors import CertificateError
from proofs.checker.models import TRUE
from proofs.checker.process import conjoin, disjoin, make_condition, negate
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms, substitute
from proofs.checker.theorems import read_case
from proofs.language.printer import format_expr
from proofs.language.terms import iter_conjuncts
from proofs.search.budget import Budget, SetupLimitError
from proofs.search.case_tree import find_proof
from proofs.search.progress import Progress
from proofs.search.serialization import TermSerializer
from proofs.theorems.case_splits import (
    has_exponential,
    iter_conditions,
    prove_by_splitting,
    select_branches,
)
from proofs.theorems.slicing import (
    drop_size_limits,
    filter_conjuncts,
    is_real_limit,
    keep_assumptions,
    keep_simple_assumptions,
    slice_claim,
)

type Proof = dict[str, Any]
type Case = tuple[Proof, tuple[Expr, ...]]

_OFFSPRING_LEMMA = frozendict(
    id="best-of-offspring",
    int=["k"],
    real=["w", "gain", "c"],
    assume=["0 <= w <= 1", "k >= 1", "gain >= 0", "k*w*gain >= c*(1 + k*w)"],
    show="(1 - (1 - w)^k)*gain >= c",
)
_LEMMA_WORK, _HINT_WORK = 200_000, 30_000
_MAX_SPLITS = 100


class ObligationProver:
    def __init__(self, theorem: Claim, lemmas: Mapping[str, Claim], budget: Budget):
        self.theorem, self.budget = theorem, budget
        self.states = frozenset(theorem.model.state_variables if theorem.model else ())
        self.lemmas = {name: lemma for name, lemma in lemmas.items() if not lemma.model}
        self.auxiliary: list[dict[str, Any]] = []  # lemmas for the certificate, with their proofs
        self.open_subgoal = ""
        self._proofs: dict[tuple[object, ...], Proof] = {}
        self._failures: dict[tuple[object, ...], int] = {}

    def prove(self, claim: Claim, work: int, redundant: Collection[Expr] = ()) -> Proof | None:
        """Each search gets `work` units. The `redundant` assumptions are first left out."""
        if steps := prove_by_splitting(replace(claim, assume=()), 0):
            return _serialize_proof(claim, steps)
        if claim.id != "cases":
            return self._prove_slices(claim, work, redundant) or self._apply_hints(claim, work)
        # The lemmas in `use` speak of the parameters, as the cases of a theorem do.
        proof = self._split_alternatives(claim, work) or self._apply_hints(claim, work)
        return (
            proof
            or self._substitute_equations(claim, work)
            or self._prove_slices(claim, work, redundant)
        )

    def _apply_hints(self, claim: Claim, work: int) -> Proof | None:
        """Briefly with each plain lemma in `use`, and then with all of them."""
        uses = tuple(use for use in self.theorem.uses if use.id in self.lemmas)
        for use in uses:
            names = get_free_names(conjoin(claim.show, *use.values.values()))
            sliced = keep_assumptions(claim, names | set(self.lemmas[use.id].variables))
            if proof := self._search(replace(sliced, uses=(use,)), _HINT_WORK):
                return proof
        hinted = replace(claim, uses=uses, library_uses=self.theorem.library_uses)
        return self._search(hinted, work) if uses or hinted.library_uses else None

    def _prove_slices(self, claim: Claim, work: int, redundant: Collection[Expr]) -> Proof | None:
        for assume in dict.fromkeys(self._iter_slices(claim, redundant)):
            sliced, start = replace(claim, assume=assume), self.budget.work
            if proof := self._apply_tactics(sliced, work):
                return proof
            if self.budget.work - start >= work:  # more assumptions would only be slower
                break
        return None

    def _apply_tactics(self, claim: Claim, work: int) -> Proof | None:
        states = set(claim.ints) - set(self.theorem.ints) | self.states
        match claim.show:
            case Node("or", (other, rejected)) if claim.id.startswith(("monotone", "safe-move")):
                if has_exponential(other, states):
                    return self._split_on_condition(claim, rejected, (rejected, other), work)
                if not has_exponential(rejected, states):  # the prover splits on what comes first
                    claim = replace(claim, show=disjoin(rejected, other))
            case Node("and", (Node("or", (other, rejected)), rest)) if claim.id.startswith("point"):
                claim = replace(claim, show=conjoin(disjoin(rejected, other), rest))
        for condition in iter_conditions(claim.show):
            is_decided = {condition, negate(condition)} & set(claim.assume)
            if has_exponential(condition, states) and not is_decided:
                return self._split_on_condition(claim, condition, (claim.show, claim.show), work)
        tactics = (
            self._bound_harmonic_numbers,
            self._apply_offspring_lemma,
            self._split_at_extreme,
            self._search,
        )
        return next(filter(None, (tactic(claim, work) for tactic in tactics)), None)

    def _split_on_condition(
        self, claim: Claim, condition: Expr, conclusions: Sequence[Expr], work: int
    ) -> Proof | None:
        """The prover would spend its work on deciding the condition, where a split is enough."""
        alternatives = condition, negate(condition)
        covered = keep_simple_assumptions(replace(claim, show=disjoin(*alternatives)))
        if not (cover := prove_by_splitting(covered, _MAX_SPLITS)):
            return self._search(claim, work)
        cases = []
        for alternative, show in zip(alternatives, conclusions, strict=True):
            narrowed = replace(claim, id="case", assume=(*claim.assume, alternative), show=show)
            proof = (self._restate if show == alternative else self._apply_tactics)(narrowed, work)
            if not proof:
                return None
            cases.append({"when": [format_expr(alternative)], "proof": proof})
        return {"cases": cases, "cover": _serialize_proof(claim, cover)}

    def _iter_slices(self, claim: Claim, redundant: Collection[Expr]) -> Iterator[tuple[Expr, ...]]:
        relevant = slice_claim(claim, self.states).assume
        preferred = tuple(TRUE if x in redundant else x for x in relevant)
        if self.theorem.model and claim.id.startswith(("monotone", "move", "safe-move")):
            yield drop_size_limits(preferred, self.theorem.model)
        if claim.id.startswith("drift"):
            names = get_free_names(claim.show)
            yield filter_conjuncts(preferred, lambda x: get_free_names(x) <= names)
        yield preferred
        yield tuple(TRUE if is_real_limit(x, claim) else x for x in relevant)
        yield relevant
        yield claim.assume

    def _search(self, claim: Claim, work: int) -> Proof | None:
        hints = (tuple(use.id for use in claim.uses), bool(claim.library_uses))
        key = (claim.variables, claim.assume, claim.show, hints)
        if key in self._proofs or self._failures.get(key, 0) >= work:
            return self._proofs.get(key)
        seed, progress = int(key in self._failures), Progress()
        self._failures[key] = work
        with suppress(CertificateError, SetupLimitError, RecursionError):
            arguments = claim, self.budget, seed, self.lemmas, progress
            if steps := self.budget.run_with_limit(work, find_proof, *arguments):
                self._proofs[key] = _serialize_proof(claim, steps)
                return self._proofs[key]
        self.open_subgoal = progress.format_open_subgoal() or self.open_subgoal
        return None

    def _restate(self, claim: Claim, work: int) -> Proof | None:
        """Prove a claim whose last assumption may be its conclusion."""
        steps = prove_by_splitting(keep_simple_assumptions(claim, claim.assume[-1]), _MAX_SPLITS)
        return _serialize_proof(claim, steps) if steps else self._search(claim, work)

    def _split_at_extreme(self, claim: Claim, work: int) -> Proof | None:
        """Prove `A or rejected` with a real parameter, such as a tolerance, at its upper limit."""
        match claim.show:
            case Node("or", (other, Node("or", (infeasible, too_low)))):
                names = set(claim.reals) & get_free_names(too_low) - get_free_names(other)
            case _:
                return None
        limits = {
            str(x.args[0]): x.args[1]
            for x in claim.assume
            if isinstance(x, Node)
            and x.op == "<="
            and x.args[0] in names
            and get_free_names(x.args[1])
        }
        if not limits:
            return None
        alternatives = [disjoin(other, infeasible), substitute(too_low, limits)]
        cases = [_make_case(claim, [x]) for x in alternatives]
        covered = replace(claim, show=disjoin(*(facts[0] for _, facts in cases)))
        cover = self._search(keep_assumptions(covered, set(claim.variables) - limits.keys()), work)
        for (case, facts), show in zip(cases, (alternatives[0], too_low), strict=True):
            assume = keep_assumptions(claim, set(self.theorem.variables) - self.states).assume
            case["proof"] = cover and self._restate(
                replace(claim, assume=assume + facts, show=show), work
            )
            if not case["proof"]:
                return None
        return {"cases": [case for case, _ in cases], "cover": cover}

    def _apply_offspring_lemma(self, claim: Claim, work: int) -> Proof | None:
        """Replace the probability that one of k offspring makes a move by k*w/(1 + k*w)."""
        *sides, last = iter_conjuncts(claim.show)
        match last:
            case Node(">=", (Node("+", (Node("*", (chance, gain)), Node("neg", (loss,)))), limit)):
                pass
            case _:
                return None
        match chance:
            case Node("+", (1, Node("neg", (Node("^", (Node("+", (1, Node("neg", (w,)))), k)),)))):
                values = {"k": k, "w": w, "gain": gain, "c": Node("+", (limit, loss))}
            case _:
                return None
        if k == 1 or not (lemma := self._add_lemma(_OFFSPRING_LEMMA)):
            return None
        facts = [*sides, *(substitute(x, values) for x in lemma.assume)]
        return self._cut(claim, facts, work, (Use(lemma.id, {}, values),))

    def _bound_harmonic_numbers(self, claim: Claim, work: int) -> Proof | None:
        """In each piece of the potential, bound each harmonic number by 1 + log(length) first."""
        show = select_branches(claim.show, claim.assume)
        nodes = [x for x in iter_subterms(show) if isinstance(x, Node)]
        numbers = dict.fromkeys(x for x in nodes if x.op == "harmonic")
        if len(numbers) < 2 or not any(x.op == "log" for x in nodes) or not self.theorem.model:
            return None
        for condition in iter_conditions(show):
            return self._split_on_condition(claim, condition, (claim.show, claim.show), work)
        length = self.theorem.model.length
        facts = [make_condition("h <= log(n) + 1", h=x, n=length) for x in numbers]
        return self._cut(claim, facts, work)

    def _cut(
        self, claim: Claim, conditions: Sequence[Expr], work: int, uses: tuple[Use, ...] = ()
    ) -> Proof | None:
        """Prove `conditions`, and then the claim from them: a case split with a single case."""
        case, facts = _make_case(claim, conditions)
        if cover := self._search(
            slice_claim(replace(claim, show=conjoin(*facts)), self.states), work
        ):
            case["proof"] = self._search(
                replace(claim, assume=claim.assume + facts, uses=uses), work
            )
        return {"cases": [case], "cover": cover} if case["proof"] else None

    def _split_alternatives(self, claim: Claim, work: int) -> Proof | None:
        """Prove an `or` of conjunctions by cases on their conjuncts with a single variable."""
        match claim.show:
            case Node("or", alternatives):
                simple = [
                    [x for x in iter_conjuncts(a) if len(get_free_names(x)) == 1]
                    for a in alternatives
                ]
            case _:
                return None
        cases = [_make_case(claim, conditions) for conditions in simple]
        cover = self._search(replace(claim, show=disjoin(*(conjoin(*x) for _, x in cases))), work)
        for (case, facts), show in zip(cases, alternatives, strict=True):
            case["proof"] = cover and self.prove(
                replace(claim, assume=claim.assume + facts, show=show), work
            )
            if not case["proof"]:
                return None
        return {"cases": [case for case, _ in cases], "cover": cover}

    def _substitute_equations(self, claim: Claim, work: int) -> Proof | None:
        """Prove the claim with each real parameter replaced by the term that it equals."""
        equations = [
            x
            for x in claim.assume
            if isinstance(x, Node) and x.op == "==" and is_real_limit(x, claim)
        ]
        values = {str(x.args[0]): x.args[1] for x in equations}
        if not values.keys() & get_free_names(claim.show):
            return None
        case, facts = _make_case(claim, [substitute(claim.show, values)])
        if cover := self._split_disjunction(
            slice_claim(replace(claim, show=facts[0]), self.states), work
        ):
            narrowed = keep_simple_assumptions(
                replace(claim, assume=claim.assume + facts), *equations, *facts
            )
            case["proof"] = self._search(narrowed, work)
        return {"cases": [case], "cover": cover} if case["proof"] else None

    def _split_disjunction(self, claim: Claim, work: int) -> Proof | None:
        """Give each alternative of an assumption a search of its own."""
        choice = next((x for x in claim.assume if isinstance(x, Node) and x.op == "or"), None)
        if choice is None:
            return self._search(claim, work)
        cases = [_make_case(claim, [x]) for x in choice.args]
        others = tuple(TRUE if x == choice else x for x in claim.assume)
        for case, facts in cases:
            if not (proof := self._search(replace(claim, assume=others + facts), work)):
                return None
            case["proof"] = proof
        cover = self._search(replace(claim, show=choice), work)
        return cover and {"cases": [case for case, _ in cases], "cover": cover}

    def _add_lemma(self, table: Mapping[str, Any]) -> Claim | None:
        lemma = read_claim(table)
        if not any(entry["id"] == lemma.id for entry in self.auxiliary):
            if lemma.id in self.lemmas or not (proof := self._search(lemma, _LEMMA_WORK)):
                return None
            self.auxiliary.append({**table, "proof": proof})
            self.lemmas[lemma.id] = lemma
        return lemma


def _make_case(claim: Claim, conditions: Sequence[Expr]) -> Case:
    """A case without its proof, and its conditions as the checker reads them."""
    case = {"when": list(map(format_expr, conditions)), "proof": None}
    return case, read_case(case, claim)


def _serialize_proof(claim: Claim, steps: list[Any]) -> Proof:
    serializer = TermSerializer(claim)
    return {"proof": serializer.serialize(steps), "terms": serializer.terms}
