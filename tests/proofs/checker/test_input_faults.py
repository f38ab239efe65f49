"""Input with two readings is refused, input with one is accepted, and hints point to the cause."""

from fractions import Fraction

import pytest

from proofs.checker.errors import InputError
from proofs.checker.loader import load
from proofs.checker.parser import Macro, parse
from proofs.checker.syntax import Node

NAMES = ("n", "j", "p", "x", "delta")


def get_message(text):
    with pytest.raises(InputError) as error:
        parse(text, NAMES, condition=True)
    return str(error.value).split("\n")[0]


def load_text(directory, text):
    (directory / "claims.toml").write_text(text, encoding="utf-8")
    return load(directory / "claims.toml").claims[0]


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("2e+1 >= 7", ("2*e + 1", "2.0e+1")),
        ("(2e-1)*n <= n", ("2*e - 1", "2.0e-1")),
        ("4e−2 > 1", ("4*e - 2", "4.0e-2")),
        ("16e+3 > 1", ("16*e + 3", "16.0e+3")),
        ("0·5 < 0.1", ("0.5", "0*5")),
        ("x < 3⋅14", ("3.14", "3*14")),
        ("1·5^n > 0", ("1.5", "1*5")),
        ("max(0,5, n) >= 5", ("0.5", "0, 5")),
        ("min(n, 2,75) >= 5", ("2.75", "2, 75")),
        ("max(0,5,n) >= 5", ("0.5", "0, 5")),
    ],
)
def test_ambiguous_numeral_is_refused_with_both_readings(text, readings):
    assert all(reading in get_message(text) for reading in readings)


@pytest.mark.parametrize(
    "text", ["1e-30", "1e-1", "2.5e-1", "5e-3", "5e-2", "2e-10", "2e+10", "2e1", "2E-1", "2.0e-1"]
)
def test_scientific_notation_stays_a_number(text):
    assert parse(text) == Fraction(text)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("⌈x⌉ + ⌊x/⌈p⌉⌋", "ceil(x) + floor(x/ceil(p))"),
        ("½*x + 1/⅔", "(1/2)*x + 1/(2/3)"),
        ("x² - xⁿ⁻¹ + 10⁻¹²", "x^2 - x^(n - 1) + 10^-12"),
        ("-x²", "-x^2"),
        ("√x/2 + √(x + 1)", "sqrt(x)/2 + sqrt(x + 1)"),
        ("x÷2", "x/2"),
        ("n! + (n - 1)!^2 - 2^n!", "factorial(n) + factorial(n - 1)^2 - 2^factorial(n)"),
        ("2·10^3 + 2 · 3 + 0.5·2 + 2·x", "2*10^3 + 2*3 + 0.5*2 + 2*x"),
        ("max(1,2,3) + max(0,5) + log(8,2)", "max(1, 2, 3) + max(0, 5) + log(8, 2)"),
        ("π + sum(j2, 1, ∞, 1)", "pi + sum(j2, 1, inf, 1)"),
    ],
)
def test_notation_with_one_reading_is_accepted(text, plain):
    assert parse(text, NAMES) == parse(plain, NAMES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p in (0,1)", "0 < p < 1"),
        ("n in N", "`int`"),
        ("n ∈ N", "`int`"),
        ("n mod 2 == 0", "n - m*floor(n/m)"),
        ("n % 2 == 0", "n - m*floor(n/m)"),
        ("p > 0 AND p < 1", "write `and`"),
        ("p > 0 Or p < 1", "write `or`"),
        ("p > 0 implies x > 0", "`assume`"),
        ("n < 1 000", "1000"),
        ("p > 0 => x > 0", "`assume`"),
        ("p > 0 -> x > 0", "`assume`"),
        ("p > 0 → x > 0", "`assume`"),
        ("p > 0 <=> x > 0", "each direction"),
        ("Implies(p > 0, x > 0)", "`assume`"),
        ("∀ n: n > 0", "`assume`"),
        ("p > 0 ∧ x > 0", "write `and`"),
        ("log_2(n) > 0", "log(x, 2)"),
        ("log₂(n) > 0", "log(x, 2)"),
        ("log10(n) > 0", "log(x, 10)"),
        ("C(n,j) > 0", "binomial"),
        ("1/en > 0", "e*n"),
        ("np > 0", "n*p"),
        ("sin(x) > 0", "not supported"),
        ("tanh(x) > 0", "not supported"),
        ("𝑛 > 0", "nearest name is `n`"),
        ("𝑝 > 0", "nearest name is `p`"),
        ("detla > 0", "nearest name is `delta`"),
        ("sqr(x) > 0", "nearest name is `sqrt`"),
        ("√x^2 > 0", "where the root ends"),
        ("n!! > 0", "repeated factorial"),
        ("2½ > 0", "2 + ½"),
        ("2p > 0", "2*p"),
    ],
)
def test_hint_points_to_the_cause(text, expected):
    assert expected in get_message(text)


@pytest.mark.parametrize("text", ["y > 0", "sin(x) > 0", "C(n, j) > 0", "f(x) > 0", "mu > 0"])
def test_no_nearest_name_without_plausible_typo(text):
    assert "nearest" not in get_message(text)


@pytest.mark.parametrize("name", ["pi", "if", "all", "inf", "maximum", "integral", "E", "π"])
def test_declared_or_defined_name_keeps_its_meaning(name):
    assert parse(f"sum(k, 1, {name}, k)", [name]).args[2] == name
    assert parse(f"{name}(3)", macros={name: Macro(("y",), "-y")}) == Node("neg", (3,))
    with pytest.raises(InputError, match="operator is missing"):
        parse(f"{name}(1 > 0, 1, 2)", [name])


CLAIM = '[[claim]]\nid = "a"\nint = "n"\nshow = "n > 3"\n'


@pytest.mark.parametrize("line", ['assume = "n >= 4"', 'expect = "refuted"', 'note = "n"'])
def test_claim_key_under_define_is_an_error(tmp_path, line):
    with pytest.raises(InputError, match=r"Move the line under its \[\[claim\]\]"):
        load_text(tmp_path, f'{CLAIM}[define]\nc = "1"\n{line}')


@pytest.mark.parametrize("command", ["theta", "beta", "epsilon", "frac", "times", "nu", "rho"])
@pytest.mark.parametrize("quote", ['"', '"""'])
def test_latex_command_in_double_quotes_is_an_error(tmp_path, command, quote):
    with pytest.raises(InputError, match=rf"line 5: .*`\\{command}`.* single quotes"):
        load_text(tmp_path, f"{CLAIM}note = {quote}$\\{command}$ {quote}")


@pytest.mark.parametrize(
    ("literal", "note"),
    [
        (r"'$\theta$'", r"$\theta$"),
        (r'"$\\theta$"', r"$\theta$"),
        (r'"one\ntwo\tthree" # \beta "\beta"', "one\ntwo\tthree"),
        ("'''say \"\\beta\"'''", r'say "\beta"'),
    ],
)
def test_deliberate_backslash_is_kept(tmp_path, literal, note):
    assert load_text(tmp_path, f"{CLAIM}note = {literal}").note == note


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("note = “a”", "typographic quote"),
        ("note = ‘a’", "typographic"),
        (r'note = "\delta"', "single"),
    ],
)
def test_toml_error_names_the_cause(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        load_text(tmp_path, CLAIM + line)
