"""Show the two hypotheses that break "longer is better" at this p, then search eps and the target
with the exact chain for a run that breaks too: one that is late, loses accuracy, or never has it.

Name --eps and --target-size to examine one setting. Estimates are exact.

examples:
  evocert stress --p 2/5
  evocert stress --p 9/10 --eps 1/2 --target-size 17 --tolerance "4/3*p^(2*q-1)"
"""

from argparse import ArgumentParser, Namespace

from checks.diochnos.evolution.parameters import ALGORITHMS
from checks.diochnos.studies.stress import DEFAULT_DEPTH, DEFAULT_VARIABLES, stress
from checks.diochnos.studies.views import format_stress
from checks.support.terminal import print_result
from evocert.cli.evolution_options import TOLERANCE_HELP
from evocert.cli.options import parse_integer_flag, parse_positive_flag, parse_rational_flag

_OPTIONS = ("n", "eps", "target_size", "depth", "delta", "algorithm", "alpha", "tolerance")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--p", required=True, help="the probability that a variable is true")
    add(
        "--n",
        type=parse_positive_flag,
        default=DEFAULT_VARIABLES,
        help="variables (default: %(default)s)",
    )
    add("--eps", type=parse_rational_flag, help="try this eps only")
    add("--target-size", type=parse_integer_flag, metavar="S", help="try this size of target only")
    add(
        "--depth",
        type=parse_positive_flag,
        default=DEFAULT_DEPTH,
        help="values of eps (default: %(default)s)",
    )
    add(
        "--delta",
        type=parse_rational_flag,
        default="1/20",
        help="sets the budget (default: %(default)s)",
    )
    add("--algorithm", choices=ALGORITHMS, default="2", help="whose q and t (default: %(default)s)")
    add("--alpha", type=parse_rational_flag, help="the parameter of Algorithm 3")
    add("--tolerance", metavar="T", help=TOLERANCE_HELP)


def run(args: Namespace) -> int:
    options = {name: getattr(args, name) for name in (*_OPTIONS, "jobs", "scheduler")}
    return print_result(stress(args.p, **options), args.json, format_stress)
