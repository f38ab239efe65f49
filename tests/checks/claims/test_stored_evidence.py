"""`prove --out` and `check` replay what is stored, and trust none of it."""

import json
from pathlib import Path

import pytest

import evocert
from checks.claims import explanations
from checks.support.output_directory import MANIFEST
from evocert.cli.main import main
from proofs.portfolio.decision import Decision

PROOF_CACHE = Path("out/.evocert-proofs.json")


def prove_into_output(source="claims.toml", **options):
    entries = evocert.prove(source, out="out", jobs=1, **options).to_json()["claims"]
    return [(entry["verdict"], entry["reused"]) for entry in entries]


def replace_text(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def test_second_run_searches_and_explains_nothing(monkeypatch):
    first = evocert.prove("claims.toml", out="out", jobs=1).to_json()["claims"]
    page = Path("out/index.html").read_text()
    monkeypatch.setattr("proofs.portfolio.batch.DECIDE", "operator:truediv")
    monkeypatch.setattr(explanations, "EXPLAIN", "operator:truediv")
    second = evocert.prove("claims.toml", out="out", jobs=1).to_json()["claims"]
    assert [x | {"seconds": 0} for x in second] == [
        x | {"seconds": 0, "reused": True} for x in first
    ]
    assert Path("out/index.html").read_text() == page


def test_edited_claim_is_searched_again():
    prove_into_output()
    replace_text("claims.toml", "f(x) >= 0", "f(x) >= 1")
    square, _, wrong = prove_into_output()
    assert (square, wrong) == (("refuted", False), ("refuted", True))


def test_certificate_is_not_reused_once_its_lemma_is_false():
    lemma = '[[claim]]\nid = "lemma"\nreal = "x"\nshow = "x^2 >= 0"\n'
    Path("chain.toml").write_text(
        lemma + '[[claim]]\nid = "a"\nreal = "x"\nshow = "x^2 >= -1"\nuse = "lemma"'
    )
    prove_into_output("chain.toml")
    replace_text("chain.toml", "x^2 >=", "x >=")
    assert prove_into_output("chain.toml") == [("refuted", False)] * 2


def test_new_witness_hint_replaces_the_stored_witness():
    Path("hint.toml").write_text(
        '[[claim]]\nid = "a"\nint = "n"\nshow = "n < 0"\nwitness = {n = 5}'
    )
    prove_into_output("hint.toml")
    replace_text("hint.toml", "n = 5", "n = 7")
    assert evocert.prove("hint.toml", out="out").witness == {"n": "7"}


def test_cross_check_searches_again():
    prove_into_output(only="square")
    assert prove_into_output(only="square", cross_check=True) == [("proved", False)]


@pytest.mark.parametrize("edit", [('"refuted"', '"proved"'), ('"n":"3"', '"n":"5"'), ("}", "")])
def test_damaged_certificate_is_backed_up_and_searched_again(edit):
    prove_into_output(only="wrong")
    replace_text("out/certificates/wrong.json", *edit)
    damaged = Path("out/certificates/wrong.json").read_text()
    assert prove_into_output(only="wrong") == [("refuted", False)]
    assert [path.read_text() for path in Path("out/certificates").glob("*.bak")] == [damaged]


def test_cached_proof_with_foreign_markup_is_generated_again():
    prove_into_output(only="square")
    replace_text(PROOF_CACHE, "<p>", "<img src=x><p>")
    Path("out", MANIFEST).unlink()
    prove_into_output(only="square")
    assert "<img" not in Path("out/index.html").read_text() + PROOF_CACHE.read_text()


@pytest.mark.parametrize("expect", ["refuted", "undefined"])
def test_check_fails_a_claim_with_no_evidence(expect, capsys):
    Path("true.toml").write_text(f'[[claim]]\nid = "a"\nshow = "1 < 2"\nexpect = "{expect}"')
    Path("out/certificates").mkdir(parents=True)
    assert main(["check", "true.toml", "out"]) == 1
    assert "FAILED a: it has no certificate and no witness" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("point", "ok"),
    [
        ({"n": "3"}, True),
        *((x, False) for x in ({"n": "4"}, {"n": "5/2"}, {"n": 3}, {"n": "("}, {}, [])),
    ],
)
def test_check_evaluates_a_stored_witness(point, ok):
    Path("out/certificates").mkdir(parents=True)
    Path("out/certificates/wrong.witness.json").write_text(json.dumps({"point": point}))
    assert evocert.check("claims.toml", "out").claims[-1].ok == ok


def test_witness_without_a_certificate_is_stored_and_reused(claims, monkeypatch):
    decision = Decision("wrong", "refuted", "witness", point={"n": "3"})
    with monkeypatch.context() as patch:
        patch.setattr("checks.claims.prove.iter_decisions", lambda *_: (x for x in [(0, decision)]))
        assert prove_into_output(only="wrong") == [("refuted", False)]
    assert prove_into_output(only="wrong") == [("refuted", True)]
    Path("out/report.json").unlink()
    assert evocert.check(claims, "out").claims[-1].ok


@pytest.mark.parametrize(("hint", "ok"), [("[1, 2]", True), ('"k -> k"', True), ("[2, 1]", False)])
def test_check_evaluates_a_sequence_witness(hint, ok):
    claim = '[[claim]]\nid = "a"\nsequence = "a"\nshow = "a[1] >= a[2]"\nexpect = "refuted"\n'
    Path("sequence.toml").write_text(f"{claim}witness = {{ a = {hint} }}")
    Path("out/certificates").mkdir(parents=True)
    assert evocert.check("sequence.toml", "out").ok == ok
