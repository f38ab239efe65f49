"""What an enumeration finds."""

from dataclasses import dataclass

from checks.diochnos.evolution.enclosures import fields_to_json
from checks.support.serialization import Check, Json, to_jsonable
from evolve.conjunctions.algebraic import Real


@dataclass(frozen=True)
class Gap:
    """The least value that a lemma's left side takes at frontier q, beside the lemma's bound.

    `better` and `worse` attain it on `target`. Lemmas 1 and 2 bound one Perf, and have no `worse`.
    A gap that is not `stated` tries a lemma at a p for which nobody claims it.
    """

    lemma: str
    claim: str
    q: int
    bound: Real
    smallest: Real
    holds: bool
    stated: bool
    target: str
    better: str
    worse: str | None

    @property
    def tight(self) -> bool:
        return self.smallest == self.bound

    def to_json(self) -> Json:
        return fields_to_json(vars(self)) | {"tight": self.tight}


@dataclass(frozen=True)
class Enumeration:
    """All pairs for one n and one p.

    `violations` counts the pairs that contradict eq. (6), the targets that contradict the levels
    or Theorem 3, and the stated gaps that fall short. `covered` says if the paper treats this p.
    """

    n: int
    p: Real
    p_text: str
    covered: bool
    pairs: int
    violations: int
    checks: tuple[Check, ...]
    gaps: tuple[Gap, ...]

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    def to_json(self) -> Json:
        fields = {name: value for name, value in vars(self).items() if name != "p_text"}
        return {"ok": self.ok} | fields_to_json(fields) | {"p": self.p_text}


@dataclass(frozen=True)
class Enumerations:
    """The enumerations that `verify` makes."""

    cases: tuple[Enumeration, ...]

    @property
    def checks(self) -> tuple[Check, ...]:
        """One for each case, which names what failed in it."""
        return tuple(
            Check(
                f"truth tables at n = {case.n}, p = {case.p_text}",
                case.ok,
                case.violations,
                "; ".join(f"{c.name}: {c.detail}" for c in case.checks if not c.ok)
                or f"violations in {case.pairs:,} pairs",
            )
            for case in self.cases
        )

    @property
    def ok(self) -> bool:
        return all(case.ok for case in self.cases)

    def to_json(self) -> Json:
        return {
            "ok": self.ok,
            "pairs": sum(case.pairs for case in self.cases),
            "violations": sum(case.violations for case in self.cases),
            "checks": to_jsonable(self.checks),
            "cases": to_jsonable(self.cases),
        }
