from pathlib import Path

import pytest

import evocert

USER = """
include = "claims.toml"

[[claim]]
id = "user"
real = "y"
show = "f(y) + 2 > 0"
use = "a/../b <i>"

[[claim]]
id = "other"
show = "1 < 2"
"""
CHAIN = ["square", "a/../b <i>", "user"]


@pytest.fixture(autouse=True)
def user_file(claims):
    Path("user.toml").write_text(USER)


def test_only_includes_the_lemmas_of_an_included_file():
    assert [x.id for x in evocert.prove("user.toml", only="user")] == CHAIN
    assert [x.id for x in evocert.prove("user.toml", only="other")] == ["other"]


def test_check_replays_included_lemmas(claims):
    assert evocert.prove("user.toml", out="out")
    assert evocert.check("user.toml", "out").replayed == 4
    claims.write_text(claims.read_text().replace("f(x) >= 0", "f(x) >= 1"))
    assert "FAILED square" in repr(evocert.check("user.toml", "out"))


@pytest.mark.parametrize("files", [("user.toml", "claims.toml"), ("claims.toml", "user.toml")])
def test_lemma_of_a_listed_file_is_decided_once(files):
    ids = [x.id for x in evocert.prove(*files, out="out")]
    assert sorted(ids) == sorted([*CHAIN, "other", "wrong"])


@pytest.mark.parametrize("export_format", ["coq", "latex", "smt2"])
def test_export_handles_included_lemmas(export_format):
    exported = evocert.export(export_format, "user.toml", only="user", out="out")
    assert exported and any("user" in path.name for path in exported.files)
