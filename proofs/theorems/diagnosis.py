"""Says in words which obligation failed, and at which state and offspring."""

from collections.abc import Mapping
from contextlib import suppress

from proofs.checker import process
from proofs.checker.syntax import Expr, Node, get_free_names
from proofs.language.printer import format_expr
from proofs.language.terms import iter_conjuncts
from proofs.numeric.evaluate import (
    PrecisionError,
    UndefinedTermError,
    evaluate_condition,
    evaluate_number,
)
from proofs.theorems.search import Failure

_MAX_FORMULA_LENGTH = 160
_SENTENCES = frozendict(
    {
        "cases": "the assumptions of no lemma in `use` hold: {condition} is false",
        "start": "the initial state {parent} is outside the invariant",
        "invariant": "from {parent}, the offspring {child} may be accepted and breaks it",
        "potential": "at {parent}, the potential is {potential}, and {condition} is false",
        "cover": "no phase covers {parent}",
        "lemma": "at {parent}, the lemma does not apply: {condition} is false",
        "monotone": "from {parent}, the offspring {child} may be accepted and has a higher "
        "potential, {child_potential} against {potential}",
        "move": "from {parent}, the move gives the offspring {child}, which {defect}",
        "rival": "from {parent}, the offspring {rival} may beat the move's, and gains too little",
        "pointwise": "from {parent}, the offspring {child} changes the potential from {potential} "
        "to {child_potential}, which the bound on the change does not allow",
        "drift": "at {parent}, the mean change of the potential is not as required: {sides}",
        "safe-start": "the goal state {parent} is not in the safe set",
        "safe-move": "after the goal, from {parent}, the offspring {child} may be accepted and "
        "loses it",
        "safe-stay": "after the goal, {parent} does not stay in the safe set",
        "safe-end": "the state {parent} may follow the goal and does not meet the condition",
        "bound": "from {parent}, the bound that the argument gives is weaker than the claimed one: "
        "{sides}",
    }
)


def describe_failure(failure: Failure) -> str:
    name, point = failure.claim.id, failure.counterexample
    if point is None:
        return f"the obligation `{name}` was not proved, and has no known counterexample"
    parameters = [
        x for x in failure.obligations.claim.variables if x not in failure.obligations.states
    ]
    where = _format_state({x: x for x in parameters}, point) or "every point"
    if name in ("parameters", "states"):
        return _describe_malformation(failure, point, where)
    sentence = _SENTENCES[name.rstrip("-0123456789")].format_map(_collect_details(failure, point))
    return f"the obligation `{name}` fails at {where}: {sentence}"


def _describe_malformation(failure: Failure, point: Mapping[str, Expr], where: str) -> str:
    model = failure.obligations.model
    if failure.claim.id == "parameters":
        conditions = process.list_parameter_conditions(model)
    else:
        conditions = process.list_state_conditions(model)
        where += f", {_format_state(failure.obligations.parent, point)}"
    key = next(key for key, x in conditions.items() if not evaluate_condition(x, point))
    return (
        f'model "{model.name}" is not well formed: `{key}` is undefined or out of range at {where}'
    )


def _collect_details(failure: Failure, point: Mapping[str, Expr]) -> dict[str, str]:
    obligations, argument, model = failure.obligations, failure.argument, failure.obligations.model
    kind, _, number = failure.claim.id.rpartition("-")
    child: process.State = obligations.child
    if kind == "pointwise":
        child, _ = process.apply_flips(model, obligations.flips, child)
    elif kind == "move" and argument:
        child, _ = process.apply_flips(
            model, argument.steps[int(number) - 1].moves[0].counts, child
        )
    condition = _find_false_condition(failure.claim.show, point)
    details = {
        "parent": _format_state(obligations.parent, point),
        "child": _format_state(child, point),
        "rival": _format_state(obligations.rival, point),
        "condition": _abbreviate(format_expr(condition)),
        "sides": f"{_abbreviate(format_expr(condition))} is false",
    }
    if isinstance(condition, Node) and condition.op in ("<", "<=", ">", ">="):
        left, right = (_format_value(side, point) for side in condition.args)
        details["sides"] = f"{left} {condition.op} {right} is false"
    if argument:
        details["potential"] = _format_value(obligations.get_potential(argument, {}), point)
        details["child_potential"] = _format_value(
            obligations.get_potential(argument, child), point
        )
    if kind == "move":
        is_accepted = evaluate_condition(process.is_accepted(model, child), point)
        details["defect"] = "lowers the potential too little" if is_accepted else "may be rejected"
    return details


def _find_false_condition(condition: Expr, point: Mapping[str, Expr]) -> Expr:
    """The first conjunct that fails. Of alternatives, the one that gets furthest stands for all."""
    if isinstance(condition, Node) and condition.op == "or":
        return _find_false_condition(
            max(condition.args, key=lambda x: _count_true_conjuncts(x, point)), point
        )
    parts = list(iter_conjuncts(condition))
    return parts[min(_count_true_conjuncts(condition, point), len(parts) - 1)]


def _count_true_conjuncts(condition: Expr, point: Mapping[str, Expr]) -> int:
    count = 0
    with suppress(PrecisionError):
        for part in iter_conjuncts(condition):
            if not evaluate_condition(part, point):
                break
            count += 1
    return count


def _format_state(state: process.State, point: Mapping[str, Expr]) -> str:
    def format_entry(term: Expr) -> str:
        return format_expr(point[term]) if isinstance(term, str) else _format_value(term, point)

    known = {x: term for x, term in state.items() if get_free_names(term) <= point.keys()}
    return ", ".join(f"{x} = {_abbreviate(format_entry(term))}" for x, term in known.items())


def _format_value(term: Expr, point: Mapping[str, Expr]) -> str:
    if not get_free_names(term) <= point.keys():
        return ""
    try:
        return f"{float(evaluate_number(term, point, digits=8)):.6g}"
    except PrecisionError, UndefinedTermError, OverflowError:
        return "undefined"


def _abbreviate(text: str) -> str:
    return text if len(text) <= _MAX_FORMULA_LENGTH else text[:_MAX_FORMULA_LENGTH] + "..."
