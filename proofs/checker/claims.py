"""Claims, and how one [[claim]] table is read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, cast

from proofs.checker.distributions import expand_random_functions
from proofs.checker.documents import (
    CLAIM_KEYS,
    Table,
    prefix_errors,
    read_choice,
    read_list,
    read_table,
    read_text,
    read_texts,
    validate_names,
)
from proofs.checker.errors import InputError
from proofs.checker.models import TRUE, ZERO, Model, get_model
from proofs.checker.parser import Macro, parse
from proofs.checker.quantities import has_quantity, parse_theorem
from proofs.checker.sequences import guard_indices, parse_sequence
from proofs.checker.signatures import (
    ASYMPTOTIC_FUNCTIONS,
    DISTRIBUTIONS,
    FUNCTIONS,
    RANDOM_FUNCTIONS,
    Signature,
)
from proofs.checker.syntax import Expr, Node, iter_subterms

VERDICTS = ("proved", "refuted", "undefined", "vacuous", "unknown")
_LABELS = ("source", "family", "note")


class Use(NamedTuple):
    """Another claim as a lemma, with values for any of its variables as a hint."""

    id: str
    at: Mapping[str, str]
    values: Mapping[str, Expr] = frozendict()  # `at` as trees, with definitions expanded


class Phase(NamedTuple):
    """A hint: where `when` holds, this potential, and a move that flips so many bits by block."""

    when: Expr
    potential: Expr
    set: Mapping[str, Expr] = frozendict()
    clear: Mapping[str, Expr] = frozendict()
    loss: Expr = ZERO  # the most by which an accepted offspring raises the potential


@dataclass(frozen=True)
class Claim:
    """With a `model`, the variables and assumptions begin with the model's.

    The state variables are then the last of `ints`, and denote the initial state.
    """

    id: str
    ints: tuple[str, ...]
    reals: tuple[str, ...]
    assume: tuple[Expr, ...]
    show: Expr
    expect: str = "proved"
    witness: dict[str, Expr] | None = None
    uses: tuple[Use, ...] = ()
    source: str = ""
    family: str = ""
    note: str = ""
    assume_text: tuple[str, ...] = ()
    show_text: str = ""
    model: Model | None = None  # set exactly if `show` has E(T) or a probability of the model
    phases: tuple[Phase, ...] = ()
    invariant: Expr | None = None
    sequences: tuple[str, ...] = ()
    distributions: Mapping[str, Node] = frozendict()  # `assume` and `show` have Pr, E, Var as sums
    distribution_texts: Mapping[str, str] = frozendict()
    eventually: str | None = None  # if set, `show` is Node("eventually", (this name, condition))
    library_uses: tuple[Use, ...] = ()  # the entries of `use` that name a library lemma

    @property
    def variables(self) -> tuple[str, ...]:
        """The variables that are numbers."""
        return self.ints + self.reals


@dataclass(frozen=True)
class ClaimFile:
    path: Path
    macros: Mapping[str, Macro]
    claims: tuple[Claim, ...]
    models: Mapping[str, Model] = frozendict()
    # The claims of included files that `claims` use, directly or not, in dependency order.
    lemmas: tuple[IncludedLemma, ...] = ()


type IncludedLemma = tuple[ClaimFile, Claim]


def read_claim(
    table: Table,
    macros: Mapping[str, Macro] | None = None,
    models: Mapping[str, Model] = frozendict(),
    library_functions: Mapping[str, Signature] | None = None,
) -> Claim:
    """Read one [[claim]] table.

    A library lemma has the `library_functions`, and its sequences are functions on the reals.
    """
    claim_id = read_text(table.get("id", "claim"), "id")
    with prefix_errors(f'claim "{claim_id}"'):
        read_table(table, CLAIM_KEYS)
        if "show" not in table:
            raise InputError('it has no `show`. Add what is claimed, as in show = "x^2 >= 0".')
        model = get_model(models, read_text(table["model"], "model")) if "model" in table else None
        scope = _ClaimScope(table, macros, model, library_functions)
        assume_text = read_texts(table.get("assume", []), "assume")
        show_text = read_text(table["show"], "show")
        expect = read_choice(table.get("expect", "proved"), "expect", VERDICTS)
        witness = scope.read_witness()
        uses = tuple(map(scope.read_use, read_list(table.get("use", []))))
        source, family, note = (read_text(table.get(key, ""), key) for key in _LABELS)
        claim = Claim(
            claim_id,
            scope.ints,
            scope.reals,
            tuple(scope.parse_condition(f"assume {i}", x) for i, x in enumerate(assume_text, 1)),
            scope.parse_show(show_text),
            expect,
            witness or None,
            uses,
            *(source, family, note),
            assume_text,
            show_text,
            sequences=scope.sequences,
            distributions=scope.distributions,
            distribution_texts=scope.distribution_texts,
            eventually=scope.eventually,
        )
        return _attach_model(claim, model, scope) if model else claim


class _ClaimScope:
    """The declarations of one [[claim]] table, and the parsing of its entries."""

    def __init__(
        self,
        table: Table,
        macros: Mapping[str, Macro] | None,
        model: Model | None,
        library_functions: Mapping[str, Signature] | None,
    ):
        self.table, self.macros, self.model = table, macros, model
        self.is_library, self.functions = bool(library_functions), library_functions or FUNCTIONS
        ints, reals, self.sequences = (
            read_texts(table.get(key, []), key) for key in ("int", "real", "sequence")
        )
        if model:
            ints, reals = model.ints + ints + model.state_variables, model.reals + reals
            if keys := [key for key in ("sequence", "random", "eventually") if key in table]:
                raise InputError(f"a claim about a model cannot have `{keys[0]}`. Remove it.")
        elif "phase" in table or "invariant" in table:
            raise InputError('`phase` and `invariant` need a model. Add model = "NAME".')
        self.ints, self.reals, self.variables = ints, reals, ints + reals
        with prefix_errors("random"):
            entries = read_table(table.get("random", {})).items()
            self.distribution_texts = frozendict({x: read_text(text, x) for x, text in entries})
        validate_names((*self.variables, *self.sequences, *self.distribution_texts))
        self.distributions = frozendict(
            {name: self._parse_distribution(name) for name in self.distribution_texts}
        )
        self.eventually = None
        if "eventually" in table:
            self.eventually = read_text(table["eventually"], "eventually").strip()
            if self.eventually not in self.variables:
                raise InputError(
                    f'`eventually` is "{self.eventually}". Name one variable of `int` or `real`.'
                )

    def _parse_distribution(self, name: str) -> Node:
        with prefix_errors(f"random: {name}"):
            text, functions = self.distribution_texts[name], {**self.functions, **DISTRIBUTIONS}
            expr = parse(text, self.variables, self.macros, False, functions, self.sequences)
            calls = [
                x for x in iter_subterms(expr) if isinstance(x, Node) and x.op in DISTRIBUTIONS
            ]
            if calls != [expr]:
                forms = (f"{x.name}({', '.join(x.parameters)})" for x in DISTRIBUTIONS.values())
                raise InputError(f"write one of: {', '.join(forms)}.")
            return cast(Node, self._guard_indices(expr))

    def _guard_indices(self, expr: Expr) -> Expr:
        if self.is_library or not self.sequences:
            return expr
        return guard_indices(expr, frozenset((*self.ints, *self.distribution_texts)))

    def parse_condition(
        self, key: str, text: str, extra_functions: Mapping[str, Signature] = frozendict()
    ) -> Expr:
        with prefix_errors(key):
            random_functions = RANDOM_FUNCTIONS if self.distributions else {}
            functions = {**self.functions, **extra_functions, **random_functions}
            names = (*self.variables, *self.distributions)
            expr = self._guard_indices(
                parse(text, names, self.macros, True, functions, self.sequences)
            )
            return expand_random_functions(expr, self.distributions) if self.distributions else expr

    def parse_show(self, text: str) -> Expr:
        if self.model:
            with prefix_errors("show"):
                return parse_theorem(text, self.variables, self.macros, self.model)
        if self.eventually:
            condition = self.parse_condition("show", text, ASYMPTOTIC_FUNCTIONS)
            return Node("eventually", (self.eventually, condition))
        return self.parse_condition("show", text)

    def read_witness(self) -> dict[str, Expr]:
        witness: dict[str, Expr] = {}
        with prefix_errors("witness"):
            entries = read_table(self.table.get("witness", {}), self.variables + self.sequences)
            for name, value in entries.items():
                with prefix_errors(name):
                    if name in self.sequences:
                        witness[name] = parse_sequence(value, (), self.macros)
                    else:
                        witness[name] = parse(read_text(value, name), (), self.macros)
        return witness

    def read_use(self, entry: object) -> Use:
        with prefix_errors("use"):
            table = read_table(entry if isinstance(entry, dict) else {"id": entry}, ("id", "at"))
            at = {name: read_text(x, name) for name, x in read_table(table.get("at", {})).items()}
            lemma_id, values = read_text(table.get("id"), "id"), dict[str, Expr]()
        for name, text in at.items():
            read = parse_sequence if "->" in text else parse
            with prefix_errors(f'use "{lemma_id}": {name}'):
                values[name] = read(text, self.variables, self.macros, sequences=self.sequences)
        return Use(lemma_id, at, values)


def _attach_model(claim: Claim, model: Model, scope: _ClaimScope) -> Claim:
    table = scope.table
    hints = enumerate(read_list(table.get("phase", [])), 1)
    phases = tuple(_read_phase(x, i, claim.variables, scope.macros, model) for i, x in hints)
    invariant = None
    if "invariant" in table:
        invariant = scope.parse_condition("invariant", read_text(table["invariant"], "invariant"))
    return replace(
        claim,
        assume=model.assume + model.state_conditions + claim.assume,
        assume_text=model.table["assume"] + _format_state_conditions(model) + claim.assume_text,
        model=model if has_quantity(claim.show) else None,
        phases=phases,
        invariant=invariant,
    )


def _format_state_conditions(model: Model) -> tuple[str, ...]:
    sizes = model.table["prefix" if model.is_prefix else "blocks"]
    ranges = (f"0 <= {variable} <= {size}" for variable, size in sizes.items())
    return (*ranges, *([str(model.table["feasible"])] if "feasible" in model.table else []))


def _read_phase(
    entry: object,
    number: int,
    names: Collection[str],
    macros: Mapping[str, Macro] | None,
    model: Model,
) -> Phase:
    def parse_entry(key: str, text: object, condition: bool = False) -> Expr:
        with prefix_errors(key):
            return parse(read_text(text, key), names, macros, condition)

    def read_counts(key: str) -> Mapping[str, Expr]:
        with prefix_errors(key):
            counts = read_table(table.get(key, {}), model.state_variables)
            return frozendict({name: parse_entry(name, count) for name, count in counts.items()})

    with prefix_errors(f"phase {number}"):
        table = read_table(entry, Phase._fields)
        if "potential" not in table:
            raise InputError('it has no `potential`. Add one, as in potential = "n - x".')
        when = parse_entry("when", table["when"], True) if "when" in table else TRUE
        potential = parse_entry("potential", table["potential"])
        loss = parse_entry("loss", table.get("loss", 0))
        return Phase(when, potential, read_counts("set"), read_counts("clear"), loss)
