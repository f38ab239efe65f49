"""Distributions and derived functions mean what their definitions say."""

import pytest

from proofs.checker.certificate import replay_certificate
from proofs.checker.claims import read_claim
from proofs.checker.definitions import expand_definitions
from proofs.checker.errors import CertificateError
from proofs.checker.parser import parse
from proofs.checker.signatures import FUNCTIONS, SIGNATURES, make_signature
from proofs.checker.syntax import Node
from proofs.export.coq import export_all
from proofs.numeric.evaluate import classify_point
from tests.proofs.checker.case_trees import complete_proof
from tests.proofs.checker.extension_proofs import (
    CASES,
    make_certificate,
)

HOLDS = ["holds"]


@pytest.mark.parametrize(
    ("distribution", "show"),
    [
        ("Binomial(3, 1/3)", "E(X) == 1 and Var(X) == 2/3 and Pr(X == 3) == 1/27"),
        ("Binomial(2, 0)", "Pr(X == 0) == 1"),
        ("Binomial(2, 1/2)", "Pr(X + Y == 1) == 1/4 and E(X*Y) == 1 and Pr(X <= E(X)) == 3/4"),
        ("Hypergeometric(5, 2, 3)", "E(X) == 6/5 and Pr(X == 2) == 3/10"),
    ],
)
def test_finite_distribution_has_textbook_values(distribution, show):
    claim = read_claim({"random": {"X": distribution, "Y": distribution}, "show": show})
    complete_proof(claim, [HOLDS])
    with pytest.raises(CertificateError):
        complete_proof(
            read_claim({"random": dict(claim.distribution_texts), "show": f"not ({show})"}), [HOLDS]
        )


@pytest.mark.parametrize(
    ("distribution", "show", "verdict"),
    [
        ("Geometric(1/4)", "3.99 < E(X) < 4.01 and 0.749 < Pr(X > 1) < 0.751", "holds"),
        ("Poisson(2)", "1.99 < Var(X) < 2.01", "holds"),
        ("PoissonBinomial(i, 2, 3, 1/i)", "E(X) == 5/6 and Pr(X == 2) == 1/6", "holds"),
        ("Geometric(0)", "E(X) > 0", "undefined"),
        ("Poisson(-1)", "E(X) > 0", "undefined"),
        ("Binomial(-1, 1/2)", "E(X) >= 0", "undefined"),
        ("Binomial(1/2, 1/2)", "E(X) >= 0", "undefined"),
        ("Hypergeometric(2, 3, 1)", "E(X) >= 0", "undefined"),
        ("PoissonBinomial(i, 1, 2, i)", "E(X) >= 0", "undefined"),
    ],
)
def test_distribution_expands_to_its_mass_function(distribution, show, verdict):
    assert classify_point(read_claim({"random": {"X": distribution}, "show": show}), {}) == verdict


def test_derived_function_needs_only_its_signature(monkeypatch):
    signature = make_signature("log1p(x)", domain="x > -1", definition="log(1 + x)")
    monkeypatch.setitem(FUNCTIONS, "log1p", signature)
    show = "sum(k, 1, n, log1p(k)) == sum(k, 1, n, log(1 + k)) and exp(log1p(x)) == 1 + x"
    claim = read_claim({"int": "n", "real": "x", "assume": "x > -1", "show": show})
    certificate = make_certificate(claim, "proved", {}, complete_proof(claim, [CASES]))
    assert replay_certificate(claim, certificate) == "proved"
    assert "exp (ln (1 + x)) = 1 + x" in next(export_all([claim], {"claim": certificate})).body


def test_every_definition_expands_to_primitive_operators():
    for name, signature in SIGNATURES.items():
        if signature.definition:
            args = [
                parse("0 < 1", condition=True) if x.startswith("condition") else x
                for x in signature.parameters
            ]
            assert name not in repr(expand_definitions(Node(name, tuple(args))))


@pytest.mark.parametrize("show", [Node("sin", ("x",)), Node("O", ("x",)), Node("inf")])
def test_operator_without_semantics_is_rejected(show):
    claim = read_claim({"show": "0 > 1"})
    with pytest.raises(CertificateError, match="cannot evaluate"):
        complete_proof(type(claim)("claim", (), ("x",), (), Node("==", (show, show))), [HOLDS])
