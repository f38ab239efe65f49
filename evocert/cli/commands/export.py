"""Write one file for each claim.

  coq          a proof that coqc checks on its own
  coq-project  the same proofs with a makefile, so that their shared theory is compiled once
  smt2         an SMT-LIB problem for any solver: `unsat` means that there is no counterexample
  latex        the statement and its verdict; evocert-claims.tex gathers them all

examples:
  evocert export coq diochnos-2021 --only lemma-9 --out coq
  evocert export latex claims.toml --out tex
  evocert export smt2 --show "x^2 >= 2*x - 1" --real x --out problems
"""

from argparse import ArgumentParser, Namespace

from checks.claims.export import FORMATS, export
from checks.support.terminal import print_result
from evocert.cli.options import add_inline_claim, add_only, add_timeout, get_inline_claim_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("format", choices=FORMATS)
    parser.add_argument("file", nargs="?", metavar="FILE", help="a claim file or a catalogue")
    parser.add_argument("--out", required=True, metavar="DIR", help="where the files go")
    add_only(parser)
    add_timeout(parser)
    add_inline_claim(parser)


def run(args: Namespace) -> int:
    options = {name: getattr(args, name) for name in ("out", "only", "timeout", "jobs")}
    return print_result(
        export(args.format, args.file, **options, **get_inline_claim_options(args)), args.json
    )
