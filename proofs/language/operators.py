"""The untrusted table of operators: what each back end does with each one.

It has a row for each primitive of `proofs.checker.signatures`. An operator with a definition needs
none: interpreters expand it, and printers show it as a call.
"""

from enum import IntEnum
from typing import NamedTuple

from proofs.checker.signatures import SIGNATURES


class Precedence(IntEnum):
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    SUM = 5
    PRODUCT = 6
    SIGN = 7
    POWER = 8
    ATOM = 9


class Operator(NamedTuple):
    # `Interpreter.visit_<method>` gives its meaning as a ball, an array, a series and in SMT-LIB.
    method: str
    # `Typesetter.layout_<layout>` arranges it for LaTeX and MathML, with `symbol` or its name.
    layout: str
    symbol: str = ""
    # How `printer` writes it as text.
    syntax: str = "call"
    precedence: Precedence = Precedence.ATOM
    # Its name in numpy, in flint's `arb`, in SMT-LIB and in sympy, where that back end needs one.
    numpy: str = ""
    flint: str = ""
    smt: str = ""
    sympy: str = ""
    # 1 for a maximum, -1 for a minimum.
    direction: int = 0
    # For an atom of the normal form: the operator that it equals wherever that one is defined.
    counterpart: str = ""
    # For an indicator of convergence: the operator that converges where it is 1.
    limit: str = ""


def _make_comparison(symbol: str, numpy: str, smt: str, sympy: str) -> Operator:
    return Operator(
        "comparison", "comparison", symbol, "infix", Precedence.COMPARISON, numpy, "", smt, sympy
    )


_P = Precedence
_OPAQUE = Operator("opaque", "function")

# fmt: off
OPERATORS = frozendict({
    "or": Operator("connective", "connective", "or", "infix", _P.OR, sympy="Or"),
    "and": Operator("connective", "connective", "and", "infix", _P.AND, sympy="And"),
    "not": Operator("not", "not", "not", "not", _P.NOT, sympy="Not"),
    "<": _make_comparison("<", "less", "<", "StrictLessThan"),
    "<=": _make_comparison("≤", "less_equal", "<=", "LessThan"),
    ">": _make_comparison(">", "greater", ">", "StrictGreaterThan"),
    ">=": _make_comparison("≥", "greater_equal", ">=", "GreaterThan"),
    "==": _make_comparison("=", "equal", "=", "Equality"),
    "!=": _make_comparison("≠", "not_equal", "distinct", "Unequality"),
    "+": Operator("add", "add", "+", "add", _P.SUM, sympy="Add"),
    "*": Operator("multiply", "multiply", "⋅", "multiply", _P.PRODUCT, sympy="Mul"),
    "/": Operator("divide", "divide", "/", "divide", _P.PRODUCT),
    "neg": Operator("negate", "negate", "−", "negate", _P.SIGN),
    "^": Operator("power", "power", "", "power", _P.POWER, sympy="Pow"),
    "e": Operator("constant", "constant", "e", "name", flint="const_e", sympy="Exp1"),
    "pi": Operator("constant", "constant", "π", "name", flint="pi", smt="ec.pi", sympy="Pi"),
    "sqrt": Operator("sqrt", "root"),
    "exp": Operator("exp", "function", sympy="exp"),
    "log": Operator("log", "logarithm", "ln", sympy="log"),
    "abs": Operator("abs", "fence", "||", sympy="Abs"),
    "floor": Operator("round", "fence", "⌊⌋", numpy="floor", flint="floor", smt="ec.floor",
                      sympy="floor"),
    "ceil": Operator("round", "fence", "⌈⌉", numpy="ceil", flint="ceil", smt="ec.ceil",
                     sympy="ceiling"),
    "max": Operator("extremum", "function", numpy="maximum", smt="ec.max", sympy="Max",
                    direction=1),
    "min": Operator("extremum", "function", numpy="minimum", smt="ec.min", sympy="Min",
                    direction=-1),
    "factorial": Operator("factorial", "postfix", "!", smt="ec.factorial", sympy="factorial"),
    "harmonic": Operator("harmonic", "subscript", "H", smt="ec.harmonic", sympy="harmonic"),
    "binomial": Operator("binomial", "binomial", smt="ec.binomial", sympy="binomial"),
    "if": Operator("if", "cases", sympy="Piecewise"),
    "at": Operator("element", "element", syntax="element", sympy="Indexed"),
    "sum": Operator("series", "series", "∑", numpy="add", smt="+", sympy="Sum"),
    "prod": Operator("series", "series", "∏", numpy="multiply", smt="*", sympy="Product"),
    "maximum": Operator("maximum", "range_extremum", "max", numpy="maximum", smt="ec.max"),
    "minimum": Operator("definition", "range_extremum", "min"),
    "integral": Operator("integral", "integral", "∫", sympy="Integral"),
    "all": Operator("all", "quantifier", "∀"),
    "poisson_binomial_mass": Operator("success_probability", "function"),
    # These have no value at a point, or none that can be computed.
    "inf": Operator("opaque", "constant", "∞", "name", sympy="Infinity"),
    "Pr": Operator("moment", "function", sympy="Probability"),
    "E": Operator("moment", "function", sympy="Expectation"),
    "Var": Operator("moment", "function", sympy="Variance"),
    "O": _OPAQUE,
    "o": _OPAQUE,
    "Omega": Operator("opaque", "function", "Ω"),
    "omega": Operator("opaque", "function", "ω"),
    "Theta": Operator("opaque", "function", "Θ"),
    "Binomial": _OPAQUE,
    "PoissonBinomial": _OPAQUE,
    "Geometric": _OPAQUE,
    "Poisson": _OPAQUE,
    "Hypergeometric": _OPAQUE,
    "~": Operator("opaque", "comparison", "∼", "infix", _P.COMPARISON),  # only in prose
    "eventually": Operator("opaque", "eventually"),
    "list": Operator("opaque", "list", syntax="list"),
    "lambda": Operator("opaque", "lambda", "↦", syntax="lambda"),
    "expected_time": Operator("opaque", "quantity", syntax="quantity"),
    "tail_probability": Operator("opaque", "quantity", syntax="quantity"),
    "state_probability": Operator("opaque", "quantity", syntax="quantity"),
    # Only certificates and library lemmas have these.
    "Hold": Operator("identity", "function"),
    "Sum": Operator("atom", "series", "∑", counterpart="sum"),
    "Prod": Operator("atom", "series", "∏", counterpart="prod"),
    "Maximum": Operator("atom", "range_extremum", "max", counterpart="maximum"),
    "Integral": Operator("atom", "integral", "∫", counterpart="integral"),
    "Successes": Operator("atom", "function", counterpart="poisson_binomial_mass"),
    "All": Operator("atom", "function", counterpart="all"),
    "AllReal": _OPAQUE,
    "all_real": _OPAQUE,
    "Summable": Operator("convergence", "function", counterpart="Summable", limit="sum"),
    "Integrable": Operator("convergence", "function", counterpart="Integrable", limit="integral"),
    "undefined": _OPAQUE,
})
# fmt: on

# Node(CALL, (name, *arguments)) is a claim file's definition, unexpanded. Only printers take it.
CALL = "call"
_CALL = Operator("", "macro", syntax="macro")


class UnknownOperatorError(LookupError):
    """A syntax tree has an operator that a back end cannot take. This is a bug, not bad input."""


def get_operator(name: str) -> Operator:
    if name in OPERATORS:
        return OPERATORS[name]
    if name == CALL:
        return _CALL
    if name in SIGNATURES and SIGNATURES[name].definition is not None:
        return Operator("definition", "function", sympy=name)
    raise UnknownOperatorError(f"the operator table has no `{name}`")
