"""A certificate as data for the checker in theory/. Nothing here is trusted: Coq replays it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from proofs.checker.axioms import require_atom
from proofs.checker.certificate import UNIVERSAL, read_certificate
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError, require
from proofs.checker.library import is_library_lemma, load_lemma
from proofs.checker.normal_form import get_binder_type
from proofs.checker.polynomial import Atom, Monomial, Poly
from proofs.checker.rules import ProofChecker, Scope
from proofs.checker.semantics import INDEX
from proofs.export.coq.prelude import get_library_theorem_name
from proofs.export.coq.syntax import (
    RELATIONS,
    format_binder,
    format_boolean,
    format_expr,
    format_list,
    format_rational,
)

type Certificate = Mapping[str, Any]

_AXIOMS = frozendict(
    order="SameOrder",
    round="Rounding",
    whole="WholePower",
    subst="Substitution",
    peel="LastTerm",
    instance="Instance",
)


def format_kinds(claim: Claim) -> str:
    return format_list(format_boolean(name in claim.ints) for name in claim.variables)


def format_claim(claim: Claim) -> str:
    *assume, show = (
        format_expr(x, claim.variables, claim.sequences) for x in (*claim.assume, claim.show)
    )
    return f"(Claim {format_kinds(claim)} {format_list(assume)} {show})"


def _iter_cited_ids(proof: Any) -> Iterator[str]:
    pending = [proof]
    while pending:
        match pending.pop():
            case ["lemma", str(lemma_id), dict()]:
                yield lemma_id
            case list(parts):
                pending += parts


class CitedLemma(NamedTuple):
    position: int  # in the list of lemmas, from its end
    claim: Claim
    validity: str  # the name of the Coq lemma `valid claim`


class CertificateModule:
    """The sentences of `Module Certificate`: terms, proofs, and the lemmas that they cite.

    `lemmas` names the Coq list of the claims proved so far, and `validity` its `Forall valid`.
    """

    def __init__(self, claims: Mapping[str, Claim], certificates: Mapping[str, Certificate]):
        self.claims, self.certificates = claims, certificates
        self.sentences: list[str] = []
        self.library_paths: list[Path] = []  # the Coq proofs that must precede the module
        self.imports = ["List", "ListNotations", "Checker"]
        self.lemmas, self.validity = "[]", "(Forall_nil valid)"
        self.cited: dict[str, CitedLemma] = {}
        self._names: dict[str, str] = {}  # by the body of the definition

    def format_module(self) -> str:
        opening = f"Module Certificate.\nImport {' '.join(self.imports)}."
        return "\n".join([opening, *self.sentences, "End Certificate.\n"])

    def define(self, prefix: str, body: str) -> str:
        if body not in self._names:
            self._names[body] = f"{prefix}{len(self._names)}'"
            self.sentences.append(f"Definition {self._names[body]} := {body}.")
        return self._names[body]

    def add_lemma(self, statement: str, script: str, prefix: str) -> str:
        """Add a Coq lemma and return its name."""
        name = f"{prefix}{len(self.sentences)}'"
        self.sentences.append(f"Lemma {name} : {statement}.\nProof. {script} Qed.")
        return name

    def add_proof(self, claim: Claim, terms: Mapping[str, str], proof: Any) -> str:
        """Add `proof` after the lemmas that it cites, and return its name."""
        self.add_cited_lemmas(_iter_cited_ids(proof))
        reader = ProofChecker(claim, terms, {})
        scope = Scope(reader.names, claim.show, reader.names)
        return _ProofWriter(self, reader).format_steps(proof, scope)

    def add_valid_claim(self, claim: Claim, terms: Mapping[str, str], proof: Any) -> str:
        """Replay `proof`, and return the name of the Coq lemma `valid claim`."""
        name = self.add_proof(claim, terms, proof)
        script = f"refine (proves_sound {self.lemmas} _ {name} {self.validity} _). replay."
        return self.add_lemma(f"valid {format_claim(claim)}", script, "valid")

    def add_cited_lemmas(self, lemma_ids: Iterable[str]) -> None:
        """Add each lemma after those that it cites, without recursion: a chain may be long."""
        pending, visited = list(lemma_ids), set[str]()
        while pending:
            if (lemma_id := pending[-1]) in self.cited:
                pending.pop()
                continue
            claim, certificate = self._find_lemma(lemma_id)
            cited_ids = _iter_cited_ids(certificate["proof"] if certificate else [])
            if missing := [x for x in cited_ids if x not in self.cited]:
                require(lemma_id not in visited, f'its lemma "{lemma_id}" cites itself')
                visited.add(lemma_id)
                pending += missing
            else:
                self._add_cited_lemma(lemma_id, claim, certificate)

    def _find_lemma(self, lemma_id: str) -> tuple[Claim, Certificate | None]:
        """Return the lemma and its certificate, which is None if it has a Coq proof."""
        if self.certificates.get(lemma_id, {}).get("verdict") in UNIVERSAL:
            return self.claims[lemma_id], self.certificates[lemma_id]
        require(is_library_lemma(lemma_id), f'its lemma "{lemma_id}" has no certificate')
        lemma = load_lemma(lemma_id)
        return lemma.claim, None if lemma.coq_files else read_certificate(lemma.certificate_path)

    def _add_cited_lemma(
        self, lemma_id: str, claim: Claim, certificate: Certificate | None
    ) -> None:
        if certificate:
            name = self.add_valid_claim(claim, certificate["terms"], certificate["proof"])
        else:
            self.library_paths += load_lemma(lemma_id).coq_files
            arguments = "".join(f" (F {i}%nat)" for i in range(len(claim.sequences)))
            theorem = f"Library.{get_library_theorem_name(lemma_id)}{arguments}"
            script = f"apply valid_iff. intro F. recall ({theorem})."
            name = self.add_lemma(f"valid {format_claim(claim)}", script, "valid")
        self.register_lemma(lemma_id, claim, name)

    def register_lemma(self, lemma_id: str, claim: Claim, name: str) -> None:
        """Make `lemma_id` cite `claim`, which the Coq lemma `name` shows valid."""
        if lemma_id in self.cited:  # the certificates of two theorems may use one id
            self.cited[name] = self.cited.pop(lemma_id)
        self.cited[lemma_id] = CitedLemma(len(self.cited), claim, name)
        self.lemmas = self.define("lemmas", f"{format_claim(claim)} :: {self.lemmas}")
        script = f"exact (Forall_cons _ {name} {self.validity})."
        self.validity = self.add_lemma(f"Forall valid {self.lemmas}", script, "all_valid")

    def add_point_proof(self, claim: Claim, certificate: Certificate) -> str:
        closed_claim = replace(claim, ints=(), reals=(), sequences=())
        return self.add_proof(closed_claim, certificate["terms"], certificate["point_proof"])


class _ProofWriter:
    def __init__(self, module: CertificateModule, reader: ProofChecker):
        self.module, self.reader, self.sequences = module, reader, reader.claim.sequences
        self.variable_numbers = {name: number for number, name in enumerate(reader.names)}
        self.defined_names: dict[Atom | Poly, str] = {}

    def format_steps(self, steps: list[Any], scope: Scope) -> str:
        parts = [self.format_step(step, scope) for step in steps] or ["Skip"]
        chain = "".join(f"Then ({part}) (" for part in parts[:-1]) + parts[-1]
        return self.module.define("proof", chain + ")" * (len(parts) - 1))

    def format_step(self, step: Any, scope: Scope) -> str:
        def format_term(text: str, term_scope: Scope = scope) -> str:
            return self.format_poly(self.reader.parse_term(text, term_scope))

        match step:
            case ["holds"]:
                return "Holds"
            case ["out", i]:
                return f"Out {i:d}"
            case ["split" | "have" as rule, text, relation, *proofs]:
                cases = " ".join(self.format_steps(proof, scope) for proof in proofs)
                return f"{rule.title()} {format_term(text)} {RELATIONS[relation]} {cases}"
            case ["sum", *rows]:
                products = (format_list(map(format_term, row)) for row in rows)
                return f"Use (Contradiction {format_list(products)})"
            case ["lemma", lemma_id, texts]:
                return self.format_lemma_instance(lemma_id, texts, scope)
            case ["exp", text, order]:
                return f"Use (ExpBound {format_term(text)} {order:d})"
            case [rule, *texts] if rule in _AXIOMS:
                return f"Use ({_AXIOMS[rule]} {' '.join(map(format_term, texts))})"
            case ["mono" | "induct" as rule, name, f, a, b, mode, inner_steps, proof]:
                inner, t = self.declare_variable(scope, name, is_integer=rule == "induct")
                terms = f"{format_term(f, inner)} {format_term(a)} {format_term(b)}"
                cases = f"{self.format_steps(inner_steps, inner)} {self.format_steps(proof, inner)}"
                signs = format_boolean(mode) if rule == "mono" else RELATIONS[mode]
                return f"{rule.title()} {t} {terms} {signs} {cases}"
            case ["integrate", name, integral, f, relation, inner_steps, proof]:
                inner, t = self.declare_variable(scope, name, is_integer=False)
                terms = f"{format_term(integral)} {format_term(f, inner)}"
                cases = f"{self.format_steps(inner_steps, inner)} {self.format_steps(proof, inner)}"
                return f"Integrate {t} {terms} {RELATIONS[relation]} {cases}"
            case ["defined" | "all", name, text, proof]:
                kind = require_atom(self.reader.parse_term(text, scope)).kind
                inner, k = self.declare_variable(scope, name, get_binder_type(kind) == "integer")
                return f"EveryTerm {k} {format_term(text)} {self.format_steps(proof, inner)}"
        raise CertificateError("its certificate has a step that Coq's checker does not know")

    def format_lemma_instance(self, lemma_id: str, texts: Mapping[str, str], scope: Scope) -> str:
        position, lemma, _ = self.module.cited[lemma_id]
        values = (
            self.format_poly(self.reader.parse_term(texts[x], scope)) for x in lemma.variables
        )
        parameters: dict[str, Poly] = {}
        bodies = []
        for name in lemma.sequences:
            sequence = self.reader.parse_sequence(texts[name], scope)
            parameters |= sequence.parameters
            bodies.append(
                format_expr(sequence.body, [sequence.index_name, *parameters], self.sequences)
            )
        lists = map(format_list, (map(self.format_poly, parameters.values()), values, bodies))
        return f"Use (AgainstLemma {position} {' '.join(lists)})"

    def declare_variable(self, scope: Scope, name: str, is_integer: bool) -> tuple[Scope, int]:
        number = self.variable_numbers.setdefault(name, len(self.variable_numbers))
        return scope.declare_variable(name, is_integer)[0], number

    def format_poly(self, p: Poly) -> str:
        if p not in self.defined_names:
            terms = (
                f"term {format_rational(c)} ({self.format_monomial(m)}) (" for m, c in p.items()
            )
            self.defined_names[p] = self.module.define(
                "poly", "".join(terms) + "Zero" + ")" * len(p)
            )
        return self.defined_names[p]

    def format_monomial(self, monomial: Monomial) -> str:
        factors = (f"factor {self.define_atom(x)} {format_rational(k)} (" for x, k in monomial)
        return "".join(factors) + "One" + ")" * len(monomial)

    def define_atom(self, x: Atom) -> str:
        if x not in self.defined_names:
            self.defined_names[x] = self.module.define("atom", self.format_atom(x))
        return self.defined_names[x]

    def format_atom(self, x: Atom) -> str:
        args = list(map(self.format_poly, x.args))
        match x.kind:
            case "int" | "real":
                return (
                    f"Var {format_boolean(x.kind == 'int')} {self.variable_numbers[str(x.label)]}"
                )
            case "pi":
                return "Fn KPi Zero"
            case "at":
                return f"Fn (KElement {self.sequences.index(x.label)}) {args[0]}"
            case "exp" | "log" | "floor" | "ceil" | "Hold":
                return f"Fn K{x.kind.title()} {args[0]}"
        low, high, *parameters = args
        names = [INDEX, *(f"${i}" for i in range(len(parameters)))]
        body = format_expr(x.label, names, self.sequences)
        return (
            f"Series {format_binder(x.kind)} {body} {low} {high} (packed {format_list(parameters)})"
        )
