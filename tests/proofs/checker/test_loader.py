"""Where `use` finds a lemma, the library's evidence, and the keys of the extended language."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from checks import library as library_command
from proofs.checker import library, rules
from proofs.checker.certificate import (
    check_directory,
    get_certificate_filename,
    replay_certificate,
)
from proofs.checker.claims import read_claim
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.loader import load
from proofs.checker.parser import parse
from tests.proofs.checker.extension_proofs import build_example

ROOT = Path(__file__).parents[3]
TANGENT = 'real = "x"\nshow = "exp(x) >= 1 + x"\n'
POINT = {"format": 1, "verdict": "proved", "terms": {}, "point": {"x": "0"}}
POINT["point_proof"] = [["holds"]]


def make_table(claim_id, use=None):
    return f"[[claim]]\nid = '{claim_id}'\n{TANGENT}" + (f"use = '{use}'\n" if use else "")


def load_files(directory, **texts):
    for name, text in texts.items():
        (directory / f"{name}.toml").write_text(text, encoding="utf-8")
    return load(directory / "main.toml")


def write_certificate(directory, claim_id, lemma_id=None, filename=None):
    proof = [["exp", "x", 1], ["holds"]]
    if lemma_id:
        proof = [["split", "exp(x) - 1 - x", ">=", [["holds"]], [["lemma", lemma_id, {"x": "x"}]]]]
    path = directory / "certificates" / (filename or get_certificate_filename(claim_id))
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(POINT | {"proof": proof}))
    return path


def test_use_reaches_included_claims_in_dependency_order(tmp_path):
    file = load_files(
        tmp_path,
        main='include = "middle.toml"\n' + make_table("top", "second"),
        middle='include = "base.toml"\n' + make_table("unused") + make_table("second", "first"),
        base=make_table("first"),
    )
    owners = [(owner.path.stem, claim.id) for owner, claim in file.lemmas]
    assert owners == [("base", "first"), ("middle", "second")]
    first_path = write_certificate(tmp_path, "first")
    write_certificate(tmp_path, "second", "first")
    write_certificate(tmp_path, "top", "second")
    assert [x.ok for x in check_directory(file, tmp_path)] == [True] * 3
    first_path.unlink()
    assert [x.ok for x in check_directory(file, tmp_path)] == [False] * 3


INCLUDE = 'include = ["a.toml", "b.toml"]\n'


@pytest.mark.parametrize(
    ("main", "a", "b", "message"),
    [
        (make_table("top", "x"), make_table("x"), make_table("x"), "both have this id"),
        (make_table("y", "x"), make_table("y") + make_table("x", "y"), "", "id of another claim"),
        (make_table("top", "x"), make_table("x", "y") + make_table("y"), "", "Put the lemma first"),
        (make_table("top", "x"), make_table("x", "y"), make_table("y"), "no earlier claim, incl"),
        (
            make_table("top", "x"),
            'include = "b.toml"\n' + make_table("x", "y"),
            'include = "a.toml"\n' + make_table("y", "x"),
            "in a cycle",
        ),
    ],
)
def test_unresolvable_use_is_an_error(tmp_path, main, a, b, message):
    with pytest.raises(InputError, match=message):
        load_files(tmp_path, main=INCLUDE + main, a=a, b=b)


def test_long_chain_of_included_lemmas_loads(tmp_path):
    chain = "".join(make_table(f"c{i}", i and f"c{i - 1}") for i in range(600))
    main = 'include = "chain.toml"\n' + make_table("top", "c599")
    assert len(load_files(tmp_path, main=main, chain=chain).lemmas) == 600


@pytest.mark.parametrize("use", ["bernoulli", "library:bernoulli"])
def test_use_reaches_library(tmp_path, use):
    (claim,) = load_files(tmp_path, main=make_table("top", use)).claims
    assert (claim.uses, claim.library_uses[0].id) == ((), "library:bernoulli")


def test_own_claim_hides_library_lemma(tmp_path):
    file = load_files(tmp_path, main=make_table("bernoulli") + make_table("top", "bernoulli"))
    assert (file.claims[1].uses[0].id, file.claims[1].library_uses) == ("bernoulli", ())


def test_hint_expands_definitions(tmp_path):
    text = '[define]\n"f(y)" = "2*y"\n' + make_table("a") + make_table("b")
    file = load_files(tmp_path, main=text + 'use = { id = "a", at = { x = "f(x)" } }')
    assert file.claims[1].uses[0].values == {"x": parse("2*x", "x")}


def test_catalogue_is_found_only_in_given_directory(tmp_path):
    (tmp_path / "mine.toml").write_text(make_table("a"))
    assert load("mine", tmp_path).claims[0].id == "a"
    with pytest.raises(InputError, match="cannot read it"):
        load("diochnos-2021")


@pytest.mark.parametrize("claim_id", ["A", "Lemma 1"])
def test_id_that_equals_a_file_stem_gets_another_file(claim_id):
    filename = get_certificate_filename(claim_id)
    assert get_certificate_filename(filename.removesuffix(".json")) != filename


def test_unhashed_filename_of_first_release_is_found(tmp_path):
    file = load_files(tmp_path, main=make_table("run-202401010000"))
    write_certificate(tmp_path, "", filename="run-202401010000.json")
    assert check_directory(file, tmp_path)[0].verdict == "proved"


def test_every_library_lemma_has_evidence():
    manual = (ROOT / "docs" / "trust.md").read_text("utf-8")
    for lemma in map(library.load_lemma, library.read_lemma_tables()):
        assert lemma.name
        if lemma.coq_files:
            assert all(path.exists() for path in lemma.coq_files)
            listed = lemma.claim.id.removeprefix("library:")
            assert f"`{'distributions.toml' if lemma.claim.distributions else listed}`" in manual
        else:
            assert library_command.has_valid_certificate(lemma)


@pytest.fixture
def library_copy(tmp_path, monkeypatch):
    """A library with only the standard estimates, which the test may change."""
    caches = library.read_lemma_tables, library.load_lemma, rules.verify_lemma
    directory = tmp_path / "library"
    shutil.copytree(library.LIBRARY_DIRECTORY / "certificates", directory / "certificates")
    shutil.copy(library.LIBRARY_DIRECTORY / "estimates.toml", directory)
    monkeypatch.setattr(library, "LIBRARY_DIRECTORY", directory)
    for function in caches:
        function.cache_clear()
    yield directory
    for function in caches:
        function.cache_clear()


def test_citing_a_lemma_replays_its_certificate(library_copy):
    claim, certificate = build_example("library certificate")
    rules.verify_lemma.cache_clear()
    directory = library_copy / "certificates"
    shutil.copy(directory / "harmonic-lower.json", directory / "harmonic-upper.json")
    with pytest.raises(CertificateError, match='"library:harmonic-upper" is rejected'):
        replay_certificate(claim, certificate)


def test_command_regenerates_stale_certificate(library_copy, capsys):
    (library_copy / "certificates" / "exp-quadratic.json").write_text("{}")
    assert library_command.main([]) == 0
    assert "stored     library:exp-quadratic" in capsys.readouterr().out
    assert library_command.has_valid_certificate(library.load_lemma("library:exp-quadratic"))


def test_library_lemma_replays_with_nothing_installed(tmp_path):
    claim, certificate = build_example("library certificate")
    text = f'[[claim]]\nid = "a"\nint = "m"\nassume = "m >= 1"\nshow = "{claim.show_text}"'
    load_files(tmp_path, main=text)
    write_certificate(tmp_path, "a").write_text(json.dumps(certificate))
    command = [sys.executable, "-S", "-m", "proofs.checker", tmp_path / "main.toml", tmp_path]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stdout) == (0, "1 of 1 claims replayed, 0 failed\n")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"sequence": "a", "show": "a > 0"}, r"is a sequence; write a\[i\]"),
        ({"real": "a", "show": "a[1] > 0"}, "Only a `sequence` has an index"),
        ({"show": "a[1] > 0"}, "Add it to `sequence`"),
        ({"real": "a", "sequence": "a", "show": "1 > 0"}, "declared twice"),
        ({"random": {"X": "Poisson(1)"}, "show": "X > 0"}, "only inside Pr, E or Var"),
        ({"random": {"X": "1 + Poisson(1)"}, "show": "1 > 0"}, "write one of"),
        ({"random": {"X": "Poisson(Poisson(1))"}, "show": "1 > 0"}, "write one of"),
        ({"random": {"X": "Poisson(1)", "Y": "Poisson(X)"}, "show": "1 > 0"}, "not declared"),
        ({"random": {"X": "Poisson(1)"}, "show": "Var(X*" * 14 + "1" + ")" * 14 + " > 0"}, "limit"),
        ({"show": "Pr(1 > 0) > 0"}, "declare `random`"),
        ({"int": "n", "show": "n == O(n)"}, "add eventually"),
        ({"int": "n", "eventually": "m", "show": "n > 0"}, "Name one variable"),
        ({"int": "n", "eventually": "n", "assume": "n == O(n)", "show": "n > 0"}, "not declared"),
        ({"show": "prod(k, 1, inf, k) > 0"}, "may only be the upper limit"),
        ({"show": "sum(k, inf, 1, k) > 0"}, "may only be the upper limit"),
    ],
)
def test_misused_extension_is_an_error(table, message):
    with pytest.raises(InputError, match=message):
        read_claim(table)
