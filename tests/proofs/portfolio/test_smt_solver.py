from pathlib import Path

import pytest

from checks.catalogue import load
from proofs.checker.claims import read_claim
from proofs.language.printer import format_expr
from proofs.portfolio.smt_solver import run_smt_solver
from proofs.refute.smt_models import query_z3

DATA = Path(__file__).parents[2] / "data"


def real(show, *assume):
    return read_claim({"real": ["x", "y", "z"], "assume": list(assume), "show": show})


@pytest.mark.parametrize("claim", load(DATA / "traps.toml").claims, ids=lambda claim: claim.id)
def test_z3_falls_into_no_trap(claim):
    opinion = run_smt_solver(claim, 300)
    if isinstance(opinion, str):
        assert claim.expect in ("proved", "vacuous")
    elif opinion is not None or ("exp" not in claim.id and "log" not in claim.id):
        assert opinion.verdict == claim.expect


def test_unsat_comes_with_its_query():
    query = run_smt_solver(real("x^2 + y^2 + z^2 >= x*y + y*z + z*x"), 1000)
    assert query.endswith("(check-sat)\n")


def test_a_model_that_is_no_counterexample_is_dropped():
    claim = real("exp(x) >= 1 + x + x^2/2", "x >= 0")
    assert query_z3(claim, 1000).points
    assert run_smt_solver(claim, 1000) is None


def test_an_algebraic_model_becomes_a_closed_expression():
    (point, *_) = query_z3(real("x < 0", "x^2 == 3", "y == 0", "z == 0"), 1000).points
    assert format_expr(point["x"]) == "sqrt(3)"


def test_the_work_is_limited():
    show = "a^3 + b^3 + c^3 != 33"
    assert run_smt_solver(read_claim({"int": ["a", "b", "c"], "show": show}), 100) is None


@pytest.mark.parametrize(
    "term", ["(1 + 1/40000000000)^40000000000", "x^1900 + x^77", "harmonic(10^7)"]
)
def test_a_term_that_z3_would_expand_without_limit_is_not_sent(term):
    assert query_z3(real(f"{term} > y"), 100) == ("", False, [])
