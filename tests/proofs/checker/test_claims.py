"""Claim files as people type them."""

from dataclasses import replace
from fractions import Fraction

import pytest

from checks.catalogue import load, load_definitions
from proofs.checker.errors import InputError
from proofs.checker.parser import parse

CLEAN = """[[claim]]
id = "bound"
int = ["n"]
real = ["p"]
assume = ["0 <= p"]
show = "1 - 2*p >= n*p or p != 1 or n == 2"
expect = "refuted"
witness = { n = "3", p = "0.1" }
"""


@pytest.fixture
def load_claims(tmp_path):
    def read(content, **others):
        for name, text in {"claims": content, **others}.items():
            (tmp_path / f"{name}.toml").write_bytes(text.encode() if type(text) is str else text)
        return load(tmp_path / "claims.toml").claims

    return read


def test_load_reads_all_keys(load_claims):
    (claim,) = load_claims(CLEAN + 'source = "Lemma 1"\nfamily = "gap"\nnote = "Why."')
    assert (claim.id, claim.ints, claim.reals, claim.expect) == ("bound", ("n",), ("p",), "refuted")
    assert (claim.source, claim.family, claim.note) == ("Lemma 1", "gap", "Why.")
    assert claim.assume == (parse("0 <= p", "p", condition=True),)
    assert claim.witness == {"n": 3, "p": Fraction(1, 10)}


def test_load_applies_defaults(load_claims):
    (claim,) = load_claims('[[claim]]\nid = 7\nshow = "1 > 0"')
    assert (claim.id, claim.expect, claim.witness, claim.variables) == ("7", "proved", None, ())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[[claim]]", "\ufeff[[claim]]"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("<=", "≤"),
        (">=", "≥"),
        ("!=", "≠"),
        ("!=", "=\u0338"),
        (" = ", "\xa0=\xa0"),
        ("1 - 2*p", "1 − 2×p"),
        ("n*p", "n·p"),
        ("==", "="),
        ('"1 - 2*p >= n*p or p != 1 or n == 2"', '"""\n1 - 2*p >= n*p\n  or p != 1 or n == 2\n"""'),
        ('["0 <= p"]', '"0 <= p"'),
        ('["n"]', '" n "'),
        ('"refuted"', '"Refuted "'),
        ('"3"', "3"),
        ('"0.1"', "0.1"),
    ],
)
def test_alternative_spelling_gives_same_claim(load_claims, old, new):
    assert old in CLEAN
    files = (CLEAN, CLEAN.replace(old, new))
    clean, typed = (replace(load_claims(x)[0], assume_text=(), show_text="") for x in files)
    assert typed == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("assume", "asume", 'claim "bound": unknown key `asume`. Did you mean `assume`'),
        ("assume", "ASSUME", "Did you mean `assume`"),
        ("assume", "given", "unknown key `given`. Use: id, int"),
        ("id =", "name =", "claim number 1: unknown key `name`"),
        ('id = "bound"', "", "claim number 1: it has no `id`"),
        ("show =", "note =", 'claim "bound": it has no `show`'),
        ("[[claim]]", "[[claims]]", "Did you mean `claim`"),
        ("[[claim]]", "[claim]", r"no claim. Start each with \[\[claim\]\]"),
        (CLEAN, "", "there is no claim"),
        (CLEAN, "claim = []", "there is no claim"),
        (CLEAN, "claim = [1]", "claim number 1: a table"),
        (CLEAN, CLEAN * 2, 'the id "bound" is repeated'),
        ("0 <= p", "0 <= P", 'claim "bound": assume 1: column 6: `P` is not .* name is `p`'),
        ("2*p", "2p", 'claim "bound": show: column 6: an operator is missing'),
        ('"0 <= p"', '"p"', "assume 1: .*a condition"),
        ('"0 <= p"', "true", "`assume` must be text"),
        ('"0 <= p"', '["0 <= p"]', "`assume` must be text"),
        ('["n"]', '"n, k"', "List names one by one"),
        ('["n"]', '["n", "p"]', "`p` is declared twice"),
        ('["n"]', '["n", "or"]', "cannot be a name"),
        ('["n"]', '["n", "ln"]', "cannot be a name"),
        ('"refuted"', '"false"', "Use one of: proved, refuted"),
        ('n = "3"', 'm = "3"', "witness: unknown key `m`"),
        ('"3"', '"p"', "witness: n: .*not declared"),
        ('"3"', '"1 < 2"', "witness: n: .*a number is needed"),
        ('"3"', "9" * 100_001 + ", q = " + "9" * 100, "a number in it is past the limit"),
        ('"bound"', "“bound”", 'not TOML: .*line 2.*key = "text"'),
        ('["n"]', "[" * 5000, "not TOML"),
    ],
    ids=lambda x: x[:20],
)
def test_load_error_names_file_and_cause(load_claims, old, new, message):
    with pytest.raises(InputError, match=rf"claims\.toml: .*{message}"):
        load_claims(CLEAN.replace(old, new))


def test_unreadable_file_raises_input_error(load_claims, tmp_path):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        load_claims(CLEAN.encode("utf-16"))
    with pytest.raises(InputError, match="limit of 10,000,000 bytes"):
        load_claims(CLEAN + " " * 10**7)
    for path in (tmp_path, tmp_path / "missing.toml", "a\0b"):
        with pytest.raises(InputError, match=r"cannot read it.*diochnos-2021"):
            load(path)


USES_F = '\n[[claim]]\nid = "a"\nshow = "f(2) > 0"'


def test_include_adds_definitions_and_no_claims(load_claims):
    first = 'include = ["claims.toml", "second.toml"]\n[define]\n"f(x)" = "g(x) + c"\n' + CLEAN
    second = '[define]\n" g( f ) " = "f^2"\nc = 3'
    (claim,) = load_claims(
        'include = ["first.toml", "second.toml"]' + USES_F, first=first, second=second
    )
    assert claim.show == parse("2^2 + 3 > 0", condition=True)


def test_files_may_include_each_other(load_claims):
    first, second = 'include = "second.toml"', 'include = "first.toml"\n[define]\n"f(x)" = "x"'
    assert load_claims('include = "first.toml"' + USES_F, first=first, second=second)


def test_load_definitions_needs_no_claim(tmp_path):
    (tmp_path / "a.toml").write_text('[define]\nc = "2"')
    assert {"c", "perf"} <= load_definitions([tmp_path / "a.toml", "diochnos-2021"]).keys()
    (tmp_path / "a.toml").write_text('[define]\nc = "c"')
    with pytest.raises(InputError, match="cycle"):
        load_definitions([tmp_path / "a.toml"])


def test_definition_resolves_claim_variables(load_claims):
    (claim,) = load_claims('[define]\n"f(x)" = "x*f"' + USES_F + '\nreal = "f"')
    assert claim.show == parse("2*f > 0", "f", condition=True)


def test_catalogue_is_included_by_name(load_claims):
    (claim,) = load_claims(
        'include = "diochnos-2021"\n[[claim]]\nid = "a"\nshow = "perf(1,1,1,1) > 0"'
    )
    assert claim.id == "a"


def test_parameter_may_shadow_definition(load_claims):
    (claim,) = load_claims('[define]\nc = "f(1)"\n"f(c)" = "c + 1"' + USES_F)
    assert claim.show == parse("2 + 1 > 0", condition=True)


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ('[define]\n"f(x)" = "g(x)"\n"g(x)" = "f(x)"', "cycle: . -> . -> ."),
        ('[define]\n"f(x)" = "x"\nc = "c + 1"', "cycle: c -> c"),
        ('[define]\n"f(x)" = "x"\n"f(y)" = "2*y"', "two different definitions"),
        ('include = "other.toml"\n[define]\n"f(x)" = "x"', "two different definitions"),
        ('[define]\n"f(x, x)" = "x"', "declared twice"),
        ('[define]\n"f(x" = "x"', "cannot be defined"),
        ('[define]\n"ln(x)" = "x"', "cannot be defined"),
        ('[define]\ne = "3"', "cannot be defined"),
        ('[define]\n"f(x)" = "x + y"', "in the definition of `f`, column 5: `y` is not declared"),
        ('define = "f"', r"\[define\]: a table"),
        ('include = "missing.toml"', 'include "missing.toml": cannot read it'),
    ],
)
def test_invalid_definition_raises_input_error(load_claims, head, message):
    with pytest.raises(InputError, match=message):
        load_claims(head + USES_F, other='[define]\n"f(x)" = "-x"')


SECOND = CLEAN + '[[claim]]\nid = "next"\nint = "m"\nshow = "m > 0"\nuse = '


@pytest.mark.parametrize(
    ("use", "at"), [('"bound"', {}), ('[{ id = "bound", at = { n = "m + 1" } }]', {"n": "m + 1"})]
)
def test_use_is_parsed_with_hints(load_claims, use, at):
    assert [(x.id, x.at) for x in load_claims(SECOND + use)[1].uses] == [("bound", at)]


@pytest.mark.parametrize(
    ("use", "message"),
    [
        ('"next"', "no earlier claim"),
        ('"other"', 'use "other": no earlier claim'),
        ('{ id = "bound", at = { k = "m" } }', "unknown key `k`"),
        ('{ id = "bound", at = { n = "n" } }', "`n` is not declared"),
        ('{ id = "bound", with = {} }', "unknown key `with`"),
        ("{}", "`id` must be text"),
    ],
)
def test_invalid_use_raises_input_error(load_claims, use, message):
    with pytest.raises(InputError, match=message):
        load_claims(SECOND + use)
