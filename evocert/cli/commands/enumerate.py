"""Compute Perf of every hypothesis against every target from truth tables, exactly, and check
eq. (6), the levels, Theorem 3 and the gap of each lemma against it.

example:
  evocert enumerate --n 10 --p 1/3
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from checks.diochnos.enumeration import enumerate_pairs
from checks.diochnos.enumeration.verification import MAX_VARIABLES
from checks.diochnos.enumeration.views import format_enumeration
from checks.support.terminal import print_result
from evocert.cli.options import parse_positive_flag
from proofs.checker.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--n", type=parse_positive_flag, required=True, help=f"variables, at most {MAX_VARIABLES}"
    )
    parser.add_argument(
        "--p",
        required=True,
        help="the probability that a variable is true, such as 1/3 or 'sqrt(2)-1'",
    )
    parser.add_argument(
        "--q",
        type=parse_positive_flag,
        help="the frontier whose gaps are shown (default: 3, or the first that fails); "
        "all are checked, and --json lists all",
    )


def run(args: Namespace) -> int:
    if args.q is not None and args.q > args.n:
        raise InputError("--q is larger than --n. No hypothesis has more than n variables.")
    return print_result(
        enumerate_pairs(args.n, args.p), args.json, partial(format_enumeration, q=args.q)
    )
