"""evocert as users install it: outside the checkout, among folders that are named like its own."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from evocert.cli.commands import COMMANDS

ROOT = Path(__file__).parents[2]
PACKAGES = ("evocert", "proofs", "evolve", "checks")
ENVIRONMENT = {key: x for key, x in os.environ.items() if not key.startswith(("PYTHON", "GIT_"))}
SETTING = "--n 6 --p 1/3 --eps 1/4"
EVERY_COMMAND = [
    "prove diochnos-2021 --only lemma-9 --explain",
    "prove claims.toml --out {out}/proved",
    "scan claims.toml",
    "check claims.toml {out}/proved",
    "verify --only lemma-9 --out {out}/verified",
    "explore claims.toml --only square --over x=0..2",
    "export coq claims.toml --out {out}/coq",
    f"bounds {SETTING}",
    f"exact {SETTING} --target-size 2",
    f"run {SETTING} --target-size 2 --runs 2",
    "run standard-models --model onemax --set n=8 --runs 50 --csv {out}/runs.csv",
    "validate standard-models --model onemax --set n=8 --data {out}/runs.csv",
    "enumerate --n 3 --p 1/3",
    "experiment paradigm",
    f"compare {SETTING} --target-size 2",
    "stress --p 2/5 --n 20 --depth 2",
]


def run_program(*command, cwd, **variables):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=ENVIRONMENT | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def run_pip(*arguments, cwd):
    offline = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir")
    run_program(sys.executable, "-m", "pip", *arguments, *offline, cwd=cwd)


def install_package(requirement, home):
    """A new environment that borrows this one's libraries, but not its evocert."""
    venv.create(home, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    run_pip("--python", home / "bin/python", "install", "--ignore-installed", requirement, cwd=home)
    return home / "bin"


@pytest.fixture
def source(tmp_path):
    for name in PACKAGES:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, tmp_path / "source" / name, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path / "source")
    return tmp_path / "source"


@pytest.fixture
def work(tmp_path):
    """A user's directory, with packages of their own that have our names."""
    for name in PACKAGES[1:]:
        (tmp_path / "work" / name).mkdir(parents=True)
        (tmp_path / "work" / name / "__init__.py").write_text("MINE = True")
    claim = '[[claim]]\nid = "square"\nreal = "x"\nassume = "0 < x < 1"\nshow = "x^2 < x"'
    (tmp_path / "work/claims.toml").write_text(claim)
    return tmp_path / "work"


def test_every_command_works_from_a_wheel_in_a_read_only_directory(source, work, tmp_path):
    assert {line.split()[0] for line in EVERY_COMMAND} == set(COMMANDS)
    run_pip("wheel", source, "--wheel-dir", tmp_path, cwd=tmp_path)
    programs = install_package(next(tmp_path.glob("*.whl")), tmp_path / "home")
    shutil.rmtree(source)
    # Root ignores permissions until it gives that right up.
    plainly = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    variables = {"PYTHONPATH": str(work), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    run_program("chmod", "-R", "a-w", work, tmp_path / "home", cwd=tmp_path)
    try:
        assert subprocess.run([*plainly, "touch", work / "x"], capture_output=True).returncode
        for line in EVERY_COMMAND:
            arguments = shlex.split(line.format(out=shlex.quote(str(tmp_path))))
            assert run_program(*plainly, programs / "evocert", *arguments, cwd=work, **variables)
    finally:
        run_program("chmod", "-R", "u+w", work, tmp_path / "home", cwd=tmp_path)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_api_works_from_a_git_url_beside_a_users_packages(source, work, tmp_path):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for command in (("init",), ("add", "."), (*identity, "commit", "--no-gpg-sign", "-m", "All")):
        run_program("git", *command, cwd=source)
    programs = install_package(f"git+{source.as_uri()}", tmp_path / "home")
    shutil.rmtree(source)
    assert run_program(programs / "evocert", "--version", cwd=work).startswith("evocert 0.")
    (work / "unguarded.py").write_text(
        'import evocert\nprint(evocert.prove("claims.toml").verdict)'
    )
    assert run_program(programs / "python", "unguarded.py", cwd=work) == "proved\n"
    clash = [programs / "python", "-c", "import checks, evocert; evocert.prove"]
    done = subprocess.run(clash, cwd=work, env=ENVIRONMENT, capture_output=True, text=True)
    assert "evocert needs its own package `checks`" in done.stderr
