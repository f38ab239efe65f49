"""A proof as a tree of sentences, which the terminal and HTML renderers share."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from proofs.language.phrase import Phrase, join_phrases, render_phrase
from proofs.language.printer import format_expr

_WIDTH = 100
_NO_BREAK_SPACE = "\0"  # keeps a short formula on one line


@dataclass(eq=False)
class Line:
    """A sentence, and beneath it the argument for it or the proof of its case."""

    phrase: Phrase  # without the full stop
    body: list[Line] = field(default_factory=list)
    reasons: tuple[Line, ...] = ()  # the earlier lines that it cites
    link: str = ", using "  # what comes before their numbers
    number: int | None = None  # set where a later line cites it
    is_folded: bool = False  # a page shows its body on request, and plain text leaves it out

    @property
    def sentence(self) -> Phrase:
        numbers = [f"({x})" for x in sorted({x.number for x in self.reasons if x.number})]
        citation = (self.link, *join_phrases(numbers)) if numbers else ()
        return *self.phrase, *citation, ":" if self.body and not self.is_folded else "."


@dataclass(frozen=True)
class Outline:
    opening: tuple[Line, ...]  # the claim, with its definitions written out
    lines: tuple[Line, ...]

    def walk(self) -> Iterator[tuple[int, Line]]:
        """Every line that is not folded away, in reading order, with its depth."""
        pending = [(0, line) for line in reversed((*self.opening, *self.lines))]
        while pending:
            depth, line = pending.pop()
            yield depth, line
            pending += [(depth + 1, inner) for inner in reversed(line.body) if not line.is_folded]

    def __str__(self) -> str:
        """Short sentences that nothing cites run on, as in a paragraph."""
        paragraphs: list[tuple[int, str]] = []
        is_open = False
        for depth, line in self.walk():
            text = _format_sentence(line)
            is_plain = not (line.number or line.body) and isinstance(line.phrase[0], str)
            if is_plain and is_open and paragraphs[-1][0] == depth:
                joined = f"{paragraphs[-1][1]} {text}"
                if 2 * depth + len(joined) <= _WIDTH:
                    paragraphs[-1] = depth, joined
                    continue
            paragraphs.append((depth, text))
            is_open = is_plain
        return "\n".join(_wrap_paragraph(text, depth) for depth, text in paragraphs)


def _format_sentence(line: Line) -> str:
    sentence = render_phrase(
        line.sentence, str, lambda expr: _prevent_line_breaks(format_expr(expr).replace("==", "="))
    )
    return f"({line.number}) {sentence}" if line.number else sentence


def _wrap_paragraph(text: str, depth: int) -> str:
    indent = "  " * depth
    return textwrap.fill(
        text,
        max(_WIDTH, len(indent) + _WIDTH // 2),
        initial_indent=indent,
        subsequent_indent=indent + " " * 4,
        break_long_words=False,
        break_on_hyphens=False,
    ).replace(_NO_BREAK_SPACE, " ")


def _prevent_line_breaks(formula: str) -> str:
    return formula.replace(" ", _NO_BREAK_SPACE) if len(formula) < _WIDTH // 2 else formula
