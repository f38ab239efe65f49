import json
from pathlib import Path

import pytest

import evocert
from checks.catalogue import load
from evocert.cli.main import main
from proofs.checker.certificate import check_directory

PAPER = r"""\begin{document}
% evocert: int n; assume $n \ge 0$
\begin{align}
  \Pr[\text{<b>a</b>}] &\le n^2 \\
  &\le 2^n \\
  &< 2^n + 1
\end{align}
Also \[ x \le \frac{x^2 + 1}{2} \] and \[ f(x) = 1 \] and \[ x \]
\end{document}
"""


@pytest.fixture
def paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("paper.tex").write_text(PAPER)
    return Path("paper.tex")


def test_failing_line_is_reported_for_editors_and_github(paper, capsys, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert main(["prove", "paper.tex", "--out", "out"]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert "paper.tex:5: refuted at n = 3" in lines
    assert "paper.tex:5: 3/2 holds for n >= 4, with a certificate" in lines
    assert "paper.tex: 3 of 4 displayed formulas not checked; 1 marked step not checked." in lines
    assert lines[-1].startswith("::error file=paper.tex,line=5,title=3/2::refuted at n = 3")
    claims = json.loads(Path("out/report.json").read_text())["claims"]
    assert [(x["file"], x["line"]) for x in claims] == [("paper.tex", 5), ("paper.tex", 6)]
    assert "&lt;b&gt;a" in Path("out/index.html").read_text()
    for outcomes in (
        evocert.check("paper.tex", "out").claims,
        check_directory(load("out/paper.claims.toml"), "out"),
    ):
        assert [outcome.verdict for outcome in outcomes] == ["refuted", "proved"]


def test_baseline_survives_moved_lines_but_not_an_edit(paper):
    text = PAPER.replace(r"\ge 0", r"\ge 4")
    paper.write_text(text)
    assert evocert.prove(paper, baseline="baseline.json", update_baseline=True)
    paper.write_text("\n\n" + text)
    assert evocert.prove(paper, baseline="baseline.json")
    paper.write_text(text.replace(r"\ge 4", r"\ge 5"))
    assert not evocert.prove(paper, baseline="baseline.json")


def test_scan_writes_only_comments_and_only_when_asked(paper):
    original = b"\xef\xbb\xbf" + PAPER.replace("Also", "Voilà").replace("\n", "\r\n").encode(
        "latin-1"
    )
    paper.write_bytes(original)
    comment = "% evocert: confirm; real x"
    formulas = evocert.scan(paper).to_json()["formulas"]
    assert [(x["readable"], x["comment"]) for x in formulas] == [
        (True, None),
        (True, comment),
        (False, None),
    ]
    assert paper.read_bytes() == original
    evocert.scan(paper, write=True)
    evocert.scan(paper, write=True)
    assert paper.read_bytes().replace(comment.encode() + b"\r\n", b"", 1) == original
    assert len(evocert.load(paper).claims) == 2
    paper.write_bytes(paper.read_bytes().replace(b"confirm; ", b""))
    assert evocert.prove(paper, only="9").verdict == "proved"


def test_inline_latex_shows_its_reading():
    result = evocert.prove(
        r"\varepsilon^2 \le \varepsilon",
        assume=r"\varepsilon \in [0, 1]",
        reals=r"\varepsilon",
        latex=True,
    )
    assert result.ok and "read as: varepsilon^2 <= varepsilon" in repr(result)


def test_each_link_of_a_text_chain_has_a_verdict():
    result = evocert.prove("n <= 2*n <= n^2 <= n^3", assume="n >= 0", ints="n")
    (claim,) = result.to_json()["claims"]
    assert [(x["id"], x["verdict"]) for x in claim["links"]] == [
        ("claim/1", "proved"), ("claim/2", "refuted"), ("claim/3", "proved"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("show", "assume", "expected"),
    [
        ("n^2 >= 1000*n", "n >= 1", "n >= 1000"),
        ("x^2 <= x", "x > 0", "x <= 1"),
        ("log(x) <= x", "x < 5", "x > 0"),
        ("(1 - 1/n)^n >= 1/e", "n >= 2", None),
        ("x^2 <= 0", "x >= -1", None),
    ],
)
def test_missing_assumption_is_named_only_if_certified(show, assume, expected):
    declaration = {"ints": "n"} if "n" in assume else {"reals": "x"}
    assert evocert.prove(show, assume=assume, **declaration)[0].holds_for == expected
