"""Theorem outlines and errata, read from annotations/NAME.toml for each catalogue NAME."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

_DIRECTORY = Path(__file__).parent
MAIN_CATALOGUE = "diochnos-2021"


@dataclass(frozen=True)
class Step:
    """A step of a proof: the ids of its claims, and the argument that is not machine-checked."""

    title: str
    claims: tuple[str, ...]
    on_paper: str = ""


@dataclass(frozen=True)
class Theorem:
    id: str
    title: str
    statement: str
    steps: tuple[Step, ...]
    label: str
    credit: str = ""
    claim: str = ""  # the id of the claim that states it in full

    @property
    def claims(self) -> tuple[str, ...]:
        ids = (self.claim, *(claim for step in self.steps for claim in step.claims))
        return tuple(filter(None, dict.fromkeys(ids)))

    @property
    def on_paper(self) -> tuple[str, ...]:
        return tuple(step.on_paper for step in self.steps if step.on_paper)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "claims": list(self.claims),
            "on_paper": list(self.on_paper),
            "steps": [asdict(step) | {"claims": list(step.claims)} for step in self.steps],
        }


@dataclass(frozen=True)
class Erratum:
    """A false step. `claim` is refuted, `repairs` are proved, and `extent` says where it fails."""

    claim: str
    where: str
    problem: str
    effect: str
    repair: str
    repairs: tuple[str, ...]
    extent: tuple[str, ...]
    caveat: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"repairs": list(self.repairs), "extent": list(self.extent)}


def list_toml_files(directory: Path) -> list[Path]:
    """Return the files in alphabetical order, but the main catalogue's first."""
    return sorted(directory.glob("*.toml"), key=lambda x: (x.stem != MAIN_CATALOGUE, x.stem))


@cache
def theorems() -> tuple[Theorem, ...]:
    """Return the outline of each theorem of the built-in catalogues."""
    tables = {x["id"]: x for document in _load_documents() for x in document.get("theorem", ())}
    return tuple(_read_theorem(table, tables) for table in tables.values())


def get_theorem(theorem_id: str) -> Theorem:
    return {theorem.id: theorem for theorem in theorems()}[theorem_id]


def errata() -> tuple[Erratum, ...]:
    """Return every step that is false as written."""
    return tuple(
        Erratum(
            **table | {key: tuple(table.get(key, ())) for key in ("repairs", "extent")},
            caveat=document["caveat"],
        )
        for document in _load_documents()
        for table in document.get("erratum", ())
    )


def _load_documents() -> Iterable[dict[str, Any]]:
    paths = list_toml_files(_DIRECTORY / "annotations")
    return (tomllib.loads(path.read_text(encoding="utf-8")) for path in paths)


def _read_theorem(table: Mapping[str, Any], tables: Mapping[str, Any]) -> Theorem:
    def read_step(step: Mapping[str, Any]) -> Step:
        cited = _read_theorem(tables[step["theorem"]], tables).claims if "theorem" in step else ()
        return Step(step["title"], (*cited, *step.get("claims", ())), step.get("on_paper", ""))

    fields = {key: value for key, value in table.items() if key != "step"}
    return Theorem(**fields, steps=tuple(map(read_step, table["step"])))
