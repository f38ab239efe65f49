"""Syntax trees as SMT-LIB terms, with the auxiliary definitions that they need.

A solver's own division and powers are total, so each term comes with the condition under which it
is defined, and a comparison counts only under the conditions of both sides.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Never, override

from proofs.checker.claims import Claim
from proofs.checker.errors import InputError
from proofs.checker.limits import evaluate_small_rational
from proofs.checker.syntax import Expr, Node, substitute
from proofs.export.smt2.formulas import (
    Term,
    Truth,
    conjoin,
    disjoin,
    format_integrality,
    format_number,
    format_symbol,
    join_operands,
    make_term,
)
from proofs.export.smt2.library import (
    make_power_facts,
)
from proofs.language.interpreter import Interpreter
from proofs.language.operators import OPERATORS

_MAX_PLAIN_POWER = 8
_MAX_ROOT_ORDER = 12
_MAX_PLAIN_LENGTH = 40
_DESCRIPTIONS = frozendict(
    inf="a range up to `inf`, as in an infinite sum or a Geometric or Poisson variable",
    integral="an integral",
    eventually="a claim about all sufficiently large values",
)

type _DefineFold = Callable[[str, str, str, str], str]


class TermWriter(Interpreter[Term, Truth]):
    def __init__(self, claim: Claim, recursive_powers: bool):
        self.ints, self.recursive_powers = set(claim.ints), recursive_powers
        self.lines: list[str] = []
        self.facts: list[str] = []  # true of all values; they only help the solver
        self.exponents: list[str] = []
        self._indices: list[tuple[str, str]] = []  # of the enclosing sums: name and symbol
        self._names: dict[tuple[str, int], str] = {}

    @override
    def visit_comparison(self, node: Node) -> Truth:
        a, b = self.evaluate_arguments(node)
        relation = f"({OPERATORS[node.op].smt} {a.value} {b.value})"
        return Truth(*(conjoin([a.defined, b.defined, x]) for x in (relation, f"(not {relation})")))

    @override
    def visit_connective(self, node: Node) -> Truth:
        parts = [self.evaluate_condition(x) for x in node.args]
        trues, falses = [x.true for x in parts], [x.false for x in parts]
        if node.op == "and":
            return Truth(conjoin(trues), disjoin(falses))
        return Truth(disjoin(trues), conjoin(falses))

    @override
    def visit_not(self, node: Node) -> Truth:
        true, false = self.evaluate_condition(node.args[0])
        return Truth(false, true)

    @override
    def evaluate_term(self, expr: Expr) -> Term:
        if (number := evaluate_small_rational(expr)) is not None:
            return self.visit_number(number)
        value, defined, is_integer = super().evaluate_term(expr)
        if isinstance(expr, str):
            return Term(value, defined, is_integer)
        return Term(self._abbreviate(value), self._abbreviate(defined, "Bool"), is_integer)

    @override
    def visit_name(self, name: str) -> Term:
        index = dict(self._indices).get(name)
        if index or name in self.ints:
            return Term(f"(to_real {index or format_symbol(name)})", is_integer=True)
        return Term(format_symbol(name))

    @override
    def visit_number(self, number: Fraction) -> Term:
        return Term(format_number(number), is_integer=number.denominator == 1)

    @override
    def visit_constant(self, node: Node) -> Term:
        return Term(OPERATORS[node.op].smt or self._write_exp("1.0"))

    def _apply_function(self, name: str, node: Node) -> Term:
        """Apply a total function that maps integers to integers."""
        parts = self.evaluate_arguments(node)
        value = f"({name} {' '.join(x.value for x in parts)})"
        return make_term(value, parts, is_integer=all(x.is_integer for x in parts))

    @override
    def visit_add(self, node: Node) -> Term:
        return self._apply_function("+", node)

    @override
    def visit_multiply(self, node: Node) -> Term:
        return self._apply_function("*", node)

    @override
    def visit_negate(self, node: Node) -> Term:
        return self._apply_function("-", node)

    @override
    def visit_abs(self, node: Node) -> Term:
        return self._apply_function("ec.abs", node)

    @override
    def visit_round(self, node: Node) -> Term:
        return self._apply_function(OPERATORS[node.op].smt, node)._replace(is_integer=True)

    @override
    def visit_divide(self, node: Node) -> Term:
        a, b = parts = self.evaluate_arguments(node)
        return make_term(f"(/ {a.value} {b.value})", parts, f"(not (= {b.value} 0.0))")

    @override
    def visit_extremum(self, node: Node) -> Term:
        parts = self.evaluate_arguments(node)
        value = parts[0].value
        for other in parts[1:]:
            value = self._abbreviate(f"({OPERATORS[node.op].smt} {value} {other.value})")
        return make_term(value, parts, is_integer=all(x.is_integer for x in parts))

    @override
    def visit_exp(self, node: Node) -> Term:
        x = self.evaluate_term(node.args[0])
        return Term(self._write_exp(x.value), x.defined)

    @override
    def visit_log(self, node: Node) -> Term:
        parts = self.evaluate_arguments(node)
        logs = [self._write_log(x.value) for x in parts]
        domain = [f"(> {x.value} 0.0)" for x in parts]
        domain += [f"(not (= {base.value} 1.0))" for base in parts[1:]]
        return make_term(join_operands("/", logs, ""), parts, *domain)

    @override
    def visit_sqrt(self, node: Node) -> Term:
        return self.visit_power(Node("^", (node.args[0], Fraction(1, 2))))

    @override
    def visit_power(self, node: Node) -> Term:
        base, exponent = parts = self.evaluate_arguments(node)
        value, domain, is_integer = self._write_power(
            base, exponent, evaluate_small_rational(node.args[1])
        )
        return make_term(value, parts, domain, is_integer=is_integer)

    def _apply_counting_function(self, node: Node) -> Term:
        """Its arguments are integers, of which the first is not negative."""
        parts = self.evaluate_arguments(node)
        value = f"({OPERATORS[node.op].smt} {' '.join(f'(to_int {x.value})' for x in parts)})"
        domain = *map(format_integrality, parts), f"(>= {parts[0].value} 0.0)"
        return make_term(value, parts, *domain, is_integer=True)

    @override
    def visit_factorial(self, node: Node) -> Term:
        return self._apply_counting_function(node)

    @override
    def visit_binomial(self, node: Node) -> Term:
        return self._apply_counting_function(node)

    @override
    def visit_harmonic(self, node: Node) -> Term:
        return self._apply_counting_function(node)._replace(is_integer=False)

    @override
    def visit_if(self, node: Node) -> Term:
        true, false = (self._abbreviate(x, "Bool") for x in self.evaluate_condition(node.args[0]))
        a, b = map(self.evaluate_term, node.args[1:])
        defined = disjoin([conjoin([true, a.defined]), conjoin([false, b.defined])])
        return Term(f"(ite {true} {a.value} {b.value})", defined, a.is_integer and b.is_integer)

    def _write_power(self, base: Term, exponent: Term, k: Fraction | None) -> Term:
        x, y = base.value, exponent.value
        if k is not None and k.denominator == 1:
            if k < 0:
                return Term(
                    f"(/ 1.0 {self._write_natural_power(x, -k.numerator)})", f"(not (= {x} 0.0))"
                )
            return Term(self._write_natural_power(x, k.numerator), is_integer=base.is_integer)
        if k is not None and k.denominator <= _MAX_ROOT_ORDER and not self._indices:
            value = self._write_natural_power(
                self._declare_root(x, k.denominator), abs(k.numerator)
            )
            return (
                Term(value, f"(>= {x} 0.0)") if k > 0 else Term(f"(/ 1.0 {value})", f"(> {x} 0.0)")
            )
        defined = f"(ite (= {x} 0.0) (>= {y} 0.0) (or (> {x} 0.0) {format_integrality(exponent)}))"
        if exponent.is_integer and self.recursive_powers:
            value = f"(ec.whole-power {x} (to_int {y}))"
            self._add_facts(make_power_facts(value, x, y))
        else:
            self._write_exp(self._abbreviate(f"(* {y} {self._write_log(f'(ec.abs {x})')})"))
            value = f"(ec.power {x} {y})"
        return Term(value, defined)

    def _write_natural_power(self, x: str, k: int) -> str:
        if k <= _MAX_PLAIN_POWER:
            return "1.0" if k == 0 else x if k == 1 else f"(* {' '.join([x] * k)})"
        factors = []
        for bit in range(k.bit_length()):
            factors += [x] * (k >> bit & 1)
            x = self._abbreviate(f"(* {x} {x})", always=True)
        return join_operands("*", factors, "1.0")

    def _declare_root(self, x: str, order: int) -> str:
        if (key := (f"root {order} {x}", 0)) not in self._names:
            root = self._names[key] = f"root{len(self._names)}"
            self.lines.append(f"(declare-const {root} Real)")
            meaning = f"(and (>= {root} 0.0) (= {self._write_natural_power(root, order)} {x}))"
            self.lines.append(f"(assert (=> (>= {x} 0.0) {meaning}))")
        return self._names[key]

    def _write_exp(self, x: str) -> str:
        if not self._indices and x not in self.exponents:
            self.exponents.append(x)
        return f"(ec.exp {x})"

    def _write_log(self, x: str) -> str:
        value = f"(ec.log {x})"
        self._add_facts([f"(=> (> {x} 0.0) (= {self._write_exp(value)} {x}))"])
        return value

    def _add_facts(self, facts: list[str]) -> None:
        self.facts += [x for x in facts if not self._indices and x not in self.facts]

    @override
    def visit_element(self, node: Node) -> Term:
        index = self.evaluate_term(node.args[1])
        return Term(f"({format_symbol(str(node.args[0]))} {index.value})", index.defined)

    @override
    def visit_series(self, node: Node) -> Term:
        op = OPERATORS[node.op].smt
        with self._bind_range(*node.args[:3]) as (define_fold, _, limits):
            term = self.evaluate_term(node.args[3])
            value = define_fold("Real", op, "0.0" if op == "+" else "1.0", term.value)
            each = define_fold("Bool", "and", "true", term.defined)
        return Term(value, conjoin([limits, each]), term.is_integer)

    @override
    def visit_maximum(self, node: Node) -> Term:
        index, low, high, body = node.args
        first_term = self.evaluate_term(substitute(body, {str(index): low}))
        with self._bind_range(index, low, high) as (define_fold, is_nonempty, limits):
            term = self.evaluate_term(body)
            value = define_fold("Real", OPERATORS[node.op].smt, first_term.value, term.value)
            each = define_fold("Bool", "and", "true", term.defined)
        return Term(value, conjoin([limits, is_nonempty, each]), term.is_integer)

    @override
    def visit_all(self, node: Node) -> Truth:
        with self._bind_range(*node.args[:3]) as (define_fold, _, limits):
            truth = self.evaluate_condition(node.args[3])
            true = define_fold("Bool", "and", "true", truth.true)
            defined = define_fold("Bool", "and", "true", disjoin(list(truth)))
        return Truth(conjoin([limits, true]), conjoin([limits, defined, f"(not {true})"]))

    @override
    def visit_success_probability(self, node: Node) -> Term:
        index, count, trial_count, body = node.args
        k, n = self.evaluate_term(count), self.evaluate_term(trial_count)
        outer = "".join(f"{x} " for _, x in self._indices)
        with self._bind_range(index, Fraction(1), trial_count) as (define_fold, _, limits):
            p, i = self.evaluate_term(body), self._indices[-1][1]
            each = define_fold("Bool", "and", "true", p.defined)
            name = f"successes{len(self.lines)}"
            failure, success = (f"({name} {outer}(- {i} 1) {j})" for j in ("j", "(- j 1)"))
            self.lines.append(
                f"(define-fun-rec {name} ({self._format_parameters()} (j Int)) Real (ite (< {i} 1)"
                f" (ite (= j 0) 1.0 0.0)"
                f" (+ (* (- 1.0 {p.value}) {failure}) (* {p.value} {success}))))"
            )
        value = f"({name} {outer}(to_int {n.value}) (to_int {k.value}))"
        return make_term(value, [k], limits, each, format_integrality(k))

    @contextmanager
    def _bind_range(self, *header: Expr) -> Iterator[tuple[_DefineFold, str, str]]:
        """Yield a function that defines a fold over the range, by recursion on its upper limit.

        The other two results say that the range is not empty, and that its limits are integers.
        """
        index, low, high = header
        first, last = ends = self.evaluate_term(low), self.evaluate_term(high)
        outer, k = "".join(f"{x} " for _, x in self._indices), f"k{len(self._indices)}"

        def define_fold(sort: str, op: str, empty: str, step: str) -> str:
            if step == "true":
                return step
            name = f"series{len(self.lines)}"
            self.lines.append(
                f"(define-fun-rec {name} ({self._format_parameters()}) {sort}"
                f" (ite (< (to_real {k}) {first.value}) {empty}"
                f" ({op} {step} ({name} {outer}(- {k} 1)))))"
            )
            return f"({name} {outer}(to_int {last.value}))"

        limits = conjoin([first.defined, last.defined, *map(format_integrality, ends)])
        self._indices.append((str(index), k))
        yield define_fold, f"(<= {first.value} {last.value})", limits
        self._indices.pop()

    @override
    def visit_opaque(self, node: Node) -> Never:
        raise InputError(f"SMT-LIB cannot express {_DESCRIPTIONS.get(node.op, f'`{node.op}`')}.")

    visit_integral = visit_atom = visit_opaque

    def _format_parameters(self) -> str:
        return " ".join(f"({x} Int)" for _, x in self._indices)

    def _abbreviate(self, formula: str, sort: str = "Real", always: bool = False) -> str:
        """Give a long formula a name, so that the problem grows no faster than the claim."""
        if len(formula) <= _MAX_PLAIN_LENGTH and not always:
            return formula
        if (key := (formula, len(self._indices))) not in self._names:
            name = f"t{len(self._names)}"
            self.lines.append(f"(define-fun {name} ({self._format_parameters()}) {sort} {formula})")
            indices = " ".join(x for _, x in self._indices)
            self._names[key] = f"({name} {indices})" if indices else name
        return self._names[key]
