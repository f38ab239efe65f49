import csv
import json
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from checks.report import ci
from checks.report.findings import build_headline


def test_junit_fails_only_unexpected_verdicts(output_directory, hostile):
    root = ElementTree.parse(output_directory / "junit.xml").getroot()
    cases = {case.get("name"): case for case in root.iter("testcase")}
    assert list(cases) == ["means", "means-again", hostile[0], "pole"]
    assert (root.get("tests"), root.get("failures")) == ("4", "1")
    expected = "undefined at x = 0, expected proved; it holds for x != 0"
    assert cases["pole"].find("failure").text == expected
    assert hostile[1].replace("\a", r"\x07") in cases[hostile[0]].find("system-out").text


def test_csv_keeps_the_text_and_no_cell_is_a_formula(output_directory, hostile):
    with (output_directory / "claims.csv").open(newline="", encoding="utf-8") as file:
        row = list(csv.DictReader(file))[2]
    assert (row["id"], row["source"]) == ("'" + hostile[0], "'-2+3")
    assert row["note"] == hostile[1].replace("\a", r"\x07")
    assert (row["verdict"], row["witness"]) == ("refuted", "script = 3, math = 0")


def test_markdown_renders_ids_and_notes_as_plain_text(output_directory, hostile):
    text = (output_directory / "summary.md").read_text(encoding="utf-8")
    assert text.startswith("# evocert: FAILED")
    page = ElementTree.fromstring(f"<p>{MarkdownIt().enable('table').render(text)}</p>")
    cells = list(page.iter("td"))
    assert not any(len(cell) for cell in cells)
    note = hostile[1].replace("\n", " ").replace("\a", r"\x07")
    assert [cell.text for cell in cells[2:]] == [
        hostile[0],
        "refuted at script = 3, math = 0",
        note,
    ]


def create_report(output_directory):
    return json.loads((output_directory / "report.json").read_text(encoding="utf-8"))


def test_the_headline_counts_only_certificates_as_holding(output_directory):
    found = create_report(output_directory)
    assert build_headline(found)[0].text.startswith("2 of 4 claims")
    found["claims"][0] |= {"evidence": "solver"}
    found["claims"][1] |= {"verdict": "unknown", "evidence": None}
    holds, false, unchecked = (line.text for line in build_headline(found))
    assert holds == "No claim is proved by a certificate."
    assert "1 claim is refuted" in false and "1 claim is undefined" in false
    assert unchecked.startswith("1 claim stays unknown. 1 verdict rests on z3 alone.")


def test_a_failed_cross_check_and_a_baseline_difference_fail_in_junit(output_directory):
    check = {"name": "runs", "ok": False, "value": "3/10", "detail": "too few"}
    difference = {"name": "means", "what": "verdict", "message": "was refuted"}
    found = create_report(output_directory) | {
        "claims": [],
        "convergence": {"ok": False, "checks": [check]},
        "baseline": {"ok": False, "path": "b.json", "differences": [difference]},
    }
    failures = [x.text for x in ElementTree.fromstring(ci.render_junit(found)).iter("failure")]
    assert failures == ["3/10; too few", "was refuted"]
    assert "differs from the baseline" in ci.render_summary(found)


@pytest.mark.parametrize("render", [ci.render_junit, ci.render_summary])
def test_solver_verdict_is_reported_as_not_replayed(output_directory, render):
    document = json.loads((output_directory / "report.json").read_text(encoding="utf-8"))
    assert "no certificate was replayed" not in render(document)
    document["claims"][0]["evidence"] = "solver"
    assert "no certificate was replayed" in render(document)
