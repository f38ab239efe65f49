"""Certificates as self-contained Coq files.

A file holds the vocabulary, a checker that is proved sound in Coq, the certificate as data, and
the theorem. Coq runs the checker on the data, and derives the theorem from its answer.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

from proofs.checker.certificate import UNIVERSAL, make_vacuity_claim, parse_point
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError, require
from proofs.checker.library import iter_lemmas
from proofs.checker.polynomial import clear_caches
from proofs.checker.syntax import Node, convert_to_lambda
from proofs.export.coq.asymptotics import state_asymptotic_claim
from proofs.export.coq.certificate import Certificate, CertificateModule, format_kinds
from proofs.export.coq.names import format_comment, get_file_stem
from proofs.export.coq.prelude import Theory, format_library, format_prelude
from proofs.export.coq.runtime.derivation import DerivationWriter
from proofs.export.coq.runtime.prelude import list_runtime_theories
from proofs.export.coq.runtime.script import format_script
from proofs.export.coq.runtime.statement import Presentation, RuntimeStatement
from proofs.export.coq.statement import format_point_statement, format_universal_statement
from proofs.export.coq.syntax import format_expr, format_list

_LINE_WIDTH = 100


@dataclass(frozen=True)
class Export:
    id: str
    heading: str = ""
    body: str = ""  # what follows the prelude and the library
    results: tuple[str, ...] = ()  # the names of its theorem, and of its example
    reason: str = ""  # why there is no file
    library_paths: tuple[Path, ...] = ()  # the Coq proofs of the library lemmas that it cites
    theories: tuple[Theory, ...] = ()  # further shared text, each part after those that it needs

    @property
    def file_name(self) -> str:
        return f"{get_file_stem(self.id)}.v"

    @property
    def text(self) -> str | None:
        """The self-contained file."""
        shared = format_prelude() + format_library(self.library_paths)
        return self.format_file("\n".join([shared, *(theory.text for theory in self.theories)]))

    def format_file(self, shared: str) -> str | None:
        if not self.body:
            return None
        return f"{self.heading}\n\n{shared}\n{self.body}\nPrint Assumptions {self.results[0]}.\n"


class Theorem(NamedTuple):
    statement: str
    script: str
    preamble: str = ""  # imports and definitions that the statement needs


def export_all(
    claims: Sequence[Claim],
    certificates: Mapping[str, Certificate],
    lemmas: Iterable[Claim] = (),
    presentations: Sequence[Presentation] = (),
) -> Iterator[Export]:
    """Yield one export for each claim. `certificates` has those of `claims` and `lemmas`, by id."""
    claims_by_id = {claim.id: claim for claim in (*lemmas, *claims)}
    for claim in claims:
        try:
            require(claim.id in certificates, "it has no certificate")
            yield _export_claim(claim, CertificateModule(claims_by_id, certificates), presentations)
        except CertificateError as error:
            yield Export(claim.id, reason=str(error))
        except RecursionError:
            yield Export(claim.id, reason="it is nested too deeply")
        clear_caches()


def export_library() -> Iterator[Export]:
    """Yield the theorem of each library lemma, from its certificate or its Coq proof."""
    for lemma in iter_lemmas():
        module = CertificateModule({}, {})
        module.add_cited_lemmas([lemma.claim.id])
        validity = module.cited[lemma.claim.id].validity
        theorem = restate_valid_claim(lemma.claim, module, validity)
        yield assemble_export(lemma.claim, "proved", module, [theorem])


def _export_claim(
    claim: Claim, module: CertificateModule, presentations: Sequence[Presentation]
) -> Export:
    certificate = module.certificates[claim.id]
    if claim.eventually and certificate["verdict"] != "vacuous":
        prove_plain = partial(_prove_plain_claim, module)
        stated = state_asymptotic_claim(claim, certificate, module, prove_plain)
        return assemble_export(claim, certificate["verdict"], module, [Theorem(*x) for x in stated])
    theorems = []
    theories: tuple[Theory, ...] = ()
    if claim.model and certificate["verdict"] == "proved":
        presentation = next((x for x in presentations if x.applies_to(claim)), None)
        theorems.append(
            add_runtime_theorem(RuntimeStatement(claim, claim.model, presentation), module)
        )
        theories = list_runtime_theories(presentation)
    elif certificate["verdict"] in UNIVERSAL:
        theorems.append(add_universal_theorem(claim, module, certificate))
    if certificate["verdict"] != "vacuous":
        theorems.append(add_point_theorem(claim, module, certificate))
    export = assemble_export(claim, certificate["verdict"], module, theorems)
    return replace(export, theories=theories)


def _prove_plain_claim(
    module: CertificateModule, claim: Claim, entry: Certificate
) -> tuple[str, str]:
    validity = module.add_valid_claim(claim, entry["terms"], entry["proof"])
    return restate_valid_claim(claim, module, validity)[:2]


def assemble_export(
    claim: Claim, verdict: str, module: CertificateModule, theorems: Sequence[Theorem]
) -> Export:
    """Return the file with `module`, a theorem, and possibly an example of its assumptions."""
    name = get_file_stem(claim.id)
    results = (name, f"{name}_is_not_vacuous")[: len(theorems)]
    body = f"{module.format_module()}\nImport Reading.\n"
    for keyword, result, theorem in zip(("Theorem", "Example"), results, theorems, strict=False):
        body += (
            f"{theorem.preamble}\n{keyword} {result} :\n  {_wrap_long_lines(theorem.statement)}.\n"
        )
        body += f"Proof. {theorem.script} Qed.\n"
    labels = {"Claim": claim.id, "Verdict": verdict, "Source": claim.source, "Note": claim.note}
    lines = [f"{label}: {text}" for label, text in labels.items() if text]
    heading = format_comment("Written by evocert. The theorem is at the end.", *lines)
    return Export(claim.id, heading, body, results, library_paths=tuple(module.library_paths))


def _wrap_long_lines(statement: str) -> str:
    lines = statement.split("\n")
    return "\n".join(x.replace("/\\ ", "/\\\n    ") if len(x) > _LINE_WIDTH else x for x in lines)


def add_runtime_theorem(statement: RuntimeStatement, module: CertificateModule) -> Theorem:
    require(not statement.claim.sequences, "the Coq export cannot express a model with sequences")
    module.imports.append("Runtime")
    writer = DerivationWriter(statement.claim, statement.model, module)
    _, validity = writer.add_theorem(statement.claim)
    script = format_script(statement, validity)
    return Theorem(statement.format_theorem(), script, statement.format_preamble())


def add_universal_theorem(
    claim: Claim, module: CertificateModule, certificate: Certificate
) -> Theorem:
    is_vacuous = certificate["verdict"] == "vacuous"
    goal = make_vacuity_claim(claim) if is_vacuous else claim
    validity = module.add_valid_claim(goal, certificate["terms"], certificate["proof"])
    return restate_valid_claim(claim, module, validity, is_vacuous)


def restate_valid_claim(
    claim: Claim, module: CertificateModule, validity: str, is_vacuous: bool = False
) -> Theorem:
    """Return the statement of `claim`, derived from the Coq lemma named `validity`."""
    statement = format_universal_statement(claim, is_vacuous)
    name = module.define("at_every_point", f"proj1 (valid_iff _) {validity}")
    sequences = [f"sequence'{i}" for i in range(len(claim.sequences))]
    listed = "".join(f"(cons {x} " for x in sequences) + "nil" + ")" * len(sequences)
    script = f"Checker.restate (Certificate.{name} (Checker.list_sequences {listed}))."
    return Theorem(statement, "".join(f"intro {x}. " for x in sequences) + script)


def add_point_theorem(claim: Claim, module: CertificateModule, certificate: Certificate) -> Theorem:
    point, verdict = parse_point(claim, certificate["point"]), certificate["verdict"]
    conditions = [*claim.assume, *([Node("not", (claim.show,))] if verdict == "refuted" else [])]
    undefined = [claim.show] if verdict == "undefined" else []
    statement = format_point_statement(
        claim, point, [*conditions, *(Node("undefined", (x,)) for x in undefined)]
    )
    lambdas = (convert_to_lambda(cast(Node, point[name])).args for name in claim.sequences)
    lists = [
        [format_expr(point[name], ()) for name in claim.variables],
        [format_expr(body, [index]) for index, body in lambdas],
        *(
            [format_expr(x, claim.variables, claim.sequences) for x in part]
            for part in (conditions, undefined)
        ),
    ]
    proof = module.add_point_proof(claim, certificate)
    arguments = " ".join([module.lemmas, format_kinds(claim), *map(format_list, lists), proof])
    replayed = module.add_lemma(f"proves_at {arguments} = true", "replay.", "point_replayed")
    name = module.define("at_the_point", f"somewhere {arguments} {module.validity} {replayed}")
    witnesses = "".join(f"exists (F {i}%nat). " for i in range(len(claim.sequences)))
    script = f"destruct Certificate.{name} as [F H]. {witnesses}Checker.restate H."
    return Theorem(statement, script)
