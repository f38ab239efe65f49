"""Prove the library lemmas whose stored certificate is missing or no longer replays."""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from checks.support.files import write_text
from proofs.checker.certificate import read_certificate, replay_certificate
from proofs.checker.errors import CertificateError
from proofs.checker.library import LIBRARY_PREFIX, Lemma, load_lemma, read_lemma_tables
from proofs.portfolio.decide import decide_claim


def has_valid_certificate(lemma: Lemma) -> bool:
    try:
        return replay_certificate(lemma.claim, read_certificate(lemma.certificate_path)) == "proved"
    except CertificateError:
        return False


def regenerate_certificate(lemma: Lemma) -> bool:
    """Search for a certificate and store it. If none is found, the stored one stays."""
    path = lemma.certificate_path
    backup = path.with_suffix(".previous")
    if path.exists():
        path.replace(backup)  # so that the search cannot cite the lemma itself
    try:
        decision = decide_claim(lemma.claim)
        if decision.verdict != "proved" or not decision.certificate:
            return False
        write_text(path, json.dumps(decision.certificate, separators=(",", ":")) + "\n")
        backup.unlink(missing_ok=True)
        return True
    finally:
        if backup.exists():
            backup.replace(path)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = ArgumentParser(prog="python -m checks.library", description=__doc__)
    parser.add_argument("ids", nargs="*", help="prove these lemmas again, even if they replay")
    requested = {LIBRARY_PREFIX + name for name in parser.parse_args(arguments).ids}
    lemmas = [x for x in map(load_lemma, read_lemma_tables()) if not x.coq_files]
    if unknown := requested - {lemma.claim.id for lemma in lemmas}:
        parser.error(f"{min(unknown)} is not a lemma with a certificate")
    failure_count = 0
    for lemma in lemmas:
        if lemma.claim.id in requested or not has_valid_certificate(lemma):
            is_stored = regenerate_certificate(lemma)
            failure_count += not is_stored
            print("stored    " if is_stored else "NOT PROVED", lemma.claim.id, flush=True)
    print(f"{len(lemmas)} lemmas with certificates, {failure_count} not proved")
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
