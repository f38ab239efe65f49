"""The certificate of a runtime theorem as data for theory/Theorems.v. Nothing here is trusted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError, require
from proofs.checker.models import Model
from proofs.checker.obligations import RULES, Argument, Obligations, Step
from proofs.checker.process import Move
from proofs.checker.quantities import Bound, get_state_condition, list_bounds
from proofs.checker.syntax import Expr, Node, get_free_names
from proofs.checker.theorems import read_argument, read_auxiliary_lemma, read_case
from proofs.export.coq.certificate import CertificateModule, format_claim
from proofs.export.coq.syntax import (
    RELATIONS,
    format_boolean,
    format_expr,
    format_list,
    make_unsupported_error,
)

_CONSTRUCTORS = frozendict(
    upper="Upper", lower="Lower", restart="Restart", decay="Decay", survival="Survival"
)


def _format_branches(conditions: Iterable[str], cover: str, branches: Sequence[str]) -> str:
    first, *others = branches
    return f"{format_list(conditions)} {cover} (pick {first} {format_list(others)})"


class DerivationWriter:
    """Adds to `module` the theorems on one model, all over the parameters of the exported claim."""

    def __init__(self, claim: Claim, model: Model, module: CertificateModule):
        self.module, self.model = module, model
        self.ints = tuple(x for x in claim.ints if x not in model.state_variables)
        self.parameters = self.ints + claim.reals
        self.state_names = model.state_variables + self.parameters
        self.kinds = format_list(format_boolean(x in self.ints) for x in self.parameters)
        self.syntax = self._format_syntax()
        self.lemmas: dict[str, tuple[str, str]] = {}  # by id: the theorem, and its Coq lemma

    def _format_parameter_term(self, expr: Expr | None) -> str:
        """Return an `option expr`."""
        return "None" if expr is None else f"(Some {format_expr(expr, self.parameters)})"

    def _format_state_term(self, expr: Expr) -> str:
        return format_expr(expr, self.state_names)

    def _format_syntax(self) -> str:
        model = self.model
        constants = (model.offspring, model.tolerance, model.neutral, model.error)
        fields = [
            format_list(format_expr(block.size, self.parameters) for block in model.blocks),
            format_boolean(model.is_prefix),
            *map(self._format_state_term, (model.fitness, model.goal, model.feasible)),
            self._format_parameter_term(None if model.mutation == "one-bit" else model.rate),
            *(format_expr(x, self.parameters) for x in constants),
        ]
        return f"(Syntax {' '.join(fields)})"

    def _format_assumptions(self, conditions: Iterable[Expr]) -> str:
        return format_list(
            f"OnStart {self._format_state_term(x)}"
            if get_free_names(x) & set(self.model.state_variables)
            else f"OnParameters {format_expr(x, self.parameters)}"
            for x in conditions
        )

    def _format_bound(self, bound: Bound) -> str:
        match bound.quantity:
            case Node("expected_time"):
                quantity = "ExpectedTime"
            case Node("tail_probability", (last,)):
                quantity = f"(TailProbability {self._format_state_term(last)})"
            case Node("state_probability", (_, last)):
                condition = self._format_state_term(get_state_condition(bound.quantity, self.model))
                quantity = f"(StateProbability {condition} {format_expr(last, self.parameters)})"
            case _:
                raise make_unsupported_error(bound.quantity.op)
        limit = self._format_state_term(bound.limit)
        return f"Bound {quantity} {RELATIONS[bound.relation]} {limit}"

    def add_theorem(self, claim: Claim) -> tuple[str, str]:
        """Return the claim as a `theorem`, and the name of the Coq lemma that it is valid."""
        module, certificate = self.module, self.module.certificates.get(claim.id, {})
        require("theorem" in certificate, f'its lemma "{claim.id}" has no certificate')
        if retyped := set(claim.reals) & set(self.ints):
            raise CertificateError(f'`{min(retyped)}` is real in its lemma "{claim.id}"')
        proof = certificate["theorem"]["proof"]
        self._add_cited_theorems(proof)
        for entry in certificate["theorem"]["lemmas"]:
            lemma = read_auxiliary_lemma(entry)
            derivation = self._format_plain_derivation(lemma, entry["proof"])
            script = f"refine (check_claim_sound _ _ {derivation} {module.validity} _). replay."
            validity = module.add_lemma(f"valid {format_claim(lemma)}", script, "valid")
            module.register_lemma(lemma.id, lemma, validity)
        derivation = module.define("derivation", self._format_derivation(claim, proof))
        bounds = format_list(map(self._format_bound, list_bounds(claim.show)))
        theorem = f"(MakeTheorem {self._format_assumptions(claim.assume)} {bounds})"
        known = "".join(f"(Forall_cons _ {name} " for _, name in self.lemmas.values())
        known += "(Forall_nil _)" + ")" * len(self.lemmas)
        samples = self._format_parameter_term(claim.model.samples if claim.model else None)
        return theorem, module.add_lemma(
            f"is_valid_theorem {self.kinds} {self.syntax} {samples} {theorem}",
            f"refine (check_theorem_sound _ _ _ _ _ _ {derivation} {module.validity} {known} _)."
            " replay.",
            "theorem",
        )

    def _add_cited_theorems(self, proof: Mapping[str, Any]) -> None:
        for case in proof.get("cases", ()):
            self._add_cited_theorems(case["proof"])
        for entry in proof.get("arguments", ()):
            if (lemma_id := entry["lemma"]) is not None and lemma_id not in self.lemmas:
                require(
                    lemma_id in self.module.claims, f'its lemma "{lemma_id}" has no certificate'
                )
                self.lemmas[lemma_id] = self.add_theorem(self.module.claims[lemma_id])

    def _format_derivation(self, claim: Claim, proof: Mapping[str, Any]) -> str:
        obligations = Obligations(claim)
        if "cases" in proof:
            conditions = [read_case(case, claim) for case in proof["cases"]]
            plain = self._lay_out(replace(claim, model=None), obligations)
            branches = [
                self._format_derivation(replace(claim, assume=claim.assume + x), case["proof"])
                for x, case in zip(conditions, proof["cases"], strict=True)
            ]
            cover = self._format_plain_derivation(plain, proof["cover"])
            cases = _format_branches(map(self._format_assumptions, conditions), cover, branches)
            return f"(Cases {cases})"
        pairs = []
        for bound, entry in zip(list_bounds(claim.show), proof["arguments"], strict=True):
            argument = read_argument(entry, obligations, self.module.claims)
            proofs = format_list(
                self._format_plain_derivation(
                    self._lay_out(x, obligations), entry["obligations"][x.id]
                )
                for x in obligations.iter_claims(bound, argument)
            )
            pairs.append(f"({self._format_argument(argument, obligations.age)}, {proofs})")
        return f"(Arguments {format_list(pairs)})"

    def _lay_out(self, obligation: Claim, obligations: Obligations) -> Claim:
        """Give `obligation` the variables of theory/Formulas.v. Unused ones get placeholders."""
        states = (obligations.parent, obligations.child, obligations.rival)
        own = [
            *(x for state in states for x in state.values()),
            *obligations.flips,
            obligations.age,
        ]
        parameters = (x if x in obligations.claim.variables else "" for x in self.parameters)
        names = [
            x if x in obligation.variables else f"{i}'" for i, x in enumerate([*own, *parameters])
        ]
        int_count = len(own) + len(self.ints)
        return replace(obligation, ints=tuple(names[:int_count]), reals=tuple(names[int_count:]))

    def _format_plain_derivation(self, claim: Claim, proof: Mapping[str, Any]) -> str:
        if "cases" not in proof:
            return f"(Direct {self.module.add_proof(claim, proof['terms'], proof['proof'])})"
        conditions = (
            format_list(format_expr(x, claim.variables) for x in read_case(case, claim))
            for case in proof["cases"]
        )
        cover = self._format_plain_derivation(claim, proof["cover"])
        branches = [self._format_plain_derivation(claim, case["proof"]) for case in proof["cases"]]
        return f"(PlainCases {_format_branches(conditions, cover, branches)})"

    def _format_argument(self, argument: Argument, age: str) -> str:
        if argument.rule not in _CONSTRUCTORS:
            raise make_unsupported_error(argument.rule)
        constants = (argument.constants[name] for name in RULES[argument.rule].constants)
        rule = [_CONSTRUCTORS[argument.rule], *(format_expr(x, self.parameters) for x in constants)]
        if argument.lemma:
            evidence = f"ByLemma {list(self.lemmas).index(argument.lemma.id)}"
        else:
            evidence = f"BySteps {format_list(map(self._format_step, argument.steps))}"
        fields = [
            f"({' '.join(rule)})",
            *map(self._format_state_term, (argument.potential, argument.invariant)),
            f"({evidence})",
            format_expr(argument.safe, (age, *self.state_names)),
            format_boolean(age in get_free_names(argument.safe)),
        ]
        return f"Argument {' '.join(fields)}"

    def _format_step(self, step: Step) -> str:
        moves = list(map(self._format_move, step.moves))
        if step.loss is None:
            method = f"Pointwise {format_list(moves)}"
        else:
            method = f"Monotone {moves[0]} {self._format_state_term(step.loss)}"
        return f"({self._format_state_term(step.when)}, {method})"

    def _format_move(self, move: Move) -> str:
        counts = format_list(map(self._format_state_term, move.counts))
        weight = self._format_state_term(move.weight)
        return f"(Move {weight} {counts} {format_boolean(move.is_exact)})"
