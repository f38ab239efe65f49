import pytest

from checks.catalogue import load
from proofs.checker.errors import InputError
from proofs.checker.parser import parse
from proofs.checker.quantities import EXPECTED_TIME, get_state_condition
from proofs.checker.syntax import Node, substitute

ONEMAX = """
[model.onemax]
int = ["n"]
assume = ["n >= 1"]
blocks = { x = "n" }
fitness = "x"
goal = "x == n"
"""
THEOREM = '[[claim]]\nid = "theorem"\nmodel = "onemax"\nshow = "E(T) <= n^n"\n'


@pytest.fixture
def load_text(tmp_path):
    def write_and_load(text, name="claims.toml"):
        (tmp_path / name).write_text(text)
        return load(tmp_path / name)

    return write_and_load


def test_file_with_only_models_loads_with_defaults(load_text):
    model = load_text(ONEMAX).models["onemax"]
    assert (model.mutation, model.selection, model.samples) == ("standard-bit", "plus", None)
    assert (model.offspring, model.tolerance, model.neutral, model.error) == (1, 0, 1, 0)
    assert model.rate == parse("1/n", ["n"])


def test_extends_appends_parameters_and_recomputes_default_rate(load_text):
    child = '[model.long]\nextends = "onemax"\nint = "k"\nassume = "k > 0"\nprefix = { x = "k" }\n'
    model = load_text(child + ONEMAX).models["long"]
    assert (model.ints, len(model.assume), model.is_prefix) == (("n", "k"), 2, True)
    assert model.rate == parse("1/k", ["k"])


def test_own_model_hides_included_one_without_changing_its_children(load_text):
    own = '[model.onemax]\nextends = "onemax"\nfitness = "2*x"\n'
    models = load_text('include = ["standard-models"]\n[define]\nlam = "2"\n' + own).models
    assert models["onemax"].fitness == parse("2*x", ["x"])
    assert (models["onemax-offspring"].fitness, models["onemax-offspring"].offspring) == (
        "x",
        "lam",
    )


def test_conflicting_included_models_are_rejected(load_text):
    load_text(ONEMAX.replace('fitness = "x"', 'fitness = "-x"'), "other.toml")
    with pytest.raises(InputError, match='two included files define model "onemax"'):
        load_text('include = ["standard-models", "other.toml"]\n' + THEOREM)


def test_theorem_has_parameters_and_initial_state_of_its_model(load_text):
    [claim] = load_text(ONEMAX + THEOREM).claims
    assert (claim.ints, claim.assume_text) == (("n", "x"), ("n >= 1", "0 <= x <= n"))
    assert claim.assume == tuple(parse(x, claim.ints, condition=True) for x in claim.assume_text)
    assert claim.show.args[0] == EXPECTED_TIME


def test_initial_state_is_not_substituted_into_state_probability(load_text):
    [claim] = load_text(ONEMAX + THEOREM.replace("E(T)", "Pr(x > min(1, n), x)")).claims
    quantity = substitute(claim.show, {"x": parse("7")}).args[0]
    assert get_state_condition(quantity, claim.model) == parse("x > min(1, n)", "xn", None, True)
    assert quantity.args[1] == 7


def test_non_strict_tail_uses_previous_integer(load_text):
    [claim] = load_text(ONEMAX + THEOREM.replace("E(T)", "Pr(T >= n/2)")).claims
    assert claim.show.args[0] == Node("tail_probability", (parse("ceil(n/2) - 1", ["n"]),))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('fitness = "x"', "", 'model "onemax": it has no `fitness`'),
        ('blocks = { x = "n" }', "", "it has no `blocks`"),
        ('{ x = "n" }', '{ n = "n" }', "`n` is declared twice"),
        ('{ x = "n" }', '{ x = "n" }\nprefix = { y = "n" }', "write either blocks"),
        ('fitness = "x"', 'fitness = "x"\nrate = "1/x"', "`rate` names `x`"),
        ('fitness = "x"', 'fitness = "x"\nmutation = "two-bit"', "Use one of: standard-bit"),
        ('fitness = "x"', 'fitness = "x"\nmutation = "one-bit"\nrate = 1', "applies only to"),
        ('fitness = "x"', 'fitness = "x"\nextends = "onemax"', "forms a cycle"),
        ('fitness = "x"', 'fitness = "x"\nextends = "other"', 'there is no model "other"'),
        ('fitness = "x"', 'fitnes = "x"', "Did you mean `fitness`"),
        ('model = "onemax"', 'model = "twomax"', "Use one of: onemax"),
        ("E(T)", "E(T^2)", r"write E\(T\), Pr"),
        ("E(T)", "Pr(T > m)", "column 8: `m` is not declared"),
        ("n^n", 'n"\nphase = [{ potential = "x", set = { y = 1 } }]\nnote = "', "unknown key `y`"),
        ("n^n", 'n"\n[[claim]]\nid = "b"\nuse = "theorem"\nshow = "1 > 0', "about a model"),
    ],
)
def test_malformed_file_names_the_cause(load_text, old, new, message):
    with pytest.raises(InputError, match=message):
        load_text((ONEMAX + THEOREM).replace(old, new))
