import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from flint import ctx

from proofs.checker.claims import read_claim
from proofs.checker.parser import parse
from proofs.numeric.evaluate import enclose_value
from proofs.numeric.recognition import recognize_constant
from proofs.refute import confirm_witness


def compute_results():
    root = enclose_value(parse("(1 + sqrt(5))/2"), digits=30)
    return (
        root,
        next(recognize_constant(*root)),
        enclose_value(parse("sum(k, 1, 10^5, log(k))"), digits=5),
        confirm_witness(read_claim({"show": "exp(10^-9) <= 1 + 10^-9"}), {}).values,
    )


@pytest.mark.parametrize(("bits", "series_length"), [(2, 1), (3000, 200)])
def test_results_do_not_depend_on_ambient_settings(bits, series_length, monkeypatch):
    expected = compute_results()
    monkeypatch.setattr(ctx, "prec", bits)
    monkeypatch.setattr(ctx, "cap", series_length)
    assert compute_results() == expected
    assert (ctx.prec, ctx.cap) == (bits, series_length)


def test_results_do_not_depend_on_other_threads():
    def enclose_sum(digits):
        return enclose_value(parse("sum(k, 1, 60, sqrt(k))"), digits=digits)

    digit_counts, ambient_bits, interval = [5, 100, 400] * 8, ctx.prec, sys.getswitchinterval()
    expected = list(map(enclose_sum, digit_counts))
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(enclose_sum, digit_counts)) == expected
    finally:
        sys.setswitchinterval(interval)
    assert ctx.prec == ambient_bits
