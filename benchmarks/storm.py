"""The mean hitting time of large chains, beside the Storm model checker.

Each tool is timed on a chain that it already holds as a sparse matrix: CPU time, the best of five,
graph analysis included. A mode of Storm counts if it gets nine digits right, whether or not it
guarantees them. evocert's nine digits are guaranteed, and its 15 digits are the reference.
"""

import random
import subprocess
import sys
import tempfile
import time
import timeit
from argparse import ArgumentParser
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import evocert
from benchmarks.measure import format_markdown_table
from checks.catalogue import load_declarations
from checks.diochnos.evolution.model import make_conjunction_instance
from evocert import Chain
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.instance import Instance, make_instance
from evolve.markov import Enclosure
from proofs.numeric.precision import working_precision

ACCURACY = Fraction(1, 10**9)
TIMEOUT_SECONDS = 10
REPEATS = 5
MODES = ("default", "sound", "exact", "ELIMINATION", "EIGEN", "GMMXX", "NATIVE")

# Storm's whole program. It prints the mean, and the CPU seconds of the solver alone.
STORM_PROGRAM = """
import sys, time, stormpy
from stormpy import environments
path, mode, repeats = sys.argv[1:]
model = stormpy.build_model_from_drn[stormpy.Rational if mode == "exact" else float](path)
setting = environments.Environment() if mode.isupper() else getattr(environments, mode)()
if mode.isupper():
    setting.solver().set_linear_equation_solver_type(environments.EquationSolverType[mode])
setting.solver().native().precision = stormpy.Rational("1/1000000000")
question, times = stormpy.parse_property('R=? [F "goal"]'), []
while len(times) < int(repeats) and sum(times) < 1:
    start = time.process_time()
    result = stormpy.model_checking(model, question, environment=setting)
    times.append(time.process_time() - start)
print(result.get_value(0), min(times))
"""


def build_walk(size: int) -> Chain[int]:
    half = Fraction(1, 2)
    return Chain.build([size // 2], lambda i: {i - 1: half, i + 1: half}, lambda i: i in (0, size))


def build_grid(side: int) -> Chain[tuple[int, int]]:
    def get_row(cell: tuple[int, int]) -> dict[tuple[int, int], Fraction]:
        x, y = cell
        neighbours = ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1))
        return {
            other: Fraction(1, 4) for other in neighbours if 0 <= min(other) <= max(other) < side
        }

    return Chain.build([(0, 0)], get_row, lambda cell: min(cell) == side - 1)


def build_random_graph(size: int) -> Chain[int]:
    rng = random.Random(size)

    def get_row(state: int) -> dict[int, Fraction]:
        targets = {(state + 1) % size, *rng.sample(range(size), 4)} - {state}
        return {target: Fraction(rng.randint(1, 8), 40) for target in targets}

    return Chain.build([0], get_row, lambda state: state == size // 2)


def build_model_chain(instance: Instance) -> Chain[Any]:
    """The stored rows, without the remainders, which Storm could not take."""
    analysis = Analysis(instance)
    with working_precision(128):
        chain = analysis.build_chain(analysis.landscape.goal)
    return Chain(chain.states, chain.rows, chain.goal)


def build_standard_model(name: str, **values: int) -> Chain[Any]:
    return build_model_chain(
        make_instance(load_declarations("standard-models").models[name], values)
    )


CHAINS: dict[str, Callable[[], Chain[Any]]] = {
    "walk-1000": lambda: build_walk(1_000),
    "walk-50000": lambda: build_walk(50_000),
    "onemax-1000": lambda: build_standard_model("onemax", n=1_000),
    "onemax-10000": lambda: build_standard_model("onemax", n=10_000),
    "jump-1000": lambda: build_standard_model("jump", n=1_000, k=3),
    "comma-1000": lambda: build_standard_model("onemax-comma", n=1_000, lam=12),
    "conjunctions": lambda: build_model_chain(
        make_conjunction_instance(evocert.bounds(1_000, "1/2", "1e-13").create_problem(44))
    ),
    "grid-32": lambda: build_grid(32),
    "grid-100": lambda: build_grid(100),
    "random-1000": lambda: build_random_graph(1_000),
    "random-20000": lambda: build_random_graph(20_000),
}


def format_drn(chain: Chain[Any]) -> str:
    """Storm's explicit format. Balls are rounded to doubles, to keep its rationals short."""
    size = len(chain.states)
    lines = ["@type: DTMC", "@parameters", "", "@reward_models", "steps"]
    lines += ["@nr_states", str(size), "@nr_choices", str(size), "@model"]
    for i, row in enumerate(chain.rows):
        entries = {j: Fraction(str(x) if chain.is_exact else float(x)) for j, x in row.items()}
        entries[i] = max(1 - sum(entries.values(), Fraction(0)), Fraction(0))
        lines += [f"state {i} [1]{' init' * (i == 0)}{' goal' * (i in chain.goal)}", "\taction 0"]
        lines += [f"\t\t{j} : {x}" for j, x in sorted(entries.items()) if x]
    return "\n".join(lines) + "\n"


def time_storm(path: Path, mode: str, expected: Fraction) -> float | None:
    """Return the solver's seconds, or None if it fails, times out or misses nine digits."""
    command = [sys.executable, "-c", STORM_PROGRAM, str(path), mode, str(REPEATS)]
    try:
        output = subprocess.check_output(
            command, text=True, timeout=TIMEOUT_SECONDS, stderr=subprocess.DEVNULL
        )
        value, seconds = output.split()[-2:]
        return float(seconds) if abs(Fraction(value) / expected - 1) <= ACCURACY else None
    except subprocess.SubprocessError, ValueError:
        return None


def compare_solvers(name: str, directory: Path, modes: list[str]) -> list[object]:
    chain = CHAINS[name]()
    conversion = timeit.timeit(lambda: chain.matrix, timer=time.process_time, number=1)

    def solve(digits: int) -> Enclosure:
        return Enclosure.of(
            evocert.hitting_times(chain, exact=False, digits=digits)[chain.states[0]]
        )

    def time_solver(digits: int) -> float:
        return min(
            timeit.repeat(lambda: solve(digits), timer=time.process_time, number=1, repeat=REPEATS)
        )

    expected, nine_digits, all_digits = Fraction(solve(15).lower), time_solver(9), time_solver(15)
    (path := directory / "chain.drn").write_text(format_drn(chain))
    times = {mode: x for mode in modes if (x := time_storm(path, mode, expected)) is not None}
    row = [name, f"{len(chain.states):,}", f"{chain.transition_count:,}"]
    row += [f"{1000 * seconds:,.2f}" for seconds in (conversion, all_digits, nine_digits)]
    if not times:
        return [*row, "none has nine digits", "-"]
    best = min(times, key=times.__getitem__)
    return [*row, f"{1000 * times[best]:,.2f} ({best.lower()})", f"{times[best] / nine_digits:.1f}"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("chains", nargs="*", choices=list(CHAINS), help="default: all")
    parser.add_argument("--modes", nargs="*", choices=MODES, default=MODES)
    parser.add_argument("--quick", action="store_true", help="a smoke test")
    args = parser.parse_args()
    sys.set_int_max_str_digits(0)
    names = args.chains or list(CHAINS)[: 1 if args.quick else None]
    modes = args.modes[: 1 if args.quick else None]
    header = ["Chain", "States", "Transitions", "To a matrix, ms", "15 digits, ms", "9 digits, ms"]
    with tempfile.TemporaryDirectory() as directory:
        rows = [compare_solvers(name, Path(directory), modes) for name in names]
    print(format_markdown_table([*header, "Storm's fastest, ms", "Ratio"], rows))


if __name__ == "__main__":
    main()
