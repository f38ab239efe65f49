"""Proves one obligation: evaluates it, derives each missing sign, and splits on parameters."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from proofs.asymptotics.derivation import Derivation, NoProofError, SplitRequiredError
from proofs.asymptotics.fallback import FallbackProver
from proofs.asymptotics.limits import LimitProver
from proofs.asymptotics.scales import Scales
from proofs.checker.asymptotics import Obligation, read_term
from proofs.checker.claims import Claim
from proofs.checker.polynomial import Atom, Poly, get_atoms, to_poly
from proofs.checker.process import conjoin
from proofs.checker.rules import make_variables
from proofs.checker.semantics import SymbolicEvaluator, UncheckedSeriesError
from proofs.checker.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    SignTable,
    UnknownSignError,
)
from proofs.checker.syntax import COMPARISONS, Expr, Node, get_free_names
from proofs.language.printer import format_expr
from proofs.language.terms import format_poly, iter_conjuncts, poly_to_expr
from proofs.search.binders.conditions import is_indicator
from proofs.search.budget import Budget
from proofs.search.case_tree import make_root_context
from proofs.search.context import RELATIONS, Step, split_into_goals
from proofs.search.pruning import prune_proof
from proofs.search.serialization import TermSerializer

type Entry = dict[str, Any]  # an obligation's thresholds and proof, as in a certificate

_MAX_SPLIT_DEPTH = 6


class _CaseClosed(Exception):
    """No point of the case is admissible, or a hypothesis is false at all of them."""

    def __init__(self, end: Step):
        self.end = end


@dataclass
class ObligationSearch:
    """What all the cases of one obligation share."""

    obligation: Obligation
    budget: Budget
    # The variable and the text of each threshold, by the fact that it gives.
    thresholds: dict[Poly, list[tuple[str, str]]] = field(default_factory=dict)
    failed_cases: list[tuple[Expr, ...]] = field(default_factory=list)  # their conditions
    failure_reason: str = ""

    def run_in_each_case(self, task: Callable[[Case], object]) -> list[Step] | None:
        """Return the steps that `task` takes in all cases, or None if it fails in one."""
        claim, obligation = self.obligation.claim, self.obligation
        varying = {obligation.variable, obligation.factor, *obligation.functions}
        parameters = [x.atom for name, x in make_variables(claim).items() if name not in varying]
        root = make_root_context(tuple(filter(None, parameters)), self.budget, 0)
        with np.errstate(all="ignore"):
            return self._run_case(Case(self, Derivation(root), (), 0), task)

    def _run_case(self, case: Case, task: Callable[[Case], object]) -> list[Step] | None:
        steps = case.derivation.steps
        try:
            case.assume_hypotheses()
            task(case)
            return [*steps, ["holds"]]
        except _CaseClosed as closed:
            return [*steps, closed.end]
        except NoProofError as error:
            self.failure_reason = str(error)
        except SplitRequiredError as split:
            p, signs = split.poly, split.signs
            if case.depth < _MAX_SPLIT_DEPTH:
                signs = signs if signs not in (ZERO, NONZERO) else case.choose_strict_sign(p)
                proofs = [self._run_case(case.split(p, x), task) for x in (signs, ANY ^ signs)]
                return [*steps, ["split", p, RELATIONS[signs], *proofs]] if all(proofs) else None
        self.failed_cases.append(case.conditions)
        return None

    def prove(self) -> Entry | None:
        if not (steps := self.run_in_each_case(Case.prove_conclusion)):
            return None
        claim = self.obligation.make_plain_claim(self._list_thresholds(self.thresholds))
        steps = prune_proof(claim, steps, {})
        return self._list_thresholds(_list_assumed_facts(steps)) | serialize_proof(claim, steps)

    def _list_thresholds(self, facts: Iterable[Poly]) -> Entry:
        """The latest threshold comes first, so that pruning finds no use of an earlier one."""
        pairs = [pair for p in facts for pair in self.thresholds.get(p, ())]
        entry = {}
        for key, name in (
            ("thresholds", self.obligation.variable),
            ("factor_thresholds", self.obligation.factor),
        ):
            texts = [text for x, text in dict.fromkeys(reversed(pairs)) if x == name]
            integers = sorted((text for text in texts if text.isdigit()), key=int)
            entry[key] = [text for text in texts if not text.isdigit()] + integers[-1:]
        return {key: texts for key, texts in entry.items() if texts}


def serialize_proof(claim: Claim, steps: list[Step]) -> Entry:
    serializer = TermSerializer(claim)
    return {"terms": serializer.terms, "proof": serializer.serialize(steps)}


def _list_assumed_facts(steps: list[Step]) -> list[Poly]:
    facts = [step[1] for step in steps if step[0] == "have" and step[3] == [["holds"]]]
    branches = steps[-1][3:] if steps[-1][0] == "split" else []
    return facts + [fact for branch in branches for fact in _list_assumed_facts(branch)]


class Case:
    """The points that satisfy `conditions`, which are about the parameters."""

    def __init__(
        self,
        search: ObligationSearch,
        derivation: Derivation,
        conditions: tuple[Expr, ...],
        depth: int,
        function_bounds: Mapping[tuple[Atom, int], Poly] = frozendict(),
        facts: Iterable[Poly] = (),
    ):
        self.search, self.derivation, self.conditions = search, derivation, conditions
        self.obligation, self.table, self.depth = search.obligation, derivation.table, depth
        self.names, self.function_bounds = (
            make_variables(self.obligation.claim),
            {**function_bounds},
        )
        self.facts = list(facts)  # assumptions on the variable, as terms with known signs
        self.functions = [self._get_atom(name) for name in self.obligation.functions]
        # The factor is a constant for the variable, and the parameters are constants for both.
        self.provers: list[LimitProver] = []
        for name in (self.obligation.factor, self.obligation.variable):
            if name in self.names:
                self._add_prover(name)
        self.prover = self.provers[-1]
        derivation.determine_sign = self.prover.get_sign

    def _get_atom(self, name: str) -> Atom:
        return next(iter(get_atoms(self.names[name])))

    def _add_prover(self, name: str) -> None:
        constants = self.provers[-1] if self.provers else self.derivation
        add_threshold = partial(self._add_threshold, name)
        atom = self._get_atom(name)
        scales = Scales(self.derivation, atom, self.functions, constants, add_threshold)
        self.provers.append(
            LimitProver(scales, self.function_bounds, FallbackProver(scales, self.facts))
        )

    def is_parametric(self, p: Poly) -> bool:
        return all(prover.scales.is_constant(p) for prover in self.provers)

    def choose_strict_sign(self, p: Poly) -> int:
        return POSITIVE if self.table.get_signs(p) & POSITIVE else NEGATIVE

    def split(self, p: Poly, signs: int) -> Case:
        derivation, conditions = self.derivation.copy(), self.conditions
        derivation.table.add(p, signs)
        if self.is_parametric(p):
            derivation.assume_parameter_fact(p)
            conditions += (Node(RELATIONS[signs], (poly_to_expr(p), Fraction(0))),)
        return Case(
            self.search, derivation, conditions, self.depth + 1, self.function_bounds, self.facts
        )

    def restrict_to_case(self, term: Expr) -> Expr:
        """Return a term that equals `term` in this case, and 1 in the others."""
        if not self.conditions or not get_free_names(term):
            return term
        return Node("if", (conjoin(*self.conditions), term, Fraction(1)))

    def _add_threshold(self, name: str, bound: Poly) -> None:
        variable = self.names[name]
        if bound.number is not None:
            threshold = to_poly(max(1, -(-bound.number // 1)))
            text = str(threshold.number)
        else:
            text = format_expr(self.restrict_to_case(poly_to_expr(bound)))
            threshold = self.evaluate_term(read_term(text, self.names, self.obligation.claim))
        self.search.thresholds.setdefault(variable - threshold, []).append((name, text))
        self.derivation.add_fact(variable - threshold, NONNEGATIVE, [["holds"]])
        if threshold != bound:
            self.prover.prove(threshold - bound)
            self.derivation.conclude(variable - bound, [variable - threshold], [threshold - bound])

    def assume_hypotheses(self) -> None:
        varying = {self.obligation.variable, self.obligation.factor}
        for index, assumption in enumerate(self.obligation.claim.assume):
            for part in iter_conjuncts(assumption):
                if not get_free_names(part) & varying:
                    self._assume(part, ["out", index])
                elif isinstance(part, Node) and part.op in COMPARISONS:
                    with suppress(NoProofError):
                        self._assume(part, ["out", index])
        for function, hypothesis in zip(self.functions, self.obligation.hypotheses, strict=True):
            for part in iter_conjuncts(hypothesis):
                for side in part.args if isinstance(part, Node) else ():
                    self.evaluate_term(side)
                self._assume(part, ["holds"])
                self._record_function_bound(function, part)

    def _record_function_bound(self, function: Atom, inequality: Expr) -> None:
        if isinstance(inequality, Node):
            left, right = map(self.evaluate_term, inequality.args)
            side = 1 if (left == function.poly) == inequality.op.startswith(">") else -1
            self.function_bounds[function, side] = right if left == function.poly else left

    def _assume(self, condition: Expr, end: Step) -> None:
        """Add the signs that make `condition` true. `end` closes any case where it is not."""
        while True:
            try:
                if self._evaluate_condition(condition, self.table):
                    return
                raise _CaseClosed(end)
            except UnknownSignError as unknown:
                p = unknown.poly
                if unknown.comparison and (signs := self._get_required_signs(condition, unknown)):
                    self.derivation.add_fact(p, signs, [end])
                    if self.is_parametric(p):
                        self.derivation.assume_parameter_fact(p)
                    else:
                        self.facts.append(p)
                elif self.is_parametric(p):
                    raise SplitRequiredError(p, unknown.signs) from None
                else:
                    self._decide_sign(unknown, 0)

    def prove_conclusion(self) -> None:
        show = self.obligation.claim.show
        while True:
            try:
                if self._evaluate_condition(show, self.table):
                    return
                raise NoProofError("the condition is not true for large values")
            except UnknownSignError as unknown:
                self._decide_sign(unknown, self._get_required_signs(show, unknown))

    def evaluate_term(self, expr: Expr) -> Poly:
        is_defined = Node("==", (expr, expr))
        while True:
            try:
                if not self._evaluate_condition(is_defined, self.table):
                    raise NoProofError(f"{format_expr(expr)} is undefined for large values")
                return SymbolicEvaluator(self.table, self.names).evaluate_term(expr)
            except UnknownSignError as unknown:
                self._decide_sign(unknown, 0)

    def _evaluate_condition(self, condition: Expr, table: SignTable) -> bool | None:
        while True:
            self.search.budget.spend(20)
            try:
                return SymbolicEvaluator(table, self.names).evaluate_condition(condition)
            except UncheckedSeriesError as unchecked:
                self.prover.fallback.prove_defined(unchecked.series)

    def _get_required_signs(self, condition: Expr, unknown: UnknownSignError) -> int:
        """Return the signs without which `condition` is not true, or 0 if either may do."""
        for signs in (unknown.signs, ANY ^ unknown.signs):
            evaluator = SymbolicEvaluator(
                self.table.copy().add(unknown.poly, ANY ^ signs), self.names
            )
            with suppress(UnknownSignError, UncheckedSeriesError):
                if not evaluator.evaluate_condition(condition):
                    return signs
        return 0

    def _decide_sign(self, unknown: UnknownSignError, required_signs: int) -> None:
        p, signs = unknown.poly, required_signs or unknown.signs
        side = -1 if signs in (NEGATIVE, NONPOSITIVE) else 1
        if is_indicator(p):
            pass
        elif self.is_parametric(p):
            goals = split_into_goals(p, signs)
            if not goals or not all(self.derivation.prove(*goal) for goal in goals):
                self.derivation.get_sign(p)
        else:
            prover = next(x for x in reversed(self.provers) if not x.scales.is_constant(p))
            prover.derive_sign(p * side, strict=signs not in (NONNEGATIVE, NONPOSITIVE))
        with suppress(NoProofError):
            self.derivation.require_decided(unknown)
            return
        is_goal = unknown.comparison or required_signs or is_indicator(p)
        if is_goal and self.prover.fallback.prove_signs(p, signs):
            return
        if not required_signs:
            raise SplitRequiredError(p, unknown.signs)
        raise NoProofError(f"{format_poly(p)} {RELATIONS[signs]} 0 is not proved for large values")
