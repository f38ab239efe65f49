"""The arguments that name a model and its parameters."""

from argparse import ArgumentParser


def add_model_flags(parser: ArgumentParser) -> None:
    """Add `file`, `model` and `set`, which `checks.runtime.settings.parse_settings` reads."""
    add = parser.add_argument_group("a model").add_argument
    add("file", nargs="?", metavar="FILE", help="a claim file, or a catalogue: standard-models")
    add("--model", metavar="NAME", help="the [model.NAME] table")
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a parameter, or a state variable of the initial string (repeatable)",
    )
