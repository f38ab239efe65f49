"""Replay the certificates and witnesses that `prove --out` or `verify` wrote, against the
claims as they stand now. There is no search and no solver.

example:
  evocert check diochnos-2021 reports
"""

from argparse import ArgumentParser, Namespace

from checks.claims.check import check
from checks.support.terminal import print_result


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a claim file or a catalogue")
    parser.add_argument("directory", metavar="DIR", help="the directory that holds certificates/")


def run(args: Namespace) -> int:
    return print_result(check(args.file, args.directory), args.json)
