"""Small wrong changes to the functions of a module, one at a time."""

import ast
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult,
    ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.BitXor: ast.BitAnd,
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.In: ast.NotIn, ast.NotIn: ast.In,
    ast.Is: ast.IsNot, ast.IsNot: ast.Is,
}  # fmt: skip
_PAIRS = [("POSITIVE", "NONNEGATIVE"), ("NEGATIVE", "NONPOSITIVE"), ("floor", "ceil")]
_PAIRS += [("all", "any"), ("min", "max")]
_NAMES = {**dict(_PAIRS), **{b: a for a, b in _PAIRS}, "ZERO": "NONNEGATIVE"}


class Mutant(NamedTuple):
    function: str
    lines: range
    change: str
    code: CodeType  # the changed function's


def iter_variants(node: ast.AST) -> Iterator[ast.AST]:
    def replace_fields(**fields: Any) -> ast.AST:
        changed = copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.Expr(ast.Call()) | ast.Raise() | ast.AugAssign():
            yield ast.Pass()
        case ast.If() | ast.IfExp():
            yield from (replace_fields(test=ast.Constant(value)) for value in (True, False))
        case ast.match_case(guard=ast.expr()):
            yield replace_fields(guard=None)
        case ast.BoolOp(_, values):
            for i in range(len(values)):
                rest = values[:i] + values[i + 1 :]
                yield replace_fields(values=rest) if len(rest) > 1 else rest[0]
        case ast.BinOp(_, op) if type(op) in _OPERATORS:
            yield replace_fields(op=_OPERATORS[type(op)]())
        case ast.Compare(_, ops):
            for i, comparison in enumerate(ops):
                yield replace_fields(ops=[*ops[:i], _OPERATORS[type(comparison)](), *ops[i + 1 :]])
        case ast.UnaryOp(_, operand) | ast.Call(ast.Attribute(operand, "copy")):
            yield operand
        case ast.Name(name) if name in _NAMES:
            yield replace_fields(id=_NAMES[name])
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield ast.Constant(value + 1)


def _iter_child_slots(node: ast.AST) -> Iterator[tuple[Any, Any]]:
    """(container, key) of each part, except annotations, defaults, patterns and messages."""
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "pattern", "decorator_list", "exc"):
            continue
        container, keys = (
            (value, range(len(value))) if type(value) is list else (vars(node), [field])
        )
        for key in keys:
            if isinstance(container[key], ast.AST) and not isinstance(
                container[key], ast.arguments
            ):
                yield container, key
                yield from _iter_child_slots(container[key])


def _format_first_line(node: Any) -> str:
    if isinstance(node, ast.If | ast.IfExp):
        return f"if {ast.unparse(node.test)}"
    return " ".join(ast.unparse(node).split("\n")[0].split())


def _find_function_code(code: CodeType, name: str) -> CodeType:
    for part in name.split("."):
        code = next(x for x in code.co_consts if isinstance(x, CodeType) and x.co_name == part)
    return code


def iter_mutants(path: Path) -> Iterator[Mutant]:
    for top in ast.parse(path.read_text(encoding="utf-8")).body:
        owner, methods = (f"{top.name}.", top.body) if type(top) is ast.ClassDef else ("", [top])
        for function in (x for x in methods if isinstance(x, ast.FunctionDef)):
            name = owner + function.name
            for container, key in list(_iter_child_slots(function)):
                original = container[key]
                located = original.pattern if isinstance(original, ast.match_case) else original
                for variant in iter_variants(original):
                    container[key] = ast.copy_location(variant, located)
                    module = ast.fix_missing_locations(ast.Module([top], []))
                    code = _find_function_code(compile(module, str(path), "exec"), name)
                    container[key] = original
                    lines = range(located.lineno, located.end_lineno + 1)
                    change = f"{_format_first_line(original)} -> {_format_first_line(variant)}"
                    yield Mutant(name, lines, change, code)
