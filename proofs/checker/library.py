"""The statements of the lemma library in proofs/library, and where the evidence of each is."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from proofs.checker.claims import Claim, read_claim
from proofs.checker.documents import DocumentSet, Table, prefix_errors, read_document
from proofs.checker.errors import InputError
from proofs.checker.parser import Macro
from proofs.checker.signatures import CERTIFICATE_FUNCTIONS

LIBRARY_DIRECTORY = Path(__file__).parents[1] / "library"
LIBRARY_PREFIX = "library:"
# The values of All and AllReal depend on definedness, which instantiating a sequence changes.
_FUNCTIONS = {name: x for name, x in CERTIFICATE_FUNCTIONS.items() if not name.startswith("All")}


class Lemma(NamedTuple):
    claim: Claim  # its id starts with LIBRARY_PREFIX
    name: str  # the usual name, for explanations
    coq_files: tuple[Path, ...]  # if not empty, the last one proves it, and it has no certificate
    certificate_path: Path

    @property
    def has_evidence(self) -> bool:
        return bool(self.coq_files) or self.certificate_path.exists()


@cache
def read_lemma_tables() -> dict[str, tuple[Table, dict[str, Macro]]]:
    """Return the table and the definitions of each lemma, by its id with LIBRARY_PREFIX."""
    tables = {}
    for path in sorted(LIBRARY_DIRECTORY.glob("*.toml")):
        with prefix_errors(str(path)):
            documents = DocumentSet(path, document := read_document(path))
            macros = documents.collect_macros(documents.root)
            for table in document.get("claim", []):
                if (lemma_id := LIBRARY_PREFIX + table["id"]) in tables:
                    raise InputError(f'the id "{table["id"]}" is repeated in the library.')
                tables[lemma_id] = table, macros
    return tables


def is_library_lemma(lemma_id: str) -> bool:
    return lemma_id.startswith(LIBRARY_PREFIX) and lemma_id in read_lemma_tables()


@cache
def load_lemma(lemma_id: str) -> Lemma:
    """Return the statement of a lemma. `rules.verify_lemma` checks its evidence."""
    table, macros = read_lemma_tables()[lemma_id]
    keys = {key: value for key, value in table.items() if key not in ("name", "coq")}
    claim = read_claim(keys, macros, library_functions=_FUNCTIONS)
    uses = tuple(use._replace(id=LIBRARY_PREFIX + use.id) for use in claim.uses)
    return Lemma(
        replace(claim, id=lemma_id, uses=(), library_uses=uses),
        table["name"],
        tuple(LIBRARY_DIRECTORY / "coq" / name for name in table.get("coq", [])),
        LIBRARY_DIRECTORY / "certificates" / f"{claim.id}.json",
    )


def iter_lemmas() -> Iterator[Lemma]:
    """Yield the lemmas that a certificate may cite: those with a certificate or a Coq proof."""
    return (lemma for lemma in map(load_lemma, read_lemma_tables()) if lemma.has_evidence)
