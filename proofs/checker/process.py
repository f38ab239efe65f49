"""One generation of a model as formulas: its states, its mutations and its selection.

A mutation is described by how many bits it flips in each *pool*. A block has two pools, its zeros
(`set`) and its ones (`clear`). A prefix has its leading ones and its first zero; the bits after
those are in no pool.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from proofs.checker.models import ONE, TRUE, ZERO, Model
from proofs.checker.parser import parse
from proofs.checker.syntax import Expr, Node, substitute

type State = Mapping[str, Expr]  # a value for each state variable


class Move(NamedTuple):
    """`weight` times the number of ways to choose these counts among the flipped bits.

    If `is_exact`, it is 0 unless no other bit of any pool flips. `counts` follows `list_pools`.
    """

    weight: Expr
    counts: tuple[Expr, ...]
    is_exact: bool = True


def make_term(template: str, **values: Expr) -> Expr:
    return substitute(parse(template, values), values)


def make_condition(template: str, **values: Expr) -> Expr:
    return substitute(parse(template, values, condition=True), values)


def join(op: str, parts: Iterable[Expr]) -> Expr:
    """`and`, `or`, `+` or `*` of any number of parts."""
    empty: Mapping[str, Expr] = {"and": TRUE, "or": negate(TRUE), "+": ZERO, "*": ONE}
    args = tuple(parts)
    return Node(op, args) if len(args) > 1 else args[0] if args else empty[op]


def conjoin(*parts: Expr) -> Expr:
    return join("and", parts)


def disjoin(*parts: Expr) -> Expr:
    return join("or", parts)


def negate(condition: Expr) -> Expr:
    return Node("not", (condition,))


def is_natural(term: Expr) -> Expr:
    return make_condition("k == floor(k) and k >= 0", k=term)


def list_parameter_conditions(model: Model) -> dict[str, Expr]:
    """What the parameters of a well-formed model satisfy, by key."""
    conditions = {
        "prefix" if model.is_prefix else "blocks": conjoin(
            *(is_natural(b.size) for b in model.blocks)
        ),
        "offspring": make_condition("k == floor(k) and k >= 1", k=model.offspring),
        "tolerance": make_condition("t >= 0", t=model.tolerance),
        "neutral": make_condition("0 <= p <= 1", p=model.neutral),
        "error": make_condition("t >= 0", t=model.error),
    }
    if model.mutation == "one-bit":
        conditions["mutation"] = make_condition("n >= 1", n=model.length)
    else:
        conditions["rate"] = make_condition("0 <= p <= 1", p=model.rate)
    if model.samples is not None:
        conditions["samples"] = make_condition("k == floor(k) and k >= 1", k=model.samples)
    return conditions


def list_state_conditions(model: Model) -> dict[str, Expr]:
    """What holds at each state of a well-formed model, feasible or not, by key."""
    fitness = "f == f" if model.samples is None else "-1 <= f <= 1"
    infeasible = negate(model.feasible)
    return {
        "feasible": disjoin(infeasible, model.feasible),
        "goal": disjoin(infeasible, model.goal, negate(model.goal)),
        "fitness": disjoin(infeasible, make_condition(fitness, f=model.fitness)),
    }


def list_ranges(model: Model, state: State) -> list[Expr]:
    return [make_condition("0 <= x <= n", x=state[x], n=size) for x, size in model.blocks]


def is_reachable(model: Model, state: State) -> Expr:
    """True of every state that one mutation of the parent can give."""
    if model.mutation != "one-bit" or model.is_prefix:
        return TRUE
    distance = join("+", (make_term("abs(y - x)", x=x, y=y) for x, y in state.items()))
    return make_condition("d == 1", d=distance)


def _compare_gain(template: str, model: Model, state: State) -> Expr:
    gain = make_term("g - f", f=model.fitness, g=substitute(model.fitness, state))
    return make_condition(template, gain=gain, t=model.tolerance, d=model.error, p=model.neutral)


def is_accepted(model: Model, state: State) -> Expr:
    """The offspring replaces the parent, whatever the adversary and the coin for neutral moves."""
    template = "(p == 1 and gain >= 2*d - t) or (d > 0 and gain >= t + 2*d) or gain > t + 2*d"
    return conjoin(substitute(model.feasible, state), _compare_gain(template, model, state))


def is_rejected(model: Model, state: State) -> Expr:
    """The offspring does not replace the parent, whatever the adversary and the coin."""
    template = "(p == 0 and gain <= t - 2*d) or (d > 0 and gain <= -t - 2*d) or gain < -t - 2*d"
    return disjoin(negate(substitute(model.feasible, state)), _compare_gain(template, model, state))


def list_pools(model: Model) -> list[Expr]:
    """The sizes of the pools: `set`, then `clear`, for each state variable."""
    zeros = "min(1, n - x)" if model.is_prefix else "n - x"
    return [pool for x, size in model.blocks for pool in (make_term(zeros, n=size, x=x), x)]


def apply_flips(model: Model, flips: Sequence[Expr], fresh: State) -> tuple[State, list[Expr]]:
    """The offspring after these flips by pool, and all that is then known of it and of them.

    A prefix does not determine its offspring, which is then the state `fresh`.
    """
    pools = zip(flips, list_pools(model), strict=True)
    known = [make_condition("0 <= k <= size", k=k, size=size) for k, size in pools]
    if model.mutation == "one-bit":
        known.append(make_condition("k <= 1" if model.is_prefix else "k == 1", k=join("+", flips)))
    if not model.is_prefix:
        changes = zip(model.state_variables, flips[::2], flips[1::2], strict=True)
        return {x: make_term("x + a - b", x=x, a=a, b=b) for x, a, b in changes}, known
    [(x, y)], (a, b) = fresh.items(), flips
    template = (
        "(b >= 1 and y < x) or (b == 0 and a == 0 and y == x) or (b == 0 and a == 1 and y > x)"
    )
    return fresh, [*known, *list_ranges(model, fresh), make_condition(template, x=x, y=y, a=a, b=b)]


def _count_subsets(sizes: Sequence[Expr], counts: Sequence[Expr]) -> Expr:
    """The product of binomial(size, count), with the common cases spelt out for the prover."""
    general = "if(k == n, 1, binomial(n, k))"
    template = f"if(k == 0, 1, if(k == 1, n, if(k == 2, n*(n - 1)/2, {general})))"
    return join("*", (make_term(template, n=n, k=k) for n, k in zip(sizes, counts, strict=True)))


def evaluate_move(move: Move, flips: Sequence[Expr]) -> Expr:
    """The value of the move at a mutation with these flips by pool."""
    if not move.is_exact:
        return Node("*", (move.weight, _count_subsets(flips, move.counts)))
    matches = (Node("==", pair) for pair in zip(flips, move.counts, strict=True))
    return Node("if", (conjoin(*matches), move.weight, Fraction(0)))


def get_move_mean(model: Model, move: Move) -> Expr:
    """The mean of the move with weight 1, if its counts are natural and not all 0.

    For an exact move, this is its probability.
    """
    pools, k = list_pools(model), join("+", move.counts)
    ways = _count_subsets(pools, move.counts)
    if model.mutation == "one-bit":
        return make_term("if(k == 1, ways/n, 0)", k=k, ways=ways, n=model.length)
    template = "if(ways == 0, 0, ways*p^k*(1 - p)^(n - k))" if move.is_exact else "ways*p^k"
    return make_term(template, ways=ways, p=model.rate, k=k, n=join("+", pools))
