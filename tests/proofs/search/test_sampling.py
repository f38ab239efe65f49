from fractions import Fraction

import numpy as np
import pytest

from proofs.checker.normal_form import make_variable
from proofs.checker.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from proofs.search.budget import Budget
from proofs.search.sampling.sampler import Sampler

X, Y, N = make_variable("x"), make_variable("y"), make_variable("n", is_integer=True)


def sample_points(constraints):
    with np.errstate(all="ignore"):
        return Sampler(0, Budget()).sample(constraints, [X, Y, N])


def test_points_include_closed_bounds_and_exclude_open_ones():
    points = sample_points({X.poly: POSITIVE, X.poly - 2: NONPOSITIVE, N.poly - 3: POSITIVE})
    assert 0 < points.values[X].min() < 1e-3
    assert points.values[X].max() == 2
    assert points.values[N].min() == 4


def test_linked_variables_stay_in_their_ranges():
    bounds = {X.poly: NONNEGATIVE, X.poly - 1: NONPOSITIVE, Y.poly: NONNEGATIVE}
    x, y, n = sample_points(bounds | {X.poly - Y.poly - N.poly: POSITIVE}).values.values()
    assert len(x) > 100
    assert ((x >= 0) & (x <= 1) & (y >= 0) & (x > y + n)).all()


@pytest.mark.parametrize(("width", "is_empty"), [(Fraction(1, 10**6), False), (-1, True)])
def test_narrow_range_has_points_unless_it_is_empty(width, is_empty):
    points = sample_points({X.poly - 1: POSITIVE, X.poly - 1 - width: NEGATIVE})
    assert (points.count == 0) == is_empty
    assert ((points.values[X] > 1) & (points.values[X] < 1 + float(width))).all()
