"""Compare the truth tables with eq. (6), the levels, Theorem 3 and the lemmas."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, pairwise

from checks.catalogue import load
from checks.diochnos.enumeration.gaps import HALF, THIRD, evaluate_formula, find_smallest_gaps
from checks.diochnos.enumeration.results import Enumeration, Enumerations, Gap
from checks.diochnos.enumeration.truth_tables import (
    TargetClass,
    compute_satisfying_weights,
    format_conjunction,
    get_unit_probability,
    group_pairs,
)
from checks.diochnos.evolution.enclosures import real_to_json
from checks.diochnos.evolution.reals import format_probability, read_algebraic
from checks.support.serialization import Check
from checks.support.terminal import format_brief
from evolve.conjunctions.algebraic import Real
from proofs.checker.claims import ClaimFile
from proofs.checker.errors import InputError
from proofs.checker.parser import parse
from proofs.numeric.inputs import NumberInput, read_integer

MAX_VARIABLES = 14
MAX_DIGITS = 400
_VERIFIED_N = 10
# Both ends and the inside of (0, 1/3], then 1/2, and then two values that the paper leaves open.
_VERIFIED_P = ("1/100", "1/4", "333/1000", "1/3", "1/2", "2/5", "3/4")

# How many cases contradict a statement, and one of them.
type _Violations = Iterator[tuple[int, str]]


def enumerate_pairs(n: int, p: NumberInput, catalogue: ClaimFile | None = None) -> Enumeration:
    """Compute Perf of all 2^n hypotheses against all 2^n targets, and check the paper on them.

    >>> result = enumerate_pairs(4, "1/3")
    >>> result.pairs, result.violations
    (256, 0)
    """
    n, (p_expr, probability) = read_integer(n, "n", minimum=1), read_algebraic(p, "p")
    _require_limits(n, probability)
    catalogue = catalogue or load("diochnos-2021")
    target_classes = group_pairs(compute_satisfying_weights(n, probability))
    gaps = tuple(find_smallest_gaps(catalogue, n, probability, target_classes))
    covered = probability <= THIRD or probability == HALF
    checks = [
        _summarize_violations(
            "Eq. (6)",
            _find_formula_violations(catalogue, n, probability, target_classes),
            "agrees on every pair",
        ),
        _summarize_violations(
            "Levels",
            _find_level_violations(probability, covered, target_classes),
            "a higher level always performs better",
        ),
        _summarize_violations(
            "Theorem 3",
            _find_theorem_3_violations(n, target_classes),
            "names the best hypotheses, for every q",
        ),
    ]
    for name, rows in groupby((gap for gap in gaps if gap.stated), lambda gap: gap.lemma):
        checks.append(
            _summarize_violations(
                name, _find_gap_violations(list(rows)), "the bound holds for every q"
            )
        )
    pairs = sum(
        target_class.count * group.count
        for target_class in target_classes
        for group in target_class.groups
    )
    violations = sum(check.value for check in checks)
    return Enumeration(
        n, probability, format_probability(p_expr), covered, pairs, violations, tuple(checks), gaps
    )


def verify_enumeration(catalogue: ClaimFile) -> Enumerations:
    return Enumerations(tuple(enumerate_pairs(_VERIFIED_N, p, catalogue) for p in _VERIFIED_P))


def _require_limits(n: int, p: Real) -> None:
    if n > MAX_VARIABLES:
        raise InputError(
            f"n is past the limit of {MAX_VARIABLES} for enumeration, which visits 4^n pairs. "
            "The lemmas are proved for all n by `evocert prove diochnos-2021`."
        )
    if not 0 < p < 1:
        raise InputError("p is a probability: give a number strictly between 0 and 1.")
    if isinstance(p, Fraction) and p.denominator > 10**MAX_DIGITS:
        raise InputError(f"the denominator of p is past the limit of 10^{MAX_DIGITS}. Round p.")


def _summarize_violations(name: str, violations: _Violations, success_detail: str) -> Check:
    found = list(violations)
    return Check(
        name, not found, sum(c for c, _ in found), found[0][1] if found else success_detail
    )


def _format_real(value: Real) -> str:
    return format_brief(real_to_json(value))


def _find_formula_violations(
    catalogue: ClaimFile, n: int, p: Real, target_classes: Sequence[TargetClass]
) -> _Violations:
    perf = parse("perf(p, m, r, u)", ("p", "m", "r", "u"), catalogue.macros)
    for target_class in target_classes:
        for h in target_class.groups:
            claimed, actual = (
                evaluate_formula(perf, p, m=h.good, r=h.bad, u=h.missing),
                h.perf * get_unit_probability(n, p),
            )
            if claimed != actual:
                yield (
                    target_class.count * h.count,
                    f"h = {format_conjunction(h.example)}, "
                    f"c = {format_conjunction(target_class.target)}: the truth table gives "
                    f"{_format_real(actual)}, the formula {_format_real(claimed)}",
                )


def _find_level_violations(
    p: Real, covered: bool, target_classes: Sequence[TargetClass]
) -> _Violations:
    """Levels are ordered for every p. In the paper's range they also follow from u alone."""
    by_missing = {0: 1, 1: 0} if p == HALF else {0: 1}
    for target_class in target_classes:
        levels = [[h.perf for h in target_class.groups if h.level == level] for level in (-1, 0, 1)]
        ordered = all(max(low) < min(high) for low, high in pairwise(filter(None, levels)))
        matches_missing_count = all(
            h.level == by_missing.get(h.missing, -1) for h in target_class.groups
        )
        if not ordered or (covered and not matches_missing_count):
            yield (
                target_class.count,
                f"the levels are mixed for c = {format_conjunction(target_class.target)}",
            )


def _find_theorem_3_violations(n: int, target_classes: Sequence[TargetClass]) -> _Violations:
    for target_class in target_classes:
        for q in range(n + 1):
            within = [h for h in target_class.groups if h.size <= q]
            max_perf = max(h.perf for h in within)
            if any(
                (h.perf == max_perf) != (h.size == h.good == min(q, target_class.size))
                for h in within
            ):
                yield (
                    target_class.count,
                    f"it fails for c = {format_conjunction(target_class.target)} at q = {q}",
                )
                break


def _find_gap_violations(gaps: Sequence[Gap]) -> _Violations:
    for gap in gaps:
        if not gap.holds:
            yield (
                1,
                f"claim {gap.claim} at q = {gap.q}: the value is {_format_real(gap.smallest)} on "
                f"c = {gap.target}, and the bound is {_format_real(gap.bound)}",
            )
