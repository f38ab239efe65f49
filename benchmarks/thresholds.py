"""The time that `evocert explore` takes to find the paper's thresholds, from a cold start."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import format_markdown_table, parse_quick_flag
from benchmarks.timings import measure_process

MAPS = [("lemma-7", 3), *(("longer-is-better", q) for q in range(2, 9))]


def measure_row(claim: str, q: int, directory: Path) -> tuple[str, ...]:
    """The command fails, and this with it, if a region is unknown."""
    command = f"-m evocert explore diochnos-2021 --only {claim} --over p=0..1 --set q={q} --json"
    usage = measure_process(command.split(), directory, "caches")
    ends = [region["to"] for region in json.loads(usage.output)["regions"][:-1]]
    roots = (f"{x['lower'][:11]} (`{x['polynomial']}`)" for x in ends if "^" in x["polynomial"])
    return f"`{claim}`", str(q), "; ".join(roots), f"{usage.wall:.1f}"


def main() -> None:
    with TemporaryDirectory() as directory:
        rows = [
            measure_row(*x, Path(directory))
            for x in (MAPS[:1] if parse_quick_flag(__doc__) else MAPS)
        ]
    print(
        format_markdown_table(
            ("Claim", "q", "Thresholds in p, with minimal polynomials", "Wall, s"), rows
        )
    )


if __name__ == "__main__":
    main()
