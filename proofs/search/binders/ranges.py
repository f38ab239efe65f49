"""The case in which a new variable lies in the range of a binder."""

from itertools import count

from proofs.checker.normal_form import get_binder_type, make_variable
from proofs.checker.polynomial import Atom, Poly
from proofs.checker.semantics import get_index_range
from proofs.checker.signs import NONNEGATIVE
from proofs.search.context import Context


def make_fresh_variable(
    ctx: Context, is_integer: bool = False, besides: Atom | None = None
) -> Atom:
    taken = {x.label for x in (*ctx.variables, besides) if x} | {*ctx.search.sequences}
    names = (letter + "_" * length for length in count() for letter in "tsuvwyz")
    return make_variable(next(name for name in names if name not in taken), is_integer)


def get_range_case(ctx: Context, t: Atom, low: Poly, high: Poly | None) -> Context:
    """The case low <= t <= high, with what `ctx` has proved so far. None stands for infinity."""
    if (key := (t, low, high)) not in ctx.children:
        distances = [t.poly - low, *([] if high is None else [high - t.poly])]
        inside = Context(ctx.search, ctx, [(p, NONNEGATIVE) for p in distances])
        inside.variables += (t,)
        inside.induction_depth += 1
        ctx.children[key] = inside
    ctx.children[key].inherit_facts()
    return ctx.children[key]


def enter_binder(ctx: Context, x: Atom) -> tuple[Context, Atom]:
    """The case in which a new variable lies in the range of x, and that variable."""
    t = make_fresh_variable(ctx, is_integer=get_binder_type(x.kind) == "integer")
    return get_range_case(ctx, t, *get_index_range(x)), t
