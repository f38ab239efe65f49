import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from checks.catalogue import load
from checks.claims import baseline
from checks.claims.interactive import ClaimResult, Proofs
from checks.claims.results import format_statement
from proofs.checker.claims import ClaimFile, read_claim
from proofs.checker.errors import InputError
from proofs.checker.parser import Macro
from proofs.portfolio.decision import Decision


@pytest.fixture
def path(tmp_path):
    return tmp_path / "baseline.json"


def create_proofs(name="a", limit="2", verdict="proved", evidence="certificate"):
    macros = {"limit": Macro((), limit)}
    claim = read_claim({"id": name, "show": "1 < limit"}, macros)
    file = ClaimFile(Path("claims.toml"), macros, (claim,))
    return Proofs((ClaimResult(claim, Decision(name, verdict, evidence), file),))


def compare_run(path, run, update=False, has_every_claim=True, **rest):
    return baseline.compare_with_baseline(
        run, baseline.read_baseline(path, update), has_every_claim, **rest
    )


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({}, []),
        ({"limit": "3"}, [("a", "statement")]),
        ({"verdict": "unknown", "evidence": None}, [("a", "verdict")]),
        ({"evidence": "solver"}, [("a", "evidence")]),
        ({"name": "b"}, [("b", "new"), ("a", "missing")]),
    ],
)
def test_a_difference_names_its_claim(path, change, found):
    compare_run(path, create_proofs(), update=True)
    compared = compare_run(path, create_proofs(**change))
    assert [(x.name, x.what) for x in compared.baseline.differences] == found
    assert compared.ok == (not found)


def test_a_changed_bound_is_named(path):
    compare_run(path, create_proofs(), update=True, bounds={"n=8": {"q": 3, "t": "1/16"}})
    compared = compare_run(path, create_proofs(), bounds={"n=8": {"q": 3, "t": "1/8"}})
    assert not compared.ok
    assert "n=8: t: it was 1/16, and is 1/8" in repr(compared)


def test_a_recorded_unknown_passes_for_that_statement_only(path):
    assert not create_proofs(verdict="unknown").ok
    assert compare_run(path, create_proofs(verdict="unknown"), update=True).ok
    assert compare_run(path, create_proofs(verdict="unknown")).ok
    assert not compare_run(path, create_proofs(verdict="unknown", limit="3"))["a"].ok


def test_an_update_names_the_verdicts_that_it_changes(path):
    compare_run(path, create_proofs(), update=True)
    updated = compare_run(path, create_proofs(verdict="unknown"), update=True)
    assert "a: its verdict was proved, and is unknown" in repr(updated)


def test_a_failure_is_never_recorded(path):
    refused = compare_run(path, create_proofs(verdict="refuted"), update=True)
    assert not refused.ok and "is not updated, since the run fails" in repr(refused)
    assert not compare_run(path, create_proofs(), update=True, sections_ok=False).baseline.updated
    assert not path.exists()


def test_partial_run_keeps_other_entries(path):
    compare_run(path, create_proofs(), update=True, bounds={"q": 3})
    compare_run(path, create_proofs("b"), update=True, has_every_claim=False)
    document = json.loads(path.read_text())
    assert (list(document["claims"]), document["bounds"]) == (["a", "b"], {"q": 3})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 2, "claims": {}}', "has format 2"),
        ('{"format": 1, "claims": {"a": 1}, "bounds": {}}', "not a baseline"),
        ("[]", "not a baseline"),
        ("my notes", "damaged"),
    ],
)
def test_another_file_is_not_overwritten(path, text, message):
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        baseline.read_baseline(path, update=True)


def test_a_truncated_baseline_can_be_written_again(path):
    compare_run(path, create_proofs(), update=True)
    original = path.read_text()
    path.write_text(original[:60])
    compare_run(path, create_proofs(), update=True)
    assert path.read_text() == original


def test_concurrent_updates_keep_every_entry(path):
    names = [f"claim-{index}" for index in range(8)]
    snapshot = baseline.read_baseline(path, update=True)  # all read before any writes

    def update_entry(name):
        return baseline.compare_with_baseline(create_proofs(name), snapshot, False)

    with ThreadPoolExecutor(len(names)) as pool:
        assert all(pool.map(update_entry, names))
    assert sorted(json.loads(path.read_text())["claims"]) == names


@pytest.mark.parametrize("change", ['fitness = "-x"', 'fitness = "x"\nmutation = "one-bit"'])
def test_statement_includes_the_model(change):
    def get_statement(keys):
        model = f'[model.m]\nint = "n"\nblocks = {{ x = "n" }}\ngoal = "x == n"\n{keys}\n'
        Path("m.toml").write_text(model + '[[claim]]\nid = "a"\nmodel = "m"\nshow = "E(T) <= n"')
        return format_statement(load("m.toml").claims[0])

    assert get_statement(change) != get_statement('fitness = "x"')
