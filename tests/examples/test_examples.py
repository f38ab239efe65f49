import os
import random
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evocert.cli.main import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def paper(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/paper", tmp_path / "paper"))


def run_its_tests():
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def test_the_paper_passes_outside_the_checkout(paper):
    done = run_its_tests()
    assert done.returncode == 0, done.stdout
    workflow = Path(".github/workflows/claims.yml").read_text()
    assert main(shlex.split(re.search(r"run: evocert (.*)", workflow)[1])) == 0
    assert Path("report/summary.md").read_text().startswith("# evocert: passed")


def test_the_paper_fails_when_a_bound_is_made_false(paper):
    source = Path("paper.tex")
    source.write_text(source.read_text().replace(r"\frac{1}{3n}", r"\frac{1}{2n}"))
    done = run_its_tests()
    assert done.returncode == 1
    assert "paper.tex:27: refuted at n = 2" in done.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_paper_compiles(paper):
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"]
    assert subprocess.run(command, capture_output=True, timeout=120).returncode == 0


def test_deap_example_passes_its_tests_and_validates(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/deap", tmp_path / "deap"))
    monkeypatch.syspath_prepend(".")
    tests = runpy.run_path("test_one_plus_one.py")
    names = [name for name in tests if name.startswith("test_")]
    for name in names:
        tests[name]()
    assert len(names) == 3
    program = sys.modules.pop("one_plus_one")
    random.seed(0)
    program.print_hitting_times(runs=200)
    Path("runs.csv").write_text(capsys.readouterr().out)
    assert main(shlex.split(re.search(r"evocert (.*)", program.__doc__)[1])) == 0


def test_the_onemax_study_agrees_three_ways(capsys):
    assert runpy.run_path(str(ROOT / "examples/onemax/study.py"))["main"]() == 0
    text = capsys.readouterr().out
    assert "3 claims: 2 proved, 1 refuted" in text and "z3" not in text
    assert text.count("within the bound") == text.count("near") == 3


def test_the_examples_use_only_the_public_interface():
    sources = [path.read_text() for path in ROOT.glob("examples/**/*.py")]
    imported = {x for text in sources for x in re.findall(r"^(?:from|import) (\S+)", text, re.M)}
    assert imported - sys.stdlib_module_names == {
        "evocert",
        "deap",
        "hypothesis",
        "pytest",
        "one_plus_one",
    }
