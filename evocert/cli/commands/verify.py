"""Certify Diochnos (2021) three ways: prove its inequalities for all parameter values, check
them on every truth table for small n, and compare real runs with its bounds.

examples:
  evocert verify --baseline reports/baseline.json
  evocert verify --catalogue my-edited-copy.toml --out what-if
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from checks.support.terminal import print_result
from evocert.cli.options import add_baseline, add_coq, add_only
from evocert.verification.verify import PARTS, verify


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", default="reports", metavar="DIR", help="where the report goes (default: reports)"
    )
    add_baseline(parser)
    parser.add_argument("--catalogue", metavar="FILE", help="an edited copy of diochnos-2021")
    parser.add_argument(
        "--section", action="append", choices=PARTS, help="run just this part; may be repeated"
    )
    add_only(parser)
    add_coq(parser)


def run(args: Namespace) -> int:
    report = verify(
        args.out,
        args.baseline,
        args.update_baseline,
        catalogue=args.catalogue,
        sections=args.section,
        only=args.only,
        jobs=args.jobs,
        coq=args.coq,
    )
    return print_result(
        report, args.json, lambda _: f"{report} Open {Path(args.out, 'index.html')}"
    )
