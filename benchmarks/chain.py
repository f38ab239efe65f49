"""`exact` on the reference cases, the solver on large inputs, and `enumerate` at n = 12."""

import json
import time
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import evocert
from benchmarks.measure import format_markdown_table, parse_quick_flag, time_command
from benchmarks.storm import build_grid, build_walk

CASES = json.loads((Path(__file__).parents[1] / "tests/data/chain.json").read_text())
FIGURES = ("expected_generations", "reach_probability", "within_probability")
ACCURACY = Fraction(1, 10**9)
COMMANDS = (
    "exact standard-models --model onemax --set n=1000",
    "exact standard-models --model onemax --set n=10^5",
    "exact standard-models --model onemax --set n=10..1000",
    "exact standard-models --model onemax --set n=1000 --within 20000 --quantile 1/2",
    "exact standard-models --model jump --set n=1000,k=10 --within 10^30",
    "exact standard-models --model leadingones --set n=10^4",
    "exact --n 1000 --p 1/2 --eps 1e-9 --target-size 20 --within 10^30",
    "compare --fitness leadingones --n 300",
)


def build_drifting_walk(size: int) -> evocert.Chain[int]:
    """A walk that drifts away from its goal, with a mean time of about 10^32 at size 1,000."""
    up, down = Fraction(14, 29), Fraction(15, 29)
    return evocert.Chain.build([0], lambda i: {i + 1: up, max(i - 1, 0): down}, size.__eq__)


CALLS: dict[str, Callable[[], object]] = {
    "Rational times of a walk on 50,000 states": lambda: evocert.hitting_times(build_walk(50_000)),
    "Times of a walk on 999,999 states, 15 digits": lambda: evocert.hitting_times(
        build_walk(999_998), exact=False
    ),
    "Times on a grid of 90,000 states, 15 digits": lambda: evocert.hitting_times(
        build_grid(300), exact=False
    ),
    "A walk on 1,001 states within 10^3 steps": lambda: evocert.within_probability(
        build_walk(1_000), 500, 10**3
    ),
    "The same within 10^6 steps": lambda: evocert.within_probability(build_walk(1_000), 500, 10**6),
    "The same within 10^30 steps": lambda: evocert.within_probability(
        build_walk(1_000), 500, 10**30
    ),
    "A drifting walk on 1,001 states within 10^30 steps": lambda: evocert.within_probability(
        build_drifting_walk(1_000), 0, 10**30
    ),
}


def time_call(call: Callable[[], object]) -> str:
    start = time.process_time()
    call()
    return f"{time.process_time() - start:.2f}"


def list_flags(case: dict[str, Any]) -> list[str]:
    values = case["args"] | {"start": "{},{}".format(*case["args"]["start"])}
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]


def is_enclosed(ends: dict[str, str], reference: str) -> bool:
    """To 9 digits, allowing for the rounding of the reference's 20."""
    if "inf" in (reference, *ends.values()):
        return {*ends.values()} == {reference}
    lower, upper, value = map(Fraction, (ends["lower"], ends["upper"], reference))
    rounding_error = value / 10**19
    return (
        lower - rounding_error <= value <= upper + rounding_error
        and upper - lower <= value * ACCURACY
    )


def check_reference_case(case: dict[str, Any]) -> list[object]:
    seconds, result = time_command("exact", *list_flags(case))
    is_correct = all(is_enclosed(result[key], case[key]) for key in FIGURES if key in case)
    return [format_case(case), result["states"], "yes" if is_correct else "NO", f"{seconds:.2f}"]


def format_case(case: dict[str, Any]) -> str:
    given = case["args"]
    own = ", own t" * ("tolerance" in given)
    return f"n = {given['n']:,}, p = {given['p']}, eps = {given['eps']}{own}"


def main() -> None:
    cases = CASES[2:3] if parse_quick_flag(__doc__) else CASES
    header = ["Reference case", "States", "Enclosed to 9 digits", "Whole command, s"]
    print(format_markdown_table(header, map(check_reference_case, cases)))

    count = 1 if len(cases) == 1 else None
    commands = ([f"`{x}`", f"{time_command(*x.split())[0]:.2f}"] for x in COMMANDS[:count])
    print("\n" + format_markdown_table(["Command", "Whole command, s"], commands))
    calls = ([label, time_call(call)] for label, call in list(CALLS.items())[:count])
    print("\n" + format_markdown_table(["`Chain.build` and the solve", "CPU s"], calls))

    rows = []
    for n, p in [(12, "1/3"), (12, "0.123456789"), (14, "1/3")][: len(cases)]:
        seconds, result = time_command("enumerate", f"--n={n}", f"--p={p}")
        rows.append([n, p, f"{result['pairs']:,}", result["violations"], f"{seconds:.2f}"])
    print("\n" + format_markdown_table(["n", "p", "Pairs", "Violations", "Whole command, s"], rows))


if __name__ == "__main__":
    main()
