"""The Coq export of runtime theorems. `make coq` runs the tests marked `coq`."""

import json
import re
import subprocess
from dataclasses import replace
from fractions import Fraction

import pytest

import evocert
from checks.catalogue import load, load_declarations
from checks.catalogue.presentations import load_presentations
from checks.claims import coq
from checks.runtime.coq_transitions import CASES, export_transitions, list_rows
from evolve.algorithms.instance import make_instance
from proofs.checker.claims import read_claim
from proofs.checker.models import read_model
from proofs.export.coq import export_all
from proofs.export.coq.project import list_shared_files
from proofs.export.coq.runtime.statement import RuntimeStatement

MODEL = {"int": "n", "assume": "n >= 2", "blocks": {"x": "n"}, "fitness": "x", "goal": "x == n"}
CLAIM_FILE = """
include = ["standard-models"]

[[claim]]
id = "mean"
model = "onemax"
assume = ["n >= 2"]
show = "E(T) <= e*n^2"
phase = [{ when = "x < n", potential = "e*n*(n - x)", set = { x = 1 } }]

[[claim]]
id = "tail"
model = "onemax"
assume = ["n >= 2"]
show = "Pr(T > ceil(2*e*n^2)) <= 1/2"
use = ["mean"]

[[claim]]
id = "false"
model = "onemax"
show = "E(T) <= 1"
expect = "refuted"
"""


@pytest.fixture(scope="module")
def claim_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("claims") / "claims.toml"
    path.write_text(CLAIM_FILE)
    return path


@pytest.fixture(scope="module")
def project(claim_file, tmp_path_factory):
    return evocert.export("coq-project", claim_file, out=tmp_path_factory.mktemp("coq"), jobs=1)


@pytest.fixture(scope="module")
def exports(project):
    return {export.id: export for export in coq.export_results(project.proofs)}


def make_claim(show, **changes):
    return read_claim({"model": "m", "show": show}, {}, {"m": read_model("m", MODEL | changes)})


def format_statement(claim):
    presentation = next((x for x in load_presentations() if x.applies_to(claim)), None)
    statement = RuntimeStatement(claim, claim.model, presentation)
    return " ".join((statement.format_preamble() + statement.format_theorem()).split())


@pytest.mark.parametrize(
    ("show", "changes", "expected"),
    [
        ("E(T) <= n", {}, "expected_time_at_most (algorithm n) exact_estimate start n"),
        ("E(T) > n", {}, "~ expected_time_at_most (algorithm n) exact_estimate start n"),
        ("E(T) <= log(n)", {}, "0 < n /\\ expected_time_at_most"),
        ("Pr(T <= n) >= 1/2", {}, "exact_estimate start n <= 1 - 1 / 2"),
        ("Pr(x > 1, n) > 0", {}, "(fun string => let x := ones (take n string) in x > 1) n > 0"),
        ("E(T) <= n", {"error": "1/4"}, "errs_below (1 / 4) adversary ->"),
        ("Pr(T > n) <= 1", {"samples": "n"}, "(sampled_estimate n)"),
        ("E(T) <= n", {"mutation": "one-bit"}, "mutation := One_bit;"),
        ("E(T) <= n", {"blocks": {"x": "n", "y": 3}, "goal": "y == 3"}, "(take 3 (drop n string))"),
    ],
)
def test_statement_has_quantity_and_model(show, changes, expected):
    assert expected in format_statement(make_claim(show, **changes))


def test_statement_names_nothing_of_the_certificate(exports):
    statement = re.search(r"(?s)Import Process\.(.*?)Proof\.", exports["tail"].body)[1]
    assert "tail_probability" in statement
    assert not re.search("Certificate|Runtime|Checker|potential", statement)
    assert not re.search(r"\b(Admitted|admit|Axiom|Parameter|Unset)\b", exports["tail"].text)


def test_theorem_of_paper_is_stated_with_correlation():
    claim = next(x for x in load("diochnos-2021").claims if x.id == "theorem-5")
    assert "Perf p target string in performance > 1 - eps" in format_statement(claim)
    other_fitness = replace(claim, model=replace(claim.model, fitness="m"))
    captured_name = replace(claim, reals=(*claim.reals, "target"))
    assert "Perf" not in format_statement(other_fitness) + format_statement(captured_name)


def test_theorem_without_certificate_of_lemma_has_no_export(project):
    mean, tail = project.proofs["mean"], project.proofs["tail"]
    [export] = export_all([tail.claim], {"tail": tail.decision.certificate}, [mean.claim])
    assert (export.text, export.reason) == (None, 'its lemma "mean" has no certificate')


def test_project_has_shared_theory_once(project):
    directory = project.output_directory
    assert (directory / "_CoqProject").read_text().split()[3:] == [
        *(name for name in ("Prelude.v", "LibraryTheory.v") if (directory / name).exists()),
        *("RuntimeTheory.v", "claim_mean.v", "claim_tail.v"),
    ]
    assert "Module Runtime" not in (directory / "claim_mean.v").read_text()
    assert [document.omission for document in project.omitted] == ["false: it has no certificate"]


def test_report_marks_verdicts_of_coq(claim_file, tmp_path, monkeypatch):
    monkeypatch.setattr(coq.shutil, "which", lambda _: "coqc")
    monkeypatch.setattr(coq, "check_exports", lambda *_: ["", "an error"])
    proofs = evocert.prove(claim_file, coq=True, out=tmp_path, jobs=1)
    claims = json.loads((tmp_path / "report.json").read_text())["claims"]
    assert [(x["coq"], x["ok"]) for x in claims] == [
        ("accepted", True),
        ("rejected", False),
        ("not exported", True),
    ]
    page = (tmp_path / "index.html").read_text()
    assert (page.count(">accepted by Coq<"), page.count(">rejected by Coq<")) == (1, 1)
    assert "Coq accepted 1 of 3." in repr(proofs)

    evocert.prove(claim_file, out=tmp_path, jobs=1)
    assert "by Coq<" not in (tmp_path / "index.html").read_text()


def test_prove_with_coq_requires_coqc(monkeypatch):
    monkeypatch.setattr(coq.shutil, "which", lambda _: None)
    with pytest.raises(evocert.InputError, match="coqc is not installed"):
        evocert.prove("1 < 2", coq=True)


def list_case_rows(case):
    model = load_declarations(case.catalogue).models[case.model]
    return list_rows(make_instance(model, case.values))


def test_transition_rows_match_hand_calculation():
    rows = list_case_rows(CASES[0])  # OneMax on two bits, at rate 1/2
    from_zeros = [row.probability for row in rows if row.start == (0, 0)]
    assert from_zeros == [Fraction(1, 4), Fraction(1, 2), Fraction(1, 4)]


@pytest.fixture(scope="module")
def built_project(project):
    coq.require_coqc()
    command = ["make", "-j2"]
    run = subprocess.run(command, cwd=project.output_directory, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("Axioms:") == 2
    return project.output_directory


@pytest.mark.coq
@pytest.mark.parametrize(
    ("claim_id", "old", "new"),
    [
        ("mean", "start (exp 1 * n ^ 2)", "start n"),
        ("mean", "expected_time_at_most", "expected_time_at_least"),
        ("mean", "Standard_bit (1 / n)", "Standard_bit (1 / 2)"),
        ("mean", "in x;", "in - x;"),
        ("tail", "<= 1 / 2.", "<= 0."),
    ],
)
def test_coq_rejects_edited_statement(built_project, exports, claim_id, old, new):
    export = exports[claim_id]
    assert export.body.count(old) == 1
    edited = replace(export, body=export.body.replace(old, new))
    assert coq.check_batch(built_project, [edited]) != [""]


@pytest.mark.coq
@pytest.mark.parametrize(
    ("show", "changes"),
    [
        ("E(T) <= e*n^2", {}),
        ("E(T) <= n", {}),
        ("E(T) <= e*n^2", {"rate": "1/2"}),
        ("E(T) <= e*n^2", {"fitness": "-x"}),
        ("E(T) <= e*n^2", {"error": "n"}),
    ],
)
def test_coq_rejects_certificate_for_edited_claim(built_project, project, show, changes):
    """The statement matches the data, so only the replay can fail. The first case is unedited."""
    result, edited = project.proofs["mean"], make_claim(show, **changes)
    claim = replace(result.claim, show=edited.show, model=edited.model)
    [export] = export_all([claim], {claim.id: result.decision.certificate})
    [error] = coq.check_batch(built_project, [export])
    assert (
        error == "" if claim.show == result.claim.show and not changes else "true = true" in error
    )


@pytest.mark.coq
def test_coq_rejects_wrong_transition_probability(built_project):
    first, *rest = list_case_rows(CASES[0])
    wrong_rows = [first._replace(probability=first.probability + Fraction(1, 10**9)), *rest]
    exports = [export_transitions(CASES[0]), export_transitions(CASES[0], wrong_rows)]
    name, text = list_shared_files(exports)[-1]
    assert coq.run_coqc(built_project / f"{name}.v", text).returncode == 0
    assert [bool(error) for error in coq.check_batch(built_project, exports)] == [False, True]
