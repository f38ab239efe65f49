"""The normal form and the table of signs, against direct evaluation."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs.checker.axioms import add_exp_bound, add_substitution
from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import (
    clear_denominators,
    differentiate,
    get_domain_conditions,
    is_zero,
    log,
    substitute_atom,
)
from proofs.checker.parser import parse
from proofs.checker.polynomial import get_atoms, to_poly
from proofs.checker.rules import RULES, make_variables
from proofs.checker.semantics import SymbolicEvaluator, UncheckedSeriesError, UndefinedError
from proofs.checker.signs import MIRROR, POSITIVE, SIGNS, SQUARE, TIMES, SignTable, UnknownSignError
from proofs.checker.syntax import Node
from proofs.language.terms import poly_to_expr
from proofs.numeric.evaluate import (
    PrecisionError,
    UndefinedTermError,
    determine_sign,
    enclose_value,
)
from tests.proofs.checker.builders import make_claim, make_poly

NAMES = make_variables(make_claim("n + x + y > 0"))
SHAPES = [
    *("@ + @", "@ - @", "@*@", "@/@", "@^2", "@^3", "@^-1", "@^(1/2)", "@^(3/2)", "@^n", "@^x"),
    *("exp(@)", "log(@)", "log(@, @)", "sqrt(@)", "abs(@)", "floor(@)", "ceil(@)", "@^17"),
    *("min(@, @)", "max(@, @)", "factorial(n)*@", "harmonic(n + 1) + @", "binomial(n + 1, 2)*@"),
    *("sum(k, 0, n, k*@)", "prod(k, n, 2, k + @)", "sum(k, 1, 2, @^k)"),
    *("if(@ > 1, @, @)", "if(@ < 0 or not @ != 1, 2, @)", "a[floor(@)]", "a[n + 1]*@"),
    *("maximum(k, 0, n, k*@)", "minimum(k, 1, 2, a[k]*@)", "sum(k, 0, n, if(k > @, a[k], 1))"),
    *("if(all(k, 0, n, a[k] < @), 1, 2)", "if(all(k, 0, 1, @/k > 0), 1, 2)"),
]
LEAVES = ["x", "y", "n", "x", "y", "0", "1", "2", "-1", "2/3", "12", "e", "pi", "x + 1", "x - y"]
VALUES = [Fraction(x) for x in ("0", "1", "-1", "2", "1/2", "-3/2", "7/3")]


def get_sign_bit(number):
    return 1 << (number > 0) - (number < 0) + 1


def make_random_text(random, depth):
    if not depth or random.random() < 0.15:
        return random.choice(LEAVES)
    first, *rest = random.choice(SHAPES).split("@")
    return first + "".join(f"({make_random_text(random, depth - 1)}){piece}" for piece in rest)


class PointEvaluator:
    """A table that learns each sign that it is asked for from one point."""

    def __init__(self, random):
        self.table = SignTable()
        self.point = {name: random.choice(VALUES) for name in "xy"}
        self.point["n"] = Fraction(random.randint(-2, 3))
        self.point["a"] = Node("list", tuple(random.choices(VALUES, k=3)))

    def get_signs(self, p):
        return get_sign_bit(determine_sign(poly_to_expr(p), self.point))

    def run_with_signs(self, action):
        while True:
            try:
                return action()
            except UnknownSignError as error:
                self.table.add(error.poly, self.get_signs(error.poly))
            except UncheckedSeriesError as error:
                self.get_signs(error.series.poly)
                self.table.define(error.series)

    def evaluate_term(self, expr):
        return self.run_with_signs(lambda: SymbolicEvaluator(self.table, NAMES).evaluate_term(expr))

    def check_facts(self):
        for key, bounds in self.table.facts.items():
            assert all(self.get_signs(key - c) & signs for c, signs in bounds)


def check_value(random):
    evaluator, expr = (
        PointEvaluator(random),
        parse(make_random_text(random, 3), NAMES, sequences=["a"]),
    )
    try:
        p = evaluator.evaluate_term(expr)
    except UndefinedError, UndefinedTermError:
        with pytest.raises(UndefinedTermError):
            enclose_value(expr, evaluator.point)
        return
    low, high = enclose_value(expr, evaluator.point)
    other_low, other_high = enclose_value(poly_to_expr(p), evaluator.point)
    assert low <= other_high and other_low <= high
    assert all(evaluator.get_signs(part) == POSITIVE for part in get_domain_conditions(p))
    assert evaluator.table.get_signs(p) & evaluator.get_signs(p)
    evaluator.check_facts()


def check_axioms(random):
    evaluator = PointEvaluator(random)
    try:
        terms = [
            evaluator.evaluate_term(parse(make_random_text(random, 2), NAMES, sequences=["a"]))
            for _ in range(2)
        ]
    except UndefinedTermError:
        return
    terms += [x.poly for p in terms for x in sorted(get_atoms(p))] + [NAMES["n"], to_poly(2)]
    for name in NAMES:
        evaluator.table.add(NAMES[name] - evaluator.point[name], SIGNS["=="])
    name = random.choice("nxy")
    add_exp_bound(evaluator.table, random.choice(terms), random.choice([1, 3]))
    add_substitution(evaluator.table, terms[0], NAMES[name], to_poly(evaluator.point[name]))
    axioms = [RULES[name] for name in ("order", "round", "whole", "subst", "peel")]
    for (rule, count), _ in product([(x.check, len(x.parameters)) for x in axioms], range(3)):
        try:
            rule(evaluator.table, *random.choices(terms, k=count))
        except CertificateError:
            continue
    evaluator.check_facts()


@pytest.mark.parametrize(("check", "examples"), [(check_value, 300), (check_axioms, 60)])
def test_derived_facts_are_true_at_a_point(check, examples):
    decided = []

    @settings(max_examples=examples, derandomize=True, database=None, deadline=None)
    @given(st.randoms(use_true_random=True))
    def holds(random):
        try:
            check(random)
        except PrecisionError, CertificateError:
            return
        decided.append(True)

    holds()
    assert len(decided) > examples / 2


def test_sign_tables_match_arithmetic():
    numbers = [[x for x in (-2, 0, 3) if get_sign_bit(x) & signs] for signs in range(8)]
    for s, xs in enumerate(numbers):
        assert MIRROR[s] == sum({get_sign_bit(-x) for x in xs})
        assert SQUARE[s] == sum({get_sign_bit(x * x) for x in xs})
        assert TIMES[s] == [sum({get_sign_bit(x * y) for x in xs for y in ys}) for ys in numbers]
    for relation, signs in SIGNS.items():
        assert numbers[signs] == [x for x in (-2, 0, 3) if eval(f"{x} {relation} 0")]


@pytest.mark.parametrize("name", "nx")
def test_bound_implies_exactly_its_consequences(name):
    grid = [Fraction(i, 8 if name == "x" else 1) for i in range(-10, 11)]
    lines = [(a, Fraction(b, 2)) for a in (2, -1) for b in range(-2, 3)]
    for (a, b), signs in product(lines, (1, 2, 3, 4, 6)):
        table = SignTable().add(NAMES[name] * a + b, signs)
        fitting = [x for x in grid if get_sign_bit(a * x + b) & signs]
        for c, d in lines * bool(fitting):
            seen, told = (
                sum({get_sign_bit(c * x + d) for x in fitting}),
                table.get_signs(NAMES[name] * c + d),
            )
            assert told == seen or (name == "n" and told == seen | 2)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("p^(n - 1)", "exp(n*log(p))/p"),
        ("log(12*x/exp(y))", "2*log(2) + log(3) + log(x) - y"),
        ("log(1009*997/961)", "log(1009) + log(997) - 2*log(31)"),
        ("log(2*x + 2)", "log(2) + log(x + 1)"),
        ("sqrt(x + 1)*sqrt(x + 1)", "x + 1"),
        ("(x + 1)^(5/2)", "(x + 1)^2*sqrt(x + 1)"),
        ("2^(-3/2)", "sqrt(2)/4"),
        ("ceil(n + 1 + x/2)", "n + 1 + ceil(x/2)"),
        ("Sum(i, 1, n, i*x)", "Sum(j, 1, n, j*x)"),
        ("Sum(i, 1, n, Sum(j, 1, i, j))", "Sum(j, 1, n, Sum(j, 1, j, j))"),
    ],
)
def test_equal_terms_have_one_normal_form(left, right):
    assert make_poly(left) == make_poly(right)


def test_log_splits_off_positive_factors():
    assert log(make_poly("3*sqrt(x)*y/2")) == make_poly("log(3) + log(x)/2 + log(y) - log(2)")
    for text in ("0", "-2", "-exp(x)"):
        with pytest.raises(CertificateError, match="not positive"):
            log(make_poly(text))


def test_adding_fact_records_its_domain():
    assert (
        SignTable().add(make_poly("log(x) + 1/y"), POSITIVE).has_signs(make_poly("x*y"), POSITIVE)
    )


def test_unknown_sign_error_identifies_comparison():
    for text, comparison in (("x > 0", True), ("1/x > 0", False)):
        with pytest.raises(UnknownSignError) as error:
            SymbolicEvaluator(SignTable(), NAMES).evaluate_condition(make_claim(text).show)
        assert (error.value.poly, error.value.comparison) == (NAMES["x"], comparison)
    with pytest.raises(CertificateError, match="not a condition"):
        SymbolicEvaluator(SignTable(), NAMES).evaluate_condition("x")


@pytest.mark.parametrize(
    ("text", "cleared", "unit"),
    [
        ("1/x + sqrt(x + 1)", "1/x + sqrt(x + 1)", "1"),
        ("y + (x + 1)^(-3/2)", "y*(x + 1)^2 + sqrt(x + 1)", "(x + 1)^-2"),
        ("1/(x + 1) - 1/(x + 2)", "1", "1/((x + 1)*(x + 2))"),
    ],
)
def test_clear_denominators_returns_numerator_and_unit(text, cleared, unit):
    assert clear_denominators(make_poly(text)) == (make_poly(cleared), make_poly(unit))


def test_different_series_have_different_normal_forms():
    inner = ["i", "j", "i*j", "j*x", "j*y", "i^j", "j^i", "Sum(k, 1, j, i)", "Sum(k, 1, j, j)"]
    inner += ["Sum(k, 1, j, k)", "Sum(k, 1, i, k)", "Sum(k, j, 1, k)", "Prod(k, 1, j, k)"]
    outer = ["Sum(i, 1, n", "Sum(i, n, 1", "Sum(i, 0, n", "Prod(i, 1, n"]
    forms = {make_poly(f"{head}, Sum(j, 1, i, {term}))") for head in outer for term in inner}
    assert len(forms) == len(inner) * len(outer)


@pytest.mark.parametrize(
    ("f", "derivative"),
    [
        ("y*x^3 + floor(y)", "3*y*x^2"),
        ("sqrt(x) + 1/x", "1/(2*sqrt(x)) - 1/x^2"),
        ("x*log(x)^2", "log(x)^2 + 2*log(x)"),
        ("exp(-2*x^2)", "-4*x*exp(-2*x^2)"),
        ("x^x", "x^x*(1 + log(x))"),
        ("log(1 + x^2)", "2*x/(1 + x^2)"),
        ("x/(x + y)", "y/(x + y)^2"),
        ("(2*x + 1)^20", "40*(2*x + 1)^19"),
    ],
)
def test_differentiate_returns_derivative(f, derivative):
    assert is_zero(differentiate(make_poly(f), NAMES["x"].atom) - make_poly(derivative))


@pytest.mark.parametrize(
    "text",
    ["y*x^2 + sqrt(x)", "x^y + y^x", "log(x + y)/(x + 1)", "ceil(x/2)", "Sum(k, 1, n, k/x)"],
)
@pytest.mark.parametrize("value", ["4", "p + 1"])
def test_substitute_atom_matches_syntactic_substitution(text, value):
    expected = make_poly(text.replace("x", f"({value})"))
    assert is_zero(substitute_atom(make_poly(text), NAMES["x"].atom, make_poly(value)) - expected)
