import json
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

import evocert
from checks.claims import explanations
from checks.claims.interactive import ClaimResult, Proofs
from evocert.cli.main import main
from proofs.portfolio.decision import Attempts, Decision


def test_json_has_documented_keys_and_check_replays_output_directory(capsys):
    assert main(["prove", "claims.toml", "--out", "out", "--json"]) == 0
    square, _, wrong = json.loads(capsys.readouterr().out)["claims"]
    assert (square["verdict"], square["expect"]) == ("proved", "proved")
    assert (square["evidence"], square["certificate"]) == (
        "certificate",
        "certificates/square.json",
    )
    assert square["example"].keys() == {"x"} and square["seconds"] >= 0
    assert (wrong["evidence"], wrong["witness"]) == ("witness", {"n": "3"})
    written = {path.name for path in Path("out").iterdir()}
    assert written > {"certificates", "report.json", "index.html", "junit.xml", "summary.md"}
    assert main(["check", "claims.toml", "out"]) == 0


def test_check_fails_once_a_definition_is_edited(claims):
    evocert.prove(claims, out="out")
    claims.write_text(claims.read_text().replace('"x^2"', '"x^3"'))
    assert "FAILED square" in repr(evocert.check(claims, "out"))
    assert not evocert.prove(claims, out="out")
    assert evocert.check(claims, "out").claims[0].verdict in (None, "refuted")


def test_a_witness_is_printed_with_both_sides(capsys):
    assert main(["prove", "--show", "2^n >= n^2", "--int", "n", "--assume", "n >= 0"]) == 1
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert lines[:4] == ["refuted    claim (expected proved)", "at n = 3", "2^n = 8", "n^2 = 9"]
    assert lines[4:] == ["claim holds for n >= 4, with a certificate"]


def test_a_claim_with_no_file_can_be_checked_later():
    result = evocert.prove("f(x) + y^2 >= 0", reals="x, y", include="claims.toml", out="out")
    assert result.verdict == "proved"
    replayed = evocert.check(evocert.load("out/evocert-claims.toml"), "out")
    assert (replayed.replayed, replayed.unchecked) == (1, [])


def test_a_file_of_definitions_alone_can_be_included():
    Path("notation.toml").write_text('[define]\n"g(x)" = "x^4"')
    assert evocert.prove("g(x) >= 0", reals="x", include="notation.toml").verdict == "proved"


def test_a_condition_may_start_with_a_minus():
    assert main(["prove", "--show", "-x<=1", "--assume", "-1<x<1", "--real", "x"]) == 0


def test_a_result_is_false_unless_it_is_as_expected(claims):
    assert all(evocert.prove(claims))
    assert not evocert.prove("1 > 2") and not evocert.prove("1 > 2")[0]


def test_cross_check_keeps_sound_verdicts(claims):
    assert evocert.prove(claims, cross_check=True)["square"].evidence == "certificate"


def test_no_text_of_a_claim_is_run():
    assert main(["prove", "--show", "open('ran', 'w') == 3"]) == 2
    assert not Path("ran").exists()


def test_only_includes_lemmas(claims):
    assert [x.id for x in evocert.prove(claims, only="a/../b <i>")] == ["square", "a/../b <i>"]


def test_explain_adds_the_proof(capsys):
    assert main(["prove", "claims.toml", "--explain", "--json"]) == 0
    explanation = json.loads(capsys.readouterr().out)["claims"][0]["explanation"]
    assert main(["prove", "claims.toml", "--explain"]) == 0
    assert explanation.splitlines()[-1] in capsys.readouterr().out


def test_explanation_failure_keeps_the_verdict(claims, monkeypatch):
    monkeypatch.setattr(explanations, "EXPLAIN", "operator:truediv")
    assert evocert.prove(claims, only="square", out="out")
    assert "could not be generated" in Path("out/index.html").read_text(encoding="utf-8")


def test_unknown_lists_attempts(claims):
    file = evocert.load(claims)
    attempts = Attempts("x^2 >= 0, where x < 0", 1200, {"x": "0"})
    decision = Decision("square", "unknown", attempts=attempts)
    text = repr(Proofs((ClaimResult(file.claims[0], decision, file),)))
    for part in ("subgoal: x^2 >= 0, where x < 0", "1,200 points", "tightest at x = 0", "`use`"):
        assert part in text
    assert "--timeout" not in text
    attempts = Attempts(subgoal='[[claim]]\nshow = "x > 0"', is_budget_exhausted=True)
    decision = Decision("square", "unknown", attempts=attempts)
    text = repr(Proofs((ClaimResult(file.claims[0], decision, file),)))
    assert 'show = "x > 0"' in text and "--timeout" in text


def test_a_notebook_shows_formulas_and_keeps_text_as_text(claims):
    page = evocert.prove(claims)._repr_html_()
    assert "<details>" in page and "We show" in page
    assert "<math" in page and "&lt;i&gt;" in page and "<i>" not in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a claim file"),
        (["missing.toml"], "missing.toml: cannot read it"),
        (["claims.toml", "--only", "sqare"], 'The nearest is "square"'),
        (["claims.toml", "--assume", "x > 0"], "A file has its own"),
        (["claims.toml", "--timeout", "0"], "above 0"),
        (["claims.toml", "--update-baseline"], "needs --baseline"),
        (["claims.toml", "--baseline", "none.json"], "Write it with --update-baseline"),
        (["claims.toml", "--out", "claims.toml"], "a file exists where a directory is needed"),
        (["--show", "x > y", "--real", "x", "y"], "Join variables by commas"),
        (["--show", 'len("abc") == 3'], "`len` is not declared"),
    ],
)
def test_invalid_input_exits_with_status_2(arguments, message, capsys):
    assert main(["prove", *arguments]) == 2
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out


def test_ids_may_repeat_between_files_unless_results_are_saved(claims):
    Path("other.toml").write_text(claims.read_text())
    assert len(evocert.prove(claims, "other.toml", "./claims.toml")) == 6
    with pytest.raises(evocert.InputError, match="is in both"):
        evocert.prove(claims, "other.toml", out="out")


def test_a_damaged_report_can_be_written_again(claims):
    assert evocert.prove(claims, out="out")
    Path("out/report.json").unlink()
    Path("out/certificates/square.json").write_text("{")
    assert evocert.prove(claims, out="out") and evocert.check(claims, "out")


def test_conflicting_path_aborts_the_whole_commit(claims, capsys):
    Path("out").mkdir()
    Path("out/certificates").write_text("mine")
    assert main(["prove", "claims.toml", "--out", "out"]) == 2
    assert "out/certificates: a file exists where" in capsys.readouterr().err
    assert [path.name for path in Path("out").iterdir()] == ["certificates"]


def test_a_users_own_page_is_not_overwritten(claims):
    Path("index.html").write_text("mine")
    with pytest.raises(evocert.InputError, match="would be overwritten"):
        evocert.prove(claims, out=".")
    assert sorted(path.name for path in Path().iterdir()) == ["claims.toml", "index.html"]
    assert Path("index.html").read_text() == "mine"


@pytest.mark.parametrize("timeout", ["50", "101/2", Decimal("50.5"), Fraction(50), "none"])
def test_timeout_and_jobs_accept_any_number_type(timeout):
    assert evocert.prove("1 < 2", timeout=timeout, jobs="1")


@pytest.mark.parametrize(
    "options",
    [
        *({"timeout": value} for value in ("soon", [5], True, float("nan"), "1e-400")),
        *({"jobs": value} for value in (1.5, "all", 0)),
        {"only": 3},
        {"out": 3},
        {"baseline": b"x"},
        {"include": 3},
        {"cross_check": "no"},
        {"expect": True},
    ],
    ids=str,
)
def test_keyword_of_the_wrong_type_raises_input_error(options):
    with pytest.raises(evocert.InputError, match=f"{next(iter(options))}|output directory"):
        evocert.prove("1 < 2", **options)
