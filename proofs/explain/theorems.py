"""The proof of a claim about a model as a paper gives it: potential, phases and obligations."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from proofs.checker.claims import Claim
from proofs.checker.limits import evaluate_small_rational
from proofs.checker.models import ONE, TRUE, ZERO, Model
from proofs.checker.obligations import RULES, Argument, Obligations, Step
from proofs.checker.process import Move, get_move_mean, join, list_pools, make_condition, make_term
from proofs.checker.quantities import Bound, list_bounds
from proofs.checker.syntax import Expr, Node
from proofs.checker.theorems import Leaf, iter_leaves, read_argument, read_case
from proofs.explain.outline import Line
from proofs.language.phrase import Math, Phrase, describe_conditions

type LeafPrinter = Callable[[Claim, Mapping[str, Any], Mapping[str, Claim]], Sequence[Line]]
type Path = tuple[str, ...]

_MAX_LEAF_LENGTH = 2500  # characters of JSON; a longer proof is left in the certificate
_OBLIGATIONS = frozendict(
    {
        "parameters": "Sizes are natural numbers, and probabilities lie between 0 and 1",
        "states": "The fitness and the goal are defined at every feasible state",
        "start": "The initial state meets the goal or the invariant",
        "invariant": "Every offspring that may be accepted meets the goal or the invariant",
        "potential": "Outside the goal, ",
        "cover": "Every state outside the goal is in some phase",
        "lemma": "The lemma applies at every state outside the goal",
        "monotone": "No offspring that may be accepted raises the potential",
        "move": "The move's offspring is accepted, and lowers the potential by that amount",
        "rival": "So does any other offspring that may be selected in its place",
        "pointwise": "This holds for every number of flips",
        "drift": "So the mean decrease D of V satisfies ",
        "safe-start": "Every goal state is safe",
        "safe-move": "No offspring that may be accepted leaves the safe states",
        "safe-stay": "A safe state is still safe a generation later",
        "safe-end": "Every safe state meets the condition",
        "bound": "The result implies the claimed bound",
    }
)


def describe_model(model: Model) -> Line:
    kind = "the leading ones of " if model.is_prefix else "the ones among "
    counts = [
        x
        for name, size in model.blocks
        for x in (", ", Math(name), f" counts {kind}", Math(size), " bits")
    ]
    phrase: list[str | Math] = [
        f"In the model {model.name}",
        *counts,
        ". The fitness is ",
        Math(model.fitness),
    ]
    phrase += [", and T is the first generation with ", Math(model.goal), ". "]
    if model.mutation == "one-bit":
        phrase += ["A mutation flips one bit"]
    else:
        phrase += ["A mutation flips each bit with probability ", Math(model.rate)]
    defaults = Model(model.name)
    for key in ("offspring", "tolerance", "neutral", "error", "samples"):
        if (value := getattr(model, key)) != getattr(defaults, key):
            phrase += [f"; {key} is ", Math(value)]
    return Line(tuple(phrase))


class TheoremPrinter:
    def __init__(
        self, claim: Claim, theorem: Any, lemmas: Mapping[str, Claim], print_leaf: LeafPrinter
    ):
        self.claim, self.theorem, self.lemmas, self.print_leaf = claim, theorem, lemmas, print_leaf
        self.leaves = {leaf.path: leaf for leaf in iter_leaves(claim, theorem, lemmas)}

    def print_theorem(self) -> list[Line]:
        lines = []
        for entry in self.theorem["lemmas"]:
            if leaf := self.leaves.get((entry["id"],)):
                given = describe_conditions(leaf.claim.assume)
                phrase = (f"Lemma {entry['id']}: if ", *given, ", then ", Math(leaf.claim.show))
                lines.append(self._fold(phrase, leaf.path, entry["proof"]))
        return lines + self._print_proof((), self.claim, self.theorem["proof"])

    def _print_proof(self, path: Path, claim: Claim, proof: Any) -> list[Line]:
        if "cases" not in proof:
            arguments = zip(list_bounds(claim.show), proof["arguments"], strict=True)
            return [
                line
                for number, (bound, entry) in enumerate(arguments, 1)
                for line in self._print_argument((*path, f"argument {number}"), claim, bound, entry)
            ]
        lines, is_single = [], len(proof["cases"]) == 1
        for number, case in enumerate(proof["cases"], 1):
            conditions = read_case(case, claim)
            narrowed = replace(claim, assume=claim.assume + conditions)
            body = self._print_proof((*path, f"case {number}"), narrowed, case["proof"])
            if is_single:
                phrase = ("The assumptions give ", *describe_conditions(conditions))
                return [self._fold(phrase, (*path, "cases"), proof["cover"]), *body]
            lines.append(Line(("Case ", *describe_conditions(conditions)), body))
        return [*lines, self._fold(("One of these cases holds",), (*path, "cases"), proof["cover"])]

    def _print_argument(self, path: Path, claim: Claim, bound: Bound, entry: Any) -> Iterator[Line]:
        obligations = Obligations(claim)
        argument = read_argument(entry, obligations, self.lemmas)
        proofs = entry["obligations"]

        rule, symbols = RULES[argument.rule], {"V": "V", "D": "D", **argument.constants}
        formulas = {"potential": rule.potential, "drift": rule.drift}

        def describe_obligation(kind: str) -> Phrase:
            formula = [Math(make_condition(formulas[kind], **symbols))] if kind in formulas else []
            return _OBLIGATIONS[kind], *formula

        def fold(*names: str) -> list[Line]:
            phrases = {x: describe_obligation(x.rstrip("-0123456789")) for x in names}
            return [self._fold(phrases[x], (*path, x), proofs[x]) for x in names if x in proofs]

        yield Line(("The model is well formed",), fold("parameters", "states"))
        if argument.invariant != TRUE:
            phrase: Phrase = ("Until the goal is met, ", Math(argument.invariant))
            yield Line(phrase, fold("start", "invariant"))
        yield _describe_potential(argument.potential)
        yield from fold("potential")
        if argument.lemma:
            phrase = (f"By {argument.lemma.id}, from every state E(T) is at most V",)
            yield Line(phrase, fold("lemma"))
        elif len(argument.steps) > 1:
            yield from fold("cover")
        for number, step in enumerate(() if argument.lemma else argument.steps, 1):
            body = fold(
                *(f"{x}-{number}" for x in ("monotone", "move", "rival", "pointwise", "drift"))
            )
            if step.loss not in (None, ZERO):
                body[0].phrase += (" by more than ", Math(step.loss or ZERO))
            yield Line(_describe_step(step, obligations.model, argument), body)
        yield Line(_describe_rule(argument))
        if bound.quantity.op == "state_probability":
            phrase = (
                "Once the goal is met, the run stays in the safe states, ",
                Math(argument.safe),
            )
            yield Line(phrase, fold("safe-start", "safe-move", "safe-stay", "safe-end"))
        if obligations.model.samples is not None:
            error = obligations.get_sampling_error(bound.quantity.args[-1])
            yield Line((
                "So far the estimates were within the error. By Hoeffding's inequality and a union "
                "bound, the sampled ones are too, except with probability ", Math(error),
            ))  # fmt: skip
        yield from fold("bound")

    def _fold(self, phrase: Phrase, path: Path, proof: Any) -> Line:
        """The sentence, with the proofs of the leaves below `path` folded beneath it."""
        leaves = [leaf for key, leaf in self.leaves.items() if key[: len(path)] == path]
        if len(json.dumps(proof)) > _MAX_LEAF_LENGTH:
            body = [Line(("The certificate has this proof, which is too long to write out",))]
        else:
            body = [line for leaf in leaves for line in self._print_leaf(leaf, len(leaves) > 1)]
        return Line(phrase, body, is_folded=True)

    def _print_leaf(self, leaf: Leaf, has_heading: bool) -> list[Line]:
        lines = list(
            self.print_leaf(leaf.claim, {"terms": leaf.terms, "proof": leaf.proof}, leaf.lemmas)
        )
        return [Line((leaf.path[-1].capitalize(),), lines)] if has_heading else lines


def _describe_potential(potential: Expr) -> Line:
    pieces = []
    while isinstance(potential, Node) and potential.op == "if":
        condition, value, potential = potential.args
        pieces.append(Line((Math(value), ", if ", Math(condition))))
    phrase = "Let the potential V be 0 on the goal, and elsewhere"
    if not pieces:
        return Line((f"{phrase} ", Math(potential)))
    return Line((phrase,), [*pieces, Line((Math(potential), ", otherwise"))])


def _describe_step(step: Step, model: Model, argument: Argument) -> Phrase:
    where = ("Outside the goal",) if step.when == TRUE else ("Where ", Math(step.when))
    if step.loss is not None:
        [move] = step.moves
        flips = _describe_flips(move, model)
        probability = Math(_simplify_probability(move, model))
        phrase = (*where, ", flipping ", *flips, " has probability ", probability)
        return *phrase, " and lowers V by at least ", Math(move.weight)
    side = "at most" if argument.rule in ("lower", "survival") else "at least"
    parts: list[str | Math] = [*where, f", a mutation lowers V by {side} "]
    for index, move in enumerate(step.moves):
        link = " if it flips " if move.is_exact else " for each choice, among its flips, of "
        parts += [
            *[", plus "] * bool(index),
            Math(move.weight),
            link,
            *_describe_flips(move, model),
        ]
    return tuple(parts)


def _simplify_probability(move: Move, model: Model) -> Expr:
    """The probability of an exact move, as a paper writes it."""
    pools = [(pool, k) for pool, k in zip(list_pools(model), move.counts, strict=True) if k != ZERO]
    ways = [pool if k == ONE else Node("binomial", (pool, k)) for pool, k in pools if pool != k]
    total = join("+", (k for _, k in pools))
    if all(isinstance(k, Fraction) for _, k in pools):
        total = evaluate_small_rational(total) or total
    [x, *_], values = model.state_variables, {"n": model.length, "p": model.rate, "k": total}
    if model.is_prefix and move.counts == (ONE, ZERO):
        return make_term("1/n" if model.mutation == "one-bit" else "p*(1 - p)^x", x=x, **values)
    if model.is_prefix or (model.mutation == "one-bit" and total != ONE):
        return get_move_mean(model, move)
    if model.mutation == "one-bit":
        return Node("/", (join("*", ways), model.length))
    powers = ("p" if total == ONE else "p^k", "(1 - p)^(n - k)")
    return join("*", [*ways, *(make_term(power, **values) for power in powers)])


def _describe_flips(move: Move, model: Model) -> Phrase:
    pools = [(x, bit) for x in model.state_variables for bit in ("zero", "one")]
    phrase: list[str | Math] = []
    for count, (name, bit) in zip(move.counts, pools, strict=True):
        if count != ZERO:
            block = (" of the block of ", Math(name)) if len(model.blocks) > 1 else ()
            bits = (f"a {bit}",) if count == ONE else (Math(count), f" {bit}s")
            if model.is_prefix and (count, bit) == (ONE, "zero"):
                bits = ("the first zero",)
            phrase += [*[" and "] * bool(phrase), *bits, *block]
    rest = " and no earlier bit" if model.is_prefix else " and no other bit"
    return *phrase, *[rest] * move.is_exact


def _describe_rule(argument: Argument) -> Phrase:
    constants = argument.constants
    match argument.rule:
        case "upper":
            return ("By additive drift, E(T) is at most V at the initial state",)
        case "lower":
            return ("By additive drift, E(T) is at least V at the initial state",)
        case "restart":
            period, ratio, repeats = (Math(constants[x]) for x in ("period", "ratio", "repeats"))
            rest = () if repeats.expr == ONE else (". There are ", repeats, " such periods")
            markov = "By Markov's inequality, from any state the goal is missed for "
            return markov, period, " generations with probability at most ", ratio, *rest
        case "decay":
            factor = Math(make_term("1 - d", d=constants["decay"]))
            conclusion = " in each generation, and bounds the probability of missing the goal"
            return "So the mean of V shrinks by the factor ", factor, conclusion
        case "survival":
            return ("In N generations the mean of V falls by at most N, which bounds Pr(T > N)",)
    raise ValueError(f"the rule `{argument.rule}` has no description")
