"""The import order of the packages, and what loads at start-up."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import evocert
from evocert.cli.commands import COMMANDS

ROOT = Path(__file__).parents[2]
HEAVY = {"numpy", "scipy", "sympy", "z3", "numba", "matplotlib", "rich", "jinja2", "flint"}
LAYERS = {
    "proofs": "checker library language numeric export explain refute search theorems "
    "asymptotics portfolio regions",
    "evolve": "jit seeds statistics markov algorithms conjunctions self_adaptation",
    "checks": "support catalogue report runtime claims regions diochnos toussaint coq library",
}
# A package imports only itself and those before it.
ORDER = [f"{top}.{name}" for top, names in LAYERS.items() for name in names.split()] + ["evocert"]


def is_inside(module, package):
    return f"{module}.".startswith(f"{package}.")


@cache
def read_import_graph():
    """Map each module to what it imports, lazily and inside functions too."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for top in (*LAYERS, "evocert")
        for path in (ROOT / top).rglob("*.py")
    }
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                graph[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[module] |= {name if name in paths else node.module for name in names}
    return graph


def find_order_violations(graph):
    ranks = {x: i for i, package in enumerate(ORDER) for x in graph if is_inside(x, package)}
    return [(x, y) for x in ranks for y in graph[x] if ranks.get(y, -1) > ranks[x]]


def get_imports(package):
    graph = read_import_graph()
    return {name for module in graph if is_inside(module, package) for name in graph[module]}


def test_every_module_has_a_layer():
    modules = read_import_graph().keys() - LAYERS.keys()
    assert [x for x in modules if not any(is_inside(x, package) for package in ORDER)] == []


def test_packages_import_only_earlier_layers():
    assert find_order_violations(read_import_graph()) == []


def test_modules_form_no_import_cycle():
    assert "proofs.checker.rules" in set(TopologicalSorter(read_import_graph()).static_order())


def test_upward_import_fails_both_checks():
    edge = ("proofs.checker.syntax", "proofs.portfolio.decide")
    graph = read_import_graph() | {edge[0]: {edge[1]}}
    assert edge in find_order_violations(graph)
    with pytest.raises(CycleError):
        TopologicalSorter(graph).prepare()


def test_evolve_imports_no_prover():
    layers = {name.split(".")[1] for name in get_imports("evolve") if is_inside(name, "proofs")}
    assert layers <= {"checker", "language", "numeric"}


def test_checker_imports_only_itself_and_the_standard_library():
    names = {x for x in get_imports("proofs.checker") if not is_inside(x, "proofs.checker")}
    assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names


def test_help_and_check_load_no_heavy_library():
    code = (
        "import sys, evocert; from evocert.cli.main import build_parser; "
        "[build_parser(name) for name in (None, 'check', 'prove', 'verify')]; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert HEAVY & set(loaded) == set()


def test_every_api_name_resolves():
    assert [name for name in evocert.__all__ if not callable(getattr(evocert, name))] == []


def test_api_offers_every_command():
    assert [name for name in COMMANDS if not any(name in x for x in evocert.__all__)] == []
