import re
from xml.etree import ElementTree

import pytest

from checks.support import plots


def create_line_plot(*heights):
    with plots.use_style():
        figure = plots.create_figure()
        axes = figure.subplots()
        axes.plot(heights, marker="o")
        axes.set_title("a < b & c")
    return figure


def test_an_svg_repeats_and_takes_the_colour_of_the_page():
    text = plots.render_svg(create_line_plot(1, 2))
    assert text == plots.render_svg(create_line_plot(1, 2))
    assert "a < b & c" in ElementTree.fromstring(text).itertext()
    assert "currentColor" in text


def test_two_figures_of_a_page_share_no_id():
    first, second = (
        plots.render_svg(create_line_plot(1, 2)),
        plots.render_svg(create_line_plot(2, 1)),
    )
    ids = set(re.findall(r' id="(\w+)"', first))
    assert ids == set(re.findall(r'(?:href="|url\()#(\w+)', first)) != set()
    assert ids.isdisjoint(re.findall(r' id="(\w+)"', second))


def test_a_file_gets_the_format_that_its_name_asks_for(tmp_path):
    plots.save_figure(create_line_plot(1, 2), tmp_path / "a.PNG")
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match=r"\.svg, \.png, \.pdf"):
        plots.save_figure(create_line_plot(1, 2), tmp_path / "a.doc")
    assert [path.name for path in tmp_path.iterdir()] == ["a.PNG"]
