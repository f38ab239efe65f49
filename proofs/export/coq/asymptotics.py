"""A claim with `eventually` as a Coq theorem, derived from the plain claims of its certificate.

The statements are trusted, as those of statement.py are. Each name made here has a `'`, so that no
variable of the claim shadows it.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from proofs.checker.asymptotics import AsymptoticTerm, Comparison, Obligation, Reduction
from proofs.checker.certificate import parse_point
from proofs.checker.claims import Claim
from proofs.checker.definitions import expand_definitions
from proofs.checker.process import conjoin, make_condition
from proofs.checker.syntax import Expr, Node, substitute
from proofs.export.coq.certificate import Certificate, CertificateModule
from proofs.export.coq.names import format_variable
from proofs.export.coq.statement import format_condition, format_term

type Theorem = tuple[str, str]  # a statement and its script
type PlainProver = Callable[[Claim, Mapping[str, Any]], Theorem]

_EVENTUALLY = "(exists N, forall n, (N <= v n)%R -> {} n)"
_LEMMAS = frozendict(
    weaken=(
        f"forall T (v : T -> R) (P Q : T -> Prop), {_EVENTUALLY.format('P')} ->\n"
        f"  (exists N, forall n, (N <= v n)%R -> P n -> Q n) -> {_EVENTUALLY.format('Q')}",
        "intros T v P Q [a A] [b B]. exists (Rmax a b). intros n H. "
        "pose proof (Rmax_l a b). pose proof (Rmax_r a b). apply B; [| apply A]; lra.",
    ),
    above=(
        "forall T (v : T -> R) t, exists N, forall n, (N <= v n)%R -> ~ (v n < t)%R",
        "intros T v t. exists t. intros. lra.",
    ),
    choose=(
        "forall Q : Prop, (exists N, forall k, (N <= k)%R -> (k > 0)%R -> Q) -> Q",
        "intros Q [a A]. pose proof (Rmax_l a 1). pose proof (Rmax_r a 1). "
        "apply (A (Rmax a 1)); lra.",
    ),
)


def state_asymptotic_claim(
    claim: Claim, certificate: Certificate, module: CertificateModule, prove_plain: PlainProver
) -> list[Theorem]:
    """Return the theorem and, for a proved claim, that large values are admissible."""
    reduction, argument = Reduction(claim), certificate["eventually"]
    verdict, point = certificate["verdict"], parse_point(claim, certificate["point"])
    names = {x: f"Certificate.{module.add_lemma(*lemma, x)}" for x, lemma in _LEMMAS.items()}
    writers = [
        _ObligationWriter(reduction, obligation, entry, names, prove_plain)
        for obligation, entry in reduction.iter_obligations(verdict, point, argument)
    ]
    if verdict != "proved":
        return [_conjoin_theorems([writer.state_obligation() for writer in writers])]
    pairs = zip(writers, reduction.comparisons, strict=False)
    theorems = [writer.state_comparison(x, argument["choices"]) for writer, x in pairs]
    return [_conjoin_theorems(theorems), writers[-1].state_obligation()]


def _conjoin_theorems(theorems: Sequence[Theorem]) -> Theorem:
    (statement, script), *others = theorems
    if not others:
        return statement, script
    other_statement, other_script = _conjoin_theorems(others)
    return f"({statement}) /\\\n  ({other_statement})", f"split. {{ {script} }}\n  {other_script}"


def _format_names(names: Sequence[str]) -> str:
    return " ".join(map(format_variable, names))


def _quantify(quantifier: str, *groups: tuple[Sequence[str], str]) -> str:
    binders = [f"({_format_names(names)} : {kind})" for names, kind in groups if names]
    return f"{quantifier} {' '.join(binders)}, " if binders else ""


class _ObligationWriter:
    def __init__(
        self,
        reduction: Reduction,
        obligation: Obligation,
        entry: Mapping[str, Any],
        lemma_names: Mapping[str, str],
        prove_plain: PlainProver,
    ):
        self.reduction, self.obligation, self.entry = reduction, obligation, entry
        self.lemma_names, self.prove_plain = lemma_names, prove_plain
        claim, self.variable = obligation.claim, obligation.variable
        self.ints = frozenset[Expr](claim.ints)
        terms = [x for part in reduction.comparisons for x in (*part.left, *part.right)]
        self.terms = [term for term in terms if term.name in obligation.functions]
        self.applications = {x.name: Node("at", (x.name, self.variable)) for x in terms}
        self.constants = [x for term in self.terms for x in term.constants.values()]
        self.has_free_factor = reduction.free_factor in claim.reals
        factors = [x for x in (reduction.factor, reduction.free_factor) if x in claim.reals]
        self.assume = claim.assume[: len(claim.assume) - len(self.constants) - len(factors)]
        bound = {self.variable, *self.constants, *factors, *obligation.functions}
        self.parameters = (
            (claim.sequences, "R -> R"),
            ([x for x in claim.ints if x not in bound], "Z"),
            ([x for x in claim.reals if x not in bound], "R"),
            (obligation.functions, "R -> R"),
        )

    def _format(self, condition: Expr) -> str:
        applied = expand_definitions(substitute(condition, self.applications))
        return format_condition(applied, True, self.ints)

    def _format_eventually(self, condition: Expr) -> str:
        name = format_variable(self.variable)
        kind = "Z" if self.variable in self.ints else "R"
        parts = [f"N' <= {name}", *map(self._format, (*self.assume, condition))]
        return f"(exists N' : R, forall {name} : {kind}, {' ->\n     '.join(parts)})"

    def _format_class(self, term: AsymptoticTerm, factor: str, is_premise: bool) -> str:
        membership = term.make_membership(factor)
        if not term.constants:
            name = format_variable(factor)
            return f"(forall {name} : R, {name} > 0 -> {self._format_eventually(membership)})"
        names = list(term.constants.values())
        signs = [make_condition("c > 0", c=name) for name in names]
        if is_premise:
            body = " /\\ ".join([*map(self._format, signs), self._format_eventually(membership)])
        else:
            body = self._format_eventually(conjoin(*signs, membership))
        return f"({_quantify('exists', (names, 'R'))}{body})"

    def _format_premises(self) -> str:
        classes = [self._format_class(x, self.reduction.factor, True) for x in self.terms]
        return _quantify("forall", *self.parameters) + "".join(f"\n  {x} ->" for x in classes)

    def _introduce_premises(self) -> str:
        """Return the script that proves the plain claim as L', and then names every premise."""
        statement, script = self.prove_plain(
            self.obligation.make_plain_claim(self.entry), self.entry
        )
        patterns = [format_variable(x) for names, _ in self.parameters for x in names]
        for index, term in enumerate(self.terms):
            names = list(map(format_variable, term.constants.values()))
            pattern = " & ".join([*names, *("?" for _ in names), f"H'{index}"])
            patterns.append(f"({pattern})" if names else pattern)
        introduction = f"intros {' '.join(patterns)}. " if patterns else ""
        return f"assert (L' : {statement}). {{ {script} }}\n  {introduction}"

    def _weaken(self, name: str, fact: str) -> str:
        return f"refine ({self.lemma_names['weaken']} {self._format_order(name)} _ _ {fact} _). "

    def _format_order(self, name: str) -> str:
        return "Z IZR" if name in self.ints else "R (fun x' => x')"

    def _exceed_thresholds(self, name: str) -> str:
        above = f"{self.lemma_names['above']} {self._format_order(name)}"
        bounds = (bound for x, bound in self.obligation.read_thresholds(self.entry) if x == name)
        texts = (format_term(expand_definitions(bound), self.ints) for bound in bounds)
        return "".join(self._weaken(name, f"({above} ({text}))") for text in texts)

    def _prove_eventually(self) -> str:
        """Return the script that derives the obligation from L', once M is fixed."""
        claim, factor, script = self.obligation.claim, self.reduction.factor, ""
        if factor in claim.reals:
            script += f"apply {self.lemma_names['choose']}. {self._exceed_thresholds(factor)}"
            script += f"exists 0. intros {format_variable(factor)} _. cbv beta. "
            script += f"intros {'? ' * len(self.entry.get('factor_thresholds', ()))}K'. "
        for index, term in enumerate(self.terms):
            fact = f"H'{index}" if term.constants else f"(H'{index} _ K')"
            script += self._weaken(self.variable, fact)
        name = format_variable(self.variable)
        values = (self.applications.get(x, x) for x in (*claim.sequences, *claim.variables))
        arguments = " ".join(f"({format_term(value, self.ints)})" for value in values)
        script += f"{self._exceed_thresholds(self.variable)}exists 0. intros {name} _. "
        return f"{script}specialize (L' {arguments}). revert L'. cbv beta. tauto."

    def state_obligation(self) -> Theorem:
        """State the obligation, with the certificate's own functions and constants in it."""
        name = format_variable(self.reduction.free_factor)
        factor = f"forall {name} : R, {name} > 0 -> " * self.has_free_factor
        conclusion = self._format_eventually(self.obligation.claim.show)
        script = self._introduce_premises() + f"intros {name} ?. " * self.has_free_factor
        return f"{self._format_premises()}\n  {factor}{conclusion}".lstrip(), (
            script + self._prove_eventually()
        )

    def state_comparison(self, comparison: Comparison, choices: Any) -> Theorem:
        """For all functions on the left, some functions on the right satisfy the comparison."""
        condition, left, right = comparison
        factor, values = (
            self.reduction.free_factor,
            self.reduction.read_choices(choices, right, left),
        )
        parts = [self._format_class(term, factor, False) for term in right]
        functions = _quantify("exists", ([term.name for term in right], "R -> R"))
        conclusion = " /\\\n  ".join([*parts, self._format_eventually(condition)])

        def format_choice(name: str) -> str:
            value = expand_definitions(substitute(values[name], self.applications))
            return format_term(value, self.ints)

        name, variable = format_variable(factor), format_variable(self.variable)
        main = f"forall {name} : R, {name} > 0 -> "
        main += self._format_eventually(self.obligation.claim.show)
        script = f"{self._introduce_premises()}assert (E' : {main}). "
        script += f"{{ intros {name} ?. {self._prove_eventually()} }}\n  clear L'. "
        script += "".join(
            f"exists (fun {variable} : R => {format_choice(x.name)}). " for x in right
        )
        finish = f"exists 0. intros {variable} _. cbv beta. unfold Rminus. clear. intuition lra."
        default = self._weaken(self.variable, "(E' 1 Rlt_0_1)") + finish
        for term in right:
            if term.constants:
                witnesses = ", ".join(f"({format_choice(x)})" for x in term.constants.values())
                script += f"split. {{ exists {witnesses}. {default} }}\n  "
            else:
                fact = self._weaken(self.variable, f"(E' {name} M')")
                script += f"split. {{ intros {name} M'. {fact}{finish} }}\n  "
        return f"{self._format_premises()}\n  {functions}{conclusion}".lstrip(), script + default
