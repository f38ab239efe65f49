"""What each tactic of the search is worth: the claims that are lost, or slowed, without it.

Every true claim is searched once with all tactics. Then each tactic is disabled for the claims
whose search it helped. Budgets count work, so the table is the same on any machine.
"""

from argparse import ArgumentParser
from collections.abc import Iterator

from benchmarks.claim_sets import load_true_claims
from benchmarks.measure import format_markdown_table
from benchmarks.tactic_statistics import WORK_LIMIT, trace_search
from proofs.checker.claims import Claim
from proofs.search.registry import get_tactics

MAX_LOSSES = 2


def iter_rows(claims: list[Claim]) -> Iterator[tuple[object, ...]]:
    users: dict[str, list[tuple[float, Claim]]] = {tactic.name: [] for tactic in get_tactics()}
    for claim in claims:
        trace = trace_search(claim)
        for name in {x.tactic.name for x, counts in trace.attempts if counts.successes}:
            users[name] += [(trace.work, claim)] if trace.proof else []
    for name, helped in users.items():
        lost_ids, extra_work = [], 0.0
        for work, claim in sorted(helped, key=lambda user: user[0]):
            trace = trace_search(claim, 2 * work + WORK_LIMIT / 4, disabled_tactic=name)
            if trace.proof:
                extra_work += trace.work - work
            else:
                lost_ids.append(claim.id)
            if len(lost_ids) == MAX_LOSSES:
                break
        yield name, len(helped), ", ".join(lost_ids), round(extra_work)


if __name__ == "__main__":
    ArgumentParser(description=__doc__).parse_args()
    header = "Tactic", "Claims helped", "Lost", "Extra work"
    print(format_markdown_table(header, iter_rows(load_true_claims())))
