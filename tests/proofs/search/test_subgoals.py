"""An `unknown` states its smallest open subgoal as a claim that can be pasted back."""

import tomllib

from proofs.checker.claims import read_claim
from proofs.checker.normal_form import make_variable
from proofs.checker.signs import POSITIVE, ZERO
from proofs.checker.syntax import BINDERS, Node, iter_subterms
from proofs.portfolio.decide import decide_claim
from proofs.refute import Refuter
from proofs.search.budget import Budget
from proofs.search.case_tree import make_root_context
from proofs.search.context import Context
from proofs.search.subgoals import make_subgoal_claim


def read_subgoal(decision):
    (table,) = tomllib.loads(decision.attempts.subgoal)["claim"]
    return read_claim(table, {})


def test_subgoal_is_smaller_than_claim_and_can_be_proved(parse_claim, keep_tactics, monkeypatch):
    keep_tactics("prove_by_factoring")
    claim = parse_claim("n | x | n >= 1; x > 0 | harmonic(n)^2*(x^2 + 1 - log(x)^3/2) >= 0")
    subgoal = read_subgoal(decide_claim(claim, effort=3000))
    assert subgoal.variables == ("x",)
    monkeypatch.undo()
    assert decide_claim(subgoal).evidence == "certificate"


def test_index_does_not_take_name_of_variable(parse_claim, keep_tactics):
    keep_tactics()
    claim = parse_claim("n k j | | n >= 1; k >= j; j >= 2 | sum(i, 1, n, 1/i^2) <= k + 1/j")
    subgoal = read_subgoal(decide_claim(claim, effort=3000))
    binders = [x for x in iter_subterms(subgoal.show) if isinstance(x, Node) and x.op in BINDERS]
    assert [x.args[0] for x in binders] == ["i"]
    assert Refuter(subgoal).search(100) is None


def test_unknown_says_whether_budget_interrupted_search(parse_claim, keep_tactics):
    claim = parse_claim("n | | n >= 1 | sum(i, 1, n, 1/i^2) <= 2")
    assert decide_claim(claim, effort=200).attempts.is_budget_exhausted
    keep_tactics()
    assert not decide_claim(claim, effort=3000).attempts.is_budget_exhausted


def test_subgoal_of_contradictory_case_is_stated():
    x = make_variable("x")
    root = make_root_context((x,), Budget(), 0)
    case = Context(root.search, root, [(x.poly - 1, ZERO)]).ensure_initialized()
    case = case.get_child(x.poly * x.poly - 4, POSITIVE).ensure_initialized()
    assert 0 in case.constraints.values()
    assert make_subgoal_claim("subgoal", case, x.poly, POSITIVE).reals == ("x",)
