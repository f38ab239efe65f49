"""The flags that `bounds`, `exact` and `run` share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection, Iterable
from typing import Any

from checks.diochnos.evolution.parameters import ALGORITHMS, Options
from evocert.cli.options import parse_integer_flag, parse_positive_flag, parse_rational_flag
from evolve.conjunctions.problem import ESTIMATES
from proofs.checker.errors import InputError

_REQUIRED = ("n", "p", "eps", "target_size")
TOLERANCE_HELP = "in place of the certified one: a number, or a formula in n, p, eps and q"


def add_setup_flags(parser: ArgumentParser, target: bool = True, is_required: bool = True) -> None:
    add = parser.add_argument_group("a conjunction, as in Diochnos (2021)").add_argument
    add("--n", type=parse_positive_flag, required=is_required, help="number of variables")
    add(
        "--p",
        required=is_required,
        help="probability that a variable is true, such as 1/3 or 'sqrt(2)-1'",
    )
    add("--eps", type=parse_rational_flag, required=is_required, help="the goal is Perf > 1 - eps")
    add(
        "--delta",
        type=parse_rational_flag,
        help="allowed probability of failure (default: 1/20)",
    )
    if target:
        add(
            "--target-size",
            type=parse_integer_flag,
            required=is_required,
            metavar="S",
            help="variables in the target",
        )
        add(
            "--start",
            type=parse_start_counts,
            metavar="M,R",
            help="good and bad variables in the first hypothesis (default: 0,0)",
        )
    add = parser.add_argument_group("its algorithm").add_argument
    add(
        "--algorithm",
        choices=ALGORITHMS,
        help="2 (default) and 3 are the paper's; all-p is this project's result, not refereed",
    )
    add(
        "--alpha",
        type=parse_rational_flag,
        metavar="A",
        help="the least p that Algorithm 3 must serve",
    )
    add("--tolerance", metavar="T", help=TOLERANCE_HELP)
    add(
        "--samples",
        type=parse_positive_flag,
        metavar="R",
        help="in place of the certified sample size",
    )
    add(
        "--budget",
        type=parse_integer_flag,
        metavar="G",
        help="generations, in place of the certified number",
    )
    add("--mutation-rate", type=parse_rational_flag, metavar="RATE", help="in place of 1/n")
    add("--catalogue", metavar="FILE", help="take the definitions from this claim file")


def add_estimate_flags(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--estimates",
        choices=ESTIMATES,
        help=f"Perf from samples, without error, or off by t/2 at worst (default: {default})",
    )


def get_setup_keywords(args: Namespace) -> dict[str, Any]:
    """The flags that were given. The API has the defaults."""
    names = (*_REQUIRED, "start", "estimates", *Options.__annotations__)
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def has_model_file(args: Namespace, shared_flags: Collection[str] = ()) -> bool:
    """Tell the two forms of a command apart, and refuse a mixture or an incomplete one."""
    given = get_setup_keywords(args)
    if args.file is not None:
        if unused := [name for name in given if name not in shared_flags]:
            raise InputError(
                f"a model has no use for {format_flags(unused)}. Give its parameters with --set, "
                "as in --set n=100."
            )
        return True
    if args.model is not None or args.set:
        raise InputError("--model and --set need a FILE, such as standard-models.")
    if missing := [name for name in _REQUIRED if name not in given and name in args]:
        raise InputError(f"give {format_flags(missing)}, or else a FILE and --model.")
    return False


def format_flags(names: Iterable[str]) -> str:
    return ", ".join("--" + name.replace("_", "-") for name in names)


def parse_start_counts(text: str) -> tuple[int, int]:
    if text.count(",") != 1:
        raise ArgumentTypeError(f"`{text}` is not two counts, of good and bad variables, as in 1,2")
    good, bad = map(parse_integer_flag, text.split(","))
    return good, bad
