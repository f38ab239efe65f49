"""A model and its parameter values, as the commands and the API receive them."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from checks.catalogue import load_declarations
from checks.support.serialization import Json
from evolve.algorithms.instance import Instance
from proofs.checker.claims import ClaimFile
from proofs.checker.documents import prefix_errors
from proofs.checker.errors import InputError
from proofs.checker.lexer import NAME
from proofs.checker.models import Model, get_model
from proofs.language.printer import format_expr

type Source = ClaimFile | str | Path


def load_model(file: Source, name: str | None) -> Model:
    """Return a model of a claim file or catalogue. The name may be left out if it has only one."""
    if not isinstance(file, ClaimFile | str | Path):
        raise InputError(f"the file must be a path or a catalogue's name, not {file!r}.")
    models = (file if isinstance(file, ClaimFile) else load_declarations(file)).models
    with prefix_errors(format_source(file)):
        if name is None and len(models) != 1:
            choices = f"one of: {', '.join(models)}" if models else "a [model.NAME] table"
            raise InputError(f"give --model, naming {choices}.")
        return get_model(models, next(iter(models)) if name is None else str(name))


def format_source(file: Source) -> str:
    return str(file.path if isinstance(file, ClaimFile) else file)


def setting_to_json(instance: Instance, start: Mapping[str, int]) -> Json:
    parameters = {name: format_expr(value) for name, value in instance.parameters.items()}
    return {"model": instance.model.name, "parameters": parameters, "start": dict(start)}


def format_setting(instance: Instance, start: Mapping[str, int]) -> str:
    counts = ", ".join(f"{name} = {count}" for name, count in start.items())
    return f"{instance.model.name}: {instance.format_point()}, from {counts or 'a random string'}"


def parse_settings(assignments: Iterable[str]) -> dict[str, str]:
    """Read the values of `--set`.

    >>> parse_settings(["n=10,20,50", "k = min(n, 3), x=0"])
    {'n': '10,20,50', 'k': 'min(n, 3)', 'x': '0'}
    """
    settings: dict[str, str] = {}
    for text in assignments:
        for assignment in re.split(rf"[,;\s]\s*(?={NAME}\s*=(?!=))", text.strip()):
            name, _, value = map(str.strip, assignment.partition("="))
            if not (name and value):
                raise InputError(f"--set {assignment}: write NAME=VALUE, as in --set n=100.")
            if settings.setdefault(name, value) != value:
                raise InputError(f"--set gives `{name}` two values: {settings[name]} and {value}.")
    return settings
