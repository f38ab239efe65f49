"""Evaluates an instance of a lemma on the sample points, and adds it to a context."""

from collections.abc import Mapping
from typing import NamedTuple, override

from proofs.checker.axioms import check_lemma_instance
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.polynomial import Atom, Poly
from proofs.checker.semantics import SymbolicEvaluator, UncheckedSeriesError
from proofs.checker.signs import ANY, SignTable, UnknownSignError
from proofs.search import config
from proofs.search.context import Context, Goal, split_into_goals
from proofs.search.library.index import Pattern

type SignCondition = tuple[Poly, int]


class Instance(NamedTuple):
    """The lemma gives `fact` if the `conditions` hold. Only the `splits` fail at some points."""

    lemma: Claim
    values: Mapping[str, Poly]
    fact: Goal
    conditions: tuple[SignCondition, ...]
    splits: tuple[SignCondition, ...]


class _SampledSignTable(SignTable):
    """Answers a question that `ctx` leaves open as most of its points do, and records that."""

    def __init__(self, ctx: Context):
        super().__init__()
        self.ctx = ctx
        self.conditions: dict[SignCondition, None] = {}
        self.splits: dict[SignCondition, None] = {}

    @override
    def decide_sign(self, p: Poly, signs: int, comparison: bool = False) -> bool:
        try:
            return self.ctx.table.decide_sign(p, signs)
        except UnknownSignError:
            self.ctx.search.budget.spend(3 + len(p))
        inside, outside = (self.ctx.points.get_sign_mask(p, s).sum() for s in (signs, ANY ^ signs))
        answer = bool(inside >= outside)
        if min(inside, outside) > config.MAX_LEMMA_EXCEPTIONS * self.ctx.points.count:
            raise UnknownSignError(p, signs)
        condition = p, signs if answer else ANY ^ signs
        (self.splits if inside and outside else self.conditions)[condition] = None
        return answer

    @override
    def is_defined(self, series: Atom) -> bool:
        return True


def evaluate_instance(
    ctx: Context, pattern: Pattern, values: Mapping[str, Poly]
) -> Instance | None:
    """The instance, if its assumptions hold at most of the sample points."""
    ctx.search.budget.spend(15)
    table = _SampledSignTable(ctx)
    evaluator = SymbolicEvaluator(table, values)
    try:
        if not all(map(evaluator.evaluate_condition, pattern.lemma.assume)):
            return None
        left, right = map(evaluator.evaluate_term, pattern.comparison.args)
    except CertificateError:
        return None
    fact = Goal((left - right) * pattern.side, pattern.comparison.op in ("<", ">"))
    return Instance(pattern.lemma, values, fact, tuple(table.conditions), tuple(table.splits))


def prove_instance(ctx: Context, instance: Instance, depth: int = 0) -> bool:
    """Prove the conditions of an instance without splits, and then its fact."""
    goals = [goal for condition in instance.conditions for goal in split_into_goals(*condition)]
    return all(ctx.prove(*goal, depth) for goal in goals) and cite_lemma(
        ctx, instance.fact, instance.lemma, instance.values
    )


def cite_lemma(ctx: Context, goal: Goal, lemma: Claim, values: Mapping[str, Poly]) -> bool:
    """Prove a goal whose negation contradicts the lemma, by the signs that `ctx` knows."""
    if not ctx.prove_defined(goal.poly, *values.values()):
        return False
    while not ctx.is_entailed(*goal):
        try:
            check_lemma_instance(ctx.table.copy().add(goal.poly, ANY ^ goal.signs), lemma, values)
        except UncheckedSeriesError as unchecked:
            if not ctx.search.define(ctx, unchecked.series):
                return False
        except CertificateError:
            return False
        else:
            return ctx.add_proved_goal(goal, [["lemma", lemma.id, dict(values)]])
    return True
