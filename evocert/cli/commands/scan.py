"""List each displayed relation of a paper, say which can be read, and propose the comments.

examples:
  evocert scan paper.tex
  evocert scan paper.tex --write
"""

from argparse import ArgumentParser, Namespace

from checks.support.terminal import print_result
lazy from checks.claims.scan import scan


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paper", metavar="FILE", help="the paper's main .tex file")
    parser.add_argument("--write", action="store_true", help="add the comments to the paper")


def run(args: Namespace) -> int:
    return print_result(scan(args.paper, write=args.write), args.json)
