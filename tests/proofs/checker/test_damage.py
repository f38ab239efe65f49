"""Real certificates, damaged at random, against their claims and against false neighbours."""

import re
from copy import deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.catalogue import load
from proofs.checker.certificate import (
    UNIVERSAL,
    get_certificate_filename,
    read_certificate,
    replay_certificate,
)
from proofs.checker.errors import CertificateError
from proofs.checker.parser import parse
from proofs.checker.signs import SIGNS
from proofs.numeric.evaluate import classify_point
from tests.proofs.checker.builders import has_counterexample

DATA_DIRECTORY = Path(__file__).parents[2] / "data" / "certificates"
CLAIMS = {claim.id: claim for claim in load(DATA_DIRECTORY / "claims.toml").claims}
REPLACEMENT_VALUES = [
    *SIGNS,
    *("proved", "vacuous", "refuted", "undefined", "0", "-1", "1/0", "t", ""),
]
REPLACEMENT_VALUES += [
    0,
    1,
    -1,
    2,
    0.5,
    True,
    False,
    None,
    [],
    {},
    ["holds"],
    ["out", 0],
    [["holds"]],
]
WRAPPERS = ["-(@)", "@ + 1", "2*(@)", "1/(@)", "(@)^2", "log(@)", "floor(@)", "sqrt(@)", "(@"]
EDITS = [("<=", "<"), (">=", ">"), ("==", "!="), (r"\b1\b", "2"), (r"\b2\b", "3"), (r"\+", "-")]


def iter_entries(value):
    if isinstance(value, list | dict):
        for key in range(len(value)) if isinstance(value, list) else value:
            yield value, key
            yield from iter_entries(value[key])


def corrupt_certificate(certificate, random):
    certificate = deepcopy(certificate)
    for _ in range(random.choice([1, 1, 2, 4])):
        (holder, key), (other, other_key) = random.choices(list(iter_entries(certificate)), k=2)
        match random.randrange(4):
            case 0:
                del holder[key]
            case 1:
                holder[key] = deepcopy(random.choice(REPLACEMENT_VALUES))
            case 2 if isinstance(holder[key], str):
                holder[key] = random.choice(WRAPPERS).replace("@", holder[key])
            case _:
                holder[key] = deepcopy(other[other_key])
    return certificate


def list_false_variants(claim):
    """The claim with one assumption fewer or one symbol changed, where that makes it false."""
    assume, text = claim.assume, claim.show_text
    edited = [replace(claim, assume=assume[:i] + assume[i + 1 :]) for i in range(len(assume))]
    for old, new in EDITS:
        for found in re.finditer(old, text):
            show = text[: found.start()] + new + text[found.end() :]
            edited.append(replace(claim, show=parse(show, claim.variables, condition=True)))
    edited.append(replace(claim, ints=(), reals=claim.variables))
    return list(filter(has_counterexample, edited))


def get_verdict(claim, certificate):
    try:
        return replay_certificate(
            claim, certificate, {use.id: CLAIMS[use.id] for use in claim.uses}
        )
    except CertificateError:
        return None


@cache
def read_stored_certificate(name):
    return read_certificate(DATA_DIRECTORY / get_certificate_filename(name))


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(list(CLAIMS.values())), st.randoms(use_true_random=True))
def test_corrupted_certificate_is_rejected_or_still_valid(claim, random):
    certificate = corrupt_certificate(read_stored_certificate(claim.id), random)
    found = get_verdict(claim, certificate)
    assert found in (None, claim.expect)
    if found not in (None, "vacuous"):
        point = {name: parse(text) for name, text in certificate["point"].items()}
        assert classify_point(claim, point) == found.replace("proved", "holds")


@pytest.mark.parametrize("name", [x.id for x in CLAIMS.values() if x.expect in UNIVERSAL])
def test_certificate_proves_no_false_variant(name):
    neighbours = list_false_variants(CLAIMS[name])
    assert {get_verdict(claim, read_stored_certificate(name)) for claim in neighbours} == {None}
