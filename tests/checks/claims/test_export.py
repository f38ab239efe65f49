import json
from pathlib import Path

import pytest
import z3

import evocert
from evocert.cli.main import main


def solve_problem(path):
    solver = z3.Solver()
    solver.from_string(path.read_text(encoding="utf-8"))
    return str(solver.check())


@pytest.mark.parametrize(("kind", "suffix"), [("coq", "v"), ("smt2", "smt2"), ("latex", "tex")])
def test_each_claim_gets_a_file_that_a_second_run_replaces(kind, suffix, capsys):
    for _ in range(2):
        assert main(["export", kind, "claims.toml", "--out", "out", "--json"]) == 0
        files = json.loads(capsys.readouterr().out)["files"]
    assert sorted(map(Path, files)) == sorted(Path("out").glob("[!.]*"))
    assert len(files) >= 3 and all(name.endswith(f".{suffix}") for name in files)


def test_a_solver_reads_the_problems():
    exported = evocert.export("smt2", show=["x^2 >= 0", "x^2 > 0"], reals="x", out="out")
    assert list(map(solve_problem, exported.files)) == ["unsat", "sat"]


def test_a_false_claim_fails_and_is_written_as_false(claims):
    claims.write_text(claims.read_text().replace('"x^2"', '"x^3"'))
    exported = evocert.export("latex", claims, only="square", out="out")
    assert not exported and "refuted    square (expected proved)" in repr(exported)
    assert "Refuted" in Path("out/square.tex").read_text()


def test_a_claim_that_loses_its_proof_loses_its_coq_file():
    (old,) = evocert.export("coq", "2 > 1", out="out").files
    exported = evocert.export(
        "coq", "a^3 + b^3 != c^3", ints="a b c", assume="a*b*c != 0", timeout=0.01, out="out"
    )
    assert not exported and "no file    claim: " in repr(exported)
    assert not old.exists()


def test_a_users_own_file_is_not_overwritten(claims):
    Path("square.tex").write_text("my paper")
    with pytest.raises(evocert.InputError, match=r"square\.tex was not written by evocert"):
        evocert.export("latex", claims, out=".")
    assert sorted(path.name for path in Path().iterdir()) == ["claims.toml", "square.tex"]
    assert Path("square.tex").read_text() == "my paper"


def test_export_rejects_invalid_arguments(claims):
    with pytest.raises(evocert.InputError, match="Use: coq, coq-project, smt2, latex"):
        evocert.export("lean", claims, out="out")
    with pytest.raises(evocert.InputError, match="one claim file"):
        evocert.export("smt2", claims, show="1 < 2", out="out")
