"""A user's hitting times against the claims about their model."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from flint import arb

from checks.catalogue import CATALOGUE, load
from checks.runtime.hypothesis_tests import compute_mean_p_value, evaluate_checkpoint
from checks.runtime.observations import Observations
from checks.runtime.settings import Source
from evolve.algorithms.instance import Instance, State
from evolve.statistics import Interval
from proofs.checker.claims import Claim, ClaimFile
from proofs.checker.documents import DocumentSet, read_document, read_list, resolve_path
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.quantities import EXPECTED_TIME, list_bounds
from proofs.checker.syntax import Expr, get_free_names, substitute
from proofs.numeric.precision import working_precision
lazy from checks.runtime.deciders import get_decider
lazy from proofs.portfolio.batch import ResourceLimits, iter_decisions

# A claim's variables that are not the model's, such as j in Pr(T > j*N), take these values.
_FREE_VALUES = tuple(map(Fraction, ("1", "2", "4", "1/2", "1/10")))
_MAX_FREE_VARIABLES = 3
_PRECISION = 128

type _Test = Callable[[Observations], float]


class ClaimTest(NamedTuple):
    """`status` is "consistent", "contradicted", "contradicted, not proved" or "not testable".

    `p_value` is adjusted for the number of tests of all claims.
    """

    id: str
    status: str
    p_value: float | None

    def to_json(self) -> dict[str, object]:
        return self._asdict()


def check_claims(
    file: Source, instance: Instance, starts: list[State], data: Observations, level: float
) -> list[ClaimTest]:
    """Test each claim on this model in `file` and its includes, at `level` for all together.

    A claim that the data fit needs no proof. One that they contradict counts only if it is proved.
    """
    claims = [
        (claim_file, claim)
        for claim_file in _load_claim_files(file)
        for claim in claim_file.claims
        if claim.model == instance.model and claim.expect != "refuted"
    ]
    tests = [list(_iterate_tests(claim, instance, starts)) for _, claim in claims]
    results = []
    for (claim_file, claim), own_tests in zip(claims, tests, strict=True):
        if not own_tests:
            results.append(ClaimTest(claim.id, "not testable", None))
            continue
        p_value = min(1.0, sum(map(len, tests)) * min(test(data) for test in own_tests))
        status = "consistent"
        if p_value <= level:
            status = "contradicted" if _is_proved(claim_file, claim) else "contradicted, not proved"
        results.append(ClaimTest(claim.id, status, p_value))
    return results


def _load_claim_files(file: Source) -> list[ClaimFile]:
    root = file.path if isinstance(file, ClaimFile) else resolve_path(str(file), Path(), CATALOGUE)
    tables = DocumentSet(root, read_document(root, CATALOGUE), CATALOGUE).tables
    return [
        load(path)
        for path, table in tables.items()
        if any(isinstance(x, dict) and "model" in x for x in read_list(table.get("claim")))
    ]


def _is_proved(claim_file: ClaimFile, claim: Claim) -> bool:
    """Decide the claim after the lemmas that it rests on."""
    needed, claims = {claim.id}, list[Claim]()
    for other in reversed([*(lemma for _, lemma in claim_file.lemmas), *claim_file.claims]):
        if other.id in needed:
            claims.insert(0, other)
            needed |= {use.id for use in other.uses}
    decisions = dict(iter_decisions(claims, ResourceLimits(), get_decider=get_decider))
    return bool(decisions[len(claims) - 1].verdict == "proved")


def _iterate_tests(claim: Claim, instance: Instance, starts: list[State]) -> Iterator[_Test]:
    """One test for each bound and each choice of the free variables that every start admits."""
    model = instance.model
    free = [x for x in claim.variables if x not in (*model.parameters, *model.state_variables)]
    if len(free) > _MAX_FREE_VARIABLES:
        return
    ranges = [[v for v in _FREE_VALUES if x in claim.reals or v.denominator == 1] for x in free]
    assumptions = [x for x in claim.assume if x not in model.state_conditions]
    for values in product(*ranges):
        point: Mapping[str, Expr] = dict(zip(free, values, strict=True))
        with suppress(InputError, CertificateError):  # a term is undefined, or `show` is no bound
            if all(
                instance.holds(condition, start)
                for condition in (substitute(x, point) for x in assumptions)
                for start in _select_starts(condition, instance, starts)
            ):
                yield from _iterate_bound_tests(substitute(claim.show, point), instance, starts)


def _select_starts(term: Expr, instance: Instance, starts: list[State]) -> list[State]:
    return starts if get_free_names(term) & {*instance.model.state_variables} else starts[:1]


def _iterate_bound_tests(show: Expr, instance: Instance, starts: list[State]) -> Iterator[_Test]:
    """No finite sample contradicts a lower bound on a mean, and none shows a final state."""

    def enclose(term: Expr) -> Interval:
        with working_precision(_PRECISION):
            balls = [
                arb(instance.evaluate(term, x)) for x in _select_starts(term, instance, starts)
            ]
            return Interval(
                min(float(x.lower()) for x in balls), max(float(x.upper()) for x in balls)
            )

    for bound in list_bounds(show):
        if bound.quantity == EXPECTED_TIME and bound.is_upper:
            yield partial(compute_mean_p_value, max_mean=enclose(bound.limit).upper)
        elif bound.quantity.op == "tail_probability":
            # The weakest limit and horizon over the starts serve all of them.
            within = enclose(bound.complement(bound.quantity).limit)
            horizon = enclose(bound.quantity.args[0])
            if bound.is_upper and horizon.upper < math.inf:
                yield partial(_compute_tail_p_value, horizon.upper, Interval(within.lower, 1))
            elif not bound.is_upper and math.isfinite(horizon.lower):
                yield partial(_compute_tail_p_value, horizon.lower, Interval(0, within.upper))


def _compute_tail_p_value(horizon: float, probability: Interval, data: Observations) -> float:
    """One end of `probability` is 0 or 1, so the test is one-sided."""
    checkpoint = evaluate_checkpoint(data, math.floor(horizon), probability)
    return min(checkpoint.p_too_slow, checkpoint.p_too_fast)
