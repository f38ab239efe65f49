"""The public result of `explore`: its data, together with its terminal, notebook and plot views."""

from pathlib import Path

from checks.regions.results import RegionResult
from checks.regions.views.text import format_map
lazy from checks.regions.views.figures import draw_map
lazy from checks.regions.views.html import render_card
lazy from checks.support.plots import save_figure


class Exploration(RegionResult):
    """Where a claim holds and fails: see `regions`, `ok`, `best`, `plot` and `to_json`."""

    def plot(self, path: str | Path) -> None:
        """Draw the map to an .svg, .png or .pdf file."""
        save_figure(draw_map(self.to_json()), path)

    def __repr__(self) -> str:
        return format_map(self.to_json())

    def _repr_html_(self) -> str:
        return str(render_card(self.to_json()))
