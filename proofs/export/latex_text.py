"""Any text, in ASCII that pdflatex prints with its default fonts."""

import re
import unicodedata

from proofs.language.symbols import GREEK


def _parse_commands(table: str) -> dict[str, str]:
    return {entry[0]: "\\" + entry[1:] for entry in table.split()}


MATH_SYMBOLS = {letter: f"\\{name}" for name, letter in GREEK.items()} | _parse_commands(
    "≤le ≥ge ⩽le ⩾ge ≠ne ≈approx ∼sim ≡equiv ≪ll ≫gg ±pm ×times ÷div ⋅cdot ·cdot ∞infty ∈in "
    "∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∅emptyset ∀forall ∃exists ¬neg ∧wedge ∨vee →to ←gets "
    "↦mapsto ⇒Rightarrow ⇔Leftrightarrow √surd ∑sum ∏prod ∫int ∂partial ∇nabla ℓell ⌈lceil "
    "⌉rceil ⌊lfloor ⌋rfloor ⟨langle ⟩rangle ςvarsigma ϱvarrho $mathdollar §mathsection "
    "…ldots"
)
MATH_SYMBOLS |= {"−": "-"} | {
    letter: rf"\mathbb{{{unicodedata.normalize('NFKC', letter)}}}" for letter in "ℕℤℚℝℂ"
}
_TEXT_SYMBOLS = {
    **{symbol: rf"\ensuremath{{{command}}}" for symbol, command in MATH_SYMBOLS.items()},
    **{symbol: "\\" + symbol for symbol in "#%&_"},
    **{symbol: rf"\{symbol}{{}}" for symbol in "^~`"},
    **{symbol: f"{{{symbol}}}" for symbol in "[*"},  # a table's \\ would take them for its own
    **{symbol: rf"\ensuremath{{{symbol}}}" for symbol in "<>|"},
    **{symbol: rf"\ensuremath{{\{symbol}}}" for symbol in "{}"},
    **{
        symbol: f"{{{command}}}"
        for symbol, command in _parse_commands("ßss øo ØO łl ŁL æae ÆAE œoe ŒOE ıi …ldots").items()
    },
    **{"–": "{--}", "—": "{---}", "“": "{``}", "”": "{''}", "‘": "{`}", "’": "{'}"},
    "\\": r"\ensuremath{\backslash}",
    '"': r"\texttt{\char34}",
}
_ACCENTS = _parse_commands(
    "\u0300` \u0301' \u0302^ \u0303~ \u0304= \u0306u \u0307. \u0308\" \u030ar \u030bH \u030cv "
    "\u0323d \u0327c"
)
_SCRIPTS = {"<super>": "textsuperscript", "<sub>": "textsubscript"}


def escape_latex(text: str) -> str:
    r"""A character that those fonts lack is given by its number.

    >>> print(escape_latex("50% of Erdős's ε in 中"))
    50\% of Erd\H{o}s's \ensuremath{\varepsilon} in {[}U+4E2D]
    """
    escaped = "".join(
        map(_escape_character, unicodedata.normalize("NFC", re.sub(r"\s+", " ", text)))
    )
    return re.sub(r"(?<!\{)(?<!\{-)-(?=-)", "-{}", escaped)  # -- would become a dash


def _escape_character(symbol: str) -> str:
    if symbol in _TEXT_SYMBOLS:
        return _TEXT_SYMBOLS[symbol]
    if symbol.isascii() and symbol.isprintable():
        return symbol
    decomposed = unicodedata.normalize("NFD", symbol)
    base, marks = decomposed[0], decomposed[1:]
    if base.isascii() and marks in _ACCENTS:
        return f"{_ACCENTS[marks]}{{{base}}}"
    form = unicodedata.decomposition(symbol).partition(" ")[0]
    plain = unicodedata.normalize("NFKC", symbol)
    if form in _SCRIPTS:
        return rf"\{_SCRIPTS[form]}{{{escape_latex(plain)}}}"
    return escape_latex(plain if form == "<compat>" else f"[U+{ord(symbol):04X}]")
