"""What the exact chain says of one setting: is the goal reached, in time, and kept?

Estimates are exact throughout, so whatever goes wrong is the tolerance's or the frontier's doing.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from flint import arb

from checks.diochnos.evolution.enclosures import fields_to_json
from checks.diochnos.evolution.model import enclose_mean_time, make_conjunction_instance
from checks.diochnos.studies.inversion import Hypothesis
from checks.support.serialization import Json
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.instance import State
from evolve.algorithms.landscape import Landscape
from evolve.algorithms.selection import ThresholdSelection
from evolve.conjunctions.algebraic import Real
from evolve.conjunctions.problem import Problem
from evolve.markov import (
    Enclosure,
    LinearSolver,
    refine_enclosure,
    refine_enclosures,
    solve_stationary,
)
from evolve.markov.distribution import enclose_probabilities_at
from proofs.numeric.numbers import to_ball
from proofs.numeric.precision import working_precision

# From the best outcome to the worst.
type Verdict = Literal["converges", "over budget", "loses accuracy", "unreachable"]
_DIGITS = 9


@dataclass(frozen=True)
class Setting:
    """A problem, the same under the tolerance for every p, and what the paper would promise."""

    problem: Problem
    reference: Problem
    budget: int
    delta: Fraction
    covered: bool


@dataclass(frozen=True)
class Trial:
    """Times count to the first Perf > 1 - eps, and are from the empty start unless said otherwise.

    `success_probability` is the least, over all starts, of being in the goal at the end of the
    budget. It is left out where Markov's inequality already puts it above 1 - delta, and the
    verdict is "converges" exactly if it is at least that.

    `slip` is a neutral move out of the goal. `descent` is a path of neutral moves from the best
    hypothesis out of the goal; only then is `inaccurate_share`, the long-run share of generations
    outside the goal, positive.
    """

    eps: Fraction
    target_size: int
    q: int
    t: Real
    budget: int
    covered: bool
    verdict: Verdict
    best: Hypothesis
    expected_generations: Enclosure
    reference_generations: Enclosure
    slowest_start: Hypothesis
    slowest_generations: Enclosure
    success_probability: Enclosure | None
    slip: tuple[Hypothesis, ...]
    descent: tuple[Hypothesis, ...]
    inaccurate_share: Enclosure

    @property
    def slowdown(self) -> float:
        """Against the tolerance for every p."""
        reference = self.reference_generations.upper
        if not reference:
            return 1.0
        with working_precision(64):
            return float(to_ball(self.expected_generations.upper / reference))

    def to_json(self) -> Json:
        return fields_to_json(vars(self) | {"slowdown": self.slowdown})


def evaluate_setting(setting: Setting) -> Trial:
    problem = setting.problem
    analysis = Analysis(make_conjunction_instance(problem))
    landscape = analysis.landscape
    states, goal, budget = landscape.states, landscape.goal, setting.budget
    lowest_accepted = ThresholdSelection(landscape).first
    descent = _find_exit_path(landscape, lowest_accepted, len(states) - 1)
    means = analysis.enclose_means(_DIGITS)
    slowest = max(states, key=lambda state: means[state].lower)

    closed_goal = frozenset(i for i in goal if not _find_exit_path(landscape, lowest_accepted, i))
    closed_goal_means = (
        list(means.values()) if closed_goal == goal else _compute_mean_times(analysis, closed_goal)
    )
    # By Markov's inequality, a mean up to this leaves a probability of at most delta to be late.
    safe_mean = setting.delta * budget
    is_guaranteed = max(time.upper for time in closed_goal_means) <= safe_mean
    success = (
        None
        if is_guaranteed or not goal
        else _compute_min_success_probability(analysis, budget, frozenset())
    )
    verdict: Verdict = "converges" if goal else "unreachable"
    if success and success.upper < 1 - setting.delta:
        is_late = closed_goal == goal or (
            means[slowest].upper > safe_mean
            and _compute_min_success_probability(analysis, budget, goal).upper < 1 - setting.delta
        )
        verdict = "over budget" if is_late else "loses accuracy"
    share = _compute_inaccurate_share(analysis) if descent else Enclosure.of(Fraction(not goal))

    def to_hypothesis(state: State) -> Hypothesis:
        return Hypothesis(
            state[0], state[1], problem.target_size, problem.compute_performance(state)
        )

    return Trial(
        eps=problem.eps,
        target_size=problem.target_size,
        q=problem.q,
        t=problem.t,
        budget=setting.budget,
        covered=setting.covered,
        verdict=verdict,
        best=to_hypothesis(states[-1]),
        expected_generations=means[problem.start],
        reference_generations=enclose_mean_time(setting.reference),
        slowest_start=to_hypothesis(slowest),
        slowest_generations=means[slowest],
        success_probability=success,
        slip=tuple(map(to_hypothesis, _find_exit_move(landscape, lowest_accepted))),
        descent=tuple(map(to_hypothesis, descent)),
        inaccurate_share=share,
    )


def _compute_mean_times(analysis: Analysis, goal: frozenset[int]) -> list[Enclosure]:
    return refine_enclosures(
        lambda: LinearSolver(analysis.build_chain(goal)).solve_hitting_times().values(), _DIGITS
    )


def _compute_min_success_probability(
    analysis: Analysis, budget: int, stop_in: frozenset[int]
) -> Enclosure:
    """Over all starts, of being in the goal at the end."""

    def enclose_minimum() -> Enclosure:
        chain = analysis.build_chain(stop_in, is_complete=True)
        probabilities = enclose_probabilities_at(chain, budget, analysis.landscape.goal)
        return Enclosure(min(c.lower for c in probabilities), min(c.upper for c in probabilities))

    return refine_enclosure(enclose_minimum, _DIGITS, budget.bit_length())


def _compute_inaccurate_share(analysis: Analysis) -> Enclosure:
    def compute_share() -> arb:
        shares = solve_stationary(analysis.build_chain(frozenset(), is_complete=True)).values()
        pairs = zip(shares, analysis.landscape.is_goal, strict=True)
        return sum((to_ball(share) for share, is_goal in pairs if not is_goal), arb(0))

    return refine_enclosure(compute_share, _DIGITS)


def _find_exit_move(landscape: Landscape, lowest_accepted: list[int]) -> tuple[State, ...]:
    """Of the neutral moves out of the goal, one that flips the fewest bits."""
    states = landscape.states
    first_goal_index = len(states) - len(landscape.goal)
    moves = [
        (states[i], y)
        for i in range(first_goal_index, len(states))
        for y in states[lowest_accepted[i] : first_goal_index]
    ]

    def count_flips(move: tuple[State, State]) -> tuple[int, int]:
        (good, bad), (next_good, next_bad) = move
        return abs(good - next_good) + abs(bad - next_bad), good + bad

    return min(moves, key=count_flips, default=())


def _find_exit_path(landscape: Landscape, lowest_accepted: list[int], first: int) -> list[State]:
    """Always take the largest loss that is still neutral. Empty unless that leaves the goal."""
    states, path = landscape.states, [first]
    while path[-1] in landscape.goal:
        if lowest_accepted[path[-1]] == path[-1]:
            return []
        path.append(lowest_accepted[path[-1]])
    return [states[i] for i in path] if landscape.goal else []
