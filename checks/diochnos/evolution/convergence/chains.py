"""The exact chain under the worst adversary, against the certified bounds on the mean."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from checks.catalogue import ALL_P_LABEL
from checks.catalogue.values import evaluate_definition
from checks.diochnos.evolution.convergence.setups import SETUPS
from checks.diochnos.evolution.enclosures import enclosure_to_json
from checks.diochnos.evolution.model import enclose_mean_time, make_conjunction_instance
from checks.diochnos.evolution.parameters import Bounds, bounds, load_builtin_definitions
from checks.support.serialization import Check, Json, format_rational
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.landscape import Landscape
from evolve.algorithms.selection import ThresholdSelection
from evolve.conjunctions.problem import Problem
from proofs.checker.claims import ClaimFile

SIZES = (8, 1000, 10**9)
SCALING_SIZES = tuple(10**k for k in range(1, 10))
EVERY_P = ("13/100", "1/3", "2/5", "1/2", "3/5", "0.7072")


def check_worst_case_bounds(catalogue: ClaimFile) -> Iterator[Check]:
    for setup in SETUPS:
        settings = [setup.compute_bounds(catalogue, n) for n in SIZES]
        cases = [
            (parameters, problem)
            for parameters in settings
            for problem in _list_problems(parameters)
        ]
        yield _check_mean_bound(f"worst case is within the bound: {setup.name}", cases, "")


def check_all_p_theorem() -> Iterator[Check]:
    """Both parts of the theorem: the time to the margin, and that accuracy is kept from there."""
    settings = [bounds(n, p, "1/2", algorithm="all-p") for p in EVERY_P for n in SIZES[:2]]
    margin = evaluate_definition(
        load_builtin_definitions("all-p"), "margin_all(eps)", eps=settings[0].eps
    )
    cases = [
        (parameters, replace(problem, eps=margin))
        for parameters in settings
        for problem in _list_problems(parameters)
    ]
    yield _check_mean_bound("worst case is within the bound: every p", cases, f". {ALL_P_LABEL}")
    kept = sum(_is_accuracy_kept(problem, parameters.eps) for parameters, problem in cases)
    detail = f"chains where no adversary can lose it once the margin is reached. {ALL_P_LABEL}"
    yield Check("accuracy is kept: every p", kept == len(cases), f"{kept}/{len(cases)}", detail)


def compute_scaling(catalogue: ClaimFile) -> tuple[Json, ...]:
    """For each setup, the true and the certified times against n."""
    series = []
    for setup in SETUPS:
        points = []
        for n in SCALING_SIZES:
            parameters = setup.compute_bounds(catalogue, n)
            problem = parameters.create_problem(setup.short_target)
            points.append(
                {
                    "n": n,
                    "expected_generations": enclosure_to_json(enclose_mean_time(problem)),
                    "worst_case": enclosure_to_json(enclose_mean_time(problem, "adversarial")),
                    "mean_bound": enclosure_to_json(parameters.mean_bound),
                    "generations": format_rational(parameters.generations),
                }
            )
        setting = {"p": setup.p, "eps": setup.eps, "target_size": setup.short_target}
        series.append({"name": setup.name, **setting, "points": points})
    return tuple(series)


def _list_problems(parameters: Bounds) -> list[Problem]:
    return [
        parameters.create_problem(size) for size in range(min(parameters.q + 3, parameters.n) + 1)
    ]


def _check_mean_bound(name: str, cases: Iterable[tuple[Bounds, Problem]], label: str) -> Check:
    ratios = [
        _get_max_mean_time(problem) / parameters.mean_bound.lower for parameters, problem in cases
    ]
    detail = f"of the bound on the mean at most, from every start of {len(ratios)} chains{label}"
    return Check(name, max(ratios) <= 1, round(float(max(ratios)), 4), detail)


def _get_max_mean_time(problem: Problem) -> Fraction | float:
    means = Analysis(make_conjunction_instance(problem, "adversarial")).enclose_means()
    return max(mean.upper for mean in means.values())


def _is_accuracy_kept(with_margin: Problem, eps: Fraction) -> bool:
    """Follow the largest loss that an adversary can have accepted, from the margin downwards."""
    landscape = Landscape(make_conjunction_instance(with_margin, "adversarial"))
    if not landscape.goal:
        return True
    first_accepted, lowest = ThresholdSelection(landscape, bias=1).first, min(landscape.goal)
    while first_accepted[lowest] < lowest:
        lowest = first_accepted[lowest]
    instance = make_conjunction_instance(replace(with_margin, eps=eps))
    return instance.is_goal(landscape.states[lowest])
