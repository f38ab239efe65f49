"""Rewrites a sum whose term has a binomial coefficient as a multiple of an expectation."""

from fractions import Fraction

from proofs.checker.axioms import LemmaValue
from proofs.checker.normal_form import exp, log
from proofs.checker.polynomial import ONE, Atom, Poly, memoize, sum_polys
from proofs.checker.semantics import bind_term_names
from proofs.checker.syntax import Expr, Node, iter_subterms
from proofs.language.expectations import match_expectation
from proofs.language.poly_structure import get_atoms_of_kind, make_term, split_linear
from proofs.search.binders.ranges import enter_binder
from proofs.search.binders.sequence_values import compose_sequence, get_sequence, make_sequence
from proofs.search.context import Context
from proofs.search.distributions.estimates import Instance, find_library_instance
from proofs.search.distributions.planning import Planner
from proofs.search.distributions.terms import group_by_index

_COMPLEMENT_POWER = Node("^", (Node("+", (Fraction(1), Node("neg", ("p",)))), Node("neg", ("n",))))


@memoize
def get_binomial_sums(p: Poly) -> tuple[tuple[Atom, Node], ...]:
    """The sums in p whose term has binomial(n, index), each with that coefficient."""
    found = {}
    for x in get_atoms_of_kind(p, ("Sum",)):
        for node in () if match_expectation(x) else iter_subterms(x.label):
            match node:
                case Node("binomial", (str(size), "#0")) if size.startswith("$"):
                    found[x] = node
    return tuple(found.items())


def find_weighted_sum_instance(ctx: Context, x: Atom, coefficient: Node) -> Instance | None:
    """For the term binomial(n, k)*z^k*g(k), the success probability is z/(1 + z)."""
    inside, t = enter_binder(ctx, x)
    planner, names = Planner(inside), bind_term_names(x, t.poly)
    low, high, n = *x.args[:2], names[str(coefficient.args[0])]
    rest = planner.evaluate(_replace_by_one(x.label, coefficient), names)
    if not rest:
        return None
    exponents = (log(make_term((y,))) for y in next(iter(rest)) if y[0].kind == "exp")
    rate = sum_polys(form[0] for y in exponents if (form := split_linear(y, t)))
    p = planner.divide(exp(rate), 1 + exp(rate))
    term = rest * exp(-rate * t.poly) * planner.evaluate(_COMPLEMENT_POWER, {"p": p, "n": n})
    groups = group_by_index(term, t)
    factor, weight = next(iter(groups.items())) if len(groups) == 1 else (term, ONE)
    limits = [text for text, gap in (("k >= a", low), ("k <= b", n - high)) if gap]
    template = f"if({' and '.join(limits)}, f[k], 0)" if limits else "f[k]"
    f = compose_sequence(template, a=low, b=high, f=make_sequence(factor, t))
    values: dict[str, LemmaValue] = {
        "n": n,
        "p": p,
        "a": low,
        "b": high,
        "u": weight,
        "f": f,
        "g": get_sequence(x),
    }
    return find_library_instance(ctx, "binomial-weighted-sum", values)


def _replace_by_one(expr: Expr, part: Node) -> Expr:
    if not isinstance(expr, Node) or expr == part:
        return Fraction(1) if expr == part else expr
    return Node(expr.op, tuple(_replace_by_one(x, part) for x in expr.args))
