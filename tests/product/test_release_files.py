"""Files that version 0.1.0 wrote (tests/data/release-0.1.0) stay usable."""

import shutil
from pathlib import Path

import pytest

import evocert


@pytest.fixture(autouse=True)
def release_files(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "data/release-0.1.0", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_check_replays_every_certificate_and_reported_witness():
    assert not list(Path("report/certificates").glob("long-sum*"))
    result = evocert.check("claims.toml", "report")
    assert (result.ok, result.replayed, result.unchecked) == (True, 5, [])


def test_check_evaluates_the_reported_witness_again():
    path = Path("report/report.json")
    path.write_text(path.read_text().replace('"300"', '"301"'))
    assert [x.id for x in evocert.check("claims.toml", "report").claims if not x.ok] == ["long-sum"]


@pytest.mark.parametrize(("version", "is_accepted"), [("0.1.0", True), ("0.2.0", False)])
def test_runtime_theorem_may_be_absent_only_from_an_older_directory(version, is_accepted):
    path = Path("report/report.json")
    path.write_text(path.read_text().replace('"0.1.0"', f'"{version}"'))
    outcomes = {x.id: x for x in evocert.check("diochnos-2021", "report").claims}
    assert (outcomes["theorem-8"].ok, outcomes["theorem-8"].verdict) == (is_accepted, None)
    assert not outcomes["lemma-9"].ok


def test_forged_theorem_is_rejected_in_an_older_directory():
    forgery = '{"format": 1, "verdict": "proved", "terms": {}, "theorem": {}}'
    Path("report/certificates/theorem-8.json").write_text(forgery)
    outcomes = {x.id: x for x in evocert.check("diochnos-2021", "report").claims}
    assert not outcomes["theorem-8"].ok and "rejected" in outcomes["theorem-8"].reason


def test_runtime_theorem_of_a_user_file_needs_a_certificate():
    claim = '[[claim]]\nid = "mine"\nmodel = "onemax"\nshow = "E(T) <= n"\n'
    Path("mine.toml").write_text(f'include = ["standard-models"]\n{claim}')
    assert not evocert.check("mine.toml", "report").ok


def test_prove_matches_the_baseline_and_reuses_the_output_directory():
    proofs = evocert.prove("claims.toml", out="report", baseline="baseline.json", jobs=1)
    assert proofs.ok and proofs.baseline.differences == ()
    assert [x["reused"] for x in proofs.to_json()["claims"]] == [True] * 4 + [False]


def test_export_replaces_its_files():
    Path("claims.toml").write_text(Path("claims.toml").read_text().replace("n >= 0", "n >= 12345"))
    assert evocert.export("smt2", "claims.toml", only="wrong", out="smt2")
    assert "12345" in Path("smt2/wrong.smt2").read_text()


def test_unedited_inline_claim_file_is_replaced():
    assert evocert.prove("2 > 0", out="inline")
    assert "2 > 0" in Path("inline/evocert-claims.toml").read_text()


@pytest.mark.parametrize("edit", [("x^2", "x^4"), ("[[claim]]", "# mine\n[[claim]]")])
def test_edited_inline_claim_file_is_kept(edit):
    path = Path("inline/evocert-claims.toml")
    path.write_text(edited := path.read_text().replace(*edit))
    with pytest.raises(evocert.InputError, match="would be overwritten"):
        evocert.prove("2 > 0", out="inline")
    assert path.read_text() == edited
