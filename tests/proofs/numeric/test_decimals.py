from fractions import Fraction

import pytest
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs.checker.claims import read_claim
from proofs.checker.parser import parse
from proofs.numeric.decimals import format_decimal
from proofs.numeric.evaluate import evaluate_number
from proofs.numeric.numbers import get_endpoints, to_ball
from proofs.refute import confirm_witness


def parse_bounds(text):
    """Return the least and the greatest number that `text` can stand for."""
    if text.startswith("["):
        return tuple(map(Fraction, text[1:-1].split(",")))
    digits, dots, exponent = text.partition("...")
    if not dots:
        return Fraction(text), Fraction(text)
    unit = Fraction(1, 10 ** len(digits.partition(".")[2])) * (-1 if digits[0] == "-" else 1)
    return tuple(sorted(Fraction("1" + exponent) * (Fraction(digits) + x) for x in (0, unit)))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("1/e", "0.367879..."),
        ("-2/3", "-0.666666..."),
        ("3000000/7", "428571.4..."),
        ("1 - 10^-30", "0.999999..."),
        ("1000", "1000"),
        ("1/8000", "0.000125"),
        ("1/80000", "1.25e-5"),
        ("10^30/3", "3.33333...e29"),
        ("exp(-10^20)", "7.71095...e-43429448190325182766"),
        ("sqrt(2)^2", "[1.99999, 2.00001]"),
    ],
)
def test_format_decimal_truncates_and_never_rounds(source, expected):
    assert format_decimal(evaluate_number(parse(source)), 6) == expected


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.fractions(), st.integers(-30, 30), st.integers(-60, 3), st.integers(1, 8))
def test_format_decimal_covers_the_whole_ball(centre, exponent, radius_bits, digits):
    ball = (to_ball(centre) + arb(0, 2.0**radius_bits)) * fmpq(10) ** exponent
    (low, high), (shown_low, shown_high) = (
        get_endpoints(ball),
        parse_bounds(format_decimal(ball, digits)),
    )
    assert shown_low <= low and high <= shown_high


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("sum(k,1,10^6,k/7-floor(k/7))", Fraction(2999998, 7)),
        ("sum(k,1,10^6,floor(k/3))", 166666500000),
        ("sqrt(2)^2", 2),
    ],
)
def test_witness_values_show_only_certain_digits(term, expected):
    (_, text), _ = confirm_witness(read_claim({"show": f"{term} > 10^20"}), {}).values
    low, high = parse_bounds(text)
    assert low <= expected <= high and (text == "2" or expected != 2)
