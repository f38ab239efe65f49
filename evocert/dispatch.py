"""The API functions that take either a model or the parameters of Diochnos's algorithms."""

from typing import Any

lazy from checks.diochnos.evolution.hitting import solve_conjunctions
lazy from checks.diochnos.evolution.parameters import bounds as compute_conjunction_bounds
lazy from checks.diochnos.evolution.runs import run_conjunctions
lazy from checks.runtime.bounds import derive_bounds
lazy from checks.runtime.exact import solve_model
lazy from checks.runtime.runs import run_model


def has_model_arguments(args: tuple[Any, ...], keywords: dict[str, Any]) -> bool:
    is_file_alone = len(args) == 1 and "p" not in keywords
    return is_file_alone or not keywords.keys().isdisjoint(("file", "model", "set"))


def bounds(*args: Any, **keywords: Any) -> Any:
    """Give certified bounds.

        bounds(file, model=NAME, set={"n": "10,100"})
        bounds(n, p, eps, delta="1/20", algorithm="2", ...)

    The first form derives a bound on a model's mean hitting time, certifies it, and compares it
    with the exact mean. The second gives the certified parameters of an algorithm of Diochnos
    (2021): Algorithm 2 (the default), Algorithm 3 or `"all-p"`.

    >>> bounds(100, "1/2", "1/10").q
    5
    """
    function = derive_bounds if has_model_arguments(args, keywords) else compute_conjunction_bounds
    return function(*args, **keywords)


def exact(*args: Any, **keywords: Any) -> Any:
    """Enclose the hitting time rigorously, from the exact Markov chain.

        exact(file, model=NAME, set={"n": 100}, quantiles=(), csv=None, plot=None, ...)
        exact(n, p, eps, target_size, start=(0, 0), estimates="exact", ...)

    The first form solves a model, and gives a table if `set` has a range. The second solves an
    algorithm of Diochnos (2021), with the options of `bounds`. Both take `within` and `at`.

    >>> times = exact("standard-models", model="onemax-rls", set={"n": 2, "x": 0})
    >>> float(times.expected_generations)
    3.0
    """
    function = solve_model if has_model_arguments(args, keywords) else solve_conjunctions
    return function(*args, **keywords)


def run(*args: Any, **keywords: Any) -> Any:
    """Simulate independent runs. The result depends on `seed`, and not on `jobs` or `scheduler`.

        run(file, model=NAME, set={"n": 100}, budget=None, reference=False, ...)
        run(n, p, eps, target_size, start=(0, 0), estimates="sampled", ...)

    The first form runs a model, and the second an algorithm of Diochnos (2021), with the options
    of `bounds`. Both take `runs`, `seed`, `jobs`, `scheduler`, and the paths `csv`, `ioh`, `plot`.

    >>> run("standard-models", model="onemax", set={"n": 20}, runs=100).reached
    100
    """
    function = run_model if has_model_arguments(args, keywords) else run_conjunctions
    return function(*args, **keywords)
