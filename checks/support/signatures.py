"""Recognises evocert's output where no manifest lists it, as in a directory from version 0.1.0."""

import json
import re
from contextlib import suppress
from pathlib import Path

from proofs.checker.errors import InputError
lazy from proofs.checker.claims import Claim, read_claim
lazy from proofs.checker.loader import load

_HEAD_BYTES = 512
_EXPERIMENT = rb'\A\{\s+"tool": "evocert"'
# A pattern for the path, and a regular expression for the first bytes of the file.
_SIGNATURES = (
    ("certificates/*.json", rb'\A\{"format":\d+,"id":".*","verdict":"'),
    ("*.json", _EXPERIMENT),
    ("*", rb"\A(\(\*|;|%|#) Written by `?evocert"),
    ("index.html", rb"<title>evocert( report|:)"),
    ("junit.xml", rb'<testsuites name="evocert"'),
    ("summary.md", rb"\A# evocert: "),
    ("claims.csv", rb"\Aid,verdict,expect,evidence,"),
    ("regions.json", rb'\A\{\s+"claim": '),
    ("IOHprofiler_*.json", rb'"suite": "evocert"'),
    ("data_f1_*/IOHprofiler_*.dat", rb"\Aevaluations raw_y"),
)


def has_evocert_signature(path: Path) -> bool:
    if path.name == "evocert-claims.toml":
        return _has_reported_claims(path)
    if path.name == "map.svg":  # the gallery's figure has no signature, but its map has one
        return has_evocert_signature(path.with_name("regions.json"))
    if any(path.match(pattern) and _matches_head(path, head) for pattern, head in _SIGNATURES):
        return True
    # An experiment's pictures and tables have no signature: its NAME.json vouches for them.
    stem = path.stem.partition("-")[0] if path.suffix == ".csv" else path.stem
    return path.suffix in (".html", ".png", ".svg", ".csv") and _matches_head(
        path.with_name(f"{stem}.json"), _EXPERIMENT
    )


def _matches_head(path: Path, pattern: bytes) -> bool:
    with suppress(FileNotFoundError, IsADirectoryError), path.open("rb") as file:
        return bool(re.search(pattern, file.read(_HEAD_BYTES)))
    return False


def _has_reported_claims(path: Path) -> bool:
    """Whether the claim file holds the claims of the report.json beside it, and nothing else."""
    with suppress(OSError, InputError, ValueError, LookupError, TypeError):
        entries = json.loads(path.with_name("report.json").read_bytes())["claims"]
        keys = ("id", "int", "real", "assume", "show", "expect")
        reported = [
            read_claim({key: x[key] for key in keys}) for x in entries if x["file"] == path.name
        ]
        lines = path.read_text(encoding="utf-8").splitlines()
        line_pattern = rf"|\[\[claim\]\]|({'|'.join(keys)}) = [^#]*"
        return all(re.fullmatch(line_pattern, line) for line in lines) and (
            list(map(_get_statement, load(path).claims)) == list(map(_get_statement, reported))
        )
    return False


def _get_statement(claim: Claim) -> tuple[object, ...]:
    return claim.id, claim.ints, claim.reals, claim.assume, claim.show, claim.expect
