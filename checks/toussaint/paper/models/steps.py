"""Single steps of the simple GA and of BOA, against what they are defined to do."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise

import numpy as np
from numpy.random import Generator
lazy from scipy.special import chdtrc

from checks.support.serialization import Check
from checks.toussaint.definition import make_control
from evolve.self_adaptation.coding.genes import flips
from evolve.self_adaptation.loop import Points, iter_generations
from evolve.self_adaptation.models.genetic import build_simple_ga, compute_transition_law
from evolve.self_adaptation.models.learning import compute_dirichlet_score, iter_greedy_structures

_STEP_COUNT = 3000
_SIGNIFICANCE = 1e-4


def check_simple_ga_steps(rng: Generator) -> list[Check]:
    """Two parents of two bits, and three offspring."""

    algorithm = build_simple_ga(lambda points: points.sum(1) + 1, 1 / 4, 3)
    steps = (
        next(iter_generations(algorithm, np.array([[0, 0], [0, 1]]), rng))
        for _ in range(_STEP_COUNT)
    )
    counts = Counter(tuple(f"{a}{b}" for a, b in step.parameters) for step in steps)

    def check_fit(which: str, fitness: Callable[[str], int]) -> Check:
        law = compute_transition_law(["00", "01"], flips(Fraction(1, 4)), fitness, 3)
        statistic = sum(
            (counts[x] - _STEP_COUNT * p) ** 2 / (_STEP_COUNT * p) for x, p in law.items()
        )
        value, detail = (
            float(chdtrc(len(law) - 1, float(statistic))),
            f"chi-squared p; above {_SIGNIFICANCE}",
        )
        return Check(f"steps of the simple GA fit {which}", value > _SIGNIFICANCE, value, detail)

    return [
        check_fit("its enumerated law, eq. (6)", lambda x: x.count("1") + 1),
        make_control(check_fit("the law without selection", lambda _: 1)),
    ]


def check_boa_steps(selected: Points) -> Check:
    scores = [
        compute_dirichlet_score(network, selected)
        for network in iter_greedy_structures(selected, 2)
    ]
    rising = len(scores) > 1 and all(before < after for before, after in pairwise(scores))
    return Check("each edge that BOA adds raises its score", rising, len(scores) - 1, "edges")
