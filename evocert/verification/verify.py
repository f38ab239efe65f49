"""Certify the paper three ways."""

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from checks.catalogue import NAMES, errata, load, theorems
from checks.claims.baseline import compare_with_baseline, read_baseline
from checks.claims.interactive import Report
from checks.claims.output import REPORT_FILES, stage_report
from checks.claims.prove import decide_located, format_command
from checks.claims.sources import read_flag, read_strings, require_distinct_ids, select_claims
from checks.support.files import read_path
from checks.support.output_directory import open_output_directory
from evocert.verification.sections import SECTIONS, create_section_job, to_section_json
from proofs.checker.errors import InputError
from proofs.portfolio.batch import ResourceLimits
lazy from checks.claims.coq import add_coq_verdicts, require_coqc
lazy from checks.regions.views.html import render_card

PARTS = ("proofs", *SECTIONS)


def verify(
    out: str | Path = "reports",
    baseline: str | Path | None = None,
    update_baseline: bool = False,
    *,
    catalogue: str | Path | None = None,
    sections: str | Iterable[str] | None = None,
    only: str | Iterable[str] | None = None,
    jobs: int | None = None,
    coq: bool = False,
) -> Report:
    """Prove the catalogues, enumerate, run, write the report to `out`, and compare with a baseline.

    Budgets count work and not time, so a slow machine gives the same result. `catalogue` is an
    edited copy of the paper's claim file. `sections` and `only` (claim ids) run just a part.
    With `coq`, Coq checks the export of each claim, and the report marks those that it accepts.
    """
    start = time.monotonic()
    limits = ResourceLimits(jobs=jobs)
    if read_flag(coq, "coq"):
        require_coqc()
    requested, selected_ids = read_strings(sections, "sections"), read_strings(only, "only")
    for name in requested:
        if name not in PARTS:
            raise InputError(f"there is no section `{name}`. Use: {', '.join(PARTS)}.")
    selected = {*requested, *["proofs"] * bool(selected_ids)} or set(PARTS)
    paper = NAMES[0] if catalogue is None else read_path(catalogue, "--catalogue")
    files = [load(name) for name in (paper, *NAMES[1:])]
    # An edited copy also replaces the paper as the source of the other catalogues' lemmas.
    paper_ids = {claim.id for claim in files[0].claims}
    files[1:] = (
        replace(file, lemmas=tuple(x for x in file.lemmas if x[1].id not in paper_ids))
        for file in files[1:]
    )
    located = select_claims(files, selected_ids) if "proofs" in selected else []
    require_distinct_ids(located)
    recorded = read_baseline(baseline, read_flag(update_baseline, "update_baseline"))
    names = [name for name in SECTIONS if name in selected]
    command = format_command(
        ["verify"],
        catalogue=catalogue,
        section=requested,
        only=selected_ids,
        coq=coq,
        baseline=baseline,
        out=out,
    )
    with open_output_directory(out, REPORT_FILES) as output:
        section_jobs = [create_section_job(name, files[0]) for name in names]
        proofs, results = decide_located(located, limits, output.path, section_jobs)
        proofs = add_coq_verdicts(proofs, limits.jobs) if coq else proofs
        outcomes = dict(zip(names, map(to_section_json, results), strict=True))
        has_every_claim = bool(located) and not selected_ids
        if recorded:
            bounds = outcomes.get("convergence", {}).get("bounds")
            sections_ok = all(section["ok"] for section in outcomes.values())
            proofs = compare_with_baseline(proofs, recorded, has_every_claim, bounds, sections_ok)
        report = Report(proofs, command, time.monotonic() - start, outcomes)
        if has_every_claim:
            report = replace(
                report,
                theorems=tuple(theorem.to_json() for theorem in theorems()),
                errata=tuple(erratum.to_json() for erratum in errata()),
            )
        stage_report(
            report, files, output, limits.jobs, render_card if "outside" in names else None
        )
    return replace(report, seconds=time.monotonic() - start)
