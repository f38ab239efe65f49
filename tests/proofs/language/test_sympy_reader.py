import pytest
import sympy
from sympy import stats

from checks.claims.sources import InlineClaimOptions, load_sources
from proofs.checker.errors import InputError
from proofs.export.claim_file import claim_to_table

n, k = sympy.symbols("n k", integer=True)
x, p = sympy.symbols("x p")
a, i = sympy.IndexedBase("a"), sympy.Idx("i")
X, Y = stats.Binomial("X", n, p), stats.Poisson("Y", 2)


def read_table(show, **options):
    (file,) = load_sources([], [show], InlineClaimOptions(**options))
    return claim_to_table(file.claims[0])


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (sympy.pi * x, {"show": "pi*x", "real": ["x"]}),
        (
            sympy.Piecewise((x, x > 0), (1, x < -1), (0, True)),
            {"show": "if(x > 0, x, if(x < -1, 1, 0))"},
        ),
        (sympy.Piecewise((x, x > 0)), {"show": "if(x > 0, x, 1/0)"}),
        (sympy.Sum(1 / k**2, (k, 1, sympy.oo)), {"show": "sum(k, 1, inf, k^(-2))", "int": None}),
        (sympy.Integral(1 / x, (x, 1, n)), {"show": "integral(x, 1, n, 1/x)", "real": None}),
        (
            sympy.Sum(a[i], (i, 1, n)),
            {"show": "sum(i, 1, n, a[i])", "sequence": ["a"], "int": ["n"]},
        ),
        (a[i], {"show": "a[i]", "int": ["i"]}),
        (
            stats.Probability(k <= X),
            {
                "show": "Pr(k <= X)",
                "random": {"X": "Binomial(n, p)"},
                "int": ["k", "n"],
                "real": ["p"],
            },
        ),
        (stats.Expectation(Y**2), {"show": "E(Y^2)", "random": {"Y": "Poisson(2)"}}),
        (stats.Variance(stats.Geometric("G", sympy.S.Half)), {"random": {"G": "Geometric(0.5)"}}),
        (stats.Expectation(Y, Y > 1), {"show": "E(if(Y > 1, Y, 0))/Pr(Y > 1)"}),
        (
            stats.Expectation(stats.Hypergeometric("H", 9, 4, 3)),
            {"random": {"H": "Hypergeometric(9, 4, 3)"}},
        ),
    ],
    ids=str,
)
def test_sympy_expression_becomes_claim_text(term, expected):
    table = read_table(sympy.Ge(term, 7, evaluate=False))
    table["show"] = table["show"].removesuffix(" >= 7")
    assert {key: table.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (sympy.Integral(x, x), "both limits"),
        (a[n, k], "2 indices"),
        (sympy.IndexedBase("b", positive=True)[n], "more than real"),
        (a[sympy.Idx("j", 5)], "has a range"),
        (stats.Expectation(stats.Normal("Z", 0, 1)), "Use: Binomial"),
        (stats.Expectation(stats.Binomial("S", 3, p, 1, -1)), "Use: Binomial"),
        (stats.Expectation(Y + stats.Poisson("Y", 3)), "two different symbols"),
        (Y, "only inside Pr"),
        (sympy.Function("floor")(x), "has no `floor`"),
        (sympy.Symbol("pi") * sympy.pi, "Rename"),
    ],
    ids=str,
)
def test_sympy_expression_without_an_equivalent_is_rejected(term, message):
    with pytest.raises(InputError, match=message):
        read_table(sympy.Ge(term, 7, evaluate=False))


@pytest.mark.parametrize(
    "random", ["X=Poisson(a[n])", ["X ~ Poisson(a[n])"], {"X": "Poisson(a[n])"}]
)
def test_inline_claim_declares_sequences_and_random_variables(random):
    table = read_table("E(X) >= 0", ints="n", sequences="a", random=random, eventually="n")
    assert (table["random"], table["eventually"]) == ({"X": "Poisson(a[n])"}, "n")
