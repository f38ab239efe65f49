"""Variable names as mathematical symbols."""

import re
import unicodedata
from collections.abc import Iterable

from proofs.language.boxes import Box

_LOWERCASE = re.findall(
    r"\w+",
    "alpha beta gamma delta zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon chi psi omega",
)
_UPPERCASE = re.findall(r"\w+", "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega")


def _look_up_letter(name: str) -> str:
    case = "SMALL" if name.islower() else "CAPITAL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.lower().replace('lambda', 'lamda')}")


GREEK = {name: _look_up_letter(name) for name in _LOWERCASE + _UPPERCASE}
GREEK |= {"epsilon": "ϵ", "varepsilon": "ε", "phi": "ϕ", "varphi": "φ", "vartheta": "ϑ"}


def assign_symbols(names: Iterable[str]) -> dict[str, Box]:
    """Return a different symbol for each name.

    Where several names have one conventional symbol, as x_1 and x1 do, the most literal name gets
    it, and the others are shown as they were typed.

    >>> {name: box.text for name, box in assign_symbols(["eps", "ε", "delta"]).items()}
    {'ε': 'ε', 'delta': 'δ', 'eps': 'eps'}
    """
    symbols: dict[str, Box] = {}
    used: set[str] = set()
    for name in sorted(set(names), key=_rank_name):
        symbol = _make_symbol(name)
        if (appearance := unicodedata.normalize("NFKC", repr(symbol))) in used:
            symbol = _make_verbatim_symbol(name)
        used.add(appearance)
        symbols[name] = symbol
    return symbols


def _rank_name(name: str) -> tuple[bool, bool, bool, str]:
    return not unicodedata.is_normalized("NFKC", name), name.isascii(), "_" not in name, name


def _make_verbatim_symbol(name: str) -> Box:
    """A look-alike character, such as the micro sign, is followed by its code point."""
    characters = (
        x if unicodedata.is_normalized("NFKC", x) else f"{x}[U+{ord(x):04X}]" for x in name
    )
    return Box("name", "".join(characters))


def _make_symbol(name: str) -> Box:
    """delta_s and m2 get a subscript."""
    if match := re.fullmatch(r"([^\W_]+)_([^\W_]+)|([^\W\d_]+)([0-9]+)", name):
        stem, index = filter(None, match.groups())
        subscript = Box("number", index) if re.fullmatch("[0-9]+", index) else _make_symbol(index)
        return Box("subscript", parts=(_make_letters(stem), subscript))
    return _make_letters(name)


def _make_letters(name: str) -> Box:
    letters = "ε" if name == "eps" else GREEK.get(name, name)
    return Box("letter" if len(letters) == 1 else "name", letters)
