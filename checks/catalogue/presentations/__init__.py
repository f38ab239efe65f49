"""How the Coq export states theorems on the catalogues' models, in the terms of their sources."""

import tomllib
from functools import cache
from pathlib import Path

from checks.catalogue import load_declarations
from proofs.export.coq.runtime.statement import Presentation

_DIRECTORY = Path(__file__).parent


@cache
def load_presentations() -> tuple[Presentation, ...]:
    """Each file is named after a catalogue, and each of its tables after a model there."""
    return tuple(
        Presentation(
            model=load_declarations(path.stem).models[name],
            definitions=_DIRECTORY / table.pop("definitions"),
            proofs=_DIRECTORY / table.pop("proofs"),
            **table,
        )
        for path in sorted(_DIRECTORY.glob("*.toml"))
        for name, table in tomllib.loads(path.read_text("utf-8")).items()
    )
