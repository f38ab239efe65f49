"""The table of rules, and the replay of a proof: a list of steps and then one end.

A proof shows that the claim does not fail at any point that fits the table. So a step may add
whatever holds at those points where the claim does fail.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from proofs.checker import axioms
from proofs.checker.axioms import QUANTIFIER_KINDS, LemmaValue, SequenceValue, require_atom
from proofs.checker.claims import Claim
from proofs.checker.documents import read_certificate
from proofs.checker.errors import CertificateError, require
from proofs.checker.lexer import tokenize
from proofs.checker.library import is_library_lemma, load_lemma
from proofs.checker.limits import limit_work
from proofs.checker.normal_form import (
    apply_function,
    differentiate,
    get_binder_type,
    get_domain_conditions,
    is_integer,
    make_variable,
    substitute_atom,
)
from proofs.checker.parser import parse
from proofs.checker.polynomial import Atom, Poly, memoize
from proofs.checker.semantics import SymbolicEvaluator, bind_term_names, get_index_range
from proofs.checker.sequences import parse_sequence
from proofs.checker.signatures import CERTIFICATE_FUNCTIONS
from proofs.checker.signs import ANY, NONNEGATIVE, POSITIVE, SIGNS, ZERO, SignTable
from proofs.checker.syntax import Expr, Node, convert_to_lambda, get_free_names

type Proof = list[Any]


def make_variables(claim: Claim) -> dict[str, Poly]:
    return {name: make_variable(name, name in claim.ints).poly for name in claim.variables}


@dataclass(frozen=True)
class Scope:
    names: Mapping[str, Poly]  # the variables that a certificate's terms may mention
    goal: Expr  # what `holds` asserts,
    goal_names: Mapping[str, Poly]  # with these values for its names
    parsed_terms: dict[str, Poly] = field(default_factory=dict)

    def declare_variable(self, name: str, is_integer: bool) -> tuple[Scope, Atom]:
        require(name.isidentifier() and name not in self.names, "the name is not new")
        variable = make_variable(name, is_integer)
        names = {**self.names, name: variable.poly}
        return replace(self, names=names, parsed_terms={**self.parsed_terms}), variable


class _PermissiveSignTable(SignTable):
    """Grants any sign that is not evidently wrong."""

    def decide_sign(self, p: Poly, signs: int, comparison: bool = False) -> bool:
        return bool(self.get_signs(p) & signs)


class ProofChecker:
    """Replays proofs of `claim`, given that `lemmas` are proved."""

    def __init__(self, claim: Claim, terms: Mapping[str, str], lemmas: Mapping[str, Claim]):
        self.claim, self.terms, self.lemmas = claim, terms, lemmas
        self.names = make_variables(claim)

    def check_claim(self, proof: Any, table: SignTable) -> None:
        self.check_proof(proof, table, Scope(self.names, self.claim.show, self.names))

    def parse_term(self, text: Any, scope: Scope) -> Poly:
        """Any polynomial may stand in a proof, so it does not matter how the text gets to it."""
        require(isinstance(text, str), "a term must be text")
        if text in scope.names:
            return scope.names[text]
        if text not in scope.parsed_terms:
            source, sequences = self.terms.get(text, text), self.claim.sequences
            expr, names = _parse_source(source, self._list_known_names(source, scope), sequences)
            parts = {x: self.parse_term(x, scope) for x in names}
            evaluator = SymbolicEvaluator(_PermissiveSignTable(), parts)
            scope.parsed_terms[text] = evaluator.evaluate_term(expr)
        return scope.parsed_terms[text]

    def parse_sequence(self, text: Any, scope: Scope) -> SequenceValue:
        require(isinstance(text, str), "a sequence must be text")
        known, sequences = self._list_known_names(text, scope), self.claim.sequences
        sequence = parse_sequence(text, known, None, CERTIFICATE_FUNCTIONS, sequences)
        index, body = convert_to_lambda(sequence).args
        names = sorted(get_free_names(sequence) - {*sequences})
        return SequenceValue(str(index), body, {x: self.parse_term(x, scope) for x in names})

    def _list_known_names(self, text: str, scope: Scope) -> tuple[str, ...]:
        return tuple([x for _, x, _ in tokenize(text) if x in self.terms or x in scope.names])

    def read_term(self, text: Any, table: SignTable, scope: Scope) -> Poly:
        """Parse a term, which `table` must show to be defined."""
        return _require_defined(self.parse_term(text, scope), table)

    def find_lemma(self, lemma_id: str) -> Claim:
        if lemma_id in self.lemmas:
            return self.lemmas[lemma_id]
        require(is_library_lemma(lemma_id), "the lemma is not in `use`, or is not proved")
        return verify_lemma(lemma_id)

    def check_proof(self, proof: Any, table: SignTable, scope: Scope) -> None:
        require(isinstance(proof, list) and proof, "a proof is missing")
        self.check_steps(proof[:-1], table, scope)
        _locate_errors(self.check_end, proof[-1], len(proof), table, scope)

    def check_steps(self, steps: list[Any], table: SignTable, scope: Scope) -> None:
        for number, step in enumerate(steps, 1):
            _locate_errors(self.check_step, step, number, table, scope)

    def check_step(self, step: Any, table: SignTable, scope: Scope) -> None:
        self._apply_rule(step, table, scope, is_end=False)

    def check_end(self, end: Any, table: SignTable, scope: Scope) -> None:
        self._apply_rule(end, table, scope, is_end=True)

    def _apply_rule(self, step: Any, table: SignTable, scope: Scope, is_end: bool) -> None:
        failure = "a proof cannot end so" if is_end else "there is no such step"
        require(isinstance(step, list) and step and str(step[0]) in RULES, failure)
        rule, values = RULES[step[0]], step[1:]
        values = [values] if rule.parameters == ("rows",) else values
        require(rule.is_end == is_end and len(values) == len(rule.parameters), failure)
        typed_values = list(zip(rule.parameters, values, strict=True))
        require(all(_PARAMETER_TESTS[kind](value) for kind, value in typed_values), failure)
        args = [self._read_argument(kind, value, table, scope) for kind, value in typed_values]
        if rule.needs_checker:
            rule.check(self, table, scope, *args)
        else:
            rule.check(table, *args)

    def _read_argument(self, kind: str, value: Any, table: SignTable, scope: Scope) -> Any:
        if kind == "rows":
            return [[self.read_term(text, table, scope) for text in row] for row in value]
        if kind == "term":
            return self.read_term(value, table, scope)
        return SIGNS[value] if kind == "relation" else value


@memoize
def _parse_source(
    source: str, names: tuple[str, ...], sequences: tuple[str, ...]
) -> tuple[Expr, frozenset[str]]:
    """Return a term of a certificate, and those of `names` that are free in it."""
    expr = parse(source, names, None, False, CERTIFICATE_FUNCTIONS, sequences)
    return expr, get_free_names(expr) - {*sequences}


@cache
def verify_lemma(lemma_id: str) -> Claim:
    """Return a library lemma once its certificate has replayed. One with a Coq proof is trusted."""
    lemma = load_lemma(lemma_id)
    if not lemma.coq_files:
        try:
            certificate = read_certificate(lemma.certificate_path)
            checker = ProofChecker(lemma.claim, certificate["terms"], {})
            with limit_work():
                checker.check_claim(certificate["proof"], SignTable())
        except CertificateError as error:
            raise CertificateError(f'the lemma "{lemma_id}" is rejected: {error}') from None
    return lemma.claim


def _locate_errors(check: Callable[..., None], step: Any, number: int, *context: Any) -> None:
    try:
        check(step, *context)
    except CertificateError as error:
        name = step[0] if isinstance(step, list) and step else "?"
        raise CertificateError(f"step {number} ({str(name)[:10]!r}): {error}") from None


def _require_defined(p: Poly, table: SignTable) -> Poly:
    conditions = get_domain_conditions(p)
    require(all(table.has_signs(part, POSITIVE) for part in conditions), "a term may be undefined")
    return p


def assume_between(table: SignTable, low: Poly, x: Atom, high: Poly | None) -> SignTable:
    inner_table = table.copy().add(x.poly - low, NONNEGATIVE)
    return inner_table if high is None else inner_table.add(high - x.poly, NONNEGATIVE)


def check_split(
    checker: ProofChecker,
    table: SignTable,
    scope: Scope,
    p: Poly,
    signs: int,
    yes: Proof,
    no: Proof,
) -> None:
    """The sign of p is among `signs`, or it is not."""
    checker.check_proof(yes, table.copy().add(p, signs), scope)
    checker.check_proof(no, table.copy().add(p, ANY ^ signs), scope)


def check_have(
    checker: ProofChecker, table: SignTable, scope: Scope, p: Poly, signs: int, proof: Proof
) -> None:
    """A split of which one side is closed."""
    checker.check_proof(proof, table.copy().add(p, ANY ^ signs), scope)
    table.add(p, signs)


def check_goal(_checker: ProofChecker, table: SignTable, scope: Scope) -> None:
    truth = SymbolicEvaluator(table, scope.goal_names).evaluate_condition(scope.goal)
    require(truth, "the claim is not true")


def check_inadmissible(checker: ProofChecker, table: SignTable, _scope: Scope, index: int) -> None:
    require(0 <= index < len(checker.claim.assume), "a proof cannot end so")
    truth = SymbolicEvaluator(table, checker.names).evaluate_condition(checker.claim.assume[index])
    require(not truth, "the assumption is true")


def check_lemma(
    checker: ProofChecker, table: SignTable, scope: Scope, lemma_id: str, texts: Mapping[str, Any]
) -> None:
    lemma = checker.find_lemma(lemma_id)
    values: dict[str, LemmaValue] = {}
    for name, text in texts.items():
        if name in lemma.sequences:
            values[name] = sequence = checker.parse_sequence(text, scope)
            for parameter in sequence.parameters.values():
                _require_defined(parameter, table)
        else:
            values[name] = checker.read_term(text, table, scope)
    axioms.check_lemma_instance(table, lemma, values)


def check_monotonicity(
    checker: ProofChecker,
    table: SignTable,
    scope: Scope,
    name: str,
    text: Any,
    a: Poly,
    b: Poly,
    is_strict: bool,
    inner_steps: Proof,
    proof: Proof,
) -> None:
    """F(b) >= F(a), if F is defined on [a, b] and F' >= 0 on (a, b). Or all strictly."""
    signs = POSITIVE if is_strict else NONNEGATIVE
    require(table.has_signs(b - a, signs), "the limits are not known to be in order")
    scope, t = scope.declare_variable(name, is_integer=False)
    checker.check_steps(inner_steps, within := assume_between(table, a, t, b), scope)
    f = checker.read_term(text, within, scope)
    within.add(t.poly - a, POSITIVE).add(b - t.poly, POSITIVE)
    checker.check_proof(proof, within.add(differentiate(f, t), ANY ^ signs), scope)
    table.add(substitute_atom(f, t, b) - substitute_atom(f, t, a), signs)


def check_induction(
    checker: ProofChecker,
    table: SignTable,
    scope: Scope,
    name: str,
    text: Any,
    a: Poly,
    b: Poly,
    signs: int,
    inner_steps: Proof,
    proof: Proof,
) -> None:
    """F(b) has the signs that F(a) has, if each step from an integer t to t + 1 keeps them."""
    require(is_integer(a) and is_integer(b), "the limits must be integers")
    require(table.has_signs(b - a, NONNEGATIVE), "the limits are not known to be in order")
    scope, t = scope.declare_variable(name, is_integer=True)
    checker.check_steps(inner_steps, within := assume_between(table, a, t, b), scope)
    f = checker.read_term(text, within, scope)
    require(table.has_signs(substitute_atom(f, t, a), signs), "the base case is not known")
    within.add(b - t.poly, POSITIVE).add(f, signs)
    checker.check_proof(proof, within.add(substitute_atom(f, t, t.poly + 1), ANY ^ signs), scope)
    table.add(substitute_atom(f, t, b), signs)


def check_antiderivative(
    checker: ProofChecker,
    table: SignTable,
    scope: Scope,
    name: str,
    integral: Poly,
    text: Any,
    signs: int,
    inner_steps: Proof,
    proof: Proof,
) -> None:
    """A smooth G is integrable, and its integral minus F(b) - F(a) has the signs of G - F'."""
    x = require_atom(integral, "Integral")
    a, b = x.args[:2]
    require(table.has_signs(b - a, NONNEGATIVE), "the limits are not known to be in order")
    scope, t = scope.declare_variable(name, is_integer=False)
    checker.check_steps(inner_steps, within := assume_between(table, a, t, b), scope)
    f = checker.read_term(text, within, scope)
    integrand = SymbolicEvaluator(within, bind_term_names(x, t.poly)).evaluate_term(x.label)
    differentiate(integrand, t)  # raises unless it is smooth
    within.add(t.poly - a, POSITIVE).add(b - t.poly, POSITIVE)
    difference = integrand - differentiate(f, t)
    relation = next(text for text, other in SIGNS.items() if other == signs)
    scope = Scope(scope.names, Node(relation, ("$0", Fraction(0))), {"$0": difference})
    checker.check_proof(proof, within.add(difference, ANY ^ signs), scope)
    signs = signs if signs & ZERO or table.has_signs(b - a, POSITIVE) else signs | ZERO
    table.add(integral - substitute_atom(f, t, b) + substitute_atom(f, t, a), signs)
    table.add(apply_function("Integrable", x.args, x.label), POSITIVE).define(x)


def check_defined(
    checker: ProofChecker, table: SignTable, scope: Scope, name: str, binder: Poly, proof: Proof
) -> None:
    """The term of a binder is defined at every index, if it is at an arbitrary one."""
    x = require_atom(binder, *_DEFINABLE_KINDS)
    _check_arbitrary_index(checker, table, scope, name, x, Node("==", (x.label, x.label)), proof)
    table.define(x)


def check_quantifier(
    checker: ProofChecker, table: SignTable, scope: Scope, name: str, indicator: Poly, proof: Proof
) -> None:
    """A condition is true at every index, if it is at an arbitrary one."""
    x = require_atom(indicator, *QUANTIFIER_KINDS)
    _check_arbitrary_index(checker, table, scope, name, x, x.label, proof)
    table.add(indicator, POSITIVE)


def _check_arbitrary_index(
    checker: ProofChecker,
    table: SignTable,
    scope: Scope,
    name: str,
    binder: Atom,
    goal: Expr,
    proof: Proof,
) -> None:
    scope, index = scope.declare_variable(name, get_binder_type(binder.kind) == "integer")
    low, high = get_index_range(binder)
    scope = Scope(scope.names, goal, bind_term_names(binder, index.poly))
    checker.check_proof(proof, assume_between(table, low, index, high), scope)


class Rule(NamedTuple):
    check: Callable[..., Any]  # takes the table, or (checker, table, scope), then the arguments
    parameters: tuple[str, ...]
    is_end: bool
    needs_checker: bool


def _make_rule(check: Callable[..., Any], parameters: str, is_end: bool = False) -> Rule:
    return Rule(check, tuple(parameters.split()), is_end, check.__module__ == __name__)


_DEFINABLE_KINDS = ("Sum", "SumInf", "Prod", "Maximum", "Integral", "IntegralInf", "Successes")
_PARAMETER_TESTS: Mapping[str, Callable[[Any], bool]] = frozendict(
    term=lambda _: True,  # read_term checks it
    inner_term=lambda _: True,  # a term in the rule's new variable, which the rule reads
    proof=lambda _: True,  # check_proof checks it
    name=lambda value: isinstance(value, str),
    relation=lambda value: isinstance(value, str) and value in SIGNS,
    integer=lambda value: type(value) is int,
    boolean=lambda value: isinstance(value, bool),
    steps=lambda value: isinstance(value, list),
    values=lambda value: isinstance(value, dict),
    rows=lambda value: all(isinstance(row, list) for row in value),  # all remaining arguments
)
RULES = frozendict(
    split=_make_rule(check_split, "term relation proof proof", is_end=True),
    sum=_make_rule(axioms.check_contradiction, "rows", is_end=True),
    holds=_make_rule(check_goal, "", is_end=True),
    out=_make_rule(check_inadmissible, "integer", is_end=True),
    lemma=_make_rule(check_lemma, "name values", is_end=True),
    instance=_make_rule(axioms.check_quantifier_instance, "term term", is_end=True),
    have=_make_rule(check_have, "term relation proof"),
    exp=_make_rule(axioms.add_exp_bound, "term integer"),
    order=_make_rule(axioms.add_exp_order, "term term"),
    round=_make_rule(axioms.add_rounding_bounds, "term"),
    whole=_make_rule(axioms.add_integer_power, "term term"),
    subst=_make_rule(axioms.add_substitution, "term term term"),
    peel=_make_rule(axioms.add_last_term, "term"),
    mono=_make_rule(check_monotonicity, "name inner_term term term boolean steps proof"),
    induct=_make_rule(check_induction, "name inner_term term term relation steps proof"),
    integrate=_make_rule(check_antiderivative, "name term inner_term relation steps proof"),
    defined=_make_rule(check_defined, "name term proof"),
    all=_make_rule(check_quantifier, "name term proof"),
)
