"""The tactics, indexed by the kinds of atom that they apply to.

Every module under `proofs.search.tactics` is imported on first use, so a new tactic is a new file.
"""

from collections.abc import Callable, Collection
from enum import Enum, auto
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from typing import NamedTuple

from proofs.checker.polynomial import Poly
from proofs.search import tactics
from proofs.search.context import Context, Goal

type TacticFunction = Callable[[Context, Goal, int], bool]


class Stage(Enum):
    """The form of the goals that a tactic receives, in the order in which they arise."""

    UNSIMPLIFIED = auto()  # before equations are applied and logarithms are split
    UNFACTORED = auto()  # simplified, whether or not it factors
    REDUCIBLE = auto()  # it has several factors, or a denominator
    IRREDUCIBLE = auto()


class Tactic(NamedTuple):
    name: str
    apply: TacticFunction
    atoms: frozenset[str]
    condition: Callable[[Poly], object]
    stage: Stage
    min_depth: int
    depth_cost: int
    is_invertible: bool


_TACTICS: dict[str, Tactic] = {}


def register_tactic(
    *,
    atoms: Collection[str] = (),
    condition: Callable[[Poly], object] = bool,
    stage: Stage = Stage.IRREDUCIBLE,
    min_depth: int = 1,
    depth_cost: int = 0,
    is_invertible: bool = False,
) -> Callable[[TacticFunction], TacticFunction]:
    """Register a function `(ctx, goal, depth) -> bool` as a tactic.

    It is applied to goals of this `stage` that satisfy `condition` and, unless `atoms` is empty,
    contain an atom of one of these kinds. It is applied from `min_depth` on, and receives the
    goal's depth minus `depth_cost`. If it `is_invertible`, its subgoals are simpler and follow from
    the goal, so it runs before the other tactics of its stage and has no work limit.
    """

    def register(function: TacticFunction) -> TacticFunction:
        name = function.__name__
        if name in _TACTICS:
            raise ValueError(f"a tactic named {name} is already registered")
        _TACTICS[name] = Tactic(
            name, function, frozenset(atoms), condition, stage, min_depth, depth_cost, is_invertible
        )
        get_tactics.cache_clear()
        find_tactics.cache_clear()
        return function

    return register


@cache
def get_tactics() -> tuple[Tactic, ...]:
    """All tactics, sorted by name so that the order of imports has no effect."""
    for module in walk_packages(tactics.__path__, f"{tactics.__name__}."):
        import_module(module.name)
    return tuple(_TACTICS[name] for name in sorted(_TACTICS))


@cache
def find_tactics(stage: Stage, atom_kinds: frozenset[str]) -> tuple[Tactic, ...]:
    """The tactics of this stage that apply to a goal with atoms of these kinds."""
    return tuple(
        tactic
        for tactic in get_tactics()
        if tactic.stage is stage and (not tactic.atoms or tactic.atoms & atom_kinds)
    )
