"""What a claim means: its value and its truth, at every point that fits a table of signs."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from math import factorial

from proofs.checker.definitions import expand_definition
from proofs.checker.errors import CertificateError
from proofs.checker.limits import (
    MAX_DIGITS,
    MAX_EXPANDED_POWER,
    MAX_UNROLLED,
    charge_work,
    count_digits,
)
from proofs.checker.normal_form import PI, apply_function, exp, is_integer, is_natural, log
from proofs.checker.polynomial import ONE, Atom, Poly, make_atom, multiply_polys, sum_polys, to_poly
from proofs.checker.signatures import COMPARISONS, SIGNATURES
from proofs.checker.signs import (
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    SIGNS,
    ZERO,
    SignTable,
    UnknownSignError,
)
from proofs.checker.syntax import BINDERS, INFINITY, Expr, Node, get_free_names, is_condition

INDEX = "#0"
LOG_INDEX, RECIPROCAL_INDEX = Node("log", (INDEX,)), Node("/", ("$0", INDEX))
# The unchosen branch of `given`. As a parameter it would make the binder's atom undefined.
UNDEFINED_TERM = Node("/", (Fraction(1), Fraction(0)))
_HALF = Fraction(1, 2)
# The atom that a claim's binder equals where it is defined.
ATOM_KINDS = frozendict(
    sum="Sum",
    prod="Prod",
    maximum="Maximum",
    integral="Integral",
    poisson_binomial_mass="Successes",
    all="All",
    all_real="AllReal",
)


class UndefinedError(CertificateError):
    """The term has no value at any point that fits the table."""


class UncheckedSeriesError(CertificateError):
    """The table does not say that every term of this sum or product is defined."""

    def __init__(self, series: Atom):
        super().__init__("a sum or product is not known to be defined")
        self.series = series


def bind_term_names(series: Atom, index: Poly) -> dict[str, Poly]:
    """The names under which `series.label` is the term at this index."""
    return {INDEX: index} | {f"${i}": x for i, x in enumerate(series.args[2:])}


def get_index_range(binder: Atom) -> tuple[Poly, Poly | None]:
    """Return the least and the greatest index of a binder atom. None stands for infinity."""
    low = ONE if binder.kind == "Successes" else binder.args[0]
    return low, None if binder.kind.endswith("Inf") else binder.args[1]


def abstract_term(term: Expr, indices: Mapping[Expr, str], parameters: list[Expr]) -> Expr:
    """Return `term` with $0, $1, ... for its index-free terms, which go to `parameters`."""
    if term in (INFINITY, UNDEFINED_TERM):
        return term
    if not is_condition(term) and not get_free_names(term) & indices.keys():
        parameters.append(term)
        return f"${len(parameters) - 1}"
    if not isinstance(term, Node):
        return indices[term]
    if (definition := expand_definition(term)) is not None:
        return abstract_term(definition, indices, parameters)
    if term.op == "at":
        return Node("at", (term.args[0], abstract_term(term.args[1], indices, parameters)))
    if term.op not in BINDERS:
        return Node(term.op, tuple(abstract_term(x, indices, parameters) for x in term.args))
    limits = [abstract_term(x, indices, parameters) for x in term.args[1:3]]
    inner = f"#{max(int(name[1:]) for name in indices.values()) + 1}"
    body = abstract_term(term.args[3], {**indices, term.args[0]: inner}, parameters)
    return Node(term.op, (inner, *limits, body))


class SymbolicEvaluator:
    """Each result holds wherever the table fits. A missing sign raises `UnknownSignError`."""

    def __init__(self, table: SignTable, names: Mapping[str, Poly]):
        self.table, self.names = table, names

    def evaluate_condition(self, formula: Expr) -> bool | None:
        """True, False, or None for undefined."""
        match formula:
            case Node("not", (inner,)):
                return {True: False, False: True, None: None}[self.evaluate_condition(inner)]
            case Node("undefined", (inner,)):
                return self.evaluate_condition(inner) is None
            case Node("and" | "or" as op, parts):
                return self._evaluate_connective(parts, decisive=op == "or")
            case Node("all" | "all_real" as op, (index, start, end, condition)):
                try:
                    return self._evaluate_quantifier(op, index, start, end, condition)
                except UndefinedError:
                    return None
            case Node(op, (left, right)) if op in COMPARISONS:
                try:
                    difference = self.evaluate_term(left) - self.evaluate_term(right)
                except UndefinedError:
                    return None
                return self.table.decide_sign(difference, SIGNS[op], comparison=True)
        raise CertificateError("not a condition that the checker evaluates")

    def _evaluate_connective(self, parts: tuple[Expr, ...], decisive: bool) -> bool | None:
        result: bool | None = not decisive
        errors = []
        for part in parts:
            try:
                truth = self.evaluate_condition(part)
            except (UnknownSignError, UncheckedSeriesError) as error:
                errors.append(error)
                continue
            if truth is decisive:
                return decisive
            result = None if truth is None else result
        if errors:
            raise errors[0]
        return result

    def evaluate_term(self, expr: Expr) -> Poly:
        if not isinstance(expr, Node):
            return self.names[expr] if isinstance(expr, str) else to_poly(expr)
        op, args = expr
        charge_work(len(args))
        match op:
            case "+":
                return sum_polys(map(self.evaluate_term, args))
            case "*":
                return multiply_polys(map(self.evaluate_term, args))
            case "neg":
                return -self.evaluate_term(args[0])
            case "/":
                return self._evaluate_quotient(self.evaluate_term(args[0]), args[1])
            case "^" | "sqrt":
                return self._evaluate_power(
                    args[0], self.evaluate_term(args[1]) if op == "^" else to_poly(_HALF)
                )
            case "e":
                return exp(ONE)
            case "pi":
                return PI.poly
            case "if":
                return self.evaluate_term(args[1 if self._decide_condition(args[0]) else 2])
            case "at":
                return apply_function("at", (self.evaluate_term(args[1]),), args[0])
            case "log":
                return self._evaluate_logarithm(*args)
            case "exp" | "floor" | "ceil" | "Hold":
                return apply_function(op, (self.evaluate_term(args[0]),))
            case "abs":
                return self._select_maximum([x := self.evaluate_term(args[0]), -x])
            case "max":
                return self._select_maximum([self.evaluate_term(x) for x in args])
            case "min":
                return -self._select_maximum([-self.evaluate_term(x) for x in args])
            case "factorial":
                return exp(_compute_log_factorial(self._evaluate_natural(args[0])))
            case "binomial":
                return self._compute_binomial(
                    self._evaluate_natural(args[0]), self._to_integer(self.evaluate_term(args[1]))
                )
            case "harmonic":
                return self._compute_harmonic(self._evaluate_natural(args[0]))
        if op in SIGNATURES and (definition := expand_definition(expr)) is not None:
            return self.evaluate_term(definition)
        if op in BINDERS and not is_condition(expr):
            return self._evaluate_binder(op, *args)
        raise CertificateError(f"the checker cannot evaluate `{op}`")

    def _decide_condition(self, condition: Expr) -> bool:
        truth = self.evaluate_condition(condition)
        _require_defined(truth is not None)
        return bool(truth)

    def evaluate_polar(self, expr: Expr) -> tuple[int, Poly]:
        """Return the sign of `expr` and the logarithm of its absolute value, factor by factor."""
        match expr:
            case Node("*" | "/" as op, factors):
                sign, log_size = self.evaluate_polar(factors[0])
                for other, other_log_size in map(self.evaluate_polar, factors[1:]):
                    _require_defined(other or op == "*")
                    sign, log_size = (
                        sign * other,
                        log_size + (other_log_size if op == "*" else -other_log_size),
                    )
                return sign, log_size
            case Node("^", (base, Fraction() as k)) if is_natural(k):
                sign, log_size = self.evaluate_polar(base)
                return sign**k.numerator, log_size * k
            case Node(op) if op in SIGNATURES and (body := expand_definition(expr)) is not None:
                return self.evaluate_polar(body)
        return self._to_polar(self.evaluate_term(expr))

    def _to_polar(self, p: Poly) -> tuple[int, Poly]:
        if self.table.decide_sign(p, POSITIVE):
            return 1, log(p)
        return (0, Poly()) if self.table.decide_sign(p, ZERO) else (-1, log(-p))

    def _evaluate_quotient(self, numerator: Poly, denominator: Expr) -> Poly:
        if isinstance(denominator, Fraction) and denominator:
            return numerator * (1 / denominator)
        return _divide_by_polar(numerator, *self.evaluate_polar(denominator))

    def _evaluate_logarithm(self, argument: Expr, base: Expr | None = None) -> Poly:
        sign, log_size = self.evaluate_polar(argument)
        _require_defined(sign > 0)
        if base is None:
            return log_size
        return _divide_by_polar(log_size, *self._to_polar(self._evaluate_logarithm(base)))

    def _evaluate_power(self, base: Expr, exponent: Poly) -> Poly:
        if (k := exponent.number) is not None and is_natural(k):
            return _raise_to_natural(self.evaluate_term(base), k.numerator)
        sign, log_size = self.evaluate_polar(base)
        if sign > 0:
            return exp(exponent * log_size)
        if sign < 0:
            integer = self._to_integer(exponent)
            return exp(integer * log_size) * (
                1 - 2 * integer + 4 * apply_function("floor", (integer * _HALF,))
            )
        if self.table.decide_sign(exponent, POSITIVE):
            return Poly()
        _require_defined(self.table.decide_sign(exponent, ZERO))
        return ONE

    def _select_maximum(self, values: Iterable[Poly]) -> Poly:
        best, *others = values
        for other in others:
            difference = best - other
            if self.table.has_signs(difference, NONPOSITIVE) or not self.table.decide_sign(
                difference, NONNEGATIVE
            ):
                best = other
        return best

    def _to_integer(self, p: Poly) -> Poly:
        rounded = apply_function("floor", (p,))
        _require_defined(is_integer(p) or self.table.decide_sign(p - rounded, ZERO))
        return rounded

    def _evaluate_natural(self, expr: Expr) -> Poly:
        n = self._to_integer(self.evaluate_term(expr))
        _require_defined(self.table.decide_sign(n, NONNEGATIVE))
        return n

    def _compute_binomial(self, n: Poly, k: Poly) -> Poly:
        if self.table.decide_sign(k, NONNEGATIVE) and self.table.decide_sign(n - k, NONNEGATIVE):
            return exp(
                _compute_log_factorial(n)
                - _compute_log_factorial(k)
                - _compute_log_factorial(n - k)
            )
        return Poly()

    def _compute_harmonic(self, n: Poly) -> Poly:
        if n.number is not None and n.number <= MAX_UNROLLED:
            charge_work(2 * int(n.number))
            return to_poly(sum(Fraction(1, k + 1) for k in range(int(n.number))))
        return apply_function("Sum", (ONE, n, ONE), RECIPROCAL_INDEX)

    def _evaluate_limits(self, op: str, start: Expr, end: Expr) -> tuple[Poly, Poly | None]:
        """Return both limits of a binder. The upper one is None for `inf`."""

        def evaluate_limit(limit: Expr) -> Poly:
            value = self.evaluate_term(limit)
            return self._to_integer(value) if SIGNATURES[op].binder == "integer" else value

        return evaluate_limit(start), None if end == INFINITY else evaluate_limit(end)

    def _unroll_range(
        self, index: Expr, low: Poly, high: Poly
    ) -> Iterator[SymbolicEvaluator] | None:
        """Return an evaluator for each index of the range, if it has a small constant length."""
        if (span := (high - low).number) is None or span >= MAX_UNROLLED:
            return None
        charge_work(int(span))
        scopes = ({**self.names, str(index): low + i} for i in range(int(span) + 1))
        return (SymbolicEvaluator(self.table, names) for names in scopes)

    def _make_binder_atom(
        self, kind: str, index: Expr, low: Poly, high: Poly | None, body: Expr
    ) -> Atom:
        parameters: list[Expr] = []
        label = abstract_term(body, {index: INDEX}, parameters)
        try:
            args = (low, high or Poly(), *map(self.evaluate_term, parameters))
        except UndefinedError:  # perhaps only inside an empty sum, or a branch that is not chosen
            raise CertificateError("a part of a sum's term is undefined") from None
        return make_atom(kind + "Inf" * (high is None), args, label)

    def _evaluate_binder(self, op: str, index: Expr, start: Expr, end: Expr, term: Expr) -> Poly:
        low, high = self._evaluate_limits(op, start, end)
        if op not in ATOM_KINDS:
            return self._make_binder_atom(op, index, low, high, term).poly
        orientation = 1
        if high is not None and op != "poisson_binomial_mass":
            is_ordered = self.table.decide_sign(high - low, NONNEGATIVE)
            if op == "integral":
                low, high, orientation = (low, high, 1) if is_ordered else (high, low, -1)
            elif not is_ordered:
                _require_defined(op != "maximum")
                return to_poly(int(op == "prod"))
            elif evaluators := self._unroll_range(index, low, high):
                combine = {"sum": sum_polys, "prod": multiply_polys}.get(op, self._select_maximum)
                return combine([evaluator.evaluate_term(term) for evaluator in evaluators])
        atom = self._make_binder_atom(ATOM_KINDS[op], index, low, high, term)
        if not self.table.is_defined(atom):
            raise UncheckedSeriesError(atom)
        if op == "integral" or high is None:
            kind = "Integrable" if op == "integral" else "Summable"
            indicator = self._make_binder_atom(kind, index, low, high, term)
            _require_defined(self.table.decide_sign(indicator.poly, POSITIVE))
        return atom.poly * orientation

    def _evaluate_quantifier(
        self, op: str, index: Expr, start: Expr, end: Expr, condition: Expr
    ) -> bool:
        low, high = self._evaluate_limits(op, start, end)
        if high is not None and not self.table.decide_sign(high - low, NONNEGATIVE):
            return True
        if op == "all" and high is not None and (each := self._unroll_range(index, low, high)):
            truths = [evaluator._decide_condition(condition) for evaluator in each]
            return all(truths)

        def holds_everywhere(body: Expr) -> bool:
            indicator = self._make_binder_atom(ATOM_KINDS[op], index, low, high, body)
            return self.table.decide_sign(indicator.poly, POSITIVE)

        if holds_everywhere(condition):
            return True
        _require_defined(holds_everywhere(Node("or", (condition, Node("not", (condition,))))))
        return False


def _require_defined(condition: object) -> None:
    if not condition:
        raise UndefinedError("a term is undefined")


def _divide_by_polar(numerator: Poly, sign: int, log_size: Poly) -> Poly:
    _require_defined(sign)
    return numerator * (exp(-log_size) * sign)


def _raise_to_natural(base: Poly, k: int) -> Poly:
    """A high power of a sum, or one with too many digits, is not multiplied out."""
    length = k * Fraction(max(map(count_digits, base.values()), default=0))
    if length > MAX_DIGITS or (len(base) > 1 and k > MAX_EXPANDED_POWER):
        return Poly({((make_atom("Hold", (base,)), k),): 1})
    return base**k


def _compute_log_factorial(n: Poly) -> Poly:
    if n.number is not None and n.number <= MAX_UNROLLED:
        charge_work(int(n.number) // 10)
        return log(to_poly(factorial(int(n.number))))
    return apply_function("Sum", (ONE, n), LOG_INDEX)
