import json
import re
from pathlib import Path

import pytest

import evocert
from checks.catalogue import NAMES
from evocert.cli.main import main

PAPER = evocert.load("diochnos-2021")


@pytest.fixture(autouse=True)
def temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_doubling_the_papers_tolerance_fails(capsys):
    verify = ["verify", "--baseline", "baseline.json", "--only", "theorem-5-phase-2-swap"]
    assert main([*verify, "--update-baseline"]) == 0
    assert main(verify) == 0
    original = PAPER.path.read_text(encoding="utf-8")
    doubled, edits = re.subn(r'("tol_half\(q\)"\s*=\s*)"(.*?)"', r'\1"2*(\2)"', original)
    assert edits == 1
    Path("doubled.toml").write_text(doubled, encoding="utf-8")
    capsys.readouterr()

    assert main([*verify, "--catalogue", "doubled.toml"]) == 1
    report = json.loads(Path("reports/report.json").read_text())
    broken = [x["id"] for x in report["claims"] if (x["verdict"], x["ok"]) == ("refuted", False)]
    assert broken and not report["ok"]
    assert f"{broken[0]}: its verdict was proved, and is refuted" in capsys.readouterr().out
    # It fails on its own merits too, and cannot be made the baseline.
    assert main([*verify, "--catalogue", "doubled.toml", "--update-baseline"]) == 1
    assert main(verify) == 0


def test_sections_run_concurrently_with_proofs():
    report = evocert.verify(sections="enumeration", only="lemma-9")
    document = json.loads(Path("reports/report.json").read_text())
    assert report.ok and document["enumeration"]["checks"]
    assert [claim["id"] for claim in document["claims"]] == ["lemma-9"]
    assert "convergence" not in document
    assert "1 claim: 1 proved. All as expected." in repr(report)


def test_a_section_that_raises_is_a_failure():
    Path("bare.toml").write_text('[[claim]]\nid = "a"\nshow = "1 < 2"')
    report = evocert.verify(catalogue="bare.toml", sections="convergence")
    assert not report.ok
    assert "FAILED     convergence: it finishes" in repr(report)


def test_the_committed_baseline_covers_every_claim():
    baseline = json.loads((Path(__file__).parents[3] / "reports/baseline.json").read_text())
    claims = [claim for name in NAMES for claim in evocert.load(name).claims]
    assert list(baseline["claims"]) == [claim.id for claim in claims]
    assert baseline["bounds"]
