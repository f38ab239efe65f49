"""How much work each tactic has needed per success, by depth and class of goal.

`python -m benchmarks.tactic_statistics --write` records `statistics.json`. An estimate for a rare
combination is shrunk toward that of the tactic at this depth, and so on up to a prior, which is
all that a new tactic has.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from proofs.checker.polynomial import Poly, memoize
from proofs.language.poly_structure import (
    ROUNDED,
    SERIES,
    get_atoms_of_kind,
    get_complexity,
    get_transcendental_atoms,
    get_variables,
    has_powers,
)
from proofs.search import config

STATISTICS_PATH = Path(__file__).with_name("statistics.json")


class Counts(NamedTuple):
    successes: int = 0
    work: float = 0  # of all attempts, subgoals included
    success_work: float = 0  # of the successful attempts


@memoize
def classify_goal(p: Poly) -> str:
    """The number of variables, up to 4, and a letter for each kind of function in p."""
    features = {
        "l": any(x.kind == "log" for x in get_transcendental_atoms(p)),
        "p": has_powers(p),
        "r": get_atoms_of_kind(p, ROUNDED),
        "s": get_atoms_of_kind(p, SERIES),
    }
    letters = "".join(letter for letter, is_present in features.items() if is_present)
    return f"{min(len(get_variables(p)), 4)}{letters}"


def get_work_scale(p: Poly) -> float:
    """The factor by which a large goal is expected to take more work. Counts are divided by it."""
    return max(1, get_complexity(p) / config.TYPICAL_GOAL_COMPLEXITY)


def make_keys(tactic: str, depth: int, goal_class: str) -> tuple[str, ...]:
    """The keys under which an attempt is counted, from general to specific."""
    key = f"{tactic} {min(depth, config.MAX_RECORDED_DEPTH)}"
    dimension = {"3": "3+", "4": "3+"}.get(goal_class[0], "0-2")
    return key, f"{key} {dimension}", f"{key} {goal_class}"


@cache
def load_counts() -> dict[str, Counts]:
    return {key: Counts(*row) for key, row in json.loads(STATISTICS_PATH.read_bytes()).items()}


def _shrink_mean(total: float, count: int, prior: float) -> float:
    return (total + config.PRIOR_SUCCESSES * prior) / (count + config.PRIOR_SUCCESSES)


@cache
def estimate_work_per_success(tactic: str, depth: int, goal_class: str) -> float:
    """Each level of keys counts the estimate of the level above as a few more successes."""
    estimate: float = config.PRIOR_WORK_PER_SUCCESS * config.WORK_GROWTH ** max(depth, 0)
    for key in make_keys(tactic, depth, goal_class):
        counts = load_counts().get(key, Counts())
        estimate = _shrink_mean(counts.work, counts.successes, estimate)
    return estimate


@cache
def estimate_success_work(tactic: str, depth: int, goal_class: str) -> float:
    """The mean work of an attempt that succeeds. It does not decrease with the depth."""
    shallower = estimate_success_work(tactic, depth - 1, goal_class) if depth > 0 else 0
    estimate = config.WORK_GROWTH * shallower or config.PRIOR_SUCCESS_WORK
    for key in make_keys(tactic, depth, goal_class) if depth <= config.MAX_RECORDED_DEPTH else ():
        counts = load_counts().get(key, Counts())
        estimate = _shrink_mean(counts.success_work, counts.successes, estimate)
    return max(estimate, shallower)
