"""Abbreviations for the long terms that occur repeatedly in a proof."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from proofs.checker.syntax import BINDERS, Expr, Node, get_free_names, iter_subterms
from proofs.explain.formulas.simplification import count_characters, iter_outer_nodes
from proofs.explain.outline import Line
from proofs.language.operators import CALL
from proofs.language.phrase import Math

_LETTERS, _SERIES_LETTERS = "ABCDFGJKLMN", "STUVWPQR"  # E, H, I and O would be misread
_LIMITS = "muvwxyz"
_ABBREVIATED_OPERATORS = ("ceil", "floor", "log", "exp", "sqrt", "+", "/")
_MIN_LENGTH, _MIN_REPEATS, _MIN_SAVED_CHARACTERS = 18, 4, 90


def abbreviate_terms(lines: Sequence[Line], variables: Sequence[str]) -> list[Math]:
    """Rewrite `lines` in place, and return the definitions, in dependency order."""
    formulas = [x.expr for line in lines for x in line.phrase if isinstance(x, Math)]
    abbreviator = _Abbreviator(formulas, variables)
    abbreviator.name_series()
    abbreviator.name_terms()
    rewritten = iter(abbreviator.formulas)
    for line in lines:
        line.phrase = tuple(
            Math(next(rewritten)) if isinstance(x, Math) else x for x in line.phrase
        )
    return abbreviator.definitions


class _Abbreviator:
    def __init__(self, formulas: list[Expr], variables: Sequence[str]):
        self.formulas, self.known_names = formulas, set(variables)
        self.used_names = {
            x for expr in formulas for x in iter_subterms(expr) if isinstance(x, str)
        }
        self.used_names |= self.known_names
        self.definitions: list[Math] = []

    def name_series(self) -> None:
        """Sums that differ only in their upper limit become one function of it."""
        for limit in [x for x in _LIMITS if x not in self.used_names][:1]:
            counts = Counter(
                _replace_upper_limit(x, limit) for x in self._iter_nodes() if x.op in BINDERS
            )
            frequent = (x for x, n in counts.items() if n >= _MIN_REPEATS)
            closed = (x for x in frequent if get_free_names(x) <= {*self.known_names, limit})
            for letter, series in zip(
                self._list_unused_letters(_SERIES_LETTERS), closed, strict=False
            ):
                self.definitions.append(Math(Node("==", (Node(CALL, (letter, limit)), series))))
                self._rewrite_formulas(partial(_replace_by_call, series, letter))

    def name_terms(self) -> None:
        for letter in self._list_unused_letters(_LETTERS):
            counts = Counter(x for x in self._iter_nodes() if x.op in _ABBREVIATED_OPERATORS)
            frequent = (x for x, n in counts.items() if n >= _MIN_REPEATS)
            sizes = {
                x: count_characters(x) for x in frequent if get_free_names(x) <= self.known_names
            }
            long = (x for x, size in sizes.items() if size >= _MIN_LENGTH)
            candidates = [x for x in long if (counts[x] - 1) * sizes[x] >= _MIN_SAVED_CHARACTERS]
            if not candidates:
                return
            term = min(candidates, key=sizes.__getitem__)
            self.definitions.append(Math(Node("==", (letter, term))))
            self._rewrite_formulas({term: letter}.get)
            self.known_names.add(letter)

    def _list_unused_letters(self, letters: str) -> list[str]:
        return [x for x in letters if x not in self.used_names]

    def _iter_nodes(self) -> Iterator[Node]:
        return (part for expr in self.formulas for part in iter_outer_nodes(expr))

    def _rewrite_formulas(self, rule: Callable[[Node], Expr | None]) -> None:
        self.formulas = [_rewrite_nodes(expr, rule) for expr in self.formulas]


def _replace_upper_limit(series: Node, limit: Expr) -> Node:
    index, low, _, term = series.args
    return Node(series.op, (index, low, limit, term))


def _replace_by_call(series: Node, letter: str, part: Node) -> Expr | None:
    is_same = part.op == series.op and _replace_upper_limit(part, series.args[2]) == series
    return Node(CALL, (letter, part.args[2])) if is_same else None


def _rewrite_nodes(expr: Expr, rule: Callable[[Node], Expr | None]) -> Expr:
    if not isinstance(expr, Node):
        return expr
    if (new := rule(expr)) is not None or expr.op in BINDERS:
        return expr if new is None else new
    return Node(expr.op, tuple(_rewrite_nodes(x, rule) for x in expr.args))
