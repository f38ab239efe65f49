"""Records how often each tactic succeeds and how much work it takes, on the project's claims.

The scheduler orders and limits its attempts by these counts. Work is counted, so the result is the
same on any machine. After `--write`, a second run measures the new order.
"""

import json
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from operator import add
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.claim_sets import load_true_claims
from benchmarks.measure import format_markdown_table
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.polynomial import clear_caches
from proofs.search import scheduler
from proofs.search.agenda import Attempt
from proofs.search.budget import Budget, SetupLimitError
from proofs.search.case_tree import Proof, find_proof
from proofs.search.context import Context, Goal
from proofs.search.registry import get_tactics
from proofs.search.statistics import STATISTICS_PATH, Counts, get_work_scale, load_counts, make_keys

WORK_LIMIT = 150_000


class Trace(NamedTuple):
    proof: Proof | None
    work: float
    attempts: list[tuple[Attempt, Counts]]


def trace_search(claim: Claim, work_limit: float = WORK_LIMIT, disabled_tactic: str = "") -> Trace:
    """Search for a proof of `claim`, and record each attempt of a tactic."""
    attempts, budget, proof = [], Budget(), None
    run_attempt = scheduler.run_attempt

    def run_and_record(ctx: Context, goal: Goal, attempt: Attempt) -> bool:
        start = budget.work
        try:
            return attempt.tactic.name != disabled_tactic and run_attempt(ctx, goal, attempt)
        finally:
            work = (budget.work - start + 1) / get_work_scale(goal.poly)
            is_proved = ctx.table.has_signs(goal.poly, goal.signs)
            attempts.append((attempt, Counts(int(is_proved), work, work * is_proved)))

    clear_caches()
    with (
        patch.object(scheduler, "run_attempt", run_and_record),
        suppress(CertificateError, SetupLimitError),
    ):
        proof = budget.run_with_limit(work_limit, find_proof, claim, budget)
    return Trace(proof, budget.work, attempts)


def record_counts(claims: Iterable[Claim]) -> dict[str, Counts]:
    """Searches that find no proof are left out: no order would have helped them."""
    totals = defaultdict[str, Counts](Counts)
    for trace in map(trace_search, claims):
        for attempt, counts in trace.attempts if trace.proof else ():
            for key in make_keys(attempt.tactic.name, attempt.depth, attempt.goal_class):
                totals[key] = Counts(*map(add, totals[key], counts, strict=True))
    return totals


def write_counts(counts: dict[str, Counts]) -> None:
    """Previous counts keep half their weight, or all of it if the attempt is now deferred."""
    previous, lines = load_counts(), []
    names = {tactic.name for tactic in get_tactics()}
    for key in sorted(counts.keys() | previous.keys()):
        row = list(previous.get(key, Counts()))
        if key in counts:
            row = [round(new + old / 2) for new, old in zip(counts[key], row, strict=True)]
        if key.split()[0] in names and (row[0] or row[1] >= 100):
            lines.append(f"{json.dumps(key)}: {row}")
    STATISTICS_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help=f"replace {STATISTICS_PATH.name}")
    parser.add_argument("--quick", action="store_true", help="a smoke test")
    args = parser.parse_args()
    counts = record_counts(load_true_claims()[: 3 if args.quick else None])
    rows = [(*key.split(), x.successes, round(x.work)) for key, x in sorted(counts.items())]
    print(
        format_markdown_table(
            ("Tactic", "Depth", "Successes", "Work"), (x for x in rows if len(x) == 4)
        )
    )
    if args.write:
        write_counts(counts)


if __name__ == "__main__":
    main()
