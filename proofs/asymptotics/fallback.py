"""Goals for the ordinary prover, above a small threshold: sums, integrals and their bounds."""

from collections.abc import Sequence

from proofs.asymptotics.binder_bounds import iter_bound_proposals
from proofs.asymptotics.derivation import NoProofError
from proofs.asymptotics.scales import Scales
from proofs.checker.normal_form import get_domain_conditions
from proofs.checker.polynomial import Atom, Poly, get_atoms, to_poly
from proofs.checker.semantics import get_index_range
from proofs.checker.signs import ANY, NONNEGATIVE, NONZERO
from proofs.search.context import Context, Goal, split_into_goals

_THRESHOLDS = (2, 100)
_GOAL_WORK, _BOUND_WORK = 20_000, 8_000
_ELEMENTARY_GOAL_WORK = 3_000
_DEPTH_COUNT = 4


class FallbackProver:
    """`facts` are terms in the variable whose known signs the ordinary prover may use."""

    def __init__(self, scales: Scales, facts: Sequence[Poly]):
        self.scales, self.derivation, self.facts = scales, scales.derivation, facts
        self._contexts: dict[object, Context] = {}
        self._bounds: dict[tuple[Atom, int, bool], Poly | None] = {}

    def _can_express(self, p: Poly) -> bool:
        known = {*self.derivation.context.variables, self.scales.variable}
        return all(x in known for x in get_atoms(p) if x.kind in ("int", "real"))

    def _get_context(self, p: Poly, threshold: int = _THRESHOLDS[0]) -> Context:
        """Return a context in which `p` is defined and the ranges of its binders are as known."""
        if not self._can_express(p):
            raise NoProofError("a sum or an integral depends on an asymptotic term")
        parent, variable = self.derivation.context, self.scales.variable
        self.scales.prove_at_least(variable.poly, to_poly(threshold))
        binders = sorted(x for x in get_atoms(p) if x.args[1:])
        lengths = (high - low for low, high in map(get_index_range, binders) if high is not None)
        parts = (*self.facts, *get_domain_conditions(p), *lengths)
        signs = {x: self.derivation.table.get_signs(x) for x in parts if x.number is None}
        facts = (
            (variable.poly - threshold, NONNEGATIVE),
            *(x for x in signs.items() if x[1] not in (ANY, NONZERO) and self._can_express(x[0])),
        )
        if (parent, facts) not in self._contexts:
            context = self._contexts[parent, facts] = Context(parent.search, parent, facts)
            context.variables = (*parent.variables, variable)
        context = self._contexts[parent, facts]
        context.table.defined |= self.derivation.table.defined
        return context

    def prove_defined(self, binder: Atom) -> None:
        context = self._get_context(binder.poly).ensure_initialized()
        if not context.search.define(context, binder):
            raise NoProofError("the term of a sum, a product or an integral may be undefined")
        self.derivation.copy_steps(context)

    def prove_signs(self, p: Poly, signs: int) -> bool:
        if not (goals := split_into_goals(p, signs)) or not self._can_express(p):
            return False
        # Without a binder, expansions have failed, and the goal is most often false.
        work = _GOAL_WORK if any(x.args[1:] for x in get_atoms(p)) else _ELEMENTARY_GOAL_WORK
        contexts = (self._get_context(p, threshold) for threshold in _THRESHOLDS)
        return any(
            all(self.derivation.search(context, goal, work, _DEPTH_COUNT) for goal in goals)
            for context in contexts
        )

    def bound_binder(self, x: Atom, side: int, is_refined: bool) -> Poly:
        """Return the first proposed bound that holds on the samples and can be proved."""
        if (key := (x, side, is_refined)) not in self._bounds:
            context = self._get_context(x.poly).ensure_initialized()
            self._bounds[key] = None
            for bound in iter_bound_proposals(context, x, is_refined):
                goal = Goal((x.poly - bound) * side)
                if self.derivation.search(context, goal, _BOUND_WORK, _DEPTH_COUNT):
                    self._bounds[key] = bound
                    break
        if (found := self._bounds[key]) is None:
            raise NoProofError(f"no bound on a term of kind {x.kind} was proved")
        return found
