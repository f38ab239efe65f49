"""The evidence for a map on disk: a claim file, with certificates that `check` replays."""

from checks.claims.output import write_certificate
from checks.regions.results import RegionResult
from checks.support.files import write_json, write_text
from checks.support.output_directory import OutputDirectory
from proofs.checker.certificate import get_certificate_filename
from proofs.export.claim_file import format_claim_file

CLAIMS, REGIONS = "regions.toml", "regions.json"
_HEADER = "# Written by `evocert explore`: what is claimed of each region.\n"


def write_evidence(result: RegionResult, output: OutputDirectory) -> None:
    """Stage the claims, certificates and JSON of `result`, in place of an earlier map's."""
    certificates = output.staging / "certificates"
    certificates.mkdir()
    for path in output.path.glob("certificates/region-*.json"):
        output.mark_stale(path.relative_to(output.path))
    claims = []
    for evidence in result.iter_evidence():
        claims.append(evidence.claim)
        if evidence.certificate:
            filename = get_certificate_filename(evidence.claim.id)
            write_certificate(certificates / filename, evidence.certificate)
    write_text(output.staging / CLAIMS, f"{_HEADER}\n{format_claim_file(claims)}")
    write_json(output.staging / REGIONS, result)
