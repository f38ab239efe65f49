"""Points from z3's models. Each is confirmed by rigorous evaluation before it is reported."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from math import inf
from typing import NamedTuple

from flint import arb, fmpq
lazy import z3

from proofs.checker.claims import Claim
from proofs.checker.limits import count_digits, evaluate_small_rational
from proofs.checker.syntax import BINDERS, Expr, Node
from proofs.export.smt2 import format_symbol, write_problem
from proofs.export.smt2.library import WITHOUT_AXIOMS
from proofs.language.interpreter import get_definition
from proofs.language.operators import get_operator
from proofs.numeric.numbers import Number
from proofs.numeric.precision import working_precision
from proofs.refute.closed_form import iter_closed_form_points
from proofs.refute.local_search.objective import Objective

_RESOURCES_PER_UNIT = 100
# Some of z3's algorithms ignore `rlimit`, so there is also a limit on CPU time. Unlike a
# wall-clock timeout, it does not depend on the machine's load.
_CPU_SECONDS_PER_UNIT, _MIN_CPU_SECONDS, _POLL_SECONDS = 0.0005, 1, 0.02
_DIGITS = 80
_MAX_EXPANDED_SIZE, _VARIABLE_SIZE = 20_000, 800  # so up to degree 24
# z3 unfolds recursive functions of numerals before any limit applies, so queries contain none.
_UNINTERPRETED = WITHOUT_AXIOMS | {"ec.whole-power": "(declare-fun ec.whole-power (Real Int) Real)"}
_RECURSIVE = (*BINDERS, "factorial", "harmonic", "binomial")


class SolverResult(NamedTuple):
    query: str
    unsat: bool
    points: list[dict[str, Expr]]


def query_z3(claim: Claim, work: float, seconds: float = inf) -> SolverResult:
    """Query z3 for a counterexample. A unit of `work` is about 0.1 ms."""
    if (
        claim.sequences
        or _estimate_expanded_size(Node("and", (*claim.assume, claim.show))) > _MAX_EXPANDED_SIZE
    ):
        return SolverResult("", False, [])
    query = write_problem(claim, _UNINTERPRETED)
    solver = z3.Solver(ctx=(context := z3.Context()))
    solver.set(rlimit=min(max(1, int(work * _RESOURCES_PER_UNIT)), 2**32 - 1))
    solver.set(timeout=int(max(1, min(1000 * seconds, 2**32 - 1))))
    solver.from_string(query)
    with _limit_cpu_time(_MIN_CPU_SECONDS + work * _CPU_SECONDS_PER_UNIT, context.interrupt):
        answer = solver.check()
    if answer != z3.sat:
        return SolverResult(query, answer == z3.unsat, [])
    coordinates: dict[str, Number] = {}
    with working_precision(4 * _DIGITS):
        for name in claim.variables:
            constant = (z3.Int if name in claim.ints else z3.Real)(format_symbol(name), context)
            x = solver.model().eval(constant, model_completion=True)
            if z3.is_algebraic_value(x):
                coordinates[name] = arb(0, 10.0**-_DIGITS) + fmpq(x.approx(_DIGITS + 1).as_string())
            elif z3.is_int_value(x) or z3.is_rational_value(x):
                coordinates[name] = fmpq(x.as_string())
            else:
                return SolverResult(query, False, [])
        objective = Objective(claim)
        return SolverResult(
            query,
            False,
            list(iter_closed_form_points(objective, objective.make_candidate(coordinates))),
        )


@contextmanager
def _limit_cpu_time(cpu_seconds: float, interrupt: Callable[[], object]) -> Iterator[None]:
    """Call `interrupt` from a watchdog thread once the process has used `cpu_seconds` more."""
    deadline, finished = time.process_time() + cpu_seconds, threading.Event()

    def poll_cpu_time() -> None:
        while not finished.wait(_POLL_SECONDS):
            if time.process_time() > deadline:
                interrupt()

    watchdog = threading.Thread(target=poll_cpu_time, daemon=True)
    watchdog.start()
    try:
        yield
    finally:
        finished.set()
        watchdog.join()


def _estimate_expanded_size(expr: Expr) -> float:
    """The size after expansion of powers. z3 ignores its limits while it expands them."""
    if not isinstance(expr, Node):
        return count_digits(expr) + 0.1 if isinstance(expr, Fraction) else _VARIABLE_SIZE
    if expr.op in _RECURSIVE or get_operator(expr.op).method == "opaque":
        return inf
    if get_operator(expr.op).method == "definition":
        return _estimate_expanded_size(get_definition(expr))
    sizes = [_estimate_expanded_size(x) for x in expr.args]
    if expr.op == "^" and (k := evaluate_small_rational(expr.args[1])) is not None:
        return sizes[0] * min(max(1, abs(k.numerator)), 10 * _MAX_EXPANDED_SIZE + 1)
    return sum(sizes) if expr.op in ("*", "/") else max(sizes, default=1)
