"""Derived functions, replaced by their definitions in the operator table."""

from functools import cache

from proofs.checker.limits import charge_work
from proofs.checker.parser import parse
from proofs.checker.signatures import CERTIFICATE_FUNCTIONS, SIGNATURES, Signature
from proofs.checker.syntax import Expr, Node, substitute


def expand_definition(node: Node) -> Expr | None:
    """Return the definition of `node.op` at `node.args`, or None if the operator is primitive.

    >>> expand_definition(parse("minimum(j, 1, 3, j)")) == parse("-maximum(j, 1, 3, -j)")
    True
    """
    signature = SIGNATURES[node.op]
    if signature.definition is None:
        return None
    values = dict(zip(signature.parameters, node.args, strict=True))
    body = _parse_definition(signature)
    return _replace_names(body, values) if signature.binder else substitute(body, values)


def expand_definitions(expr: Expr) -> Expr:
    """Return `expr` with primitive operators only."""
    if not isinstance(expr, Node):
        return expr
    charge_work(1)
    if (definition := expand_definition(expr)) is not None:
        return expand_definitions(definition)
    return Node(expr.op, tuple(map(expand_definitions, expr.args)))


@cache
def _parse_definition(signature: Signature) -> Expr:
    names = signature.parameters[1:] if signature.binder else signature.parameters
    conditions = [name for name in names if name.startswith("condition")]
    text = str(signature.definition)
    return parse(text, names, None, signature.is_condition, CERTIFICATE_FUNCTIONS, (), conditions)


def _replace_names(expr: Expr, values: dict[str, Expr]) -> Expr:
    """Replace bound names too: a derived binder's index must bind the name in its body."""
    if isinstance(expr, Node):
        return Node(expr.op, tuple(_replace_names(argument, values) for argument in expr.args))
    return values[expr] if isinstance(expr, str) else expr
