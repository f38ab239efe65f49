"""Run a model many times. With no FILE, run Diochnos's algorithm for its certified budget.

examples:
  evocert run standard-models --model jump --set n=100 --set k=3 --runs 10^4 --csv runs.csv
  evocert run --n 200 --p 1/3 --eps 0.01 --target-size 4 --runs 10^5 --csv runs.csv --plot runs.svg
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
from evocert.cli.options import parse_positive_flag
from proofs.checker.errors import InputError
lazy from checks.diochnos.evolution.runs import run_conjunctions
lazy from checks.diochnos.evolution.views import format_runs
lazy from checks.runtime.run_views import format_model_runs
lazy from checks.runtime.runs import run_model
lazy from checks.runtime.settings import parse_settings

_SHARED = ("runs", "seed", "jobs", "scheduler", "csv", "ioh", "plot")


def add_arguments(parser: ArgumentParser) -> None:
    add_model_flags(parser)
    add_setup_flags(parser, is_required=False)
    add_estimate_flags(parser, default="sampled")
    add = parser.add_argument
    add(
        "--runs",
        type=parse_positive_flag,
        default=1000,
        metavar="K",
        help="how many (default: 1000)",
    )
    add("--reference", action="store_true", help="run the model's plain algorithm on bit strings")
    add("--csv", metavar="FILE", help="write a row for each run")
    add("--ioh", metavar="DIR", help="write the first 1,000 runs for IOHprofiler")
    add("--plot", metavar="FILE", help="draw the first runs, as .svg, .png or .pdf")


def run(args: Namespace) -> int:
    shared = {name: getattr(args, name) for name in _SHARED}
    if has_model_file(args, shared_flags=("budget",)):
        options = {"model": args.model, "budget": args.budget, "reference": args.reference}
        result = run_model(args.file, set=parse_settings(args.set), **options, **shared)
        return print_result(result, args.json, format_model_runs)
    if args.reference:
        raise InputError("--reference needs a FILE with a model.")
    return print_result(
        run_conjunctions(**shared, **get_setup_keywords(args)), args.json, format_runs
    )
