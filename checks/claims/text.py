"""Verdicts as terminal text."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from textwrap import indent, shorten
from typing import Any

from checks.claims.report import ReportRecord
from checks.claims.results import (
    ClaimRecord,
    Comparison,
    ProofRecords,
    count_verdicts,
    describe_paper,
)
from checks.report.asymptotics import describe_asymptotics
from checks.report.findings import describe_coverage
from checks.support.terminal import format_assignments
from proofs.language.latex.steps import Paper
from proofs.language.points import ValueText, join_elements
from proofs.portfolio.decision import Attempts

_MARGIN = " " * 11
_MAX_VALUE_LENGTH = 200
MAX_LISTED = 20
_LEMMA_ADVICE = "Prove a step as its own claim, and name it in `use`."
_TIMEOUT_ADVICE = "The budget ran out: try a --timeout of a minute or more."


def format_claim(result: ClaimRecord, explanation: str = "") -> str:
    notes = [*iter_details(result), *(["", explanation, ""] if explanation else [])]
    if result.step:  # the form of a compiler's message, which editors follow
        head = f"{result.step.location}: {format_verdict(result)}"
    else:
        is_expected = result.verdict == result.claim.expect
        head = f"{result.verdict:<11}{result.id}" + f" (expected {result.claim.expect})" * (
            not is_expected
        )
    return "\n".join([head, *(indent(note, _MARGIN) for note in notes)])


def format_verdict(result: ClaimRecord) -> str:
    """Return text such as `refuted at n = 2`."""
    expect = result.claim.expect
    point = f" at {_format_point(result.witness)}" if result.witness else ""
    return (
        result.verdict
        + point
        + f" (expected {expect})" * (expect not in ("proved", result.verdict))
    )


def _iter_diagnosis(result: ClaimRecord) -> Iterator[str]:
    if result.link_verdicts and not result.ok:
        yield f"The links of {result.id}:"
        for _, show, decision in result.link_verdicts:
            has_witness = decision.point and decision.evidence == "witness"
            point = f"   (at {_format_point(decision.point or {})})" if has_witness else ""
            yield f"{decision.verdict:<11}{show}{point}"
    if result.holds_for:
        location = f"{result.step.location}: " if result.step else ""
        yield f"{location}{result.id} holds for {result.holds_for}, with a certificate"


def _iter_unchecked(paper: Paper) -> Iterator[str]:
    for formula in paper.formulas:
        for step in formula.steps:
            if formula.is_marked and not step.claim_id:
                yield f"{step.location}: not checked: {step.reason}"


def format_proofs(proofs: ProofRecords[Any]) -> str:
    lines = []
    has_several_files = len({result.file.path for result in proofs}) > 1
    for path, results in groupby(proofs, lambda result: result.file.path):
        lines += [f"{path}:"] * has_several_files
        lines += map(format_claim, results)
    return "\n".join([*lines, *format_footer(proofs)]).rstrip()


def format_footer(proofs: ProofRecords[Any]) -> list[str]:
    """Return the lines that follow the verdicts: advice, totals and the baseline."""
    lines = [line for paper in proofs.papers for line in _iter_unchecked(paper)]
    lines += (line for result in proofs for line in _iter_diagnosis(result))
    if unknown := [x.decision for x in proofs if x.verdict == "unknown" and not x.ok]:
        lines += [_TIMEOUT_ADVICE] * any(
            x.attempts and x.attempts.is_budget_exhausted for x in unknown
        )
        lines.append(_LEMMA_ADVICE)
    if len(proofs) != 1:
        lines += ["", _format_totals(proofs)]
    lines += _iter_coq_verdicts(proofs)
    lines += (f"{x.path}: {describe_coverage(describe_paper(x))}" for x in proofs.papers)
    return [*lines, *format_baseline(proofs.baseline)]


def format_report(report: ReportRecord[Any]) -> str:
    proofs = report.proofs
    lines = _truncate_list([format_claim(result) for result in proofs if not result.ok])
    for name, section in report.sections.items():
        failed = [check for check in section["checks"] if not check["ok"]]
        lines += _truncate_list([f"FAILED     {name}: {x['name']}: {x['detail']}" for x in failed])
    lines += [""] * bool(lines)
    if proofs.claims:
        lines.append(
            _format_row(all(result.ok for result in proofs), "proofs", _format_totals(proofs))
        )
    lines += _iter_coq_verdicts(proofs)
    for name, section in report.sections.items():
        passed = sum(check["ok"] for check in section["checks"])
        lines.append(
            _format_row(section["ok"], name, f"{passed} of {len(section['checks'])} checks pass")
        )
    lines += format_baseline(proofs.baseline)
    return "\n".join(
        [*lines, f"{'Verified' if report.ok else 'FAILED'} in {report.seconds:.1f} s."]
    )


def _format_row(ok: bool, name: str, text: str) -> str:
    return f"{'ok' if ok else 'FAILED':<8}{name:<13}{text}"


def _iter_coq_verdicts(proofs: ProofRecords[Any]) -> Iterator[str]:
    if verdicts := [(x.id, x.coq) for x in proofs if x.coq]:
        others = [f"{y.status} {x}: {y.reason}" for x, y in verdicts if y.status != "accepted"]
        yield f"Coq accepted {len(verdicts) - len(others)} of {len(verdicts)}."
        yield from (_MARGIN + line for line in _truncate_list(others))


def _format_totals(proofs: ProofRecords[Any]) -> str:
    counts = (f"{count} {verdict}" for verdict, count in count_verdicts(proofs).items() if count)
    ending = "All as expected"
    if failed := [x.id for x in proofs if not x.ok]:
        ending = f"Not as expected: {', '.join(_truncate_list(failed))}"
    elif accepted := [x.id for x in proofs if x.verdict != x.claim.expect]:
        ending = f"Unknown, as in the baseline: {', '.join(_truncate_list(accepted))}"
    noun = "claim" if len(proofs) == 1 else "claims"
    return f"{len(proofs)} {noun}: {', '.join(counts) or 'no verdict'}. {ending}."


def format_baseline(comparison: Comparison | None) -> list[str]:
    if comparison is None:
        return []
    path, count = comparison.path, len(comparison.differences)
    # A changed definition changes many statements, which must not hide the verdicts.
    ordered = sorted(comparison.differences, key=lambda x: x.what != "verdict")
    if comparison.updated or comparison.refused:
        ordered = [x for x in ordered if x.what in ("verdict", "evidence", "missing")]
    changes = [f"        {x}" for x in _truncate_list([f"{x.name}: {x.message}" for x in ordered])]
    if comparison.updated:
        return [
            _format_row(True, "baseline", f"{path} is updated, with {count} change(s)"),
            *changes,
        ]
    if comparison.refused:
        return [
            _format_row(False, "baseline", f"{path} is not updated, since the run fails"),
            *changes,
        ]
    if not count:
        return [_format_row(True, "baseline", f"the same as {path}")]
    return [
        _format_row(False, "baseline", f"{count} difference(s) from {path}"),
        *changes,
        "        If that is meant, and nothing else fails, record it with --update-baseline.",
    ]


def _truncate_list(lines: list[str]) -> list[str]:
    extra = len(lines) - MAX_LISTED
    return lines[:MAX_LISTED] + [f"and {extra} more (see --json)"] * (extra > 0)


def iter_details(result: ClaimRecord) -> Iterator[str]:
    decision = result.decision
    if isinstance(result.file, Paper):  # the translation is trusted, so it is always shown
        claim = result.claim
        yield f"{claim.id if result.step else 'read as'}: {claim.show_text}"
        yield from [f"assuming {', '.join(claim.assume_text)}"] * bool(claim.assume_text)
        yield from [claim.note] * bool(claim.note)
    if result.witness and not result.step:
        yield f"at {_format_point(result.witness)}"
    yield from map(
        _truncate_line, describe_asymptotics(result.claim.eventually, result.asymptotics)
    )
    for term, value in decision.values:
        if term != value:
            yield f"{term} = {_truncate_value(value)}"
    if decision.undefined_term:
        yield f"{decision.undefined_term} is undefined"
    if decision.evidence == "solver":
        yield "an unverified result of z3: there is no certificate to replay"
    if result.verdict == "vacuous":
        yield "no point satisfies all the assumptions"
    if result.verdict == "unknown":
        yield from _describe_attempts(decision.attempts or Attempts())


def _describe_attempts(attempts: Attempts) -> Iterator[str]:
    if attempts.reason:
        yield attempts.reason
    if attempts.subgoal:
        yield f"the open subgoal, as a claim:\n{attempts.subgoal.rstrip()}"
    elif attempts.stuck:
        yield f"the open subgoal: {attempts.stuck}"
    if attempts.points:
        yield f"no counterexample among {attempts.points:,} points"
    if attempts.tightest:
        yield f"tightest at {_format_point(attempts.tightest)}"


def _format_point(point: Mapping[str, ValueText]) -> str:
    return format_assignments(
        {name: _truncate_value(join_elements(x)) for name, x in point.items()}
    )


def _truncate_line(line: str) -> str:
    return shorten(line, 2 * _MAX_VALUE_LENGTH, placeholder=" ... (see --json)")


def _truncate_value(value: str) -> str:
    if len(value) <= _MAX_VALUE_LENGTH:
        return value
    return f"{value[:20]}...{value[-20:]} ({len(value):,} characters; --json has them all)"
