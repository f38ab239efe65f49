"""The operator table: the name, arity, binder, domain and definition of every operator.

A derived function needs only an entry with a `definition`. The checker, each back end and the Coq
export replace it by that definition; see `proofs.checker.definitions`.
"""

import re
from collections import ChainMap
from typing import Literal, NamedTuple

type Binder = Literal["integer", "real"]


class Signature(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    min_arity: int
    max_arity: int | None  # None: the last parameter repeats
    binder: Binder | None = None  # the type of the index in (index, low, high, body)
    allows_infinity: bool = False  # whether `high` may be Node("inf")
    is_condition: bool = False  # the type of the result
    domain: str = ""  # where it is defined, given that its arguments are; for messages
    definition: str | None = None  # claim text in the parameters

    def is_condition_parameter(self, position: int) -> bool:
        return self.parameters[min(position, len(self.parameters) - 1)].startswith("condition")


def make_signature(
    head: str,
    *,
    binder: Binder | None = None,
    allows_infinity: bool = False,
    is_condition: bool = False,
    domain: str = "",
    definition: str | None = None,
) -> Signature:
    """Read a head such as `log(x, base?)` or `max(a, b, ...)`. A constant has no parameter.

    A parameter is a number, unless its name starts with `condition`.

    >>> make_signature("log1p(x)", domain="x > -1", definition="log(1 + x)")[:4]
    ('log1p', ('x',), 1, 1)
    """
    name, _, listed = head.partition("(")
    parameters = tuple(re.findall(r"\w+", listed))
    arity = len(parameters) - listed.count("?"), None if "..." in listed else len(parameters)
    return Signature(
        name, parameters, *arity, binder, allows_infinity, is_condition, domain, definition
    )


def make_table(*signatures: Signature) -> dict[str, Signature]:
    return {signature.name: signature for signature in signatures}


COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
CONNECTIVES = ("and", "or", "not")
_INTEGER_RANGE = "a and b are integers, and the last argument is defined at each index in a..b"
_NONEMPTY_RANGE = f"a <= b, {_INTEGER_RANGE}"

# Operators with a syntax of their own.
OPERATORS = make_table(
    make_signature("+(a, b, ...)"),
    make_signature("*(a, b, ...)"),
    make_signature("neg(x)"),
    make_signature("/(x, y)", domain="y != 0"),
    make_signature("^(x, y)", domain="x > 0, or x = 0 and y >= 0, or x < 0 and y is an integer"),
    *(make_signature(f"{name}(a, b)", is_condition=True) for name in COMPARISONS),
    make_signature("and(condition_a, condition_b, ...)", is_condition=True),
    make_signature("or(condition_a, condition_b, ...)", is_condition=True),
    make_signature("not(condition)", is_condition=True),
    make_signature("at(sequence, index)"),  # sequence[index]
    make_signature("inf"),  # only as the upper limit of a binder
)

# The constants and functions of every claim.
FUNCTIONS = make_table(
    make_signature("e"),
    make_signature("pi"),
    make_signature("abs(x)"),
    make_signature("ceil(x)"),
    make_signature("floor(x)"),
    make_signature("exp(x)"),
    make_signature("min(a, b, ...)"),
    make_signature("max(a, b, ...)"),
    make_signature("sqrt(x)", domain="x >= 0"),
    make_signature("log(x, base?)", domain="x > 0, base > 0 and base != 1"),
    make_signature("factorial(n)", domain="n is an integer and n >= 0"),
    make_signature("harmonic(n)", domain="n is an integer and n >= 0"),
    make_signature("binomial(n, k)", domain="n and k are integers and n >= 0"),
    make_signature("if(condition, a, b)", domain="the condition and the chosen branch are defined"),
    make_signature(
        "sum(k, a, b, term)", binder="integer", allows_infinity=True, domain=_INTEGER_RANGE
    ),
    make_signature("prod(k, a, b, term)", binder="integer", domain=_INTEGER_RANGE),
    make_signature("maximum(k, a, b, term)", binder="integer", domain=_NONEMPTY_RANGE),
    make_signature(
        "minimum(k, a, b, term)",
        binder="integer",
        domain=_NONEMPTY_RANGE,
        definition="-maximum(k, a, b, -term)",
    ),
    make_signature(
        "integral(x, a, b, term)",
        binder="real",
        allows_infinity=True,
        domain="the term is continuous between a and b, and the integral converges",
    ),
    make_signature(
        "all(i, a, b, condition)",
        binder="integer",
        allows_infinity=True,
        is_condition=True,
        domain=_INTEGER_RANGE,
    ),
)

# A file may declare or define the name of any other function, and then keeps its own meaning.
RESERVED_FUNCTIONS = frozenset(
    {"e", "abs", "ceil", "floor", "exp", "min", "max", "sqrt", "log"}
    | {"factorial", "harmonic", "binomial", "sum", "prod"}
)

# What reading a claim adds to its text: guards, and the probability mass functions at k.
GENERATED_FUNCTIONS = make_table(
    make_signature(
        "given(condition, x)", domain="the condition is true", definition="if(condition, x, 1/0)"
    ),
    make_signature("integer(x)", domain="x is an integer", definition="given(x == floor(x), x)"),
    make_signature("binomial_mass(k, n, p)", definition="binomial(n, k)*p^k*(1 - p)^(n - k)"),
    make_signature("geometric_mass(k, p)", definition="p*(1 - p)^(k - 1)"),
    make_signature("poisson_mass(k, c)", definition="exp(-c)*c^k/factorial(k)"),
    make_signature(
        "hypergeometric_mass(k, N, K, n)",
        definition="binomial(K, k)*binomial(N - K, n - k)/binomial(N, n)",
    ),
    # The probability of k successes in the trials i = 1..n. Here the index starts at 1, not at k.
    make_signature(
        "poisson_binomial_mass(i, k, n, p)",
        binder="integer",
        domain="k and n are integers, and p is defined at each index in 1..n",
    ),
)

# Only in a claim with `random`. `proofs.checker.distributions` replaces them by sums.
RANDOM_FUNCTIONS = make_table(
    make_signature("Pr(condition)"), make_signature("E(term)"), make_signature("Var(term)")
)

# Only as the value of a key of `random`.
DISTRIBUTIONS = make_table(
    make_signature("Binomial(n, p)"),
    make_signature("PoissonBinomial(i, a, b, p)", binder="integer"),
    make_signature("Geometric(p)"),
    make_signature("Poisson(c)"),
    make_signature("Hypergeometric(N, K, n)"),
)

# Only in a claim with `eventually`.
ASYMPTOTIC_FUNCTIONS = make_table(
    *(make_signature(f"{name}(g)") for name in ("O", "o", "Omega", "omega", "Theta"))
)

# Only in certificates and library lemmas. Each capitalised function is an atom of the normal form,
# and has a value whether or not its last argument is defined; docs/trust.md gives their meanings.
ATOM_FUNCTIONS = make_table(
    make_signature("Hold(x)"),
    make_signature("Sum(k, a, b, term)", binder="integer", allows_infinity=True),
    make_signature("Summable(k, a, b, term)", binder="integer", allows_infinity=True),
    make_signature("Prod(k, a, b, term)", binder="integer"),
    make_signature("Maximum(k, a, b, term)", binder="integer"),
    make_signature("Integral(x, a, b, term)", binder="real", allows_infinity=True),
    make_signature("Integrable(x, a, b, term)", binder="real", allows_infinity=True),
    make_signature("Successes(i, k, n, p)", binder="integer"),
    make_signature("All(i, a, b, condition)", binder="integer", allows_infinity=True),
    make_signature("AllReal(x, a, b, condition)", binder="real", allows_infinity=True),
    make_signature(
        "all_real(x, a, b, condition)", binder="real", allows_infinity=True, is_condition=True
    ),
)

# No text has these.
INTERNAL_OPERATORS = make_table(
    make_signature("undefined(condition)", is_condition=True),
    make_signature("eventually(variable, condition)", is_condition=True),
    make_signature("lambda(index, term)"),  # the value of a sequence
    make_signature("list(first, ...)"),  # a sequence from index 1, and 0 elsewhere
)

CERTIFICATE_FUNCTIONS = ChainMap(FUNCTIONS, GENERATED_FUNCTIONS, ATOM_FUNCTIONS)
SIGNATURES = ChainMap(
    OPERATORS,
    *CERTIFICATE_FUNCTIONS.maps,
    RANDOM_FUNCTIONS,
    DISTRIBUTIONS,
    ASYMPTOTIC_FUNCTIONS,
    INTERNAL_OPERATORS,
)
