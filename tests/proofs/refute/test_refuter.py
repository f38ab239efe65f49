import subprocess
import sys
import threading
import time
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from pathlib import Path

import pytest
from flint import ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.catalogue import CATALOGUE, load
from proofs.checker.claims import read_claim
from proofs.checker.parser import parse
from proofs.checker.syntax import Node
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import classify_point, evaluate_rational
from proofs.refute import Refuter, confirm_witness, find_admissible_points
from proofs.refute.smt_models import _limit_cpu_time

DATA = Path(__file__).parents[2] / "data"
FILES = [*(DATA / f"{name}.toml" for name in ("open", "sums", "traps")), *CATALOGUE.glob("*.toml")]
CLAIMS = [claim for path in sorted(FILES) for claim in load(path).claims]
WORK = 60_000


def make_claim(show, *assume):
    """n and m are integers; x, y and z are real."""
    names_used = set("".join(x if x.isalpha() else " " for x in " ".join([show, *assume])).split())
    ints, reals = (sorted(names_used & set(names)) for names in ("nm", "xyz"))
    return read_claim({"int": ints, "real": reals, "assume": list(assume), "show": show})


def format_point(point):
    return ", ".join(f"{name} = {format_expr(x)}" for name, x in point.items())


@pytest.mark.parametrize(
    "false_claim", [x for x in CLAIMS if x.expect in ("refuted", "undefined")], ids=lambda x: x.id
)
def test_search_refutes_every_false_claim_without_hint(false_claim):
    witness = Refuter(replace(false_claim, witness=None)).search(WORK)
    assert witness.verdict == false_claim.expect
    assert (
        classify_point(
            false_claim, {name: parse(format_expr(x)) for name, x in witness.point.items()}
        )
        == false_claim.expect
    )


def test_true_claims_have_admissible_point_and_no_counterexample():
    for true_claim in (x for x in CLAIMS if x.expect == "proved" and not x.model):
        assert Refuter(true_claim).search(10) is None, true_claim.id
        assert classify_point(true_claim, next(find_admissible_points(true_claim))) == "holds", (
            true_claim.id
        )


@pytest.mark.parametrize(
    ("false_claim", "point"),
    [
        (make_claim("2^n >= n^3", "n >= 2"), "n = 2"),
        (make_claim("x < 5/7", "x <= 5/7"), "x = 5/7"),
        (make_claim("log(x) < x/e", "x > 0"), "x = e"),
        (make_claim("exp(x) > 2*x + 2 - 2*log(2)"), "x = log(2)"),
        (make_claim("x^2 != x + 1", "x > 0"), "x = 1/2 + sqrt(5)/2"),
        (make_claim("x^3 != 2"), "x = 2^(1/3)"),
        (make_claim("1/(x^2 - 2) != 0", "x < 0"), "x = -sqrt(2)"),
        (make_claim("x + 2*y < sqrt(5)", "x^2 + y^2 <= 1"), "x = sqrt(1/5), y = sqrt(4/5)"),
        (make_claim("y < x^2", "y == exp(x)", "3 <= x <= 3"), "x = 3, y = exp(3)"),
        (make_claim("n^2 - 2*10^40*n + 10^80 > 0"), "n = 10^40"),
        (make_claim("harmonic(n) <= 92", "n >= 1"), "n = 10^40"),
        (make_claim("n <= 10^5000", "n <= 10^5000 + 1"), "n = 10^5000 + 1"),
        (make_claim("n^2 + n + 41 != 41*floor((n^2 + n + 41)/41)", "n >= 1"), "n = 40"),
        (make_claim("x^2 - 2*0.1234567*x + 0.1234567^2 > 1e-60"), "x = 0.1234567"),
        (
            make_claim("x*y^2*z^4 < 1024/7^7", "x > 0", "y > 0", "z > 0", "x + y + z == 1"),
            "x = 1/7, y = 2/7, z = 4/7",
        ),
        (make_claim("e^3 < 20"), ""),
        (make_claim("if(7919*n == 7919*123457, 0, 1) > 0"), "n = 123457"),
        (make_claim("if(x^2 == 2, 0, 1) > 0", "x > 0"), "x = sqrt(2)"),
        (make_claim("(x - pi)^2 > 0"), "x = pi"),
    ],
)
def test_search_returns_simplest_witness(false_claim, point):
    assert format_point(Refuter(false_claim).search(WORK).point) == point


def test_search_finds_region_too_narrow_for_sampling():
    witness = Refuter(make_claim("abs(x^2 - 1/2) > 1e-30", "0 < x < 1")).search(WORK)
    assert abs(evaluate_rational(witness.point["x"]) ** 2 - Fraction(1, 2)) <= Fraction(1, 10**30)


def test_search_refutes_sum_too_long_for_direct_summation():
    witness = Refuter(make_claim("sum(k, 1, n, 1/sqrt(k)) <= 10^6", "n >= 1")).search(WORK)
    assert evaluate_rational(witness.point["n"]) > 10**12 / 4


@pytest.mark.parametrize(
    "true_claim",
    [
        make_claim("1 - 2^-n < 1", "n >= 0"),
        make_claim("(1 - 1/n)^n < 1/e", "n >= 1"),
        make_claim("log(x) <= x/e", "x > 0"),
        make_claim("floor(exp(-n)) == 0", "n >= 10^40"),
    ],
)
def test_search_ignores_difference_below_working_precision(true_claim):
    assert Refuter(true_claim).search(600) is None


@pytest.mark.parametrize(
    ("show", "x", "values"),
    [
        ("x*(1 - x) < 1/4", "1/2", ["1/4", "1/4"]),
        ("exp(x) <= 2.5", "1", ["2.71828...", "2.5"]),
        ("exp(x) <= 1 + x", "1e-6", ["1.00000100000050...", "1.000001"]),
        ("log(x) < x/e", "e", ["1", "1"]),
        ("x > 0 and 2*x > 3", "1", ["2", "3"]),
        ("not x^2 > 3", "2", ["4", "3"]),
        ("exp(x) < x", "10^6", ["3.03321...e434294", "1000000"]),
    ],
)
def test_witness_values_have_enough_digits_to_differ(show, x, values):
    assert [
        value for _, value in confirm_witness(make_claim(show), {"x": parse(x)}).values
    ] == values


def test_witness_names_undefined_term():
    witness = confirm_witness(make_claim("x < 0 or 1 + 1/(x - 1) > 0"), {"x": parse("1")})
    assert (witness.verdict, witness.undefined_term) == ("undefined", "1/(x - 1)")


@pytest.mark.parametrize("hint", [{"n": "5"}, {"n": "-1"}, {"n": "1/2"}, {"n": "1/0"}, {}])
def test_search_rejects_invalid_hint(hint):
    true_claim, point = make_claim("n >= 1", "n > 0"), {name: parse(x) for name, x in hint.items()}
    assert confirm_witness(true_claim, point) is None
    assert Refuter(true_claim).search(10, [point]) is None


def test_search_shrinks_valid_hint():
    witness = Refuter(make_claim("n <= 100")).search(0, [{"n": parse("987654321987")}])
    assert format_point(witness.point) == "n = 101"


def test_resumed_search_equals_uninterrupted_search():
    true_claim = make_claim("x*(1 - x)^n <= 1/4", "0 <= x <= 1", "n >= 1")
    uninterrupted, resumed, precision = Refuter(true_claim), Refuter(true_claim), ctx.prec
    uninterrupted.search(200)
    for _ in range(10):
        resumed.search(20)
    assert uninterrupted.tried == resumed.tried > 20
    assert (
        format_point(uninterrupted.tightest) == format_point(resumed.tightest) == "n = 1, x = 1/2"
    )
    assert ctx.prec == precision


@pytest.mark.parametrize(
    ("assume", "first"),
    [
        (["0 < x < 1", "n >= 3"], "n = 3, x = 1/2"),
        (["x^2 == 2", "x > 0"], "x = sqrt(2)"),
        (["1009*n + 1013*m == 1", "0 <= n < 1013"], "m = -252, n = 253"),
    ],
)
def test_admissible_points_are_finite_and_simplest_first(assume, first):
    true_claim = make_claim("1 > 0", *assume)
    points = list(islice(find_admissible_points(true_claim), 100))
    assert format_point(points[0]) == first and len(points) < 100
    assert all(classify_point(true_claim, point) == "holds" for point in points)


def test_vacuous_claim_has_no_admissible_point():
    assert list(find_admissible_points(make_claim("x == 1", "1/x < 0", "x >= 0"))) == []


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.lists(st.fractions(-9, 9, max_denominator=50), min_size=2, max_size=2), st.integers(0, 9))
def test_search_refutes_strict_inequality_at_equality_point(centre, seed):
    a, b = (f"({x})" for x in centre)
    true_claim = make_claim(f"x^2 + y^2 + {a}^2 + {b}^2 >= 2*{a}*x + 2*{b}*y")
    witness = Refuter(replace(true_claim, show=Node(">", true_claim.show.args)), seed).search(WORK)
    assert [evaluate_rational(x) for x in witness.point.values()] == centre


def test_search_imports_no_solver_for_simple_claim():
    script = """
import sys
from proofs.checker.claims import read_claim
from proofs.refute import Refuter, find_admissible_points
claim = read_claim({"real": "x", "assume": "x > 1", "show": "x^2 > x"})
Refuter(claim).search(30), next(find_admissible_points(claim))
print(*{"z3", "sympy", "numpy"} & set(sys.modules))
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert process.stdout.strip() == b""


def test_cpu_limit_interrupts_work_but_not_waiting():
    interrupted = threading.Event()
    with _limit_cpu_time(0.05, interrupted.set):
        assert not interrupted.wait(0.2)
        deadline = time.process_time() + 0.1
        while time.process_time() < deadline:
            pass
        assert interrupted.wait(30)


def test_search_treats_quantifier_as_predicate():
    refuter = Refuter(make_claim("all(k, 1, n, k^2 < 50)", "n >= 1"))
    assert format_point(refuter.find_failing_point(WORK, (), WORK)) == "n = 8"
