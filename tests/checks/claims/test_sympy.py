import pytest
import sympy as sp

import evocert
from checks.claims.sources import InlineClaimOptions, load_sources
from proofs.language.printer import format_expr
from proofs.language.sympy_reader import convert_expression
from proofs.numeric.evaluate import enclose_value

x, y, e = sp.symbols("x y e")
n = sp.Symbol("n", integer=True, positive=True)
k = sp.Symbol("k", integer=True)


def read_sympy_claim(show, **setting):
    return load_sources([show], [], InlineClaimOptions(**setting))[0].claims[0]


@pytest.mark.parametrize(
    "expr",
    [
        (1 - 1 / n) ** (n - 1) - sp.exp(-1),
        -x / (3 * y) - sp.Rational(2, 7) ** x + sp.Rational(-1, 2) ** n,
        (-x) ** n - x**-2 + 1 / sp.sqrt(y) + x ** sp.Rational(-1, 3) + 2 ** (x**y),
        sp.E * e - sp.log(x, 2) * sp.Abs(x - y) / sp.Max(x, y, 1) + 0.25 * sp.ceiling(y),
        sp.Sum(sp.binomial(n, k) / sp.factorial(k), (k, 0, n)) + sp.harmonic(n),
        sp.Product(sp.Sum(x * k, (x, 1, k)), (k, 1, n)),
    ],
    ids=str,
)
def test_the_claim_has_the_value_that_sympy_gives(expr):
    point = {x: sp.Rational(3, 2), y: sp.Rational(7, 3), e: sp.Integer(5), n: sp.Integer(5)}
    side = read_sympy_claim(sp.Ge(expr, 0, evaluate=False)).show.args[0]
    lower, _ = enclose_value(
        side, {str(name): convert_expression(value) for name, value in point.items()}
    )
    assert float(lower) == pytest.approx(float(expr.subs(point).doit()), rel=1e-12)


def test_what_symbols_were_declared_with_is_assumed():
    claim = read_sympy_claim(sp.Implies(x > 0, x * n >= x), assume=["x < 5", sp.Ne(x, 2)])
    assert (claim.ints, claim.reals) == (("n",), ("x",))
    assert [format_expr(condition) for condition in claim.assume] == ["n > 0", "x < 5", "x != 2"]


def test_a_symbol_keeps_its_assumptions_beside_text():
    assert [
        format_expr(condition) for condition in read_sympy_claim("n^2 >= n", ints=[n]).assume
    ] == ["n > 0"]


def test_assumption_implied_by_symbol_is_accepted():
    assert [
        format_expr(condition) for condition in read_sympy_claim(n**2 >= n, assume=n >= 1).assume
    ] == ["n > 0"]
    with pytest.raises(evocert.InputError):
        read_sympy_claim(x / y > 0, assume=y != 0)


def test_prove_takes_sympy():
    assert evocert.prove(n**2 >= n).verdict == "proved"
    assert evocert.prove(x**2 >= x).verdict == "refuted"
    assert evocert.prove(x**2 >= x, ints=[x]).verdict == "proved"


@pytest.mark.parametrize(
    ("show", "message"),
    [
        (n > 0, "reduced to True"),
        (x == y, "reduced to False"),
        (sp.sin(x) < 2, "has no `sin`"),
        (x < sp.oo, "`inf` may only be"),
        (x < 1 / 3, "rounded float"),
        (sp.Symbol("x + 1") > 0, "cannot be a name"),
        (sp.Symbol("n") > n, "two different symbols"),
        (sp.Symbol("p", prime=True) > 2, "declared with more"),
        (sp.harmonic(n, 2) < 2, "takes 1 argument"),
        (x + 1, "a condition"),
    ],
    ids=str,
)
def test_unsupported_expression_is_refused(show, message):
    with pytest.raises(evocert.InputError, match=message):
        read_sympy_claim(show)
