"""Claims in the extended language, each with a proof outline. Python and Coq replay them."""

from functools import cache

from proofs.checker.certificate import make_point_claim, parse_point
from proofs.checker.claims import read_claim
from tests.proofs.checker.case_trees import complete_proof, split_cases

CASES = split_cases()


def cite_library_lemma(name, **values):
    return ["lemma", f"library:{name}", values]


def assume_sign(term, relation, *proof):
    """The proof under `term relation 0`. The other case must close by evaluation."""
    return ["split", term, relation, list(proof), [CASES]]


def make_have_step(term, relation, *proof):
    return ["have", term, relation, list(proof)]


def add_rows(*rows):
    return ["sum", *(row.split(" | ") for row in rows)]


def outline_geometric_series():
    """The partial sums of 2^-k are 1 - 2^-m by induction, so the limit lemma applies."""
    partial = "Sum(k, 1, {}, 2^-k)".format
    gap, next_gap = f"{partial('t')} - 1 + 2^-t", f"{partial('t + 1')} - 1 + 2^-(t + 1)"
    peeled = f"{partial('t + 1')} - {partial('t')} - 2^-(t + 1)"
    rows = f"{next_gap} | {next_gap}", f"-({next_gap}) | {gap}", f"-({next_gap}) | {peeled}"
    step = [["peel", partial("t + 1")], add_rows(*rows)]
    error = f"{partial('m')} - 1"
    proof = [
        ["peel", partial("0")],
        ["induct", "t", gap, "0", "m", "==", [], step],
        make_have_step(error, "<", add_rows(error, f"-({error} + 2^-m)", "2^-m")),
        CASES,
    ]
    bound = f"All(n, 1, inf, abs({partial('n')} - 1) <= 1*n^0*(1/2)^n)"
    limit = cite_library_lemma(
        "series-limit", a="1", N="1", L="1", C="1", d="0", q="1/2", f="k -> 2^-k"
    )
    return [["all", "m", bound, proof], split_cases(limit)]


def outline_improper_integral():
    integral = "Integral(t, 1, {}, t^-2)".format
    error = f"{integral('y')} - 1"
    proof = [
        ["integrate", "s", integral("y"), "-1/s", "==", [], [["holds"]]],
        make_have_step(error, "<", add_rows(error, f"-({error} + 1/y)", "1/y")),
        CASES,
    ]
    bound = f"Integrable(t, 1, x, t^-2) > 0 and abs({integral('x')} - 1) <= 1*x^-1*1^x"
    limit = cite_library_lemma(
        "integral-limit", a="1", N="1", L="1", C="1", d="-1", q="1", f="t -> t^-2"
    )
    return [["all", "y", f"AllReal(x, 1, inf, {bound})", proof], split_cases(limit)]


def outline_positive_sum():
    """Induction on the upper limit, with the assumption at the new index."""
    partial, step = "Sum(i, 1, {}, a[i])".format, "Sum(i, 1, t + 1, a[i])"
    is_positive = make_have_step(
        "a[t + 1]", ">", split_cases(["instance", "All(i, 1, n, a[i] > 0)", "t + 1"])
    )
    rows = add_rows(f"-{step}", f"{step} - {partial('t')} - a[t + 1]", partial("t"), "a[t + 1]")
    induction = [
        "induct",
        "t",
        partial("t"),
        "0",
        "n",
        ">=",
        [],
        [is_positive, ["peel", step], rows],
    ]
    proof = assume_sign("All(i, 1, n, a[i] > 0)", ">", ["peel", partial("0")], induction, CASES)
    return [assume_sign("n", ">", proof)]


def outline_from_instance(condition, index, *ends):
    return [split_cases(["instance", f"All(i, 1, n, {condition})", index], *ends)]


def outline_weaker_quantifier():
    proof = outline_from_instance("a[i] > 1", "j")
    weaker = ["all", "j", "All(i, 1, n, a[i] > 0)", proof]
    return [assume_sign("n", ">", assume_sign("All(i, 1, n, a[i] > 1)", ">", weaker, CASES))]


def outline_maximum():
    bound = ["all", "j", "All(k, 1, n, x - k <= x)", [CASES]]
    return [
        bound,
        split_cases(cite_library_lemma("maximum-least", a="1", b="n", B="x", f="k -> x - k")),
    ]


def outline_closed_integral(low, high):
    integral = f"Integral(t, {low}, {high}, 1/t)"
    step = ["integrate", "s", integral, "log(s)", "==", [], [["holds"]]]
    return [assume_sign("x - 1", ">", step, CASES)]


def outline_false_quantifier():
    defined = ["all", "j", "All(i, 1, n, 1/i > 1 or not 1/i > 1)", [CASES]]
    return [assume_sign("n", ">", defined, *outline_from_instance("1/i > 1", "1"))]


ALL_POSITIVE = {"int": "n", "sequence": "a", "assume": ["n > 0", "all(i, 1, n, a[i] > 0)"]}
# The claim, the outline of its proof, and an admissible point.
PROVED = {
    "if": ({"real": "x", "show": "if(x > 0, log(x), 0) == if(x <= 0, 0, log(x))"}, [CASES], {}),
    "if with connectives": (
        {"real": "x", "show": "if(x != 0 and 1/x > 0 and not x > 1 or x == 0, x, 1) >= 0"},
        [CASES],
        {},
    ),
    "pi is positive": ({"show": "1/pi + sqrt(pi) > 0"}, [CASES], {}),
    "pi bounds": ({"show": "3.14 < pi < 22/7"}, [split_cases(cite_library_lemma("pi-bounds"))], {}),
    "library certificate": (
        {"int": "m", "assume": "m >= 1", "show": "harmonic(m) <= 1 + log(m)"},
        [split_cases(cite_library_lemma("harmonic-upper", n="m"))],
        {},
    ),
    "sum of a sequence": (
        ALL_POSITIVE | {"show": "sum(i, 1, n, a[i]) >= 0"},
        outline_positive_sum(),
        {"a": ["1/2"]},
    ),
    "instance": (
        ALL_POSITIVE | {"show": "a[n] > 0"},
        [assume_sign("n", ">", *outline_from_instance("a[i] > 0", "n"))],
        {"a": "i"},
    ),
    "quantifier in show": (
        ALL_POSITIVE
        | {"assume": ["n > 0", "all(i, 1, n, a[i] > 1)"], "show": "all(i, 1, n, a[i] > 0)"},
        outline_weaker_quantifier(),
        {"a": "k -> 1 + 1/k"},
    ),
    "false quantifier": (
        {"int": "n", "assume": "n > 0", "show": "not all(i, 1, n, 1/i > 1)"},
        outline_false_quantifier(),
        {},
    ),
    "guarded index": (
        {"real": "x", "sequence": "a", "assume": "x == floor(x)", "show": "a[x]^2 >= 0"},
        [CASES],
        {"a": ["1"]},
    ),
    "unrolled binders": (
        {"show": "maximum(k, 1, 3, k*(4 - k)) - minimum(k, 1, 3, k) == 3 and all(k, 1, 3, k > 0)"},
        [CASES],
        {},
    ),
    "maximum": (
        {"int": "n", "real": "x", "assume": "n >= 1", "show": "maximum(k, 1, n, x - k) <= x"},
        outline_maximum(),
        {},
    ),
    "integral": (
        {"real": "x", "assume": "x > 1", "show": "integral(t, 1, x, 1/t) == log(x)"},
        outline_closed_integral("1", "x"),
        {"x": "2"},
    ),
    "strictly positive integrals": (
        {"show": "integral(t, 0, 1, t) > 0 and integral(t, 0, 1, 1 - t) > 0"},
        [
            ["integrate", "s", "Integral(t, 0, 1, t)", "0", ">", [], [["holds"]]],
            ["integrate", "s", "Integral(t, 0, 1, 1 - t)", "0", ">", [], [["holds"]]],
            CASES,
        ],
        {},
    ),
    "instance at a real index": (
        {"real": "x", "assume": "x >= 0", "show": "exp(x) >= 1 + x"},
        [
            ["all", "y", "AllReal(t, 0, inf, exp(t) >= 1 + t)", [["exp", "y", 1], CASES]],
            assume_sign(
                "x", ">=", split_cases(["instance", "AllReal(t, 0, inf, exp(t) >= 1 + t)", "x"])
            ),
        ],
        {},
    ),
    "reversed integral": (
        {"real": "x", "assume": "x > 1", "show": "integral(t, x, 1, 1/t) == -log(x)"},
        outline_closed_integral("1", "x"),
        {"x": "2"},
    ),
    "improper integral": (
        {"show": "integral(t, 1, inf, t^-2) == 1"},
        outline_improper_integral(),
        {},
    ),
    "series": ({"show": "sum(k, 1, inf, 2^-k) == 1"}, outline_geometric_series(), {}),
    "divergent series": (
        {"real": "x", "assume": "x < 0 or sum(k, 1, inf, k^2 + 1) > 0", "show": "x < 0"},
        [
            ["all", "j", "All(k, 1, inf, abs(k^2 + 1) >= 1)", [CASES]],
            split_cases(
                cite_library_lemma("series-term-test", a="1", N="1", c="1", f="k -> k^2 + 1")
            ),
        ],
        {"x": "-1"},
    ),
    "binomial distribution": (
        {"real": "p", "random": {"X": "Binomial(2, p)"}, "assume": "0 < p < 1"}
        | {"show": "E(X) == 2*p and Pr(X >= 2) == p^2 and Var(X) == 2*p*(1 - p)"},
        [CASES],
        {"p": "1/2"},
    ),
    "probability under a binder": (
        {"int": "n", "random": {"X": "Binomial(2, 1/2)"}, "assume": "n >= 0"}
        | {"show": "sum(k, 0, n, Pr(X == k))^2 >= 0"},
        [CASES],
        {},
    ),
    "Poisson binomial distribution": (
        {"int": "n", "sequence": "a", "random": {"X": "PoissonBinomial(i, 1, n, a[i])"}}
        | {"assume": ["n >= 1", "all(i, 1, n, 0 <= a[i] <= 1)"], "show": "E(X)^2 >= 0"},
        [CASES],
        {"a": ["1/2"]},
    ),
}
# The claim, the verdict, and the witness.
WITNESSES = {
    "refuted by a list": (
        {"int": "n", "sequence": "a", "assume": "all(i, 1, n, a[i] >= 0)"}
        | {"show": "prod(i, 1, n, 1 - a[i]) >= 1 - sum(i, 1, n, a[i])"},
        "refuted",
        {"n": "3", "a": ["4", "4", "4"]},
    ),
    "refuted by a term": (
        {"int": "n", "sequence": ["a", "b"], "show": "all(i, 1, n, a[i] < b[floor(i/2)])"},
        "refuted",
        {"n": "2", "a": "1/i", "b": "k -> k"},
    ),
    "undefined at a list": (
        {"sequence": "a", "show": "log(a[2]) < 1"},
        "undefined",
        {"a": ["1", "-1/2"]},
    ),
    "undefined index": ({"sequence": "a", "show": "a[1/2] < 1"}, "undefined", {"a": "0"}),
    "undefined branch": ({"real": "x", "show": "if(x < 1, 1/x, 1) > 0"}, "undefined", {"x": "0"}),
    "empty maximum": ({"int": "n", "show": "maximum(k, 1, n, k) > 0"}, "undefined", {"n": "0"}),
    "invalid parameter": (
        {"real": "p", "random": {"X": "Binomial(2, p)"}, "show": "E(X) == 2*p"},
        "undefined",
        {"p": "2"},
    ),
}


def make_certificate(claim, verdict, point, proof=None):
    point = dict.fromkeys(claim.variables, "1") | point
    goal = make_point_claim(claim, parse_point(claim, point), verdict)
    certificate = {"format": 1, "verdict": verdict, "terms": {}, "proof": proof, "point": point}
    return certificate | {"point_proof": complete_proof(goal, [CASES])}


@cache
def build_example(name):
    """Return the claim called `name` and its certificate."""
    if name in WITNESSES:
        table, verdict, point = WITNESSES[name]
        claim = read_claim(table | {"id": name})
        return claim, make_certificate(claim, verdict, point)
    table, outline, point = PROVED[name]
    claim = read_claim(table | {"id": name})
    return claim, make_certificate(claim, "proved", point, complete_proof(claim, outline))
