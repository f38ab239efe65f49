"""Closed forms and integrals are only proposals, but a wrong one would lose claims."""

import pytest

from proofs.checker.normal_form import differentiate, is_zero, make_variable, substitute_atom
from proofs.checker.parser import parse
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import POSITIVE
from proofs.search.budget import Budget
from proofs.search.case_tree import make_root_context
from proofs.search.context import Context
from proofs.search.rewriting import simplify_poly
from proofs.search.tactics.series.antiderivatives import find_antiderivative, find_antidifference

K, P = make_variable("k", is_integer=True), make_variable("p")


def term_in_context(text):
    root = make_root_context((K, P), Budget(), 0)
    bounds = [K.poly - 2, K.poly - 1, K.poly, K.poly + 1, K.poly + 2, P.poly, 1 - P.poly]
    ctx = Context(root.search, root, [(bound, POSITIVE) for bound in bounds]).ensure_initialized()
    return ctx, SymbolicEvaluator(ctx.table, {"k": K.poly, "p": P.poly}).evaluate_term(
        parse(text, ["k", "p"])
    )


@pytest.mark.parametrize("text", ["k^3", "k*p^k", "1/(k*(k+1))", "1/(k*(k+2))", "k*factorial(k)"])
def test_a_closed_form_telescopes_to_the_term(text):
    ctx, term = term_in_context(text)
    closed = find_antidifference(ctx, term, K)
    assert is_zero(simplify_poly(ctx, closed - substitute_atom(closed, K, K.poly - 1) - term)[0])


@pytest.mark.parametrize("text", ["1/k^2", "k*log(k)", "log(k)/k", "k*p^k", "1/(k*(k+1))", "k^p"])
def test_an_integral_has_the_term_as_its_derivative(text):
    ctx, term = term_in_context(text)
    assert is_zero(differentiate(find_antiderivative(ctx, term, K), K) - term)


def test_no_closed_form_is_invented():
    ctx, term = term_in_context("exp(-k^2)")
    assert find_antidifference(ctx, term, K) is None
    assert find_antiderivative(ctx, term, K) is None
