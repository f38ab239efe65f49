"""Runs against the promised success rate, and against the exact chain."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from checks.diochnos.evolution.convergence.setups import HALF, SETUPS
from checks.diochnos.evolution.enclosures import enclosure_to_json
from checks.diochnos.evolution.model import enclose_mean_time, get_start, make_conjunction_instance
from checks.diochnos.evolution.parameters import Bounds
from checks.runtime.runs import simulate_runs
from checks.support.serialization import Check, Json
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.simulation.simulator import Simulator
from evolve.algorithms.simulation.state_space import Floats
from evolve.conjunctions.problem import ESTIMATES, Estimates, Problem
from evolve.conjunctions.reference import ReferenceRun, run_reference
from evolve.markov import Enclosure
from evolve.seeds import create_generator
from evolve.statistics import Interval, TimeSummary, compute_binomial_interval, summarize_times
from proofs.checker.claims import ClaimFile

SEED = 2021
REFERENCE_N = 8
# With no failure, 104 runs put the exact 99% interval above 19/20.
REFERENCE_RUNS = 110
# Sound parameters settle in a small part of this. Others would use up the whole budget.
MAX_REFERENCE_GENERATIONS = 60_000
# Several times the mean with the paper's tolerance. The chain covers the rest of the budget.
CONTROL_GENERATIONS = 250
SIMULATED_N = 30
SIMULATED_RUNS = 20_000
# A correct simulator is further off than this, in standard errors, about once in 150,000 checks.
MAX_DEVIATION = 4.5


@dataclass(frozen=True)
class ReferenceSample:
    """Runs on bit strings with sampled estimates. One that was cut short counts as a failure."""

    name: str
    bounds: Bounds
    problem: Problem
    runs: int
    finished: tuple[ReferenceRun, ...]
    stop_error: float
    exact_mean: Enclosure

    @property
    def successes(self) -> int:
        return sum(run.success for run in self.finished)

    @property
    def interval(self) -> Interval:
        return compute_binomial_interval(self.successes, self.runs)

    @property
    def hits(self) -> list[int]:
        return [run.first_hit for run in self.finished if run.first_hit is not None]

    @property
    def times(self) -> list[float]:
        """The first hit of every run, or infinity if it was censored or not completed."""
        return [*self.hits, *[math.inf] * (self.runs - len(self.hits))]

    @property
    def summary(self) -> TimeSummary:
        """A run that was not completed counts as censored at generation 0."""
        is_complete = len(self.finished) == self.runs
        return summarize_times(self.times, self.bounds.generations if is_complete else 0)

    def evaluate_check(self) -> Check:
        mean = math.inf if self.summary.mean is None else self.summary.mean
        bound = float(self.bounds.mean_bound)
        ok = (
            self.interval.lower >= 1 - self.bounds.delta
            and mean <= bound
            and compute_z_score(self.times, self.exact_mean) <= MAX_DEVIATION
        )
        detail = (
            f"rate at least {self.interval.lower:.3f}, promised {1 - self.bounds.delta}; mean "
            f"{mean:.1f}, exactly {float(self.exact_mean):.1f}, bound {bound:.0f}"
        )
        if len(self.finished) < self.runs:
            detail += (
                f"; the runs did not settle within {MAX_REFERENCE_GENERATIONS:,} generations in all"
            )
        return Check(f"plain runs: {self.name}", ok, f"{self.successes}/{self.runs}", detail)

    def to_json(self) -> Json:
        parameters = self.bounds.to_json()
        keys = ("algorithm", "n", "p", "eps", "delta", "q", "t", "samples", "generations")
        return {
            "name": self.name,
            **{key: parameters[key] for key in (*keys, "mean_bound", "covered")},
            "target_size": self.problem.target_size,
            **self.summary.to_json(),
            "successes": self.successes,
            "success_interval": self.interval._asdict(),
            "expected_generations": enclosure_to_json(self.exact_mean),
            "stop_error": self.stop_error,
        }


def collect_reference_samples(catalogue: ClaimFile) -> list[ReferenceSample]:
    samples: list[ReferenceSample] = []
    for setup in SETUPS:
        parameters = setup.compute_bounds(catalogue, REFERENCE_N)
        for length, size in setup.get_target_sizes(parameters.q).items():
            name, problem = (
                f"{setup.name}, {length} target",
                parameters.create_problem(min(size, REFERENCE_N)),
            )
            samples.append(
                _collect_sample(
                    name,
                    parameters,
                    problem,
                    REFERENCE_RUNS,
                    MAX_REFERENCE_GENERATIONS,
                    len(samples),
                )
            )
    return samples


def run_tolerance_control(catalogue: ClaimFile) -> tuple[ReferenceSample, Check]:
    """With t = 1 most losses are neutral, so runs meet the goal and leave it again."""
    full_budget = HALF.compute_bounds(catalogue, REFERENCE_N, {"tolerance": 1})
    short_budget = HALF.compute_bounds(
        catalogue, REFERENCE_N, {"tolerance": 1, "budget": CONTROL_GENERATIONS}
    )
    name, problem = "p = 1/2 with tolerance 1", full_budget.create_problem(HALF.short_target)
    sample = _collect_sample(
        name, short_budget, problem, REFERENCE_RUNS, REFERENCE_RUNS * CONTROL_GENERATIONS, 99
    )
    analysis = Analysis(make_conjunction_instance(problem, "sampled"))
    goal = analysis.instance.model.goal
    at_end = analysis.enclose_state_probability(get_start(problem), goal, full_budget.generations)
    promised, rate = 1 - full_budget.delta, sample.interval.upper
    detail = (
        f"{len(sample.hits)} runs pass 1 - eps, but after {CONTROL_GENERATIONS} generations the "
        f"rate is at most {rate:.3f}, and after the whole budget exactly {float(at_end):.3f}; "
        f"promised {promised}"
    )
    fails = not sample.evaluate_check().ok and max(rate, at_end.upper) < promised
    return sample, Check(
        f"control fails: {name}", fails, f"{sample.successes}/{REFERENCE_RUNS}", detail
    )


def _collect_sample(
    name: str,
    parameters: Bounds,
    problem: Problem,
    runs: int,
    remaining_generations: int,
    index: int,
) -> ReferenceSample:
    instance = make_conjunction_instance(problem, "sampled")
    simulator = Simulator(instance, get_start(problem), 1, SEED, parameters.generations)
    settled = set(map(tuple, simulator.space.counts[simulator.is_settled].tolist()))
    finished = []
    for number in range(runs):
        budget = min(parameters.generations, remaining_generations)
        run = run_reference(problem, budget, create_generator(SEED, index, number), stop_in=settled)
        if run.generations < parameters.generations and run.final not in settled:
            break
        finished.append(run)
        remaining_generations -= run.generations
    exact_mean = enclose_mean_time(problem, "sampled")
    return ReferenceSample(
        name, parameters, problem, runs, tuple(finished), simulator.stop_error, exact_mean
    )


def compute_z_score(times: Floats | list[float], exact_mean: Enclosure) -> float:
    """How many standard errors a sample's mean lies from the true one."""
    summary = summarize_times(times, math.inf)
    mean, error = summary.mean, summary.stderr
    if mean is None:
        return math.inf
    distance = abs(mean - float(exact_mean))
    return distance / error if error else math.inf if distance else 0.0


def compute_max_z_score(
    times: Floats, problem: Problem, estimates: Estimates, *, with_distribution: bool = True
) -> float:
    """The largest deviation, in standard errors, of the mean and of three points of the CDF."""
    analysis, start = Analysis(make_conjunction_instance(problem, estimates)), get_start(problem)
    mean = analysis.enclose_mean(start)
    deviations = [compute_z_score(times, mean)]
    if with_distribution and mean.upper < math.inf:
        for horizon in (math.ceil(mean.upper * Fraction(k, 4)) for k in (1, 4, 10)):
            probability = float(analysis.enclose_within(start, horizon))
            # The 1 allows for a count that is far from normal because it is nearly 0 or all.
            spread = math.sqrt(len(times) * probability * (1 - probability) + 1)
            deviations.append(
                abs(int((times <= horizon).sum()) - len(times) * probability) / spread
            )
    return max(deviations)


def simulate_hitting_times(
    problem: Problem, estimates: Estimates, budget: int, runs: int
) -> Floats:
    instance = make_conjunction_instance(problem, estimates)
    return simulate_runs(instance, get_start(problem), runs, budget, SEED).first_hits


def check_simulator_against_chain(catalogue: ClaimFile) -> Iterator[Check]:
    def compare(problem: Problem, simulated: Problem, estimates: Estimates, budget: int) -> float:
        times = simulate_hitting_times(simulated, estimates, budget, SIMULATED_RUNS)
        # No one adversary is the worst for every horizon, so there only the mean is comparable.
        with_distribution = estimates != "adversarial"
        return compute_max_z_score(times, problem, estimates, with_distribution=with_distribution)

    detail = f"standard errors off at most, in mean and distribution, over {SIMULATED_RUNS:,} runs"
    for setup in SETUPS:
        parameters = setup.compute_bounds(catalogue, SIMULATED_N)
        problem = parameters.create_problem(setup.short_target)
        worst = max(compare(problem, problem, kind, parameters.generations) for kind in ESTIMATES)
        name = f"fast runner agrees with the chain: {setup.name}"
        yield Check(name, worst <= MAX_DEVIATION, round(worst, 2), detail)
    parameters = HALF.compute_bounds(catalogue, SIMULATED_N)
    problem = parameters.create_problem(HALF.short_target)
    wrong = replace(problem, mutation_rate=Fraction(5, 4 * SIMULATED_N))
    z_score = compare(problem, wrong, "exact", parameters.generations)
    name = "control fails: a mutation rate of 1.25/n"
    yield Check(name, z_score > MAX_DEVIATION, round(z_score, 2), "standard errors off the chain")
