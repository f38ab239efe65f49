"""The built-in claim files, and what their claims add up to: theorems and errata."""

from collections.abc import Iterable
from pathlib import Path

from checks.catalogue.theorem_data import (
    Erratum,
    Step,
    Theorem,
    errata,
    get_theorem,
    list_toml_files,
    theorems,
)
from proofs.checker import loader
from proofs.checker.claims import ClaimFile
from proofs.checker.parser import Macro

CATALOGUE = Path(__file__).parent
NAMES = tuple(path.stem for path in list_toml_files(CATALOGUE))
ALL_P_LABEL = "This project's result, not refereed"
EXPERIMENT_LABEL = "An experiment on one of the paper's open questions: no theorem covers it."

__all__ = [
    "ALL_P_LABEL",
    "CATALOGUE",
    "EXPERIMENT_LABEL",
    "NAMES",
    "Erratum",
    "Step",
    "Theorem",
    "errata",
    "get_theorem",
    "load",
    "load_declarations",
    "load_definitions",
    "theorems",
]


def load(source: str | Path) -> ClaimFile:
    """Read a claim file, or the built-in catalogue of that name."""
    return loader.load(source, CATALOGUE)


def load_declarations(source: str | Path) -> ClaimFile:
    """Read the definitions and the models of a file or catalogue, and none of its claims."""
    return loader.load_declarations(source, CATALOGUE)


def load_definitions(sources: Iterable[str | Path]) -> dict[str, Macro]:
    """Return the definitions of these files or catalogues, which need have no claim."""
    return loader.load_definitions(sources, CATALOGUE)
