import json
import shlex
from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import evocert
from checks.regions import verify_thresholds
from checks.regions.thresholds import MapSpecification
from checks.regions.views.html import render_card
from evocert import gallery
from evocert.cli.main import main

SQUARE = "--show 'x^2 <= 2' --real x"
CLAIMS = """
[define]
K = "1/2"
"bound(n)" = "K*n^2"

[[claim]]
id = "lemma </b> $x$"
int = ["n"]
assume = ["n >= 1"]
show = "n^2 >= n"

[[claim]]
id = "main <b> $^$"
int = ["n"]
assume = ["n >= 1"]
use = ["lemma </b> $x$"]
show = "2*n^2 - n >= bound(n)"
"""


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "claims.toml").write_text(CLAIMS)
    return tmp_path


@pytest.fixture
def run_explore(capsys):
    def run_explore(arguments):
        status = main(["explore", "--jobs", "1", *shlex.split(arguments)])
        output = capsys.readouterr()
        return status, output.out + output.err

    return run_explore


def test_json_lists_regions_in_order(run_explore):
    status, output = run_explore("--show 'x^2 <= k' --real x,k --set k=2 --over x=0..inf --json")
    first, second = json.loads(output)["regions"]
    assert (status, first["verdict"], second["verdict"]) == (0, "holds", "fails")
    assert first["to"]["polynomial"] == second["from"]["polynomial"] == "x^2 - 2"
    assert Fraction(first["to"]["lower"]) ** 2 < 2 < Fraction(first["to"]["upper"]) ** 2
    assert (first["to"]["closed"], second["to"]["upper"]) == (True, "inf")
    assert Fraction(second["witness"]["x"]) ** 2 > Fraction(second["witness"]["k"]) == 2


def test_strip_shows_singleton_and_stated_range(run_explore):
    _, output = run_explore("--show 'x != 1/2' --assume '0 < x < 1/4' --real x --over x=0..1")
    assert " " + "=" * 32 + "x" + "=" * 31 + "\n" in output
    assert "stated  " + "-" * 17 + "\n" in output


def test_explore_varies_definition_and_evidence_replays(directory):
    result = evocert.explore("claims.toml", only="main <b> $^$", over="K=0..3", out="out")
    assert (result.best.side, result.best.value.exact, result.best.ratio) == ("largest", "1", 2)
    assert "2 times the stated 1/2" in repr(result)
    replayed = evocert.check("out/regions.toml", "out")
    assert replayed.ok and replayed.replayed == 3
    saved = json.loads((directory / "out/regions.json").read_text())
    assert [x["claims"] for x in saved["regions"]] == [["region-1-holds-1"], ["region-2-fails-1"]]

    claims = directory / "out/regions.toml"
    claims.write_text(claims.read_text().replace("K <= 1", "K <= 1.01"))
    assert not evocert.check(claims, "out").ok

    page = result._repr_html_()
    assert "main &lt;b&gt; $^$" in page and "<b>" not in page


def test_explore_refuses_to_overwrite_user_file(run_explore, directory):
    (directory / "regions.toml").write_text("mine")
    assert run_explore(f"{SQUARE} --over x=0..2 --out .")[0] == 2
    assert (directory / "regions.toml").read_text() == "mine"


def test_explore_gives_each_integer_value_one_row(directory):
    over = {"n": (1, 3), "p": (0, 1)}
    result = evocert.explore("p^n <= 1/2", ints="n", reals="p", over=over, jobs=1, plot="map.svg")
    rows = result.to_json()["rows"]
    assert [row["regions"][0]["to"]["polynomial"] for row in rows] == [
        "2*p - 1",
        "2*p^2 - 1",
        "2*p^3 - 1",
    ]
    assert [row["regions"][1]["witness"]["n"] for row in rows] == ["1", "2", "3"]
    texts = {node.text for node in ElementTree.parse("map.svg").iter()}
    assert {"holds", "fails", "0.793701"} <= texts
    result.plot("map.png")
    assert (directory / "map.png").read_bytes().startswith(b"\x89PNG")


def test_band_verdict_covers_entire_rectangle():
    over = ["x=0..2", "y=0..1"]
    result = evocert.explore("x^2 + y^2 <= 1", reals="x y", over=over, bands=3, jobs=1)
    assert not result.ok
    assert [x.verdict for x in result.rows[1].regions] == ["holds", "unknown", "fails"]
    for row in result.rows:
        for region in row.regions:
            if region.verdict == "holds":
                assert region.stop.upper**2 + row.interval.high.approximation**2 <= 1
            if region.verdict == "fails":
                assert region.start.lower**2 + row.interval.low.approximation**2 >= 1


def test_explore_marks_range_without_admissible_point(run_explore):
    _, output = run_explore("--show 'y < 0' --assume 'x < y < 0' --real x,y --over x=1..2")
    assert "no point is admissible" in output


def test_expired_timeout_leaves_range_unknown(run_explore):
    status, output = run_explore(f"{SQUARE} --over x=0..2 --timeout 1e-9")
    assert status == 1 and "?" * 64 in output and "the time ran out" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("claims.toml --over n=1..2", "takes one claim"),
        ("standard-models --only onemax-upper --over c=1..2 --constant e", "about a model"),
        ("claims.toml --only mane --over n=1..2", "no claim has the id"),
        (f"{SQUARE} --over y=0..1", "no variable `y`"),
        (f"{SQUARE} --over x", "a name and a value"),
        (f"{SQUARE} --over x=1", "x=A..B"),
        (f"{SQUARE} --over x=0...1", "x=A..B"),
        (f"{SQUARE} --over x=1..0", "is empty"),
        (f"{SQUARE} --over x=0..1/0", "undefined"),
        (f"{SQUARE} --over x=0..y", "not a number"),
        (f"{SQUARE} --over x=0..1 --over x=1..2", "twice"),
        (f"{SQUARE} --over x=0..1 --set x=1", "both explored and set"),
        (f"{SQUARE} --int n --over x=0..1 --set n=1/2", "not an integer"),
        (f"{SQUARE} --int n --over x=0..1 --over n=1..inf", "two finite ranges"),
        (f"{SQUARE},y,z --over x=0..1 --over y=0..1 --over z=0..1", "one or two"),
        (f"{SQUARE} --over c=0..1 --constant 7", "not a subexpression"),
        (f"{SQUARE} --over c=0..1 --constant 2", "2@1 to 2@2"),
        (f"{SQUARE} --over x=0..1 --constant 2@2", "one new name"),
        (f"{SQUARE} --over x=0..1 --plot map.gif", "must end in"),
        (f"{SQUARE} --over x=0..1 --bands 1000", "from 1 to 64"),
        (f"{SQUARE} --over x=0..1 --timeout 0", "above 0"),
    ],
)
def test_explore_rejects_invalid_input(run_explore, arguments, message):
    status, output = run_explore(arguments)
    assert status == 2 and message in output


def test_verify_detects_changed_threshold():
    paper = evocert.load("diochnos-2021")
    changed = [
        replace(claim, show_text=claim.show_text + "/2") if claim.id == "lemma-8" else claim
        for claim in paper.claims
        if claim.id != "longer-is-better"
    ]
    result = verify_thresholds(replace(paper, claims=tuple(changed)))
    assert [check.ok for check in result.checks] == [True, False, False] and not result.ok
    assert "sqrt(2) - 1" in render_card(result.explorations[0])


def test_gallery_contains_command_output(directory, monkeypatch):
    specification = MapSpecification("Lemma 9", "lemma-9", {"p": "0..1"})
    runs = {"broken": {"Late": gallery.RUNS["broken"]["The paper's tolerance at p = 2/5"]}}
    monkeypatch.setattr(gallery, "MAPS", {"nine": specification})
    monkeypatch.setattr(gallery, "RUNS", runs | {"all-p": {}, "open": {}})
    assert gallery.write_gallery(directory)
    page = (directory / "index.html").read_text()
    for expected in (
        "--only lemma-9 --over p=0..1",
        "0 &lt; p &lt;= 1/3",
        "x1 &amp; x2",
        "refereed",
    ):
        assert expected in page
    assert evocert.check("nine/regions.toml", "nine").ok
    (directory / "nine/.evocert-files.json").unlink()  # as in a directory from version 0.1.0
    (directory / "nine/map.svg").write_text("<svg>from an older matplotlib</svg>")
    assert gallery.write_gallery(directory)
