"""Every operator goes through every back end, and the back ends agree."""

import math
from fractions import Fraction
from xml.etree import ElementTree

import mpmath
import pytest
import sympy
import sympy.stats
import z3
from flint import arb
from sympy.codegen.cfunctions import log1p

from proofs.checker.claims import Claim, read_claim
from proofs.checker.errors import InputError
from proofs.checker.parser import parse
from proofs.checker.sequences import parse_sequence
from proofs.checker.signatures import CERTIFICATE_FUNCTIONS, FUNCTIONS, SIGNATURES, make_signature
from proofs.checker.syntax import Node, is_condition, iter_subterms, substitute
from proofs.export.claim_file import claim_to_table
from proofs.export.coq import export_all
from proofs.export.latex_math import render_latex
from proofs.export.smt2 import write_problem
from proofs.export.smt2.library import WITHOUT_AXIOMS
from proofs.language.mathml import render_mathml
from proofs.language.operators import OPERATORS, UnknownOperatorError, get_operator
from proofs.language.printer import format_expr
from proofs.language.sympy_reader import convert_expression
from proofs.numeric.arrays import evaluate_array
from proofs.numeric.evaluate import PrecisionError, evaluate_number
from proofs.numeric.evaluator import Evaluator
from proofs.numeric.precision import working_precision
from proofs.numeric.tails import TailExpander
from proofs.numeric.taylor import TaylorExpander
from proofs.numeric.univariate import NotSmoothError
from proofs.portfolio.decide import decide_claim

# Each term with its value at n = 20, where a[i] = i/2.
EXAMPLES = {
    "-n + 2*n/8 + n^2": 385,
    "e*pi*n": math.e * math.pi * 20,
    "sqrt(n) + exp(-n) + log(n, 2)": math.sqrt(20) + math.exp(-20) + math.log2(20),
    "abs(3 - n) + floor(n/3) + ceil(n/7) + min(n, 4) + max(n, 5)": 50,
    "factorial(n)/factorial(n - 1) + binomial(n, 2)": 210,
    "harmonic(n)": float(mpmath.harmonic(20)),
    "if(n < 3 or n <= 2 or n == 1, 1/0, if(n > 3 and n >= 2 and not n != n, n, 0))": 20,
    "a[n]": 10,
    "sum(k, 1, 3, k*n) + prod(k, 1, 2, n)": 520,
    "maximum(k, 1, 3, n/k) + minimum(k, 1, 4, n/k)": 25,
    "if(all(k, 1, 3, k < n), 1, 0)": 1,
    "integral(x, 1, n, 1/x)": math.log(20),
    "sum(k, n, inf, 2^-k)": 2**-19,
    "given(n > 0, integer(n))": 20,
    "binomial_mass(1, 3, 1/n) + geometric_mass(2, 1/n)": 3 * 361 / 8000 + 19 / 400,
    "poisson_mass(2, n)": 200 * math.exp(-20),
    "hypergeometric_mass(1, n, 4, 2)": 64 / 190,
    "poisson_binomial_mass(i, 1, 2, i/n)": (1 * 18 + 19 * 2) / 400,
    "Hold(n) + Sum(k, 1, 2, n) + Prod(k, 1, 2, n) + Maximum(k, 1, 2, n)": 480,
    "Integral(x, 0, n, x) + Successes(i, 0, 1, 1/n) + All(k, 1, 2, k < n)": 201.95,
    "Summable(k, 1, inf, n^-k) + Integrable(x, 1, n, 1/x)": 2,
}
SEQUENCE = parse_sequence("i -> i/2")
POINT = {"n": Fraction(20), "a": SEQUENCE}


def parse_example(text):
    return parse(text, ["n"], functions=CERTIFICATE_FUNCTIONS, sequences=["a"])


def get_operators(expr):
    return {x.op for x in iter_subterms(expr) if isinstance(x, Node)}


def make_node(op):
    signature = SIGNATURES[op]
    arguments = (
        Node("<", ("x", "y")) if signature.is_condition_parameter(i) else "x"
        for i in range(signature.min_arity)
    )
    return Node(op, tuple(arguments))


def test_examples_cover_every_operator_that_has_a_value():
    covered = set().union(*(get_operators(parse_example(text)) for text in EXAMPLES))
    assert {get_operator(op).method for op in SIGNATURES.keys() - covered} <= {"opaque", "moment"}


@pytest.mark.parametrize(("text", "expected"), EXAMPLES.items())
def test_balls_and_arrays_give_the_value(text, expected):
    expr = parse_example(text)
    assert parse_example(format_expr(expr)) == expr
    assert float(evaluate_number(expr, POINT, digits=13)) == pytest.approx(expected, rel=1e-12)
    values = evaluate_array(substitute(expr, {"a": SEQUENCE}), {"n": [20, 20]})
    assert list(values) == pytest.approx([expected] * 2, rel=1e-9)


@pytest.mark.parametrize(("text", "expected"), EXAMPLES.items())
def test_series_enclose_the_value_or_report_a_nested_binder(text, expected):
    expr, context = parse_example(text), Evaluator(POINT, 128)
    tail = TailExpander(context, "n", is_integer=True)
    tail.start = 16
    with working_precision(128):
        try:
            ball = TaylorExpander(context, "n", is_integer=True).expand_term(expr, arb(20), 1)[0]
            # Its quotient by n^3 is bounded from n = 16 on.
            bound = tail.evaluate_term(Node("/", (expr, parse_example("n^3")))).enclose()
        except PrecisionError, NotSmoothError:
            assert any(SIGNATURES[op].binder for op in get_operators(expr))
            return
        assert float(ball) == pytest.approx(expected, rel=1e-12)
        assert arb(bound).overlaps(ball / 8000)


@pytest.mark.parametrize(("text", "expected"), EXAMPLES.items())
def test_smt_problem_admits_the_value_or_names_what_it_lacks(text, expected):
    expr = parse_example(text)
    assume = parse("n == 20 and a[20] == 10", ["n"], condition=True, sequences=["a"])

    def solve(low, high):
        show = Node("and", (Node("<", (Fraction(low), expr)), Node("<", (expr, Fraction(high)))))
        claim = Claim("c", ("n",), (), (assume,), show, sequences=("a",))
        solver = z3.Solver(ctx=z3.Context())
        solver.set(rlimit=500_000)
        solver.from_string(write_problem(claim, WITHOUT_AXIOMS))
        return solver.check()

    if get_operators(expr) & {"integral", "inf", "Sum", "Integral"}:
        with pytest.raises(InputError, match="SMT-LIB cannot express"):
            solve(0, 1)
    elif get_operators(expr) & {"exp", "poisson_mass"}:  # without its axioms, exp has only bounds
        assert solve(expected + 1, expected + 2) != z3.unsat
    else:
        assert solve(expected - 1e-6, expected + 1e-6) == z3.unsat
        assert solve(expected + 1, expected + 2) == z3.sat


@pytest.mark.parametrize("op", SIGNATURES)
def test_printers_take_every_operator(op):
    node = make_node(op)
    assert format_expr(node) and render_latex(node).isascii()
    assert "".join(
        ElementTree.fromstring(f"<p>{render_mathml(node)}</p>".replace("<wbr>", "")).itertext()
    )


@pytest.mark.parametrize("op", [op for op in SIGNATURES if get_operator(op).method == "opaque"])
def test_operator_without_a_value_is_never_evaluated(op):
    node, evaluator = make_node(op), Evaluator({}, 128)
    with pytest.raises(PrecisionError):
        (evaluator.evaluate_condition if is_condition(node) else evaluator.evaluate_term)(node)
    assert math.isnan(evaluate_array(node, {}))


def test_sympy_names_exist():

    classes = {"Exp1", "Pi", "Infinity"}
    for name in {row.sympy for row in OPERATORS.values()} - {""}:
        assert hasattr(sympy.core.numbers if name in classes else sympy, name) or hasattr(
            sympy.stats, name
        )


@pytest.mark.parametrize(
    "back_end",
    [format_expr, render_latex, render_mathml, evaluate_number, lambda x: evaluate_array(x, {})],
)
def test_unknown_operator_raises(back_end):
    with pytest.raises(UnknownOperatorError):
        back_end(Node("sinh", (Fraction(1),)))


def test_derived_function_needs_one_entry(monkeypatch):
    monkeypatch.setitem(FUNCTIONS, "log1p", make_signature("log1p(x)", definition="log(1 + x)"))
    table = {"real": ["x"], "assume": ["x > 0"], "show": "log1p(x) < x"}
    claim = read_claim(table)
    proved = decide_claim(claim)
    assert (proved.verdict, proved.evidence) == ("proved", "certificate")
    refuted = decide_claim(read_claim(table | {"show": "log1p(x) > x/2"}))
    assert (refuted.point, refuted.values[0]) == ({"x": "3"}, ("log1p(x)", "1.38629..."))
    undefined = decide_claim(read_claim({"real": "x", "show": "log1p(x) <= x"}))
    assert undefined.undefined_term == "log1p(x)"
    assert claim_to_table(claim)["show"] == "log1p(x) < x"
    assert render_latex(claim.show) == r"\operatorname{log1p} (x) < x"
    assert "<mi>log1p</mi>" in render_mathml(claim.show)
    assert "(ec.log (+ 1.0 v_x))" in write_problem(claim)
    assert convert_expression(log1p(sympy.Symbol("x"))) == claim.show.args[0]
    assert evaluate_array(claim.show.args[0], {"x": 1}) == math.log(2)
    (coq_export,) = export_all([claim], {claim.id: proved.certificate})
    assert "Qed" in coq_export.text
