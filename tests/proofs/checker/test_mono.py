"""Forged uses of the mean value theorem."""

from tests.proofs.checker.builders import (
    HOLDS,
    NO_DOMAIN,
    UNKNOWN_SIGN,
    UNTRUE,
    Forgery,
    add_rows,
    make_have_step,
    parametrize_cases,
)


def make_mono_step(f, a, b, *proof, strict=False, inner=(), name="t"):
    return ["mono", name, f, a, b, strict, list(inner), list(proof)]


EXP_INCREASES, T_POSITIVE = (
    add_rows("-exp(t)", "exp(t)"),
    make_have_step("t > 0", add_rows("-t", "t - x", "x")),
)
E_BELOW_1 = [["exp", "1", 1], add_rows("1 - e", "e - 2", "1")]
MONO = {
    "across a pole": Forgery(
        "x <= y; y > 0 => 1/x >= 1/y",
        [make_mono_step("-1/t", "x", "y", add_rows("-t^-2", "t^-2")), HOLDS],
        NO_DOMAIN,
        "x <= y; y > 0; x > 0 => 1/x >= 1/y",
        [make_mono_step("-1/t", "x", "y", add_rows("-t^-2", "t^-2"), inner=[T_POSITIVE]), HOLDS],
    ),
    "a pole at the lower end": Forgery(
        "x >= 0; x <= 1 => x > 0", [make_mono_step("log(t - x)", "x", "1", HOLDS), HOLDS], NO_DOMAIN
    ),
    "a pole at the upper end": Forgery(
        "x >= 0; x <= 1 => x > 0", [make_mono_step("log(1 - t)", "x", "1", HOLDS), HOLDS], NO_DOMAIN
    ),
    "across a floor": Forgery(
        "x >= 0 => exp(x) - 9*floor(x) >= 1",
        [make_mono_step("exp(t) - 9*floor(t)", "0", "x", EXP_INCREASES), HOLDS],
        "floor has no derivative",
        "x >= 0 => exp(x) >= 1",
        [make_mono_step("exp(t) - 9*floor(x)", "0", "x", EXP_INCREASES), HOLDS],
    ),
    "across a ceiling inside an exp": Forgery(
        "x >= 0 => exp(x) - exp(ceil(x)) >= 0",
        [make_mono_step("exp(t) - exp(ceil(t))", "0", "x", EXP_INCREASES), HOLDS],
        "ceil has no derivative",
    ),
    "across an abs": Forgery(
        "x <= 0 => abs(x)^3 <= 0",
        [make_mono_step("abs(t)^3", "x", "0", add_rows("-t^2", "t | t")), HOLDS],
        UNKNOWN_SIGN,
        "x <= 0 => x^3 <= 0",
    ),
    "ends swapped": Forgery(
        "x <= 0 => exp(x) >= 1",
        [make_mono_step("exp(t)", "0", "x", EXP_INCREASES), HOLDS],
        "in order",
        "x >= 0 => exp(x) >= 1",
    ),
    "strict on one point": Forgery(
        "x >= 0 => exp(x) > 1",
        [make_mono_step("exp(t)", "0", "x", EXP_INCREASES, strict=True), HOLDS],
        "in order",
        "x > 0 => exp(x) > 1",
    ),
    "weak, and used as strict": Forgery(
        "x >= 0 => exp(x) > 1",
        [make_mono_step("exp(t)", "0", "x", EXP_INCREASES), HOLDS],
        UNKNOWN_SIGN,
    ),
    "strict and flat": Forgery(
        "x > p; y >= 0 => x*y > p*y",
        [make_mono_step("t*y", "p", "x", add_rows("-y", "y"), strict=True), HOLDS],
        "no row is positive",
        "x > p; y >= 0 => x*y >= p*y",
        [make_mono_step("t*y", "p", "x", add_rows("-y", "y")), HOLDS],
    ),
    "strict with a wrong lower end": Forgery(
        "x > 0",
        [make_mono_step("-exp(t)", "-2", "-1", add_rows("t - 2", "-1 - t", "3")), HOLDS],
        "may be negative",
        "x > 1 => (x - 1)^2 > 0",
        [make_mono_step("(t - 1)^2", "1", "x", add_rows("t - 1", "1 - t"), strict=True), HOLDS],
    ),
    "strict with a wrong upper end": Forgery(
        "x > 0",
        [make_mono_step("-exp(t)", "-2", "-1", add_rows("t - 1", "-1 - t", "2")), HOLDS],
        "may be negative",
        "x < 1 => (x - 1)^2 > 0",
        [make_mono_step("-(t - 1)^2", "x", "1", add_rows("t - 1", "1 - t"), strict=True), HOLDS],
    ),
    "falling": Forgery(
        "x >= 0 => x^2 <= 0",
        [make_mono_step("-t^2", "0", "x", add_rows("t", "-t")), HOLDS],
        "may be negative",
        "x >= 0 => x^2 >= 0",
        [make_mono_step("t^2", "0", "x", add_rows("t", "-t"), strict=False), HOLDS],
    ),
    "the name of a variable": Forgery(
        "x <= 1", [make_mono_step("-exp(x)", "0", "1", HOLDS, name="x"), *E_BELOW_1], "not new"
    ),
    "the name of an outer slide": Forgery(
        "x <= 1",
        [
            make_mono_step("-exp(t)", "0", "1", make_mono_step("t", "2", "3", HOLDS), HOLDS),
            *E_BELOW_1,
        ],
        "not new",
    ),
    "the name outside": Forgery(
        "x >= 0 => x < 0",
        [
            make_mono_step("exp(t)", "0", "x", ["exp", "t", 1], EXP_INCREASES),
            ["exp", "t", 1],
            HOLDS,
        ],
        "`t` is not declared",
    ),
    "the name in an end": Forgery(
        "x > 0", [make_mono_step("-exp(t)", "t", "t + 1", HOLDS), HOLDS], "`t` is not declared"
    ),
    "an unproved inner step": Forgery(
        "x > 0",
        [
            make_mono_step(
                "-exp(t)", "0", "1", add_rows("-t", "t"), inner=[make_have_step("t < 0", HOLDS)]
            ),
            *E_BELOW_1,
        ],
        UNKNOWN_SIGN,
    ),
    "a whole t": Forgery(
        "x > 0",
        [make_mono_step("-exp(t)", "0", "1", add_rows("t - 1", "1 - t")), *E_BELOW_1],
        "may be negative",
    ),
    "the derivative kept afterwards": Forgery(
        "y >= 0 => y < 0", [make_mono_step("t*y", "0", "1", add_rows("-y", "y")), HOLDS], UNTRUE
    ),
}


@parametrize_cases(MONO)
def test_forgery_is_rejected_and_valid_proof_accepted(case):
    case.check()
