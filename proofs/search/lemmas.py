"""Chooses the values at which a claim uses its lemmas."""

from collections.abc import Mapping
from typing import NamedTuple

from proofs.checker.axioms import LemmaValue, SequenceValue
from proofs.checker.claims import Claim
from proofs.checker.library import load_lemma
from proofs.checker.normal_form import is_integer
from proofs.checker.semantics import INDEX, SymbolicEvaluator
from proofs.checker.syntax import (
    BINDERS,
    Expr,
    Node,
    convert_to_lambda,
    get_free_names,
    is_condition,
    iter_subterms,
)
from proofs.search import config


class LemmaInstance(NamedTuple):
    claim: Claim
    values: Mapping[str, Expr]  # a `lambda` for each sequence
    index_name: str = ""  # the index of one of the claim's binders, if the values depend on it

    def evaluate_values(self, evaluator: SymbolicEvaluator) -> dict[str, LemmaValue] | None:
        """None if the value of an integer variable is not evidently an integer."""
        values: dict[str, LemmaValue] = {}
        for name, value in self.values.items():
            if isinstance(value, Node) and value.op == "lambda":
                used = sorted(get_free_names(value) & evaluator.names.keys())
                parameters = {x: evaluator.names[x] for x in used}
                values[name] = SequenceValue(str(value.args[0]), value.args[1], parameters)
            else:
                values[name] = term = evaluator.evaluate_term(value)
                if name in self.claim.ints and not is_integer(term):
                    return None
        return values


def find_lemma_instances(claim: Claim, lemmas: Mapping[str, Claim]) -> list[LemmaInstance]:
    """A variable takes the value that `at` gives it; else one that makes a part of the lemma match
    a part of the claim; else that of the claim's variable of the same name.
    """
    found: list[LemmaInstance] = []
    formula = Node("and", (claim.show, *claim.assume))
    declared = {*claim.variables, *claim.sequences}
    scopes = {"": formula} | {
        str(index): Node("and", tuple(x.args[3] for x in binders))
        for index, binders in _group_binders(formula).items()
        if index not in declared
    }
    for use in (*claim.uses, *claim.library_uses):
        lemma = load_lemma(use.id).claim if use in claim.library_uses else lemmas.get(use.id)
        if lemma is None:
            continue
        defaults: dict[str, Expr] = {x: x for x in lemma.variables if x in claim.variables}
        for name in {*lemma.sequences} & {*claim.sequences}:
            defaults[name] = Node("lambda", (INDEX, Node("at", (name, INDEX))))
        stated = {
            name: convert_to_lambda(x) if name in lemma.sequences and isinstance(x, Node) else x
            for name, x in dict(use.values).items()
        }
        for index, scope in scopes.items():
            names = declared | {index}
            targets = [x for x in iter_subterms(scope) if get_free_names(x) <= names]
            options = [defaults | match | stated for match in [*_find_matches(lemma, targets), {}]]
            distinct = {
                tuple(sorted(values.items())): LemmaInstance(lemma, values, index)
                for values in options
                if values.keys() == {*lemma.variables, *lemma.sequences}
                and {index} - {""} <= get_free_names(Node("and", tuple(values.values()))) <= names
            }
            found += list(distinct.values())[: config.MAX_LEMMA_INSTANCES]
    return found


def _group_binders(formula: Expr) -> dict[Expr, list[Node]]:
    groups: dict[Expr, list[Node]] = {}
    for x in iter_subterms(formula):
        if isinstance(x, Node) and x.op in BINDERS:
            groups.setdefault(x.args[0], []).append(x)
    return groups


def _find_matches(lemma: Claim, targets: list[Expr]) -> list[dict[str, Expr]]:
    """Matches of the largest parts of the lemma that match at all."""
    parts = [
        x
        for x in iter_subterms(lemma.show)
        if isinstance(x, Node)
        and x.op
        in (
            "^",
            "exp",
            "log",
            *BINDERS,
            "harmonic",
            "factorial",
            "binomial",
            "floor",
            "ceil",
            "sqrt",
        )
    ]
    for part in sorted(parts, key=lambda x: -len(list(iter_subterms(x)))):
        trials = [(target, dict[str, Expr]()) for target in targets]
        if get_free_names(part) and (
            found := [values for target, values in trials if _match_pattern(part, target, values)]
        ):
            names = (*lemma.variables, *lemma.sequences)
            return [{x: v for x, v in values.items() if x in names} for values in found]
    return []


def _match_pattern(pattern: Expr, target: Expr, values: dict[str, Expr]) -> bool:
    if isinstance(pattern, str):
        return not is_condition(target) and values.setdefault(pattern, target) == target
    match pattern:
        case Node("at", (str(name), str(index))) if isinstance(values.get(index), str):
            sequence = Node("lambda", (values[index], target))
            return not is_condition(target) and values.setdefault(name, sequence) == sequence
    if not isinstance(pattern, Node) or not isinstance(target, Node):
        return pattern == target
    same_shape = pattern.op == target.op and len(pattern.args) == len(target.args)
    return same_shape and all(
        _match_pattern(a, b, values) for a, b in zip(pattern.args, target.args, strict=True)
    )
