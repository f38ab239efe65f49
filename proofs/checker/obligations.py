"""The proof rules for claims about a model. Each turns a bound into plain claims.

docs/theorems.md proves the rules. An *active* state is feasible, outside the goal and inside the
invariant. V is the argument's potential on active states, and 0 on the goal.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from proofs.checker import process
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError, require
from proofs.checker.models import ONE, TRUE, ZERO, Model
from proofs.checker.process import (
    Move,
    State,
    conjoin,
    disjoin,
    is_natural,
    join,
    make_condition,
    make_term,
    negate,
)
from proofs.checker.quantities import EXPECTED_TIME, Bound, get_state_condition, list_bounds
from proofs.checker.syntax import Expr, Node, get_free_names, make_fresh_name, substitute


class Rule(NamedTuple):
    """If `drift` and `potential` hold at every active state, then `value` bounds the quantity."""

    quantity: str
    is_upper: bool
    constants: tuple[str, ...]  # terms in the parameters, which the argument supplies
    drift: str  # of D, the mean decrease of V in a generation
    potential: str
    side_condition: str
    value: str  # with V at the initial state


RULES = frozendict(
    upper=Rule("expected_time", True, (), "D >= 1", "V >= 0", "0 == 0", "V"),
    lower=Rule("expected_time", False, (), "D <= 1", "V >= 0", "0 == 0", "V"),
    restart=Rule(
        "tail_probability", True, ("ratio", "period", "repeats"), "D >= 1",
        "0 <= V <= ratio*(period + 1)",
        "ratio >= 0 and period == floor(period) and period >= 0 and repeats == floor(repeats)"
        " and repeats >= 0 and repeats*period <= N",
        "ratio^repeats",
    ),
    decay=Rule(
        "tail_probability", True, ("decay",), "D >= decay*V", "V >= 1",
        "0 <= decay <= 1 and N >= 0", "(1 - decay)^floor(N)*V",
    ),
    survival=Rule(
        "tail_probability", False, ("peak",), "D <= 1", "0 <= V <= peak",
        "peak > 0 and N >= 0", "(V - N)/peak",
    ),
)  # fmt: skip


class Step(NamedTuple):
    """How the mean decrease of V is bounded where `when` holds.

    With a `loss`, V never rises by more than that, and the one exact move lowers it by its weight.
    With none, the sum of the moves bounds the decrease at every mutation.
    """

    when: Expr
    moves: tuple[Move, ...]
    loss: Expr | None = ZERO


@dataclass(frozen=True)
class Argument:
    """The untrusted part of a proof of one bound. Any argument gives sound obligations."""

    rule: str
    potential: Expr
    steps: tuple[Step, ...] = ()
    lemma: Claim | None = None  # a proved upper bound on E(T), in place of `steps`
    invariant: Expr = TRUE
    constants: Mapping[str, Expr] = frozendict()
    safe: Expr = TRUE  # for Pr(condition, N): holds `age` generations after the goal was reached


class Obligations:
    """The plain claims that establish a bound of `claim`, and the names of their new variables."""

    def __init__(self, claim: Claim):
        if (model := claim.model) is None or model.selection != "plus":
            raise CertificateError("the proof rules cover only plus selection")
        require(
            model.mutation != "heavy-tailed", "the proof rules do not cover heavy-tailed mutation"
        )
        self.claim, self.model = claim, model
        self.states = frozenset(model.state_variables)
        taken = set(claim.variables)

        def make_name(name: str) -> str:
            taken.add(name := make_fresh_name(name, frozenset(taken)))
            return name

        self.parent = {x: x for x in model.state_variables}
        self.child = {x: make_name(f"{x}_new") for x in self.parent}
        self.rival = {x: make_name(f"{x}_best") for x in self.parent}
        self.flips = [make_name(f"{x}_{pool}") for x in self.parent for pool in ("set", "clear")]
        self.age = make_name("age")

    def make_claim(self, name: str, assume: Sequence[Expr], show: Expr) -> Claim:
        """Here the state variables denote any parent, so assumptions on the start are dropped."""
        kept = [x for x in self.claim.assume if not get_free_names(x) & self.states]
        used = get_free_names(conjoin(*assume, show))
        fresh = (*self.child.values(), *self.rival.values(), *self.flips, self.age)
        ints = (*self.claim.ints, *(x for x in fresh if x in used))
        return Claim(name, ints, self.claim.reals, (*kept, *assume), show)

    def list_feasibility(self, state: State) -> list[Expr]:
        return [*process.list_ranges(self.model, state), substitute(self.model.feasible, state)]

    def list_mutant_conditions(self, state: State) -> list[Expr]:
        return [*self.list_feasibility(state), process.is_reachable(self.model, state)]

    def iter_well_formedness(self) -> Iterator[Claim]:
        conditions = process.list_parameter_conditions(self.model)
        yield self.make_claim("parameters", [], conjoin(*conditions.values()))
        conditions = process.list_state_conditions(self.model)
        ranges = process.list_ranges(self.model, self.parent)
        yield self.make_claim("states", ranges, conjoin(*conditions.values()))

    def iter_claims(self, bound: Bound, argument: Argument) -> Iterator[Claim]:
        model, rule = self.model, RULES[argument.rule]
        require(
            argument.constants.keys() == set(rule.constants), "the constants do not fit the rule"
        )
        named = get_free_names(Node("+", tuple(argument.constants.values())))
        require(not named & self.states, "a constant depends on the state")
        active = self._list_active_conditions(argument)
        inside = disjoin(model.goal, argument.invariant)
        child = self.list_mutant_conditions(self.child)
        kept = disjoin(substitute(inside, self.child), process.is_rejected(model, self.child))
        in_range = make_condition(rule.potential, V=argument.potential, **argument.constants)

        yield from self.iter_well_formedness()
        yield Claim("start", self.claim.ints, self.claim.reals, self.claim.assume, inside)
        yield self.make_claim("invariant", [*active, *child], kept)
        yield self.make_claim("potential", active, in_range)
        if argument.lemma:
            require(argument.rule in ("upper", "restart"), "this rule takes no lemma")
            yield self.make_claim("lemma", active, self.apply_lemma(argument.lemma, argument))
        else:
            yield self.make_claim("cover", active, disjoin(*(x.when for x in argument.steps)))
            for number, step in enumerate(argument.steps, 1):
                yield from self.iter_step_claims(number, step, argument)
        if bound.quantity.op == "state_probability":
            yield from self._iter_safety_claims(bound.quantity, argument.safe)
        conclusion = self._conclude(bound, argument)
        yield Claim("bound", self.claim.ints, self.claim.reals, self.claim.assume, conclusion)

    def _list_active_conditions(self, argument: Argument) -> list[Expr]:
        return [*self.list_feasibility(self.parent), negate(self.model.goal), argument.invariant]

    def iter_step_claims(self, number: int, step: Step, argument: Argument) -> Iterator[Claim]:
        active = self._list_active_conditions(argument)
        for name, assume, show in self._iter_step_conditions(step, argument):
            yield self.make_claim(f"{name}-{number}", [*active, step.when, *assume], show)

    def get_potential(self, argument: Argument, state: State) -> Expr:
        return substitute(Node("if", (self.model.goal, ZERO, argument.potential)), state)

    def get_sampling_error(self, last: Expr) -> Expr:
        """Hoeffding's bound on the probability that any estimate up to `last` is off by `error`."""
        if (samples := self.model.samples) is None:
            return ZERO
        values = {"k": self.model.offspring, "N": last, "R": samples, "d": self.model.error}
        return make_term("(k + 1)*N*2*exp(-R*d^2/2)", **values)

    def apply_lemma(self, lemma: Claim, argument: Argument) -> Expr:
        """The lemma applies with each variable as itself, and its bound is at most V."""
        require(
            lemma.model and _is_same_process(lemma.model, self.model), "the lemma's model differs"
        )
        require(
            set(lemma.ints) <= set(self.claim.ints), "a variable of the lemma is not an integer"
        )
        require(set(lemma.reals) <= set(self.claim.variables), "a variable of the lemma is missing")
        limits = [
            x.limit for x in list_bounds(lemma.show) if x.quantity == EXPECTED_TIME and x.is_upper
        ]
        require(limits, "the lemma is no upper bound on E(T)")
        return conjoin(*lemma.assume, Node("<=", (limits[0], argument.potential)))

    def _iter_step_conditions(
        self, step: Step, argument: Argument
    ) -> Iterator[tuple[str, list[Expr], Expr]]:
        model, rule = self.model, RULES[argument.rule]
        means = [process.get_move_mean(model, move) for move in step.moves]
        is_single = make_condition("k == 1", k=model.offspring)
        sides = [
            conjoin(*map(is_natural, move.counts), Node(">=", (join("+", move.counts), ONE)))
            for move in step.moves
        ]

        def compare_decrease(relation: str, state: State, limit: Expr) -> Expr:
            after = self.get_potential(argument, state)
            return Node(relation, (make_term("V - W", V=argument.potential, W=after), limit))

        if step.loss is None:
            child, known = process.apply_flips(model, self.flips, self.child)
            total = join("+", (process.evaluate_move(move, self.flips) for move in step.moves))
            relation = ">=" if rule.is_upper else "<="
            moved = disjoin(
                compare_decrease(relation, child, total), process.is_rejected(model, child)
            )
            stayed = disjoin(
                Node(relation, (ZERO, total)), conjoin(is_single, process.is_accepted(model, child))
            )
            yield "pointwise", known, conjoin(moved, stayed)
            terms = (
                Node("*", (move.weight, mean)) for move, mean in zip(step.moves, means, strict=True)
            )
            drift: Expr = Node("*", (model.offspring, join("+", terms)))
            sides += [is_single] * rule.is_upper
        else:
            require(rule.is_upper, "a lower bound needs a pointwise step")
            require(len(step.moves) == 1 and step.moves[0].is_exact, "a step has one exact move")
            [move], [mean] = step.moves, means
            bounded = compare_decrease(">=", self.child, Node("neg", (step.loss,)))
            rejected = process.is_rejected(model, self.child)
            yield "monotone", self.list_mutant_conditions(self.child), disjoin(bounded, rejected)
            child, known = process.apply_flips(model, move.counts, self.child)
            lowered = compare_decrease(">=", child, move.weight)
            yield "move", known, conjoin(process.is_accepted(model, child), lowered)
            if model.offspring != ONE:
                f, g = (substitute(model.fitness, state) for state in (child, self.rival))
                can_win = make_condition("g >= f - 2*d", f=f, g=g, d=model.error)
                rival = [*known, *self.list_mutant_conditions(self.rival), can_win]
                yield "rival", rival, compare_decrease(">=", self.rival, move.weight)
            template = "(1 - (1 - w)^k)*gain - loss"
            drift = make_term(template, w=mean, k=model.offspring, gain=move.weight, loss=step.loss)
            sides.append(Node(">=", (step.loss, ZERO)))
        enough = make_condition(rule.drift, D=drift, V=argument.potential, **argument.constants)
        yield "drift", [], conjoin(*sides, enough)

    def _iter_safety_claims(self, quantity: Node, safe: Expr) -> Iterator[Claim]:
        """A run that has reached the goal by generation N meets the condition at N."""
        model, last = self.model, quantity.args[1]
        require(not get_free_names(last) & self.states, "N depends on the initial state")
        parent = self.list_feasibility(self.parent)
        yield self.make_claim(
            "safe-start", [*parent, model.goal], substitute(safe, {self.age: ZERO})
        )
        is_aging = self.age in get_free_names(safe)
        parent += [safe, *[make_condition("0 <= k <= N", k=self.age, N=last)] * is_aging]
        later = {self.age: Node("+", (self.age, ONE))}
        moved = disjoin(
            substitute(safe, {**self.child, **later}), process.is_rejected(model, self.child)
        )
        child = self.list_mutant_conditions(self.child)
        yield self.make_claim("safe-move", [*parent, *child], moved)
        if is_aging:
            yield self.make_claim("safe-stay", parent, substitute(safe, later))
        yield self.make_claim("safe-end", parent, get_state_condition(quantity, model))

    def _conclude(self, bound: Bound, argument: Argument) -> Expr:
        model, rule, quantity = self.model, RULES[argument.rule], bound.quantity
        is_final = quantity.op == "state_probability"
        if is_final:  # 1 - Pr(condition, N) <= Pr(T > N)
            require(not bound.is_upper, "no rule bounds Pr(condition, N) from above")
            bound = bound.complement(Node("tail_probability", quantity.args[1:]))
        fits = (rule.quantity, rule.is_upper) == (bound.quantity.op, bound.is_upper)
        require(fits, "the rule does not fit the bound")
        last = quantity.args[-1] if quantity.args else ZERO
        values = {"V": self.get_potential(argument, {}), "N": last, **argument.constants}
        value = make_term(rule.value, **values)
        if model.samples is not None:
            require(quantity != EXPECTED_TIME, "no rule bounds E(T) with sampled estimates")
            error = self.get_sampling_error(last)
            value = make_term("a + b" if rule.is_upper else "a - b", a=value, b=error)
        sides = [make_condition(rule.side_condition, **values), *[is_natural(last)] * is_final]
        return conjoin(*sides, Node(bound.relation, (value, bound.limit)))


def _is_same_process(lemma: Model, model: Model) -> bool:
    """Whether `lemma` is `model` with an adversary in place of any samples."""
    return lemma == replace(
        model, ints=lemma.ints, reals=lemma.reals, assume=lemma.assume, samples=None
    )
