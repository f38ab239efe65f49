"""Builds the tree of cases for a claim: evaluates it, and acts on whatever sign is missing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from proofs.checker.axioms import QUANTIFIER_KINDS, instantiate_lemma
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import get_domain_conditions
from proofs.checker.polynomial import Atom, Poly
from proofs.checker.rules import make_variables
from proofs.checker.semantics import SymbolicEvaluator, UncheckedSeriesError, bind_term_names
from proofs.checker.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    SignTable,
    UnknownSignError,
)
from proofs.checker.syntax import Expr, Node, iter_subterms
from proofs.language.expectations import get_expectations, match_expectation
from proofs.language.poly_structure import has_powers, is_linear
from proofs.language.terms import iter_conjuncts
from proofs.search import config
from proofs.search.binders.conditions import is_indicator, is_sign_determined
from proofs.search.binders.ranges import enter_binder
from proofs.search.budget import Budget
from proofs.search.caching import CachingEvaluator, TermCache
from proofs.search.context import RELATIONS, Context, SearchState, Step, split_into_goals
from proofs.search.distributions.definedness import prove_by_sign_splits
from proofs.search.initialization import initialize_context
from proofs.search.lemmas import LemmaInstance, find_lemma_instances
from proofs.search.progress import Progress
from proofs.search.pruning import prune_proof
from proofs.search.rewriting import simplify_poly
from proofs.search.sampling.sampler import Sampler
from proofs.search.scheduler import attempt_goal
from proofs.search.tactics.splits.cases import find_separating_split
from proofs.search.tactics.splits.contradiction import refute_case, refute_from_facts

Proof = list[Step]


def make_root_context(unknowns: tuple[Atom, ...], budget: Budget, seed: int) -> Context:
    provers = initialize_context, attempt_goal, _prove_series_defined, _prove_by_case_tree
    root = Context(SearchState(budget, Sampler(seed, budget), *provers), None)
    root.variables = unknowns
    return root


def find_proof(
    claim: Claim,
    budget: Budget,
    seed: int = 0,
    lemmas: Mapping[str, Claim] | None = None,
    progress: Progress | None = None,
) -> Proof | None:
    names = make_variables(claim)
    root = make_root_context(tuple(x.atom for x in names.values() if x.atom), budget, seed)
    root.search.claim_id = claim.id
    root.search.sequences = claim.sequences
    root.search.has_quantifiers = any(
        isinstance(x, Node) and x.op == "all" for x in iter_subterms(Node("and", claim.assume))
    )
    instances = find_lemma_instances(claim, lemmas or {})
    root.search.termwise_lemmas = [x for x in instances if x.index_name]
    global_lemmas = [x for x in instances if not x.index_name]
    builder = CaseTreeBuilder(
        claim.assume, claim.show, names, global_lemmas, progress or Progress()
    )
    builder.progress.root = root
    with np.errstate(all="ignore"):
        proof = builder.prove_case(root)
    return proof and prune_proof(claim, proof, lemmas or {})


@dataclass
class CaseTreeBuilder:
    assume: tuple[Expr, ...]
    show: Expr
    names: Mapping[str, Poly]
    lemmas: list[LemmaInstance]
    progress: Progress
    depth_count: int = config.DEPTH_COUNT
    term_cache: TermCache = field(default_factory=dict)

    def _make_evaluator(self, table: SignTable) -> SymbolicEvaluator:
        return CachingEvaluator(table, self.names, self.term_cache)

    def prove_case(self, ctx: Context) -> Proof | None:
        """Each round ends the case, splits it, or determines one unknown sign."""
        while True:
            ctx.search.budget.spend(20)
            try:
                outcome = self._evaluate_assumptions(ctx)
                outcome = self._apply_lemmas(ctx) if outcome is None else outcome
                outcome = self._evaluate_conclusion(ctx) if outcome is None else outcome
            except UncheckedSeriesError as unchecked:
                outcome = _prove_series_defined(ctx, unchecked.series)
            if outcome is not True:
                return outcome or None

    def _evaluate_assumptions(self, ctx: Context) -> Proof | bool | None:
        if ctx in self.progress.admissible_cases:
            return None
        evaluator, unknown_signs, unchecked = self._make_evaluator(ctx.table), [], []
        for i, assumption in enumerate(self.assume):
            for part in iter_conjuncts(assumption):
                try:
                    if not evaluator.evaluate_condition(part):
                        return [*ctx.steps, ["out", i]]
                except UnknownSignError as unknown:
                    unknown_signs.append(
                        (
                            not unknown.comparison and not _is_quantifier(unknown.poly),
                            isinstance(part, Node) and part.op == "or",
                            unknown,
                        )
                    )
                except UncheckedSeriesError as error:
                    unchecked.append(error)
        if not unknown_signs:
            if unchecked:
                raise unchecked[0]
            self.progress.admissible_cases.append(ctx)
            return None
        first = min(unknown_signs, key=lambda error: error[:2])[2]
        is_assumed = first.comparison or _is_quantifier(first.poly)
        return self._determine_sign_or_split(ctx, first, should_prove=not is_assumed)

    def _apply_lemmas(self, ctx: Context) -> Proof | bool | None:
        for lemma in self.lemmas:
            applies = False
            try:
                values = lemma.evaluate_values(SymbolicEvaluator(ctx.table, self.names))
                if values is None:
                    continue
                assume, show, names = instantiate_lemma(lemma.claim, values)
                evaluator = SymbolicEvaluator(ctx.table, names)
                applies = all(map(evaluator.evaluate_condition, assume))
                truth = evaluator.evaluate_condition(show) if applies else True
                if truth is False or (truth is None and not lemma.claim.sequences):
                    return [*ctx.steps, ["lemma", lemma.claim.id, values]]
            except UnknownSignError as unknown:
                return self._determine_sign_or_split(
                    ctx, unknown, should_prove=not (applies and unknown.comparison)
                )
            except UncheckedSeriesError:
                raise
            except CertificateError:
                continue
        return None

    def _determine_sign_or_split(
        self, ctx: Context, unknown: UnknownSignError, should_prove: bool
    ) -> Proof | bool:
        if should_prove and ctx.points.count:
            ctx.search.budget.attempt_with_limit(
                config.SIDE_GOAL_WORK, lambda: ctx.determine_sign(unknown.poly, 1)
            )
        return is_sign_determined(ctx, unknown.poly, unknown.signs) or self._split_case(
            ctx, unknown.poly, unknown.signs
        )

    def _evaluate_conclusion(self, ctx: Context) -> Proof | bool:
        try:
            if self._make_evaluator(ctx.table).evaluate_condition(self.show):
                return [*ctx.steps, ["holds"]]
        except UnknownSignError as unknown:
            if is_indicator(p := unknown.poly) and ctx.holds_on_samples(p, True):
                return self._determine_indicator(ctx, p)
            for signs in (unknown.signs, ANY ^ unknown.signs):
                if signs != NONZERO and self._fails_if(ctx, unknown.poly, ANY ^ signs):
                    return self._prove_required_sign(ctx, unknown.poly, signs)
            return self._prove_side_or_split(ctx, unknown)
        return self._refute_case(ctx)

    def _determine_indicator(self, ctx: Context, p: Poly) -> Proof | bool:
        """Prove a quantifier, or that a series or an integral converges; or else the opposite."""
        self.progress.require_sign(ctx, p, POSITIVE)
        if not ctx.points.count and (proof := refute_from_facts(ctx)):
            return proof
        depths = range(self.depth_count)
        return any(ctx.prove(p, True, depth) or ctx.prove(-p, False, depth) for depth in depths)

    def _fails_if(self, ctx: Context, p: Poly, signs: int) -> bool:
        try:
            evaluator = self._make_evaluator(ctx.table.copy().add(p, signs))
            return not evaluator.evaluate_condition(self.show)
        except UnknownSignError, UncheckedSeriesError:
            return False
        except CertificateError:  # a parameter of a binder is undefined
            return True

    def _prove_required_sign(self, ctx: Context, p: Poly, signs: int) -> Proof | bool:
        """Prove a sign that the claim needs, preferably in an earlier case with fewer facts."""
        self.progress.require_sign(ctx, p, signs)
        goals = split_into_goals(p, signs)
        candidates = dict.fromkeys([self._find_outermost_case(ctx, p, signs), ctx])
        for depth in range(self.depth_count):
            for candidate in candidates:
                if candidate.points.count and all(candidate.prove(*goal, depth) for goal in goals):
                    ctx.inherit_facts()
                    return True
                if not candidate.points.count and (
                    proof := refute_case(ctx, depth - 1) if depth else refute_from_facts(ctx)
                ):
                    return proof
            if not ctx.points.count and all(ctx.prove(*goal, min(depth, 1)) for goal in goals):
                return True
        return False

    def _find_outermost_case(self, ctx: Context, p: Poly, signs: int) -> Context:
        if get_expectations(p):  # most of its samples are NaN, so they cannot rule out a case
            return ctx
        ancestors = [ctx]
        while (parent := ancestors[-1].parent) and parent in self.progress.admissible_cases:
            ancestors.append(parent)
        for candidate in reversed(ancestors):
            defined = all(candidate.is_entailed(part, True) for part in get_domain_conditions(p))
            if candidate is ctx or (
                defined
                and candidate.points.count
                and not candidate.points.get_sampled_signs(p) & ~signs
            ):
                break
        return candidate

    def _prove_side_or_split(self, ctx: Context, unknown: UnknownSignError) -> Proof | bool:
        """The claim can hold either way. Prove the side that the points show, or else split."""
        p, signs, points = unknown.poly, unknown.signs, ctx.points
        self.progress.require_sign(ctx, p, signs)
        if not points.count:
            unsampled = ctx.split_depth < config.MAX_UNSAMPLED_SPLITS and (
                not unknown.comparison or is_linear(p)
            )
            return (
                refute_from_facts(ctx)
                or (unsampled and self._split_case(ctx, p, signs, 1))
                or self._refute_case(ctx)
            )
        sampled_signs = points.get_sampled_signs(simplified := simplify_poly(ctx, p)[0])
        if not sampled_signs & signs or not sampled_signs & ~signs:
            sides = (1, -1) if not sampled_signs & NONZERO else (points.get_direction(simplified),)
            strict = sampled_signs in (POSITIVE, NEGATIVE) and bool(signs & ZERO) != bool(
                signs & sampled_signs
            )
            for depth in range(
                self.depth_count if unknown.comparison and all(sides) else 2 * all(sides)
            ):
                work = config.SIDE_GOAL_WORK * (4**depth if unknown.comparison else 1)
                proofs = (ctx.prove(p * side, strict, depth) for side in sides)
                ctx.search.budget.attempt_with_limit(work, all, proofs)
                if is_sign_determined(ctx, unknown.poly, unknown.signs):
                    return True
                if depth == 1 and (
                    ctx.get_child(p, ANY ^ sampled_signs).points.count if sampled_signs else False
                ):
                    break
        if has_powers(simplified) and (
            gap := find_separating_split(ctx, simplified, 1 if unknown.comparison else 0.4)
        ):
            p, signs = gap, NONNEGATIVE
        return self._split_case(ctx, p, signs)

    def _split_case(self, ctx: Context, p: Poly, signs: int, unsampled: int = 0) -> Proof | bool:
        """An equation takes two splits, so that no case knows only that p is not 0."""
        if not ctx.prove_defined(p):
            return False
        if signs in (ZERO, NONZERO):
            signs = POSITIVE if ctx.table.get_signs(p) & POSITIVE else NEGATIVE
        proofs = []
        for side in (signs, ANY ^ signs):
            case = ctx.get_child(p, side)
            case.split_depth = ctx.split_depth + unsampled
            case.table.merge_facts(ctx.table)
            if not (proof := self.prove_case(case)):
                return False
            proofs.append(proof)
        return [*ctx.steps, ["split", p, RELATIONS[signs], *proofs]]

    def _refute_case(self, ctx: Context) -> Proof | bool:
        """The claim fails here, so this case must be shown to be empty."""
        self.progress.require_sign(ctx, Poly(), POSITIVE)
        if ctx.points.count and ctx.variables:
            return False
        proofs = (refute_case(ctx, depth) for depth in range(self.depth_count - 2))
        return refute_from_facts(ctx) or next(filter(None, proofs), False)


def _prove_by_case_tree(
    ctx: Context, condition: Expr, names: Mapping[str, Poly], depth: int
) -> Proof | None:
    return CaseTreeBuilder((), condition, names, [], Progress(), depth + 1).prove_case(ctx)


def _prove_series_defined(ctx: Context, series: Atom) -> bool:
    inside, index = enter_binder(ctx, series)
    term_is_defined = Node("==", (series.label, series.label))
    names = bind_term_names(series, index.poly)
    if match_expectation(series) and (
        splits := prove_by_sign_splits(inside.table, term_is_defined, names, ctx.search.budget)
    ):
        proof: Proof | None = [*inside.steps, *splits]
    else:
        proof = _prove_by_case_tree(inside, term_is_defined, names, config.DEPTH_COUNT - 1)
    if proof and ctx.prove_defined(series.poly):
        ctx.steps.append(["defined", index.label, series.poly, proof])
        ctx.table.define(series)
    return ctx.table.is_defined(series)


def _is_quantifier(p: Poly) -> bool:
    return p.atom is not None and p.atom.kind in QUANTIFIER_KINDS
