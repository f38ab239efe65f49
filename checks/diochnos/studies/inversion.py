"""Where "longer is better" (Lemmas 3, 7 and 8) first fails for a given p."""

from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction

from checks.diochnos.evolution.enclosures import fields_to_json
from checks.diochnos.evolution.reals import make_function_of_p
from checks.support.serialization import Json
from evolve.conjunctions.algebraic import Real
from proofs.checker.claims import ClaimFile
from proofs.checker.errors import InputError

MAX_SIZE = 2_000
MAX_FRONTIER = 300


@dataclass(frozen=True)
class Hypothesis:
    """The first `good` variables of a target of `target_size`, and the first `bad` after it."""

    good: int
    bad: int
    target_size: int
    perf: Real

    def __str__(self) -> str:
        """
        >>> print(Hypothesis(5, 2, 9, Fraction(0)))
        x1 & ... & x5 & x10 & x11
        """
        return (
            " & ".join(
                _format_variable_range(1, self.good)
                + _format_variable_range(self.target_size + 1, self.bad)
            )
            or "true"
        )

    def to_json(self) -> Json:
        return fields_to_json(vars(self)) | {"conjunction": str(self)}


def _format_variable_range(first: int, count: int) -> list[str]:
    if count > 4:
        return [f"x{first}", "...", f"x{first + count - 1}"]
    return [f"x{first + i}" for i in range(count)]


@dataclass(frozen=True)
class Inversion:
    """Two hypotheses in H<1/2 of which the longer is no better, at the least frontier q."""

    q: int
    target: Hypothesis
    longer: Hypothesis
    shorter: Hypothesis


def find_min_missing(p: Real) -> int:
    """The least u with p^u < 1/2, where H<1/2 begins."""
    if 2 * p**MAX_SIZE >= 1:
        raise InputError(f"p is too near 1: p^{MAX_SIZE:,} must be below 1/2, which is the limit.")
    return bisect_left(range(MAX_SIZE), True, key=lambda u: 2 * p**u < 1)


def find_first_inversion(catalogue: ClaimFile, p: Real) -> Inversion | None:
    """None for p in (0, 1/3] and p = 1/2, where the lemmas hold for every q.

    Only one pair has to be tried at each q: q bad variables against q - 1 good ones at the edge of
    H<1/2. The claims longer-is-better-below-* and longer-fails-* show that it fails first.
    """
    if p <= Fraction(1, 3) or p == Fraction(1, 2):
        return None
    min_missing = find_min_missing(p)

    def create_hypothesis(m: int, r: int, size: int) -> Hypothesis:
        return Hypothesis(
            m, r, size, make_function_of_p(catalogue, f"perf(p, {m}, {r}, {size - m})")(p)
        )

    for q in range(2, MAX_FRONTIER + 1):
        size = q - 1 + min_missing
        longer, shorter = create_hypothesis(0, q, size), create_hypothesis(q - 1, 0, size)
        if longer.perf <= shorter.perf:
            return Inversion(q, create_hypothesis(size, 0, size), longer, shorter)
    raise InputError(
        f"p is so near the paper's range that no q up to the limit of {MAX_FRONTIER:,} fails."
    )
