"""Picks the command, and turns each way of failing into a message and an exit status."""

import gc
import os
import re
import signal
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
lazy from concurrent.futures import BrokenExecutor
lazy from importlib.metadata import version

from evocert.cli.commands import COMMANDS
lazy from checks.support.terminal import escape_control_characters
lazy from evocert.cli.options import add_shared_flags
lazy from proofs.checker.errors import InputError
lazy from proofs.portfolio.decision import InconsistencyError

_DESCRIPTION = "Prove, refute and cross-check the bounds in papers on evolutionary algorithms."
_EPILOG = """examples:
  evocert verify
  evocert prove --show "(1 - 1/n)^(n-1) >= 1/e" --assume "n >= 2" --int n

exit status: 0 all is as expected, 1 a verdict or a check is not, 2 bad input"""
_INTERRUPTED, _CLOSED_PIPE = 130, 141  # what a shell reports for SIGINT and SIGPIPE
_OBJECTS_PER_COLLECTION = 100_000


def build_parser(command: str | None) -> ArgumentParser:
    """The parser, with the flags of this one command."""
    parser = ArgumentParser(
        prog="evocert",
        description=_DESCRIPTION,
        epilog=_EPILOG,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for name, (summary, shared) in COMMANDS.items():
        subparser = commands.add_parser(
            name,
            help=summary,
            formatter_class=RawDescriptionHelpFormatter,
            conflict_handler="resolve",
            allow_abbrev=False,
        )
        if name == command:
            module = import_module(f"evocert.cli.commands.{name}")
            subparser.description = module.__doc__
            add_shared_flags(subparser, ("json", *shared))
            module.add_arguments(subparser)
            subparser.set_defaults(run_command=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if sys.stdout is None or sys.stdout.closed:
        return _report_failure(
            "error: standard output is closed. Redirect it to /dev/null instead."
        )
    try:
        status = _dispatch_command(arguments)
        sys.stdout.flush()
    except SystemExit:  # from argparse: skip the clauses below, whose names load modules
        raise
    except KeyboardInterrupt:
        return _report_failure("interrupted", _INTERRUPTED)
    except BrokenPipeError:
        _discard_output()
        return _CLOSED_PIPE
    except OSError as error:
        _discard_output()
        location = f"{error.filename}: " if error.filename else ""
        return _report_failure(f"error: {location}{error.strerror or error}")
    except MemoryError:
        return _report_failure("error: out of memory. Ask for a smaller problem, or fewer --jobs.")
    except InputError as error:
        return _report_failure(f"error: {error}")
    except InconsistencyError as error:
        message = f"INTERNAL ERROR, trust no verdict of this run and report it: {error}"
        return _report_failure(message, 1)
    except BrokenExecutor:
        return _report_failure("error: a worker process died. If memory ran out, use fewer --jobs.")
    return status


def run_program() -> int:
    """`main` for a whole process: a request to terminate cleans up as Ctrl-C does."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115 - open until exit
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Loading libraries makes many objects that live to the end, where they need no collecting.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    status = main()
    gc.freeze()
    return status


def _dispatch_command(arguments: list[str]) -> int:
    parser = build_parser(arguments[0] if arguments else None)
    # With no space in it, argparse would take the condition -1<x<1 for a flag.
    args = parser.parse_args([re.sub("^(?=-[^-].*[<>=≤≥≠])", " ", word) for word in arguments])
    if args.version:
        print(f"evocert {version('evocert')}")
        return 0
    if args.command is None:
        parser.print_help(sys.stderr)
        return 2
    status: int = args.run_command(args)
    return status


def _report_failure(message: str, status: int = 2) -> int:
    print(f"evocert: {escape_control_characters(message)}", file=sys.stderr)
    return status


def _discard_output() -> None:
    """Python flushes standard output once more at exit, which must not fail a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
