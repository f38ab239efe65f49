from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolve.markov import Chain, Enclosure, hitting_times
from evolve.markov.compiled.banded import solve_banded_times


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=True), st.integers(0, 4), st.integers(1, 4), st.integers(0, 20))
def test_banded_times_enclose_the_rational_times(random, lower, upper, stiffness):
    size = 16

    def get_row(i):
        targets = range(max(i - lower, 0), min(i + upper, size) + 1)
        scales = (
            10 ** random.choice((0, stiffness // 4, 20 * stiffness * (j != i + 1))) for j in targets
        )
        row = {
            j: Fraction(random.randint(1, 9), 97 * x) for j, x in zip(targets, scales, strict=True)
        }
        return {j: x for j, x in row.items() if j != i}

    chain = Chain.build(range(size + 1), get_row, goal=lambda i: i in (size, 7 + stiffness))
    times = solve_banded_times(chain, 11)
    for state, expected in hitting_times(chain, exact=True).items():
        enclosure = Enclosure.of(times[state])
        assert expected in enclosure and enclosure.is_narrow(11)


@pytest.mark.parametrize(
    ("rows", "digits"),
    [
        ({0: {1: Fraction(1, 2), 2: Fraction(1, 2)}, 1: {}}, 9),
        ({0: {2: Fraction(1, 10**400)}}, 9),
        ({0: {2: Fraction(1, 3)}}, 15),
    ],
    ids=["infinite time", "underflow", "too many digits"],
)
def test_banded_solver_declines_what_it_cannot_guarantee(rows, digits):
    assert solve_banded_times(Chain.build([0], rows.get, goal=lambda i: i == 2), digits) is None
