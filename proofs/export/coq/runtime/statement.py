"""A claim about a model as a Coq proposition, in the terms of theory/Process.v. It is trusted."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from proofs.checker.claims import Claim
from proofs.checker.definitions import expand_definitions
from proofs.checker.models import TRUE, ZERO, Model
from proofs.checker.quantities import Bound, get_state_condition, list_bounds
from proofs.checker.syntax import Expr, Node, get_free_names
from proofs.export.coq.names import format_variable
from proofs.export.coq.statement import format_condition, format_term, iter_guards
from proofs.export.coq.syntax import make_unsupported_error

_EXPECTED_TIME = frozendict(
    {
        "<=": "expected_time_at_most",
        ">=": "expected_time_at_least",
        "<": "~ expected_time_at_least",
        ">": "~ expected_time_at_most",
    }
)


@dataclass(frozen=True)
class Presentation:
    """A model's fitness as its source defines it, on strings instead of counts.

    The texts are Coq code. They name the model's parameters, and the string as `{string}`.
    """

    model: Model
    definitions: Path  # part of the statement, and so trusted
    proofs: Path
    strings: Sequence[str]  # further parameters, of type `bits`
    hypotheses: Sequence[str]  # about `strings`
    state_values: Sequence[str]
    fitness_name: str
    fitness: str
    encoding_tactic: str  # proves `is_encoding`
    fitness_tactic: str  # rewrites `fitness` to the model's term

    def applies_to(self, claim: Claim) -> bool:
        """Whether the claim's model has these blocks and this fitness, and no name is captured."""
        if claim.model is None:
            return False
        ours, theirs = (
            (x.blocks, x.is_prefix, x.fitness, set(x.ints) & set(self.model.parameters))
            for x in (self.model, claim.model)
        )
        texts = (*self.strings, *self.state_values, self.fitness_name, self.fitness)
        added = set(claim.variables) - {*self.model.parameters, *self.model.state_variables}
        return ours == theirs and not added & set(re.findall(r"\w+", " ".join(texts)))


class Hypothesis(NamedTuple):
    name: str
    proposition: str


def _replace_subterm(expr: Expr, old: Expr, new: Expr) -> Expr:
    if expr == old:
        return new
    if not isinstance(expr, Node):
        return expr
    return Node(expr.op, tuple(_replace_subterm(x, old, new) for x in expr.args))


class RuntimeStatement:
    """The definition `algorithm`, and the theorem about its run from the string `start`."""

    def __init__(self, claim: Claim, model: Model, presentation: Presentation | None):
        if model.selection != "plus" or model.mutation not in ("standard-bit", "one-bit"):
            raise make_unsupported_error(f"{model.mutation} mutation, {model.selection} selection")
        self.claim, self.model, self.presentation = claim, model, presentation
        self.ints = frozenset[Expr](claim.ints) - set(model.state_variables)
        self.strings = presentation.strings if presentation else ()
        self.has_adversary = model.samples is None and model.error != ZERO
        arguments = (*map(format_variable, model.parameters), *self.strings)
        self.algorithm = f"({' '.join(['algorithm', *arguments])})"
        if model.samples is not None:
            self.estimator = f"(sampled_estimate {self.format_atom(model.samples)})"
        elif self.has_adversary:
            self.estimator = "(adversarial_estimate adversary)"
        else:
            self.estimator = "exact_estimate"

    def format_term(self, term: Expr) -> str:
        return format_term(expand_definitions(term), self.ints)

    def format_atom(self, term: Expr) -> str:
        return format_term(expand_definitions(term), self.ints, max_level=0)

    def format_truth(self, condition: Expr) -> str:
        if condition == TRUE:
            return "True"
        return format_condition(expand_definitions(condition), True, self.ints)

    def list_state_values(self, string: str) -> list[str]:
        if self.presentation:
            return [text.format(string=string) for text in self.presentation.state_values]
        if self.model.is_prefix:
            return [f"leading_ones {string}"]
        values = []
        for block in self.model.blocks:
            values.append(f"ones (take {self.format_atom(block.size)} {string})")
            string = f"(drop {self.format_atom(block.size)} {string})"
        return values

    def _format_bindings(self, string: str, expr: Expr) -> str:
        """Return a `let` for each quantity of `string` that `expr` names."""
        values = dict(zip(self.model.state_variables, self.list_state_values(string), strict=True))
        if self.presentation:
            values[self.presentation.fitness_name] = self.presentation.fitness.format(string=string)
        used = get_free_names(expr)
        return "".join(f"let {format_variable(x)} := {values[x]} in " for x in values if x in used)

    def _present_fitness(self, expr: Expr) -> Expr:
        if not self.presentation:
            return expr
        return _replace_subterm(expr, self.model.fitness, self.presentation.fitness_name)

    def _format_predicate(self, condition: Expr) -> str:
        bindings = self._format_bindings("string", condition)
        return f"fun string => {bindings}{self.format_truth(condition)}"

    def _format_binders(self, names: Sequence[str]) -> str:
        groups: Mapping[str, Sequence[str]] = {
            "Z": [format_variable(x) for x in names if x in self.ints],
            "R": [format_variable(x) for x in names if x not in self.ints],
            "bits": self.strings,
        }
        return "".join(f" ({' '.join(x)} : {kind})" for kind, x in groups.items() if x)

    def format_preamble(self) -> str:
        """Return the imports of the statement's words, and the definition `algorithm`."""
        model, fitness = self.model, self._present_fitness(self.model.fitness)
        is_one_bit = model.mutation == "one-bit"
        value = self.format_term(fitness)
        fields = {
            "string_length": self.format_term(model.length),
            "fitness": f"fun string => {self._format_bindings('string', fitness)}{value}",
            "goal": self._format_predicate(model.goal),
            "feasible": self._format_predicate(model.feasible),
            "mutation": "One_bit" if is_one_bit else f"Standard_bit {self.format_atom(model.rate)}",
            "offspring": self.format_term(model.offspring),
            "tolerance": self.format_term(model.tolerance),
            "neutral": self.format_term(model.neutral),
        }
        body = ";\n".join(f"  {name} := {text}" for name, text in fields.items())
        imports = (
            f"Process {self.presentation.definitions.stem}" if self.presentation else "Process"
        )
        binders = self._format_binders(model.parameters)
        return f"Import {imports}.\n\nDefinition algorithm{binders} : model := {{|\n{body} |}}.\n"

    @property
    def parameters(self) -> list[str]:
        return [x for x in self.claim.variables if x not in self.model.state_variables]

    def list_string_hypotheses(self) -> list[Hypothesis]:
        """What is assumed of the strings and of the adversary."""
        texts = [
            *(self.presentation.hypotheses if self.presentation else ()),
            f"size start = {self.format_term(self.model.length)}",
        ]
        if self.has_adversary:
            texts.append(f"errs_below {self.format_atom(self.model.error)} adversary")
        return [Hypothesis(f"given'{i}", text) for i, text in enumerate(texts)]

    def list_assumptions(self) -> list[Hypothesis]:
        conditions = enumerate(self.claim.assume)
        return [Hypothesis(f"assumed'{i}", self.format_truth(x)) for i, x in conditions]

    def _format_bound(self, bound: Bound) -> str:
        run, limit = f"{self.algorithm} {self.estimator} start", self.format_term(bound.limit)
        match bound.quantity:
            case Node("expected_time"):
                text = f"{_EXPECTED_TIME[bound.relation]} {run} {self.format_atom(bound.limit)}"
            case Node("tail_probability", (last,)):
                text = f"tail_probability {run} {self.format_atom(last)} {bound.relation} {limit}"
            case Node("state_probability", (_, last)):
                condition = self._present_fitness(get_state_condition(bound.quantity, self.model))
                arguments = (
                    f"\n    ({self._format_predicate(condition)})\n    {self.format_atom(last)}"
                )
                text = f"state_probability {run}{arguments} {bound.relation} {limit}"
            case _:
                raise make_unsupported_error(bound.quantity.op)
        return " /\\ ".join([*dict.fromkeys(self._iter_bound_guards(bound)), text])

    def _iter_bound_guards(self, bound: Bound) -> Iterator[str]:
        for term in (*bound.quantity.args[-1:], bound.limit):
            yield from iter_guards(expand_definitions(term), self.ints)

    def format_theorem(self) -> str:
        binders = self._format_binders(self.parameters) + " (start : bits)"
        binders += " (adversary : history -> nat -> R)" * self.has_adversary
        bindings = self._format_bindings("start", Node("+", self.model.state_variables))
        bounds = [self._format_bound(x) for x in list_bounds(self.claim.show)]
        lines = [
            f"forall{binders},",
            *(f"{x.proposition} ->" for x in self.list_string_hypotheses()),
            bindings.strip(),
            *(f"{x.proposition} ->" for x in self.list_assumptions()),
            f"well_formed {self.algorithm} /\\",
            " /\\\n  ".join(f"({x})" if len(bounds) > 1 else x for x in bounds),
        ]
        return "\n  ".join(lines)
