"""Claims as a claim file that stands alone."""

import json
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from proofs.checker.claims import Claim
from proofs.checker.models import Model
from proofs.checker.syntax import Expr, Node, iter_subterms
from proofs.language.points import format_point
from proofs.language.printer import format_expr
from proofs.language.statement import get_declared_names
from proofs.language.surface import restore_surface_syntax


def format_claim_file(claims: Iterable[Claim]) -> str:
    listed = list(claims)
    tables = [
        *{
            f"[model.{_format_toml(x.model.name)}]": model_to_table(x.model)
            for x in listed
            if x.model
        }.items(),
        *(("[[claim]]", claim_to_table(claim)) for claim in listed),
    ]
    return "\n".join(
        f"{header}\n" + "".join(f"{key} = {_format_toml(x)}\n" for key, x in table.items())
        for header, table in tables
    )


def model_to_table(model: Model) -> dict[str, Any]:
    """Return the model as a [model.NAME] table that needs no definitions and extends no other."""
    sizes = {variable: format_expr(size) for variable, size in model.blocks}
    table: dict[str, Any] = {
        "int": list(model.ints),
        "real": list(model.reals),
        "assume": list(map(format_expr, model.assume)),
        "prefix" if model.is_prefix else "blocks": sizes,
    }
    unused = {"standard-bit": ["beta"], "heavy-tailed": ["rate"]}.get(
        model.mutation, ["beta", "rate"]
    )
    for key in model.table:
        if key not in (*table, *unused, "note"):
            value = getattr(model, key)
            table[key] = value if key in ("mutation", "selection") else format_expr(value)
    return table


def _add_model_entries(table: dict[str, Any], claim: Claim, model: Model) -> None:
    """Name the model and the hints, and remove what the model declares itself."""
    for key in ("int", "real"):
        table[key] = [x for x in table[key] if x not in (*model.parameters, *model.state_variables)]
    pairs = zip(claim.assume, table["assume"], strict=True)
    table["assume"] = [text for x, text in pairs if x not in model.assume + model.state_conditions]
    table["model"] = model.name
    table["invariant"] = claim.invariant and format_expr(claim.invariant)
    table["phase"] = [
        {
            key: {x: format_expr(y) for x, y in value.items()}
            if key in ("set", "clear")
            else format_expr(value)
            for key, value in phase._asdict().items()
        }
        for phase in claim.phases
    ]


def claim_to_table(claim: Claim) -> dict[str, Any]:
    """Return the claim as a [[claim]] table that needs no definitions."""
    subterms = iter_subterms(Node("and", (*claim.assume, claim.show)))
    has_name_e = "e" in get_declared_names(claim) or "e" in subterms
    distributions: dict[str, Node] = {}

    def format_formula(expr: Expr) -> str:
        expr = restore_surface_syntax(expr, distributions)
        return format_expr(_replace_constant_e(expr) if has_name_e else expr)

    match claim.show:
        case Node("eventually", (eventually, show)):
            pass
        case show:
            eventually = ""
    assume_texts, show_text = list(map(format_formula, claim.assume)), format_formula(show)
    # Independent variables are summed in the order of their declaration.
    random_names = dict.fromkeys([*claim.distributions, *distributions])
    table: dict[str, Any] = {
        "id": claim.id,
        "note": claim.note,
        "int": list(claim.ints),
        "real": list(claim.reals),
        "sequence": list(claim.sequences),
        "random": {x: format_formula(distributions[x]) for x in random_names if x in distributions},
        "eventually": eventually,
        "assume": assume_texts,
        "show": show_text,
        "use": [{"id": use.id, "at": dict(use.at)} for use in (*claim.uses, *claim.library_uses)],
        "expect": claim.expect,
        "witness": format_point(claim.witness or {}),
    }
    if claim.model:
        _add_model_entries(table, claim, claim.model)
    return {key: value for key, value in table.items() if value}


def _replace_constant_e(expr: Expr) -> Expr:
    if not isinstance(expr, Node):
        return expr
    if expr.op == "e":
        return Node("exp", (Fraction(1),))
    return Node(expr.op, tuple(map(_replace_constant_e, expr.args)))


def _format_toml(value: object) -> str:
    if isinstance(value, dict):
        entries = (f"{_format_toml(key)} = {_format_toml(x)}" for key, x in value.items())
        return f"{{ {', '.join(entries)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_format_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
