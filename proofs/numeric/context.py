"""The state of a rigorous evaluation: the point, the precision and the steps that remain."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction

from flint import fmpq, fmpz

from proofs.checker.syntax import Expr, Node, substitute
from proofs.language.interpreter import Interpreter
from proofs.numeric.numbers import Number, PrecisionError, UndefinedTermError

type Point = Mapping[str, Expr]

MAX_STEPS = 1_000_000
ACCEPTED_SIGNS = frozendict(
    {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
)


def make_difference(a: Expr, b: Expr) -> Node:
    return Node("+", (a, Node("neg", (b,))))


class EvaluationContext(Interpreter[Number, bool | None]):
    """What the algorithms for sums, products and integrals need of an `Evaluator`."""

    def __init__(self, point: Point, bits: int, max_steps: int):
        self.point, self.bits = dict(point), bits
        self.exact_bits = 128 * bits
        self.series_effort = bits  # scales the terms added one by one, and the blocks beyond that
        self.steps, self.max_steps = 0, max_steps
        self.known: dict[str, Number] = {}

    @abstractmethod
    def evaluate_integer(self, expr: Expr, parent: Expr) -> fmpz:
        """Return the value as an integer. If it is not one, the term `parent` is undefined."""

    @abstractmethod
    def determine_sign(self, expr: Expr, x: Number) -> int:
        """Return the sign of the expression, whose value is x."""

    def get_sequence(self, sequence: Expr) -> Node:
        """Return the `list` or `lambda` that a sequence's name stands for."""
        value = self.point[sequence] if isinstance(sequence, str) else sequence
        if not isinstance(value, Node) or value.op not in ("list", "lambda"):
            raise ValueError(f"the value of {sequence} must be a list or a term in the index")
        return value

    def charge_steps(self, step_count: int) -> None:
        self.steps += step_count
        self.require_steps(0)

    def require_steps(self, step_count: int) -> None:
        """Raise `PrecisionError` at once unless `step_count` more steps are allowed."""
        if self.steps + step_count > self.max_steps:
            raise PrecisionError("there are too many terms")

    @contextmanager
    def bind_name(self, name: str, expr: Expr, value: Number) -> Iterator[None]:
        """Give `name` the value of `expr`, which is `value`."""
        outer = self.point, self.known
        self.point = self.point | {name: substitute(expr, self.point)}
        self.known = self.known | {name: value}
        try:
            yield
        finally:
            self.point, self.known = outer

    @contextmanager
    def bind_index[T](
        self, index: str, evaluate: Callable[[Expr], T], body: Expr
    ) -> Iterator[Callable[[int], T]]:
        """Yield a function that evaluates `body` at a value of the index."""

        def evaluate_at(k: int) -> T:
            self.charge_steps(1)
            self.point[index], self.known[index] = Fraction(k), fmpq(k)
            try:
                return evaluate(body)
            except UndefinedTermError as error:
                raise UndefinedTermError(substitute(error.term, {index: Fraction(k)})) from None

        with self.bind_name(index, Fraction(0), fmpq(0)):
            yield evaluate_at
