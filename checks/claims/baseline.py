"""Baselines: the verdicts, statements and bounds of a good run, to compare later runs with."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from checks.claims.results import (
    ClaimRecord,
    Comparison,
    Difference,
    ProofRecords,
    format_statement,
)
from checks.support.files import lock_file, read_path, write_json
from checks.support.serialization import Json, to_jsonable
from proofs.checker.errors import InputError
from proofs.checker.limits import MAX_CERTIFICATE_BYTES

FORMAT = 1
_FILE_PREFIX = f'{{\n  "format": {FORMAT},\n  "claims": {{'.encode()


@dataclass(frozen=True)
class Baseline:
    path: Path
    claims: Mapping[str, Json]
    bounds: Json
    update: bool


def read_baseline(path: str | Path | None, update: bool) -> Baseline | None:
    """Read before the work starts, so that a bad baseline costs no time."""
    if path is None:
        if update:
            raise InputError("--update-baseline needs --baseline FILE.")
        return None
    path = read_path(path, "--baseline")
    if path.exists():
        return _read_existing_baseline(path, update)
    if not update:
        raise InputError(f"{path}: there is no such baseline. Write it with --update-baseline.")
    return Baseline(path, {}, {}, update)


def _read_existing_baseline(path: Path, update: bool) -> Baseline:
    empty = Baseline(path, {}, {}, update)
    with path.open("rb") as file:
        data = file.read(10 * MAX_CERTIFICATE_BYTES)
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        if update and _FILE_PREFIX.startswith(data[: len(_FILE_PREFIX)]):
            return empty
        raise InputError(
            f"{path}: this baseline is damaged or cut short ({error}). "
            "Restore it, or remove it and use --update-baseline."
        ) from None
    match document:
        case {"format": int(number), "claims": dict()} if number != FORMAT:
            raise InputError(
                f"{path}: this baseline has format {number}, and this version reads {FORMAT}. "
                "Upgrade evocert, or remove the file and use --update-baseline."
            )
        case {"format": int(), "claims": dict(claims), "bounds": dict(bounds)} if all(
            isinstance(entry, dict) for entry in claims.values()
        ):
            return replace(empty, claims=claims, bounds=bounds)
    raise InputError(f"{path}: this is not a baseline. Name one that --update-baseline wrote.")


def compare_with_baseline[Records: ProofRecords[Any]](
    proofs: Records,
    baseline: Baseline,
    has_every_claim: bool,
    bounds: Json | None = None,
    sections_ok: bool = True,
) -> Records:
    """Compare, and update if asked to. What this run left out stays as the baseline has it.

    An `unknown` that the baseline records passes. A failure or a crash is never recorded.
    """
    can_update = baseline.update and sections_ok and all(map(_can_record, proofs))
    with lock_file(baseline.path) if can_update else nullcontext():
        if can_update:  # another run may have updated it since it was read
            baseline = _read_existing_baseline(baseline.path, update=True)
        keys = _list_keys(proofs)
        claims = {key: _build_entry(result) for key, result in zip(keys, proofs, strict=True)}
        if not has_every_claim:
            claims = {**baseline.claims, **claims}
        bounds = baseline.bounds if bounds is None else to_jsonable(bounds)
        if can_update:
            write_json(baseline.path, {"format": FORMAT, "claims": claims, "bounds": bounds})
    differences = (*_diff_claims(baseline.claims, claims), *_diff_bounds(baseline, bounds))
    ids = {key: result.id for key, result in zip(keys, proofs, strict=True)}
    differences = tuple(replace(x, name=ids.get(x.name, x.name)) for x in differences)
    recorded = claims if can_update else baseline.claims
    results = tuple(
        replace(x, is_accepted_unknown=x.verdict == "unknown" and recorded.get(key) == claims[key])
        for key, x in zip(keys, proofs, strict=True)
    )
    refused = baseline.update and not can_update
    comparison = Comparison(baseline.path, differences, can_update, refused)
    return replace(proofs, claims=results, baseline=comparison)


def _list_keys(proofs: ProofRecords[Any]) -> list[str]:
    """A claim whose id is its line is keyed by its `show`, so that lines may move."""
    keys, counts = [], Counter[str]()
    for result in proofs:
        key = result.claim.show_text if result.step and result.step.has_line_id else result.id
        counts[key] += 1
        keys.append(key if counts[key] == 1 else f"{key} ({counts[key]})")
    return keys


def _can_record(result: ClaimRecord) -> bool:
    return result.ok or (result.verdict == "unknown" and not result.decision.is_crash)


def _build_entry(result: ClaimRecord) -> Json:
    statement = format_statement(result.claim)
    return {"verdict": result.verdict, "evidence": result.evidence, "statement": statement}


def _diff_claims(old: Mapping[str, Json], new: Mapping[str, Json]) -> Iterator[Difference]:
    for name, entry in new.items():
        if name not in old:
            yield Difference(name, "new", "it is not in the baseline")
            continue
        previous = old[name]
        if previous.get("statement") != entry.get("statement"):
            yield Difference(name, "statement", "its statement, or a definition in it, changed")
        for what in ("verdict", "evidence"):
            if previous.get(what) != entry.get(what):
                message = f"its {what} was {previous.get(what)}, and is {entry.get(what)}"
                yield Difference(name, what, message)
                break
    for name in old:
        if name not in new:
            yield Difference(name, "missing", "it is in the baseline, but no longer claimed")


def _diff_bounds(baseline: Baseline, bounds: Json) -> Iterator[Difference]:
    old, new = dict(_flatten_tree(baseline.bounds)), dict(_flatten_tree(bounds))
    for name in old | new:
        if old.get(name) != new.get(name):
            message = f"it was {old.get(name, 'absent')}, and is {new.get(name, 'absent')}"
            yield Difference(name, "bound", message)


def _flatten_tree(tree: Json, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _flatten_tree(value, f"{prefix}{key}: ")
        else:
            yield prefix + key, value
