"""Many runs, in blocks whose results depend on the seed and the block alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from evolve.algorithms.instance import Instance
from evolve.algorithms.landscape import Landscape
from evolve.algorithms.reference import ReferenceAlgorithm, compute_state, draw_string
from evolve.algorithms.simulation.generations import GenerationStepper
from evolve.algorithms.simulation.jump_chain import JumpChain
from evolve.algorithms.simulation.state_space import Flags, Floats, Indices, StateSpace
from evolve.algorithms.simulation.trace import Trace
from evolve.algorithms.simulation.transitions import GUARD_BITS, TransitionTable, build_table
from evolve.markov import SizeLimitError
from evolve.seeds import create_generator

MAX_RUNS = 10**7
MAX_BUDGET = 10**60
MAX_TRACED_RUNS = 1_000
# Without a table: the default budget, the entries of one run's offspring, and of all generations.
DEFAULT_STEPPED_BUDGET = 10**5
MAX_GENERATION_ENTRIES = 10**7
MAX_STEPPED_ENTRIES = 10**13
# A run stops early only if its probability of leaving the goal in a whole budget is below this.
MAX_STOP_ERROR = 1e-9
_BLOCK_SIZE = 16_384
_BLOCK_ENTRIES = 10**6
_REFERENCE_BLOCK_SIZE = 20


@dataclass(frozen=True)
class Outcomes:
    """Per run: the first generation in the goal (or infinity), and the state there and at the end.

    `trajectories` has the generations and states of each traced run, up to its first hit.
    """

    first_hits: Floats
    hit_states: Indices
    final_states: Indices
    trajectories: list[tuple[Floats, Indices]]
    is_trace_complete: bool


def join_outcomes(blocks: Iterable[Outcomes]) -> Outcomes:
    parts = list(blocks)
    return Outcomes(
        np.concatenate([part.first_hits for part in parts]),
        np.concatenate([part.hit_states for part in parts]),
        np.concatenate([part.final_states for part in parts]),
        list(chain.from_iterable(part.trajectories for part in parts)),
        all(part.is_trace_complete for part in parts if part.trajectories),
    )


class Simulator:
    """Call `run_block` for each of `blocks`, in any process, and join the outcomes in order.

    With a `budget`, a run goes on past its first hit to the end of it, or until it is in a state
    that `is_settled`: one that leaves the goal with probability at most `stop_error`. Without, it
    ends at the first hit. `method` is "table", "generations" or "reference".
    """

    def __init__(
        self,
        instance: Instance,
        start: Mapping[str, int],
        run_count: int,
        seed: int,
        budget: int | None = None,
        traced_runs: int = 0,
        method: str = "table",
    ) -> None:
        if not 1 <= run_count <= MAX_RUNS:
            raise SizeLimitError(f"runs must be from 1 to the limit of {MAX_RUNS:,}.")
        if budget is not None and budget > MAX_BUDGET:
            raise SizeLimitError(f"budget is past the limit of {MAX_BUDGET:.0e} generations.")
        create_generator(seed)  # checks the range
        landscape = Landscape(instance)
        self.space = space = StateSpace(landscape)
        self._seed, self._traced_runs = seed, traced_runs
        self._start_probabilities = space.compute_start_probabilities(start)
        self.budget = MAX_BUDGET if budget is None else budget
        self.is_settled, self.stop_error = space.is_goal, 0.0
        table = build_table(landscape, space, self.budget) if method == "table" else None
        self.method = "generations" if method == "table" and table is None else method
        if table is not None:
            self._prepare_chains(table, run_count, is_continued=budget is not None)
            starts = [0, *range(MAX_TRACED_RUNS, run_count, _BLOCK_SIZE)]
        else:
            self.budget = DEFAULT_STEPPED_BUDGET if budget is None else budget
            starts = list(range(0, run_count, self._compute_block_size(run_count)))
            self._stepper = GenerationStepper(landscape, space)
            if budget is not None and not self._stepper.is_goal_closed():
                self.is_settled = np.zeros(len(space), dtype=np.bool_)
        self.blocks = [range(*ends) for ends in pairwise([*starts, run_count])]

    def _prepare_chains(self, table: TransitionTable, run_count: int, is_continued: bool) -> None:
        is_goal = self.space.is_goal
        self._to_goal = JumpChain(table, is_goal, self.budget, run_count, self._start_probabilities)
        self._to_end = None
        if is_continued:
            self.is_settled, self.stop_error = _find_settled_states(table, is_goal, self.budget)
            instance = self.space.instance
            if instance.samples is not None or instance.model.selection == "comma":
                self.stop_error += 2.0**-GUARD_BITS  # the losses that the table leaves out
        if (is_unsettled := is_goal & ~self.is_settled).any():
            starts = is_unsettled / is_unsettled.sum()
            self._to_end = JumpChain(table, self.is_settled, self.budget, run_count, starts)

    def _compute_block_size(self, run_count: int) -> int:
        instance = self.space.instance
        has_bits = instance.model.is_prefix or self.method == "reference"
        entries = instance.offspring * max(1, instance.length if has_bits else len(instance.sizes))
        if entries > MAX_GENERATION_ENTRIES:
            raise SizeLimitError(
                f"one generation has {entries:,} bits or counts, past the limit of "
                f"{MAX_GENERATION_ENTRIES:,}. Take fewer offspring, or a shorter string."
            )
        if run_count * self.budget * entries > MAX_STEPPED_ENTRIES:
            raise SizeLimitError(
                f"these runs go generation by generation, and runs x budget x {entries:,} is past "
                f"the limit of {MAX_STEPPED_ENTRIES:.0e}. Take fewer --runs or a smaller --budget."
            )
        if self.method == "reference":
            return _REFERENCE_BLOCK_SIZE
        return min(_BLOCK_SIZE, max(1, _BLOCK_ENTRIES // entries))

    def run_block(self, block: range) -> Outcomes:
        rng, trace = (
            create_generator(self._seed, block.start),
            Trace(self._traced_runs - block.start),
        )
        states = rng.choice(len(self.space), len(block), p=self._start_probabilities)
        times = np.zeros(len(block))
        trace.record_step(np.arange(len(block)), times, states)
        match self.method:
            case "table":
                self._to_goal.advance_runs(times, states, rng, trace, block.start == 0)
                final_states = states.copy()
                if self._to_end is not None:
                    self._to_end.advance_runs(times.copy(), final_states, rng, Trace(0))
            case "generations" | "reference":
                times, states, final_states = self._run_generations(states, rng, trace)
            case other:
                raise ValueError(f"unknown method {other!r}")
        return Outcomes(times, states, final_states, trace.split_runs(), trace.is_complete)

    def _run_generations(
        self, states: Indices, rng: np.random.Generator, trace: Trace
    ) -> tuple[Floats, Indices, Indices]:
        is_goal = self.space.is_goal
        times, hit_states = np.where(is_goal[states], 0, np.inf), states.copy()
        stepper = (
            _ReferenceStepper(self.space, rng) if self.method == "reference" else self._stepper
        )
        runs = np.flatnonzero(~self.is_settled[states])
        genomes, generation = stepper.create_genomes(states[runs], rng), 0
        while len(runs) and generation < self.budget:
            generation += 1
            genomes, states[runs] = stepper.run_generation(genomes, states[runs], rng)
            waiting = runs[np.isinf(times[runs])]
            hit_states[waiting] = states[waiting]
            times[waiting[is_goal[states[waiting]]]] = generation
            trace.record_step(waiting, np.full(len(waiting), float(generation)), states[waiting])
            is_active = ~self.is_settled[states[runs]]
            runs, genomes = runs[is_active], genomes[is_active]
        return times, hit_states, states


class _ReferenceStepper:
    """The reference algorithm behind the interface of GenerationStepper."""

    def __init__(self, space: StateSpace, rng: np.random.Generator) -> None:
        self._space, self._algorithm = space, ReferenceAlgorithm(space.instance, rng)

    def create_genomes(self, states: Indices, rng: np.random.Generator) -> Flags:
        counts = self._space.counts[states].tolist()
        return np.array([draw_string(self._space.instance, tuple(row), rng) for row in counts])

    def run_generation(
        self, parents: Indices | Flags, states: Indices, rng: np.random.Generator
    ) -> tuple[Flags, Indices]:
        strings = np.array([self._algorithm.run_generation(parent) for parent in parents])
        counts = [compute_state(self._space.instance, bits) for bits in strings]
        return strings, self._space.find_indices(np.array(counts))


def _find_settled_states(
    table: TransitionTable, is_goal: Flags, budget: int
) -> tuple[Flags, float]:
    """The largest part of the goal that is almost closed. The union bound gives the error."""
    is_settled = is_goal.copy()
    while len(rows := np.flatnonzero(is_settled)):
        exits = table.probabilities[rows] * ~is_settled[table.targets[rows]]
        leaks = float(budget) * exits.sum(axis=1)
        if leaks.max() <= MAX_STOP_ERROR:
            return is_settled, float(leaks.max())
        is_settled[rows[leaks > MAX_STOP_ERROR]] = False
    return is_settled, 0.0
