"""The claims of report.json, joined with their statements and proofs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from checks.report.asymptotics import describe_asymptotics
from checks.report.written_proofs import ProofMarkup
from checks.support.serialization import Json
from proofs.checker.certificate import get_certificate_filename
from proofs.checker.claims import Claim, ClaimFile
from proofs.checker.errors import InputError
from proofs.language.phrase import Math, Phrase
from proofs.language.statement import (
    Statement,
    describe_premises,
    get_called_names,
    get_declared_names,
    parse_statement,
    parse_unexpanded,
)


def format_anchor(claim_id: str) -> str:
    return "claim-" + get_certificate_filename(claim_id).removesuffix(".json")


@dataclass(frozen=True)
class Entry:
    result: Json
    claim: Claim
    file: ClaimFile
    proof: ProofMarkup | None

    @cached_property
    def statement(self) -> Statement:
        return parse_statement(self.claim, self.file.macros)

    @property
    def premises(self) -> Phrase:
        return describe_premises(self.claim, self.statement.assume)

    @property
    def definitions(self) -> list[str]:
        return sorted(
            set().union(*map(get_called_names, (*self.statement.assume, self.statement.show)))
        )

    @property
    def asymptotics(self) -> list[str]:
        return list(describe_asymptotics(self.claim.eventually, self.result))

    def parse_term(self, text: str) -> Phrase:
        """A part of the claim, as the refuter names it."""
        try:
            return (Math(parse_unexpanded(text, get_declared_names(self.claim), {})),)
        except InputError:  # it is truncated
            return (text,)


def build_entries(
    report: Json, files: Sequence[ClaimFile], proofs: Mapping[str, ProofMarkup | None]
) -> list[Entry]:
    known = {x.id: (x, y) for file in files for y, x in file.lemmas}
    known |= {x.id: (x, file) for file in files for x in file.claims}
    return [Entry(x, *known[x["id"]], proofs.get(x["id"])) for x in report["claims"]]
