"""Hitting times from a user's program: a CSV file, an IOHprofiler directory, or a list."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evolve.algorithms.simulation.simulator import MAX_BUDGET
from evolve.algorithms.simulation.state_space import Floats, StateSpace
from proofs.checker.errors import InputError
from proofs.numeric.inputs import read_integer

MAX_FILE_BYTES = 10**9
_COLUMN = "generations"
_CENSORED_CELLS = frozenset({"", "na", "n/a", "#n/a", "nan", "none", "null", "inf", "infinity"})
_SUMMARY_LABEL = re.compile(r"(?i)((grand |sub)?totals?|sum|mean|average|median)\b")
_MAX_TITLE_ROWS = 100
# For a decimal point, then for a decimal comma: the integer part, the fraction and the exponent.
_NUMBER_PATTERNS = tuple(
    re.compile(
        rf"\+?(\d+|[1-9]\d{{0,2}}(?:[{group}\s'’]\d{{3}})+(?!.*e))(?:[{point}](\d*))?(e[+-]?\d{{1,2}})?"
    )
    for point, group in (".,", ",.")
)


class Observations(NamedTuple):
    """`times` has infinity for a censored run, which had not finished by its entry of `budgets`."""

    times: Floats
    budgets: Floats
    notes: tuple[str, ...] = ()


def read_observations(data: object, space: StateSpace, budget: int | None) -> Observations:
    """`data` is a path, or an iterable of generations with None or infinity for a censored run."""
    notes: list[str] = []
    if isinstance(data, str | Path):
        if not str(data).strip():
            raise InputError("data is an empty path. Name a CSV file or an IOHprofiler directory.")
        path = Path(data)
        if not path.exists():
            raise InputError(f"{path}: there is no such file or directory.")
        if path.is_dir() or path.suffix == ".json":
            return _read_ioh(path, space)
        values = _read_csv(path, notes)
    elif isinstance(data, Iterable) and not isinstance(data, dict | set | bytes):
        values = [_read_list_entry(value, index) for index, value in enumerate(data)]
    else:
        raise InputError(f"data must be a path or a list of generations, got {data!r}.")
    if not values:
        raise InputError("the data has no runs.")
    longest = max((value for value in values if value < math.inf), default=None)
    if longest is not None and longest > (MAX_BUDGET if budget is None else budget):
        limit = f"the limit of {MAX_BUDGET:.0e}" if budget is None else f"budget = {budget}"
        raise InputError(f"a run took {longest} generations, which is past {limit}.")
    times = np.array(values, dtype=np.float64)
    if budget is None and np.isinf(times).any():
        if longest is None:
            raise InputError("every run is censored. Give the --budget at which they were stopped.")
        notes.append(
            f"With no --budget, the censored runs count as stopped at generation {longest:,}, "
            "the last at which a run finished."
        )
    limit_per_run = float((longest or 0) if budget is None else budget)
    return Observations(times, np.full(len(times), limit_per_run), tuple(notes))


def _read_list_entry(value: object, index: int) -> float:
    if type(value) is int and value >= 0:
        return value
    if value is None or (isinstance(value, float | np.floating) and not value < math.inf):
        return math.inf
    return read_integer(value, f"data[{index}]")


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_FILE_BYTES:,} bytes.")
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _read_csv(path: Path, notes: list[str]) -> list[float]:
    text = _read_text(path)
    try:
        delimiter, header, header_line = _find_header(path, text)
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = [(reader.line_num, row) for row in reader if reader.line_num > header_line]
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}.") from None
    if len(header) == 1:
        cells = _list_single_column(rows, notes)
    else:
        cells = list(_iterate_column(path, header, rows))
    readings = _parse_cells(path, [cell for cell in cells if cell[1] != _COLUMN])
    # Where commas separate the cells, a point is a decimal point if it can be.
    if delimiter != "," and readings[0] != readings[-1]:
        first, second = next((a, b) for a, b in zip(*readings, strict=True) if a != b)
        raise InputError(
            f"{path}: one of the {_COLUMN} can be read as {first} or as {second}. Save the column "
            "with no thousands separator and no decimals."
        )
    return readings[0]


def _find_header(path: Path, text: str) -> tuple[str, list[str], int]:
    """The delimiter, the column names and the line of the first row that names the column."""
    for line_number, line in enumerate(text.split("\n", _MAX_TITLE_ROWS)[:-1] or [text], 1):
        for delimiter in ";,\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            header = [cell.strip().removeprefix("#").strip().lower() for cell in cells]
            if header.count(_COLUMN) > 1:
                raise InputError(f"{path}, line {line_number}: two columns are named `{_COLUMN}`.")
            if _COLUMN in header:
                return delimiter, header, line_number
    raise InputError(
        f"{path} has no column named `{_COLUMN}`. Give a CSV file in UTF-8 with that header, and "
        "one row for each run."
    )


def _list_single_column(
    rows: list[tuple[int, list[str]]], notes: list[str]
) -> list[tuple[int, str]]:
    """A spreadsheet saves an empty cell of a single column as an empty line."""
    while rows and not rows[-1][1]:
        rows.pop()
    if not any(row for _, row in rows[::2]):  # the file is double-spaced
        rows = rows[1::2]
    if empty_lines := [line for line, row in rows if not row]:
        notes.append(
            f"{len(empty_lines):,} empty lines count as censored runs, from line {empty_lines[0]}."
        )
    cells = ((line, ";".join(row).strip().lower()) for line, row in rows)
    return [(line, cell) for line, cell in cells if not cell.startswith("# ")]


def _iterate_column(
    path: Path, header: list[str], rows: list[tuple[int, list[str]]]
) -> Iterator[tuple[int, str]]:
    column, is_numbered = header.index(_COLUMN), None
    for line, row in rows:
        cells = [cell.strip().lower() for cell in row]
        if not any(cells) or cells[0].startswith("# ") or cells == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: the row has {len(cells)} cells, and the header "
                f"{len(header)}. Remove thousands separators, or quote the cell."
            )
        label = next((cell for i, cell in enumerate(cells) if cell and i != column), "0")
        is_number = label.lstrip("+-")[:1].isdigit()
        is_numbered = is_number if is_numbered is None else is_numbered
        if _SUMMARY_LABEL.fullmatch(label.rstrip(":")) or (
            is_numbered and label == cells[0] and not is_number
        ):
            raise InputError(f"{path}, line {line}: `{label}` is not a run. Remove that row.")
        yield line, cells[column] if column < len(cells) else ""


def _parse_cells(path: Path, cells: list[tuple[int, str]]) -> list[list[float]]:
    """The column under each convention for separators that makes every entry a natural number."""
    readings, failures = [], []
    for pattern in _NUMBER_PATTERNS:
        values = [_parse_cell(cell, pattern) for _, cell in cells]
        if None in values:
            failures.append(cells[values.index(None)])
        else:
            readings.append([value for value in values if value is not None])
    if not readings:
        line, cell = max(failures)
        raise InputError(
            f"{path}, line {line}: `{cell[:40]}` is not a number of generations. Write an integer "
            "of at least 0, or leave the cell empty for a censored run."
        )
    return readings


def _parse_cell(cell: str, pattern: re.Pattern[str]) -> float | None:
    if cell.isdecimal() and len(cell) < 100:
        return int(cell)
    if cell in _CENSORED_CELLS:
        return math.inf
    if len(cell) >= 100 or not (match := pattern.fullmatch(cell)):
        return None
    number = Decimal(f"{re.sub(r'\D', '', match[1])}.{match[2] or 0}{match[3] or ''}")
    return int(number) if number == int(number) else None


def _read_ioh(path: Path, space: StateSpace) -> Observations:
    """Evaluation 1 is generation 0, and every later generation takes one per offspring."""
    threshold, offspring = _find_goal_threshold(space), space.instance.offspring
    max_fitness = space.fitness[-1] + 1e-9 * max(1.0, abs(space.fitness[-1]))
    times, budgets = [], []
    for data_path, evaluations in _find_scenarios(path, space.instance.length):
        runs = list(_iterate_logged_runs(data_path))
        if len(runs) != len(evaluations):
            raise InputError(
                f"{data_path} has {len(runs):,} runs, but its .json file lists "
                f"{len(evaluations):,}. Close the logger before validating."
            )
        for points, total in zip(runs, evaluations, strict=True):
            if (best := max((y for _, y in points), default=max_fitness)) > max_fitness:
                raise InputError(
                    f"{data_path}: raw_y reaches {best:g}, but the model's greatest fitness is "
                    f"{space.fitness[-1]:g}. Log the model's fitness, or give a CSV file."
                )
            hit = next((count for count, y in points if y > threshold), None)
            times.append(math.inf if hit is None else -((1 - hit) // offspring))
            budgets.append((total - 1) // offspring)
    if not times:
        raise InputError(f"{path} has no runs.")
    return Observations(np.array(times, dtype=np.float64), np.array(budgets, dtype=np.float64))


def _find_goal_threshold(space: StateSpace) -> float:
    inside = space.fitness.min(where=space.is_goal, initial=math.inf)
    outside = space.fitness.max(where=~space.is_goal, initial=-math.inf)
    if not outside < inside:
        raise InputError(
            "IOHprofiler files record only the fitness, which does not determine this model's "
            "goal. Give a CSV file."
        )
    return float(outside) / 2 + float(inside) / 2


def _find_scenarios(path: Path, dimension: int) -> list[tuple[Path, list[int]]]:
    """Each data file of this dimension, with the total evaluations of each of its runs."""
    scenarios, experiments = [], {}
    for index in sorted(path.rglob("IOHprofiler_*.json")) if path.is_dir() else [path]:
        try:
            description = json.loads(_read_text(index))
            for scenario in description["scenarios"]:
                if scenario["dimension"] == dimension:
                    names = description["function_name"], description["algorithm"]["name"]
                    experiments[*names, description["maximization"]] = index
                    data_path = index.parent / scenario["path"].replace("\\", "/")
                    scenarios.append((data_path, [int(run["evals"]) for run in scenario["runs"]]))
        except ValueError, LookupError, TypeError, AttributeError:
            raise InputError(f"{index} is not an IOHprofiler .json file.") from None
    if not scenarios:
        raise InputError(f"{path} has no IOHprofiler_*.json file with dimension {dimension}.")
    if len(experiments) > 1:
        indexes = ", ".join(map(str, experiments.values()))
        raise InputError(f"{path} has several functions or algorithms. Name one of: {indexes}.")
    if not all(is_maximized for *_, is_maximized in experiments):
        raise InputError(f"{path} logs a minimisation, and a model maximises. Give a CSV file.")
    return scenarios


def _iterate_logged_runs(path: Path) -> Iterator[list[tuple[int, float]]]:
    """Each run's (evaluations, raw_y). A header line starts a run."""
    points: list[tuple[int, float]] | None = None
    column = 1
    for line_number, line in enumerate(_read_text(path).split("\n"), 1):
        if not (cells := line.split()):
            continue
        if cells[0] == "evaluations" and "raw_y" in cells:
            if points is not None:
                yield points
            points, column = [], cells.index("raw_y")
            continue
        with suppress(ValueError, IndexError):
            if points is not None and int(cells[0]) >= 1:
                points.append((int(cells[0]), float(cells[column])))
                continue
        raise InputError(
            f"{path}, line {line_number}: expected `evaluations raw_y`, or such a pair."
        )
    if points is not None:
        yield points
