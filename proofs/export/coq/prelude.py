"""The text that precedes a certificate: the vocabulary, the checker, and library proofs."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from proofs.checker.library import LIBRARY_PREFIX, load_lemma
from proofs.export.coq.names import format_comment
from proofs.export.coq.statement import format_universal_statement

IMPORTS = """Require Import BinNat Znat Factorial Reals Lra Lia.
Require Bool List QArith Qreals Qround Machin.
Require Classical_Prop ClassicalDedekindReals FunctionalExtensionality.
Open Scope R_scope.
Set Warnings "-notation-overridden".
"""
_THEORY_DIRECTORY = Path(__file__).with_name("theory")
_MODULE_IMPORTS = """Import Bool List ListNotations QArith Qreals Qround.
Import Classical_Prop FunctionalExtensionality.
Open Scope R_scope.
"""
# The files whose definitions and lemmas take the claim's sequences as an implicit argument.
_SECTION_FILES = "Terms Polynomial Normal Calculus Signs Meaning Value Truth Axioms Rules"


class Theory(NamedTuple):
    """Coq text that several exports share. In a project it is the file `name`.v."""

    name: str
    text: str


def _read_theory(names: str) -> str:
    return "\n".join((_THEORY_DIRECTORY / f"{name}.v").read_text("utf-8") for name in names.split())


@cache
def format_prelude() -> str:
    """Return the part that every file shares."""
    parts = [
        IMPORTS,
        _read_theory("Vocabulary"),
        format_comment("Nothing from here to the theorem needs to be trusted: Coq checks it."),
        f"Module Analysis.\n{_MODULE_IMPORTS}",
        _read_theory("Analysis Limits"),
        f"End Analysis.\n\nModule Checker.\n{_MODULE_IMPORTS}Import Analysis.\n",
        _read_theory("Expressions"),
        "Section Interpretation.\nContext {interpretation : sequences}.\n",
        _read_theory(_SECTION_FILES),
        "End Interpretation.\n",
        _read_theory("Claims"),
        "End Checker.\n",
    ]
    return "\n".join(parts)


def get_library_theorem_name(lemma_id: str) -> str:
    return lemma_id.removeprefix(LIBRARY_PREFIX).replace("-", "_")


def format_library(paths: Iterable[Path]) -> str:
    """Return the proofs in `paths`, with the statement in each `Lemma an_id : STATEMENT`."""

    def state_lemma(match: re.Match[str]) -> str:
        claim = load_lemma(LIBRARY_PREFIX + match[1].replace("_", "-")).claim
        return f"Lemma {match[1]} :\n  {format_universal_statement(claim)}"

    text = "\n".join(path.read_text("utf-8") for path in dict.fromkeys(paths))
    text = re.sub(r"Lemma (\w+) : STATEMENT", state_lemma, text)
    return (
        text and f"Module Library.\nImport Classical_Prop Analysis Reading.\n\n{text}End Library.\n"
    )
