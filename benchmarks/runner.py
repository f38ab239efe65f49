"""`evocert run` beside the same algorithm in DEAP, in generations per second at n = 200.

Both sample their estimates, use one core, and count generations to the first Perf > 1 - eps.
evocert is timed as a whole command, start-up included. DEAP is timed in its loop alone.
"""

import random
import time

import numpy as np
from deap import tools

import evocert
from benchmarks.measure import format_markdown_table, parse_quick_flag, time_command

N = 200
# p, eps, and the size of the target
SETTINGS = (("1/2", "1/10", 3), ("1/3", "1/100", 4), ("1/4", "1/100", 2))


def measure_deap_speed(p: str, eps: str, size: int, seconds: float) -> float:
    """Whole runs of Algorithm 2, for at least this long. Genomes are plain lists, to copy fast."""
    found = evocert.bounds(N, p, eps)
    probability, t, goal = float(found.p), float(found.t), 1 - float(found.eps)
    samples, rng = found.create_problem(size).get_sample_size(), np.random.default_rng(0)
    random.seed(0)

    def compute_performance(h: list[int]) -> float:
        good, bad = sum(h[:size]), sum(h[size:])
        return (
            1
            - 2 * probability ** (good + bad)
            - 2 * probability**size
            + 4 * probability ** (size + bad)
        )

    def estimate(true: float) -> float:
        return 1 - 2 * int(rng.binomial(samples, max(0.0, (1 - true) / 2))) / samples

    generations, start = 0, time.perf_counter()
    while time.perf_counter() - start < seconds:
        parent = [0] * N
        fitness = compute_performance(parent)
        while fitness <= goal:
            generations += 1
            (child,) = tools.mutFlipBit(parent[:], indpb=1 / N)
            if sum(child) <= found.q:
                child_fitness = compute_performance(child)
                gain = estimate(child_fitness) - estimate(fitness)
                if gain > t or (gain >= -t and random.random() < 1 / 2):
                    parent, fitness = child, child_fitness
    return generations / (time.perf_counter() - start)


def measure_setting(p: str, eps: str, size: int, is_quick: bool) -> list[list[str]]:
    deap_speed, found = measure_deap_speed(p, eps, size, 0.1 if is_quick else 4), []
    for runs in (1_000,) if is_quick else (1_000, 100_000, 1_000_000):
        setting = f"--n={N}", f"--p={p}", f"--eps={eps}", f"--target-size={size}"
        seconds, result = time_command("run", *setting, f"--runs={runs}", "--jobs=1")
        evocert_speed = result["mean_generations"] * result["reached"] / seconds
        figures = (
            f"{seconds:.2f}",
            f"{evocert_speed:.2e}",
            f"{deap_speed:.2e}",
            f"{evocert_speed / deap_speed:,.0f}",
        )
        found.append([f"p = {p}, eps = {eps}, target of {size}", f"{runs:,}", *figures])
    return found


def main() -> None:
    is_quick = parse_quick_flag(__doc__)
    evocert.run(N, *SETTINGS[0], runs=100_000)  # fills numba's cache
    settings = SETTINGS[:1] if is_quick else SETTINGS
    header = ["Setting", "Runs", "Whole command, s", "evocert, per s", "DEAP, per s", "Ratio"]
    print(
        format_markdown_table(
            header, (row for setting in settings for row in measure_setting(*setting, is_quick))
        )
    )


if __name__ == "__main__":
    main()
