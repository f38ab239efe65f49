"""Map where a claim holds and where it fails, as one or two of its variables range.

--over p=A..B replaces the assumptions that mention only p by A < p < B; for an `int`, by
A <= p <= B. The other variables stay universally quantified, unless --set fixes them.
The exit status is 1 if a region is unknown.

examples:
  evocert explore diochnos-2021 --only lemma-7 --over p=0..1/2 --set q=3
  evocert explore diochnos-2021 --only longer-is-better --over p=0..1 --over q=2..5 --plot map.svg
  evocert explore diochnos-2021 --only lemma-8 --constant 4/3 --over c=0..10
  evocert explore --show "2^n >= n^2" --int n --over n=0..inf
"""

from argparse import ArgumentParser, Namespace

from checks.regions.runner import DEFAULT_BANDS, explore
from checks.support.terminal import print_result
from evocert.cli.options import (
    add_inline_claim,
    add_timeout,
    get_inline_claim_options,
    parse_positive_flag,
)

_OPTIONS = ("over", "fixed", "only", "constant", "bands", "timeout", "jobs", "out", "plot")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="a claim file or a catalogue")
    add("--only", metavar="ID", help="the claim, where the file has more than one")
    add(
        "--over",
        action="append",
        required=True,
        metavar="X=A..B",
        help="a variable and its range, whose ends may be -inf and inf; twice for a phase map",
    )
    add("--set", action="append", dest="fixed", metavar="X=V", help="fix a variable; repeatable")
    add(
        "--constant",
        metavar="NUMBER",
        help="a number or closed subexpression of the claim, to explore under a new name",
    )
    add("--plot", metavar="FILE", help="draw the map to an .svg, .png or .pdf file")
    add("--out", metavar="DIR", help="keep each region's claims and certificates, for `check`")
    add(
        "--bands",
        type=parse_positive_flag,
        default=DEFAULT_BANDS,
        metavar="N",
        help="rows for a second variable that is real (default: %(default)s)",
    )
    add_timeout(parser, "row of the map")
    add_inline_claim(parser)


def run(args: Namespace) -> int:
    options = {name: getattr(args, name) for name in _OPTIONS}
    return print_result(explore(args.file, **get_inline_claim_options(args), **options), args.json)
