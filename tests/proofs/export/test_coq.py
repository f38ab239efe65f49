"""The Coq export. One file is compiled alone; the others reuse its prelude, which takes seconds."""

import random
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from checks import coq as command
from checks.catalogue import load
from checks.claims import coq
from proofs.checker.certificate import (
    get_certificate_filename,
    make_vacuity_claim,
    read_certificate,
    replay_certificate,
)
from proofs.checker.claims import read_claim
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.library import iter_lemmas
from proofs.checker.signs import SIGNS
from proofs.export.coq import export_all, names, statement
from proofs.export.coq.prelude import format_library, format_prelude, get_library_theorem_name
from proofs.portfolio.decide import decide_claim
from tests.proofs.checker.case_trees import complete_proof, split_cases
from tests.proofs.checker.extension_proofs import PROVED, WITNESSES, build_example

STORED_DIRECTORY = Path(__file__).parents[2] / "data" / "certificates"
CLAIMS = load(STORED_DIRECTORY / "claims.toml").claims
CERTIFICATES = {
    claim.id: read_certificate(STORED_DIRECTORY / get_certificate_filename(claim.id))
    for claim in CLAIMS
}
HOLDS = [["holds"]]
SPECIAL_TEXT = 'x *) Axiom bad : False. (* " (*) \n ≤ ε \x00 *'


def export_table(table, verdict="proved", proof=HOLDS, point=None):
    """A claim that evaluation alone decides at its point, by default where all variables are 1."""
    claim = read_claim(table)
    certificate = {"format": 1, "verdict": verdict, "terms": {}, "proof": proof}
    certificate |= {"point": point or dict.fromkeys(claim.variables, "1"), "point_proof": HOLDS}
    assert replay_certificate(claim, certificate) == verdict
    return next(export_all([claim], {claim.id: certificate}))


def export_stored(claim_id, **changes):
    claims = [replace(x, **changes) if x.id == claim_id else x for x in CLAIMS]
    return next(x for x in export_all(claims, CERTIFICATES) if x.id == claim_id)


def export_with_special_text():
    reals = [
        "fun",
        "R",
        "exp",
        "ε",
        "_",
        "é",
        "变量",
        "Type",
        "power",
        "PI",
        "test",
        "F",
        "H",
        "Checker",
        "S",
    ]
    ints = ["forall", "Z", "whole", "IZR", "end"]
    show = " + ".join(f"{name}^2" for name in reals + ints) + " + exp(1) + sum(fix, 1, 2, fix) > 0"
    labels = {"id": SPECIAL_TEXT, "note": SPECIAL_TEXT, "source": SPECIAL_TEXT}
    return export_table({"real": reals, "int": ints, "show": show} | labels)


def export_examples():
    claims, certificates = zip(*map(build_example, [*PROVED, *WITNESSES]), strict=True)
    return list(export_all(claims, dict(zip([x.id for x in claims], certificates, strict=True))))


def export_lemma_chain(length):
    """Each claim is proved by citing the one before it."""
    claims = [
        read_claim({"id": f"c{i}", "real": "x", "show": "exp(x) >= 1 + x"}) for i in range(length)
    ]
    proofs = [[["exp", "x", 1], *HOLDS]]
    proofs += [
        [["split", "exp(x) - 1 - x", ">=", HOLDS, [["lemma", x.id, {"x": "x"}]]]] for x in claims
    ]
    base = {
        "format": 1,
        "verdict": "proved",
        "terms": {},
        "point": {"x": "1"},
        "point_proof": HOLDS,
    }
    certificates = {x.id: base | {"proof": p} for x, p in zip(claims, proofs, strict=False)}
    return next(export_all(claims[-1:], certificates, lemmas=claims[:-1]))


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """Holds `Prelude`: a whole exported file, whose id, notes and names have Coq's keywords."""
    if not shutil.which("coqc"):
        pytest.skip("coqc is not installed")
    path = tmp_path_factory.mktemp("coq")
    library_paths = tuple(path for x in export_examples() for path in x.library_paths)
    prelude = replace(export_with_special_text(), library_paths=library_paths)
    assert coq.get_error(coq.run_coqc(path / "Prelude.v", prelude.text)) == ""
    return path


def assert_accepted(directory, exports):
    errors = coq.check_batch(directory, exports)
    assert {x.id: error for x, error in zip(exports, errors, strict=True) if error} == {}


def test_statement_has_guards_for_partial_operators():
    table = {"int": "n", "real": "p", "assume": ["0 < p < 1", "n != 0"]}
    claim = read_claim(table | {"show": "p^(n - 1)/n <= log(p, 2) or not sqrt(-p) > 1"})
    assert statement.format_universal_statement(claim).split("\n  ") == [
        "forall (n : Z) (p : R),",
        r"0 < p /\ p < 1 ->",
        "IZR n <> 0 ->",
        r"(power_defined p (n - 1) /\ IZR n <> 0 /\ 0 < p /\ "
        r"p ^ (n - 1) / n <= ln p / ln 2) \/ (0 <= - p /\ ~ (sqrt (- p) > 1))",
    ]


def test_file_has_one_theorem_and_no_axiom():
    export = export_stored("bernoulli")
    assert export.text.startswith("(* Written by evocert")
    assert re.findall(r"^Theorem (\w+)", export.body, re.MULTILINE) == ["claim_bernoulli"]
    assert not re.search(
        r"\b(Admitted|admit|Axiom|Parameter|Unset)\b", format_prelude() + export.body
    )


def test_export_reports_missing_certificate():
    dependent_claim = next(claim for claim in CLAIMS if claim.uses)
    exports = {
        x.id: x for x in export_all(CLAIMS, {dependent_claim.id: CERTIFICATES[dependent_claim.id]})
    }
    assert all(x.text is None for x in exports.values())
    assert exports["bernoulli"].reason == "it has no certificate"
    assert (
        exports[dependent_claim.id].reason
        == f'its lemma "{dependent_claim.uses[0].id}" has no certificate'
    )


def test_file_stems_and_variable_names_are_distinct():
    ids = ["a-b", "a_b", "a b", "A-b", "a--b", "ε", "δ", "", "../x", "1", "x" * 300, "x" * 301]
    stems = set(map(names.get_file_stem, ids))
    assert len(stems) == len(ids)
    assert all(re.fullmatch(r"[a-z][a-z0-9_]{,120}", stem) for stem in stems)
    words = ["fun", "fun_", "_", "x_", "变", "x53d8", "_1", "x_1"]
    assert len(set(map(names.format_variable, words))) == len(words)


def test_comment_escapes_delimiters():
    inside = names.format_comment(SPECIAL_TEXT, "(", "*)")[2:-2]
    assert not any(token in inside for token in ('"', "(*", "*)", "\0"))


# Each is true in Coq's total functions, and undefined at this value of x.
UNDEFINED = {
    "0/x == 0": "0",
    "(1 - x)/(1 - x) >= 0": "1",
    "0*log(x) == 0": "0",
    "0*log(2, x) == 0": "1",
    "0*log(2, x) <= 0": "-2",
    "0*log(x, 1) == 0": "2",
    "sqrt(x) >= 0": "-1",
    "0*x^(1/2) == 0": "-1",
    "0*x^-1 == 0": "0",
    "0*0^x == 0": "-1",
    "0*(-2)^x == 0": "1/2",
    "not 0/x > 1": "0",
    "0/x > 1 or 0/x < 1": "0",
    "0*factorial(x) == 0": "1/2",
    "0*harmonic(x) == 0": "-1",
    "0*binomial(3, x) == 0": "1/2",
    "0*binomial(x, 1) == 0": "-1",
    "0*sum(k, 1, x, k) == 0": "3/2",
    "0*prod(k, 0, 2, 1/(k - x)) == 0": "1",
}


def export_undefined_witness(show, value):
    """The export of the witness, and from it a proof that the claim's own statement is false."""
    table = {"id": show, "real": "x", "show": show}
    export = export_table(table, "undefined", point={"x": value})
    claimed = statement.format_universal_statement(read_claim(table))
    disproof = f"""Goal ~ ({claimed}).
        intro H. destruct {export.results[0]} as (x & _ & N). apply N. left. apply H. Qed.\n"""
    return replace(export, body=export.body + disproof)


@pytest.mark.coq
def test_coq_accepts_every_rule_and_verdict_and_no_undefined_claim(directory):
    witness = {"id": "witness", "int": "n", "real": "x", "assume": "n > 0", "show": "x^2 > n"}
    assert_accepted(
        directory,
        [
            *export_all(CLAIMS, CERTIFICATES),
            export_table(witness, "refuted", point={"n": "1 + 1", "x": "sqrt(2)"}),
            export_table({"id": "closed", "show": "factorial(5)/harmonic(2) == 80"}),
            *(export_undefined_witness(*entry) for entry in UNDEFINED.items()),
            *iter_random_exports(seed=0, count=15),
            export_lemma_chain(3),
        ],
    )


@pytest.mark.coq
def test_coq_accepts_extended_language(directory):
    assert_accepted(directory, export_examples())


@pytest.mark.coq
def test_coq_accepts_asymptotic_statements_and_rejects_a_changed_class(directory):
    table = {"int": "n", "real": "M", "assume": "M > 0", "eventually": "n"}
    shows = {"true": "M*n + O(1) == Theta(n) and o(n) == o(n^2)", "false": "n + O(1) == o(n)"}
    claims = [read_claim(table | {"id": name, "show": show}) for name, show in shows.items()]
    exports = list(export_all(claims, {x.id: decide_claim(x).certificate for x in claims}))
    assert_accepted(directory, exports)
    statement_text, _, script = exports[0].body.rpartition("Proof. split.")
    head, _, tail = statement_text.rpartition("Rabs (n ^ 2)")
    changed = replace(exports[0], body=f"{head}Rabs 1{tail}Proof. split.{script}")
    assert head and coq.check_batch(directory, [changed]) != [""]


@pytest.mark.parametrize("length", [90, 400])
def test_long_lemma_chain_is_exported(length):
    assert export_lemma_chain(length).body.count("refine (proves_sound") == length


def test_every_coq_lemma_has_a_proof_in_its_files():
    lemmas = [lemma for lemma in iter_lemmas() if lemma.coq_files]
    for lemma in lemmas:
        heading = f"Lemma {get_library_theorem_name(lemma.claim.id)} : STATEMENT."
        assert heading in lemma.coq_files[-1].read_text("utf-8")
    assert "STATEMENT" not in format_library(lemmas[0].coq_files)


def test_imports_name_what_rocq_9_no_longer_exports():
    assert "Require Import BinNat Znat Factorial" in format_prelude()


@pytest.mark.coq
def test_coq_rejects_a_statement_changed_to_a_false_one(directory):
    valid_export = export_stored("bernoulli")
    changed = valid_export.body.replace("(1 + x) ^ n >= 1 + n * x", "(1 + x) ^ n > 1 + n * x")
    assert changed != valid_export.body
    assert coq.check_batch(directory, [replace(valid_export, body=changed)]) != [""]


@pytest.mark.coq
def test_coq_rejects_a_false_claim_with_the_certificate_of_a_true_one(directory):
    false = read_claim({"int": "n", "real": "x", "show": "(1 + x)^n > 1 + n*x"}).show
    assert (
        '"true = true"' in coq.check_batch(directory, [export_stored("bernoulli", show=false)])[0]
    )


@pytest.mark.coq
def test_check_reports_extra_axiom(directory):
    valid_export = export_table({"show": "1 < 2"})
    admitted = replace(
        valid_export, body="Lemma admitted : False. Admitted.\n", results=("admitted",)
    )
    assert coq.check_batch(directory, [admitted]) == ["it rests on M0.admitted"]


def test_command_fails_on_rejected_export(tmp_path, monkeypatch, capsys):
    path = tmp_path / "claims.toml"
    path.write_text('[[claim]]\nid = "one"\nshow = "1 < 2"\n')
    monkeypatch.setattr(coq.shutil, "which", lambda _: "coqc")
    monkeypatch.setattr(command, "check_exports", lambda exports, *_: ["no"] * len(exports))
    assert command.main([str(path), "--jobs", "1"]) == 1
    assert "rejected  one: no" in capsys.readouterr().out


TERMS = (
    *("{} + {}", "{} - {} + {}", "{}*{}", "{}*{}*{}", "{}/{}", "{}^{}", "{}^2", "{}^17", "-{}"),
    *("abs({})", "floor({})", "ceil({})", "sqrt({})", "exp({})", "log({})", "log({}, {})"),
    *("min({}, {}, {})", "max({}, {})", "factorial({})", "harmonic({})", "binomial({}, {})"),
    *("sum(k, {}, {}, 2*{}*k - 1)", "prod(k, n, n + 1, {}/k)", "sum(k, 1, n, sum(j, k, n, j*{}))"),
    *("if({} > 1, {}, {})", "if({} < 1 or not {} != 2, 1, {})", "a[{}]", "maximum(k, 1, n, k*{})"),
    *("minimum(k, 1, 2, {}/k)", "sum(k, 1, n, if(k > {} and 1/k < {}, a[k], 0))"),
    *("if(all(k, 1, n, a[k] < {}), 1, 2)", "if(all(k, 0, 1, {} > k), 1, {})"),
)
LEAVES = ("x", "x", "y", "n", "n", "0", "1", "2", "3", "0.5", "e", "pi", "(x + 1)")


def make_random_term(rng, depth):
    if not depth or rng.random() < 0.25:
        return rng.choice(LEAVES)
    return f"({rng.choice(TERMS).format(*(make_random_term(rng, depth - 1) for _ in range(3)))})"


def iter_random_exports(seed, count):
    """No condition is both true and false: a proof of that evaluates it in every case."""
    rng = random.Random(seed)
    while count:
        text = f"{make_random_term(rng, 2)} {rng.choice(list(SIGNS))} {make_random_term(rng, 2)}"
        table = {"id": text, "int": "n", "real": ["x", "y"], "sequence": "a", "show": "0 < 1"}
        try:
            claim = read_claim(table | {"assume": [text, f"not {text}"]})
            proof = complete_proof(make_vacuity_claim(claim), [split_cases()], max_depth=8)
            certificate = {"format": 1, "verdict": "vacuous", "terms": {}, "proof": proof}
            replay_certificate(claim, certificate)
        except InputError, CertificateError:
            continue
        count -= 1
        yield from export_all([claim], {claim.id: certificate})
