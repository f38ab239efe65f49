"""The files that `experiment --out` writes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from checks.support.files import write_csv, write_json, write_text
from checks.support.output_directory import open_output_directory
from checks.toussaint.results import Results
lazy from checks.report.rendering import render_template
lazy from checks.support import plots

_SUFFIXES = (".html", ".json", ".png", ".svg", ".csv")


@contextmanager
def lock_output_directory(output_directory: str | Path, stems: Sequence[str]) -> Iterator[Path]:
    """Lock the directory for a whole run, and yield the staging path for `save_results`."""
    expected = [stem + suffix for stem in stems for suffix in _SUFFIXES]
    with open_output_directory(output_directory, expected) as output:
        yield output.staging


def save_results(results: Results, stage: Path, index: bool) -> None:

    template, drawings = Path(__file__).with_name("page.html"), {}
    for result in results:
        figure, stem = result.figure(), stage / result.name
        plots.save_figure(figure, f"{stem}.png")
        drawings[result.name] = plots.render_svg(figure)
        write_text(f"{stem}.svg", drawings[result.name])
        for name, (header, rows) in result.tables.items():
            write_csv(stage / name, header, rows)
        write_json(f"{stem}.json", result)
        write_text(f"{stem}.html", render_template(template, results=[result], drawings=drawings))
    if index:
        write_json(stage / "index.json", results)
        write_text(
            stage / "index.html", render_template(template, results=[*results], drawings=drawings)
        )
