"""E(T), Pr(T > N) and Pr(condition, N) in the `show` of a claim about a model.

They become the nodes `expected_time()`, `tail_probability(N)` and
`state_probability(condition, N)`. In that condition the state variable x is named x', so that
substituting the initial state does not touch it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from proofs.checker.errors import CertificateError, InputError
from proofs.checker.lexer import Token, make_syntax_error, tokenize
from proofs.checker.models import ONE, Model
from proofs.checker.parser import Macro, parse
from proofs.checker.syntax import Expr, Node, iter_subterms, substitute

EXPECTED_TIME = Node("expected_time")
QUANTITIES = ("expected_time", "tail_probability", "state_probability")
_MIRRORED = frozendict({"<": ">", "<=": ">=", ">": "<", ">=": "<="})
_SHAPE = "the proof rules need E(T) or Pr(...) alone on one side of each comparison in `show`"
_FORMS = "write E(T), Pr(T > N), Pr(T <= N) or Pr(condition, N)."


class Bound(NamedTuple):
    """`quantity relation limit`, where the relation is <, <=, > or >=."""

    quantity: Node
    relation: str
    limit: Expr

    @property
    def is_upper(self) -> bool:
        return self.relation[0] == "<"

    def complement(self, quantity: Node) -> Bound:
        """The same bound, on a `quantity` that is 1 minus this one."""
        return Bound(quantity, _MIRRORED[self.relation], _subtract_from_one(self.limit))


def list_bounds(show: Expr) -> list[Bound]:
    """The bounds whose conjunction is `show`."""
    return list(_iter_bounds(show))


def _iter_bounds(show: Expr) -> Iterator[Bound]:
    match show:
        case Node("and", parts):
            for part in parts:
                yield from _iter_bounds(part)
        case Node("==", sides):
            yield from _iter_bounds(Node("and", (Node("<=", sides), Node(">=", sides))))
        case Node(op, (left, right)) if (
            op in _MIRRORED and not has_quantity(left) and has_quantity(right)
        ):
            yield from _iter_bounds(Node(_MIRRORED[op], (right, left)))
        case Node(op, (Node() as left, right)) if op in _MIRRORED and not has_quantity(right):
            if is_quantity(left):
                yield Bound(left, op, right)
                return
            match left:
                case Node("+", (1, Node("neg", (Node() as inner,)))) if (
                    is_quantity(inner) and inner != EXPECTED_TIME
                ):
                    yield Bound(left, op, right).complement(inner)
                case _:
                    raise CertificateError(_SHAPE)
        case _:
            raise CertificateError(_SHAPE)


def _subtract_from_one(term: Expr) -> Expr:
    return Node("+", (ONE, Node("neg", (term,))))


def is_quantity(expr: Expr) -> bool:
    return isinstance(expr, Node) and expr.op in QUANTITIES


def has_quantity(expr: Expr) -> bool:
    return any(map(is_quantity, iter_subterms(expr)))


def get_state_condition(quantity: Node, model: Model) -> Expr:
    """The condition of a `state_probability` node, in the model's own state variables."""
    return substitute(quantity.args[0], {f"{x}'": x for x in model.state_variables})


def parse_theorem(
    text: str, names: Collection[str], macros: Mapping[str, Macro] | None, model: Model
) -> Expr:
    """Parse a condition in which the quantities of `model` may occur."""
    if "T" in names:
        raise InputError("`T` is the hitting time in a claim about a model. Rename the variable.")
    masked, quantities = text, dict[str, Expr]()
    for tokens in _iter_calls(tokenize(text)):
        start, end = tokens[0].offset, tokens[-1].offset + 1
        # A name of the same length keeps the columns of error messages.
        name = f"{tokens[0].text}{len(quantities)}".ljust(end - start, "_")
        if name in names or len(name) != end - start:
            raise InputError(f"`{name}` is reserved in a claim about a model. Rename it.")
        quantities[name] = _parse_quantity(text, tokens, names, macros, model)
        masked = masked[:start] + name + masked[end:]
    return substitute(parse(masked, {*names, *quantities}, macros, True), quantities)


def _iter_calls(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """The tokens of each outermost E(...) or Pr(...) that names T or has two arguments."""
    start, depth, has_comma = None, 0, False
    for index, token in enumerate(tokens[:-1]):
        if start is None:
            if token.text in ("E", "Pr") and tokens[index + 1].text == "(":
                start, has_comma = index, False
            continue
        depth += (token.text == "(") - (token.text == ")")
        has_comma |= depth == 1 and token.text == ","
        if depth == 0:
            if has_comma or any(inner.text == "T" for inner in tokens[start:index]):
                yield tokens[start : index + 1]
            start = None


def _parse_quantity(
    text: str,
    tokens: Sequence[Token],
    names: Collection[str],
    macros: Mapping[str, Macro] | None,
    model: Model,
) -> Expr:
    def parse_span(first: int, last: int, condition: bool) -> Expr:
        start = tokens[first].offset
        return parse(" " * start + text[start : tokens[last].offset], names, macros, condition)

    match [token.text for token in tokens]:
        case ["E", "(", "T", ")"]:
            return EXPECTED_TIME
        case ["Pr", "(", "T", ">" | ">=" | "<" | "<=" as op, *_]:
            limit = parse_span(4, -1, False)
            if op in (">=", "<"):  # T is an integer
                limit = Node("+", (Node("ceil", (limit,)), parse("-1")))
            tail = Node("tail_probability", (limit,))
            return tail if op[0] == ">" else _subtract_from_one(tail)
        case ["Pr", *texts] if "T" not in texts:
            depth = 0
            for index, token in enumerate(tokens):
                depth += (token.text == "(") - (token.text == ")")
                if depth == 1 and token.text == ",":
                    primed = {x: f"{x}'" for x in model.state_variables}
                    condition = substitute(parse_span(2, index, True), primed)
                    return Node("state_probability", (condition, parse_span(index + 1, -1, False)))
    raise make_syntax_error(text, tokens[0].offset, _FORMS)
