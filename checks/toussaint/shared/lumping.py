"""The (m, r) chain of the conjunction algorithm, confirmed by the decision for Definition 4.

The full chain on bit strings is built here from truth tables, and knows nothing of the counts.
"""

from fractions import Fraction

from checks.diochnos.enumeration.truth_tables import (
    compute_performance,
    compute_satisfying_weights,
    get_unit_probability,
)
from checks.diochnos.evolution.model import make_conjunction_instance
from checks.support.serialization import Check
from checks.toussaint.definition import make_control
from evolve.algorithms.analysis import Analysis
from evolve.conjunctions.problem import Problem, State
from evolve.markov import Enclosure
from evolve.self_adaptation.coding.adaptability import self_adaptability
from evolve.self_adaptation.coding.genes import flips, words
from evolve.self_adaptation.densities import Density, apply_kernel, merge_outcomes
from proofs.numeric.precision import working_precision

_PRECISION, _DIGITS = 256, 60


def check_lumping(problem: Problem) -> list[Check]:
    """For a small n and a rational p."""
    chain, size = build_full_chain(problem), problem.target_size

    def count_variables(h: str) -> State:
        return h[:size].count("1"), h[size:].count("1")

    lumped = self_adaptability(chain, chain, count_variables).lumped
    by_length = self_adaptability(chain, chain, lambda h: h.count("1"))
    with working_precision(_PRECISION):
        solved = Analysis(make_conjunction_instance(problem)).build_chain(frozenset(), True)
    engine = {
        (solved.states[i], solved.states[j]): Enclosure.of(probability)
        for i, row in enumerate(solved.rows)
        for j, probability in row.items()
    }
    expected = _drop_self_loops(lumped or {})
    subject = f"the conjunction chain at n = {problem.n}"
    return [
        Check(f"{subject} lumps by (m, r)", lumped is not None, len(chain), "hypotheses"),
        Check(
            "the lumped chain is the one that `exact` solves",
            expected.keys() == engine.keys()
            and all(expected[step] in x and x.is_narrow(_DIGITS) for step, x in engine.items()),
            len(solved.states),
            "states",
        ),
        make_control(Check(f"{subject} lumps by m + r alone", by_length.lumped is not None)),
    ]


def build_full_chain(problem: Problem) -> dict[str, Density[str]]:
    """One generation with exact estimates, from each hypothesis of at most q variables."""
    target = int(("1" * problem.target_size).ljust(problem.n, "0"), 2)
    weights = compute_satisfying_weights(problem.n, problem.p)
    hypotheses = [h for h in words(problem.n) if h.count("1") <= problem.q]
    scale = get_unit_probability(problem.n, problem.p)
    perf = {h: compute_performance(weights, int(h, 2), target) * scale for h in hypotheses}

    def compute_row(parent: str) -> Density[str]:
        def select(child: str) -> Density[str]:
            if child not in perf or perf[child] - perf[parent] < -problem.t:
                return {parent: Fraction(1)}
            kept = Fraction(1) if perf[child] - perf[parent] > problem.t else Fraction(1, 2)
            return merge_outcomes([(child, kept), (parent, 1 - kept)])

        return apply_kernel(flips(problem.rate)(parent), select)

    return {h: compute_row(h) for h in hypotheses}


def _drop_self_loops(kernel: dict[State, Density[State]]) -> dict[tuple[State, State], Fraction]:
    """The engine does not store the probability of staying."""
    return {(x, y): p for x, row in kernel.items() for y, p in row.items() if x != y}
