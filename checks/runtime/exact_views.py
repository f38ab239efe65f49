"""The results of `exact` for a model, as terminal text."""

from checks.runtime.exact_results import ExactTable, ExactTimes
from checks.runtime.settings import format_setting
from checks.support.terminal import format_decimal, format_interval, format_table, join_paragraphs
from evolve.markov import Enclosure
from proofs.language.printer import format_expr

_ADVERSARY_NOTE = "Each figure is the worst over all adversaries."


def format_exact_result(result: ExactTimes | ExactTable) -> str:
    first = result if isinstance(result, ExactTimes) else result[0]
    if isinstance(result, ExactTimes):
        heading = format_setting(first.instance, first.start)
        rows: list[tuple[str, ...]] = list(_format_figures(first, is_row=False).items())
    else:
        fixed = [name for name in first.setting if len({x.setting[name] for x in result}) == 1]
        values = [f"{name} = {format_expr(first.setting[name])}" for name in fixed]
        origin = [] if first.start else ["from a random string"]
        heading = f"{first.instance.model.name}: {', '.join(values + origin)}".removesuffix(": ")
        names = [name for name in first.setting if name not in fixed] or list(result.varied)
        rows = [(*names, *_format_figures(first, is_row=True))]
        for row in result:
            settings = (format_expr(row.setting[name]) for name in names)
            rows.append((*settings, *_format_figures(row, is_row=True).values()))
    notes = [_ADVERSARY_NOTE] * first.instance.has_adversary
    notes += [f"wrote {path}" for path in result.files]
    return join_paragraphs(heading, format_table(rows), "\n".join(notes))


def _format_figures(times: ExactTimes, is_row: bool) -> dict[str, str]:
    figures = {
        "expected generations": _format_enclosure(times.expected_generations),
        "reach probability": _format_enclosure(times.reach_probability),
    }
    for name, horizon, probability in (
        ("within", times.within, times.within_probability),
        ("at", times.at, times.at_probability),
    ):
        if horizon is not None and probability is not None:
            count = f"{horizon:,}" if horizon < 10**18 else format_decimal(horizon, 12)
            if is_row:
                figures[name] = count
            figures[f"probability {name}{'' if is_row else ' ' + count}"] = _format_enclosure(
                probability
            )
    for level, quantile in times.quantiles.items():
        figures[f"{format_decimal(100 * level, 12)}% quantile"] = _format_enclosure(quantile)
    return figures


def _format_enclosure(enclosure: Enclosure) -> str:
    return format_interval(enclosure.lower, enclosure.upper)
