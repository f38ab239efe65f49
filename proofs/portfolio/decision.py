"""What is known of one claim."""

from dataclasses import dataclass
from typing import Any

from proofs.language.points import PointText


@dataclass(frozen=True)
class Attempts:
    """What was tried on a claim that stays `unknown`."""

    stuck: str = ""  # the open subgoal, and the case it belongs to
    points: int = 0
    tightest: PointText | None = None
    reason: str = ""  # a limit that was met, or a crash
    subgoal: str = ""  # `stuck` as a [[claim]] table
    is_budget_exhausted: bool = False  # otherwise the proof search ended before its budget did


@dataclass(frozen=True)
class Decision:
    id: str
    verdict: str
    evidence: str | None = None  # certificate, witness or solver
    # The JSON that the checker replayed. A witness has one too, where the search found it.
    certificate: dict[str, Any] | None = None
    # The admissible example of a proved claim, or the witness, as `format_point` writes it.
    point: dict[str, Any] | None = None
    # At a witness: each side of the failing comparison, and its value.
    values: tuple[tuple[str, str], ...] = ()
    undefined_term: str | None = None
    smt2: str | None = None  # the query behind `solver` evidence
    attempts: Attempts | None = None
    seconds: float = 0.0
    work: int = 0  # the units of work that the search counted
    is_reused: bool = False  # stored evidence was replayed, and there was no search
    is_crash: bool = False  # `unknown` because its worker failed, not because a budget ran out


class InconsistencyError(Exception):
    """A certificate and a confirmed counterexample exist for one claim: evocert has a bug."""
