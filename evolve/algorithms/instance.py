"""A model at given parameter values, validated. The exact chain and the simulator share it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from flint import ctx, fmpq

from evolve.algorithms.comparison import ExactEvaluator
from evolve.markov import SizeLimitError
from proofs.checker.errors import InputError
from proofs.checker.models import Model
from proofs.checker.syntax import Expr, Node
from proofs.language.printer import format_expr
from proofs.numeric import evaluate
from proofs.numeric.assignments import read_point
from proofs.numeric.evaluator import Evaluator
from proofs.numeric.numbers import Number, PrecisionError, UndefinedTermError
from proofs.numeric.precision import working_precision

# The values of the state variables, in the order of `Model.state_variables`.
type State = tuple[int, ...]

MAX_LENGTH = 10**12
MAX_OFFSPRING = 10**12
_BITS = 128
_MAX_VALUE_LENGTH = 40


@dataclass(frozen=True)
class Instance:
    """`source` names the model's file in messages.

    If `is_error_inclusive`, an estimate may be off by `error` itself, and not only by less.
    """

    model: Model
    parameters: Mapping[str, Expr]
    source: str = ""
    is_error_inclusive: bool = False

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        key = "prefix" if self.model.is_prefix else "blocks"
        return tuple(self._evaluate_count(key, block.size, 0) for block in self.model.blocks)

    @property
    def length(self) -> int:
        return sum(self.sizes)

    @cached_property
    def offspring(self) -> int:
        return self._evaluate_count("offspring", self.model.offspring, 1)

    @cached_property
    def samples(self) -> int | None:
        samples = self.model.samples
        return None if samples is None else self._evaluate_count("samples", samples, 1)

    @cached_property
    def has_adversary(self) -> bool:
        is_positive = Node(">", (self.model.error, Fraction(0)))
        return self.model.samples is None and self.holds(is_positive, key="error")

    def evaluate(self, term: Expr, state: State = (), key: str = "") -> Number:
        """Return a rational, or a ball at the working precision."""
        return next(self.evaluate_each(term, [state], key))

    def evaluate_each(self, term: Expr, states: Iterable[State], key: str = "") -> Iterator[Number]:
        return self._query_each(lambda evaluator: evaluator.evaluate_term(term), states, key)

    def holds(self, condition: Expr, state: State = (), key: str = "") -> bool:
        """Decide a condition exactly."""
        return self.decide_each(condition, [state], key)[0]

    def decide_each(self, condition: Expr, states: Iterable[State], key: str = "") -> list[bool]:
        def decide(evaluator: Evaluator) -> bool:
            if (truth := evaluator.evaluate_condition(condition)) is None:
                raise UndefinedTermError(condition)
            return truth

        with working_precision(_BITS):
            return list(self._query_each(decide, states, key))

    def is_feasible(self, state: State) -> bool:
        is_in_range = all(0 <= x <= size for x, size in zip(state, self.sizes, strict=True))
        return is_in_range and self.holds(self.model.feasible, state, "feasible")

    def is_goal(self, state: State) -> bool:
        return self.holds(self.model.goal, state, "goal")

    def get_point(self, state: State = ()) -> dict[str, Expr]:
        counts = zip(self.model.state_variables, map(Fraction, state), strict=False)
        return {**self.parameters, **dict(counts)}

    def format_point(self, state: State = ()) -> str:
        texts = {name: format_expr(value) for name, value in self.get_point(state).items()}
        return ", ".join(
            f"{name} = {text[:_MAX_VALUE_LENGTH]}{'...' * (len(text) > _MAX_VALUE_LENGTH)}"
            for name, text in texts.items()
        )

    def format_error(self, key: str, message: str, state: State = ()) -> str:
        """Prefix a message with the file, the model, the key and the point."""
        point = self.format_point(state)
        location = " ".join(filter(None, (key and f"`{key}`", point and f"at {point}")))
        parts = (self.source, f'model "{self.model.name}"', location, message)
        return ": ".join(filter(None, parts))

    def _query_each[T](
        self, query: Callable[[Evaluator], T], states: Iterable[State], key: str
    ) -> Iterator[T]:
        evaluator, names = ExactEvaluator(self.parameters, ctx.prec), self.model.state_variables
        for state in states:
            evaluator.steps = 0
            for name, count in zip(names, state, strict=False):
                evaluator.point[name], evaluator.known[name] = Fraction(count), fmpq(count)
            try:
                try:
                    yield query(evaluator)
                except PrecisionError:
                    yield evaluate.refine_precision(query, self.get_point(state))
            except UndefinedTermError as error:
                raise InputError(self.format_error(key, f"{error}.", state)) from None
            except PrecisionError as error:
                message = f"it is past the limit of exact evaluation ({error})."
                raise SizeLimitError(self.format_error(key, message, state)) from None

    def _evaluate_count(self, key: str, term: Expr, minimum: int) -> int:
        is_integer = Node("==", (term, Node("floor", (term,))))
        with working_precision(_BITS):
            self.evaluate(term, key=key)
            count = self.evaluate(is_integer.args[1], key=key)
        if not (self.holds(is_integer, key=key) and isinstance(count, fmpq) and count >= minimum):
            message = f"{format_expr(term)} must be an integer of at least {minimum}."
            raise InputError(self.format_error(key, message))
        return int(count.p)


def make_instance(model: Model, values: Mapping[str, object], source: str = "") -> Instance:
    """Validate `model` at these parameter values: numbers, text or closed syntax trees."""
    instance, start = read_settings(model, values, source)
    if start:
        name = next(iter(start))
        raise InputError(
            instance.format_error("", f"`{name}` is a state variable, not a parameter.")
        )
    return instance


def read_settings(
    model: Model, values: Mapping[str, object], source: str = ""
) -> tuple[Instance, dict[str, int]]:
    """Return the instance, and the state variables that `values` sets. A value may name others."""
    instance = Instance(model, frozendict(), source)
    point = _resolve_values(instance, values)
    instance = replace(instance, parameters=frozendict({x: point[x] for x in model.parameters}))
    _validate_parameters(instance)
    start = {}
    for name, size in zip(model.state_variables, instance.sizes, strict=True):
        if name in point:
            count = point[name]
            if not (isinstance(count, Fraction) and count.is_integer() and 0 <= count <= size):
                message = f"{name} = {format_expr(count)} must be an integer from 0 to {size:,}."
                raise InputError(instance.format_error("", message))
            start[name] = int(count)
    return instance, start


def _resolve_values(instance: Instance, values: Mapping[str, object]) -> dict[str, Expr]:
    model = instance.model
    names = (*model.parameters, *model.state_variables)
    if not isinstance(values, Mapping):
        raise InputError(f'`set` must be a dict, as in {{"n": 100}}, not {values!r}.')
    if unknown := [name for name in values if name not in names]:
        message = f"it has no parameter `{unknown[0]}`. Use: {', '.join(names)}."
        raise InputError(instance.format_error("", message))
    if missing := [name for name in model.parameters if name not in values]:
        example = " ".join(f"--set {name}=..." for name in missing)
        raise InputError(instance.format_error("", f"a parameter has no value. Add {example}."))
    try:
        return read_point(values)
    except InputError as error:
        raise InputError(instance.format_error("", str(error))) from None


def _validate_parameters(instance: Instance) -> None:
    model = instance.model
    for name in model.ints:
        if not (isinstance(value := instance.parameters[name], Fraction) and value.is_integer()):
            raise InputError(instance.format_error("int", f"{name} must be an integer."))
    for assumption in model.assume:
        if not instance.holds(assumption, key="assume"):
            raise InputError(
                instance.format_error("assume", f"{format_expr(assumption)} is false.")
            )
    if not instance.length:
        raise InputError(instance.format_error("", "the string must have at least one bit."))
    if instance.length > MAX_LENGTH or instance.offspring > MAX_OFFSPRING:
        message = f"the length or the number of offspring is past the limit of {MAX_LENGTH:,}."
        raise SizeLimitError(instance.format_error("", message))
    for key in ("rate", "neutral", "tolerance", "error"):
        term, is_probability = getattr(model, key), key in ("rate", "neutral")
        with working_precision(_BITS):
            instance.evaluate(term, key=key)
        if instance.holds(Node("<", (term, Fraction(0))), key=key) or (
            is_probability and instance.holds(Node(">", (term, Fraction(1))), key=key)
        ):
            expected = "a probability from 0 to 1" if is_probability else "at least 0"
            raise InputError(instance.format_error(key, f"{format_expr(term)} must be {expected}."))
    with working_precision(_BITS):
        instance.evaluate(model.beta, key="beta")
    _ = instance.samples  # raises unless it is a positive integer
