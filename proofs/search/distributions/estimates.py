"""An estimate of an expectation is an instance of a library lemma that has not been applied yet."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from proofs.checker.axioms import LemmaValue, SequenceValue, instantiate_lemma
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.library import LIBRARY_PREFIX, is_library_lemma, load_lemma
from proofs.checker.polynomial import ONE, Poly, sum_polys
from proofs.checker.semantics import INDEX
from proofs.checker.signatures import COMPARISONS
from proofs.checker.signs import SIGNS
from proofs.checker.syntax import INFINITY, Node
from proofs.language.expectations import Distribution, Expectation
from proofs.language.terms import iter_conjuncts
from proofs.search.binders.instances import apply_lemma
from proofs.search.binders.sequence_values import compose_sequence
from proofs.search.context import Context
from proofs.search.distributions.planning import Condition, Planner
from proofs.search.library.index import get_position

UPPER, LOWER, EXACT = 1, -1, 0
LINEAR_SLOTS = 4  # the sequences f1, f2, ... of the lemmas "FAMILY-linear"
_SIDES = frozendict({"<=": UPPER, ">=": LOWER, "==": EXACT})

type Instance = tuple[Claim, Mapping[str, LemmaValue]]
type WeightedTerms = Sequence[tuple[Poly, SequenceValue]]


class Estimate(NamedTuple):
    value: Poly
    side: int  # UPPER, LOWER or EXACT
    instances: tuple[Instance, ...]
    conditions: tuple[Condition, ...]  # needed by the instances, and not yet proved

    def apply(self, ctx: Context, depth: int) -> bool:
        return all(apply_lemma(ctx, *instance, depth) is not None for instance in self.instances)


def find_instance(
    ctx: Context, distribution: Distribution, name: str, /, **values: LemmaValue
) -> Instance | None:
    """The lemma FAMILY-`name`, at the parameters of the distribution and these values."""
    lemma_id = f"{distribution.family}-{name}"
    return find_library_instance(ctx, lemma_id, {**distribution.parameters, **values})


def find_library_instance(
    ctx: Context, lemma_id: str, values: Mapping[str, LemmaValue]
) -> Instance | None:
    """None unless the library has the lemma before the claim that is being proved."""
    lemma_id = LIBRARY_PREFIX + lemma_id
    if (
        not is_library_lemma(lemma_id)
        or get_position(lemma_id) >= get_position(ctx.search.claim_id)
        or not (lemma := load_lemma(lemma_id)).has_evidence
    ):
        return None
    return lemma.claim, {x: values[x] for x in (*lemma.claim.variables, *lemma.claim.sequences)}


def evaluate_lemma(planner: Planner, instance: Instance) -> tuple[Poly, str, Poly]:
    """The last comparison that the instance shows. The planner records what it assumes."""
    planner.ctx.search.budget.spend(15)
    assume, show, names = instantiate_lemma(*instance)
    for part in iter_conjuncts(Node("and", tuple(assume))):
        if isinstance(part, Node) and part.op in COMPARISONS:
            left, right = (planner.evaluate(x, names) for x in part.args)
            planner.require(left - right, SIGNS[part.op])
    *_, comparison = cast(Iterator[Node], iter_conjuncts(show))
    left, right = (planner.evaluate(x, names) for x in comparison.args)
    return left, comparison.op, right


def iter_lemma_estimates(
    planner: Planner, target: Expectation, names: Iterable[str], /, **values: LemmaValue
) -> Iterator[Estimate]:
    """The right side of each of these lemmas whose left side is `target`."""
    for name in names:
        if instance := find_instance(planner.ctx, target.distribution, name, **values):
            own = Planner(planner.ctx, planner.get_conditions())
            with suppress(CertificateError):
                left, relation, right = evaluate_lemma(own, instance)
                if left == target.atom.poly:
                    yield Estimate(right, _SIDES[relation], (instance,), own.get_conditions())


def make_expectation(planner: Planner, distribution: Distribution, term: SequenceValue) -> Poly:
    body = compose_sequence("w[k]*f[k]", w=distribution.mass, f=term)
    high = INFINITY if distribution.high is None else "#high"
    limits = {"#low": distribution.low, "#high": distribution.high or Poly()}
    binder = Node("Sum", (INDEX, "#low", high, body.body))
    return planner.evaluate(binder, {**body.parameters, **limits})


def find_linear_instance(
    ctx: Context, distribution: Distribution, constant: Poly, terms: WeightedTerms
) -> Instance | None:
    """If `constant` plus the weighted terms is at least 0 on the support, so is its expectation."""
    if len(terms) > LINEAR_SLOTS:
        return None
    values: dict[str, LemmaValue] = {"u0": constant}
    unused = [(Poly(), terms[-1][1])] * (LINEAR_SLOTS - len(terms))
    for i, (weight, term) in enumerate((*terms, *unused), 1):
        values |= {f"u{i}": weight, f"f{i}": term}
    return find_instance(ctx, distribution, "linear", **values)


def iter_linear_estimates(
    planner: Planner, target: Expectation, side: int, constant: Poly, terms: WeightedTerms
) -> Iterator[Estimate]:
    """The estimate, if any, from bounding the term by `constant` plus the weighted terms."""
    distribution = target.distribution
    atoms = [make_expectation(planner, distribution, term) for _, term in terms]
    if target.atom.poly in atoms:
        return
    value = constant + sum_polys(weight * x for (weight, _), x in zip(terms, atoms, strict=True))
    instances = []
    for sign in (side,) if side != EXACT else (UPPER, LOWER):
        weighted = [(weight * sign, term) for weight, term in ((-ONE, target.term), *terms)]
        if not (
            found := find_linear_instance(planner.ctx, distribution, constant * sign, weighted)
        ):
            return
        instances.append(found)
    yield Estimate(value, side, tuple(instances), planner.get_conditions())


def get_mean(planner: Planner, distribution: Distribution) -> Poly:
    return _evaluate_moment(planner, distribution, "mean")


def get_variance(planner: Planner, distribution: Distribution) -> Poly:
    second_moment = _evaluate_moment(planner, distribution, "second-moment")
    return second_moment - get_mean(planner, distribution) ** 2


def _evaluate_moment(planner: Planner, distribution: Distribution, name: str) -> Poly:
    if not (instance := find_instance(planner.ctx, distribution, name)):
        raise CertificateError(f"the library has no lemma {distribution.family}-{name}")
    return evaluate_lemma(planner, instance)[2]
