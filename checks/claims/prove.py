"""Decide claims."""

import shlex
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from checks.claims.baseline import compare_with_baseline, read_baseline
from checks.claims.diagnosis import diagnose_failures
from checks.claims.interactive import ClaimResult, Proofs, Report
from checks.claims.output import REPORT_FILES, stage_inline_claims, stage_report
from checks.claims.sources import (
    InlineClaimOptions,
    LocatedClaim,
    format_source_argument,
    load_sources,
    read_flag,
    read_strings,
    require_distinct_ids,
    select_claims,
    to_list,
)
from checks.runtime.deciders import get_decider
from checks.support.output_directory import open_output_directory
from checks.support.progress import show_progress
from proofs.checker.claims import Claim
from proofs.numeric.inputs import NumberInput, normalize_number
from proofs.portfolio.batch import ResourceLimits, iter_decisions
from proofs.portfolio.process_pool import Job
lazy from checks.claims.coq import add_coq_verdicts, require_coqc

type ResultCallback = Callable[[int, ClaimResult], object]


def prove(
    *sources: Any,
    show: Any = None,
    assume: Any = None,
    ints: Any = None,
    reals: Any = None,
    sequences: Any = None,
    random: Mapping[str, str] | str | Iterable[str] | None = None,
    eventually: Any = None,
    latex: bool = False,
    expect: str | None = None,
    include: str | Path | Iterable[str | Path] | None = None,
    only: str | Iterable[str] | None = None,
    timeout: NumberInput | None = None,
    jobs: int | None = None,
    cross_check: bool = False,
    coq: bool = False,
    out: str | Path | None = None,
    baseline: str | Path | None = None,
    update_baseline: bool = False,
    on_result: ResultCallback | None = None,
) -> Proofs:
    """Decide claim files, catalogues, and inequalities given as text or as sympy expressions.

    `assume`, the declarations from `ints` to `eventually`, `expect` and `include` (definitions) go
    with the inequalities.
    With `latex`, the inequalities and assumptions are LaTeX. A `.tex` file needs no keyword.
    `timeout` is wall seconds for each claim; by default, budgets count work and not time.
    With `cross_check`, z3 looks for a point that contradicts each certificate.
    With `coq`, Coq checks the export of each claim, and a claim that it rejects fails.
    The evidence already in `out` is replayed, and only the other claims are searched.
    `on_result(index, result)` is called as each verdict arrives.

    >>> prove("p^k <= 1", assume=["0 < p < 1", "k >= 0"], reals="p", ints="k").verdict
    'proved'
    """
    start = time.monotonic()
    limits = ResourceLimits(timeout, jobs, read_flag(cross_check, "cross_check"))
    if read_flag(coq, "coq"):
        require_coqc()
    options = InlineClaimOptions(
        assume, ints, reals, expect, include, sequences, random, eventually, latex
    )
    files = load_sources((x for source in sources for x in to_list(source)), to_list(show), options)
    selected_ids = read_strings(only, "only")
    located = select_claims(files, selected_ids)
    if out is not None or baseline is not None:
        require_distinct_ids(located)
    recorded = read_baseline(baseline, read_flag(update_baseline, "update_baseline"))

    def decide_claims(directory: Path | None) -> Proofs:
        proofs, _ = decide_located(located, limits, directory, on_result=on_result)
        proofs = diagnose_failures(proofs, limits)
        proofs = add_coq_verdicts(proofs, limits.jobs) if coq else proofs
        return compare_with_baseline(proofs, recorded, not selected_ids) if recorded else proofs

    if out is None:
        return decide_claims(None)
    with open_output_directory(out, REPORT_FILES) as output:
        stage_inline_claims(files, output)
        command = format_command(
            ["prove", *(format_source_argument(file, output.path) for file in files)],
            only=selected_ids,
            timeout=None if timeout is None else normalize_number(timeout),
            jobs=limits.jobs,
            cross_check=cross_check,
            coq=coq,
            baseline=baseline,
            update_baseline=update_baseline,
            out=out,
        )
        report = Report(decide_claims(output.path), command, time.monotonic() - start)
        stage_report(report, files, output, limits.jobs)
    return report.proofs


def format_command(arguments: Sequence[str], **flags: object) -> str:
    """Return the command line with these flags. A list repeats its flag, and True is a switch."""
    words = ["evocert", *arguments]
    for name, values in flags.items():
        flag = "--" + name.replace("_", "-")
        for value in to_list(values):
            if isinstance(value, bool):
                words += [flag] * value
            else:
                words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    return shlex.join(words)


def decide_located(
    located: Sequence[LocatedClaim],
    limits: ResourceLimits,
    output_directory: Path | None = None,
    other_jobs: Sequence[Job] = (),
    on_result: ResultCallback | None = None,
) -> tuple[Proofs, list[Any]]:
    """Return the claims' results, and those of `other_jobs`, which share the cores with them."""
    offset = len(other_jobs)
    results: list[Any] = [None] * (offset + len(located))
    claims = [claim for _, claim in located]
    lemmas, latest = [], dict[str, Claim]()
    for claim in claims:
        lemmas.append({use.id: latest[use.id] for use in claim.uses if use.id in latest})
        latest[claim.id] = claim
    arrivals = iter_decisions(claims, limits, output_directory, other_jobs, get_decider)
    with show_progress("Proving", len(results)) as advance, closing(arrivals):
        for item_index, result in arrivals:
            if (index := item_index - offset) >= 0:
                (file, claim), is_saved = located[index], output_directory is not None
                result = ClaimResult(claim, result, file, lemmas[index], is_saved)
                if on_result:
                    on_result(index, result)
            results[item_index] = result
            advance()
    return Proofs(tuple(results[offset:])), results[:offset]
