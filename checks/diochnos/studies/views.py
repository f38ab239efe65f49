"""The results of `compare` and `stress` as terminal text."""

from fractions import Fraction

from checks.catalogue import EXPERIMENT_LABEL
from checks.diochnos.evolution.views import format_all_p_notice, format_cell, wrap_text
from checks.support.terminal import format_checks, format_table, join_paragraphs
lazy from checks.diochnos.studies.comparison import Comparison, Entry
lazy from checks.diochnos.studies.inversion import Hypothesis
lazy from checks.diochnos.studies.optimisation import Optimisation
lazy from checks.diochnos.studies.stress import Stress
lazy from checks.diochnos.studies.trial import Trial

# Enough to show on which side of 1 - eps a near miss lies.
_PERF_DIGITS = 9


def format_comparison(result: Comparison) -> str:
    problem = result.problem
    header = ("", "precision", "mean generations", "mean candidates", "ever accurate", "runs")
    columns = zip(header, *map(_format_row, result.entries), strict=True)
    rows = zip(*(column for column in columns if any(column[1:])), strict=True)
    notes = [f"* {EXPERIMENT_LABEL}"] * any(entry.experiment for entry in result.entries)
    notes += [*map(wrap_text, result.notes), *format_all_p_notice() * result.uses_all_p]
    return join_paragraphs(
        f"q = {problem.q}, t = {format_cell(problem.t)}; times to the first Perf > 1 - eps",
        format_table(rows),
        format_checks(result.checks),
        "\n".join(notes),
    )


def format_optimisation(result: Optimisation) -> str:
    rows = [("exact mean generations", format_cell(result.expected_generations))]
    rows += [("mean of the runs", str(result.runs))] * bool(result.runs.times)
    return join_paragraphs(format_table(rows), format_checks(result.checks))


def format_stress(result: Stress) -> str:
    skipped = f" {result.skipped} more had too many states to search." * bool(result.skipped)
    return join_paragraphs(
        _format_inversion(result),
        *(_format_trial(result, trial) for trial in result.worst),
        wrap_text(result.conclusion + skipped),
        "\n".join(
            format_all_p_notice("* ") * any(t.verdict != "unreachable" for t in result.trials)
        ),
    )


def _format_row(entry: Entry) -> tuple[str, ...]:
    exact = entry.expected_generations, entry.expected_candidates, entry.reach_probability
    name = entry.name + " *" * entry.experiment
    return name, entry.precision, *map(format_cell, exact), str(entry.runs or "")


def _format_inversion(result: Stress) -> str:
    found, opening = result.inversion, f'At p = {result.p_text}, "longer is better in H<1/2"'
    if found is None:
        return f"{opening} holds for every q."
    rows = [
        ("  target", found.target, ""),
        ("  longer", found.longer, _format_perf(found.longer)),
        ("  shorter", found.shorter, _format_perf(found.shorter)),
    ]
    return f"{opening} fails from q = {found.q}:\n{format_table(rows)}"


def _format_trial(result: Stress, trial: Trial) -> str:
    heading = (
        f"{trial.verdict.capitalize()}{', the worst case' * (len(result.trials) > 1)}: "
        f"n = {result.n:,}, eps = {format_cell(trial.eps)}, target size {trial.target_size}, "
        f"q = {trial.q}, t = {format_cell(trial.t)}"
    )
    if trial.verdict == "unreachable":
        best = (
            f"even {_format_hypothesis(trial.best)} misses the goal of {format_cell(1 - trial.eps)}"
        )
        return f"{heading}\n  within the frontier, {best}"
    reference = f"{format_cell(trial.reference_generations)} (slow-down {trial.slowdown:.3g})"
    slowest = f"{format_cell(trial.slowest_generations)}, from {trial.slowest_start}"
    rows = [
        ("mean generations from the empty start", format_cell(trial.expected_generations)),
        ("with the all-p tolerance *", reference),
        ("from the slowest start", slowest),
        ("budget", format_cell(Fraction(trial.budget))),
        ("least chance of success at its end", format_cell(trial.success_probability)),
        *_format_path("a neutral move leaves the goal, from", trial.slip),
        *_format_path(f"{len(trial.descent) - 1} neutral moves leave it, from", trial.descent),
        (
            "long-run share outside the goal",
            format_cell(trial.inaccurate_share) * bool(trial.descent),
        ),
    ]
    return f"{heading}\n{format_table((f'  {name}', value) for name, value in rows if value)}"


def _format_path(label: str, path: tuple[Hypothesis, ...]) -> list[tuple[str, str]]:
    return (
        [(label, _format_hypothesis(path[0])), ("  to", _format_hypothesis(path[-1]))]
        if path
        else []
    )


def _format_hypothesis(h: Hypothesis) -> str:
    return f"{h} ({_format_perf(h)})"


def _format_perf(h: Hypothesis) -> str:
    return f"Perf {format_cell(h.perf, _PERF_DIGITS)}"
