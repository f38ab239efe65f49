import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from checks.catalogue import load
from proofs.checker.parser import parse
from proofs.checker.syntax import Node
from proofs.export.latex import render_documents
from proofs.export.latex_math import render_latex
from proofs.export.latex_text import escape_latex
from proofs.language.mathml import render_mathml
from proofs.portfolio.decision import Decision

DATA = Path(__file__).parents[2] / "data"
NAMES = ["a", "b", "c", "n", "eps", "delta_s", "rate"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a - (b - c)", "a - (b - c)"),
        ("a*(b + c)", "a (b + c)"),
        ("(-a)^2", "(- a)^{2}"),
        ("-a^2", "- a^{2}"),
        ("(a^b)^c", "(a^{b})^{c}"),
        ("a^(b/(c*n))", "a^{b / (c n)}"),
        ("2*3", r"2 \cdot 3"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("rate*a", r"\mathit{rate} \cdot a"),
        ("factorial(n + 1)", "(n + 1) !"),
        ("0 < eps <= delta_s", r"0 < \varepsilon \le \delta_{s}"),
        ("sum(k, 1, n, k + 1)*a", r"\left(\sum_{k = 1}^{n} (k + 1)\right) a"),
        ("prod(k, 1, n, k)", r"\prod_{k = 1}^{n} k"),
        ("binomial(n, 2) + harmonic(n)", r"\binom{n}{2} + \mathrm{H}_{n}"),
        ("2*pi*a", r"2 \pi a"),
        ("integral(x, 1, inf, 1/x)", r"\int_{1}^{\infty} \frac{1}{x} \,\mathrm{d}{x}"),
        (
            "maximum(k, 1, n, k)*a",
            r"\left(\max_{k = 1 ,\allowbreak \ldots ,\allowbreak n} k\right) a",
        ),
        (
            "if(a > 0, 1, 2)",
            r"\begin{cases} 1 & \mathrel{\text{if}} a > 0"
            r" \\ {} 2 & \mathrel{\text{otherwise}} \end{cases}",
        ),
        ("log(a, 2)", r"\log_{2} (a)"),
    ],
)
def test_render_latex_keeps_required_parentheses(text, expected):
    assert render_latex(parse(text, NAMES, condition="<" in text)) == expected


def test_mathml_is_well_formed_and_has_the_same_symbols():
    markup = render_mathml(
        parse("0 < sqrt(a)/eps^2 <= sum(k, 1, n, ceil(k/2))", NAMES, condition=True)
    )
    root = ElementTree.fromstring(f"<p>{markup.replace('<wbr>', '')}</p>")
    assert "".join(root.itertext()) == "0<aε2≤∑k=1n⌈k2⌉"
    assert {"msqrt", "mfrac", "msup", "munderover"} <= {x.tag for x in root.iter()}


def test_escape_latex_neutralizes_commands():
    assert escape_latex(r"\input{x} 5% $a_b$ #1") == (
        r"\ensuremath{\backslash}input\ensuremath{\{}x\ensuremath{\}} 5\% "
        r"\ensuremath{\mathdollar}a\_b\ensuremath{\mathdollar} \#1"
    )


SPECIAL_CHARACTERS = r"""
[define]
"end_(x)" = "x + 1"

[[claim]]
id = '\end{document} 100% $_^~#& {'
source = '[1] ^^5cstop \\ Erdős ε ≤ 中'
note = '''\input{missing}

\par " -- <b> | SURVIVES'''
real = ["input", "relax", "ε", "a_b_c", "_", "数", "λ2"]
assume = ["input > 0 or relax > 0", "a_b_c > _"]
show = "end_(input) + ε*数 > λ2 + 1e-40"

[[claim]]
id = "evocert-claims"
show = "1 < 2"
"""


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize(
    "source", ["special.toml", "diochnos-2021", DATA / "sums.toml", DATA / "steps.toml"], ids=str
)
def test_pdflatex_compiles_the_export(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("special.toml").write_text(SPECIAL_CHARACTERS, encoding="utf-8")
    file = load(source)
    decisions = {
        x.id: Decision(x.id, "refuted", "witness", point=dict.fromkeys(x.variables, "sqrt(2)/3"))
        for x in file.claims
    }
    texts = render_documents(file, decisions)
    assert len(texts) == len(file.claims) + 3
    for name, text in texts.items():
        Path(name).write_text(text, encoding="ascii")
    flags = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-draftmode"]
    process = subprocess.run(
        ["pdflatex", *flags, "evocert-claims"], capture_output=True, timeout=200
    )
    log = process.stdout.decode(errors="replace").replace("\n", "")
    assert process.returncode == 0, log[-1000:]
    assert all(name in log for name in texts)


@pytest.mark.parametrize("render", [render_latex, render_mathml])
@pytest.mark.parametrize(
    "names",
    [
        ("x1", "x_1"),
        ("eps", "ε", "varepsilon", "epsilon"),
        ("delta1", "delta_1", "δ1", "δ_1"),
        ("p_eps", "p_ε"),
        ("mu", "μ", "\N{MICRO SIGN}"),
    ],
    ids=ascii,
)
def test_distinct_variables_get_distinct_symbols(render, names):
    assert len({render(name, names) for name in names}) == len(names)


def test_variables_of_one_formula_get_distinct_symbols():
    assert render_latex(parse("x1 + x_1", ["x1", "x_1"])) == r"\mathit{x1} + x_{1}"
    assert render_latex(parse("x1", ["x1"])) == "x_{1}"
    assert render_latex(Node("+", ("π", Node("pi")))) == r"\pi + \operatorname{pi}"
