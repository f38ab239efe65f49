from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs.checker.parser import parse
from proofs.checker.syntax import COMPARISONS, Node
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import evaluate_rational

ARITHMETIC = {"+": 3, "*": 3, "/": 2, "^": 2, "neg": 1, "exp": 1, "log": 2, "min": 3}
LEAVES = ["x", "y", Node("e"), Fraction(2), Fraction(0), Fraction(1, 40)]


def generate_term(random, depth):
    if not depth or random.random() < 0.2:
        return random.choice(LEAVES)
    op = random.choice([*ARITHMETIC, "sum"])
    if op == "sum":
        return Node(op, ("k", *(generate_term(random, depth - 1) for _ in range(3))))
    count = random.randint(2, 3) if ARITHMETIC[op] == 3 else ARITHMETIC[op]
    return Node(op, tuple(generate_term(random, depth - 1) for _ in range(count)))


def generate_condition(random, depth):
    if not depth or random.random() < 0.2:
        size = random.choice([0, 0, 3])
        return Node(
            random.choice(COMPARISONS), (generate_term(random, size), generate_term(random, size))
        )
    op = random.choice(["and", "and", "or", "not"])
    return Node(
        op, tuple(generate_condition(random, depth - 1) for _ in range(1 if op == "not" else 2))
    )


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.randoms(use_true_random=True))
def test_printed_text_parses_back_to_the_same_tree(random):
    tree = generate_condition(random, 3)
    assert parse(format_expr(tree), "xy", condition=True) == tree


@pytest.mark.parametrize(
    "text",
    ["x - (y - 1)", "x/(y*2)", "x/y*2", "(-x)^2", "-x^2", "(x^y)^2", "0.34*x", "x^(1/2)"],
)
def test_format_expr_omits_redundant_parentheses(text):
    assert format_expr(parse(text, "xy")) == text


@pytest.mark.parametrize("value", [Fraction(-1, 3), Fraction(-5), Fraction(-1, 8), Fraction(7, 3)])
def test_format_expr_preserves_value_of_fraction_operand(value):
    tree = Node("/", (Node("^", (value, Fraction(2))), value))
    assert evaluate_rational(parse(format_expr(tree))) == value


@pytest.mark.parametrize(
    "text",
    ["0.5", "0.04", "12.625", "0.0000000128", "0." + "0" * 9999 + "3"],
    ids=lambda x: x[:12],
)
def test_format_expr_adds_no_trailing_zeros(text):
    assert format_expr(parse(text)) == text
