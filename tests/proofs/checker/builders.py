"""A short way to write claims and proofs, and to compare a forgery with a valid proof."""

import re
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import pytest

from proofs.checker.claims import read_claim
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.parser import CERTIFICATE_FUNCTIONS, parse
from proofs.checker.rules import ProofChecker, make_variables
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import POSITIVE, SignTable
from proofs.numeric.evaluate import classify_point

HOLDS = ["holds"]
UNKNOWN_SIGN, UNTRUE, NO_DOMAIN = "sign is needed", "claim is not true", "may be undefined"
SAMPLE_VALUES = [Fraction(x) for x in ("0", "1", "-1", "2", "1/2", "-1/2", "3", "-2", "3/2")]


def make_claim(text, macros=None):
    """From "assumption; assumption => show". n and m are integers, and x, y and p are real."""
    assume, _, show = text.rpartition("=>")
    used = set(re.findall(r"\w+", text))
    table = {"int": sorted(used & {"n", "m"}), "real": sorted(used & {"x", "y", "p"})}
    return read_claim(table | {"assume": assume.split(";") if assume else [], "show": show}, macros)


def make_poly(text, table=None):
    """The normal form, where x, y and p are positive unless a table is given."""
    names = make_variables(make_claim("n + m + x + y + p > 0"))
    if table is None:
        table = SignTable()
        for name in "xyp":
            table.add(names[name], POSITIVE)
    return SymbolicEvaluator(table, names).evaluate_term(
        parse(text, names, functions=CERTIFICATE_FUNCTIONS)
    )


def add_rows(*products):
    return ["sum", *(row.split(" | ") for row in products)]


def make_have_step(fact, *proof):
    term, relation, _ = fact.rsplit(" ", 2)
    return ["have", term, relation, list(proof)]


def split_on_assumptions(claim, proof):
    """The proof under a split for each assumption, all of which are single comparisons."""
    for i, text in reversed(list(enumerate(claim.assume_text))):
        left, relation, right = re.split(r" ([<>]=?|[=!]=) ", text)
        proof = [["split", f"{left} - ({right})", relation, proof, [["out", i]]]]
    return proof


def check_proof(text, proof, lemmas=None):
    claim = make_claim(text)
    ProofChecker(claim, {}, lemmas or {}).check_claim(
        split_on_assumptions(claim, proof), SignTable()
    )


def has_counterexample(claim):
    points = product(SAMPLE_VALUES, repeat=len(claim.variables))
    verdicts = (classify_point(claim, dict(zip(claim.variables, x, strict=True))) for x in points)
    return any(verdict in ("refuted", "undefined") for verdict in verdicts)


class Forgery(NamedTuple):
    false: str
    proof: list
    reason: str
    true: str | None = None  # a claim that the same proof, or else `valid_proof`, does prove
    valid_proof: list | None = None

    def check(self, lemmas=None):
        assert has_counterexample(make_claim(self.false))
        with pytest.raises((CertificateError, InputError), match=self.reason):
            check_proof(self.false, self.proof, lemmas)
        if self.true:
            check_proof(self.true, self.valid_proof or self.proof, lemmas)
            assert not has_counterexample(make_claim(self.true))


def parametrize_cases(cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases)
