"""Several mutators on one target: exact means from their chains, and runs on bit strings."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from checks.catalogue import EXPERIMENT_LABEL, get_theorem
from checks.diochnos.evolution.enclosures import fields_to_json
from checks.diochnos.studies.distributions import create_problem
from checks.diochnos.studies.sampling import Runs, repeat_runs
from checks.support.serialization import Check, Json
from evolve.algorithms.reference import MAX_DRAWN_SAMPLES
from evolve.conjunctions.algebraic import Real, get_sign
from evolve.conjunctions.mutators.hypotheses import (
    count_variables,
    make_estimator,
)
from evolve.conjunctions.mutators.offspring import MAX_COUNT_VECTORS, Offspring
from evolve.conjunctions.mutators.swapping import Swapping
from evolve.conjunctions.problem import Problem
from evolve.markov import (
    Enclosure,
    hitting_times,
    reach_probabilities,
    within_probability,
)
from evolve.markov.chain import BUILD_PRECISION
from proofs.checker.errors import InputError
from proofs.numeric.inputs import NumberInput, read_integer
from proofs.numeric.precision import working_precision

PRECISIONS = ("bounded", "unbounded")
MAX_RUN_VARIABLES = 2_000
DEFAULT_RUNS = 20
DEFAULT_CANDIDATES = 200_000  # per run, which sets its budget of generations

type Mutator = Offspring | Swapping


@dataclass(frozen=True)
class Entry:
    """One mutator at one tolerance. The exact values are None where only runs were made.

    Times count to the first Perf > 1 - eps. A candidate is a neighbour, or the parent itself.
    """

    name: str
    t: Real
    experiment: bool
    expected_generations: Enclosure | None = None
    expected_candidates: Enclosure | None = None
    reach_probability: Enclosure | None = None
    runs: Runs | None = None
    agrees: bool | None = None

    @property
    def precision(self) -> str:
        return "bounded" if get_sign(self.t) else "unbounded"

    def to_json(self) -> Json:
        label = EXPERIMENT_LABEL if self.experiment else None
        return fields_to_json(vars(self) | {"precision": self.precision, "label": label})


@dataclass(frozen=True)
class Comparison:
    problem: Problem
    entries: tuple[Entry, ...]
    notes: tuple[str, ...]
    uses_all_p: bool

    @property
    def checks(self) -> tuple[Check, ...]:
        return tuple(
            Check(f"{entry.name}, {entry.precision}: runs agree with the chain", entry.agrees)
            for entry in self.entries
            if entry.agrees is not None
        )

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    def to_json(self) -> Json:
        problem = self.problem
        setting = {"n": problem.n, "eps": problem.eps, "q": problem.q, "t": problem.t}
        blocks = [fields_to_json(block._asdict()) for block in problem.blocks]
        found = {"entries": self.entries, "checks": self.checks, "notes": self.notes}
        theorem = get_theorem("all-p") if self.uses_all_p else None
        return fields_to_json(
            {"ok": self.ok, **setting, "blocks": blocks, **found, "theorem": theorem}
        )


def compare(
    n: int,
    p: NumberInput | Iterable[NumberInput],
    eps: NumberInput,
    target_size: int,
    *,
    start: tuple[int, int] = (0, 0),
    offspring: Sequence[int] = (),
    self_adjusting: Sequence[int] = (),
    precision: str | Sequence[str] = "bounded",
    tolerance: NumberInput | None = None,
    runs: int | None = None,
    samples: int | None = None,
    generations: int | None = None,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> Comparison:
    """Compare the swapping algorithm, and any experimental mutators, with the (1+1) EA.

    `p` is one number, or one for each variable; the target is the first `target_size` variables.
    `offspring` and `self_adjusting` list values of lambda. `runs` adds runs of up to `generations`
    each, with `samples` draws per estimate if that is given.

    >>> ea, swapping = compare(20, "1/2", "1/10", target_size=3).entries
    >>> float(swapping.expected_generations) < 10 < float(ea.expected_generations)
    True
    """
    problem, notes, uses_all_p = create_problem(
        read_integer(n, "n", minimum=1), p, eps, target_size, start, tolerance
    )
    mutators: list[Mutator] = [Offspring(), Swapping()]
    mutators += [Offspring(read_integer(size, "offspring")) for size in offspring]
    mutators += [Offspring(read_integer(size, "offspring"), True) for size in self_adjusting]
    solvable = (
        len(list(islice(problem.iterate_states(), MAX_COUNT_VECTORS + 1))) <= MAX_COUNT_VECTORS
    )
    if samples is not None:
        samples = read_integer(samples, "samples", minimum=1)
        notes.append(f"Each estimate uses {samples:,} fresh samples, so only runs are made.")
    elif not solvable:
        notes.append(
            f"There are more than {MAX_COUNT_VECTORS} count vectors, so only runs are made."
        )
    is_exact = solvable and samples is None
    count = (0 if is_exact else DEFAULT_RUNS) if runs is None else read_integer(runs, "runs")
    if count or not is_exact:
        _require_runnable(problem, count, samples)
    budget = None if generations is None else read_integer(generations, "generations")

    def create_entry(mutator: Mutator, problem: Problem) -> Entry:
        found = Entry(mutator.name, problem.t, mutator.experimental or _is_product(problem))
        if count:
            steps = _get_default_budget(mutator, problem) if budget is None else budget
            run_once = partial(_simulate_hitting_time, mutator, problem, samples, steps)
            found = replace(
                found, runs=Runs(steps, tuple(repeat_runs(run_once, count, seed, jobs, scheduler)))
            )
        return _add_exact_values(found, mutator, problem) if is_exact else found

    problems = [replace(problem, t=t) for t in _list_tolerances(precision, problem.t)]
    entries = tuple(
        create_entry(mutator, each) for each in problems for mutator in dict.fromkeys(mutators)
    )
    return Comparison(problem, entries, tuple(notes), uses_all_p)


def _is_product(problem: Problem) -> bool:
    return len({block.p for block in problem.blocks}) > 1


def _list_tolerances(precision: str | Sequence[str], t: Real) -> list[Real]:
    models = [precision] if isinstance(precision, str) else list(precision)
    if not models or not set(models) <= set(PRECISIONS):
        raise InputError(f"the precision must be among: {', '.join(PRECISIONS)}.")
    return list(dict.fromkeys(t if model == "bounded" else Fraction(0) for model in models))


def _require_runnable(problem: Problem, runs: int, samples: int | None) -> None:
    if not runs:
        raise InputError("there is no exact chain for this setting, so give 1 or more runs.")
    if problem.n > MAX_RUN_VARIABLES:
        raise InputError(
            f"runs on bit strings are limited to n = {MAX_RUN_VARIABLES:,}. The exact means take "
            f"any n, with exact estimates and up to {MAX_COUNT_VECTORS} count vectors."
        )
    if samples is not None and samples > MAX_DRAWN_SAMPLES:
        raise InputError("samples is past the limit of 2^50. Leave it out for exact estimates.")


def _get_default_budget(mutator: Mutator, problem: Problem) -> int:
    return max(10 * problem.q, DEFAULT_CANDIDATES // mutator.get_max_candidates(problem))


def _simulate_hitting_time(
    mutator: Mutator, problem: Problem, samples: int | None, budget: int, rng: np.random.Generator
) -> int | None:
    last = None
    hypotheses = mutator.iterate_hypotheses(problem, make_estimator(problem, samples, rng), rng)
    for generation, h in zip(range(budget + 1), hypotheses, strict=False):
        if h is not last and problem.is_accurate(count_variables(problem, h)):
            return generation
        last = h
    return None


def _add_exact_values(entry: Entry, mutator: Any, problem: Problem) -> Entry:
    chain = mutator.build_chain(problem)
    start = chain.states[0]
    # Slowing each state down by its cost turns the time to the goal into the total cost.
    costs = [mutator.count_candidates(problem, state) for state in chain.states]
    rows = (
        {j: x / cost for j, x in row.items()} for row, cost in zip(chain.rows, costs, strict=True)
    )
    with working_precision(BUILD_PRECISION):
        cost_chain = replace(chain, rows=tuple(rows))
    mean, agrees = Enclosure.of(hitting_times(chain)[start]), None
    if entry.runs:
        horizon = math.ceil(min(mean.upper, entry.runs.budget))
        probability = within_probability(chain, start, horizon, digits=6)
        agrees = entry.runs.is_consistent(horizon, float(probability))
    return replace(
        entry,
        expected_generations=mean,
        expected_candidates=Enclosure.of(hitting_times(cost_chain)[start]),
        reach_probability=Enclosure.of(reach_probabilities(chain)[start]),
        agrees=agrees,
    )
