"""Runs z3 on a claim, and confirms any model as a counterexample."""

from math import inf

from proofs.checker.claims import Claim
from proofs.refute import Refuter, Witness
from proofs.refute.smt_models import query_z3

_MODEL_REFUTER_WORK = 100


def run_smt_solver(claim: Claim, work: float, seconds: float = inf) -> str | Witness | None:
    """The SMT-LIB text on which z3 said `unsat`, or a confirmed counterexample, or neither.

    `unsat` leaves open whether any point is admissible. A unit of work is about 0.1 ms.
    """
    answer = query_z3(claim, work, seconds)
    if answer.unsat:
        return answer.query
    return Refuter(claim).search(_MODEL_REFUTER_WORK, answer.points) if answer.points else None
