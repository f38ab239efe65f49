"""The shared Coq text of runtime theorems: the process, the proof rules, and presentations."""

from functools import cache
from pathlib import Path

from proofs.export.coq.names import format_comment
from proofs.export.coq.prelude import Theory
from proofs.export.coq.runtime.statement import Presentation

_THEORY_DIRECTORY = Path(__file__).with_name("theory")
_PROOF_FILES = (
    *("Distributions", "Hoeffding", "Drift", "Mutation", "Generation", "Sampling"),
    *("Formulas", "Obligations", "Interpretation", "Steps", "Arguments", "Theorems"),
)
_STATEMENT_IMPORTS = "Import Bool List ListNotations"
PROOF_IMPORTS = f"{_STATEMENT_IMPORTS} Classical_Prop FunctionalExtensionality Analysis Checker"
_UNTRUSTED = format_comment("Nothing in this module needs to be trusted: Coq checks it.")


def format_module(name: str, imports: str, *paths: Path) -> str:
    text = "\n".join(path.read_text("utf-8") for path in paths)
    return f"Module {name}.\n{imports}.\n\n{text}End {name}.\n"


@cache
def _get_runtime_theory() -> Theory:
    process = format_module("Process", _STATEMENT_IMPORTS, _THEORY_DIRECTORY / "Process.v")
    paths = (_THEORY_DIRECTORY / f"{name}.v" for name in _PROOF_FILES)
    proofs = format_module("Runtime", f"{PROOF_IMPORTS} Process", *paths)
    return Theory("RuntimeTheory", f"{process}\n{_UNTRUSTED}\n{proofs}")


def _get_presentation_theory(presentation: Presentation) -> Theory:
    name, paths = presentation.definitions.stem, (presentation.definitions, presentation.proofs)
    definitions = format_module(name, f"{_STATEMENT_IMPORTS} Process", paths[0])
    proofs = format_module(paths[1].stem, f"{PROOF_IMPORTS} Process Runtime {name}", paths[1])
    return Theory(f"{name}Theory", f"{definitions}\n{_UNTRUSTED}\n{proofs}")


def list_runtime_theories(presentation: Presentation | None) -> tuple[Theory, ...]:
    extra = [_get_presentation_theory(presentation)] if presentation else []
    return _get_runtime_theory(), *extra
