"""Flags that several commands share, and readers for the numbers that people type."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace, _ArgumentGroup
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

lazy from proofs.numeric.inputs import parse_rational


def parse_rational_flag(text: str) -> Fraction:
    try:
        return parse_rational(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def parse_integer_flag(text: str, minimum: int = 0) -> int:
    number = parse_rational_flag(text)
    if number.denominator != 1 or number < minimum:
        raise ArgumentTypeError(f"`{text}` is not an integer of at least {minimum}")
    return int(number)


def parse_positive_flag(text: str) -> int:
    return parse_integer_flag(text, minimum=1)


_SHARED: dict[str, dict[str, Any]] = {
    "json": {"action": "store_true", "help": "print one JSON document and nothing else"},
    "seed": {
        "type": parse_integer_flag,
        "default": 0,
        "help": "fixes every random result (default: 0)",
    },
    "jobs": {
        "type": parse_positive_flag,
        "metavar": "N",
        "help": "processes to use (default: all cores)",
    },
    "scheduler": {"metavar": "ADDRESS", "help": "send the work to this dask scheduler"},
}


def add_shared_flags(parser: ArgumentParser, names: Sequence[str]) -> None:
    """A script may pass --seed and --jobs to any command. Only those that use them list them."""
    for name in dict.fromkeys([*names, "seed", "jobs"]):
        hidden: dict[str, Any] = {} if name in names else {"help": SUPPRESS}
        parser.add_argument(f"--{name}", **_SHARED[name] | hidden)


def add_only(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--only", action="append", metavar="ID", help="just this claim; may be repeated"
    )


def add_timeout(parser: ArgumentParser, each: str = "claim", default: int | None = None) -> None:
    parser.add_argument(
        "--timeout",
        type=lambda text: text if text == "none" else parse_rational_flag(text),
        default=default,
        metavar="S",
        help=f"wall seconds for each {each}, or `none` for a budget of work that gives the same "
        f"verdicts on every machine (default: {default or 'none'})",
    )


def add_inline_claim(parser: ArgumentParser) -> _ArgumentGroup:
    group = parser.add_argument_group("a claim with no file (each flag may be repeated)")
    for flag, metavar, meaning in (
        ("--show", "CONDITION", "what is claimed"),
        ("--assume", "CONDITION", "an assumption"),
        ("--real", "NAMES", "real variables, as in p or p,eps"),
        ("--int", "NAMES", "integer variables"),
        ("--sequence", "NAMES", "real sequences, used as a[i]"),
        ("--random", "NAME=DISTRIBUTION", 'a random variable, as in "X=Binomial(n, p)"'),
        ("--include", "FILE", "use the definitions of this file or catalogue"),
    ):
        group.add_argument(flag, action="append", metavar=metavar, help=meaning)
    group.add_argument("--eventually", metavar="NAME", help="claim it only for all large NAME")
    group.add_argument("--latex", action="store_true", help="--show and --assume are LaTeX")
    return group


def get_inline_claim_options(args: Namespace) -> dict[str, Any]:
    """The flags of `add_inline_claim`, as the API names them."""
    same = {
        name: getattr(args, name)
        for name in ("show", "assume", "include", "random", "eventually", "latex")
    }
    return {**same, "ints": args.int, "reals": args.real, "sequences": args.sequence}


def add_coq(parser: ArgumentParser) -> None:
    parser.add_argument("--coq", action="store_true", help="have Coq check each certificate too")


def add_baseline(parser: ArgumentParser) -> None:
    parser.add_argument("--baseline", metavar="FILE", help="fail where the run differs from this")
    parser.add_argument(
        "--update-baseline", action="store_true", help="record this run as the baseline"
    )
