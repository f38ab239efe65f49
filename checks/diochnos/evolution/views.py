"""The results of `bounds`, `exact` and `run` as terminal text."""

import math
from decimal import (
    Decimal,
)
from fractions import Fraction
from textwrap import fill

from checks.catalogue import get_theorem
from checks.diochnos.evolution.enclosures import enclose_real
from checks.support.serialization import format_rational
from checks.support.terminal import format_decimal, format_interval, format_table
from evolve.conjunctions.algebraic import Real
from evolve.markov import Enclosure
lazy from checks.diochnos.evolution.hitting import Exact
lazy from checks.diochnos.evolution.parameters import Bounds
lazy from checks.diochnos.evolution.runs import Runs
lazy from checks.runtime.run_views import list_time_rows
lazy from evolve.conjunctions.problem import Problem

_WIDTH = 100
_MAX_EXACT_LENGTH = 24


def format_bounds(parameters: Bounds) -> str:
    formulas = parameters.definitions
    rows = [
        ("frontier q", parameters.q, formulas["q"]),
        ("tolerance t", _format_real(parameters.t), formulas["t"]),
        ("samples per estimate", _format_count(parameters.samples), formulas["samples"]),
        ("generations", _format_count(parameters.generations), formulas["generations"]),
        ("bound on the mean", format_decimal(parameters.mean_bound.upper), formulas["mean_bound"]),
    ]
    lines = [
        _format_heading(parameters),
        "",
        format_table(rows),
        "",
        *_format_coverage(parameters, with_paper_steps=False),
    ]
    if parameters.covered or parameters.is_all_p:
        for step in parameters.theorem.steps:
            lines += [f"  {step.title}", _indent_text("claims: " + " ".join(step.claims))]
            lines += [_indent_text(f"on paper: {step.on_paper}")] * bool(step.on_paper)
    return "\n".join(lines)


def format_exact(result: Exact) -> str:
    parameters, mean = result.bounds, result.expected_generations
    worst = "worst " * (result.estimates == "adversarial")
    rows = [(f"{worst}expected generations", _format_enclosure(mean))]
    source = "this project's" if parameters.is_all_p else "the paper's"
    caveat = "" if parameters.covered else "; it does not apply"
    rows += [
        (f"{source} bound on it", _format_ratio_to_mean(parameters.mean_bound.upper, mean, caveat))
    ]
    rows += [("budget of generations", _format_ratio_to_mean(parameters.generations, mean))]
    rows += [("chance of ever arriving", _format_enclosure(result.reach_probability))]
    if result.within_probability is not None:
        label = f"{worst}chance within {_format_count(result.within)}"
        rows += [(label, _format_enclosure(result.within_probability))]
    if result.at_probability is not None:
        rows += [
            (
                f"chance of success at {_format_count(result.at)}",
                _format_enclosure(result.at_probability),
            )
        ]
    lines = [
        _format_heading(parameters),
        _format_setting(result.problem, result.estimates),
        "",
        format_table(rows),
        "",
    ]
    if mean.lower == math.inf:
        lines += [f"No hypothesis of at most {parameters.q} variables has Perf > 1 - eps."]
    if not result.ok:
        lines += ["FAILED: the true mean is above the bound."]
    return "\n".join(lines + _format_coverage(parameters))


def format_runs(result: Runs) -> str:
    parameters, rate = result.bounds, result.success_interval
    rows = [
        (
            "runs",
            f"{result.runs:,} of {_format_count(parameters.generations)} generations, "
            f"seed {result.seed}",
        ),
        ("successes at the end", f"{result.successes:,}"),
        ("success rate", f"{rate.lower:.6g} to {rate.upper:.6g} (exact 99% interval)"),
        ("ever above 1 - eps", f"{result.reached:,}"),
    ]
    rows += list_time_rows(result.summary)
    if parameters.covered:
        rows += [("bound on its mean", format_decimal(parameters.mean_bound.upper))]
    rows += [("error from early stops", f"at most {result.stop_error:.2g} per run")]
    rows += [("wrote", str(path)) for path in result.files]
    lines = [
        _format_heading(parameters),
        _format_setting(result.problem, result.estimates),
        "",
        format_table(rows),
        "",
    ]
    if rate.upper < 1 - parameters.delta:
        prefix = "" if result.ok else "FAILED: "
        lines += [
            f"{prefix}The success rate is below 1 - delta = "
            f"{format_rational(1 - parameters.delta)}."
        ]
    return "\n".join([*lines, *result.notes, *_format_coverage(parameters)])


def _format_heading(parameters: Bounds) -> str:
    name = "Algorithm 2 for every p" if parameters.is_all_p else f"Algorithm {parameters.algorithm}"
    alpha = f", alpha = {_format_real(parameters.alpha)}" if parameters.alpha else ""
    accuracy = f"eps = {_format_real(parameters.eps)}, delta = {_format_real(parameters.delta)}"
    return f"{name}: n = {parameters.n:,}, p = {parameters.p_text}, {accuracy}{alpha}"


def _format_setting(problem: Problem, estimates: str) -> str:
    good, bad = problem.start
    return (
        f"target of {problem.target_size:,}, start {good},{bad}, {estimates} estimates, "
        f"q = {problem.q}, t = {_format_real(problem.t)}"
    )


def _format_coverage(parameters: Bounds, with_paper_steps: bool = True) -> list[str]:
    lines = list(map(wrap_text, parameters.notes))
    if parameters.is_all_p:
        return lines + format_all_p_notice()[: None if with_paper_steps else 1]
    return (
        lines
        + [f"Covered by {parameters.theorem.label}, {parameters.theorem.title}."]
        * parameters.covered
    )


def format_all_p_notice(mark: str = "") -> list[str]:
    """What goes with every figure that rests on the theorem for every p."""
    theorem = get_theorem("all-p")
    heading = wrap_text(
        f"{mark}{theorem.label}: convergence for every p in (0, 1). {theorem.credit}"
    )
    return [
        heading,
        "Steps taken on paper:",
        *(_indent_text(f"- {step}") for step in theorem.on_paper),
    ]


def wrap_text(text: str) -> str:
    return fill(text, _WIDTH, break_on_hyphens=False)


def _indent_text(text: str) -> str:
    return fill(
        text, _WIDTH, break_on_hyphens=False, initial_indent=" " * 4, subsequent_indent=" " * 6
    )


def format_cell(value: Real | Enclosure | None, digits: int = 6) -> str:
    """A number for a table, blank where there is none."""
    if value is None:
        return ""
    return _format_enclosure(value if isinstance(value, Enclosure) else enclose_real(value), digits)


def _format_ratio_to_mean(bound: Fraction | float, mean: Enclosure, caveat: str = "") -> str:
    if not (mean.lower > 0 and mean.upper < math.inf):
        return format_decimal(bound) + caveat
    ratio = format_decimal(bound / mean.upper, 5)
    return f"{format_decimal(bound)} ({ratio} times the true mean){caveat}"


def _format_enclosure(bounds: Enclosure, digits: int = 12) -> str:
    return format_interval(bounds.lower, bounds.upper, digits)


def _format_real(number: Real) -> str:
    if isinstance(number, Fraction) and len(text := format_rational(number)) <= _MAX_EXACT_LENGTH:
        return text
    return f"about {format_cell(number)}"


def _format_count(number: int | None) -> str:
    if number is None:
        return "none: t is 0"
    if number < 10**18:
        return f"{number:,}"
    return "about " * (Decimal(format_decimal(number)) != number) + format_decimal(number)
