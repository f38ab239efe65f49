"""Expressions as MathML, which browsers typeset without a script."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import batched

from proofs.checker.syntax import Expr
from proofs.language.boxes import Box, is_tall
from proofs.language.typeset import typeset

_TAGS = frozendict(fraction="mfrac", root="msqrt", power="msup", subscript="msub", under="munder")
_THIN_SPACE = '<mspace width=".17em"/>'
_SEGMENT_LENGTH = 14  # symbols after which the next operator offers a line break
_MAX_UNBROKEN_FENCE = 26  # symbols past which a line may break inside parentheses too


def render_mathml(expr: Expr, names: Iterable[str] = ()) -> str:
    """Browsers break no line inside <math>, so a long formula is split into several.

    No variable of `expr` gets the same symbol as another of `expr` or of `names`.

    >>> render_mathml("eps")
    '<math><mi>ε</mi></math>'
    """
    segments: list[list[Box]] = [[]]
    length = 0
    for box in _flatten_box(typeset(expr, names)):
        is_after_comma = segments[-1] and segments[-1][-1].kind == "comma"
        if length > _SEGMENT_LENGTH and (box.kind in ("infix", "word") or is_after_comma):
            segments.append([])
            length = 0
        segments[-1].append(box)
        length += _count_symbols(box)
    return "<wbr>".join(f"<math>{_serialize_row(segment)}</math>" for segment in segments)


def _flatten_box(box: Box) -> list[Box]:
    if box.kind == "row":
        return [piece for part in box.parts for piece in _flatten_box(part)]
    if box.kind == "fence" and box.text == "()" and _count_symbols(box) > _MAX_UNBROKEN_FENCE:
        return [Box("sign", "("), *_flatten_box(box.parts[0]), Box("sign", ")")]
    return [box]


def _count_symbols(box: Box) -> int:
    counts = [_count_symbols(part) for part in box.parts]
    return len(box.text) + (max(counts) if box.kind in ("fraction", "cases") else sum(counts))


def _serialize_row(boxes: Sequence[Box]) -> str:
    elements = []
    for index, box in enumerate(boxes):
        if box.kind == "infix" and not index:
            elements.append(f'<mo form="infix">{escape(box.text)}</mo>')
        elif index and _is_function(box) and boxes[index - 1].kind not in ("infix", "sign"):
            elements.append(_THIN_SPACE + _serialize_box(box))
        else:
            elements.append(_serialize_box(box))
    return "".join(elements)


def _is_function(box: Box) -> bool:
    head = box.parts[0] if box.kind == "subscript" else box
    return head.kind == "upright" and len(head.text) > 1


def _serialize_box(box: Box) -> str:
    kind, text = box.kind, escape(box.text)
    if kind == "row":
        return f"<mrow>{_serialize_row(box.parts)}</mrow>"
    if kind == "fence" and not is_tall(box):
        (inner,) = box.parts
        content = _serialize_row(inner.parts if inner.kind == "row" else box.parts)
        return f"<mrow><mtext>{text[0]}</mtext>{content}<mtext>{text[1]}</mtext></mrow>"
    elements = list(map(_serialize_box, box.parts))
    content = "".join(elements)
    match kind:
        case "upright" if len(text) == 1:
            return f'<mi mathvariant="normal">{text}</mi>'
        case "letter" | "upright":
            return f"<mi>{text}</mi>"
        case "name":
            return f'<mi style="font-style:italic">{text}</mi>'
        case "number":
            return f"<mn>{text}</mn>"
        case "word":
            return f"<mtext>\N{NO-BREAK SPACE}{text}\N{NO-BREAK SPACE}</mtext>"
        case "sign":  # as <mtext> it neither stretches nor gets an operator's space
            return f"<mtext>{text}</mtext>"
        case "infix" | "comma":
            return f"<mo>{text}</mo>"
        case "fence":
            return f"<mrow><mo>{text[0]}</mo>{content}<mo>{text[1]}</mo></mrow>"
        case "binomial":
            return f'<mrow><mo>(</mo><mfrac linethickness="0">{content}</mfrac><mo>)</mo></mrow>'
        case "series":
            return f"<munderover><mo>{text}</mo>{content}</munderover>"
        case "integral":
            return f"<msubsup><mo>{text}</mo>{content}</msubsup>"
        case "differential":
            return f'<mrow>{_THIN_SPACE}<mi mathvariant="normal">d</mi>{content}</mrow>'
        case "cases":
            cells = (f'<mtd columnalign="left">{element}</mtd>' for element in elements)
            rows = "".join(f"<mtr>{a}{b}</mtr>" for a, b in batched(cells, 2, strict=True))
            return f"<mrow><mo>{{</mo><mtable>{rows}</mtable></mrow>"
    return f"<{_TAGS[kind]}>{content}</{_TAGS[kind]}>"
