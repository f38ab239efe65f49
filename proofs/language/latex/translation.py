"""From a formula and its declarations to [[claim]] tables, whose entries are claim text."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from proofs.checker.lexer import NAME
from proofs.checker.parser import Macro
from proofs.checker.syntax import Expr
from proofs.language.latex.chains import Link, split_statements
from proofs.language.latex.clauses import Clause, Declarations, read_names, tokenize_math
from proofs.language.latex.conditions import FormulaParser
from proofs.language.latex.errors import UnsupportedError
from proofs.language.latex.items import build_items
from proofs.language.latex.macros import expand_macros
from proofs.language.latex.scope import Scope
from proofs.language.printer import format_expr
from proofs.language.terms import join_operands


def parse_link(link: Link, scope: Scope) -> tuple[list[Expr], Expr]:
    """Return the link's premises and its condition."""
    parser, (items, relation, premises) = FormulaParser(scope), link
    assumed = list(map(parser.parse_condition, premises))
    if relation is None:
        return assumed, parser.parse_condition(items)
    return assumed, parser.parse_relation(items[:relation], items[relation], items[relation + 1 :])


def build_claim_table(
    show: Expr, premises: Sequence[Expr], declarations: Declarations
) -> dict[str, Any]:
    """A declared name that the claim does not mention is left out."""
    scope, text = declarations.scope, format_expr(show)
    assume = [*declarations.assumptions, *map(format_expr, premises)]
    mentioned = set(re.findall(NAME, " ".join((text, *assume))))
    random = {name: law for name, law in declarations.random.items() if name in mentioned}
    mentioned.update(re.findall(NAME, " ".join(random.values())))
    table: dict[str, Any] = {"assume": assume, "show": text}
    if eventually := declarations.get_text("eventually"):
        table["eventually"] = ", ".join(read_names(eventually, declarations.macros))
        mentioned.add(table["eventually"])
    for key, names in (("int", scope.ints), ("real", scope.reals), ("sequence", scope.sequences)):
        table[key] = [name for name in names if name in mentioned or scope.macros]
    return table | {"random": random}


def _is_delimited(text: str) -> bool:
    return "$" in text or text.lstrip().startswith((r"\(", r"\["))


def translate_claim(table: Mapping[str, Any], macros: Mapping[str, Macro]) -> dict[str, Any]:
    r"""Return a [[claim]] table whose `show` and `assume` are LaTeX with those as claim text.

    >>> translate_claim({"int": ["n"], "show": r"\frac{1}{n} \le \ln^2 n"}, {})["show"]
    '1/n <= log(n)^2'
    """
    clauses = [
        Clause(key, name) for key in ("int", "real", "sequence") for name in table.get(key, ())
    ]
    clauses += (Clause("random", f"{x} = {law}") for x, law in table.get("random", {}).items())
    clauses += (
        Clause("assume", x if _is_delimited(x) else f"${x}$") for x in table.get("assume", ())
    )
    clauses += [Clause("eventually", table.get("eventually", ""))] * ("eventually" in table)
    declarations = Declarations(clauses, {}, Scope(macros=macros))
    items = build_items(expand_macros(tokenize_math(table["show"]), {}))
    layout = split_statements(items, "math")
    if conditions := [x for x in layout.side_conditions if "sufficiently large" not in x]:
        raise UnsupportedError(f"move `{conditions[0]}` to the assumptions.")
    if not layout.statements:
        raise UnsupportedError("the formula is empty.")
    parser = FormulaParser(declarations.scope)
    show = join_operands("and", list(map(parser.parse_condition, layout.statements)))
    return {**table, **build_claim_table(show, (), declarations)}
