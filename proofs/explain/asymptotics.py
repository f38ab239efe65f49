"""The proof of a claim with `eventually`: functions, constants and threshold, then the steps."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from proofs.checker.asymptotics import Comparison, Obligation, Reduction
from proofs.checker.certificate import parse_point
from proofs.checker.claims import Claim
from proofs.checker.process import conjoin
from proofs.checker.syntax import Node
from proofs.explain.outline import Line
from proofs.explain.theorems import LeafPrinter
from proofs.language.phrase import Math, describe_conditions
from proofs.numeric.thresholds import combine_thresholds, describe_membership


def print_asymptotic_proof(
    claim: Claim,
    certificate: Mapping[str, Any],
    lemmas: Mapping[str, Claim],
    print_leaf: LeafPrinter,
) -> Iterator[Line]:
    reduction, argument = Reduction(claim), certificate["eventually"]
    point = parse_point(claim, certificate["point"])
    proofs = reduction.iter_obligations("proved", point, argument)
    for comparison, (obligation, entry) in zip(reduction.comparisons, proofs, strict=False):
        lines = list(_describe_choices(reduction, comparison, argument["choices"]))
        pairs = obligation.read_thresholds(entry)
        for name in dict.fromkeys(name for name, _ in reversed(pairs)):
            threshold = combine_thresholds(bound for x, bound in pairs if x == name)
            lines.append(Line(("Let ", Math(Node(">=", (name, threshold))))))
        lines += print_leaf(*_move_premises_to_assumptions(obligation, entry), lemmas)
        if len(reduction.comparisons) > 1:
            lines = [Line(("We show ", Math(comparison.condition)), lines)]
        yield from lines


def _describe_choices(reduction: Reduction, comparison: Comparison, choices: Any) -> Iterator[Line]:
    for term in comparison.left:
        membership = describe_conditions(
            [describe_membership(term, reduction.factor, reduction.variable)]
        )
        names = describe_conditions([Node("==", (term.name, Node(term.kind, (term.argument,))))])
        yield Line(("Let ", *names, ", so for large ", Math(reduction.variable), ", ", *membership))
    values = reduction.read_choices(choices, comparison.right, comparison.left)
    for term in comparison.right:
        names = (term.name, *term.constants.values())
        equations = describe_conditions([Node("==", (x, values[x])) for x in names])
        yield Line(("For ", Math(Node(term.kind, (term.argument,))), ", take ", *equations))
        scope = () if term.constants else (", for any ", Math(reduction.free_factor), " > 0")
        membership = describe_conditions(
            [describe_membership(term, reduction.free_factor, reduction.variable)]
        )
        yield Line(("It must satisfy ", *membership, *scope))


def _move_premises_to_assumptions(
    obligation: Obligation, entry: Mapping[str, Any]
) -> tuple[Claim, Mapping[str, Any]]:
    """Return the proof with a split for each premise, which the printer then leaves out."""
    claim = obligation.claim
    thresholds = (Node(">=", pair) for pair in obligation.read_thresholds(entry))
    premise = conjoin(*obligation.hypotheses, *thresholds)

    def rewrite_proof(proof: list[Any]) -> list[Any]:
        for index, step in enumerate(proof):
            match step:
                case ["have", p, relation, [["holds"] | ["out", _] as end]]:
                    end = ["out", len(claim.assume)] if end == ["holds"] else end
                    rest = rewrite_proof(proof[index + 1 :])
                    return [*proof[:index], ["split", p, relation, rest, [end]]]
                case ["split", p, relation, *branches]:
                    return [*proof[:index], ["split", p, relation, *map(rewrite_proof, branches)]]
        return proof

    certificate = {"verdict": "proved", **entry, "proof": rewrite_proof(entry["proof"])}
    return replace(claim, assume=(*claim.assume, premise)), certificate
