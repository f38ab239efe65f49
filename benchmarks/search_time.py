"""The CPU time of this checkout's search against another checkout's, claim by claim.

Each checkout runs in its own process, and they take turns, so that load affects both alike. No
stored certificate and no witness hint is used. Imports are not timed. The totals cover the claims
that both decide with a certificate or a witness. The claim files are the other checkout's, which
may be as old as the first release.
"""

import json
import os
import subprocess
import sys
import tomllib
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.measure import format_markdown_table

ROOT = Path(__file__).parents[1]
FILE_PATTERNS = (
    *(f"checks/catalogue/{name}.toml" for name in ("diochnos-2021", "all-p", "fitness-levels")),
    *(f"tests/data/{name}.toml" for name in ("open", "sums", "traps")),
    "benchmarks/claims/*.toml",
)
# Reads [path, id, timeout] from each line, and prints the CPU seconds, or null if undecided.
WORKER = """
import dataclasses, functools, json, os, sys, time
if os.path.isdir("proofs/portfolio"):
    from checks.catalogue import load
    from proofs.portfolio.decide import decide_claim
else:
    from proofs.checker.claims import load
    from proofs.decide import decide as decide_claim
load_claims = functools.cache(lambda path: {claim.id: claim for claim in load(path).claims})
for line in sys.stdin:
    path, claim_id, timeout = json.loads(line)
    claims = load_claims(path)
    claim = dataclasses.replace(claims[claim_id], witness=None)
    lemmas = {use.id: claims[use.id] for use in claim.uses if use.id in claims}
    start = time.process_time()
    decision = decide_claim(claim, timeout, None, lemmas)
    seconds = time.process_time() - start
    is_decided = decision.verdict == claim.expect and decision.evidence != "solver"
    print(json.dumps(seconds if is_decided else None), flush=True)
"""

type Timer = Callable[[Path, str], float | None]


@contextmanager
def start_worker(checkout: Path, timeout: float) -> Iterator[Timer]:
    with subprocess.Popen(
        [sys.executable, "-c", WORKER],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def time_claim(path: Path, claim_id: str) -> float | None:
            print(json.dumps([str(path), claim_id, timeout]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield time_claim


def read_claim_ids(path: Path) -> list[str]:
    tables = tomllib.loads(path.read_text(encoding="utf-8"))["claim"]
    return [table["id"] for table in tables if "model" not in table]


def make_row(name: str, times: list[tuple[float | None, float | None]]) -> tuple[object, ...]:
    shared = [(current, reference) for current, reference in times if current and reference]
    current_total, reference_total = (sum(pair[i] for pair in shared) for i in (0, 1))
    return (
        name,
        len(times),
        *(sum(pair[i] is not None for pair in times) for i in (0, 1)),
        f"{current_total:.1f}",
        f"{reference_total:.1f}",
        f"{current_total / reference_total:.2f}" if shared else "-",
        f"{median(current / reference for current, reference in shared):.2f}" if shared else "-",
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, nargs="?", default=ROOT, help="default: this one")
    parser.add_argument("files", type=Path, nargs="*", help="further claim files")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each claim")
    parser.add_argument("--stride", type=int, default=1, help="time every n-th claim")
    parser.add_argument("--quick", action="store_true", help="a smoke test")
    args = parser.parse_args()
    other = args.checkout.resolve()
    paths = [path for pattern in FILE_PATTERNS for path in sorted(other.glob(pattern))]
    paths = paths[:1] if args.quick else [*paths, *(path.resolve() for path in args.files)]
    rows, all_times = [], []
    with (
        start_worker(ROOT, args.timeout) as current,
        start_worker(other, args.timeout) as reference,
    ):
        for timer in (current, reference):
            for claim_id in read_claim_ids(paths[0])[:3]:
                timer(paths[0], claim_id)
        for path in paths:
            claim_ids = read_claim_ids(path)[: 3 if args.quick else None : args.stride]
            times = [(current(path, x), reference(path, x)) for x in claim_ids]
            for claim_id, (current_time, reference_time) in zip(claim_ids, times, strict=True):
                if reference_time and not current_time:
                    print(f"only the other checkout decides {path.stem}: {claim_id}", flush=True)
            rows.append(make_row(path.stem, times))
            all_times += times
    header = "File", "Claims", "Decided", "By other", "CPU s", "Other", "Ratio", "Median ratio"
    print(format_markdown_table(header, [*rows, make_row("total", all_times)]))


if __name__ == "__main__":
    main()
