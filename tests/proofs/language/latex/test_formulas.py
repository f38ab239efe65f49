import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs.checker.claims import read_claim
from proofs.checker.errors import InputError
from proofs.checker.syntax import Node
from proofs.export.latex_math import render_latex
from proofs.language.latex.errors import AmbiguityError, UnsupportedError
from proofs.language.latex.translation import translate_claim
from proofs.language.statement import parse_statement

DECLARATIONS = {
    "int": ["n", "k", "lam"],
    "real": ["x", "p", "p_min", "p_hat", "x_prime", "eps", "x1"],
    "sequence": ["a"],
    "random": {"X": "Binomial(n, p)"},
}


def translate(latex, **entries):
    return translate_claim({**DECLARATIONS, "show": latex, **entries}, {})


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\tfrac12 \dfrac kn + {x \over 2}", "1/2*(k/n) + x/2"),
        (r"2n(1-p)\,x \times k", "2*n*(1 - p)*x*k"),
        (r"\left(1-\frac1n\right)^{\!n} \Bigl[x+1\Bigr]", "(1 - 1/n)^n*(x + 1)"),
        (r"n\ln n \ln\ln n", "n*log(n)*log(log(n))"),
        (r"\ln n / \ln\ln n", "log(n)/log(log(n))"),
        (r"\ln^2 n + \log_2 3 + \log 2n + \ln n^2", "log(n)^2 + log(3, 2) + log(2*n) + log(n^2)"),
        (r"\ln(n)/2 + \ln 2 \cdot n", "log(n)/2 + log(2)*n"),
        (r"e^{-x} \mathrm{e}^\frac12 \exp\{x\} \pi", "e^(-x)*e^(1/2)*exp(x)*pi"),
        (r"\sqrt x \sqrt[k]{n}", "sqrt(x)*n^(1/k)"),
        (r"\sqrt[3]{x}", "if(x >= 0, x^(1/3), -(-x)^(1/3))"),
        (r"|x| k |p - |x||", "abs(x)*k*abs(p - abs(x))"),
        (r"\big\lfloor x \big\rfloor \lceil p \rceil", "floor(x)*ceil(p)"),
        (r"{n \choose k}^2 (n-k)! H_{2n}", "binomial(n, k)^2*factorial(n - k)*harmonic(2*n)"),
        (r"p_{\min}^2 p^2_\text{min} \hat p x' x^\prime", "p_min^2*p_min^2*p_hat*x_prime*x_prime"),
        (r"\varepsilon x_1 lam \mathit{lam}", "eps*x1*lam*lam"),
        (r"10\,000 + 1{,}000 + .5", "10000 + 1000 + 0.5"),
        (r"1/2 \cdot n + 1/{2n}", "1/2*n + 1/(2*n)"),
        (r"\sum_{i=1}^n a_i + i", "sum(i, 1, n, a[i] + i)"),
        (r"\sum^n_{i=1} (a_{i+1} - 1) + 1", "sum(i, 1, n, a[i + 1] - 1) + 1"),
        (r"{\sum_{0 \le i < n} i} + 1", "sum(i, 0, n - 1, i) + 1"),
        (
            r"\sum_{i \ge 1} p^i - \sum_{i=1}^\infty x^i",
            "sum(i, 1, inf, p^i) - sum(i, 1, inf, x^i)",
        ),
        (r"k \sum_{k=1}^n k", "k*sum(k_, 1, n, k_)"),
        (r"\prod_{i=1}^n a_i \prod_{i=1}^k i", "prod(i, 1, n, a[i])*prod(i, 1, k, i)"),
        (
            r"\int_1^n \frac{dt}{t} + \int_0^1 t + 1 \,\mathrm{d}t",
            "integral(t, 1, n, 1/t) + integral(t, 0, 1, t + 1)",
        ),
        (r"\max\{x, 1\} \min_{1 \le i \le n} a_i", "max(x, 1)*minimum(i, 1, n, a[i])"),
        (r"\Pr[X \ge k] \mathbb{E}[X]^2 \mathrm{Var}(X)", "Pr(X >= k)*E(X)^2*Var(X)"),
        (
            r"\begin{cases} 1, & \text{if } x > 0, \\ 2 & \text{otherwise.} \end{cases}",
            "if(x > 0, 1, 2)",
        ),
        (r"\underbrace{x+1}_{\ge 1} + \textcolor{red}{p}", "(x + 1) + p"),
    ],
)
def test_term_is_read_as_expected(latex, expected):
    assert translate(rf"$0 \overset{{(a)}}{{\le}} {latex}\enspace.$")["show"] == f"0 <= {expected}"


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"p \in (0, 1/3] \cup \{1/2\}", "0 < p <= 1/3 or p == 1/2"),
        (r"n, k \ge 1", "n >= 1 and k >= 1"),
        (r"n \ge 1, k \ge 2", "n >= 1 and k >= 2"),
        (r"$n \ge 1$ and $x \not= 0$", "n >= 1 and x != 0"),
        (r"$a_i > 0$ for all $i \in \{1, 2, \ldots, n\}$", "all(i, 1, n, a[i] > 0)"),
        (r"x > 0 \Rightarrow p > 0", "not x > 0 or p > 0"),
    ],
)
def test_assumption_is_read_as_expected(latex, expected):
    assert translate("0 < 1", assume=[latex])["assume"] == [expected]


@pytest.mark.parametrize(
    "latex",
    [
        *(r"1/2n", r"x/n\ln n", r"1/2(x+1)", r"\log n/2", r"\ln nk", r"\ln n (1+x)", r"\ln 2\,n"),
        *(r"\ln(x)^2", r"\ln\ln n^2", r"\ln^{-1} x", r"\lg n", r"\sum_{i=1}^n i + 1"),
        *(r"\prod_{i=1}^n i x", r"\sum_{k=1}^n 1 + k", r"\max_{0 \le t \le 1} t", r"2{x+p}"),
        *(r"{2n}^2", r"x - {p + 1}", r"\ln{x+1}", r"2^10", r"2\frac12", r"1e-3", r"0,5", r"n!!"),
        *(r"x^{(2)}", r"[x]", r"|2|x| - 1|", r"x \quad p", r"x, p < 1"),
    ],
)
def test_ambiguous_term_is_refused_with_both_readings(latex):
    with pytest.raises(AmbiguityError, match=r"may mean .* or "):
        translate(f"0 < {latex}")


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        (r"f(n) > 0", "call or a product"),
        (r"\sum_{i=1}^n p_i > 0", "sequence"),
        (r"\Pr[X > 1 \mid X > 0] > 0", "mid"),
        (r"x = O(n)", "eventually"),
        (r"x \approx 1", "approx"),
        (r"\sin x < 1", "sin"),
        (r"x > 0 \quad \text{for } n \ge 2", "assumptions"),
        (r"(x > 0", "not closed"),
        (r"x + > 0", "missing"),
    ],
)
def test_unsupported_formula_names_the_cause(latex, message):
    with pytest.raises(UnsupportedError, match=message):
        translate(latex)


TOKENS = r"""x n 1 2 . , + - / ^ _ { } ( ) [ | ! = < & \\ \frac \sum \int \ln \max \sqrt \left
\right \text \in \forall : \dots \quad \begin{cases} \end{cases} \Pr d i \implies \prod"""
TEMPLATES = """(#)+(#) (#)-(#) (#)*(#) (#)/(#) -(#) x^(#) (#)^n sqrt(#) exp(#) log(#) log(#,#)
abs(#) floor(#) ceil(#) factorial(#) harmonic(#) binomial(#,#) max(#,#) if(#<#,#,#) a[#] E(X*(#))
sum(?,#,#,@) prod(?,#,#,@) sum(?,1,inf,@) maximum(?,#,#,@) integral(?,#,#,@)"""
SEEDED = settings(max_examples=300, derandomize=True, deadline=None, database=None)


@SEEDED
@given(st.lists(st.sampled_from(TOKENS.split()), max_size=12))
def test_arbitrary_tokens_give_a_claim_or_an_input_error(tokens):
    try:
        claim = read_claim(translate("0 < " + " ".join(tokens)))
    except InputError:
        return
    assert isinstance(claim.show, Node)


@st.composite
def draw_term(draw, depth=3, indices=()):
    leaves = ["x", "n", "eps", "x1", "lam", "p_min", "e", "pi", "2", "10", "0.25", *indices]
    if not depth or not draw(st.integers(0, 5)):
        return draw(st.sampled_from(leaves))
    index = "ijr"[len(indices)]
    template = draw(st.sampled_from(TEMPLATES.split()))
    parts = {"#": draw_term(depth - 1, indices), "@": draw_term(depth - 1, (*indices, index))}
    return "".join(
        draw(parts[x]) if x in parts else x.replace(",", ", ") for x in template
    ).replace("?", index)


def to_canonical_form(expr):
    """Forget how sums and products are grouped, and where a product's sign stands."""
    if not isinstance(expr, Node):
        return expr
    if expr.op == "+":
        terms = map(to_canonical_form, expr.args)
        return ("+", *(y for x in terms for y in (x[1:] if get_head(x) == "+" else [x])))
    if expr.op not in ("*", "/", "neg"):
        return (expr.op, *map(to_canonical_form, expr.args))
    sign, numerators, denominators = -1 if expr.op == "neg" else 1, [], []
    for position, factor in enumerate(map(to_canonical_form, expr.args)):
        if expr.op == "/" and position:
            denominators.append(factor)
        elif get_head(factor) == "*":
            sign *= factor[1]
            numerators += factor[2]
            denominators += factor[3]
        else:
            numerators.append(factor)
    return ("*", sign, numerators, denominators)


def get_head(form):
    return form[0] if isinstance(form, tuple) else None


@SEEDED
@given(
    draw_term(),
    draw_term(),
    st.sampled_from(["# <= #", "# != # or not # > #", "all(t, 1, n, # < #)"]),
)
def test_exported_claim_is_read_back_unchanged(left, right, template):
    text = template.replace("#", "{}").format(left, right, right, left)
    claim = read_claim({**DECLARATIONS, "show": text})
    latex = render_latex(parse_statement(claim, {}).show, claim.variables)
    translated = read_claim(translate(latex))
    assert to_canonical_form(translated.show) == to_canonical_form(claim.show), latex


def test_canonical_form_distinguishes_readings():
    claims = (read_claim({"real": "x", "show": f"{x} > 0"}) for x in ("1/2*x", "1/(2*x)"))
    assert len({repr(to_canonical_form(claim.show)) for claim in claims}) == 2
