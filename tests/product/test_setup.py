"""What `make` does in a fresh clone."""

import shutil
import subprocess
import tomllib
from importlib.metadata import PackageNotFoundError, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


def get_make_plan(target, tmp_path):
    command = ["make", "--dry-run", target, f"VENV={tmp_path}/new"]
    return subprocess.check_output(command, cwd=ROOT, text=True)


@needs_make
@pytest.mark.parametrize(
    ("target", "steps"),
    [
        ("verify", ["-m venv", "-c constraints.txt -e '.'", "verify --baseline"]),
        ("test", ["-m venv", "-c constraints.txt -e '.[test]'", "bin/pytest"]),
    ],
)
def test_a_target_first_creates_its_environment(target, steps, tmp_path):
    positions = list(map(get_make_plan(target, tmp_path).index, steps))
    assert positions == sorted(positions)


@needs_make
def test_make_bench_finds_every_benchmark(tmp_path):
    programs = {x.stem for x in ROOT.glob("benchmarks/*.py") if "__main__" in x.read_text()}
    listed = get_make_plan("bench", tmp_path).partition("for name in ")[2].partition(";")[0]
    assert "timings" in programs and programs <= set(listed.split())


def test_every_library_that_make_installs_is_pinned_within_its_range():
    lines = (ROOT / "constraints.txt").read_text().splitlines()[1:]
    pins = {canonicalize_name(name): pin for name, pin in (x.split("==") for x in lines)}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    pending, seen = [Requirement(x) for group in groups for x in group], set()
    while pending:
        needed = pending.pop()
        if needed.name != "evocert" and str(needed) not in seen:
            seen.add(str(needed))
            assert needed.specifier.contains(pins[canonicalize_name(needed.name)]), needed
            pending += list_requirements(needed)


def list_requirements(library):
    try:
        stated = map(Requirement, requires(library.name) or ())
    except PackageNotFoundError:  # only `make lint` or `make bench` installs it
        return []
    settings = [{"extra": extra} for extra in library.extras or [""]]
    return [x for x in stated if not x.marker or any(map(x.marker.evaluate, settings))]


@pytest.mark.parametrize("path", sorted(ROOT.glob("benchmarks/[a-z]*.py")), ids=lambda x: x.stem)
def test_benchmark_imports_existing_names(path):
    """A benchmark is skipped only if one of its peers is not installed."""
    pytest.importorskip(f"benchmarks.{path.stem}", exc_type=ModuleNotFoundError)
