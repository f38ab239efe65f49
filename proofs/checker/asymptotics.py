"""Reduces a claim with `eventually` to plain claims. docs/trust.md gives the argument."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError, require
from proofs.checker.parser import parse
from proofs.checker.process import conjoin, disjoin, make_condition, negate
from proofs.checker.rules import ProofChecker
from proofs.checker.signatures import ASYMPTOTIC_FUNCTIONS, CERTIFICATE_FUNCTIONS, COMPARISONS
from proofs.checker.signs import SignTable
from proofs.checker.syntax import BINDERS, Expr, Node, iter_subterms, make_fresh_name, substitute

# What f satisfies at every large n: for some c > 0 and C > 0, and for every K > 0.
CLASS_CONDITIONS = frozendict(
    O="-C*abs(g) <= f <= C*abs(g)",
    Omega="f > 0 and f >= c*abs(g)",
    Theta="f > 0 and c*abs(g) <= f <= C*abs(g)",
    o="-abs(g)/K <= f <= abs(g)/K",
    omega="f > 0 and f >= K*abs(g)",
)
CLASS_CONSTANTS = frozendict(O=("C",), Omega=("c",), Theta=("c", "C"), o=(), omega=())


class AsymptoticTerm(NamedTuple):
    """One occurrence of O(g), o(g), Omega(g), omega(g) or Theta(g)."""

    kind: str
    argument: Expr
    name: str  # the new variable that stands for its value
    constants: Mapping[str, str]  # the new name of each of its CLASS_CONSTANTS

    def make_membership(self, factor: str) -> Expr:
        """Return its class condition, with the variable `factor` for K."""
        names = {"f": self.name, "g": self.argument, "K": factor, **self.constants}
        return make_condition(CLASS_CONDITIONS[self.kind], **names)


class Comparison(NamedTuple):
    """A conjunct of `show`, with a variable in place of each asymptotic term."""

    condition: Expr
    left: tuple[AsymptoticTerm, ...] = ()
    right: tuple[AsymptoticTerm, ...] = ()


class Obligation(NamedTuple):
    """For large `factor`, and then for large `variable`, the hypotheses imply `claim.show`."""

    claim: Claim
    variable: str
    factor: str  # K of the universal o and omega terms
    functions: tuple[str, ...]  # the variables whose values depend on `variable`
    hypotheses: tuple[Expr, ...]

    def read_thresholds(self, entry: Mapping[str, Any]) -> list[tuple[str, Expr]]:
        """Return (name, lower bound) pairs. A bound is free of whatever is chosen after `name`."""
        thresholds: list[tuple[str, Expr]] = []
        names = set(self.claim.variables) - {*self.functions}
        for key, name in (("thresholds", self.variable), ("factor_thresholds", self.factor)):
            names.discard(name)
            texts = entry.get(key, [])
            require(isinstance(texts, list), f"`{key}` must be a list")
            thresholds += [(name, read_term(text, names, self.claim)) for text in texts]
        require(self.factor in self.claim.reals or not texts, "`factor_thresholds` has no variable")
        return thresholds

    def make_plain_claim(self, entry: Mapping[str, Any]) -> Claim:
        """An undefined threshold or hypothesis is not true here, so it excuses no point."""
        exceptions = (Node("<", pair) for pair in self.read_thresholds(entry))
        show = disjoin(self.claim.show, *map(negate, self.hypotheses), *exceptions)
        return replace(self.claim, show=show)


def read_term(text: Any, names: Collection[str], claim: Claim) -> Expr:
    require(isinstance(text, str), "a term must be text")
    return parse(text, names, None, False, CERTIFICATE_FUNCTIONS, claim.sequences)


def has_asymptotic_term(expr: Expr) -> bool:
    return any(isinstance(x, Node) and x.op in ASYMPTOTIC_FUNCTIONS for x in iter_subterms(expr))


class Reduction:
    """The obligations of one claim. A `choices` table gives each existential term's witness."""

    def __init__(self, claim: Claim):
        variable, condition = cast(Node, claim.show).args
        self.claim, self.variable = replace(claim, show=condition, eventually=None), str(variable)
        self.parameters = tuple(name for name in claim.variables if name != variable)
        self._taken, self._term_count = frozenset((*claim.variables, *claim.sequences)), 0
        self.factor, self.free_factor = (make_fresh_name(x, self._taken) for x in ("K", "M"))
        self.comparisons = tuple(self._iter_comparisons(condition))

    def _iter_comparisons(self, condition: Expr) -> Iterator[Comparison]:
        match condition:
            case _ if not has_asymptotic_term(condition):
                yield Comparison(condition)
            case Node("and", parts):
                for part in parts:
                    yield from self._iter_comparisons(part)
            case Node(op, (left, right)) if op in COMPARISONS:
                terms: tuple[list[AsymptoticTerm], ...] = [], []
                sides = self._extract_terms(left, terms[0]), self._extract_terms(right, terms[1])
                yield Comparison(Node(op, sides), tuple(terms[0]), tuple(terms[1]))
            case _:
                raise CertificateError("an asymptotic term stands under `or`, `not` or `all`")

    def _extract_terms(self, expr: Expr, terms: list[AsymptoticTerm]) -> Expr:
        if not isinstance(expr, Node) or not has_asymptotic_term(expr):
            return expr
        is_supported = expr.op not in BINDERS and expr.op != "if"
        require(is_supported, f"an asymptotic term stands under `{expr.op}`")
        if expr.op not in ASYMPTOTIC_FUNCTIONS:
            return Node(expr.op, tuple(self._extract_terms(x, terms) for x in expr.args))
        require(not has_asymptotic_term(expr.args[0]), "asymptotic terms are nested")
        self._term_count += 1
        names = {x: make_fresh_name(f"{x}{self._term_count}", self._taken) for x in "fcC"}
        constants = frozendict({x: names[x] for x in CLASS_CONSTANTS[expr.op]})
        terms.append(AsymptoticTerm(expr.op, expr.args[0], names["f"], constants))
        return names["f"]

    def read_choices(
        self, choices: Any, existential: Sequence[AsymptoticTerm], known: Sequence[AsymptoticTerm]
    ) -> dict[str, Expr]:
        """Witnesses may use the `known` terms, and no factor. Constants do not vary with n."""
        require(isinstance(choices, dict), "`choices` must be a table")
        fixed = (*self.parameters, *(x for term in known for x in term.constants.values()))
        varying = (*fixed, self.variable, *(term.name for term in known))
        scopes = {x: fixed for term in existential for x in term.constants.values()}
        scopes |= {term.name: varying for term in existential}
        return {x: read_term(choices.get(x), names, self.claim) for x, names in scopes.items()}

    def make_obligation(
        self,
        name: str,
        conditions: Sequence[Expr],
        universal: Sequence[AsymptoticTerm] = (),
        existential: Sequence[AsymptoticTerm] = (),
        values: Mapping[str, Expr] = frozendict(),
    ) -> Obligation:
        """For all `universal` functions, `conditions` hold, and `values` has the `existential`."""
        positive = [x for term in universal for x in term.constants.values()]
        positive += [self.factor] * any(not term.constants for term in universal)
        positive += [self.free_factor] * any(not term.constants for term in existential)
        show = conjoin(
            *(Node("==", (term.argument, term.argument)) for term in universal),
            *conditions,
            *(make_condition("c > 0", c=x) for t in existential for x in t.constants.values()),
            *(term.make_membership(self.free_factor) for term in existential),
        )
        functions = tuple(term.name for term in universal)
        claim = replace(
            self.claim,
            id=name,
            reals=(*self.claim.reals, *positive, *functions),
            assume=(*self.claim.assume, *(make_condition("c > 0", c=x) for x in positive)),
            show=substitute(show, values),
        )
        hypotheses = tuple(term.make_membership(self.factor) for term in universal)
        return Obligation(claim, self.variable, self.factor, functions, hypotheses)

    def make_proof_obligation(self, index: int, choices: Any) -> Obligation:
        condition, left, right = self.comparisons[index]
        values = self.read_choices(choices, right, left)
        return self.make_obligation(f"comparison {index + 1}", [condition], left, right, values)

    def make_admissibility_obligation(self, point: Mapping[str, Expr], text: Any) -> Obligation:
        """The subsequence `text` tends to infinity, and is admissible at `point`."""
        claim = self.claim
        types = (
            Node("==", (x, Node("floor", (x,)) if x in claim.ints else x)) for x in claim.variables
        )
        obligation = self.make_obligation("admissibility", [*types, *claim.assume])
        obligation = self.specialize(obligation, point, text)
        is_unbounded = Node(">=", (self.read_subsequence(text), self.variable))
        show = conjoin(is_unbounded, obligation.claim.show)
        return obligation._replace(claim=replace(obligation.claim, assume=(), show=show))

    def make_membership_obligation(
        self, index: int, choices: Any, point: Mapping[str, Expr]
    ) -> Obligation:
        """The functions chosen for the left side are in their classes."""
        left = self.comparisons[index].left
        values = self.read_choices(choices, left, ())
        return self.specialize(self.make_obligation("membership", [], (), left, values), point)

    def make_failure_obligation(
        self, index: int, choices: Any, point: Mapping[str, Expr], text: Any, verdict: str
    ) -> Obligation:
        """Along the subsequence `text`, no functions on the right side make a comparison true."""
        condition, left, right = self.comparisons[index]
        failure = Node({"refuted": "not", "undefined": "undefined"}[verdict], (condition,))
        require(verdict == "refuted" or not self.claim.sequences, "a sequence may be undefined")
        values = self.read_choices(choices, left, ())
        obligation = self.make_obligation("failure", [failure], right, (), values)
        return self.specialize(obligation, point, text)

    def read_subsequence(self, text: Any) -> Expr:
        require(isinstance(text, str), "`subsequence` must be text")
        return parse(text, [self.variable])

    def specialize(
        self, obligation: Obligation, point: Mapping[str, Expr], subsequence: Any = ...
    ) -> Obligation:
        """Fix the parameters. With a subsequence, the variable becomes its integer index."""
        claim, values = obligation.claim, dict(point)
        ints = tuple(x for x in claim.ints if x not in point)
        if subsequence is not ...:
            ints, values[self.variable] = (self.variable,), self.read_subsequence(subsequence)
        claim = replace(
            claim,
            ints=ints,
            reals=tuple(x for x in claim.reals if x not in values),
            sequences=(),
            assume=tuple(substitute(x, values) for x in claim.assume),
            show=substitute(claim.show, values),
        )
        hypotheses = tuple(substitute(x, values) for x in obligation.hypotheses)
        return obligation._replace(claim=claim, hypotheses=hypotheses)

    def iter_obligations(
        self, verdict: str, point: Mapping[str, Expr], argument: Any
    ) -> Iterator[tuple[Obligation, Mapping[str, Any]]]:
        """Yield what `verdict` needs, each with its entry of the certificate's `argument`."""
        require(isinstance(argument, dict), "it has no `eventually` table")
        choices, text = argument.get("choices"), argument.get("subsequence")
        indices = range(len(self.comparisons))
        if verdict == "proved":
            obligations = [self.make_proof_obligation(index, choices) for index in indices]
        else:
            index = argument.get("comparison")
            require(type(index) is int and index in indices, "`comparison` is not an index")
            obligations = [self.make_failure_obligation(index, choices, point, text, verdict)]
            if self.comparisons[index].left:
                obligations.append(self.make_membership_obligation(index, choices, point))
        for obligation in (*obligations, self.make_admissibility_obligation(point, text)):
            match argument.get(obligation.claim.id):
                case {"terms": dict(terms)} as entry if all(type(x) is str for x in terms.values()):
                    yield obligation, entry
                case _:
                    raise CertificateError(f"{obligation.claim.id} has no proof")


def check_asymptotic_claim(
    claim: Claim,
    verdict: str,
    point: Mapping[str, Expr],
    argument: Any,
    lemmas: Mapping[str, Claim],
) -> None:
    for obligation, entry in Reduction(claim).iter_obligations(verdict, point, argument):
        try:
            checker = ProofChecker(obligation.make_plain_claim(entry), entry["terms"], lemmas)
            checker.check_claim(entry.get("proof"), SignTable())
        except CertificateError as error:
            raise CertificateError(f"{obligation.claim.id}: {error}") from None
