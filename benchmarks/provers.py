"""evocert against z3, cvc5 and sympy, on the same claims with the same time limit.

evocert sees no hint, and a claim counts for it only with a certificate or a witness. Each peer runs
in two encodings, each with the full limit. For the SMT solvers the first has their own operators
and the second has recursive powers; both state the basic bounds on exp and log. A peer's answer
counts without evidence, and it need not tell vacuous from true, or undefined from false. Starting
a process and importing are not timed.
"""

import time
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.measure import format_markdown_table
from checks.catalogue import NAMES, load
from proofs.checker.certificate import UNIVERSAL, replay_certificate
from proofs.checker.claims import Claim
from proofs.portfolio import process_pool
from proofs.portfolio.batch import decide_all

OPEN_CLAIMS = Path(__file__).parents[1] / "tests" / "data" / "open.toml"
PEERS = ("z3", "cvc5", "sympy")


class Score(NamedTuple):
    outcome: str  # right, wrong or unknown
    seconds: float


class Row(NamedTuple):
    tool: str
    decided: int
    true: int
    false: int
    wrong: int
    median: str


def score_evocert(claims: Sequence[Claim], seconds: float) -> list[Score]:
    decisions = decide_all([replace(x, witness=None, expect="proved") for x in claims], seconds)
    return [
        Score(
            _classify_answer(x.verdict if x.evidence != "solver" else "unknown", claim.expect),
            x.seconds,
        )
        for claim, x in zip(claims, decisions, strict=True)
    ]


def score_peer(module: str, encoding: str, claims: Sequence[Claim], seconds: float) -> list[Score]:
    scores = [Score("unknown", seconds)] * len(claims)
    for i, result in process_pool.run_jobs(
        [_make_job(module, claim, encoding, seconds) for claim in claims]
    ):
        if not isinstance(result, process_pool.JobFailure):
            expected = "true" if claims[i].expect in UNIVERSAL else "false"
            scores[i] = Score(_classify_answer(result[0], expected), result[1])
    return scores


def _make_job(module: str, claim: Claim, encoding: str, seconds: float) -> process_pool.Job:
    return process_pool.Job(
        f"{module}:decide_claim", lambda _: (claim, encoding, seconds), seconds=seconds
    )


def _classify_answer(answer: str, expected: str) -> str:
    return "unknown" if answer == "unknown" else "right" if answer == expected else "wrong"


def format_comparison(claims: Sequence[Claim], seconds: float, peers: Iterable[str]) -> str:
    scores, rows, first_encoding_rows = score_evocert(claims, seconds), list[Row](), list[Row]()
    missed = [claim.id for claim, x in zip(claims, scores, strict=True) if x.outcome != "right"]
    for peer in peers:
        module = f"benchmarks.peers.with_{peer}"
        own = [
            _make_row(f"{peer}, {encoding}", claims, score_peer(module, encoding, claims, seconds))
            for encoding in import_module(module).ENCODINGS
        ]
        rows, first_encoding_rows = [*rows, *own], [*first_encoding_rows, own[0]]
    evocert_row = _make_row("evocert", claims, scores)
    first, best = (
        evocert_row.decided / max([1, *(x.decided for x in some)])
        for some in (first_encoding_rows, rows)
    )
    header = "Tool", "Decided", "True", "False", "Wrong", "Median s, if decided"
    table = format_markdown_table(header, [evocert_row, *rows])
    ratios = (
        f" It decides {first:.2f} times as many as the best peer in its first encoding, and"
        f" {best:.2f} times as many as the best in any."
    )
    return (
        f"{table}\n\nOf {len(claims)} claims at {seconds:g} s each, evocert misses"
        f" {', '.join(missed) or 'none'}. Its median is {median(x.seconds for x in scores):.3f} s."
        f"{ratios if rows else ''}"
    )


def _make_row(name: str, claims: Sequence[Claim], scores: list[Score]) -> Row:
    right = [(claim, x) for claim, x in zip(claims, scores, strict=True) if x.outcome == "right"]
    true = sum(claim.expect in UNIVERSAL for claim, _ in right)
    wrong = sum(x.outcome == "wrong" for x in scores)
    median_seconds = f"{median(x.seconds for _, x in right):.3f}" if right else "-"
    return Row(name, len(right), true, len(right) - true, wrong, median_seconds)


def make_catalogue_row(name: str, max_claims: int | None) -> tuple[object, ...]:
    """The search, on all cores, and then the replay of its certificates, on one."""
    claims = load(name).claims[:max_claims]
    decisions = decide_all([replace(claim, witness=None) for claim in claims])
    lemmas = {claim.id: claim for claim in claims}
    certified = [
        (x, y.certificate) for x, y in zip(claims, decisions, strict=True) if y.certificate
    ]
    start = time.perf_counter()
    for claim, certificate in certified:
        replay_certificate(claim, certificate, lemmas)
    replaying, times = time.perf_counter() - start, [x.seconds for x in decisions]
    figures = f"{median(times):.3f}", f"{sum(times):.1f}", len(certified), f"{replaying:.2f}"
    return name, len(claims), *figures


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="claim files; without any, also the catalogues")
    parser.add_argument("--seconds", type=float, default=2, help="the limit for each claim")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--quick", action="store_true", help="a smoke test")
    args = parser.parse_args()
    max_claims = 3 if args.quick else None
    for source in args.files or [OPEN_CLAIMS]:
        table = format_comparison(load(source).claims[:max_claims], args.seconds, args.peers)
        print(f"{Path(source).name}\n\n{table}\n", flush=True)
    if not args.files:
        header = "Catalogue", "Claims", "Median s", "Total s", "Certificates", "Replay s"
        print(
            format_markdown_table(
                header, (make_catalogue_row(name, max_claims) for name in sorted(NAMES))
            )
        )


if __name__ == "__main__":
    main()
