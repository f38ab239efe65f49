from fractions import Fraction

import pytest

from proofs.checker.errors import InputError
from proofs.checker.parser import Macro, parse
from proofs.checker.syntax import Node, get_free_names, iter_subterms, substitute
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import evaluate_condition, evaluate_rational

NAMES = ("p", "q", "n", "delta", "N")
MACROS = {
    "square": Macro(("a",), "a*a"),
    "minus": Macro(("p", "q"), "p - q"),
    "half": Macro((), "1/2"),
    "small": Macro(("a",), "square(a) < half"),
    "both": Macro(("a", "b"), "a and b"),
    "over_e": Macro(("a",), "a/e"),
    "Sum": Macro(("a", "b"), "a + b"),
    "broken": Macro(("a",), "a +"),
}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("0.34", Fraction(34, 100)),
        ("1e-30", Fraction(1, 10**30)),
        ("1E3 + .5 + 2.", Fraction(2005, 2)),
        ("0.1 + 0.2", Fraction(3, 10)),
        ("7/2", Fraction(7, 2)),
        ("-2^2", -4),
        ("2^-2", Fraction(1, 4)),
        ("2^3^2", 512),
        ("2**3**2", 512),
        ("2^-1*4", 2),
        ("-2^-2^2", Fraction(-1, 16)),
        ("8 - 4 - 2", 2),
        ("8 - 4 + 2", 6),
        ("8/4/2", 1),
        ("8/4*2", 4),
        ("2*6/4*3/9", 1),
        ("1 + 2*3^2", 19),
        ("2*-3 - -1 + +1", -4),
        ("min(3, 1, 2) + max(1, 2)", 3),
        ("log(8, 2) + ln(e)", 4),
        ("3 − 2 × 4 · 2 – 1", -14),
        ("1 +\n  2\t* 3\u00a0", 7),
        ("square(Sum(1, 2))", 9),
        ("minus(1, minus(5, 2))", -2),
        ("1/half + half()", Fraction(5, 2)),
        ("sum(k, 1, 3, prod(j, 1, k, 2))", 14),
    ],
)
def test_term_parses_to_expected_value(written, value):
    assert evaluate_rational(parse(written, macros=MACROS)) == value


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("0 < 1 <= 1", True),
        ("0 < 2 < 1", False),
        ("3 > 2 > 1", True),
        ("1 ≤ 1 ≥ 1 ≠ 2 = 2", True),
        ("1 > 0 or 1 > 0 and 0 > 1", True),
        ("not 0 > 1 and 0 > 1", False),
        ("not 1 > 0 or 1 > 0", True),
        ("not not 1 > 0", True),
        ("both(small(half), not small(1))", True),
    ],
)
def test_condition_parses_to_expected_truth(written, value):
    assert evaluate_condition(parse(written, macros=MACROS, condition=True)) is value


@pytest.mark.parametrize("name", ["lambda", "ε", "delta_s", "N", "gamma", "e", "x₁", "_", "exp"])
def test_variable_name_is_accepted(name):
    assert parse(f"exp({name})", [name]) == Node("exp", (name,))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("2p > 0", r"column 2: an operator is missing; write 2\*p"),
        ("p(1 - p) > 0", r"write p\*\("),
        ("p 2 > 0", r"write p\*2"),
        ("p^{q-1} > 0", r"column 3: .*as in p\^\(q-1\)"),
        ("|p| > 0", r"abs\(x\)"),
        ("p > 0 && q > 0", "write `and`"),
        (r"\frac{p}{q} > 0", "not LaTeX"),
        ("p > 0,5", "decimals with a point"),
        ("min(n, 10,000) > 0", "with no comma"),
        ("max(p, 0,05) > 0", "with no comma"),
        ("log2(n) > 0", r"write log\(x, 2\)"),
        ("p > 0)", "cannot stand here"),
        ("(p > 0", "ends too early"),
        ("p >", "column 4: the expression ends too early"),
        ("", "ends too early"),
        ("p > 0 and and", "cannot stand here"),
        ("p >\n  1 + 2q", "line 2, column 8"),
        ("detla > 0", "`detla` is not declared. The nearest name is `delta`. Add it to `int`"),
        ("Q > 0", "nearest name is `q`"),
        ("sqr(p) > 0", r"nearest name is `sqrt`. Add it to \[define\]"),
        ("sqrt > 0", "is a function"),
        ("Hold(p) > 0", "not declared"),
        ("Prod(k, 1, n, 1/0) == 0", "not declared"),
        ("sqrt(p, q) > 0", r"takes 1 argument\(s\), not 2"),
        ("log() > 0", "takes 1 or 2"),
        ("min(p) > 0", "takes 2 or more"),
        ("square > 0", "takes 1"),
        ("minus(p) > 0", "takes 2"),
        ("broken(p) > 0", "in the definition of `broken`"),
        ("p + 1", "column 1: a condition.* is needed"),
        ("p and q > 0", "a condition.* is needed"),
        ("not p", "a condition.* is needed"),
        ("(p > 0) + 1 > 0", "a number is needed"),
        ("+(p > 0)", "a number is needed"),
        ("(p > 0) == (q > 0)", "a number is needed"),
        ("square(p > 0) > 0", "a number is needed"),
        ("sum(1, 1, n, 1) > 0", "with k a new name"),
        ("sum(k + 1, n, 1) > 0", "with k a new name"),
        ("sum(k, 1, n) > 0", "cannot stand here"),
        ("sum(k, 1, k, 1) > 0", "`k` is not declared"),
        ("sum(k, 1, n, k) > k", "`k` is not declared"),
        ("sum(n, 1, 2, n) > 0", "new name"),
        ('len("abc") == 3', "`len` is not declared"),
        ("__import__('os').getpid() > 0", "not declared"),
        ("p.real > 0", "cannot stand here"),
        ("p > ٣", "cannot stand here"),
        ("p > 0\x00", "cannot stand here"),
    ],
)
def test_syntax_error_names_cause(written, message):
    with pytest.raises(InputError, match=message):
        parse(written, NAMES, MACROS, condition=True)


def test_error_message_has_no_control_character():
    with pytest.raises(InputError) as fault:
        parse("1 \x1b[2J")
    assert "\x1b" not in str(fault.value)


def test_error_message_has_caret_at_offset():
    with pytest.raises(InputError) as fault:
        parse("p + " * 40 + "2q" + " + p" * 40, NAMES)
    _, excerpt, caret = str(fault.value).split("\n")
    assert excerpt[caret.index("^")] == "q" and len(excerpt) < 100


@pytest.mark.parametrize(("written", "name"), [("half", "half"), ("over_e(1)", "e")])
def test_ambiguous_name_is_refused(written, name):
    with pytest.raises(InputError, match="could mean two things"):
        parse(written, [name], MACROS)


def test_index_named_e_is_renamed():
    tree = parse("sum(e, 1, n, over_e(e))", NAMES, MACROS)
    assert parse(format_expr(tree), NAMES) == tree


def test_long_number_survives_round_trip():
    written = format_expr(Fraction(2**20000))
    assert len(written) == 6021 and parse(written) == 2**20000


def test_substitution_neither_captures_nor_replaces_an_index():
    series = parse("sum(k, 1, n, k*p)", NAMES)
    assert get_free_names(series) == {"n", "p"}
    assert list(iter_subterms(series))[1:5] == ["k", 1, "n", parse("k*p", "kp")]
    replaced = substitute(series, {"p": "k", "n": "k", "k": Fraction(0)})
    assert get_free_names(replaced) == {"k"}
    assert evaluate_rational(replaced, {"k": Fraction(3)}) == 18
