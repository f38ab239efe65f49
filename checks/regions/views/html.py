"""A map as an HTML fragment."""

from pathlib import Path

from markupsafe import Markup

from checks.regions.views import text
from checks.regions.views.figures import draw_map
from checks.report.rendering import render_template
from checks.support import plots
from checks.support.serialization import Json

TEMPLATES = Path(__file__).with_name("templates")


def render_card(result: Json) -> Markup:
    """The figure and region table of `result`, with its `title` and `command` if present."""
    svg = plots.render_svg(draw_map(result))
    return Markup(render_template(TEMPLATES / "card.html", result=result, views=text, svg=svg))
