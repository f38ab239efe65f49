"""cvc5 with its own exponential function, and integer powers by recursion or through it."""

import cvc5

from benchmarks.peers import ANSWERS, add_timing, get_quantifier_free_definitions
from proofs.checker.claims import Claim
from proofs.export.smt2 import write_problem

ENCODINGS = ("native", "recursive")
_OWN_EXP = {"ec.exp": "(define-fun ec.exp ((x Real)) Real (exp x))"}


@add_timing
def decide_claim(claim: Claim, encoding: str, seconds: float) -> str:
    source = write_problem(
        claim, get_quantifier_free_definitions(claim) | _OWN_EXP, encoding == "recursive"
    )
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(int(1000 * seconds)))
    if "define-fun-rec" in source:
        solver.setOption("fmf-fun", "true")
    if "(exp " not in source:
        solver.setOption("nl-cov", "true")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(
        cvc5.InputLanguage.SMT_LIB_2_6, source.removesuffix("(check-sat)\n"), "claim"
    )
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    return ANSWERS.get(str(solver.checkSat()), "unknown")
