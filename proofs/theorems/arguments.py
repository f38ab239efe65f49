"""Candidate arguments for one bound: from the hints, from lemmas, and from the model itself."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

from proofs.checker import process
from proofs.checker.claims import Claim, Phase
from proofs.checker.models import ONE, TRUE, ZERO
from proofs.checker.obligations import Argument, Step
from proofs.checker.process import Move, conjoin, join, make_condition, make_term
from proofs.checker.quantities import EXPECTED_TIME, Bound, get_state_condition, list_bounds
from proofs.checker.syntax import Expr, Node, get_free_names, substitute
from proofs.theorems.lower_bounds import get_decrease, iter_lower_potentials, make_neighbor_step
from proofs.theorems.potentials import (
    Potential,
    get_flip_wait,
    has_default_rate,
    iter_potentials,
    make_counts,
    make_piecewise,
    share_wait,
)
from proofs.theorems.screening import Screen
from proofs.theorems.segments import INACTIVE, JUMP_DOWN, JUMP_UP, Layout, iter_layouts, simplify


def get_mean_limit(lemma: Claim) -> Expr | None:
    """The B of a lemma E(T) <= B."""
    bounds = list_bounds(lemma.show)
    return next((x.limit for x in bounds if x.quantity == EXPECTED_TIME and x.is_upper), None)


class ArgumentFinder:
    """Guesses freely: every candidate is screened, proved and then replayed by the checker."""

    def __init__(self, screen: Screen):
        self.screen, self.obligations = screen, screen.obligations
        self.claim, self.model = self.obligations.claim, self.obligations.model
        self.list_layouts = cache(self._list_layouts)

    def _list_layouts(self, invariant: Expr) -> list[Layout]:
        return list(iter_layouts(self.obligations, self.screen.samples, invariant))

    def is_constant(self, *terms: Expr) -> bool:
        return not get_free_names(Node("+", terms)) & self.obligations.states

    def iter_arguments(self, bound: Bound, lemma: Claim | None = None) -> Iterator[Argument]:
        """With a `lemma`, only the arguments that use it."""
        if bound.quantity.op == "state_probability":
            tail = bound.complement(Node("tail_probability", bound.quantity.args[1:]))
            for safe in self._iter_safe_conditions(bound.quantity):
                yield from (replace(x, safe=safe) for x in self.iter_arguments(tail, lemma))
            return
        is_mean = bound.quantity == EXPECTED_TIME
        suggested = [bound.limit] * is_mean
        for invariant in self._list_invariants():
            if lemma:
                means = iter([Argument("upper", get_mean_limit(lemma) or ZERO, lemma=lemma)])
            elif bound.is_upper:
                means = (
                    Argument("upper", *x) for x in self.iter_upper_potentials(invariant, suggested)
                )
            else:
                means = (
                    Argument("lower", *x) for x in self._iter_lower_potentials(invariant, suggested)
                )
            if not is_mean and bound.is_upper and not lemma:
                yield from (replace(x, invariant=invariant) for x in self._iter_decays(invariant))
            for mean in means:
                mean = replace(mean, invariant=invariant)
                yield from [mean] if is_mean else self._iter_tails(bound, mean)

    def _list_invariants(self) -> list[Expr]:
        """The hint, none, and what the claim assumes of the initial state."""
        own = [x for x in self.claim.assume if x not in self.model.state_conditions]
        starts = [x for x in own if not self.is_constant(x)]
        candidates = [self.claim.invariant or TRUE, TRUE, conjoin(*starts)]
        for op in (">=", "<="):
            weakened = (
                Node(op, x.args) if isinstance(x, Node) and x.op == "==" else x for x in starts
            )
            candidates.append(conjoin(*weakened))
        return list(dict.fromkeys(candidates))

    def iter_upper_potentials(self, invariant: Expr, suggested: list[Expr]) -> Iterator[Potential]:
        yield from self._iter_hinted_potentials()
        for layout in self.list_layouts(invariant):
            yield from iter_potentials(self.obligations, layout)
            yield from self._iter_suggested_potentials(layout, suggested)
        for term in (*suggested, *self._iter_gap_potentials()):
            yield Potential(term, (make_neighbor_step(self.obligations, term),))

    def _get_hinted_term(self) -> Expr:
        return make_piecewise([(phase.when, phase.potential) for phase in self.claim.phases])

    def _iter_hinted_potentials(self) -> Iterator[Potential]:
        if self.claim.phases:
            term = self._get_hinted_term()
            yield Potential(term, tuple(self._make_hinted_step(term, x) for x in self.claim.phases))

    def _make_hinted_step(self, potential: Expr, phase: Phase) -> Step:
        """The weight is the simplest one that passes the screen."""
        model = self.model
        if not phase.set and not phase.clear:
            return make_neighbor_step(self.obligations, potential, phase.when)
        counts = tuple(
            side.get(x, ZERO) for x in model.state_variables for side in (phase.set, phase.clear)
        )
        total = simplify(join("+", counts), self.obligations)
        pools = zip(process.list_pools(model), counts, strict=True)
        ways = join("*", (pool for pool, count in pools if count == ONE and not model.is_prefix))
        waits = [
            get_flip_wait(model, total, x) for x in (True, False)[not has_default_rate(model) :]
        ]
        weights = [share_wait(model, x) for wait in waits for x in (wait, Node("/", (wait, ways)))]
        if phase.loss != ZERO:
            weights = [make_term("(1 + loss)*w", loss=phase.loss, w=x) for x in weights]
        argument = Argument("upper", potential, invariant=self.claim.invariant or TRUE)
        for weight in (*weights, get_decrease(self.obligations, potential, counts)):
            step = Step(phase.when, (Move(weight, counts),), phase.loss)
            _monotone, *claims = self.obligations.iter_step_claims(1, step, argument)
            if all(self.screen.find_counterexample(x) is None for x in claims):
                break
        return step

    def _iter_suggested_potentials(
        self, layout: Layout, suggested: list[Expr]
    ) -> Iterator[Potential]:
        """The claimed bound as the potential, with the layout's moves or one jump to the goal."""
        [x] = self.obligations.parent
        for term in suggested:
            if not self.is_constant(term):
                for other in iter_potentials(self.obligations, layout):
                    moves = (step.moves[0].counts for step in other.steps)
                    weighted = (Move(get_decrease(self.obligations, term, k), k) for k in moves)
                    yield Potential(
                        term,
                        tuple(
                            Step(s.when, (m,)) for s, m in zip(other.steps, weighted, strict=True)
                        ),
                    )
                    break
                continue
            for kind, segment in ((JUMP_UP, layout.segments[-1]), (JUMP_DOWN, layout.segments[0])):
                if segment.kind == INACTIVE:
                    distance = make_term(
                        "b - x" if kind == JUMP_UP else "x - a",
                        a=segment.first,
                        b=segment.last,
                        x=x,
                    )
                    counts = make_counts(
                        segment._replace(kind=kind), ONE if self.model.is_prefix else distance
                    )
                    yield Potential(term, (Step(TRUE, (Move(term, counts),)),))

    def _iter_gaps(self) -> Iterator[Expr]:
        """The distance to a corner of the state space, in bits and in fitness."""
        blocks = self.model.blocks
        yield simplify(
            join("+", (make_term("n - x", n=size, x=x) for x, size in blocks)), self.obligations
        )
        for corner in (dict(blocks), dict.fromkeys(self.obligations.parent, ZERO)):
            best = substitute(self.model.fitness, corner)
            yield simplify(make_term("a - b", a=best, b=self.model.fitness), self.obligations)

    def _list_waits(self) -> list[Expr]:
        roundings = (True, False)[not has_default_rate(self.model) :]
        return [get_flip_wait(self.model, ONE, is_rounded) for is_rounded in roundings]

    def _iter_gap_potentials(self) -> Iterator[Expr]:
        """Those of multiplicative drift."""
        for gap in self._iter_gaps() if len(self.model.blocks) > 1 else ():
            for wait in self._list_waits():
                yield make_term("wait*harmonic(gap)", wait=wait, gap=gap)

    def _iter_lower_potentials(self, invariant: Expr, suggested: list[Expr]) -> Iterator[Potential]:
        terms = [*([self._get_hinted_term()] if self.claim.phases else []), *suggested]
        layouts = self.list_layouts(invariant)
        if self.model.mutation == "one-bit":
            exact = [
                x.term for layout in layouts for x in iter_potentials(self.obligations, layout)
            ]
            for term in dict.fromkeys((*terms, *exact, *self._iter_gap_potentials())):
                yield Potential(term, (make_neighbor_step(self.obligations, term),))
        for layout in layouts:
            yield from iter_lower_potentials(self.obligations, layout, terms)

    def _iter_decays(self, invariant: Expr) -> Iterator[Argument]:
        """Multiplicative drift of a hinted potential or of a gap, and geometric waiting times."""
        gaps = [*([self._get_hinted_term()] if self.claim.phases else []), *self._iter_gaps()]
        for gap in dict.fromkeys(gaps):
            for wait in self._list_waits():
                constants = {"decay": Node("/", (ONE, wait))}
                for counts in ((ONE, ZERO), (ZERO, ONE)) if len(self.model.blocks) == 1 else ():
                    step = Step(TRUE, (Move(get_decrease(self.obligations, gap, counts), counts),))
                    yield Argument("decay", gap, (step,), constants=constants)
                yield Argument(
                    "decay", gap, (make_neighbor_step(self.obligations, gap),), constants=constants
                )
        for layout in self.list_layouts(invariant):
            for term, steps in iter_potentials(self.obligations, layout):
                if self.is_constant(term):
                    unit_steps = tuple(
                        x._replace(moves=(x.moves[0]._replace(weight=ONE),)) for x in steps
                    )
                    yield Argument(
                        "decay", ONE, unit_steps, constants={"decay": Node("/", (ONE, term))}
                    )

    def _iter_tails(self, bound: Bound, mean: Argument) -> Iterator[Argument]:
        """The arguments for a tail bound that the potential of `mean` gives."""
        options: Iterator[Mapping[str, Expr]]
        if bound.is_upper:
            rule, options = "restart", self._iter_restarts(bound, mean.potential)
        else:
            corners = (dict.fromkeys(self.obligations.parent, ZERO), dict(self.model.blocks))
            rule, options = "survival", ({"peak": substitute(mean.potential, x)} for x in corners)
        for constants in options:
            if self.is_constant(*constants.values()):
                yield replace(mean, rule=rule, constants=constants)

    def _iter_restarts(self, bound: Bound, potential: Expr) -> Iterator[Mapping[str, Expr]]:
        [horizon], limit = bound.quantity.args, bound.limit
        if power := _split_power(limit):
            ratio, repeats = power[0], simplify(power[1], self.obligations)
            periods = [
                make_term("floor(a)", a=_remove_factor(horizon, repeats)),
                make_term("max(0, ceil(V/r) - 1)", V=potential, r=ratio),
            ]
            yield from ({"ratio": ratio, "period": x, "repeats": repeats} for x in periods)
        period = simplify(make_term("floor(N)", N=horizon), self.obligations)
        if isinstance(horizon, Node) and horizon.op in ("floor", "ceil"):
            period = horizon
        yield {
            "ratio": make_term("V/(N + 1)", V=potential, N=period),
            "period": period,
            "repeats": ONE,
        }
        yield {
            "ratio": make_term(
                "b - noise", b=limit, noise=self.obligations.get_sampling_error(horizon)
            ),
            "period": period,
            "repeats": ONE,
        }

    def _iter_safe_conditions(self, quantity: Node) -> Iterator[Expr]:
        """The goal, the condition, or the goal relaxed by the greatest loss in each generation."""
        goal = self.model.goal
        yield from dict.fromkeys((goal, get_state_condition(quantity, self.model)))
        if isinstance(goal, Node) and goal.op in ("<", "<=", ">", ">="):
            small, large = goal.args if goal.op[0] == "<" else goal.args[::-1]
            values = {"t": self.model.tolerance, "d": self.model.error, "age": self.obligations.age}
            yield make_condition("a <= b + age*(t + 2*d)", a=small, b=large, **values)


def _split_power(term: Expr) -> tuple[Expr, Expr] | None:
    """`term` as a base of at most 1 and an exponent."""
    match term:
        case Node("^", (base, Node("neg", (exponent,)))) | Node(
            "/", (1, Node("^", (base, exponent)))
        ):
            return Node("/", (ONE, base)), exponent
        case Node("^", (base, exponent)):
            return base, exponent
        case Node("exp", (exponent,)):
            return make_term("1/e"), Node("neg", (exponent,))
        case Node("+", (1, Node("neg", (Node("+", (1, Node("neg", (inner,)))),)))):
            return _split_power(inner)
    return None


def _remove_factor(term: Expr, factor: Expr) -> Expr:
    match term:
        case Node("ceil" | "floor", (inner,)):
            return _remove_factor(inner, factor)
        case Node("*", factors) if factor in factors:
            index = factors.index(factor)
            return join("*", factors[:index] + factors[index + 1 :])
    return make_term("a/max(1, b)", a=term, b=factor)
