"""Certificates: what each verdict has to prove, and the replay of a directory of them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, cast

from proofs.checker.asymptotics import check_asymptotic_claim
from proofs.checker.claims import Claim, ClaimFile
from proofs.checker.documents import read_certificate as read_certificate
from proofs.checker.errors import CertificateError, InputError, require
from proofs.checker.limits import limit_work
from proofs.checker.parser import parse
from proofs.checker.polynomial import clear_caches
from proofs.checker.rules import ProofChecker
from proofs.checker.sequences import parse_sequence
from proofs.checker.signs import SignTable
from proofs.checker.syntax import Expr, Node, convert_to_lambda, is_total, substitute
from proofs.checker.theorems import check_theorem

FORMAT = 1
UNIVERSAL = ("proved", "vacuous")  # the verdicts that speak of every point


class Outcome(NamedTuple):
    id: str
    verdict: str | None  # what its certificate establishes
    ok: bool
    reason: str = ""


def get_certificate_filename(claim_id: str) -> str:
    """Return a name that is safe and distinct for any id, also where file names ignore case."""
    stem = re.sub(r"[^a-z0-9_-]+", "-", claim_id.lower()).strip("-")[:80]
    if stem != claim_id or re.fullmatch(r"|con|prn|aux|nul|(com|lpt)\d|.*-[0-9a-f]{12}", stem):
        stem = f"{stem or 'claim'}-{sha256(claim_id.encode()).hexdigest()[:12]}"
    return stem + ".json"


def get_witness_filename(claim_id: str) -> str:
    """Return the name of the file with a witness that has no certificate."""
    return get_certificate_filename(claim_id).removesuffix(".json") + ".witness.json"


def find_certificate(directory: Path, claim_id: str) -> Path:
    """Return the path of the claim's certificate in `directory`, whether or not it exists."""
    path = directory / get_certificate_filename(claim_id)
    # Release 0.1 added no digest to an id that ends like one.
    if re.fullmatch(r"[a-z0-9_][a-z0-9_-]{0,66}-[0-9a-f]{12}", claim_id) and not path.exists():
        unhashed_path = directory / f"{claim_id}.json"
        return unhashed_path if unhashed_path.exists() else path
    return path


def make_vacuity_claim(claim: Claim) -> Claim:
    """The claim that no point is admissible: an empty `or` is false."""
    return replace(claim, show=Node("or"))


def make_point_claim(claim: Claim, point: Mapping[str, Expr], verdict: str) -> Claim:
    """The claim, without variables, that this point is the example or witness for the verdict."""
    facts = [
        Node("==", (x, Node("floor", (x,)) if x in claim.ints else x)) for x in claim.variables
    ]
    if verdict == "undefined":  # the undefined term must be the claim's, and not a sequence's
        bodies = (convert_to_lambda(cast(Node, point[name])).args[1] for name in claim.sequences)
        require(all(map(is_total, bodies)), "a sequence of the point may be undefined")
    failure = {"refuted": "not", "undefined": "undefined"}.get(verdict)
    parts = (*facts, *claim.assume, *([Node(failure, (claim.show,))] if failure else []))
    return Claim(claim.id, (), (), (), substitute(Node("and", parts), point))


@limit_work()
def replay_certificate(
    claim: Claim, certificate: Any, lemmas: Mapping[str, Claim] | None = None
) -> str:
    """Return the verdict that the certificate establishes, given claims already proved."""
    match certificate:
        case {"format": int(number)} if number != FORMAT:
            raise CertificateError(f"it has format {number}, and this version reads {FORMAT}")
        case {"format": int(), "verdict": str(verdict), "terms": dict(terms)}:
            require(verdict in (*UNIVERSAL, "refuted", "undefined"), "it names no verdict")
            require(all(isinstance(text, str) for text in terms.values()), "a term must be text")
        case _:
            raise CertificateError("it is not a certificate")
    try:
        if claim.eventually and verdict != "vacuous":
            point = parse_point(claim, certificate.get("point"))
            check_asymptotic_claim(
                claim, verdict, point, certificate.get("eventually"), lemmas or {}
            )
            return verdict
        if claim.model and verdict != "vacuous":
            require(verdict == "proved", "only the exact chain can refute a claim about a model")
            check_theorem(claim, certificate.get("theorem"), lemmas or {})
        elif verdict in UNIVERSAL:
            goal = claim if verdict == "proved" else make_vacuity_claim(claim)
            ProofChecker(goal, terms, lemmas or {}).check_claim(
                certificate.get("proof"), SignTable()
            )
        if verdict != "vacuous":
            goal = make_point_claim(claim, parse_point(claim, certificate.get("point")), verdict)
            ProofChecker(goal, terms, {}).check_claim(certificate.get("point_proof"), SignTable())
    except InputError as error:
        raise CertificateError(f"a term cannot be read: {error}") from None
    except RecursionError:
        raise CertificateError("it is nested too deeply") from None
    return verdict


def parse_point(claim: Claim, point: Any) -> dict[str, Expr]:
    """Read the value of each variable and each sequence of `claim`, except `eventually`."""
    variables = {*claim.variables} - {claim.eventually}
    names = {*variables, *claim.sequences}
    require(isinstance(point, dict) and point.keys() == names, "it has no point")
    require(all(isinstance(point[name], str) for name in variables), "a value must be text")
    return {x: (parse_sequence if x in claim.sequences else parse)(point[x]) for x in point}


def check_directory(
    file: ClaimFile, directory: str | Path, catalogues: Path | None = None
) -> list[Outcome]:
    """Replay the certificates in `directory`/certificates against the claims as they stand now."""
    certificates = Path(directory, "certificates")
    if not certificates.is_dir():
        raise InputError(
            f"{certificates} is not a directory. Name the --out of `prove` or `verify`."
        )
    outcomes, proved = [], dict[str, Claim]()
    predates_models = file.path.parent == catalogues and _predates_models(Path(directory))
    for claim in (*(lemma for _, lemma in file.lemmas), *file.claims):
        if (
            claim.model
            and predates_models
            and not find_certificate(certificates, claim.id).exists()
        ):
            reason = "it entered the catalogue after version 0.1.0 wrote this directory"
            outcomes.append(Outcome(claim.id, None, True, reason))
            continue
        lemmas = {use.id: proved[use.id] for use in claim.uses if use.id in proved}
        outcomes.append(_check_claim(claim, certificates, lemmas))
        if outcomes[-1].verdict in UNIVERSAL:
            proved[claim.id] = claim
        clear_caches()
    return outcomes


def _predates_models(directory: Path) -> bool:
    """Whether version 0.1.0, whose catalogues had no claim about a model, wrote `directory`."""
    with suppress(CertificateError, LookupError, TypeError):
        return bool(read_certificate(directory / "report.json")["versions"]["evocert"] == "0.1.0")
    return False


def format_summary(outcomes: Sequence[Outcome]) -> list[str]:
    """A line for each claim that failed or had nothing to replay, then the totals."""
    lines = [
        f"{'NOT CHECKED' if x.ok else 'FAILED'} {x.id}: {x.reason}" for x in outcomes if x.reason
    ]
    replayed, failed = sum(bool(x.verdict) for x in outcomes), sum(not x.ok for x in outcomes)
    unchecked = f", {len(lines) - failed} not checked" * (len(lines) > failed)
    return [*lines, f"{replayed} of {len(outcomes)} claims replayed, {failed} failed{unchecked}"]


def _check_claim(claim: Claim, directory: Path, lemmas: Mapping[str, Claim]) -> Outcome:
    if not (path := find_certificate(directory, claim.id)).exists():
        has_witness = (directory / get_witness_filename(claim.id)).exists()
        reason = (
            "it has only a witness, for `evocert check`" if has_witness else "it has no certificate"
        )
        is_deferred = has_witness and claim.expect not in UNIVERSAL
        return Outcome(claim.id, None, is_deferred or claim.expect == "unknown", reason)
    try:
        verdict = replay_certificate(claim, read_certificate(path), lemmas)
    except CertificateError as error:
        return Outcome(claim.id, None, False, f"its certificate is rejected: {error}")
    if verdict != claim.expect:
        return Outcome(claim.id, verdict, False, f"it is {verdict}, but expected {claim.expect}")
    return Outcome(claim.id, verdict, True)
