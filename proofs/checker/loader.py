"""Claim files: their claims, and the lemma that each entry of `use` names."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from proofs.checker.claims import Claim, ClaimFile, IncludedLemma, Use, read_claim
from proofs.checker.documents import (
    CLAIM_KEYS,
    DocumentSet,
    Table,
    prefix_errors,
    read_document,
    read_list,
    read_table,
    resolve_path,
)
from proofs.checker.errors import InputError
from proofs.checker.library import LIBRARY_PREFIX, is_library_lemma, load_lemma
from proofs.checker.models import Model, read_models
from proofs.checker.parser import Macro


def load(source: str | Path, catalogues: Path | None = None) -> ClaimFile:
    """Read a claim file, or the catalogue of that name in the directory `catalogues`."""
    path = resolve_path(str(source), Path(), catalogues)
    with prefix_errors(str(source)):
        document = read_document(path, catalogues)
        documents = DocumentSet(path, document, catalogues)
        macros, models = documents.collect_macros(documents.root), read_models(documents)
        tables = document.get("claim", [])
        if not isinstance(tables, list) or not (tables or models):
            raise InputError("there is no claim. Start each with [[claim]], then `id` and `show`.")
        resolver = _UseResolver(documents, models)
        claims: dict[str, Claim] = {}
        for number, table in enumerate(tables, 1):
            with prefix_errors(f"claim number {number}"):
                if "id" not in read_table(table):
                    read_table(table, CLAIM_KEYS)
                    raise InputError('it has no `id`. Add one, as in id = "lemma-1".')
            claim = read_claim(table, macros, models)
            if claim.id in claims:
                raise InputError(f'the id "{claim.id}" is repeated. Give each claim its own.')
            claims[claim.id] = resolver.resolve_uses(claim, documents.root, number - 1)
    lemmas = tuple(resolver.included_lemmas)
    return ClaimFile(path, macros, tuple(claims.values()), models, lemmas)


def load_definitions(
    sources: Iterable[str | Path], catalogues: Path | None = None
) -> dict[str, Macro]:
    """Return the definitions of these files or catalogues, which need have no claim."""
    documents = DocumentSet(Path("-"), {"include": list(map(str, sources))}, catalogues)
    return documents.collect_macros(documents.root)


def load_declarations(source: str | Path, catalogues: Path | None = None) -> ClaimFile:
    """Read the definitions and the models of a file or catalogue, and none of its claims."""
    path = resolve_path(str(source), Path(), catalogues)
    with prefix_errors(str(source)):
        documents = DocumentSet(path, read_document(path, catalogues), catalogues)
        return ClaimFile(path, documents.collect_macros(documents.root), (), read_models(documents))


class _UseResolver:
    """Finds each lemma among the earlier claims, then in included files, then in the library."""

    def __init__(self, documents: DocumentSet, models: Mapping[str, Model]):
        self.documents, self.models = documents, models
        self.included_lemmas: list[IncludedLemma] = []
        self._claims: dict[str, tuple[Path, Claim | None]] = {}  # None while its uses are resolved
        self._tables: dict[Path, dict[str, tuple[int, Table]]] = {
            path: {
                str(table.get("id")): (position, table)
                for position, table in reversed(list(enumerate(read_list(document.get("claim")))))
                if isinstance(table, dict)
            }
            for path, document in documents.tables.items()
        }

    def resolve_uses(self, claim: Claim, path: Path, position: int) -> Claim:
        """Return `claim`, which has this `position` in its file, with its `library_uses` apart."""
        self._claims[claim.id] = path, None
        uses, library_uses = list[Use](), list[Use]()
        for use in claim.uses:
            with prefix_errors(f'claim "{claim.id}": use "{use.id}"'):
                library_id = LIBRARY_PREFIX + use.id.removeprefix(LIBRARY_PREFIX)
                if owner := self._find_owner(use.id, path, position):
                    lemma = self._load_claim(use.id, owner)
                    uses.append(use)
                elif is_library_lemma(library_id):
                    lemma = load_lemma(library_id).claim
                    library_uses.append(use._replace(id=library_id))
                else:
                    raise InputError(
                        "no earlier claim, included claim or library lemma has this id."
                    )
                if lemma.model and not claim.model:
                    raise InputError(
                        "it is about a model, so only a claim about a model can use it."
                    )
                read_table(use.at, lemma.variables + lemma.sequences)
        claim = replace(claim, uses=tuple(uses), library_uses=tuple(library_uses))
        self._claims[claim.id] = path, claim
        return claim

    def _find_owner(self, lemma_id: str, path: Path, position: int) -> Path | None:
        if lemma_id in self._tables[path]:
            if self._tables[path][lemma_id][0] >= position:
                raise InputError("no earlier claim has this id. Put the lemma first.")
            return path
        visible = sorted(self.documents.get_visible_paths(path))
        owners = [other for other in visible if lemma_id in self._tables[other]]
        if len(owners) > 1:
            raise InputError(f"{owners[0]} and {owners[1]} both have this id. Rename one.")
        return owners[0] if owners else None

    def _load_claim(self, claim_id: str, path: Path) -> Claim:
        root = self.documents.root
        owner, claim = self._claims.get(claim_id, (path, None))
        if owner != path or (path != root and claim_id in self._tables[root]):
            raise InputError(f'"{claim_id}" of {path} has the id of another claim. Rename one.')
        if claim:
            return claim
        if claim_id in self._claims or path == root:
            raise InputError("the included files use each other's claims in a cycle.")
        pending = [self._read_included_claim(claim_id, path)]
        while pending:  # no recursion, because a chain of lemmas may be long
            file, claim, position = pending[-1]
            with prefix_errors(str(file.path)):
                if unread := self._find_unread_lemma(claim, file.path, position):
                    pending.append(self._read_included_claim(*unread))
                    continue
                claim = self.resolve_uses(claim, file.path, position)
            self.included_lemmas.append((file, claim))
            pending.pop()
        return self.included_lemmas[-1][1]

    def _find_unread_lemma(
        self, claim: Claim, path: Path, position: int
    ) -> tuple[str, Path] | None:
        for use in claim.uses:
            with prefix_errors(f'claim "{claim.id}": use "{use.id}"'):
                owner = self._find_owner(use.id, path, position)
            if (
                owner
                and use.id not in self._claims
                and use.id not in self._tables[self.documents.root]
            ):
                return use.id, owner
        return None

    def _read_included_claim(self, claim_id: str, path: Path) -> tuple[ClaimFile, Claim, int]:
        self._claims[claim_id] = path, None
        position, table = self._tables[path][claim_id]
        with prefix_errors(str(path)):
            file = ClaimFile(path, self.documents.collect_macros(path), (), self.models)
            return file, read_claim(table, file.macros, self.models), position
