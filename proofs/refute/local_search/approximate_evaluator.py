"""Fast, non-rigorous evaluation at a point, with a work counter."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce

from flint import arb, ctx, fmpq

from proofs.checker.syntax import Expr, Node
from proofs.language.interpreter import get_definition
from proofs.language.operators import get_operator
from proofs.numeric.evaluator import Evaluator
from proofs.numeric.numbers import Number, PrecisionError, UndefinedTermError, to_fmpq

# A coordinate is a ball where it stands for an irrational root.
type Coordinates = Mapping[str, Number]

STEPS_PER_UNIT = 110
_STEPS_PER_CALL = 8
_MAX_TRIPLED_BITS = 1000
_BASE_STEPS, _MAX_STEPS = 1000, 200_000
_LONG_SERIES_SHARE = 0.5


class ApproximateEvaluator(Evaluator):
    """A heuristic evaluator: it treats a ball that contains 0 as 0."""

    def __init__(self, constant_bits: int, size: int):
        super().__init__({}, 128)
        self.constant_bits = constant_bits
        self.base_steps = _BASE_STEPS + size
        self.limits_long_sums = True  # to `_LONG_SERIES_SHARE` of the work
        self._long_sum_work = 100.0
        self.precision_factor = 1
        self._compiled: dict[int, tuple[Callable[[], Number], int, Expr]] = {}
        self.work = 0.0

    def is_exact_zero(self, expr: Expr) -> bool:
        return True

    def evaluate_term(self, expr: Expr) -> Number:
        """Plain arithmetic runs as closures, which is about twice as fast as walking the tree."""
        if (entry := self._compiled.get(id(expr))) is None:
            entry = self._compiled[id(expr)] = (*self._compile(expr), expr)
        self.steps += entry[1]
        return entry[0]()

    def _compile(self, expr: Expr) -> tuple[Callable[[], Number], int]:
        """A closure that evaluates `expr`, and the number of steps that it does not count."""
        if isinstance(expr, str):
            return lambda: self.known[expr], 0
        if not isinstance(expr, Node):
            number = to_fmpq(expr)
            return lambda: number, 0
        if get_operator(expr.op).method == "definition":
            return self._compile(get_definition(expr))
        if expr.op not in ("+", "*", "neg", "^"):
            return partial(Evaluator.evaluate_term, self, expr), 3
        parts, counts = zip(*map(self._compile, expr.args), strict=True)
        first, last = parts[0], parts[-1]

        def evaluate_power() -> Number:
            x, k = first(), last()
            if type(x) is fmpq and type(k) is fmpq and k.q == 1 and 0 < k.p * x.height_bits() < 512:
                return x**k.p
            self.steps += 4
            return self.compute_power(expr, expr.args[0], expr.args[1], x, k)

        function = evaluate_power if expr.op == "^" else lambda: -first()
        if expr.op in ("+", "*"):
            function = reduce(_compose_sum if expr.op == "+" else _compose_product, parts)
        return function, sum(counts) + (2 if expr.op == "^" else 1)

    def set_precision(self, coordinates: Coordinates, names: Sequence[str]) -> None:
        """Set the working precision from the bit length of the coordinates in `names`."""
        height = self.constant_bits
        for name in names:
            if isinstance(x := coordinates[name], fmpq) and x.height_bits() > height:
                height = x.height_bits()
        self.bits = ctx.prec = self.precision_factor * (
            128 + height + 2 * min(height, _MAX_TRIPLED_BITS)
        )
        self.exact_bits, self.series_effort = 4 * self.bits, 24 * self.precision_factor

    def evaluate_terms(self, exprs: Sequence[Expr], coordinates: Coordinates) -> list[Number]:
        """Raises `UndefinedTermError` or `PrecisionError`."""
        allows_long_sum = (
            not self.limits_long_sums or self._long_sum_work < _LONG_SERIES_SHARE * self.work
        )
        self.known, self.steps, initial_work = dict(coordinates), 0, self.work
        self.max_steps = self.base_steps + allows_long_sum * int(_MAX_STEPS / self._step_cost)
        try:
            return [self.evaluate_term(x) for x in exprs]
        finally:
            self.add_work(self.steps + _STEPS_PER_CALL)
            if self.steps > 2 * self.base_steps:
                self._long_sum_work += self.work - initial_work

    def estimate_term(self, expr: Expr, coordinates: Coordinates) -> Number | None:
        try:
            (x,) = self.evaluate_terms((expr,), coordinates)
        except UndefinedTermError, PrecisionError:
            return None
        return None if isinstance(x, arb) and not x.is_finite() else x

    def add_work(self, steps: float) -> None:
        self.work += steps * self._step_cost / STEPS_PER_UNIT

    @property
    def _step_cost(self) -> float:
        return 1 + float((self.bits / 1000) ** 1.5)


def _compose_sum(f: Callable[[], Number], g: Callable[[], Number]) -> Callable[[], Number]:
    return lambda: f() + g()


def _compose_product(f: Callable[[], Number], g: Callable[[], Number]) -> Callable[[], Number]:
    return lambda: f() * g()
