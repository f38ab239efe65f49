from contextlib import suppress
from functools import cache
from itertools import islice, pairwise
from pathlib import Path

import pytest

from checks.catalogue import load
from proofs.checker.certificate import UNIVERSAL
from proofs.checker.claims import read_claim
from proofs.checker.errors import CertificateError
from proofs.checker.rules import RULES, ProofChecker
from proofs.checker.signs import SignTable
from proofs.checker.syntax import COMPARISONS, Node, get_free_names, is_condition, substitute
from proofs.explain import Line, Outline, explain, printer
from proofs.explain.shortening import shorten_certificate
from proofs.language.phrase import Math
from proofs.numeric.evaluate import (
    PrecisionError,
    UndefinedTermError,
    enclose_value,
    evaluate_condition,
)
from proofs.portfolio.decide import decide_claim
from proofs.refute import find_admissible_points

DATA = Path(__file__).parents[2] / "data"


@cache
def prove_statement(show, assume=(), ints=(), reals=()):
    table = {"show": show, "assume": list(assume), "int": list(ints), "real": list(reals)}
    claim = read_claim(table)
    return claim, decide_claim(claim).certificate


def explain_statement(*statement, **parts):
    return " ".join(str(explain(*prove_statement(*statement, **parts))).split())


def test_explain_prints_square_as_final_sum():
    text = explain_statement("x^2 + y^2 >= 2*x*y", reals=("x", "y"))
    assert text.startswith("We show x^2 + y^2 >= 2*x*y.")
    assert "the difference is (x - y)^2" in text or "the difference is (y - x)^2" in text


def test_explain_compares_powers_by_exponents():
    text = explain_statement("p^a >= p^b", ("0 < p < 1", "a <= b"), reals=("p", "a", "b"))
    assert "p^a >= p^b, since a <= b and p < 1." in text


def test_explain_prints_case_conditions():
    text = explain_statement("max(x, y) >= (x + y)/2", reals=("x", "y"))
    assert "If x >= y, the claim follows" in text
    assert "If x < y, the claim follows" in text


def test_explain_parenthesises_disjunctive_assumption():
    text = explain_statement("x^2 >= y", ("y <= 1", "x >= 1 or x <= -1"), reals=("x", "y"))
    assert text.startswith("Assume y <= 1 and (x >= 1 or x <= -1).")


def test_explain_compares_constants_in_one_line():
    assert explain_statement("log(2) > 0.69").count("by the series of exp") == 1


def test_explain_states_vacuity():
    assert "no point meets this" in explain_statement("x > 5", ("x^2 + 1 < x",), reals=("x",))


def test_explain_abbreviates_with_unused_letter():
    rounds = "ceil(log(2*A/delta)/(2*eps^2))"
    assume = ("A >= 1", "0 < eps < 1", "0 < delta < 1", f"m >= {rounds}")
    text = explain_statement("2*A*exp(-2*m*eps^2) <= delta", assume, ("m",), ("A", "eps", "delta"))
    assert "Write B = " in text


def test_explain_abbreviates_sum_and_prints_induction():
    text = explain_statement("sum(j, 1, n, 1/j^2) <= 2 - 1/n", ("n >= 1",), ("n",))
    assert "Write S(m) = sum(k, 1, m, 1/k^2)." in text
    assert "by induction on t" in text
    assert "S(t + 1) = S(t) + 1/(t + 1)^2, splitting off the last term" in text


def test_explain_keeps_factorial_notation():
    text = explain_statement("factorial(n) >= 2^(n - 1)", ("n >= 1",), ("n",))
    assert "log(factorial(t + 1))" in text
    assert "sum(" not in text


def test_explain_cites_lemma_with_instantiation():
    first = {"id": "tangent", "real": "x", "show": "exp(x) >= 1 + x"}
    second = {"real": "y", "show": "exp(2*y) + y^2 >= 1 + 2*y"}
    claim = read_claim(second | {"use": [{"id": "tangent", "at": {"x": "2*y"}}]})
    proof = [
        ["have", "exp(2*y) - 1 - 2*y", ">=", [["lemma", "tangent", {"x": "2*y"}]]],
        [
            "have",
            "exp(2*y) + y^2 - 1 - 2*y",
            ">=",
            [["sum", ["1 + 2*y - exp(2*y) - y^2"], ["exp(2*y) - 1 - 2*y"], ["y", "y"]]],
        ],
        ["holds"],
    ]
    certificate = {"verdict": "proved", "terms": {}, "proof": proof}
    text = str(explain(claim, certificate, {"tangent": read_claim(first)}))
    assert '(1) exp(2*y) >= 1 + 2*y, by the lemma "tangent" at x = 2*y.' in text


def test_explain_reports_exceeded_size_limit(monkeypatch):
    def raise_limit_error(*_):
        raise CertificateError("a product has too many terms")

    monkeypatch.setattr(printer.ProofPrinter, "print_branch", raise_limit_error)
    assert "too large to write out" in explain_statement("x^2 + y^2 >= 2*x*y", reals=("x", "y"))


def expand_abbreviations(expr, names):
    """With values for its variables, and its abbreviations written out."""
    if not isinstance(expr, Node):
        return substitute(expr, names)
    args = tuple(expand_abbreviations(x, names) for x in expr.args)
    if (expr.op, "()") not in names:
        return Node(expr.op, args)
    parameter, definition = names[expr.op, "()"]
    return expand_abbreviations(definition, names | {parameter: args[0]})


def iter_assertions(lines, point):
    """What the lines assert at this point: formulas that are true, and pairs that are equal."""
    names = dict(point)
    for line in lines:
        phrase = [
            expand_abbreviations(x.expr, names) if isinstance(x, Math) else x for x in line.phrase
        ]
        if phrase[0] == "Write ":
            for letter, definition in (x.expr.args for x in line.phrase if isinstance(x, Math)):
                if isinstance(letter, Node):
                    names[letter.op, "()"] = letter.args[0], definition
                else:
                    names[letter] = expand_abbreviations(definition, names)
            continue
        if phrase[0] in ("Case ", "If ", "So let "):
            if (applies := evaluate_condition(phrase[1])) is False and phrase[0] == "So let ":
                return
            if not applies:
                continue
            phrase = phrase[3:]
        if phrase and phrase[0] in ("This is impossible", "this is impossible"):
            yield Node("or")
        if phrase and phrase[0] in ("By assumption, ", "Substitute "):
            phrase = phrase[1:]
        if phrase and is_condition(phrase[0]):
            yield from (x for x in phrase if is_condition(x))
            if "the difference is " in phrase and " times " not in phrase:
                yield from iter_difference_equations(
                    phrase[0], phrase[phrase.index("the difference is ") + 1]
                )
            if ", since the logarithms differ by " in phrase and phrase[0].op in COMPARISONS:
                logarithms = Node(phrase[0].op, tuple(Node("log", (x,)) for x in phrase[0].args))
                yield from iter_difference_equations(logarithms, phrase[2])
        if " is positive, yet it expands to 0" in phrase and isinstance(phrase[-2], Node):
            yield phrase[-2], 0
        is_direct = is_condition(phrase[0]) and phrase[-1] == ". Indeed" if phrase else False
        if line.phrase[0] == "Case " or is_direct:
            yield from iter_assertions(line.body, names)


def iter_difference_equations(relation, value):
    if relation.op in COMPARISONS and not isinstance(value, str):
        larger, smaller = relation.args if relation.op[0] == ">" else relation.args[::-1]
        yield Node("+", (larger, Node("neg", (smaller,)))), value


def find_false_assertions(claim, outline, points=6):
    """Also counts the assertions that could be tested."""
    false_assertions, tested_count = [], 0
    for point in islice(find_admissible_points(claim), points):
        for assertion in iter_assertions(outline.lines, point):
            with suppress(UndefinedTermError, PrecisionError):
                if isinstance(assertion, Node):
                    holds = (
                        bool(get_free_names(assertion))
                        or evaluate_condition(assertion) is not False
                    )
                else:
                    (a, b), (c, d) = (enclose_value(x) if x else (0, 0) for x in assertion)
                    holds = a <= d and c <= b
                tested_count += 1
                false_assertions += [] if holds else [(point, assertion)]
    return false_assertions, tested_count


@pytest.mark.parametrize(
    ("source", "name"),
    [
        *((DATA / "open.toml", x) for x in ("bernoulli", "majority-of-three", "nested-floors")),
        *((DATA / "open.toml", x) for x in ("self-bounding", "finite-class-uniform")),
        (DATA / "open.toml", "exact-half-gap"),
        *((DATA / "sums.toml", x) for x in ("geometric-sum", "factorial-lower")),
        *(("diochnos-2021", x) for x in ("lemma-7", "lemma-9", "frontier-bounds")),
    ],
)
def test_every_sentence_is_true_and_cites_only_earlier_lines(source, name):
    (claim,) = (x for x in cache(load)(source).claims if x.id == name)
    outline = explain(claim, decide_claim(claim).certificate)
    false_assertions, tested_count = find_false_assertions(claim, outline)
    assert not false_assertions
    assert tested_count >= 4
    lines = [line for _, line in outline.walk()]
    numbers = [line.number for line in lines if line.number]
    assert all(b == a + 1 for a, b in pairwise([0, *numbers]))
    for index, line in enumerate(lines):
        assert all(x in lines[:index] for x in line.reasons if x.number)


def test_assertion_oracle_detects_false_sentence():
    claim, _ = prove_statement("x^2 + y^2 >= 2*x*y", reals=("x", "y"))
    false_assertions = Line((Math(claim.show), ", since ", "the difference is ", Math(Node("e"))))
    assert find_false_assertions(claim, Outline((), (false_assertions,)))[0]


def test_every_checker_rule_has_a_printer():
    steps = {name for name, rule in RULES.items() if not rule.is_end}
    assert {*printer.STEP_PRINTERS, "subst"} == steps
    assert printer.END_PRINTERS.keys() - {"order"} == RULES.keys() - steps


def explain_proof(table, proof):
    """The text of a proof that the checker accepts."""
    claim = read_claim(table)
    ProofChecker(claim, {}, {}).check_claim(proof, SignTable())
    certificate = {"verdict": "proved", "terms": {}, "proof": proof}
    return " ".join(str(explain(claim, certificate)).split())


def test_explain_prints_integration():
    integral = "Integral(x, 0, 1, 2*x)"
    derivative_proof = [["sum", ["t"], ["-t"]]]
    proof = [["integrate", "t", integral, "t^2/2", ">=", [], derivative_proof], ["holds"]]
    text = explain_proof({"show": "integral(x, 0, 1, 2*x) >= 1/2"}, proof)
    assert "by comparing the integrand with the derivative of t^2/2 for 0 <= t <= 1" in text


def test_explain_prints_quantifier_and_its_instance():
    assumed, shown = "All(i, 1, n, a[i] > 0)", "All(i, 1, n, a[i] >= 0)"
    index_proof = [["have", "a[j]", ">", [["instance", assumed, "j"]]], ["holds"]]
    defined = "All(i, 1, n, a[i] > 0 or not a[i] > 0)"
    violation = [["split", defined, ">", [["out", 1]], [["out", 1]]]]
    proof = [["have", assumed, ">", violation], ["all", "j", shown, index_proof], ["holds"]]
    table = {
        "int": "n",
        "sequence": "a",
        "assume": ["n >= 1", "all(i, 1, n, a[i] > 0)"],
        "show": "all(i, 1, n, a[i] >= 0)",
    }
    text = explain_proof(table, [["have", "n - 1", ">=", [["out", 0]]], *proof])
    assert "all(k, 1, n, a[k] >= 0). At the index j:" in text
    assert "This contradicts all(k, 1, n, a[k] > 0) at the index j" in text


def test_explain_prints_cases_of_if_and_keeps_pi():
    text = explain_statement("if(x >= 1, pi*x^2, 1 - x) >= 0", reals=("x",))
    assert "x >= 1" in text.removeprefix("We show if(x >= 1") and "pi" in text


def test_explain_instantiates_sequence_of_lemma():
    lemma = read_claim({"id": "square", "sequence": "f", "int": "i", "show": "f[i]^2 >= 0"})
    claim = read_claim({"real": "x", "show": "(2*x + 1)^2 >= 0"})
    instance = ["lemma", "square", {"f": "k -> k*x + 1", "i": "2"}]
    proof = [["have", "(2*x + 1)^2", ">=", [instance]], ["holds"]]
    ProofChecker(claim, {}, {"square": lemma}).check_claim(proof, SignTable())
    certificate = {"verdict": "proved", "terms": {}, "proof": proof}
    text = str(explain(claim, certificate, {"square": lemma}))
    assert 'by the lemma "square" at f = ' in text and "k*x + 1" in text


def test_shortening_removes_only_the_steps_that_the_checker_does_not_need():
    claim = read_claim({"real": "x", "show": "exp(x) >= 1 + x"})
    needed = [["exp", "x", 1], ["holds"]]
    padded = [["exp", "x", 3], ["split", "x", ">", needed, needed]]
    assert shorten_certificate(claim, {"terms": {}, "proof": padded}, {})["proof"] == needed


def test_shortening_states_a_step_of_both_cases_once():
    claim = read_claim({"real": ["x", "y"], "show": "exp(x) + abs(y) - abs(y) >= 1 + x"})
    case = [["exp", "x", 1], ["holds"]]
    proof = [["split", "y", ">=", case, case]]
    expected = [["exp", "x", 1], ["split", "y", ">=", [["holds"]], [["holds"]]]]
    assert shorten_certificate(claim, {"terms": {}, "proof": proof}, {})["proof"] == expected


def test_explain_names_am_gm_inequality():
    show = "a^3/b^2 + b^3/c^2 + c^3/a^2 >= a^2/b + b^2/c + c^2/a"
    claim, certificate = prove_statement(show, ("a > 0", "b > 0", "c > 0"), reals=("a", "b", "c"))
    outline = explain(claim, certificate)
    (means,) = (line.body for line in outline.lines if line.body)
    assert "AM-GM" in str(outline) and "log" not in str(outline)
    assert len(means) == 3
    assert find_false_assertions(claim, Outline((), tuple(means))) == ([], 18)


def explain_open_claim(name):
    (claim,) = (x for x in cache(load)(DATA / "open.toml").claims if x.id == name)
    return str(explain(claim, decide_claim(claim).certificate))


def test_explain_joins_logarithm_and_exponentiation():
    assert "b^2 >= x, by raising b >= sqrt(x) to the power 2" in explain_open_claim("self-bounding")
    assert "p^u <= 1/2, since the logarithms differ by" in explain_open_claim("exact-half-gap")


def test_proofs_of_literature_claims_are_short_and_complete():
    claims = cache(load)(DATA / "open.toml").claims
    texts = [explain_open_claim(x.id) for x in claims if x.expect in UNIVERSAL]
    assert not [text for text in texts if "a sum of" in text or "too large" in text]
    assert sum(len(text.splitlines()) <= 15 for text in texts) >= 0.9 * len(texts)


@pytest.mark.parametrize("show", ["log(3456) <= 9", "e^pi > 23"])
def test_numerical_fact_takes_one_line(show):
    claim = read_claim({"show": show})
    (line,) = explain(claim, decide_claim(claim).certificate).lines
    assert "numerical fact" in line.phrase[0]
