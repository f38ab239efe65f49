"""The results that the API returns: the records of `results`, with their text and HTML."""

from checks.claims.report import ReportRecord
from checks.claims.results import ClaimRecord, ProofRecords
from checks.claims.text import format_claim, format_proofs, format_report
lazy from checks.claims.explanations import format_explanations
lazy from checks.claims.notebook import render_table


class ClaimResult(ClaimRecord):
    """One claim, and what is known of it."""

    def explain(self) -> str:
        """Return the written proof, or "" if there is no certificate for all points."""
        return format_explanations([self])[0]

    def __repr__(self) -> str:
        return format_claim(self)

    def _repr_html_(self) -> str:
        return render_table([self])


class Proofs(ProofRecords[ClaimResult]):
    """The claims in their files' order. Index it by id or by position."""

    def explain(self) -> str:
        return "\n\n".join(filter(None, format_explanations(self.claims)))

    def __repr__(self) -> str:
        return format_proofs(self)

    def _repr_html_(self) -> str:
        return render_table(self.claims, self.baseline)


class Report(ReportRecord[Proofs]):
    """The result of `verify`."""

    def __repr__(self) -> str:
        return format_report(self)
