"""`explore`: reads the arguments, and runs one sweep for each row of the map."""

from collections.abc import Iterable, Mapping
from contextlib import closing, nullcontext
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

from checks.claims.sources import InlineClaimOptions, load_sources, select_claims, to_list
from checks.regions.exploration import Exploration
from checks.regions.output_directory import CLAIMS, REGIONS, write_evidence
from checks.regions.results import Row
from checks.support.files import get_plot_suffix, read_path
from checks.support.output_directory import open_output_directory
from checks.support.progress import show_progress
from proofs.checker.errors import InputError
from proofs.language.printer import format_expr
from proofs.numeric.inputs import normalize_number, read_integer
from proofs.portfolio import process_pool
from proofs.portfolio.batch import ResourceLimits
from proofs.portfolio.decision import InconsistencyError
from proofs.regions.bands import split_into_bands
from proofs.regions.line.intervals import Interval
from proofs.regions.query import RegionQuery, build_query
from proofs.regions.regions import assemble_regions
lazy from proofs.language.sympy_reader import convert_expression

DEFAULT_BANDS = 12
MAX_ROWS = 64
# A sweep stops at its timeout with a partial result. Its worker is killed this much later.
GRACE_SECONDS = 3


def explore(
    source: Any = None,
    *,
    over: Mapping[str, Any] | str | Iterable[str],
    fixed: Mapping[str, Any] | str | Iterable[str] | None = None,
    only: str | None = None,
    constant: Any = None,
    show: Any = None,
    assume: Any = None,
    ints: Any = None,
    reals: Any = None,
    sequences: Any = None,
    random: Mapping[str, str] | str | Iterable[str] | None = None,
    eventually: Any = None,
    latex: bool = False,
    include: str | Path | Iterable[str | Path] | None = None,
    bands: int = DEFAULT_BANDS,
    timeout: float | str | None = None,
    jobs: int | None = None,
    out: str | Path | None = None,
    plot: str | Path | None = None,
) -> Exploration:
    """Map where a claim holds and where it fails, as one or two of its variables range.

    `source` is a claim file, a catalogue's name or an inequality. `over` is "p=0..1" or
    {"p": (0, 1)}, and `fixed` is "q=3" or {"q": 3}. With `constant`, a new name in `over` replaces
    that subexpression of the claim. `timeout` is wall seconds for each row of the map. By default
    budgets count work, and the map is the same on every machine.

    >>> [region.verdict for region in explore("x^2 <= 2", reals="x", over="x=0..9").regions]
    ['holds', 'fails']
    """
    limits, band_count = ResourceLimits(timeout, jobs), read_integer(bands, "bands", minimum=1)
    if plot is not None:
        get_plot_suffix(read_path(plot, "--plot"))  # reject an invalid path before the search
    files = load_sources(
        to_list(source),
        to_list(show),
        InlineClaimOptions(
            assume, ints, reals, None, include, sequences, random, eventually, latex
        ),
    )
    selected = [
        (file, claim)
        for file, claim in select_claims(files, to_list(only))
        if only in (None, claim.id) and (only or any(file is x for x in files))
    ]
    if not selected:
        raise InputError(
            "there is no claim to explore. Name a file with a [[claim]], or use --show."
        )
    if len(selected) > 1:
        raise InputError(f"explore takes one claim. Name it, as in --only {selected[0][1].id}.")
    ranges, values = (
        _read_assignments(over, "--over", "p=0..1"),
        _read_assignments(fixed, "--set", "q=3"),
    )
    constant_text = None if constant is None else _format_value(constant)
    query = build_query(*selected[0], ranges, values, constant_text)
    query, intervals = _plan_rows(query, band_count)
    with nullcontext() if out is None else open_output_directory(out, (CLAIMS, REGIONS)) as output:
        result = _compute_rows(query, intervals, limits)
        if output is not None:
            result = replace(result, saved=True)
            write_evidence(result, output)
    if plot is not None:
        result.plot(plot)
    return result


def _format_value(value: Any) -> str:
    """A caller's number, sympy expression or sequence of range ends, as command-line text."""
    if getattr(value, "is_irrational", False) is not False:  # a sympy expression, such as sqrt(2)
        return format_expr(convert_expression(value))
    if isinstance(value, tuple | list):
        return "..".join("" if end is None else _format_value(end) for end in value)
    return str(normalize_number(value))


def _read_assignments(assignments: Any, flag: str, example: str) -> dict[str, str]:
    if isinstance(assignments, Mapping):
        return {str(name): _format_value(x) for name, x in assignments.items()}
    values: dict[str, str] = {}
    for item in to_list(assignments):
        name, _, value = (part.strip() for part in str(item).partition("="))
        if not (name and value):
            raise InputError(f"{flag} {item}: write a name and a value, as in {flag} {example}.")
        if name in values:
            raise InputError(f"{flag} names `{name}` twice. Keep one.")
        values[name] = value
    return values


def _plan_rows(query: RegionQuery, count: int) -> tuple[RegionQuery, list[Interval | None]]:
    """The rows of the map. Where it can, it gives each value of an integer its own row."""
    if count > MAX_ROWS:
        raise InputError(f"the number of bands must be from 1 to {MAX_ROWS}, not {count}.")
    if len(query.axes) == 1:
        return query, [None]
    for axes in (query.axes, query.axes[::-1]):
        if axes[1].interval.is_integer and axes[1].interval.width < MAX_ROWS:
            return replace(query, axes=axes), [*axes[1].interval.split_integers()]
    if not all(axis.interval.is_bounded for axis in query.axes):
        raise InputError(
            f"a map in two variables needs an `int` with at most {MAX_ROWS} values, or else two "
            "finite ranges."
        )
    return query, [*split_into_bands(query.axes[1].interval, count)]


def _compute_rows(
    query: RegionQuery, intervals: list[Interval | None], limits: ResourceLimits
) -> Exploration:
    rows: dict[int, Row] = {}
    job_results = process_pool.run_jobs(
        [_make_job(query, x, limits.seconds) for x in intervals], limits.jobs
    )
    with show_progress("Exploring", len(intervals)) as advance, closing(job_results) as outcomes:
        for index, outcome in outcomes:
            if not isinstance(outcome, process_pool.JobFailure):
                rows[index] = Row(intervals[index], *outcome)
            elif isinstance(outcome.error, InconsistencyError):
                raise outcome.error
            else:
                unknown = assemble_regions(query.axes[0].name, query.axes[0].interval, [])
                rows[index] = Row(intervals[index], unknown, (), outcome.reason)
            advance()
    return Exploration(query, tuple(rows[index] for index in sorted(rows)))


def _make_job(
    query: RegionQuery, interval: Interval | None, seconds: float | None
) -> process_pool.Job:
    limit = inf if seconds is None else seconds + GRACE_SECONDS
    if model := query.claim.model:
        sweep = "checks.regions.theorem_sweep:sweep_theorem"
        return process_pool.Job(sweep, lambda _: (query, model, seconds), (), limit)
    if interval is not None and not interval.is_singleton:
        return process_pool.Job(
            "proofs.regions.bands:map_band", lambda _: (query, interval, seconds), (), limit
        )
    row = (
        query
        if interval is None
        else query.fix_axis(query.axes[1].name, interval.low.approximation)
    )
    return process_pool.Job("proofs.regions.sweep:sweep_axis", lambda _: (row, seconds), (), limit)
