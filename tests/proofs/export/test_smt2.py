from pathlib import Path

import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.catalogue import load
from proofs.checker.claims import read_claim
from proofs.checker.parser import parse
from proofs.export.smt2 import write_problem
from proofs.numeric.evaluate import classify_point

DATA = Path(__file__).parents[2] / "data"


def solve_problem(source):
    solver = z3.Solver(ctx=z3.Context())
    solver.set(rlimit=2_000_000)
    solver.from_string(source)
    return str(solver.check())


def make_point_claim(show, n, x):
    assume = [f"n == {n}", f"x == {x}"]
    return read_claim({"int": "n", "real": "x", "assume": assume, "show": show})


SHAPES = ["({} + {})", "({} - {})", "({}*{})", "({}/{})", "({}^n)", "({}^-2)", "({}^0)"]
SHAPES += ["min({}, {})", "max({}, {})", "abs({})", "floor({})", "ceil({})"]
TERMS = st.recursive(
    st.sampled_from(["n", "x", "0", "1", "2", "(1/2)"]),
    lambda term: st.builds(str.format, st.sampled_from(SHAPES), term, term),
    max_leaves=4,
)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    st.sampled_from(["{} < {}", "not {} <= {}", "{} == {} or x > 0", "not ({} != {} and n < 1)"]),
    TERMS,
    TERMS,
    st.integers(-2, 2),
    st.sampled_from(["0", "1", "-3/2", "1/2"]),
)
def test_problem_is_satisfiable_exactly_where_claim_fails(shape, left, right, n, x):
    claim = make_point_claim(shape.format(left, right), n, x)
    holds = classify_point(claim, {"n": parse(str(n)), "x": parse(x)}) == "holds"
    assert solve_problem(write_problem(claim)) == ("unsat" if holds else "sat")


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("sum(k, 1, n, k*x)", "24"),
        ("sum(k, n, 1, 1/0)", "0"),
        ("sum(i, 1, n, prod(j, 1, i, j + n))", "144"),
        ("sum(i, 1, n, sum(j, i, n, 1/(i + j - i + 0*x*x*x*x*x*x*x*x*x*x*x*x)))", "3"),
        ("factorial(n) + binomial(n + 1, 2) + binomial(n, -1) + harmonic(n)", "83/6"),
        ("x^(3/2) + x^(-1/2) + sqrt(x)", "21/2"),
        ("(x/2)^21", "2097152"),
        ("sum(k, 0, n, 1/k)", None),
        ("sum(k, 1, n/2, k)", None),
        ("factorial(n - 4)", None),
        ("binomial(n, 1/2)", None),
        ("(-x)^(1/3)", None),
        ("(x - 4)^(-1/2)", None),
    ],
)
def test_problem_encodes_value_and_definedness(term, value):
    if value is None:
        assert solve_problem(write_problem(make_point_claim(f"{term} == {term}", 3, 4))) == "sat"
    else:
        assert solve_problem(write_problem(make_point_claim(f"{term} == {value}", 3, 4))) == "unsat"
        assert solve_problem(write_problem(make_point_claim(f"{term} != {value}", 3, 4))) == "sat"


def test_write_problem_escapes_names_and_comments():
    names = ["let", "assert", "ε", "t0", "root0"]
    table = {"id": 'a"\n(assert false)\r(assert false) |', "real": names}
    source = write_problem(read_claim(table | {"show": " + ".join(names) + " > 0"}))
    assert source.isascii() and solve_problem(source) == "sat"
    assert all(line.startswith(";") for line in source.splitlines() if "assert false" in line)


def test_problem_size_is_linear_in_claim_size():
    deep = "x"
    for _ in range(30):
        deep = f"abs(1/{deep})^9"
    assert len(write_problem(make_point_claim(f"{deep} >= 0", 1, 1))) < 20_000
    assert f" {2**20000}.0)" in write_problem(make_point_claim("n < 2^20000", 1, 1))


@pytest.mark.parametrize("name", ["open", "traps", "sums"])
def test_cvc5_parses_every_problem(name):
    cvc5 = pytest.importorskip("cvc5")
    for claim in load(DATA / f"{name}.toml").claims:
        solver = cvc5.Solver(cvc5.TermManager())
        solver.setOption("strict-parsing", "true")
        parser = cvc5.InputParser(solver)
        source = write_problem(claim).removesuffix("(check-sat)\n")
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, source, claim.id)
        while not (command := parser.nextCommand()).isNull():
            assert command.invoke(solver, parser.getSymbolManager()) == ""
