"""Exports as a Coq project, in which the shared theory is compiled once."""

from collections.abc import Iterable, Sequence

from proofs.export.coq import Export
from proofs.export.coq.prelude import IMPORTS, Theory, format_library, format_prelude

LOGICAL_NAME = "Evocert"
_MAKEFILE = """\
# `make -j` checks every theorem and prints its axioms. `make clean` removes what that builds.
all clean: CoqMakefile
\t$(MAKE) -f CoqMakefile $@

CoqMakefile: _CoqProject
\tcoq_makefile -f _CoqProject -o CoqMakefile

.PHONY: all clean
"""


def format_requirements(names: Iterable[str]) -> str:
    """Return the first lines of a file that follows the shared files with these names."""
    return IMPORTS + "".join(f"From {LOGICAL_NAME} Require Import {name}.\n" for name in names)


def list_required_names(export: Export) -> list[str]:
    library = ["LibraryTheory"] if export.library_paths else []
    return ["Prelude", *library, *(theory.name for theory in export.theories)]


def list_shared_files(exports: Sequence[Export]) -> list[Theory]:
    """Return the files that `exports` require, each after those that it requires."""
    files = {"Prelude": format_prelude()}
    if library := format_library(path for export in exports for path in export.library_paths):
        files["LibraryTheory"] = format_requirements(["Prelude"]) + library
    for export in exports:
        names = ["Prelude"]
        for name, text in export.theories:
            files.setdefault(name, format_requirements(names) + text)
            names.append(name)
    return [Theory(name, text) for name, text in files.items()]


def format_project_file(export: Export) -> str | None:
    return export.format_file(format_requirements(list_required_names(export)))


def format_build_files(exports: Sequence[Export]) -> dict[str, str]:
    """Return every file of the project but those of the claims, by name."""
    files = {f"{name}.v": text for name, text in list_shared_files(exports)}
    sources = [*files, *(export.file_name for export in exports if export.body)]
    project = "\n".join([f"-Q . {LOGICAL_NAME}", *sources, ""])
    return {**files, "_CoqProject": project, "Makefile": _MAKEFILE}
