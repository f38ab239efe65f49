"""Input past a limit is refused with the limit, under a cap on memory and time."""

import pytest

CAPS = {"RLIMIT_DATA": 2**30, "RLIMIT_CPU": 10}
FAR_FRONTIER = ("--n", "10^9", "--p", "0.999999", "--eps", "1e-6")


@pytest.mark.parametrize(
    ("show", "limit"),
    [
        ("9^9^9^9 > 0", "100,000 digits"),
        ("1e999999999 > x", "100,000 digits"),
        ("(" * 50_000 + "x" + ")" * 50_000 + " > 0", "100 levels"),
        ("(x+1)^1000000 >= 0", "100,000"),
        ("x + " * 60_000 + "x > 0", "50,000 symbols"),
        ("x > 0" + " " * 10**7, "10,000,000 bytes"),
    ],
    ids=["tower", "exponent", "brackets", "degree", "size", "file"],
)
def test_claim_over_a_limit_is_refused(evocert, tmp_path, show, limit):
    (tmp_path / "big.toml").write_text(f'[[claim]]\nid = "big"\nreal = "x"\nshow = "{show}"')
    done = evocert("prove", "big.toml", **CAPS)
    assert done.returncode == 2
    assert "big.toml" in done.stderr and f"limit of {limit}" in done.stderr
    assert len(done.stderr) < 500


@pytest.mark.parametrize(
    "arguments",
    [
        ("enumerate", "--n", "60", "--p", "1/3"),
        ("exact", *FAR_FRONTIER, "--target-size", "5"),
        ("run", *FAR_FRONTIER, "--target-size", "5", "--runs", "1"),
        ("bounds", "--n", "9^9^9^9", "--p", "1/3", "--eps", "0.1"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_setting_over_a_limit_is_refused(evocert, arguments):
    done = evocert(*arguments, **CAPS)
    assert done.returncode == 2
    assert "limit" in done.stderr
