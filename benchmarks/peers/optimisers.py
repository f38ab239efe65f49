"""The (1+1) EA at rate 1/n in other libraries, in generations per CPU second of its loop alone.

This file imports nothing of evocert, so that it runs in an environment of the libraries' own:

    python -P benchmarks/peers/optimisers.py SECONDS FUNCTION:N ...
"""

import json
import random
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
lazy import ioh
lazy import nevergrad
lazy from deap import base, creator, tools
lazy from moptipy.algorithms.so.rls import RLS
lazy from moptipy.api.execution import Execution
lazy from moptipy.examples.bitstrings.jump import Jump
lazy from moptipy.examples.bitstrings.leadingones import LeadingOnes
lazy from moptipy.examples.bitstrings.onemax import OneMax
lazy from moptipy.operators.bitstrings.op0_random import Op0Random
lazy from moptipy.operators.bitstrings.op1_m_over_n_flip import Op1MoverNflip
lazy from moptipy.spaces.bitstrings import BitStrings
lazy from pymoo.algorithms.soo.nonconvex.ga import GA
lazy from pymoo.operators.crossover.pntx import TwoPointCrossover
lazy from pymoo.operators.mutation.bitflip import BitflipMutation
lazy from pymoo.operators.sampling.rnd import BinaryRandomSampling
lazy from pymoo.optimize import minimize
lazy from pymoo.problems.functional import FunctionalProblem

JUMP_WIDTH = 3


def compute_fitness(function: str, bits: list[int]) -> int:
    n = len(bits)
    if function == "leadingones":
        return bits.index(0) if 0 in bits else n
    ones = sum(bits)
    if function == "onemax":
        return ones
    return JUMP_WIDTH + ones if ones <= n - JUMP_WIDTH or ones == n else n - ones


def run_deap(function: str, n: int, budget: int) -> int:
    """With individuals and `clone`, as DEAP's tutorial writes it."""
    if not hasattr(creator, "Individual"):
        creator.create("FitnessMax", base.Fitness, weights=(1.0,))
        creator.create("Individual", list, fitness=creator.FitnessMax)
    toolbox, parent = base.Toolbox(), creator.Individual(random.choices((0, 1), k=n))
    parent.fitness.values = (compute_fitness(function, parent),)
    for _ in range(budget):
        (child,) = tools.mutFlipBit(toolbox.clone(parent), indpb=1 / n)
        child.fitness.values = (compute_fitness(function, child),)
        parent = child if child.fitness >= parent.fitness else parent
    return budget


def run_deap_on_lists(function: str, n: int, budget: int) -> int:
    """With plain lists, which copy much faster."""
    parent = random.choices((0, 1), k=n)
    fitness = compute_fitness(function, parent)
    for _ in range(budget):
        (child,) = tools.mutFlipBit(parent[:], indpb=1 / n)
        if (child_fitness := compute_fitness(function, child)) >= fitness:
            parent, fitness = child, child_fitness
    return budget


def run_moptipy(function: str, n: int, budget: int) -> int:
    objective = {"onemax": OneMax, "leadingones": LeadingOnes}.get(function)
    execution = Execution().set_solution_space(BitStrings(n)).set_max_fes(budget)
    execution.set_objective(objective(n) if objective else Jump(n, JUMP_WIDTH))
    execution.set_algorithm(RLS(Op0Random(), Op1MoverNflip(n, 1, at_least_1=False)))
    with execution.execute() as process:
        return int(process.get_consumed_fes())


def run_ioh(function: str, n: int, budget: int) -> int:
    """ioh has problems and no algorithms, so the loop is ours. It has no Jump of a chosen width."""
    if function == "jump":
        return 0
    problem = ioh.get_problem(1 + (function == "leadingones"), 1, n, ioh.ProblemClass.PBO)
    rng = np.random.default_rng()
    parent = rng.integers(2, size=n).tolist()
    fitness = problem(parent)
    for flips in rng.binomial(n, 1 / n, budget).tolist():
        child = parent[:]
        for index in random.sample(range(n), flips):
            child[index] ^= 1
        if (child_fitness := problem(child)) >= fitness:
            parent, fitness = child, child_fitness
    return budget


def run_pymoo(function: str, n: int, budget: int) -> int:
    """pymoo has no (1+1) EA. Each evaluation of a GA with no crossover counts as a generation."""
    problem = FunctionalProblem(n, lambda x: -compute_fitness(function, x.tolist()), xl=0, xu=1)
    algorithm = GA(
        pop_size=100,
        sampling=BinaryRandomSampling(),
        crossover=TwoPointCrossover(prob=0.0),
        mutation=BitflipMutation(prob=1.0, prob_var=1 / n),
        eliminate_duplicates=False,
    )
    return int(minimize(problem, algorithm, ("n_eval", budget)).algorithm.evaluator.n_eval)


def run_nevergrad(function: str, n: int, budget: int) -> int:
    space = nevergrad.p.Array(shape=(n,), lower=0, upper=1).set_integer_casting()
    optimiser = nevergrad.optimizers.DiscreteOnePlusOne(space, budget=budget)
    optimiser.minimize(lambda x: -compute_fitness(function, x.tolist()))
    return budget


# The label, the package, and a function that returns the generations it made.
PEERS: tuple[tuple[str, str, Callable[[str, int, int], int]], ...] = (
    ("DEAP", "deap", run_deap),
    ("DEAP on lists", "deap", run_deap_on_lists),
    ("moptipy", "moptipy", run_moptipy),
    ("ioh", "ioh", run_ioh),
    ("pymoo", "pymoo", run_pymoo),
    ("nevergrad", "nevergrad", run_nevergrad),
)


def measure_speed(run: Callable[[str, int, int], int], problem: str, seconds: float) -> float:
    """The budget of a run doubles until the time is used, after one run that loads and compiles."""
    function, size = problem.split(":")
    budget, generations = 50, 0
    if not run(function, int(size), budget):
        return 0.0
    start = time.process_time()
    while (elapsed := time.process_time() - start) < seconds:
        generations += run(function, int(size), budget := min(2 * budget, 50_000))
    return generations / elapsed


def measure_peers(seconds: float, problems: list[str]) -> dict[str, Any]:
    """For each installed library, its speed on each problem."""
    return {
        label: {problem: measure_speed(run, problem, seconds) for problem in problems}
        for label, package, run in PEERS
        if find_spec(package)
    }


if __name__ == "__main__":
    print(json.dumps(measure_peers(float(sys.argv[1]), sys.argv[2:])))
