"""The results of `run` and `validate` as terminal text."""

from checks.runtime.runs import ModelRuns
from checks.runtime.settings import format_setting
from checks.support.serialization import format_enclosure
from checks.support.terminal import format_brief, format_table, join_paragraphs
from evolve.statistics import TimeSummary
lazy from checks.runtime.hypothesis_tests import Checkpoint
lazy from checks.runtime.validation import Validation

_BAR_WIDTH = 20
_SHOWN_CHECKPOINTS = 9


def list_time_rows(summary: TimeSummary) -> list[tuple[str, str]]:
    if not summary.censored:
        error = "" if summary.stderr is None else f" ± {summary.stderr:.4g}"
        return [("mean first hit", f"{summary.mean:.6g}{error}")]
    rows = [
        ("censored", f"{summary.censored:,}, so the runs do not determine the mean"),
        ("restricted mean", f"{summary.restricted_mean:.6g} (estimates a lower bound on it)"),
    ]
    if summary.expected_running_time is not None:
        rows.append(
            ("expected running time", f"{summary.expected_running_time:.6g} (with restarts)")
        )
    return rows


def format_model_runs(result: ModelRuns) -> str:
    budget = f"{result.budget:,}" if result.budget < 10**18 else f"{result.budget:.6g}"
    rows = [
        ("runs", f"{result.runs:,} of at most {budget} generations, seed {result.seed}"),
        ("reached the goal", f"{result.reached:,}"),
    ]
    if result.successes < result.runs:
        lower, upper = result.success_interval
        rows += [
            ("in the goal at the end", f"{result.successes:,}"),
            ("success rate", f"{lower:.6g} to {upper:.6g} (exact 99% interval)"),
        ]
    rows += list_time_rows(result.summary)
    if result.stop_error:
        rows += [("error from early stops", f"at most {result.stop_error:.2g} per run")]
    rows += [("wrote", str(path)) for path in result.files]
    heading = format_setting(result.instance, result.start)
    return join_paragraphs(heading, format_table(rows), "\n".join(result.notes))


def format_validation(result: Validation) -> str:
    mean = result.expected_generations
    rows = [
        ("runs", f"{result.runs:,}"),
        *list_time_rows(result.summary),
        ("exact mean", format_brief(format_enclosure(mean.lower, mean.upper))),
        *((f"claim {claim.id}", claim.status) for claim in result.claims),
        *(("wrote", str(path)) for path in result.files),
    ]
    step = -(-len(result.checkpoints) // _SHOWN_CHECKPOINTS)
    shown = result.checkpoints[::-step][::-1]
    header = ("by generation", "runs", "", "model", "")
    verdict = (
        f"{'Consistent with the model' if result.ok else 'REJECTED'}: p = {result.p_value:.2g}, "
        f"at a false-alarm rate of {result.false_alarm_rate:g}."
    )
    return join_paragraphs(
        format_setting(result.instance, result.start),
        format_table(rows),
        format_table([header, *(_format_checkpoint(x, result.runs) for x in shown)]),
        "\n".join([*result.notes, verdict, *result.differences]),
    )


def _format_checkpoint(checkpoint: Checkpoint, runs: int) -> tuple[str, ...]:
    observed = checkpoint.finished / runs, (checkpoint.finished + checkpoint.undetermined) / runs
    cells = [f"{checkpoint.generation:,}"]
    for lower, upper in (observed, checkpoint.probability):
        cells.append(" to ".join(dict.fromkeys([f"{lower:.1%}", f"{upper:.1%}"])))
        cells.append("#" * round(_BAR_WIDTH * lower))
    return tuple(cells)
