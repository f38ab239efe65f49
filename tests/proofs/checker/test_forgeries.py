"""Proofs of false claims, each stopped by one side condition, beside a true claim's proof."""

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

TERMS = {
    "square of a root": Forgery(
        "x >= 0", [make_have_step("x >= 0", add_rows("-x", "x^(1/2) | x^(1/2)")), HOLDS], NO_DOMAIN
    ),
    "product of roots": Forgery(
        "x >= 0",
        [make_have_step("x >= 0", add_rows("-x", "x^(1/2) * x^(1/2)")), HOLDS],
        "may be negative",
    ),
    "exp of log": Forgery(
        "x > 0", [make_have_step("x > 0", add_rows("-x", "exp(log(x))")), HOLDS], "may be negative"
    ),
    "tangent at a log": Forgery(
        "log(x) <= x - 1", [["exp", "log(x)", 1], HOLDS], NO_DOMAIN, "x > 0 => log(x) <= x - 1"
    ),
    "zero times its reciprocal": Forgery(
        "x != 0", [make_have_step("x != 0", add_rows("1", "-x | 1/x")), HOLDS], NO_DOMAIN
    ),
    "cancelled reciprocal": Forgery(
        "x != 0", [make_have_step("x != 0", add_rows("1", "-x * (1/x)")), HOLDS], "may be negative"
    ),
    "root of -1": Forgery("x > 0", [["round", "floor(sqrt(-1))"], HOLDS], "is undefined"),
    "root inside a floor": Forgery(
        "x > 0",
        [["round", "floor(sqrt(x))"], HOLDS],
        NO_DOMAIN,
        "x > 0 => floor(sqrt(x)) <= sqrt(x)",
    ),
    "root inside an exponent": Forgery("x > 0", [["exp", "exp(sqrt(x))", 1], HOLDS], NO_DOMAIN),
    "split on a log": Forgery(
        "x >= 0 => x > 0", [["split", "log(x)", ">", [HOLDS], [HOLDS]]], NO_DOMAIN, "x > 1 => x > 0"
    ),
    "undeclared name": Forgery("x > 0", [["exp", "z", 1], HOLDS], "`z` is not declared"),
}

SQUARE = [make_have_step("x^2 > 0", add_rows("-x^2", "x | x")), HOLDS]
SUMS = {
    "no strict row": Forgery(
        "x >= y; y >= 0 => x > 0",
        [make_have_step("x > 0", add_rows("-x", "x - y", "y")), HOLDS],
        "no row is positive",
        "x >= y; y > 0 => x > 0",
    ),
    "square as strict": Forgery("x^2 > 0", SQUARE, "no row is positive", "x != 0 => x^2 > 0"),
    "cube as a square": Forgery(
        "x^3 >= 0",
        [make_have_step("x^3 >= 0", add_rows("-x^3", "x | x | x")), HOLDS],
        "may be negative",
        "x >= 0 => x^3 >= 0",
    ),
    "negative multiplier": Forgery("x > 0 => x < 0", [add_rows("x", "-1 | x")], "may be negative"),
    "rows that do not cancel": Forgery(
        "x > y; y > 0 => x > 1", [add_rows("x - y", "y")], "do not add up"
    ),
    "no rows": Forgery("x > 0", [["sum"]], "no row is positive"),
    "an empty row": Forgery("x > 0", [["sum", []]], "do not add up"),
    "zero as strict": Forgery("x == 0 => x > 0", [add_rows("x", "-x")], "no row is positive"),
    "a wrong common denominator": Forgery(
        "x > 0 => 1/(x + 1) + x/(x + 1) > 1",
        [
            make_have_step(
                "1/(x+1) + x/(x+1) - 1 > 0", add_rows("1 - 1/(x+1) - x/(x+1)", "1/(x+1)")
            ),
            HOLDS,
        ],
        "do not add up",
        "x > 0 => 1/(x + 1) + x/(x + 1) >= 1",
        [make_have_step("1/(x+1) + x/(x+1) - 1 >= 0", add_rows("1 - 1/(x+1) - x/(x+1)")), HOLDS],
    ),
}

TANGENT = ["exp", "x", 1]
AXIOMS = {
    "even order": Forgery(
        "exp(x) >= 1 + x + x^2/2",
        [["exp", "x", 2], HOLDS],
        "must be odd",
        "exp(x) >= 1 + x + x^2/2 + x^3/6",
        [["exp", "x", 3], HOLDS],
    ),
    "order 0": Forgery("exp(x) >= 1", [["exp", "x", 0], HOLDS], "must be odd"),
    "negative order": Forgery("exp(x) >= 1", [["exp", "x", -1], HOLDS], "must be odd"),
    "strict tangent": Forgery("exp(x) > 1 + x", [TANGENT, HOLDS], UNKNOWN_SIGN, "exp(x) >= 1 + x"),
    "order made strict": Forgery(
        "x >= y => exp(x) > exp(y)",
        [["order", "x", "y"], HOLDS],
        UNKNOWN_SIGN,
        "x > y => exp(x) > exp(y)",
    ),
    "order reversed": Forgery(
        "exp(x) > exp(y) => x < y", [["order", "x", "y"], HOLDS], UNTRUE, "exp(x) > exp(y) => x > y"
    ),
    "strict floor": Forgery(
        "floor(x) < x", [["round", "floor(x)"], HOLDS], UNKNOWN_SIGN, "x - 1 < floor(x) <= x"
    ),
    "strict ceiling": Forgery(
        "ceil(x) > x", [["round", "ceil(x)"], HOLDS], UNKNOWN_SIGN, "x <= ceil(x) < x + 1"
    ),
    "round an exp": Forgery("exp(x) < x + 1", [["round", "exp(x)"], HOLDS], "right kind"),
    "round a multiple": Forgery("2*floor(x) <= x", [["round", "2*floor(x)"], HOLDS], "right kind"),
    "round a square": Forgery("floor(x)^2 <= x", [["round", "floor(x)^2"], HOLDS], "right kind"),
    "whole with an unsigned exponent": Forgery(
        "2^n == floor(2^n)",
        [["whole", "2", "n"], HOLDS],
        "sign is not known",
        "n >= 0 => 2^n == floor(2^n)",
    ),
    "whole with a real exponent": Forgery(
        "x >= 0 => 2^x == floor(2^x)", [["whole", "2", "x"], HOLDS], "must be.* integer"
    ),
    "whole with a real base": Forgery(
        "x > 0; n >= 0 => x^n == floor(x^n)",
        [["whole", "x", "n"], HOLDS],
        "must be.* integer",
        "m > 0; n >= 0 => m^n == floor(m^n)",
        [["whole", "m", "n"], HOLDS],
    ),
    "whole with base 0": Forgery(
        "m >= 0; n >= 0 => m > 0", [["whole", "m", "n"], HOLDS], "sign is not known"
    ),
    "subst without its equation": Forgery(
        "x >= y => exp(x) == exp(y)",
        [["subst", "exp(x)", "x", "y"], HOLDS],
        "not known to be equal",
        "x == y => exp(x) == exp(y)",
    ),
    "subst for a sum": Forgery(
        "x + y == 0 => x == 0", [["subst", "x", "x + y", "0"], HOLDS], "right kind"
    ),
    "log of a square": Forgery(
        "x^2 > 0 => x > 0",
        [["subst", "log(x^2)", "log(x^2)", "2*log(x)"], HOLDS],
        NO_DOMAIN,
    ),
    "log of the wrong factors": Forgery(
        "x > 0 => log(x^2 + x) == log(x) + log(x + 2)",
        [["subst", "log(x^2 + x)", "log(x^2 + x)", "log(x) + log(x + 2)"], HOLDS],
        "not known to be equal",
        "x > 0 => log(x^2 + x) == log(x) + log(x + 1)",
        [["subst", "log(x^2 + x)", "log(x^2 + x)", "log(x) + log(x + 1)"], HOLDS],
    ),
    "floor as a log": Forgery(
        "x > 0 => floor(x) == log(x)",
        [["subst", "floor(x)", "floor(x)", "log(x)"], HOLDS],
        "not known to be equal",
    ),
    "floor as a held term": Forgery(
        "floor(x) == x", [["subst", "floor(x)", "floor(x)", "x"], HOLDS], "not known to be equal"
    ),
    "held term as another": Forgery(
        "(x + 1)^17 == x^17",
        [["subst", "(x + 1)^17", "Hold(x + 1)", "x"], HOLDS],
        "not known to be equal",
        "(x + 1)^17 == (x + 1)^16*(x + 1)",
        [["subst", "(x + 1)^17", "Hold(x + 1)", "x + 1"], HOLDS],
    ),
}


TREE = {
    "a fact from a sibling": Forgery(
        "x > 0",
        [["split", "x", ">", [HOLDS], [HOLDS]]],
        UNTRUE,
        "x > 0 or x <= 0",
    ),
    "a gap between branches": Forgery(
        "x != 0", [["split", "x", ">", [HOLDS], [HOLDS]]], UNKNOWN_SIGN
    ),
    "a missing branch": Forgery("x > 0", [["split", "x", ">", [HOLDS]]], "cannot end so"),
    "an empty branch": Forgery("x > 0", [["split", "x", ">", [HOLDS], []]], "proof is missing"),
    "a bad sign set": Forgery("x > 0", [["split", "x", "<>", [HOLDS], [HOLDS]]], "cannot end so"),
    "a sign set as a mask": Forgery("x > 0", [["split", "x", 0, [HOLDS], [HOLDS]]], "cannot end"),
    "a bad sign set in have": Forgery("x > 0", [["have", "x", "", [HOLDS]], HOLDS], "no such step"),
    "have without a proof": Forgery("x > 0", [make_have_step("x > 0"), HOLDS], "proof is missing"),
    "have from itself": Forgery("x > 0", [make_have_step("x > 0", HOLDS), HOLDS], UNTRUE),
    "have with its opposite kept": Forgery(
        "x^2 < 0",
        [make_have_step("x^2 >= 0", add_rows("-x^2", "x | x")), HOLDS],
        UNTRUE,
        "x^2 >= 0",
    ),
    "no end": Forgery("x > 0", [TANGENT], "cannot end so"),
    "an end as a step": Forgery("x > 0", [["out", 0], HOLDS], "no such step"),
    "out on a true assumption": Forgery("x > 0 => x > 1", [["out", 0]], "assumption is true"),
    "out at -1": Forgery("x > 0 => x > 1", [["out", -1]], "cannot end so"),
    "out past the last": Forgery("x > 0 => x > 1", [["out", 1]], "cannot end so"),
}


@parametrize_cases(TERMS | SUMS | AXIOMS | TREE)
def test_forgery_is_rejected_and_valid_proof_accepted(case):
    case.check()
