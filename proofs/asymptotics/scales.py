"""Orders of growth, and the proof that a sum eventually has the sign of its leading term.

A scale is a product of powers of n, log(n), log(log(n)), ... and of exp(constant*scale) for scales
that tend to infinity. An expansion is a sum of terms constant*scale.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, Protocol

from proofs.asymptotics.derivation import (
    Derivation,
    NoProofError,
    SplitRequiredError,
    make_monomial,
)
from proofs.checker.normal_form import exp, is_natural, is_zero, log
from proofs.checker.polynomial import ONE, Atom, Poly, get_atoms, sum_polys, to_poly
from proofs.checker.signs import NONNEGATIVE, POSITIVE
from proofs.search.context import Row

_LARGEST_SHARE = Fraction(999, 1000)


class SignProver(Protocol):
    def prove(self, p: Poly, strict: bool = False) -> bool: ...
    def get_sign(self, p: Poly) -> int: ...
    def is_zero(self, p: Poly) -> bool: ...


class Term(NamedTuple):
    coefficient: Poly
    scale: Poly


class Scales:
    """Expansions in `variable`. `constants` proves the signs of their coefficients.

    `add_threshold(T)` must establish variable >= T.
    """

    def __init__(
        self,
        derivation: Derivation,
        variable: Atom,
        functions: Iterable[Atom],
        constants: SignProver,
        add_threshold: Callable[[Poly], None],
    ):
        self.derivation, self.variable, self.constants = derivation, variable, constants
        self.varying = frozenset((variable, *functions))
        self.add_threshold = add_threshold
        self._growths: dict[Poly, int] = {}

    def is_constant(self, p: Poly) -> bool:
        return self.varying.isdisjoint(get_atoms(p))

    def get_log_depth(self, x: Atom | None) -> int | None:
        """Return 0 for n, 1 for log(n), and so on. Return None for any other atom."""
        if x is None or x.kind != "log":
            return 0 if x == self.variable else None
        depth = self.get_log_depth(x.args[0].atom)
        return None if depth is None else depth + 1

    def is_expanded(self, x: Atom) -> bool:
        """Whether `x` may stand in an expansion."""
        if self.is_constant(x.poly) or self.get_log_depth(x) is not None:
            return True
        if x.kind != "exp" or not self.is_expansion(x.args[0]):
            return False
        return self.get_growth(self.list_terms(x.args[0])[0].scale) > 0

    def is_expansion(self, p: Poly) -> bool:
        return all(self.is_expanded(x) for monomial in p for x, _ in monomial)

    def list_terms(self, p: Poly) -> list[Term]:
        self.derivation.budget.spend(len(p))
        groups: dict[Poly, list[Poly]] = {}
        for monomial, c in p.items():
            scale = make_monomial(x for x in monomial if not self.is_constant(x[0].poly))
            constant = make_monomial(x for x in monomial if self.is_constant(x[0].poly))
            groups.setdefault(scale, []).append(constant * c)
        return [Term(sum_polys(parts), scale) for scale, parts in groups.items()]

    def compute_log(self, p: Poly) -> Poly:
        """Return the logarithm of a positive term, split over its factors where they allow it."""
        match list(p.items()):
            case [(monomial, c)] if c > 0 and all(self._is_positive(*x) for x in monomial):
                return log(to_poly(c)) + sum_polys(log(x.poly) * k for x, k in monomial)
        return log(p)

    def _is_positive(self, x: Atom, exponent: Fraction | int) -> bool:
        is_evident = not is_natural(exponent) or self.get_log_depth(x) is not None
        return is_evident or self.derivation.table.has_signs(x.poly, POSITIVE)

    def divide(self, numerator: Poly, positive: Poly) -> Poly:
        return numerator * exp(-self.compute_log(positive))

    def require_positive(self, scale: Poly) -> None:
        for x, _ in next(iter(scale)):
            if x.kind != "exp" and not self.derivation.table.has_signs(x.poly, POSITIVE):
                self._prove_log_at_least(x, ONE)

    def get_growth(self, scale: Poly) -> int:
        """Return 1 if `scale` tends to infinity, -1 if it tends to 0, and 0 if it equals 1."""
        if scale not in self._growths:
            factors = [(self.get_log_depth(x), k) for x, k in next(iter(scale))]
            if any(depth is None for depth, _ in factors):
                growth = self.get_leading_sign(self.normalize(self.compute_log(scale)))
            else:
                growth = (1 if min(factors)[1] > 0 else -1) if factors else 0
            self._growths[scale] = growth
        return self._growths[scale]

    def _dominates(self, a: Term, b: Term) -> bool:
        with suppress(SplitRequiredError):
            return self.get_growth(self.divide(a.scale, b.scale)) > 0
        return False

    def get_leading_term(self, p: Poly) -> Term:
        """`p` is a normalized expansion other than 0."""
        maximal: list[Term] = []
        for term in self.list_terms(p):
            if not any(self._dominates(other, term) for other in maximal):
                maximal = [*(x for x in maximal if not self._dominates(term, x)), term]
        if len(maximal) > 1:
            self.get_growth(self.divide(maximal[0].scale, maximal[1].scale))  # asks for a split
            raise NoProofError("two scales are not ordered")
        return maximal[0]

    def get_leading_sign(self, p: Poly) -> int:
        return self.constants.get_sign(self.get_leading_term(p).coefficient) if p else 0

    def is_zero(self, p: Poly) -> bool:
        if self.is_constant(p):
            return self.constants.is_zero(p)
        if is_zero(p):
            self.derivation.conclude_zero(p)
            return True
        return self.derivation.has_equations and self.is_expansion(p) and not self.normalize(p)

    def normalize(self, p: Poly) -> Poly:
        """Return an expansion, proved equal to `p`, with distinct scales and no zero term."""
        groups: dict[Poly, Poly] = {}
        rows: list[Row] = []
        for coefficient, scale in self.list_terms(p):
            if self.derivation.has_equations and scale != ONE:
                equal = next((x for x in (ONE, *groups) if self._prove_equal(scale, x)), scale)
                rows.append([scale - equal, coefficient])
                scale = equal
            groups[scale] = groups.get(scale, Poly()) + coefficient
        zero_terms = {scale: c for scale, c in groups.items() if self.constants.is_zero(c)}
        result = sum_polys(c * scale for scale, c in groups.items() if scale not in zero_terms)
        if result != p:
            self.derivation.conclude_zero(
                p - result, *rows, *([c, x] for x, c in zero_terms.items())
            )
        return result

    def _prove_equal(self, a: Poly, b: Poly) -> bool:
        if all(x.kind != "exp" for x, _ in next(iter(self.divide(a, b)))):
            return a == b
        logs = self.compute_log(a), self.compute_log(b)
        if is_equal := self.is_zero(logs[0] - logs[1]):
            self.derivation.apply_axiom("order", *logs)
        return is_equal

    def prove_positive(self, p: Poly) -> None:
        """Prove p > 0 for a normalized expansion with a positive leading coefficient.

        Each term that may be negative is outweighed by its own share of the leading term.
        """
        if self.derivation.table.has_signs(p, POSITIVE):
            return
        if self.get_leading_sign(p) <= 0:
            raise NoProofError("the leading coefficient is not positive")
        leading, rows, negative_terms = self.get_leading_term(p), list[Row](), []
        for term in self.list_terms(p):
            self.require_positive(term.scale)
            if term != leading and self.constants.prove(term.coefficient):
                rows.append(term)
            elif term != leading:
                negative_terms.append(term)
        share = Fraction(1, len(negative_terms) + 1)
        if len(negative_terms) == 1 and self._has_no_parameter(p):
            share = _LARGEST_SHARE  # a threshold may be exponential in 1/share
        unused_share = 1 - share * len(negative_terms)
        for coefficient, scale in negative_terms:
            ratio = self.divide(leading.scale, scale)
            bound = self.divide(-coefficient * (1 / share), leading.coefficient)
            if bound.number is None and self.constants.prove(-coefficient, True):
                inverse = self.divide(to_poly(1 / share), leading.coefficient)
                self.derivation.conclude(bound, [-coefficient, inverse])
            self.prove_at_least(ratio, bound)
            rows.append([ratio - bound, leading.coefficient * share, scale])
        self.derivation.conclude(p, [leading.coefficient * unused_share, leading.scale], *rows)

    def _has_no_parameter(self, p: Poly) -> bool:
        return all(x == self.variable for x in get_atoms(p) if x.kind in ("int", "real", "at"))

    def prove_at_least(self, scale: Poly, bound: Poly) -> None:
        """Prove scale >= bound, for a scale that tends to infinity and a constant."""
        derivation = self.derivation
        if derivation.table.has_signs(scale - bound, NONNEGATIVE):
            return
        self.require_positive(scale)
        factors = sorted(next(iter(scale)), key=lambda factor: -factor[1])
        is_logarithmic = all(self.get_log_depth(x) is not None for x, _ in factors)
        if is_logarithmic and scale.atom:
            self._prove_log_at_least(scale.atom, bound)
        elif not derivation.table.has_signs(bound, POSITIVE):
            larger, offset = bound * bound + 1, bound - Fraction(1, 2)
            derivation.conclude(larger, [bound, bound], [ONE])
            self.prove_at_least(scale, larger)
            rows = [scale - larger], [offset, offset], [to_poly(Fraction(3, 4))]
            derivation.conclude(scale - bound, *rows)
        elif is_logarithmic and [k for _, k in factors] == [1, -1]:
            self._prove_quotient_at_least(factors[0][0].poly, factors[1][0].poly, bound)
        else:
            logs = self.compute_log(scale), self.compute_log(bound)
            difference = logs[0] - logs[1]
            match self.list_terms(logs[0]):
                case [Term(coefficient, inner)] if self.constants.get_sign(coefficient) > 0:
                    inner_bound = self.divide(logs[1], coefficient)
                    self.prove_at_least(inner, inner_bound)
                    derivation.conclude(difference, [inner - inner_bound, coefficient])
                case _:
                    self.prove_positive(normalized := self.normalize(difference))
                    derivation.conclude(difference, [normalized], [difference - normalized])
            derivation.apply_axiom("order", *logs)
            derivation.conclude(scale - bound, [exp(logs[0]) - exp(logs[1])])

    def _prove_log_at_least(self, x: Atom, bound: Poly) -> None:
        if self.derivation.table.has_signs(x.poly - bound, NONNEGATIVE):
            return
        if x.kind != "log":
            self.add_threshold(bound)
            return
        self.require_positive(x.args[0])
        self.prove_at_least(x.args[0], exp(bound))
        self.derivation.apply_axiom("order", x.poly, bound)

    def _prove_quotient_at_least(self, x: Poly, y: Poly, bound: Poly) -> None:
        """Prove x/y >= bound > 0, where y is an iterated logarithm of x."""
        derivation, log_x, inverse = self.derivation, log(x), self.divide(ONE, y)
        goal = x * inverse - bound
        if log_x != y:
            self.prove_at_least(first := self.divide(x, log_x), bound)
            self.prove_at_least(second := log_x * inverse, ONE)
            derivation.conclude(goal, [first - bound, second], [second - 1, bound])
            return
        # The tangent of the logarithm at 2*bound.
        log_center = self.compute_log(bound) + log(to_poly(2))
        derivation.apply_axiom("exp", gap := y - log_center, 1)
        self.prove_at_least(x, threshold := bound * 2 * (log_center - 1))
        rows = [exp(gap) - 1 - gap, bound, inverse], [x - threshold, inverse * Fraction(1, 2)]
        derivation.conclude(goal, *rows)

    def truncate(self, p: Poly, side: int, term_count: int) -> Poly:
        """Return q with side*(p - q) >= 0, in which one term bounds all but the first ones."""
        rest = p
        with suppress(SplitRequiredError):
            if len(self.list_terms(p)) > term_count + 1:
                for _ in range(term_count + 1):
                    coefficient, scale = self.get_leading_term(rest)
                    rest -= coefficient * scale
                self.prove_positive(error := scale + rest * side)
                return p - error * side
        return p
