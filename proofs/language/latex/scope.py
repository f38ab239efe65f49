"""The names that a formula may use, and how a LaTeX symbol is spelt as a name."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from proofs.checker.parser import Macro
from proofs.checker.syntax import Expr
from proofs.language.latex import spellings
from proofs.language.latex.items import GROUP, NUMBER, WORD, Item, Items
from proofs.language.symbols import GREEK

_GREEK_NAMES = frozendict({letter: name for name, letter in GREEK.items()} | {"eps": "varepsilon"})


class Definition(NamedTuple):
    """`head` stands for `body`. With `parameters`, a bracket with the arguments follows `head`."""

    head: Items
    parameters: tuple[str, ...]
    body: Expr


@dataclass(frozen=True)
class Scope:
    ints: tuple[str, ...] = ()
    reals: tuple[str, ...] = ()
    sequences: tuple[str, ...] = ()
    random_variables: tuple[str, ...] = ()
    is_asymptotic: bool = False
    log_base: Expr | None = None  # of a bare \log; None is e
    definitions: tuple[Definition, ...] = ()  # the first that matches applies
    macros: Mapping[str, Macro] = frozendict()  # of included claim files

    @cached_property
    def _names(self) -> dict[str, str]:
        """A declared name also answers to its typeset form: x1 to x_1, and eps to varepsilon."""
        names = (*self.ints, *self.reals, *self.sequences, *self.random_variables, *self.macros)
        return {_get_typeset_name(name): name for name in names} | {name: name for name in names}

    @property
    def names(self) -> Iterable[str]:
        return self._names.values()

    def find_name(self, name: str) -> str | None:
        return self._names.get(name)


def _get_typeset_name(name: str) -> str:
    parts = re.sub(r"^([^\W\d_]+)([0-9]+)$", r"\1_\2", name).split("_")
    return "_".join(_GREEK_NAMES.get(part, part) for part in parts)


def spell_letter(item: Item) -> str | None:
    r"""Return the name of a letter, a word such as `\mathit{opt}`, or a decorated letter."""
    kind = item.kind
    if kind == WORD:
        return item.text if re.fullmatch(r"[^\W\d]\w*", item.text) else None
    if kind in spellings.LETTERS or (len(kind) == 1 and kind.isalpha()):
        return kind.removeprefix("\\")
    if kind in spellings.DECORATIONS:
        letters = list(map(spell_letter, item.content))
        if letters and all(letters):
            return f"{''.join(map(str, letters))}_{spellings.DECORATIONS[kind]}"
    return None


def spell_subscript(items: Items) -> str | None:
    r"""Return `min` for `\min`, and `i_j` for `i,j`. A subscript with arithmetic has no name."""
    parts: list[str | None] = []
    for item in items:
        if item.kind in ("_", GROUP):
            inner = spell_subscript(item.content)
            parts.append(inner and "_" * (item.kind == "_") + inner)
        elif item.kind in spellings.FUNCTIONS:
            parts.append(item.kind[1:])
        elif item.kind == NUMBER:
            parts.append(item.text if item.text.isdecimal() else None)
        else:
            parts.append("_" if item.kind == "," else spell_letter(item))
    return "".join(map(str, parts)) if parts and all(parts) else None
