"""Proposes the functions and the constants for existential asymptotic terms."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import ceil, floor

from proofs.asymptotics.cases import Case, ObligationSearch
from proofs.asymptotics.derivation import NoProofError
from proofs.checker.asymptotics import AsymptoticTerm, Comparison, Obligation
from proofs.checker.models import ONE
from proofs.checker.polynomial import Poly, to_poly
from proofs.checker.process import join, make_term
from proofs.checker.syntax import BINDERS, Expr, Node, get_free_names, iter_subterms, substitute
from proofs.language.terms import poly_to_expr, rational_to_expr
from proofs.numeric.evaluate import enclose_value, evaluate_rational
from proofs.search.budget import Budget

type Choices = dict[str, Expr]

_GUESSED_CONSTANTS = frozendict(c=make_term("1/100"), C=make_term("100"))
# Members of each class, the most neutral first: f, then its constants.
_MEMBERS = frozendict(
    O=(("0", "1"), ("g", "1"), ("-g", "1"), ("100*g", "100"), ("-100*g", "100")),
    Omega=(("g", "1"), ("g/100", "1/100"), ("n*g", "1"), ("exp(n)*g", "1")),
    Theta=(("g", "1", "1"), ("100*g", "100", "100"), ("g/100", "1/100", "1/100")),
    o=(("0",), ("g/log(log(n))",), ("-g/log(log(n))",)),
    omega=(("log(log(n))*g",), ("n*g",), ("exp(n)*g",)),
)


def list_members(term: AsymptoticTerm, variable: str) -> list[Choices]:
    names, size = (term.name, *term.constants.values()), Node("abs", (term.argument,))
    return [
        {name: make_term(text, g=size, n=variable) for name, text in zip(names, texts, strict=True)}
        for texts in _MEMBERS[term.kind]
    ]


def iter_member_combinations(terms: Sequence[AsymptoticTerm], variable: str) -> Iterator[Choices]:
    options = (enumerate(list_members(term, variable)) for term in terms[:4])
    others = {x: y for term in terms[4:] for x, y in list_members(term, variable)[0].items()}
    for combination in sorted(product(*options), key=lambda x: sum(rank for rank, _ in x)):
        yield others | {x: y for _, member in combination for x, y in member.items()}


def solve_for(name: str, expr: Expr, value: Expr) -> Expr | None:
    """Solve expr == value for `name`, which occurs once in `expr`."""
    if not isinstance(expr, Node):
        return value
    index = next(i for i, x in enumerate(expr.args) if name in get_free_names(x))
    others = expr.args[:index] + expr.args[index + 1 :]
    inverses = {
        "+": ["y - a"] * len(expr.args),
        "*": ["y/a"] * len(expr.args),
        "neg": ["-y"],
        "/": ["y*a", "a/y"],
        "^": ["y^(1/a)", "log(y)/log(a)"],
        "exp": ["log(y)"],
        "sqrt": ["y^2"],
        "log": ["a^y", "a^(1/y)"] if others else ["exp(y)"],
        "abs": ["y"],
    }
    if expr.op not in inverses:
        return None
    other = join("+" if expr.op == "+" else "*", others)
    return solve_for(name, expr.args[index], make_term(inverses[expr.op][index], y=value, a=other))


class WitnessSearch:
    """Chooses the right side of `comparison`. `setting` has the hypotheses of its left side."""

    def __init__(self, comparison: Comparison, setting: Obligation, budget: Budget):
        self.comparison, self.variable = comparison, setting.variable
        self.search = ObligationSearch(setting, budget)

    def iter_choices(self) -> Iterator[Choices]:
        """One term is solved for, while each other one is a simple member of its class."""
        condition, _, terms = self.comparison
        if not isinstance(condition, Node) or not terms:
            yield {}
            return
        left, right = condition.args
        for term in terms:
            others = [x for x in terms if x is not term]
            fixed = next(iter_member_combinations(others, self.variable))
            if (solution := solve_for(term.name, substitute(right, fixed), left)) is not None:
                for choices in self._iter_term_choices(term, solution, condition.op):
                    yield fixed | choices
        if condition.op != "==":
            yield from iter_member_combinations(terms, self.variable)

    def _iter_term_choices(
        self, term: AsymptoticTerm, solution: Expr, op: str
    ) -> Iterator[Choices]:
        names = {"f": solution, "g": Node("abs", (term.argument,)), "n": self.variable}
        ratio = make_term("f/g", **names)
        if not term.constants:
            strict = ("f + g/n", "f - g/n") if term.kind == "o" else ("f/2", "2*f")
            for text in ("f",) if op in ("==", "<=", ">=") else strict:
                yield {term.name: make_term(text, **names)}
        elif op == "==":
            values = {x: self._find_constant(ratio, term.kind, x) for x in term.constants}
            constants = {term.constants[x]: c for x, c in values.items() if c is not None}
            if len(constants) == len(values):
                yield {term.name: solution, **constants}
            elif any(isinstance(x, Node) and x.op in BINDERS for x in iter_subterms(solution)):
                guesses = {name: _GUESSED_CONSTANTS[x] for x, name in term.constants.items()}
                yield {term.name: solution, **guesses, **constants}
        else:
            sides = (-1, 1) if op.startswith("<") else (1, -1)
            for side in sides:
                sign = -side if term.kind == "O" else 1
                role = "C" if term.kind == "O" or side < 0 else "c"
                signed = ratio if sign > 0 else Node("neg", (ratio,))
                if (constant := self._find_constant(signed, "Theta", role)) is not None:
                    text = "c*g" if sign > 0 else "-c*g"
                    member = make_term(text, c=constant, g=names["g"])
                    yield {term.name: member, **dict.fromkeys(term.constants.values(), constant)}

    def _find_constant(self, ratio: Expr, kind: str, role: str) -> Expr | None:
        """Return c < liminf ratio or C > limsup ratio; for the class O, C > limsup |ratio|."""
        constants: dict[Expr, None] = {}

        def find_in_case(case: Case) -> None:
            value = case.evaluate_term(ratio)
            if role == "c":
                constant = _choose_lower_constant(case, _find_limit_bound(case, value, 1))
            else:
                limits = [
                    _find_limit_bound(case, value * x, -1) for x in (1, -1)[: 1 + (kind == "O")]
                ]
                constant = _choose_upper_constant(case, limits)
            constants[case.restrict_to_case(constant)] = None

        if not self.search.run_in_each_case(find_in_case):
            return None
        if len(constants) > 1:
            if not get_free_names(Node("+", tuple(constants))):
                return (min if role == "c" else max)(constants, key=evaluate_rational)
            return Node("min" if role == "c" else "max", tuple(constants))
        return next(iter(constants), ONE)


def _find_limit_bound(case: Case, p: Poly, side: int) -> Poly | None:
    limit: Poly | None = p
    for prover in reversed(case.provers):
        limit = limit if limit is None else prover.find_limit_bound(limit, side)
    return limit


def _enclose_constant(p: Poly) -> tuple[Fraction, Fraction] | None:
    expr = poly_to_expr(p)
    return None if get_free_names(expr) else enclose_value(expr)


def _choose_lower_constant(case: Case, limit: Poly | None) -> Expr:
    if limit is None:
        return ONE
    if case.derivation.get_sign(limit) <= 0:
        raise NoProofError("the quotient has no positive lower bound")
    if not (enclosure := _enclose_constant(limit)):
        return poly_to_expr(limit * Fraction(1, 2))
    low = enclosure[0]
    return rational_to_expr(Fraction(ceil(low) - 1) if low > 1 else Fraction(1, floor(1 / low) + 1))


def _choose_upper_constant(case: Case, limits: Sequence[Poly | None]) -> Expr:
    total = to_poly(1)
    for limit in limits:
        if limit is None:
            continue
        if enclosure := _enclose_constant(limit):
            total += max(0, floor(enclosure[1]))
        elif not case.derivation.prove(-limit):
            total += limit if case.derivation.prove(limit) else limit * limit
    return poly_to_expr(total)
