"""Workflow commands with which GitHub marks the failing lines of a paper."""

from collections.abc import Iterator
from typing import Any

from checks.claims.results import ProofRecords
from checks.claims.text import format_verdict


def iter_github_annotations(proofs: ProofRecords[Any]) -> Iterator[str]:
    for result in proofs:
        if result.step and not result.ok:
            lines = [f"{format_verdict(result)}: {result.claim.show_text}"]
            lines += [f"It holds for {result.holds_for}."] * bool(result.holds_for)
            file, title = (_escape_property(str(x)) for x in (result.step.path, result.id))
            message = _escape_data("\n".join(lines))
            yield f"::error file={file},line={result.step.line},title={title}::{message}"


def _escape_data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escape_property(text: str) -> str:
    return _escape_data(text).replace(":", "%3A").replace(",", "%2C")
