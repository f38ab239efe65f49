"""z3 with its own powers, and on the exported problem, where integer powers are recursive."""

import z3

from benchmarks.peers import ANSWERS, add_timing, get_quantifier_free_definitions
from proofs.checker.claims import Claim
from proofs.export.smt2 import write_problem

_OWN_POWERS = {
    "ec.exp": "(define-fun ec.exp ((x Real)) Real (^ euler x))",
    "ec.power": """(define-fun ec.power ((x Real) (y Real)) Real
      (ite (= x 0.0) (ite (= y 0.0) 1.0 0.0) (^ x y)))""",
    "ec.whole-power": """(define-fun ec.whole-power ((x Real) (k Int)) Real
      (ec.power x (to_real k)))""",
}
ENCODINGS = ("native", "exported")


@add_timing
def decide_claim(claim: Claim, encoding: str, seconds: float) -> str:
    solver = z3.Solver(ctx=z3.Context())
    solver.set(timeout=int(1000 * seconds))
    definitions = (
        get_quantifier_free_definitions(claim) | _OWN_POWERS if encoding == "native" else None
    )
    solver.from_string(write_problem(claim, definitions))
    return ANSWERS.get(str(solver.check()), "unknown")
