"""The look that every plot shares. Importing this module loads matplotlib.

    with plots.style():
        figure = plots.figure()
        figure.subplots().plot(sizes, times)
        text = plots.svg(figure)

The same figure always gives the same bytes.
"""

import io
import re
from contextlib import AbstractContextManager
from hashlib import sha256
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from checks.support.files import get_plot_suffix, write_bytes

# Told apart without full colour vision, and legible on light and on dark pages.
BLUE, ORANGE, GREEN, RED = "#2f7fd1", "#e0901a", "#1b9e77", "#d9523c"
PURPLE, SKY, GREY = "#b072c4", "#56b4e9", "#8a8f98"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY)
VERDICT_COLOURS = {"holds": GREEN, "fails": RED, "unknown": GREY}
INK = "#1c1e21"  # in `svg`, whatever has this colour takes that of the page's text

_UNDATED: dict[str, dict[str, Any]] = {
    ".svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    ".png": {"Software": None},
    ".pdf": {"CreationDate": None},
}
_STYLE: dict[Any, Any] = {
    **dict.fromkeys(
        ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK
    ),
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "axes.titlelocation": "left",
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "grid.color": GREY,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "legend.fontsize": "small",
    "lines.linewidth": 1.6,
    "lines.markersize": 4,
    "savefig.dpi": 160,
    "svg.fonttype": "none",
    "svg.hashsalt": "evocert",
    "text.usetex": False,
}


def use_style() -> AbstractContextManager[None]:
    """Draw inside this."""
    return matplotlib.rc_context(_STYLE)


def create_figure(width: float = 5.2, height: float = 3.4) -> Figure:
    """An empty figure, in inches. It needs no display, and pyplot does not know of it."""
    return Figure(figsize=(width, height), layout="constrained")


def render_svg(figure: Figure) -> str:
    """An <svg> element for an HTML page, which follows the page into dark mode."""
    text = _render_figure(figure, ".svg", transparent=True).decode()
    text = re.sub(r"<defs>\s*<style.*?</defs>", "", text[text.index("<svg") :], count=1, flags=re.S)
    text = re.sub(r'<g id="[^"]*"', "<g", re.sub(r">\s*\n\s*<", "><", text))
    # Ids must differ between the figures of one page.
    prefix = "f" + sha256(text.encode()).hexdigest()[:6]
    text = re.sub(r'( id="|href="#|url\(#)', rf"\1{prefix}", text)
    return text.replace(INK, "currentColor").strip()


def save_figure(figure: Figure, path: str | Path) -> None:
    """Write an .svg, .png or .pdf file atomically."""
    write_bytes(path, _render_figure(figure, get_plot_suffix(path), transparent=False))


def _render_figure(figure: Figure, suffix: str, transparent: bool) -> bytes:
    buffer = io.BytesIO()
    with use_style():
        figure.savefig(
            buffer, format=suffix[1:], metadata=_UNDATED[suffix], transparent=transparent
        )
    return buffer.getvalue()
