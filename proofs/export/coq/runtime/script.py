"""The Coq script from a valid theorem to its statement. Nothing here is trusted."""

from proofs.checker.quantities import list_bounds
from proofs.export.coq.names import format_variable
from proofs.export.coq.runtime.statement import RuntimeStatement


def _format_coq_list(items: list[str]) -> str:
    return "".join(f"(Datatypes.cons ({x}) " for x in items) + "Datatypes.nil" + ")" * len(items)


def format_script(statement: RuntimeStatement, validity: str) -> str:
    """`validity` names the Coq lemma `is_valid_theorem` of the statement's claim."""
    presentation, assumptions = statement.presentation, statement.list_assumptions()
    parameters = list(map(format_variable, statement.parameters))
    introduced = [
        *parameters,
        *statement.strings,
        "start",
        *["adversary"] * statement.has_adversary,
        *(x.name for x in (*statement.list_string_hypotheses(), *assumptions)),
    ]
    values = _format_coq_list([f"{x} : R" for x in parameters])
    counts = f"(fun string => {_format_coq_list(statement.list_state_values('string'))})"
    if presentation:
        encoding = presentation.encoding_tactic
        fitness = f"intros string size'; {presentation.fitness_tactic}; reflexivity"
        condition = f"{presentation.fitness_tactic}; Runtime.weaken_condition holds'"
    else:
        lemma = "prefix_is_encoding" if statement.model.is_prefix else "blocks_are_encoding"
        encoding, fitness = f"exact (Runtime.{lemma} _)", "reflexivity"
        condition = "Checker.restate holds'"
    premises = "".join(f"\n    Runtime.prove_premise {x.name}." for x in assumptions)
    bound = (
        "generalize (List.Forall_inv bounds');"
        f" Runtime.prove_bound ltac:(intros string size' holds'; {condition})"
    )
    conjuncts = f"split; [{bound} | apply List.Forall_inv_tail in bounds'].\n    "
    goals = [
        "Runtime.prove_typed.",
        f"Runtime.unfold_syntax; Checker.unfold_meaning. {encoding}.",
        f"Runtime.prove_represents algorithm ltac:({fitness}).",
        "assumption.",
        "assumption || exact Logic.I.",
        "Runtime.prove_estimator.",
        f"Runtime.unfold_syntax.{premises}\n    apply List.Forall_nil.",
        "split; [assumption|].\n    "
        + conjuncts * (len(list_bounds(statement.claim.show)) - 1)
        + f"{bound}.",
    ]
    return (
        f"\n  cbv zeta. intros {' '.join(introduced)}.\n"
        f"  destruct (Runtime.apply_theorem Certificate.{validity} {values} {statement.algorithm}\n"
        f"    {counts} {statement.estimator} start) as [formed' bounds'].\n"
        + "".join(f"  - {goal}\n" for goal in goals)
    )
