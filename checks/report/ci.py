"""The report for other programs: JUnit XML, a Markdown summary and a CSV table."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from checks.report.findings import (
    SECTIONS,
    build_headline,
    format_measurement,
    format_outcome,
    get_sections,
    list_failures,
)
from checks.support.serialization import Json
from checks.support.terminal import format_assignments

CSV_HEADER = ("id", "verdict", "expect", "evidence", "witness", "source", "family", "note", "show")
# GitHub shows no step summary above 1 MiB.
_MAX_ROWS, _MAX_CELL_LENGTH = 200, 400


def render_junit(report: Json) -> str:
    """A test case for each claim, each cross-check and each difference from the baseline."""
    root = Element("testsuites", name="evocert")
    for name, cases in _iter_suites(report):
        suite = SubElement(root, "testsuite", name=name)
        suite.extend(cases)
        for case in suite:
            case.set("classname", name)
    for group in (root, *root):
        tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        for count, tag in tags.items():
            group.set(count, str(len(group.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _iter_suites(report: Json) -> Iterator[tuple[str, Iterable[Element]]]:
    yield "claims", map(_build_claim_case, report["claims"])
    for name, section in get_sections(report).items():
        yield (
            name,
            [_build_case(x["name"], x["ok"], format_measurement(x)) for x in section["checks"]],
        )
    if baseline := report.get("baseline"):
        differences = [_build_case(x["name"], False, x["message"]) for x in baseline["differences"]]
        yield (
            "baseline",
            [_build_case(baseline["path"], True, "")] if baseline["ok"] else differences,
        )


def _build_claim_case(claim: Json) -> Element:
    case = _build_case(claim["id"], claim["ok"], format_outcome(claim))
    case.attrib |= {key: str(claim[key]) for key in ("file", "line") if "line" in claim}
    case.set("time", f"{claim['seconds']:.3f}")
    if claim["ok"] and claim["evidence"] in (None, "solver"):
        SubElement(case, "skipped", message=format_outcome(claim))
    lines = [claim["note"], *(f"assume {x}" for x in claim["assume"]), f"show {claim['show']}"]
    SubElement(case, "system-out").text = "\n".join(filter(None, lines))
    return case


def _build_case(name: str, ok: bool, message: str) -> Element:
    case = Element("testcase", name=name)
    if not ok:
        SubElement(case, "failure", message=message).text = message
    return case


def render_summary(report: Json) -> str:
    lines = [f"# evocert: {'passed' if report['ok'] else 'FAILED'}", ""]
    lines += [f"- **{title}.** {text}" for title, text in build_headline(report)]
    lines += _format_table("Not as expected", ("What", "Found"), list_failures(report))
    others = [x for x in report["claims"] if x["verdict"] != "proved" and x["ok"]]
    lines += _format_table(
        "Not proved, as expected",
        ("Claim", "Verdict", "Note"),
        [(x["id"], format_outcome(x), x["note"]) for x in others],
    )
    by_solver = [x for x in report["claims"] if x["evidence"] == "solver" and x["ok"]]
    lines += _format_table(
        "Not replayed", ("Claim", "Verdict"), [(x["id"], format_outcome(x)) for x in by_solver]
    )
    lines += _format_table(
        "Cross-checks",
        ("Section", "Passed"),
        [
            (SECTIONS[name], f"{sum(x['ok'] for x in part['checks'])} of {len(part['checks'])}")
            for name, part in get_sections(report).items()
        ],
    )
    return "\n".join(
        [*lines, "", "To reproduce:", "", f"    {_collapse_whitespace(report['command'])}", ""]
    )


def _format_table(
    title: str, header: tuple[str, ...], rows: Iterable[tuple[str, ...]]
) -> list[str]:
    body = [f"| {' | '.join(map(_escape_markdown, row))} |" for row in rows]
    head = ["", f"## {title}", "", f"| {' | '.join(header)} |", "|" + "---|" * len(header)]
    extra = len(body) - _MAX_ROWS
    rest = ["", f"And {extra:,} more: see report.json."] * (extra > 0)
    return [*head, *body[:_MAX_ROWS], *rest] if body else []


def _escape_markdown(text: str) -> str:
    """Escapes whatever could start markup, a table cell, a link, an emoji or a formula."""
    line = _collapse_whitespace(text)
    line = line if len(line) <= _MAX_CELL_LENGTH else line[:_MAX_CELL_LENGTH] + "…"
    return re.sub(r"[\\`*_\[\]<>|~&$#@:]|(?<=www)\.", r"\\\g<0>", line)


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def iter_csv_rows(report: Json) -> Iterator[list[str]]:
    """A spreadsheet would run a cell that starts like a formula, so that gets an apostrophe."""
    for claim in report["claims"]:
        cells = claim | {"witness": format_assignments(claim.get("witness", {}))}
        yield [re.sub(r"^(?=\s*[-=+@])", "'", cells[key] or "") for key in CSV_HEADER]
