from pathlib import Path

import pytest

from checks.catalogue import load
from checks.claims.results import format_statement
from proofs.checker.claims import read_claim
from proofs.checker.definitions import expand_definitions
from proofs.export.claim_file import claim_to_table, format_claim_file


def test_exported_steps_load_as_the_same_claims(tmp_path):
    claims = load(Path(__file__).parents[2] / "data" / "steps.toml").claims
    (tmp_path / "copy.toml").write_text(format_claim_file(claims))
    for original, copy in zip(claims, load(tmp_path / "copy.toml").claims, strict=True):
        for key in ("assume", "show", "sequences", "distributions", "eventually", "witness"):
            assert getattr(copy, key) == getattr(original, key), original.id


@pytest.mark.parametrize(
    "show", ["E(X*Y) + Var(Y) > a[x]", "Pr(X > E(X) and Y > a[X/2]) < 1", "E(a[Y]) > E(2)"]
)
def test_export_keeps_the_meaning_of_guards_and_nested_expectations(show):
    random = {"Y": "Poisson(x)", "X": "PoissonBinomial(j, n, 9, a[j])"}
    claim = read_claim({"int": "n", "real": "x", "sequence": "a", "random": random, "show": show})
    copy = read_claim(claim_to_table(claim))
    assert expand_definitions(copy.show) == expand_definitions(claim.show)


def test_baseline_statement_names_the_distribution():
    claim = read_claim({"real": "p", "random": {"X": "Geometric(p)"}, "show": "E(X) >= 1"})
    assert format_statement(claim) == "real p; random X = Geometric(p); show E(X) >= 1"
