"""Enclose a model's hitting time from its exact Markov chain, or with no FILE Diochnos's.

examples:
  evocert exact standard-models --model jump --set n=100 --set k=3 --within 10^6 --quantile 0.5
  evocert exact standard-models --model onemax --set n=10..1000 --csv times.csv --plot times.svg
  evocert exact --n 10^9 --p 1/2 --eps 0.01 --target-size 5 --within 10^18
"""

from argparse import ArgumentParser, Namespace

from checks.support.terminal import print_result
from evocert.cli.evolution_options import (
    add_estimate_flags,
    add_setup_flags,
    get_setup_keywords,
    has_model_file,
)
from evocert.cli.model_options import add_model_flags
from proofs.checker.errors import InputError
lazy from checks.diochnos.evolution.hitting import solve_conjunctions
lazy from checks.diochnos.evolution.views import format_exact
lazy from checks.runtime.exact import solve_model
lazy from checks.runtime.exact_views import format_exact_result
lazy from checks.runtime.settings import parse_settings


def add_arguments(parser: ArgumentParser) -> None:
    add_model_flags(parser)
    add_setup_flags(parser, is_required=False)
    add_estimate_flags(parser, default="exact")
    add = parser.add_argument
    add("--within", metavar="N", help="also the probability of reaching the goal by generation N")
    add("--at", metavar="N", help="also the probability of being in the goal in generation N")
    add(
        "--quantile",
        action="append",
        default=[],
        metavar="Q",
        help="also this quantile of a model's time, as 0.5 for the median (repeatable)",
    )
    add("--csv", metavar="FILE", help="write a row for each setting of a model")
    add("--plot", metavar="FILE", help="draw the times over a range, as .svg, .png or .pdf")


def run(args: Namespace) -> int:
    horizons = {"within": args.within, "at": args.at}
    if has_model_file(args):
        options = {"quantiles": args.quantile, "csv": args.csv, "plot": args.plot}
        settings = parse_settings(args.set)
        result = solve_model(args.file, model=args.model, set=settings, **horizons, **options)
        return print_result(result, args.json, format_exact_result)
    if args.quantile or args.csv is not None or args.plot is not None:
        raise InputError("--quantile, --csv and --plot need a FILE with a model.")
    return print_result(
        solve_conjunctions(**horizons, **get_setup_keywords(args)), args.json, format_exact
    )
