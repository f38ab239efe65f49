"""The smallest gap that each lemma bounds, for every frontier q up to n.

Which hypotheses a lemma compares is decided here, from the truth tables' own levels. Its bound is
read from its claim in the catalogue.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from checks.catalogue.values import find_claim, get_lower_bound
from checks.diochnos.enumeration.results import Gap
from checks.diochnos.enumeration.truth_tables import (
    HypothesisGroup,
    TargetClass,
    Weight,
    format_conjunction,
    get_unit_probability,
)
from checks.diochnos.evolution.reals import evaluate_at_p
from evolve.conjunctions.algebraic import Real
from proofs.checker.claims import ClaimFile
from proofs.checker.parser import parse
from proofs.checker.syntax import Expr, substitute
from proofs.numeric.evaluate import evaluate_rational

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)

# The least frontier at which a lemma compares two hypotheses, or None if it never does.
type MinFrontier = Callable[[HypothesisGroup, HypothesisGroup], int | None]


@dataclass(frozen=True)
class _Lemma:
    name: str
    claim: str
    min_frontier: MinFrontier
    bound: str = ""  # over the catalogue's definitions; by default, the bound in the claim
    stated: bool = True


def _get_length_frontier(a: HypothesisGroup, b: HypothesisGroup) -> int | None:
    return a.size if a.size > b.size and a.level == b.level == -1 else None


def _make_level_frontier(upper: int, lower: int) -> MinFrontier:
    return lambda a, b: max(a.size, b.size) if a.level == upper and b.level == lower else None


def _make_separation_frontier(extension: int) -> MinFrontier:
    """Any two performances, on a target of at most q + extension variables."""
    return lambda a, b: (
        max(a.size, b.size, a.good + a.missing - extension) if a.perf > b.perf else None
    )


def _list_lemmas(p: Real) -> tuple[_Lemma, ...]:
    if p == HALF:
        return (
            _Lemma("Lemma 3", "lemma-3", _get_length_frontier),
            _Lemma("Lemma 4", "lemma-4", _make_level_frontier(0, -1)),
            _Lemma("Lemma 5", "lemma-5", _make_level_frontier(1, 0)),
            _Lemma("Lemma 6", "lemma-6", _make_level_frontier(1, -1)),
            _Lemma(
                "Theorem 5, 2t",
                "theorem-5-separation",
                _make_separation_frontier(1),
                "2*tol_half(q)",
            ),
        )
    if p > THIRD:
        return (_Lemma("Longer is better", "lemma-7", _get_length_frontier, "0", stated=False),)
    if p == THIRD:
        longer = _Lemma("Lemma 8", "lemma-8", _get_length_frontier)
        separation = _Lemma(
            "Theorem 7, 2t", "theorem-7-separation", _make_separation_frontier(0), "2*tol_third(q)"
        )
    else:
        longer = _Lemma("Lemma 7", "lemma-7", _get_length_frontier)
        separation = _Lemma(
            "Theorem 6, 2t", "theorem-6-separation", _make_separation_frontier(0), "2*tol_low(p, q)"
        )
    return (
        longer,
        _Lemma(f"{longer.name}, sharpened", "lemma-7-sharp", _get_length_frontier),
        _Lemma("Lemma 9", "lemma-9", _make_level_frontier(1, -1)),
        _Lemma("Lemma 9, sharpened", "lemma-9-sharp", _make_level_frontier(1, -1)),
        separation,
    )


def find_smallest_gaps(
    catalogue: ClaimFile, n: int, p: Real, target_classes: Sequence[TargetClass]
) -> Iterator[Gap]:
    yield from _find_accuracy_gaps(catalogue, n, p, target_classes)
    for lemma in _list_lemmas(p):
        for q, (minimum, target, better, worse) in _minimize_by_frontier(
            lemma.min_frontier, n, target_classes
        ):
            if lemma.bound:
                formula = parse(lemma.bound, ("p", "q"), catalogue.macros)
            else:
                formula = get_lower_bound(find_claim(catalogue, lemma.claim))
            smallest, bound = (
                minimum * get_unit_probability(n, p),
                evaluate_formula(formula, p, q=q),
            )
            holds = smallest >= bound if lemma.stated else smallest > bound
            names = (
                format_conjunction(target),
                format_conjunction(better),
                format_conjunction(worse),
            )
            yield Gap(lemma.name, lemma.claim, q, bound, smallest, holds, lemma.stated, *names)


def evaluate_formula(formula: Expr, p: Real, **counts: int) -> Real:
    formula_in_p = substitute(formula, {name: Fraction(count) for name, count in counts.items()})
    return (
        evaluate_rational(formula_in_p, {"p": p})
        if isinstance(p, Fraction)
        else evaluate_at_p(formula_in_p, p)
    )


def _minimize_by_frontier(
    min_frontier: MinFrontier, n: int, target_classes: Sequence[TargetClass]
) -> Iterator[tuple[int, tuple[Weight, int, int, int]]]:
    """For each q: the least difference, its target, and its two hypotheses."""
    minimum: dict[int, tuple[Weight, int, int, int]] = {}
    for target_class in target_classes:
        for a, b in product(target_class.groups, repeat=2):
            frontier = min_frontier(a, b)
            if frontier is not None and (
                frontier not in minimum or a.perf - b.perf < minimum[frontier][0]
            ):
                minimum[frontier] = a.perf - b.perf, target_class.target, a.example, b.example
    for q in range(1, n + 1):
        if candidates := [pair for frontier, pair in minimum.items() if frontier <= q]:
            yield q, min(candidates)


def _find_accuracy_gaps(
    catalogue: ClaimFile, n: int, p: Real, target_classes: Sequence[TargetClass]
) -> Iterator[Gap]:
    """Lemmas 1 and 2, at the least eps that each frontier allows and the least integer theta."""
    min_eps = parse("3*p^q", ("p", "q"))
    for name, claim, covers in (
        ("Lemma 1", "lemma-1", _is_best_approximation),
        ("Lemma 2", "lemma-2", _has_long_target),
    ):
        formula = substitute(get_lower_bound(find_claim(catalogue, claim)), {"eps": min_eps})
        for q in range(1, n + 1):
            candidates = [
                (h.perf, v.target, h.example)
                for v in target_classes
                for h in v.groups
                if covers(h, p, q)
            ]
            if evaluate_formula(min_eps, p, q=q) < 2 and candidates:
                minimum, target, h = min(candidates)
                smallest, bound = (
                    minimum * get_unit_probability(n, p),
                    evaluate_formula(formula, p, q=q),
                )
                names = format_conjunction(target), format_conjunction(h), None
                yield Gap(name, claim, q, bound, smallest, smallest > bound, True, *names)


def _is_best_approximation(h: HypothesisGroup, p: Real, q: int) -> bool:
    return h.good == q and h.bad == 0 and h.missing > 0


def _has_long_target(h: HypothesisGroup, p: Real, q: int) -> bool:
    """|c| > q + theta for some integer theta >= log_(1/p)(2p) means p^(|c| - q) <= 1/2."""
    beyond = h.good + h.missing - q
    return h.size >= q and beyond > 0 and p**beyond <= HALF
