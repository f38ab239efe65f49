"""Run an experiment from Toussaint, "Self-adaptive exploration in evolutionary search" (2001),
with its checks and a control that must fail. With no name, list the experiments and their flags.

examples:
  evocert experiment
  evocert experiment population --target ABCABCABCABC --size 50 --out reports/mine
  evocert experiment all --out reports/reproduce
"""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections import defaultdict

from checks.support.terminal import print_result
from checks.toussaint import experiment
from checks.toussaint.paper import load_experiments
from checks.toussaint.settings import get_declared_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help=", ".join([*load_experiments(), "all"])
    )
    parser.add_argument("--out", metavar="DIR", help="write the page, the figure and the CSV here")
    group = parser.add_argument_group("settings, with their defaults")
    for flag, meanings in _flags().items():
        uses = (f"{meaning} ({', '.join(defaults)})" for meaning, defaults in meanings.items())
        group.add_argument(f"--{flag}", default=SUPPRESS, help="; ".join(uses))


def run(args: Namespace) -> int:
    settings = {flag: getattr(args, flag) for flag in _flags() if flag in args}
    result = experiment(
        args.name, args.out, seed=args.seed, jobs=args.jobs, scheduler=args.scheduler, **settings
    )
    if args.name is None:
        return print_result(result, args.json)
    if args.out is None:
        return print_result(
            result, args.json, "{}\nAdd --out DIR for the figure and the data.".format
        )
    page = f"{args.out}/{'index' if args.name == 'all' else args.name}.html"
    return print_result(result, args.json, lambda result: f"{result}\nWrote {page}")


def _flags() -> dict[str, dict[str, list[str]]]:
    """For each flag and each meaning that it has, the experiments' defaults."""
    flags: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, entry in load_experiments().items():
        for flag, setting in get_declared_settings(entry.settings).items():
            flags[flag][setting.reader.help].append(f"{name}: {setting.default}")
    return flags
