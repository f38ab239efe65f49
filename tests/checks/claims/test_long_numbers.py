"""Python refuses to print or read an integer of more than 4,300 digits, unless it is told to."""

import json
from decimal import Decimal
from pathlib import Path

import z3

import evocert
from evocert.cli.main import main
from proofs.checker.parser import parse
from proofs.numeric.evaluate import evaluate_rational

HUGE = 2**20000 + 3**5000
DIGITS = str(Decimal(HUGE))


def test_a_witness_keeps_every_digit_in_json_and_in_its_certificate(capsys):
    assert len(DIGITS) == 6021
    line = ["prove", "--show", f"n != {DIGITS}", "--int", "n", "--expect", "refuted"]
    assert main([*line, "--json", "--out", "out"]) == 0
    printed = json.loads(capsys.readouterr().out)["claims"][0]["witness"]
    saved = json.loads(Path("out/report.json").read_text())["claims"][0]["witness"]
    certified = json.loads(Path("out/certificates/claim.json").read_text())["point"]
    assert printed == saved == certified == {"n": DIGITS}
    assert evaluate_rational(parse(printed["n"])) == HUGE
    assert evocert.check("out/evocert-claims.toml", "out").replayed == 1


def test_terminal_truncates_long_values():
    text = repr(evocert.prove(f"n != {DIGITS}", ints="n"))
    assert f"{DIGITS[:20]}...{DIGITS[-20:]} (6,021 characters; --json has them all)" in text


def test_a_solver_gets_every_digit():
    (path,) = evocert.export("smt2", f"n != {DIGITS}", ints="n", out="out").files
    solver = z3.Solver()
    solver.from_string(path.read_text())
    assert solver.check() == z3.sat
    assert DIGITS in solver.model().sexpr()
