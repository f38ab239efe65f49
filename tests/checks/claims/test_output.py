"""Which files a command may replace, and what it records in the report."""

import json
import shlex
from pathlib import Path

import pytest

import evocert
from checks.support.output_directory import MANIFEST, open_output_directory
from evocert.cli.main import main


@pytest.mark.parametrize("name", ["evocert-claims.toml", "certificates/claim.json", "summary.md"])
@pytest.mark.parametrize("was_generated", [False, True])
def test_prove_refuses_to_overwrite_a_users_file(name, was_generated, capsys):
    if was_generated:
        assert evocert.prove("1 > 0", out="out")
    path = Path("out", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content := '{"format": "my notes"}')
    assert main(["prove", "--show", "2 > 0", "--out", "out"]) == 2
    assert f"{path} was" in capsys.readouterr().err
    assert path.read_text() == content


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("prove --show 2>0", "evocert-claims.toml"),
        ("prove --show 2>0", "index.html"),
        ("export smt2 --show 2>0", "claim.smt2"),
        ("export latex --show 2>0", "claim.tex"),
    ],
)
def test_edit_that_keeps_the_header_is_detected(command, name, capsys):
    arguments = [*command.split(), "--out", "out"]
    assert main(arguments) == main(arguments) == 0
    path = Path("out", name)
    path.write_text(content := path.read_text() + "\n# an addition\n")
    assert main(arguments) == 2
    assert "was edited after evocert wrote it" in capsys.readouterr().err
    assert path.read_text() == content


def test_converted_line_endings_are_not_an_edit():
    assert evocert.prove("1 > 0", out="out")
    for path in Path("out").glob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert evocert.prove("2 > 0", out="out")


def test_directory_copied_without_its_manifest_stays_usable():
    assert evocert.prove("1 > 0", out="out")
    Path("out", MANIFEST).unlink()
    assert evocert.prove("x^2 >= 0", reals="x", out="out")


def test_stale_file_is_removed_unless_edited():
    with open_output_directory("out") as output:
        for name in ("edited", "unedited"):
            (output.staging / name).write_text("generated")
    Path("out/edited").write_text("mine")
    with open_output_directory("out") as output:
        for name in ("edited", "unedited", "absent"):
            output.mark_stale(name)
    assert sorted(path.name for path in Path("out").iterdir()) == [MANIFEST, "edited"]


@pytest.mark.parametrize(
    "command",
    [
        "prove claims.toml --out",
        "prove claims.toml --update-baseline --baseline",
        "check claims.toml",
        "export smt2 claims.toml --out",
        "verify --only lemma-9 --out",
        "verify --catalogue",
        "explore --show x<1 --real x --over x=0..2 --out",
        "experiment eigen --out",
        *(
            f"run --n 5 --p 1/2 --eps 1/4 --target-size 2 {flag}"
            for flag in ("--csv", "--ioh", "--plot")
        ),
    ],
)
def test_empty_path_is_an_error(command, capsys):
    assert main([*command.split(), ""]) == 2
    assert "empty path" in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["claims.toml"]


@pytest.mark.parametrize("flags", ["--timeout none", "--timeout 61/2 --jobs 1 --cross-check"])
def test_summary_has_the_command_that_was_run(flags):
    command = f"evocert prove claims.toml --only square {flags} --out out"
    assert main(shlex.split(command)[1:]) == 0
    assert json.loads(Path("out/report.json").read_text())["command"] == command
    assert command in Path("out/summary.md").read_text()
