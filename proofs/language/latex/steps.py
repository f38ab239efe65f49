"""A paper as data: its claims, and where each link of each formula stands."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from proofs.checker.claims import ClaimFile


class Step(NamedTuple):
    """A link of a chain, or a whole formula that has no claim."""

    path: Path
    line: int
    latex: str
    claim_id: str = ""  # empty if it is not checked
    reason: str = ""  # why it is not checked
    has_line_id: bool = False  # its id changes when its line moves

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}"


class PaperFormula(NamedTuple):
    is_displayed: bool
    is_marked: bool
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Paper(ClaimFile):
    """Claims that were translated from LaTeX."""

    formulas: tuple[PaperFormula, ...] = ()  # each displayed one, and each marked inline one

    def iter_steps(self) -> Iterator[Step]:
        return (step for formula in self.formulas for step in formula.steps)

    @cached_property
    def steps_by_id(self) -> dict[str, Step]:
        return {step.claim_id: step for step in self.iter_steps() if step.claim_id}

    def get_relative_name(self, step: Step) -> str:
        return step.path.relative_to(self.path.parent).as_posix()
