"""`exact` for a model: enclosures of its hitting time, at one setting or over ranges."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from checks.runtime.exact_results import ExactTable, ExactTimes
from checks.runtime.ranges import expand_settings
from checks.runtime.settings import Source, format_source, load_model
from checks.support import files
from checks.support.progress import show_progress
from evolve.algorithms.analysis import MAX_GENERATIONS, Analysis
from evolve.algorithms.instance import Instance, read_settings
from proofs.checker.documents import prefix_errors
from proofs.checker.errors import InputError
from proofs.checker.parser import parse
from proofs.checker.syntax import Node
from proofs.numeric.evaluate import evaluate_rational
from proofs.numeric.inputs import NumberInput, normalize_number, read_number
lazy from checks.runtime.exact_records import write_exact_csv, write_exact_plot


def solve_model(
    file: Source,
    *,
    model: str | None = None,
    set: Mapping[str, object] = frozendict(),
    within: NumberInput | None = None,
    at: NumberInput | None = None,
    quantiles: NumberInput | Iterable[NumberInput] = (),
    csv: str | Path | None = None,
    plot: str | Path | None = None,
) -> ExactTimes | ExactTable:
    """Enclose the mean hitting time, its probability `within` a horizon, and its `quantiles`.

    `set` gives the parameters, and any state variables of the start. A range or a list among them
    gives a table. `at` asks for the probability of the goal in one generation. `within` and `at`
    may be terms in the parameters, and are rounded down.

    >>> times = solve_model("standard-models", model="onemax", set={"n": 100})
    >>> round(float(times.expected_generations), 8)
    1069.53849726
    """
    csv_path = None if csv is None else files.read_path(csv, "csv")
    plot_path = None if plot is None else files.read_path(plot, "plot")
    declared, levels = load_model(file, model), _read_levels(quantiles)
    varied, points = expand_settings(set)
    if plot_path:
        files.get_plot_suffix(plot_path)
        if not varied:
            raise InputError("a plot needs a range, as in --set n=10..1000.")
        if csv_path and csv_path.resolve() == plot_path.resolve():
            raise InputError("csv and plot must be different paths.")
    settings = [read_settings(declared, point, format_source(file)) for point in points]
    horizons = [
        (_read_generation(within, "within", instance), _read_generation(at, "at", instance))
        for instance, _ in settings
    ]
    # The longest strings come first, so that a size past a limit is refused before the rest.
    order = sorted(range(len(settings)), key=lambda k: -settings[k][0].length)
    rows = {}
    with show_progress("settings", len(settings)) as advance:
        for k in order:
            rows[k] = enclose_times(*settings[k], *horizons[k], levels)
            advance()
    table = ExactTable(tuple(varied), tuple(rows[k] for k in range(len(rows))))
    if csv_path:
        write_exact_csv(csv_path, table)
    if plot_path:
        write_exact_plot(plot_path, table)
    written = tuple(filter(None, (csv_path, plot_path)))
    return replace(table, files=written) if varied else replace(table[0], files=written)


def enclose_times(
    instance: Instance,
    start: Mapping[str, int],
    within: int | None = None,
    at: int | None = None,
    levels: Iterable[Fraction] = (),
) -> ExactTimes:
    analysis, goal = Analysis(instance), instance.model.goal
    return ExactTimes(
        instance=instance,
        start=start,
        states=len(analysis.landscape.states),
        within=within,
        within_probability=None if within is None else analysis.enclose_within(start, within),
        at=at,
        at_probability=None if at is None else analysis.enclose_state_probability(start, goal, at),
        expected_generations=analysis.enclose_mean(start),
        reach_probability=analysis.enclose_reach_probability(start),
        quantiles={level: analysis.enclose_quantile(start, level) for level in levels},
    )


def _read_levels(quantiles: NumberInput | Iterable[NumberInput]) -> list[Fraction]:
    given = (
        quantiles
        if isinstance(quantiles, Iterable) and not isinstance(quantiles, str)
        else [quantiles]
    )
    items = [y for x in given for y in (x.split(",") if isinstance(x, str) else [x])]
    levels = sorted({read_number(item, "a quantile") for item in items})
    if not all(0 < level < 1 for level in levels):
        raise InputError("each quantile must lie strictly between 0 and 1, as 0.5 for the median.")
    return levels


def _read_generation(given: NumberInput | None, name: str, instance: Instance) -> int | None:
    if given is None:
        return None
    with prefix_errors(name):
        value = normalize_number(given)
        term = parse(value, instance.model.parameters) if isinstance(value, str) else value
    is_in_range = Node(
        "and", (Node(">=", (term, Fraction(0))), Node("<=", (term, Fraction(MAX_GENERATIONS))))
    )
    if not instance.holds(is_in_range, key=name):
        raise InputError(
            f"`{name}` must be from 0 to the limit of {MAX_GENERATIONS:.0e} generations."
        )
    return int(evaluate_rational(Node("floor", (term,)), instance.parameters))
