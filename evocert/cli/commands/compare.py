"""Compare the swapping algorithm with the (1+1) EA on one target, by their exact mean times.

--offspring, --self-adjusting and a list for --p are experiments on the paper's open questions.
--fitness runs Algorithm 1 on a standard function instead, against its exact mean.

examples:
  evocert compare --n 100 --p 1/3 --eps 1/100 --target-size 4 --precision bounded unbounded
  evocert compare --n 100 --p 1/2 --eps 1/10 --target-size 4 --offspring 8 --self-adjusting 8
  evocert compare --n 8 --p 0.9:2,0.2:6 --eps 1/2 --target-size 3 --runs 50
  evocert compare --fitness leadingones --n 30
"""

from argparse import ArgumentParser, Namespace

from checks.diochnos.studies.comparison import PRECISIONS, compare
from checks.diochnos.studies.optimisation import FUNCTIONS, optimise
from checks.diochnos.studies.views import format_comparison, format_optimisation
from checks.support.terminal import print_result
from evocert.cli.evolution_options import TOLERANCE_HELP, format_flags, parse_start_counts
from evocert.cli.options import parse_integer_flag, parse_positive_flag, parse_rational_flag
from proofs.checker.errors import InputError

_NEEDED = ("p", "eps", "target_size")
_OPTIONAL = ("start", "offspring", "self_adjusting", "precision", "tolerance", "samples")
_FITNESS_RUNS = 50


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--n", type=parse_positive_flag, required=True, help="the number of variables")
    add("--p", help="one p, or a list with one per variable, where 0.9:3 means three of 0.9")
    add("--eps", type=parse_rational_flag, help="the goal is Perf > 1 - eps")
    add(
        "--target-size",
        type=parse_integer_flag,
        metavar="S",
        help="the target is the first S variables",
    )
    add(
        "--start",
        type=parse_start_counts,
        metavar="M,R",
        help="good and bad variables at the start",
    )
    add("--tolerance", metavar="T", help=TOLERANCE_HELP)
    add("--precision", nargs="+", choices=PRECISIONS, help="unbounded is tolerance 0")
    add("--offspring", nargs="+", type=parse_positive_flag, metavar="L", help="add the (1+L) EA")
    add(
        "--self-adjusting",
        nargs="+",
        type=parse_positive_flag,
        metavar="L",
        help="add it with two rates",
    )
    add("--fitness", type=str.lower, choices=FUNCTIONS, help="run Algorithm 1 on this function")
    add("--runs", type=parse_integer_flag, metavar="K", help="make K runs on bit strings too")
    add(
        "--samples",
        type=parse_positive_flag,
        metavar="R",
        help="draws per estimate (default: exact Perf)",
    )
    add(
        "--generations",
        type=parse_integer_flag,
        metavar="T",
        help="give up a run after T generations",
    )


def run(args: Namespace) -> int:
    given = {name: getattr(args, name) for name in (*_NEEDED, *_OPTIONAL)}
    given = {name: value for name, value in given.items() if value is not None}
    shared = {name: getattr(args, name) for name in ("generations", "seed", "jobs", "scheduler")}
    if args.fitness:
        if given:
            raise InputError(f"--fitness has no use for {format_flags(given)}. Leave one out.")
        runs = _FITNESS_RUNS if args.runs is None else args.runs
        return print_result(
            optimise(args.fitness, args.n, runs=runs, **shared), args.json, format_optimisation
        )
    if missing := [name for name in _NEEDED if name not in given]:
        raise InputError(f"give {format_flags(missing)}, or else --fitness.")
    return print_result(
        compare(args.n, runs=args.runs, **given, **shared), args.json, format_comparison
    )
