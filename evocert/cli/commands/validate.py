"""Test the hitting times of your own program against a model's exact distribution and its claims.

The exit status is 1 for a rejection, which a correct program meets at most once in 1,000 times.

example:
  evocert validate standard-models --model onemax --set n=30 --data runs.csv --plot fit.svg
"""

from argparse import ArgumentParser, Namespace

from checks.support.terminal import print_result
from evocert.cli.model_options import add_model_flags
from evocert.cli.options import parse_integer_flag
from proofs.checker.errors import InputError
lazy from checks.runtime.run_views import format_validation
lazy from checks.runtime.settings import parse_settings
lazy from checks.runtime.validation import validate


def add_arguments(parser: ArgumentParser) -> None:
    add_model_flags(parser)
    add = parser.add_argument
    add(
        "--data",
        required=True,
        metavar="PATH",
        help="a CSV file with a `generations` column, empty for a censored run, or an IOHprofiler "
        "directory",
    )
    add(
        "--budget",
        type=parse_integer_flag,
        metavar="G",
        help="where the censored runs were stopped",
    )
    add("--false-alarm-rate", default="1/1000", metavar="RATE", help="at most the default, 1/1000")
    add("--plot", metavar="FILE", help="draw both distributions, as .svg, .png or .pdf")


def run(args: Namespace) -> int:
    if args.file is None:
        raise InputError("give the FILE that declares the model, such as standard-models.")
    names = ("model", "data", "budget", "false_alarm_rate", "plot")
    options = {name: getattr(args, name) for name in names}
    result = validate(args.file, set=parse_settings(args.set), **options)
    return print_result(result, args.json, format_validation)
