"""Evaluates terms and conditions in a context, and proves the signs that they depend on."""

from collections.abc import Callable, Mapping

from proofs.checker.axioms import QUANTIFIER_KINDS
from proofs.checker.errors import CertificateError
from proofs.checker.polynomial import Poly
from proofs.checker.semantics import SymbolicEvaluator, UncheckedSeriesError
from proofs.checker.signs import ANY, POSITIVE, UnknownSignError
from proofs.checker.syntax import Expr, Node
from proofs.search.context import Context, split_into_goals
from proofs.search.sampling.binders import CONVERGENCE_KINDS

INDICATOR_KINDS = (*QUANTIFIER_KINDS, *CONVERGENCE_KINDS)


def is_indicator(p: Poly) -> bool:
    """Whether p is an atom that stands for a condition: 1 for true, and 0 for false."""
    return p.atom is not None and p.atom.kind in INDICATOR_KINDS


def is_sign_determined(ctx: Context, p: Poly, signs: int) -> bool:
    return ctx.table.has_signs(p, signs) or ctx.table.has_signs(p, ANY ^ signs)


def evaluate_with_proofs[T](
    ctx: Context, evaluate: Callable[[], T], depth: int = 0
) -> T | UnknownSignError | None:
    """The result of `evaluate`, or the sign that could not be proved, or None if it is undefined.

    A comparison or an indicator is proved true, at `depth`. Any other sign follows the samples.
    """
    while True:
        ctx.search.budget.spend(5)
        try:
            return evaluate()
        except UnknownSignError as unknown:
            p, signs = unknown.poly, unknown.signs
            if is_indicator(p) and signs == POSITIVE:
                ctx.prove(p, True, depth)
            elif unknown.comparison and not ctx.points.get_sampled_signs(p) & ~signs:
                all(ctx.prove(*goal, depth) for goal in split_into_goals(p, signs))
            else:
                ctx.determine_sign(p, 1)
            if not is_sign_determined(ctx, p, signs):
                return unknown
        except UncheckedSeriesError as unchecked:
            if not ctx.search.define(ctx, unchecked.series):
                return None
        except CertificateError:
            return None


def evaluate_term(ctx: Context, term: Expr, names: Mapping[str, Poly]) -> Poly | None:
    evaluator = SymbolicEvaluator(ctx.table, names)
    value = evaluate_with_proofs(ctx, lambda: evaluator.evaluate_term(term))
    return value if isinstance(value, Poly) else None


def evaluate_difference(
    ctx: Context, comparison: Node, names: Mapping[str, Poly]
) -> Poly | UnknownSignError | None:
    """The left side of a comparison minus its right side."""
    evaluator, (left, right) = SymbolicEvaluator(ctx.table, names), comparison.args
    return evaluate_with_proofs(
        ctx, lambda: evaluator.evaluate_term(left) - evaluator.evaluate_term(right)
    )


def prove_condition(ctx: Context, condition: Expr, names: Mapping[str, Poly], depth: int) -> bool:
    """Prove `condition` without splitting the context."""
    evaluator = SymbolicEvaluator(ctx.table, names)
    return evaluate_with_proofs(ctx, lambda: evaluator.evaluate_condition(condition), depth) is True
