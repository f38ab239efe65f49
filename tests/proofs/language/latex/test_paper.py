import pytest

from proofs.checker.errors import InputError
from proofs.language.latex.document import MAX_PAPER_BYTES
from proofs.language.latex.paper import load_paper

MARK = "% evocert: int n; real x; id f\n"


@pytest.fixture
def load(tmp_path):
    def load_text(text, **files):
        for name, content in {"paper": text, **files}.items():
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / f"{name}.tex").write_bytes(data)
        return load_paper(tmp_path / "paper.tex")

    return load_text


def list_readings(paper):
    return [claim.show_text for claim in paper.claims]


@pytest.mark.parametrize(
    "formula",
    [
        r"$x < n \le 2n$",
        r"\(x < n \le 2n\)",
        r"$$x < n \le 2n.$$",
        r"\[ \begin{aligned}[t] x &< n \\[2pt] &\le 2n \end{aligned} \]",
        r"\begin{align*} x &< n && \text{(as $n \ge 1$)} \\ \intertext{so} &\le 2n \end{align*}",
        r"\begin{align} x &< n, & n &\le 2n \end{align}",
        r"\begin{alignat}{2} x &< n \\ n &\le 2n \tag{7} \end{alignat}",
        r"\begin{eqnarray} x &<& n \le \\ &\le& 2n \nonumber \end{eqnarray}",
        r"\begin{gather} x < n \\ n \le 2n \quad (16) \end{gather}",
        r"\begin{multline} x < n \le 2 \\ n \end{multline}",
        r"\begin{equation} \begin{split} x < {} & n \\ \le {} & 2n \end{split} \end{equation}",
        r"\[ x < n \quad\text{and}\quad n \le 2n \]",
        r"\def\be{\begin{equation}}\newcommand\ee{\end{equation}} \be x < n \le 2n \ee",
    ],
)
def test_each_layout_gives_the_same_links(load, formula):
    paper = load(MARK + formula)
    assert list_readings(paper) == ["x < n", "n <= 2*n"]
    assert [claim.id for claim in paper.claims] == ["f/1", "f/2"]


def test_row_that_starts_with_an_operator_continues_the_term(load):
    paper = load(
        MARK
        + r"\begin{align} x &< \left( n \right. \\ &\quad \left. + 1 \right) \\ &- 2 \end{align}"
    )
    assert list_readings(paper) == ["x < (n + 1) - 2"]


@pytest.mark.parametrize(
    ("preamble", "call", "expected"),
    [
        (r"\newcommand{\f}[2][3]{#1^{#2}}", r"\f{n} \f[x]2", "3^n*x^2"),
        (r"\def\f#1{#1+1}", r"2\f n", "2*n + 1"),
        (r"\DeclareMathOperator{\f}{ln}", r"\f n", "log(n)"),
        (r"\DeclarePairedDelimiter\f{\lceil}{\rceil}", r"\f*{x} \f[\big]{n}", "ceil(x)*ceil(n)"),
        (r"\let\old\ln \renewcommand{\ln}{\exp}", r"\old(x) \ln(x)", "log(x)*exp(x)"),
        (r"\def\f{1} {\def\f{2}} \begin{proof}\def\f{3}\end{proof}", r"\f", "1"),
        (r"\def\f{1} {\gdef\f{2}} \providecommand{\f}{3}", r"\f", "2"),
        (r"\def\f{1} \iffalse \def\f{2} \fi \verb|\def\f{3}$| \url{a%b}", r"\f", "1"),
    ],
)
def test_macros_follow_the_rules_of_tex(load, preamble, call, expected):
    assert list_readings(load(f"{preamble}\n{MARK}$0 < {call}$")) == [f"0 < {expected}"]


def test_blocks_nest_and_unreadable_links_are_listed(load):
    paper = load(
        r"""% evocert-begin: int n; assume $n \ge 1$; real x
$x < 0$ \[ \Pr[\text{success}] \ge 1/n > 0 \label{first} \]
% evocert-begin: define $|h| = n + 1$; define $f(y) := y^2$; log 2; assume n <= 9
\[ f(|h|) > \log n \]
% evocert-end
% evocert: skip
\[ n < 0 \]
\input{part}
% evocert-end
\[ n < 0 \]""",
        part="\n\\[ x > 1 \\implies x^2 > x \\]",
    )
    claims = {claim.id: (claim.show_text, *claim.assume_text) for claim in paper.claims}
    assert claims == {
        "first/2": ("1/n > 0", "n >= 1"),
        "4": ("(n + 1)^2 > log(n, 2)", "n >= 1", "n <= 9"),
        "part:2": ("x^2 > x", "n >= 1", "x > 1"),
    }
    assert [step.line for step in paper.iter_steps() if not step.claim_id] == [2, 7, 10]


def test_phrase_with_arguments_is_not_a_function(load):
    comment = r"% evocert: int m; define $|h| = m$; define $\text{Perf}(h) = 2^{|h|}$"
    paper = load(comment + "\n" + r"$\text{Perf}(g) > \text{Perf}(h) > 0$")
    assert list_readings(paper) == ["2^m > 0"]


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("latin-1"),
    ],
)
def test_line_ends_and_encoding_change_no_result(load, encode):
    text = MARK + "Poincaré, 100\\% für \\$5:\n\n\\[ x \n < n % é\n \\]"
    assert list(load(encode(text)).iter_steps()) == list(load(text).iter_steps())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\def\a{\a\a}" + f"\n{MARK}" + r"$\a < 1$", r"paper.tex:3: the macro \\a is recursive"),
        (r"\def\a#1{\a{#1#1}}" + f"\n{MARK}" + r"$\a x < 1$", "recursive"),
        (r"\def\a{\a\begin{center}} \a", "recursive"),
        (r"\ifx\a\b \def\f{1} \else \def\f{2} \fi" + f"\n{MARK}" + r"$\f < 1$", "conditional"),
        (r"\input{../other}", "outside the paper's directory"),
        (r"\input{paper}", "includes itself"),
        (r"\input missing", "not a file"),
        pytest.param("x" * (MAX_PAPER_BYTES + 1), "past the limit", id="huge"),
        pytest.param(MARK + "$" + "{" * 500 + "}" * 500 + "$", "nested", id="deep"),
        pytest.param(MARK + "$0 < " + r"\ln " * 5000 + "x$", "nested", id="deep-calls"),
        (MARK + "$x < 1", "not closed"),
        (MARK + "\n$x < 1/2n$", "paper.tex:3: this is ambiguous"),
        (MARK + "$y < 1$", "paper.tex:2: `y` is not declared"),
        (MARK, "no formula follows"),
        ("% evocert-begin: int n\n", "evocert-end"),
        ("% evocert: asume $n > 0$\n$n > 0$", "Did you mean `assume`"),
        ("% evocert: int n; assume $m > 0$\n$n > 0$", "`m` is not declared"),
        (f"{MARK}$x < 1$\n{MARK}$x < 2$", "repeated"),
        ("$x < 1$", "evocert scan"),
        ("$x < 1$".encode("utf-16"), "UTF-8"),
    ],
)
def test_invalid_paper_names_the_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_symbolic_link_out_of_the_directory_is_refused(load, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "other.tex"
    outside.write_text("")
    (tmp_path / "link.tex").symlink_to(outside)
    with pytest.raises(InputError, match="outside"):
        load(r"\input{link}")
