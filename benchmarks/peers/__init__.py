"""Other provers. Each module has `ENCODINGS`, and `decide_claim(claim, encoding, seconds)`.

An answer is "true" (which includes vacuous), "false" (which includes undefined) or "unknown".
"""

import time
from collections.abc import Callable

from proofs.checker.claims import Claim
from proofs.checker.syntax import BINDERS, Node, iter_subterms
from proofs.export.smt2.library import WITHOUT_AXIOMS

ANSWERS = {"unsat": "true", "sat": "false"}


def get_quantifier_free_definitions(claim: Claim) -> dict[str, str]:
    """Outside sums the problem states each logarithm's meaning, so its axiom can go."""
    parts = iter_subterms(Node("and", (*claim.assume, claim.show)))
    return {} if any(isinstance(x, Node) and x.op in BINDERS for x in parts) else WITHOUT_AXIOMS


def add_timing(
    answer: Callable[[Claim, str, float], str],
) -> Callable[[Claim, str, float], tuple[str, float]]:
    def answer_with_seconds(claim: Claim, encoding: str, seconds: float) -> tuple[str, float]:
        start = time.perf_counter()
        return answer(claim, encoding, seconds), time.perf_counter() - start

    return answer_with_seconds
