"""The cached table and evaluator give the checker's results, whatever was asked before."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import make_variable
from proofs.checker.parser import parse
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import SIGNS, SignTable
from proofs.search.caching import CachingEvaluator, CachingSignTable

NAMES = {name: make_variable(name).poly for name in "xy"}
X, Y = NAMES.values()
FACTS = st.tuples(st.sampled_from([X, Y, X - Y, X - 1]), st.sampled_from(list(SIGNS.values())))


def evaluate_or_describe_error(evaluator, term):
    try:
        return evaluator.evaluate_term(term)
    except CertificateError as error:
        return type(error), vars(error)


@pytest.mark.parametrize("text", ["abs(x) + max(x, y)*y", "x^y + 1/y", "if(x > y, abs(log(x)), y)"])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(extensions=st.lists(st.tuples(st.integers(0, 9), FACTS), max_size=10))
def test_cached_value_is_that_of_checker_in_every_table(text, extensions):
    term, cache, tables = parse(text, NAMES), {}, [(SignTable(), CachingSignTable())]
    for index, fact in extensions:
        tables.append(tuple(table.copy().add(*fact) for table in tables[index % len(tables)]))
        for plain, caching in tables:
            expected = evaluate_or_describe_error(SymbolicEvaluator(plain, NAMES), term)
            evaluator = CachingEvaluator(caching, NAMES, cache)
            assert evaluate_or_describe_error(evaluator, term) == expected
