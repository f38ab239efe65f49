"""Verdicts and CPU times of the runtime theorems in claim files."""

import time
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from statistics import median

from checks.catalogue import load
from checks.runtime.decide import decide_theorem
from proofs.checker.claims import Claim

ROOT = Path(__file__).parents[1]
FILES = (ROOT / "tests/data/theorems.toml", *sorted(ROOT.glob("benchmarks/claims/theorems-*.toml")))


def measure_file(path: Path, has_hints: bool) -> None:
    """Without hints, only the models with one state variable lose their phases."""
    proved: dict[str, Claim] = {}
    times, expected_count, wrong_count = [], 0, 0
    for claim in load(path).claims:
        if claim.model is None:
            continue
        if not has_hints and len(claim.model.blocks) == 1:
            claim = replace(claim, phases=())
        lemmas = {use.id: proved[use.id] for use in claim.uses if use.id in proved}
        start = time.process_time()
        verdict = decide_theorem(claim, lemmas=lemmas).verdict
        times.append(time.process_time() - start)
        expected_count += verdict == claim.expect
        wrong_count += verdict not in (claim.expect, "unknown")
        if verdict == "proved":
            proved[claim.id] = claim
        print(f"  {claim.id:32}{verdict:9}{times[-1]:5.1f} s", flush=True)
    print(
        f"{path.name}: {expected_count} of {len(times)} as expected, {wrong_count} wrong; "
        f"median {median(times):.1f} s, longest {max(times):.1f} s"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=FILES)
    parser.add_argument("--no-hints", action="store_true")
    args = parser.parse_args()
    for path in args.files:
        measure_file(path, not args.no_hints)


if __name__ == "__main__":
    main()
