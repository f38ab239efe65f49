"""What a report comes to, in plain sentences that the page, the summary and JUnit share."""

from collections import Counter
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from checks.support.serialization import Json
from checks.support.terminal import format_assignments, format_brief

SECTIONS = {
    "enumeration": "Truth tables",
    "convergence": "Exact chains and runs",
    "runtime": "Theorems, three ways",
    "outside": "Outside the range",
    "experiments": "Self-adaptive exploration",
}
_TYPICAL_Q = 3


class Finding(NamedTuple):
    title: str
    text: str


def get_sections(report: Json) -> dict[str, Json]:
    return {name: report[name] for name in SECTIONS if report.get(name)}


def build_headline(report: Json) -> tuple[Finding, Finding, Finding]:
    return (
        Finding("Holds", _describe_proved(report)),
        Finding("False as written", _describe_refuted(report)),
        Finding("Not machine-checked", _describe_unchecked(report)),
    )


def list_failures(report: Json) -> list[Finding]:
    """Everything that makes the report fail."""
    baseline = report.get("baseline") or {"ok": True}
    return [
        *(Finding(x["id"], format_outcome(x)) for x in report["claims"] if not x["ok"]),
        *(
            Finding(f"{SECTIONS[name]}: {check['name']}", format_measurement(check))
            for name, section in get_sections(report).items()
            for check in section["checks"]
            if not check["ok"]
        ),
        *(
            Finding(x["name"], f"differs from the baseline: {x['message']}")
            for x in ([] if baseline["ok"] else baseline["differences"])
        ),
    ]


def format_outcome(claim: Json) -> str:
    """Such as: refuted at n = 1, expected proved."""
    expected = "" if claim["verdict"] == claim["expect"] else f", expected {claim['expect']}"
    where = f" at {format_assignments(claim['witness'])}" if claim.get("witness") else ""
    repair = f"; it holds for {claim['holds_for']}" if claim.get("holds_for") else ""
    caveat = " by z3 alone: no certificate was replayed" * (claim["evidence"] == "solver")
    caveat += f", but Coq rejected it: {claim.get('coq_reason')}" * (claim.get("coq") == "rejected")
    return f"{claim['verdict']}{where}{caveat}{expected}{repair}"


def format_measurement(check: Json) -> str:
    value = "" if check["value"] is None else format_brief(check["value"])
    return "; ".join(filter(None, (value, check["detail"])))


def select_example_gaps(case: Json) -> list[Json]:
    """For each lemma of an enumeration: a q at which it fails, or else a typical one."""
    lemmas = groupby(case["gaps"], itemgetter("lemma"))
    return [min(gaps, key=lambda x: (x["holds"], abs(x["q"] - _TYPICAL_Q))) for _, gaps in lemmas]


def is_certified(claim: Json | None) -> bool:
    return bool(claim and claim["verdict"] == "proved" and claim["evidence"] == "certificate")


def format_count(count: int, singular: str, plural: str = "") -> str:
    noun = singular if count == 1 else plural or singular + "s"
    return f"{count:,} {noun}"


def describe_coverage(paper: Json) -> str:
    displayed = format_count(paper["displayed"], "displayed formula")
    text = f"{paper['displayed_not_checked']:,} of {displayed} not checked"
    if count := paper["marked_not_checked"]:
        text += f"; {format_count(count, 'marked step')} not checked"
    return text + "."


def _describe_proved(report: Json) -> str:
    claims = {claim["id"]: claim for claim in report["claims"]}
    certified = sum(map(is_certified, report["claims"]))
    text = (
        f"{certified:,} of {format_count(len(report['claims']), 'claim')}, for all values that "
        "meet the assumptions, by certificates that the checker replayed."
        if certified
        else "No claim is proved by a certificate."
    )
    if whole := [x for x in report["theorems"] if is_certified(claims.get(x.get("claim")))]:
        names = ", ".join(theorem["title"].partition(":")[0] for theorem in whole)
        text = f"These theorems are proved in full, for the algorithm itself: {names}. {text}"
    if accepted_count := sum(claim.get("coq") == "accepted" for claim in report["claims"]):
        text += f" Coq accepted {format_count(accepted_count, 'certificate')}."
    if checks := [x["ok"] for section in get_sections(report).values() for x in section["checks"]]:
        text += f" {sum(checks):,} of {format_count(len(checks), 'cross-check')} pass."
    return text


def _describe_refuted(report: Json) -> str:
    verdicts = {claim["id"]: claim["verdict"] for claim in report["claims"]}
    counts = Counter(claim["verdict"] for claim in report["claims"])
    found = [
        f"{format_count(counts[verdict], 'claim is', 'claims are')} {meaning}."
        for verdict, meaning in (
            ("refuted", "refuted at an exactly confirmed point"),
            ("undefined", "undefined at an admissible point"),
            ("vacuous", "vacuous: no point meets the assumptions"),
        )
        if counts[verdict]
    ]
    if errata := [x for x in report["errata"] if verdicts.get(x["claim"]) == "refuted"]:
        repaired = sum(all(verdicts.get(x) == "proved" for x in e["repairs"]) for e in errata)
        steps = format_count(len(errata), "step")
        found.insert(0, f"{steps} of the paper as transcribed, {repaired} with a proved repair.")
        found[1] = f"In all, {found[1]}"
    return " ".join(found) or "No claim is refuted."


def _list_unchecked_steps(theorems: list[Json]) -> list[str]:
    """Quote what a theorem with a claim of its own leaves out, and only name the others."""
    steps = dict.fromkeys(step for x in theorems if x.get("claim") for step in x["on_paper"])
    outlined = [
        x["title"].partition(":")[0] for x in theorems if x["on_paper"] and not x.get("claim")
    ]
    return [*steps, *[f"The steps listed under {' and '.join(outlined)}."] * bool(outlined)]


def _describe_unchecked(report: Json) -> str:
    unknown = sum(claim["verdict"] == "unknown" for claim in report["claims"])
    by_solver = sum(claim["evidence"] == "solver" for claim in report["claims"])
    found = [
        f"{format_count(unknown, 'claim stays', 'claims stay')} unknown." * bool(unknown),
        f"{format_count(by_solver, 'verdict rests', 'verdicts rest')} on z3 alone."
        * bool(by_solver),
        *_list_unchecked_steps(report["theorems"]),
        *(f"In {paper['file']}, {describe_coverage(paper)}" for paper in report.get("papers", ())),
        "Whether the claims say what their source says.",
    ]
    return " ".join(filter(None, found))
