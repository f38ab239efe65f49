"""Models: an algorithm and its fitness function, as a [model.NAME] table declares them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from proofs.checker.documents import (
    DocumentSet,
    Table,
    prefix_errors,
    read_choice,
    read_table,
    read_text,
    read_texts,
    validate_names,
)
from proofs.checker.errors import InputError
from proofs.checker.parser import Macro, parse
from proofs.checker.syntax import Expr, Node, get_free_names

ZERO, ONE = Fraction(0), Fraction(1)
TRUE = Node("==", (ZERO, ZERO))
_CHOICES = frozendict(
    mutation=("standard-bit", "one-bit", "heavy-tailed"), selection=("plus", "comma")
)
_STATE_KEYS = ("fitness", "goal", "feasible")
_PARAMETER_KEYS = ("rate", "beta", "offspring", "tolerance", "neutral", "error", "samples")
_LIST_KEYS = ("int", "real", "assume")
_KEYS = ("extends", *_LIST_KEYS, "blocks", "prefix", *_STATE_KEYS, *_CHOICES, *_PARAMETER_KEYS)
_EXAMPLES = frozendict(blocks='{ x = "n" }', fitness='"x"', goal='"x == n"')


class Block(NamedTuple):
    variable: str
    size: Expr


@dataclass(frozen=True)
class Model:
    """`fitness`, `goal` and `feasible` may name state variables, the other terms only parameters.

    Each state variable counts the ones in its block or, if `is_prefix`, the leading ones.
    Models are equal when they declare the same process, whatever their names.
    """

    name: str = field(compare=False)
    ints: tuple[str, ...] = ()
    reals: tuple[str, ...] = ()
    assume: tuple[Expr, ...] = ()
    blocks: tuple[Block, ...] = ()
    is_prefix: bool = False
    fitness: Expr = ZERO
    goal: Expr = TRUE
    feasible: Expr = TRUE
    mutation: str = "standard-bit"
    selection: str = "plus"
    rate: Expr = ZERO  # of standard-bit mutation; 1/length unless it is declared
    beta: Expr = Fraction(3, 2)  # of heavy-tailed mutation
    offspring: Expr = ONE
    tolerance: Expr = ZERO
    neutral: Expr = ONE
    error: Expr = ZERO
    samples: Expr | None = None
    # The keys as written, with `extends` resolved.
    table: Table = field(default=frozendict(), compare=False, repr=False)

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.ints + self.reals

    @property
    def state_variables(self) -> tuple[str, ...]:
        return tuple(block.variable for block in self.blocks)

    @property
    def length(self) -> Expr:
        sizes = tuple(block.size for block in self.blocks)
        return sizes[0] if len(sizes) == 1 else Node("+", sizes)

    @property
    def state_conditions(self) -> tuple[Expr, ...]:
        """What a feasible state satisfies: the range of each variable, and `feasible`."""
        ranges = (
            Node("and", (Node("<=", (ZERO, variable)), Node("<=", (variable, size))))
            for variable, size in self.blocks
        )
        return (*ranges, *([self.feasible] if "feasible" in self.table else []))


def read_models(documents: DocumentSet) -> dict[str, Model]:
    """The models that the root file sees. Its own hide included ones of the same name."""
    active: set[Path] = set()

    @cache
    def read_file_models(path: Path) -> dict[str, Model]:
        active.add(path)
        included: dict[str, Model] = {}
        ambiguous = set()
        for include, other in documents.includes[path].items():
            with prefix_errors(f'include "{include}"'):
                for name, model in ({} if other in active else read_file_models(other)).items():
                    if included.setdefault(name, model) != model:
                        ambiguous.add(name)
        active.remove(path)
        with prefix_errors("[model.NAME]"):
            tables = read_table(documents.tables[path].get("model", {}))
        if conflicts := sorted(ambiguous - tables.keys()):
            raise InputError(f'two included files define model "{conflicts[0]}". Rename one.')
        macros = documents.collect_macros(path) if tables else {}
        return included | _resolve_tables(tables, included, macros)

    return read_file_models(documents.root)


def _resolve_tables(
    tables: Table, included: Mapping[str, Model], macros: Mapping[str, Macro]
) -> dict[str, Model]:
    """Read each table after the one that it extends, whatever their order in the file."""
    models: dict[str, Model] = {}
    pending = dict(tables)
    while pending:
        count = len(pending)
        for name, table in list(pending.items()):
            with prefix_errors(f'model "{name}"'):
                base = None
                if "extends" in read_table(table):
                    base_name = read_text(table["extends"], "extends")
                    if base_name in pending and (base_name != name or name not in included):
                        continue
                    base = get_model({**included, **models}, base_name)
                models[name] = read_model(name, pending.pop(name), macros, base)
        if len(pending) == count:
            raise InputError(f"`extends` forms a cycle among the models {', '.join(pending)}.")
    return {name: models[name] for name in tables}


def get_model(models: Mapping[str, Model], name: str) -> Model:
    if name not in models:
        advice = f"Use one of: {', '.join(models)}" if models else f"Declare it as [model.{name}]"
        raise InputError(f'there is no model "{name}". {advice}.')
    return models[name]


def read_model(
    name: str, table: Table, macros: Mapping[str, Macro] | None = None, base: Model | None = None
) -> Model:
    """Read one [model.NAME] table. `base` is the model that it extends."""
    read_table(table, (*_KEYS, "note"))
    base = base or Model(name)
    added = {key: read_texts(table.get(key, []), key) for key in _LIST_KEYS}
    written = {**base.table, **table, **{k: (*base.table.get(k, ()), *added[k]) for k in added}}
    ints, reals = written["int"], written["real"]
    parameters = validate_names(ints + reals)

    def parse_entry(key: str, text: object, names: Collection[str], condition: bool) -> Expr:
        with prefix_errors(key):
            return parse(read_text(text, key), names, macros, condition)

    assumptions = enumerate(added["assume"], 1)
    assume = tuple(parse_entry(f"assume {i}", x, parameters, True) for i, x in assumptions)
    values: dict[str, Any] = {"ints": ints, "reals": reals, "assume": base.assume + assume}
    for key, other in (("blocks", "prefix"), ("prefix", "blocks")):
        if key in table:
            with prefix_errors(key):
                sizes = read_table(table[key])
                if other in table or not sizes or (key == "prefix" and len(sizes) > 1):
                    raise InputError(
                        'write either blocks = { x = "n", ... } or prefix = { x = "n" }.'
                    )
                blocks = [Block(x, parse_entry(x, sizes[x], parameters, False)) for x in sizes]
            values |= {"blocks": tuple(blocks), "is_prefix": key == "prefix"}
            written[key] = frozendict({x: str(size) for x, size in sizes.items()})
            written.pop(other, None)
    model = replace(base, name=name, **values)
    for key, example in _EXAMPLES.items():
        if key not in written and not (key == "blocks" and model.is_prefix):
            raise InputError(f"it has no `{key}`. Add it, as in {key} = {example}.")

    names = validate_names(parameters + model.state_variables)
    values = {key: read_choice(table[key], key, _CHOICES[key]) for key in _CHOICES if key in table}
    for key in (*_STATE_KEYS, *_PARAMETER_KEYS):
        if key in table:
            values[key] = parse_entry(key, table[key], names, key in ("goal", "feasible"))
        if key in written:
            scope = names if key in _STATE_KEYS else parameters
            if unknown := sorted(get_free_names(values.get(key, getattr(base, key))) - {*scope}):
                raise InputError(f"`{key}` names `{unknown[0]}`. Use only: {', '.join(scope)}.")
    if "rate" not in written:
        values["rate"] = Node("/", (ONE, model.length))
    written.pop("extends", None)
    model = replace(model, table=frozendict(written), **values)
    for key, mutation in (("rate", "standard-bit"), ("beta", "heavy-tailed")):
        if key in table and model.mutation != mutation:
            raise InputError(f'`{key}` applies only to mutation = "{mutation}". Remove one.')
    return model
