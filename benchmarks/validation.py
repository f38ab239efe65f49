"""How often `validate` rejects 1,500 runs on OneMax at n = 30: its false-alarm rate and its power.

The samples come from the simulator, which computes its probabilities independently of the
exact chain. The figures are for the distribution test, which has 9/10 of the false-alarm rate.
"""

import numpy as np

from benchmarks.measure import format_markdown_table, parse_quick_flag
from checks.runtime.observations import Observations
from checks.runtime.runs import simulate_runs
from checks.runtime.settings import load_model
from checks.runtime.validation import MAX_FALSE_ALARM_RATE, DistributionTest
from evolve.algorithms.instance import make_instance
from evolve.statistics import compute_binomial_interval

N, RUNS = 30, 1_500
# The mutation rate, the budget, the simulator's method, and the number of samples
CASES = (
    ("1/n", None, "table", 20_000),
    ("1/n", 250, "table", 20_000),
    ("1/n", None, "generations", 300),
    ("2/n", None, "table", 1_000),
    ("1/(2*n)", None, "table", 1_000),
    ("2/n", 250, "table", 1_000),
    ("1/(2*n)", 250, "table", 1_000),
    ("3/(4*n)", None, "table", 1_000),
)
_SAMPLES_PER_BATCH = 1_000


def count_rejections(rate: str, budget: int | None, method: str, samples: int) -> int:
    model = load_model("standard-models", "onemax-any-rate")
    test = DistributionTest(make_instance(model, {"n": N, "rate": "1/n"}), {}, budget)
    instance, rejections = make_instance(model, {"n": N, "rate": rate}), 0
    for first in range(0, samples, _SAMPLES_PER_BATCH):
        count = min(_SAMPLES_PER_BATCH, samples - first)
        runs = simulate_runs(instance, {}, count * RUNS, budget, first, method=method)
        for times in runs.first_hits.reshape(count, RUNS):
            checkpoints = test.evaluate_checkpoints(
                Observations(times, np.full(RUNS, runs.budget * 1.0))
            )
            rejections += test.compute_p_value(checkpoints) <= MAX_FALSE_ALARM_RATE
    return rejections


def main() -> None:
    is_quick, rows = parse_quick_flag(__doc__), []
    for rate, budget, method, samples in CASES:
        count = 3 if is_quick else samples
        rejections = count_rejections(rate, budget, method, count)
        lower, upper = compute_binomial_interval(rejections, count)
        rows.append(
            [rate, budget or "none", method, count, rejections, f"{lower:.2g} to {upper:.2g}"]
        )
    print(
        format_markdown_table(
            ["Rate", "Budget", "Method", "Samples", "Rejected", "99% interval"], rows
        )
    )


if __name__ == "__main__":
    main()
