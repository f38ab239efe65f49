"""Where claims come from: files, catalogue names, text and sympy expressions."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import filterfalse
from pathlib import Path
from typing import Any

from checks import catalogue
from checks.catalogue import CATALOGUE, load_definitions
from checks.support.files import read_path
from proofs.checker.claims import Claim, ClaimFile, read_claim
from proofs.checker.errors import InputError
from proofs.language.latex.steps import Paper
from proofs.language.printer import format_expr
lazy from proofs.language import sympy_declarations, sympy_reader
lazy from proofs.language.latex.paper import load_paper
lazy from proofs.language.latex.translation import translate_claim

# The path of claims that were given with no file. An output directory gets a file of this name.
INLINE_PATH = Path("evocert-claims.toml")
_LATEX_SUFFIXES = (".tex", ".ltx")
LocatedClaim = tuple[ClaimFile, Claim]


def to_list(value: Any) -> list[Any]:
    """Return `value` as a list: None is empty, and a string or a scalar is one item."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def read_strings(value: object, name: str) -> list[str]:
    """Return one string or several as a list, or raise an InputError that names the parameter."""
    items = to_list(value)
    if not all(isinstance(item, str) for item in items):
        raise InputError(f"{name} must be a string or a list of strings, not {value!r}.")
    return items


def read_flag(value: object, name: str) -> bool:
    if value not in (True, False, None):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


@dataclass(frozen=True)
class InlineClaimOptions:
    """What the claims that are given with no file have in common."""

    assume: Any = None
    ints: Any = None
    reals: Any = None
    expect: str | None = None
    include: Any = None
    sequences: Any = None
    random: Any = None
    eventually: Any = None
    latex: Any = None  # true if `show` and `assume` are LaTeX

    @property
    def is_given(self) -> bool:
        return any(to_list(value) for name, value in vars(self).items() if name != "latex")


def load(source: str | Path) -> ClaimFile:
    """Read a claim file, a paper's `.tex` file, or the built-in catalogue of that name."""
    path = read_path(source, "the claim file")
    return load_paper(path) if path.suffix.lower() in _LATEX_SUFFIXES else catalogue.load(source)


def load_sources(
    sources: Iterable[Any], shown: Iterable[Any], options: InlineClaimOptions
) -> list[ClaimFile]:
    """Read each source as a file, unless it is an inequality. Each of `shown` is one."""
    files: dict[Path, ClaimFile] = {}
    statements = list(shown)
    for source in sources:
        if _is_statement(source, options):
            statements.append(source)
        elif options.is_given and _is_bare_name(source):
            raise InputError(f"`{source}` is not a file. Join variables by commas: --real x,y.")
        else:
            file = source if isinstance(source, ClaimFile) else load(source)
            files.setdefault(file.path.resolve(), file)
    if statements:
        return [*files.values(), _read_inline_claims(statements, options)]
    if options.is_given:
        raise InputError("assumptions and variables go with a claim to show. A file has its own.")
    if not files:
        raise InputError('name a claim file, or give a claim to show, such as "2^10 > 10^3".')
    return list(files.values())


def _is_statement(source: Any, options: InlineClaimOptions) -> bool:
    if isinstance(source, str):
        named_as_file = source.endswith((".toml", *_LATEX_SUFFIXES)) or os.path.exists(source)
        return not named_as_file and bool(
            re.search(r"[<>=≤≥≠⩽⩾]" + r"|\\" * bool(options.latex), source)
        )
    return not isinstance(source, os.PathLike | ClaimFile)


def _is_bare_name(source: Any) -> bool:
    return isinstance(source, str) and source.isidentifier() and not os.path.exists(source)


def _read_inline_claims(statements: Sequence[Any], options: InlineClaimOptions) -> ClaimFile:
    for source in to_list(options.include):
        read_path(source, "include")
    macros = load_definitions(to_list(options.include))
    ids = ["claim"] if len(statements) == 1 else [f"claim-{i + 1}" for i in range(len(statements))]
    tables = (
        _build_claim_table(name, show, options) for name, show in zip(ids, statements, strict=True)
    )
    if read_flag(options.latex, "latex"):
        claims = (read_claim(translate_claim(table, macros), macros) for table in tables)
        return Paper(INLINE_PATH, macros, tuple(claims))
    return ClaimFile(INLINE_PATH, macros, tuple(read_claim(table, macros) for table in tables))


def _build_claim_table(claim_id: str, show: Any, options: InlineClaimOptions) -> dict[str, Any]:
    if options.latex:
        read_strings([show, *to_list(options.assume)], "with latex=True, each formula")
    ints, reals = _split_names(options.ints), _split_names(options.reals)
    sequences, random = _split_names(options.sequences), _read_distributions(options.random)
    conditions = [show, *to_list(options.assume)]
    declared: list[str] = []
    given = [*conditions, *to_list(options.ints), *to_list(options.reals)]
    if trees := [x for x in given if not isinstance(x, str)]:
        conditions[1:] = filterfalse(sympy_reader.is_true, conditions[1:])
        conditions = [
            x if isinstance(x, str) else format_expr(sympy_reader.convert_expression(x))
            for x in conditions
        ]
        declarations = sympy_declarations.collect_declarations(trees, ints, reals)
        ints, reals, declared = declarations.ints, declarations.reals, declarations.assumptions
        sequences = list(dict.fromkeys(sequences + declarations.sequences))
        for name, distribution in declarations.distributions.items():
            if random.setdefault(name, distribution) != distribution:
                raise InputError(f"`{name}` has two distributions. Take it out of `random`.")
    optional = {
        "sequence": sequences,
        "random": random,
        "eventually": None if options.eventually is None else str(options.eventually),
    }
    return {
        "id": claim_id,
        "int": ints,
        "real": reals,
        "assume": declared + conditions[1:],
        "show": conditions[0],
        "expect": options.expect or "proved",
        **{key: value for key, value in optional.items() if value},
    }


def _read_distributions(value: Any) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {str(name): text for name, text in value.items()}
    distributions: dict[str, str] = {}
    for item in to_list(value):
        if not (match := re.fullmatch(r"\s*(\w+)\s*[=~](.+)", str(item))):
            raise InputError(
                f'random: write a name and a distribution, as in "X=Binomial(n, p)", not "{item}".'
            )
        if match[1] in distributions:
            raise InputError(f"random: `{match[1]}` is declared twice. Keep one.")
        distributions[match[1]] = match[2].strip()
    return distributions


def _split_names(value: Any) -> list[str]:
    return [name for item in to_list(value) for name in str(item).replace(",", " ").split()]


def format_source_argument(file: ClaimFile, out: Path) -> str:
    """Return the argument that names `file` on a command line."""
    if file.path == INLINE_PATH:
        return str(out / INLINE_PATH)
    return file.path.stem if file.path.parent == CATALOGUE else str(file.path)


def select_claims(files: Sequence[ClaimFile], only: Sequence[str] = ()) -> list[LocatedClaim]:
    """Return the claims named in `only`, or else all, after the lemmas that they use.

    The lemma for a `use` is always the nearest earlier claim with that id.
    """
    located: list[LocatedClaim] = []
    latest: dict[str, tuple[Path, int]] = {}  # by id: the file, and the index in `located`
    lemma_indices: list[list[int]] = []
    for file in files:
        for source, claim in (*file.lemmas, *((file, claim) for claim in file.claims)):
            path = source.path.resolve()
            if claim.id not in latest or latest[claim.id][0] != path:
                lemma_indices.append([latest[x.id][1] for x in claim.uses if x.id in latest])
                latest[claim.id] = path, len(located)
                located.append((source, claim))
    if not only:
        return located
    chains = {name: name.rpartition("/")[0] for name in latest}  # ID selects ID/1, ID/2, ...
    only = [x for name in only for x in [y for y in chains if name in (y, chains[y])] or [name]]
    for name in only:
        if name not in latest:
            matches = get_close_matches(name, sorted(latest), 1)
            hint = f' The nearest is "{matches[0]}".' if matches else ""
            raise InputError(f'no claim has the id "{name}".{hint}')
    selected = {index for index, (_, claim) in enumerate(located) if claim.id in only}
    for index in reversed(range(len(located))):
        if index in selected:
            selected.update(lemma_indices[index])
    return [located[index] for index in sorted(selected)]


def require_distinct_ids(located: Iterable[LocatedClaim]) -> None:
    defining_files: dict[str, Path] = {}
    for file, claim in located:
        if defining_files.setdefault(claim.id, file.path) != file.path:
            raise InputError(
                f'the id "{claim.id}" is in both {defining_files[claim.id]} and {file.path}, '
                "and saved results are keyed by id. Rename one, or prove the files separately."
            )
