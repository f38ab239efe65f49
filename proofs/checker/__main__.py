"""Replays certificates with nothing installed: python3 -S -m proofs.checker FILE DIR"""

import argparse
import sys
from pathlib import Path

from proofs.checker.certificate import check_directory, format_summary
from proofs.checker.errors import InputError
from proofs.checker.loader import load


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -S -m proofs.checker", description=__doc__)
    parser.add_argument("file", help="a claim file, or a catalogue's name")
    parser.add_argument("dir", help="the directory that `prove --out` or `verify` wrote")
    parser.add_argument(
        "--catalogues",
        type=Path,
        default=Path(__file__).parents[2] / "checks" / "catalogue",
        help="the directory of the catalogues (default: that of this checkout)",
    )
    args = parser.parse_args()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        outcomes = check_directory(load(args.file, args.catalogues), args.dir, args.catalogues)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    for line in format_summary(outcomes):
        print(line if line.isprintable() else repr(line))
    return 0 if all(outcome.ok for outcome in outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
