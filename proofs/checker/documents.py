"""TOML documents, with their tables, includes and definitions; and certificate files."""

import itertools
import json
import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from proofs.checker.errors import CertificateError, InputError, require
from proofs.checker.hints import describe_toml_line
from proofs.checker.lexer import NAME, tokenize
from proofs.checker.limits import MAX_CERTIFICATE_BYTES, MAX_DIGITS, MAX_FILE_BYTES
from proofs.checker.parser import Macro
from proofs.checker.signatures import RESERVED_FUNCTIONS
from proofs.checker.syntax import CONNECTIVES

CLAIM_KEYS = (
    *("id", "int", "real", "sequence", "random", "eventually", "assume", "show", "expect"),
    *("witness", "use", "source", "family", "note", "model", "phase", "invariant"),
)
# A definition with one of these names is a line of a claim under the wrong heading.
_MISPLACED_KEYS = (
    *("id", "int", "real", "eventually", "assume", "show", "expect", "witness", "use"),
    *("source", "family", "note", "include"),
)
# What TOML's escapes make of \beta, \epsilon, \frac, \theta, \nu and \rho in double quotes.
_LATEX_ESCAPE = re.compile(
    r"\\(?:[bef][A-Za-z]*|t(?:heta|au|imes|ext\w*|o|op|ilde|frac|an|anh|riangle\w*)"
    r"|n(?:u|e|eq|abla|otin|leq|geq|mid)|r(?:ho|ight\w*|ceil|floor|angle|vert|m))(?![A-Za-z])"
)
_TOML_STRING_OR_COMMENT = re.compile(
    r"""#.*|'''(?s:.*?)'{3,5}|'.*?'|"{3}(?s:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\\n])*+\""""
)

type Table = Mapping[str, Any]


@contextmanager
def prefix_errors(location: str) -> Iterator[None]:
    """Put `location` before the message of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{location}: {error}") from None


def list_catalogues(catalogues: Path | None) -> dict[str, Path]:
    return {path.stem: path for path in sorted(catalogues.glob("*.toml"))} if catalogues else {}


def resolve_path(name: str, directory: Path, catalogues: Path | None) -> Path:
    """Return the catalogue with this name, or else the path relative to `directory`."""
    return list_catalogues(catalogues).get(name, directory / name)


def read_document(path: Path, catalogues: Path | None = None) -> Table:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        choices = f", or one of: {', '.join(list_catalogues(catalogues))}" if catalogues else ""
        raise InputError(f"cannot read it ({error}). Name a file{choices}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"it is past the limit of {MAX_FILE_BYTES:,} bytes. Split it.")
    if max(map(len, re.findall(rb"\w{100,}", data)), default=0) > MAX_DIGITS:
        raise InputError(f"a number in it is past the limit of {MAX_DIGITS:,} digits.")
    try:
        text = unicodedata.normalize("NFC", data.decode("utf-8-sig")).replace("\xa0", " ")
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text. Save it as UTF-8.") from None
    text = re.sub("\r\n?", "\n", text)
    try:
        # Floats stay text, so that 0.1 in a witness is exact.
        document = tomllib.loads(text, parse_float=str)
    except tomllib.TOMLDecodeError as error:
        hint = describe_toml_line(text.split("\n")[error.lineno - 1])
        raise InputError(f"it is not TOML: {error}. {hint}") from None
    except RecursionError:
        raise InputError("it is not TOML: it is nested too deeply.") from None
    _reject_latex_escapes(text)
    return read_table(document, ("include", "define", "model", "claim"))


def _reject_latex_escapes(text: str) -> None:
    """Raise if TOML reads the start of a LaTeX command in `text` as a control character."""
    for literal in _TOML_STRING_OR_COMMENT.finditer(text) if "\\" in text else ():
        if literal[0][0] == '"' and (
            match := _LATEX_ESCAPE.search(literal[0].replace("\\\\", "  "))
        ):
            line = text.count("\n", 0, literal.start() + match.start()) + 1
            raise InputError(
                f"line {line}: in double quotes, TOML reads the `{match[0][:2]}` of `{match[0]}` "
                f"as a control character. Use single quotes, as in '{match[0]}'."
            )


def read_certificate(path: Path) -> Any:
    try:
        require(path.stat().st_size <= MAX_CERTIFICATE_BYTES, "it is past the limit on size")
        return json.loads(path.read_bytes(), parse_int=_parse_short_integer)
    except (OSError, ValueError, RecursionError) as error:
        raise CertificateError(f"it cannot be read, and may be cut short: {error}") from None


def _parse_short_integer(text: str) -> int:
    require(len(text) < 20, "a number outside a term is too long")
    return int(text)


class DocumentSet:
    """A file and all that it includes, directly or not. Each is read once."""

    def __init__(self, path: Path, document: Table, catalogues: Path | None = None):
        self.catalogues = catalogues
        self.tables: dict[Path, Table] = {}
        self.includes: dict[Path, dict[str, Path]] = {}
        self._definitions: dict[Path, list[tuple[str, Macro]]] = {}
        self.root = self._add_document(path, document)

    def _add_document(self, path: Path, document: Table) -> Path:
        key = path.resolve()
        self.tables[key], self.includes[key] = document, {}
        for name in read_texts(document.get("include", []), "include"):
            with prefix_errors(f'include "{name}"'):
                other = resolve_path(name, path.parent, self.catalogues)
                if "\0" in name or other.resolve() not in self.tables:
                    self._add_document(other, read_document(other, self.catalogues))
                self.includes[key][name] = other.resolve()
        with prefix_errors("[define]"):
            entries = read_table(document.get("define", {})).items()
            self._definitions[key] = [_read_macro(head, body) for head, body in entries]
        return key

    def get_visible_paths(self, path: Path) -> set[Path]:
        """Return `path` and all that it includes, directly or not."""
        visible, pending = set[Path](), [path]
        while pending:
            visible.add(current := pending.pop())
            pending += set(self.includes[current].values()) - visible
        return visible

    def collect_macros(self, path: Path) -> dict[str, Macro]:
        """Return the definitions of the file at `path` and of those that it includes."""
        visible = self.get_visible_paths(path)
        macros: dict[str, Macro] = {}
        for key, definitions in self._definitions.items():
            for name, macro in definitions if key in visible else ():
                if macros.setdefault(name, macro) != macro:
                    raise InputError(f"`{name}` has two different definitions. Rename one.")
        _reject_cycles(macros)
        return macros


def _read_macro(head: str, body: object) -> tuple[str, Macro]:
    if head in _MISPLACED_KEYS:
        target = "before the first heading" if head == "include" else "under its [[claim]]"
        raise InputError(f"`{head}` is a key and cannot be defined. Move the line {target}.")
    match = re.fullmatch(rf"\s*({NAME})\s*(?:\((.*)\))?\s*", head, re.DOTALL)
    if not match or tokenize(match[1])[0].text in (*RESERVED_FUNCTIONS, *CONNECTIVES):
        raise InputError(f'"{head}" cannot be defined. Use a new name, as in "f(x, y)".')
    listed = (match[2] or "").strip()
    parameters = tuple(name.strip() for name in listed.split(",")) if listed else ()
    return match[1], Macro(validate_names(parameters), read_text(body, head))


def _reject_cycles(macros: Mapping[str, Macro]) -> None:
    def iter_calls(macro: Macro) -> Iterator[str]:
        for (_, name, _), after in itertools.pairwise(tokenize(macro.body)):
            bare = name in macros and not macros[name].parameters and name not in macro.parameters
            if bare or after.text == "(":
                yield name

    try:
        TopologicalSorter({name: iter_calls(macro) for name, macro in macros.items()}).prepare()
    except CycleError as error:
        raise InputError(f"definitions form a cycle: {' -> '.join(error.args[1])}.") from None


def validate_names(names: tuple[str, ...]) -> tuple[str, ...]:
    """Return `names` if they are distinct identifiers."""
    seen = set()
    for name in names:
        if not re.fullmatch(NAME, name) or name in (*CONNECTIVES, "ln"):
            raise InputError(f'"{name}" cannot be a name. List names one by one: ["n", "k"].')
        if name in seen:
            raise InputError(f"`{name}` is declared twice. Keep one.")
        seen.add(name)
    return names


def read_table(value: object, keys: Collection[str] | None = None) -> Table:
    """Return `value` if it is a table with no key outside `keys`."""
    if not isinstance(value, Mapping):
        raise InputError("a table of `key = value` entries is needed here.")
    for key in value:
        if keys is not None and key not in keys:
            close = get_close_matches(key.lower(), list(keys), 1)
            advice = f"Did you mean `{close[0]}`?" if close else f"Use: {', '.join(keys)}."
            raise InputError(f"unknown key `{key}`. {advice}")
    return value


def read_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def read_texts(value: object, key: str) -> tuple[str, ...]:
    return tuple(read_text(item, key).strip() for item in read_list(value))


def read_text(value: object, key: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f'`{key}` must be text in "quotes".')
    return str(value)


def read_choice(value: object, key: str, choices: Collection[str]) -> str:
    choice = read_text(value, key).strip().lower()
    if choice not in choices:
        raise InputError(f'`{key}` is "{choice}". Use one of: {", ".join(choices)}.')
    return choice
