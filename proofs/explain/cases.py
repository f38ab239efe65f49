"""Lays out the two cases of a split, with as little indentation as possible."""

from proofs.checker.syntax import Node
from proofs.explain.outline import Line
from proofs.language.phrase import Math

type Case = tuple[Math, list[Line]]  # a condition and its proof


def arrange_cases(cases: list[Case]) -> list[Line]:
    """The shorter case comes first, so that a chain of cases need not be indented."""
    (short, short_body), (long, long_body) = sorted(cases, key=lambda case: _count_lines(case[1]))
    if _is_one_sentence(short_body) and _is_one_sentence(long_body):
        return _join_sentences(short, short_body[0], long, long_body[0])
    if _is_one_sentence(short_body):
        return [_prefix_condition(short, short_body[0]), Line(("So let ", long)), *long_body]
    if any(line.phrase[0] in ("Case ", "If ") for line in long_body):
        return [Line(("Case ", short), short_body), Line(("So let ", long)), *long_body]
    return [Line(("Case ", condition), body) for condition, body in cases]


def _join_sentences(condition: Math, line: Line, other_condition: Math, other: Line) -> list[Line]:
    either = Math(Node("or", (condition.expr, other_condition.expr)))
    common, longer = sorted((line.phrase, other.phrase), key=len)
    if common == longer[: len(common)] and not (line.reasons or other.reasons):
        return [Line((*common, ", whether ", either))]
    if (line.phrase, line.reasons) == (other.phrase, other.reasons):
        return [_prefix_condition(either, line)]
    return [_prefix_condition(condition, line), _prefix_condition(other_condition, other)]


def _count_lines(lines: list[Line]) -> int:
    return sum(1 + _count_lines(line.body) for line in lines)


def _is_one_sentence(lines: list[Line]) -> bool:
    opening = lines[0].phrase[0]
    return len(lines) == 1 and not lines[0].body and isinstance(opening, str)


def _prefix_condition(condition: Math, line: Line) -> Line:
    opening = str(line.phrase[0]).removeprefix("Now ").removeprefix("Then ")
    line.phrase = ("If ", condition, ", ", opening[:1].lower() + opening[1:], *line.phrase[1:])
    return line
