"""Expressions as LaTeX, for math mode. They need amsmath and amssymb."""

import re
from collections.abc import Iterable
from itertools import batched

from proofs.checker.syntax import Expr
from proofs.export.latex_text import MATH_SYMBOLS, escape_latex
from proofs.language.boxes import Box, is_tall
from proofs.language.typeset import typeset

_COMMANDS = frozendict(fraction=r"\frac", binomial=r"\binom", root=r"\sqrt")


def render_latex(expr: Expr, names: Iterable[str] = ()) -> str:
    r"""No variable of `expr` gets the same symbol as another of `expr` or of `names`.

    >>> from proofs.checker.parser import parse
    >>> print(render_latex(parse("eps^2/3", ["eps"])))
    \frac{\varepsilon^{2}}{3}
    """
    return _serialize_box(typeset(expr, names))


def _serialize_box(box: Box) -> str:
    kind, text, parts = box.kind, box.text, [_serialize_box(part) for part in box.parts]
    match kind:
        case "row":
            return " ".join(parts)
        case "number":
            return r"\allowbreak ".join(re.findall(".{1,30}", text))
        case "word":
            return rf"\mathrel{{\text{{{text}}}}}"
        case "comma":
            return r",\allowbreak"
        case "letter" | "name" | "upright":
            return _serialize_name(box)
        case "infix" | "sign":
            return _serialize_symbol(text)
        case "fence":
            left, right = (r"\left", r"\right") if is_tall(box) else ("", "")
            brackets = (
                (r"\lvert", r"\rvert") if text == "||" else tuple(map(_serialize_symbol, text))
            )
            gap = "" if text in ("()", "[]") else " "
            return f"{left}{brackets[0]}{gap}{parts[0]}{gap}{right}{brackets[1]}"
        case "power" | "subscript":
            return f"{parts[0]}{'^' if kind == 'power' else '_'}{{{parts[1]}}}"
        case "series" | "integral":
            return f"{_serialize_symbol(text)}_{{{parts[0]}}}^{{{parts[1]}}}"
        case "under":
            return f"{parts[0]}_{{{parts[1]}}}"
        case "differential":
            return rf"\,\mathrm{{d}}{{{parts[0]}}}"
        case "cases":
            rows = (rf"{value} & {case}" for value, case in batched(parts, 2, strict=True))
            return r"\begin{cases} " + r" \\ {} ".join(rows) + r" \end{cases}"
    return _COMMANDS[kind] + "".join(f"{{{part}}}" for part in parts)


def _serialize_symbol(text: str) -> str:
    return MATH_SYMBOLS.get(text, text)


def _serialize_name(box: Box) -> str:
    is_ascii = re.fullmatch("[A-Za-z0-9_]+", box.text)
    is_symbol = box.text in MATH_SYMBOLS and box.kind != "name"
    if is_symbol or (box.kind == "letter" and is_ascii and box.text != "_"):
        return _serialize_symbol(box.text)
    if box.kind != "upright":
        return rf"\{'mathit' if is_ascii else 'textit'}{{{escape_latex(box.text)}}}"
    if box.text in ("ln", "log", "exp", "min", "max", "Pr"):
        return f"\\{box.text}"
    command = "textrm" if not is_ascii else "operatorname" if len(box.text) > 1 else "mathrm"
    return rf"\{command}{{{escape_latex(box.text)}}}"
