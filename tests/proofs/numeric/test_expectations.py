import pytest
from scipy import stats

from proofs.checker.claims import read_claim
from proofs.numeric.evaluate import UndefinedTermError, evaluate_condition, evaluate_number


def read_show(show, distribution):
    return read_claim({"random": {"X": distribution, "Y": "Geometric(1/2)"}, "show": show}).show


@pytest.mark.parametrize(
    ("distribution", "oracle"),
    [
        ("Binomial(5, 1/3)", stats.binom(5, 1 / 3)),
        ("Binomial(200, 1/e^3)", stats.binom(200, 0.049787068367863944)),
        ("Poisson(7/2)", stats.poisson(3.5)),
        ("Geometric(1/5)", stats.geom(0.2)),
        ("Hypergeometric(30, 12, 10)", stats.hypergeom(30, 12, 10)),
        ("PoissonBinomial(i, 2, 7, 1/i)", stats.poisson_binom([1 / i for i in range(2, 8)])),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_probabilities_and_moments_agree_with_scipy(distribution, oracle):
    masses = {k: oracle.pmf(k) for k in range(300)}
    expected = {
        "Pr(X >= 3)": oracle.sf(2),
        "Pr(2*X < 7 and X != 1 or X == 5)": oracle.cdf(3) - masses[1] + masses[5],
        "Pr(X^2 > 4)": oracle.sf(2),
        "E(3*X - 1)": 3 * oracle.mean() - 1,
        "Var(X)": oracle.var(),
        "E(1/(X + 1))": sum(mass / (k + 1) for k, mass in masses.items()),
    }
    for term, value in expected.items():
        side = read_show(f"{term} > 0", distribution).args[0]
        assert float(evaluate_number(side, digits=10)) == pytest.approx(value, rel=1e-9), term


@pytest.mark.parametrize(
    ("term", "expected"),
    [("Pr(X < Y)", 1 / 4), ("E((X - Y)^2/2)", (6 + 2 + 1) / 2)],
)
def test_two_unbounded_variables_are_summed(term, expected):
    side = read_show(f"{term} > 0", "Geometric(1/3)").args[0]
    assert float(evaluate_number(side, digits=10)) == pytest.approx(expected, rel=1e-9)


def test_tail_of_a_large_binomial_is_enclosed():
    side = read_show("Pr(X <= 499000) > 0", "Binomial(10^6, 1/2)").args[0]
    assert float(evaluate_number(side)) == pytest.approx(stats.binom.cdf(499000, 10**6, 0.5))


@pytest.mark.parametrize(
    ("show", "distribution"),
    [
        ("Pr(X >= 1) == 1 - (2/3)^100", "Binomial(100, 1/3)"),
        ("Pr(X == 0) == 1", "Binomial(100, 0)"),
        ("Pr(X > 30) == 0.9^30 and Var(X) == 90", "Geometric(0.1)"),
        ("Pr(X >= 0) == 1 and E(X) == 3", "Poisson(3)"),
        ("Pr(X >= Y) == 1/2*1/2 + 1/4*3/4", "Binomial(2, 1/2)"),
    ],
)
def test_exact_equality_is_decided(show, distribution):
    assert evaluate_condition(read_show(show, distribution)) is True


@pytest.mark.parametrize(
    ("term", "distribution"),
    [("E(X)", "Binomial(20, 2)"), ("E(2^X)", "Geometric(1/2)"), ("E(1/X)", "Binomial(20, 1/2)")],
)
def test_expectation_is_undefined(term, distribution):
    with pytest.raises(UndefinedTermError):
        evaluate_number(read_show(f"{term} > 0", distribution).args[0])
