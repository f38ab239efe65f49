"""Functions and big operators, with the rules for how far each one reaches."""

from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, override

from proofs.checker.syntax import INFINITY, Expr, Node, get_free_names
from proofs.language.latex import spellings
from proofs.language.latex.cursor import (
    Cursor,
    find_additive_signs,
    make_unsupported_error,
    unwrap_group,
)
from proofs.language.latex.errors import AmbiguityError, MissingEventuallyError, UnsupportedError
from proofs.language.latex.items import (
    CASES,
    GROUP,
    NUMBER,
    WORD,
    Item,
    Items,
    format_items,
    iter_descendants,
    remove_layout,
    split_items,
)
from proofs.language.latex.scope import spell_letter
from proofs.language.latex.terms import BRACKETS, TermParser, make_ambiguity_error, make_product

_LOGARITHMS = (r"\ln", r"\log", r"\lg")
_OPERATOR_STARTS = spellings.FUNCTIONS | spellings.BIG_OPERATORS
_BINDERS = frozendict({r"\sum": "sum", r"\prod": "prod", r"\max": "maximum", r"\min": "minimum"})
_RANDOM_FUNCTIONS = frozendict(
    dict.fromkeys(("P", "P_bb", "P_bf", "Pr_bf", "Prob"), "Pr")
    | dict.fromkeys(("E", "E_bb", "E_bf", "Ex"), "E")
    | dict.fromkeys(("Var", "Var_bf", "V_bb"), "Var")
)
_ASYMPTOTIC_FUNCTIONS = frozendict(
    {name: name for name in ("O", "o", "Omega", "omega", "Theta")} | {"O_cal": "O"}
)
_INTEGER_LETTERS = ("i", "j", "k", "l", "m", "n", "ell")


class IndexRange(NamedTuple):
    name: str
    low: Expr
    high: Expr


class FunctionParser(TermParser):
    @abstractmethod
    def parse_condition(self, items: Sequence[Item]) -> Expr: ...

    @override
    def parse_construct(self, cursor: Cursor) -> Expr | None:
        kind = cursor.kind
        if kind in (*_LOGARITHMS, r"\exp"):
            return self._parse_elementary(cursor)
        if kind in _BINDERS:
            return self._parse_binder(cursor)
        if kind == r"\int":
            return self._parse_integral(cursor)
        if kind == CASES:
            return self._parse_cases(cursor.read_item())
        return self._parse_named_call(cursor)

    def _parse_named_call(self, cursor: Cursor) -> Expr | None:
        letter = spell_letter(cursor.lookahead)
        if cursor.kind == r"\Pr":
            function = "Pr"
        elif letter and not self.find_name(letter):
            function = (_RANDOM_FUNCTIONS | _ASYMPTOTIC_FUNCTIONS).get(letter, "")
        else:
            return None
        call = cursor.items[cursor.index : cursor.index + 2]
        bracket = unwrap_group(tuple(call[1:]))
        if not (function and len(bracket) == 1 and bracket[0].kind in BRACKETS):
            return None
        is_random = function in _RANDOM_FUNCTIONS.values()
        if is_random and not self.scope.random_variables:
            raise UnsupportedError(f"`{format_items(call)}` needs `random`, or a `define`.")
        if not is_random and not self.scope.is_asymptotic:
            raise MissingEventuallyError(f"`{format_items(call)}` needs `eventually`.")
        cursor.index += 2
        parse = self.parse_condition if function == "Pr" else self.parse_term
        return Node(function, (parse(bracket[0].content),))

    def _parse_elementary(self, cursor: Cursor) -> Expr:
        kind = cursor.read_item().kind
        lower, upper = cursor.read_scripts()
        if lower is not None and kind != r"\log":
            raise UnsupportedError(f"`{kind}` takes no subscript.")
        base = self.scope.log_base if kind in (r"\log", r"\lg") else None
        base = base if lower is None else self.parse_term(lower)
        if kind == r"\lg" and base is None:
            raise AmbiguityError("log(x, 2)", "log(x, 10)", "Add the clause `log 2` or `log 10`")
        exponent = None if upper is None else self.parse_exponent(upper)
        if upper and upper[0].kind == "-":
            raise AmbiguityError(f"a power of {kind}", f"the inverse function of {kind}")

        def apply_function(argument: Expr) -> Expr:
            arguments = (argument,) if base is None else (argument, base)
            call = Node("exp" if kind == r"\exp" else "log", arguments)
            return call if exponent is None else Node("^", (call, exponent))

        first = cursor.lookahead
        if first.kind in BRACKETS or (
            first.kind == GROUP and not find_additive_signs(first.content)
        ):
            argument = self.parse_term(cursor.read_item().content)
            if cursor.kind in ("^", "!"):
                power = cursor.read_item()
                op = "^" if power.kind == "^" else "factorial"
                rest = tuple(map(self.parse_term, power.arguments))
                inside = apply_function(Node(op, (argument, *rest)))
                raise make_ambiguity_error(Node(op, (apply_function(argument), *rest)), inside)
            return apply_function(argument)
        argument = self._parse_bare_argument(cursor)
        if isinstance(argument, Node) and first.kind in _LOGARITHMS and argument.op == "log":
            match argument.args[0]:
                case Node("^", (inner, power_of_inner)) if (
                    cursor.items[cursor.index - 1].kind == "^"
                ):
                    nested = apply_function(Node("log", (inner, *argument.args[1:])))
                    outside = Node("^", (nested, power_of_inner))
                    raise make_ambiguity_error(apply_function(argument), outside)
        op = "/" if cursor.kind == "/" else "*"
        following = Cursor(cursor.items[cursor.index + (op == "/") :])
        if following.is_at_factor and following.kind not in _OPERATOR_STARTS:
            other = self.parse_factor(following)
            inside = apply_function(Node(op, (argument, other)))
            raise make_ambiguity_error(inside, Node(op, (apply_function(argument), other)))
        return apply_function(argument)

    def _parse_bare_argument(self, cursor: Cursor) -> Expr:
        r"""Read one factor, or a coefficient with its letter as in `\log 2n`."""
        is_number = cursor.kind == NUMBER
        argument = self.parse_factor(cursor)
        if is_number and isinstance(argument, Fraction) and cursor.kind:
            following = cursor.lookahead
            if spell_letter(following) and not following.follows_space:
                return make_product(argument, self.parse_factor(cursor))
        return argument

    def _parse_binder(self, cursor: Cursor) -> Expr:
        head = cursor.read_item()
        lower, upper = cursor.read_scripts()
        op = _BINDERS[head.kind]
        is_extremum = op in ("maximum", "minimum")
        if lower is None:
            bracket = unwrap_group((cursor.read_item(),))[0]
            if not is_extremum or upper or bracket.kind not in BRACKETS:
                raise UnsupportedError(f"`{head.kind}` needs a range, such as _{{i=1}}^n.")
            arguments = self.parse_arguments(bracket)
            return Node(head.kind[1:], arguments) if len(arguments) > 1 else arguments[0]
        name, low, high = self.parse_range(lower, upper, may_be_real=is_extremum)
        items = self._read_body(cursor, head, name, is_linear=op == "sum")
        with self.bind_index(name) as index:
            return Node(op, (index, low, high, self.parse_term(items)))

    def _read_body(self, cursor: Cursor, head: Item, index: str, is_linear: bool) -> Items:
        """The body extends as far as the index occurs. Whatever follows must be clearly outside."""
        rest = split_items(cursor.remainder, ",")[0]
        bounds = [0, *find_additive_signs(rest), len(rest)]
        terms = [rest[start:end] for start, end in pairwise(bounds)]
        count = next((i for i in range(1, len(terms)) if _has_binder(terms[i])), len(terms))
        used = [i for i in range(1, count) if _has_letter(terms[i], index)]
        included = 1 + max(used, default=0)
        body = rest[: bounds[included]]
        is_closed = len(body) == 1 and body[0].kind in (*BRACKETS, GROUP)
        if used and self.find_name(index):
            raise _make_reach_error(head, terms[0], rest[bounds[1] : bounds[included]])
        if included < count and not is_closed:
            raise _make_reach_error(head, body, terms[included])
        if not is_linear and included == 1:
            body = self._trim_product_body(head, body, index)
        cursor.index += len(body)
        return body

    def _trim_product_body(self, head: Item, body: Items, index: str) -> Items:
        """Unlike a sum, a product changes if a factor without the index moves out of it."""
        start = next((i for i, x in enumerate(body) if i and _has_binder([x], False)), len(body))
        inner = body[start:]
        if (inner and not _has_letter(inner[1:], index)) or _is_rebinding(inner, index):
            body = body[: start - (body[start - 1].kind in ("*", "/"))]
        cursor = Cursor(body)
        with self.bind_index(index) as name:
            self.parse_signed_factor(cursor)
            end = cursor.index
            while cursor.kind:
                cursor.accept_item("*", "/")
                if name in get_free_names(self.parse_signed_factor(cursor)):
                    end = cursor.index
        if end < len(body):
            raise _make_reach_error(head, body[:end], body[end:])
        return body

    def parse_range(self, lower: Items, upper: Items | None, may_be_real: bool) -> IndexRange:
        r"""Read `i=a` with an upper limit, `i = a, \dots, b`, `a \le i < b` or `i \ge a`."""
        sides = split_items(lower, *spellings.COMPARISONS, r"\in")
        relations = [x.kind for x in lower if x.kind in spellings.COMPARISONS or x.kind == r"\in"]
        position = 1 if len(sides) == 3 else 0
        cursor = Cursor(sides[position])
        symbol = cursor.read_symbol() if relations and cursor.kind else None
        name = symbol.name if symbol and not cursor.kind else None
        if name and upper is not None and relations == ["=="]:
            return IndexRange(name, self.parse_term(sides[1]), self._parse_upper_limit(upper))
        if name and upper is None and relations in (["=="], [r"\in"]):
            if limits := self._parse_enumeration(sides[1]):
                return IndexRange(name, *limits)
        elif name and upper is None:
            if may_be_real and name not in _INTEGER_LETTERS and name not in self.scope.ints:
                raise AmbiguityError(
                    f"a range of integers {name}", "a range of reals", f"Declare `int {name}`"
                )
            if relations in ([">="], [">"]):
                return IndexRange(name, self._parse_limit(sides[1], relations[0], "+"), INFINITY)
            if len(relations) == 2 and set(relations) <= {"<", "<="}:
                low = self._parse_limit(sides[0], relations[0], "+")
                return IndexRange(name, low, self._parse_limit(sides[2], relations[1], "-"))
        raise UnsupportedError(f"the range `{format_items(lower)}` is not supported.")

    def _parse_limit(self, items: Items, relation: str, sign: str) -> Expr:
        limit = self._parse_upper_limit(items)
        if relation not in ("<", ">") or limit == INFINITY:
            return limit
        return Node("+", (limit, Fraction(1) if sign == "+" else Node("neg", (Fraction(1),))))

    def _parse_upper_limit(self, items: Items) -> Expr:
        is_infinite = [item.kind for item in items] in ([r"\infty"], ["+", r"\infty"])
        return INFINITY if is_infinite else self.parse_term(items)

    def _parse_enumeration(self, items: Items) -> tuple[Expr, Expr] | None:
        r"""Read `1, \dots, n` or `1, 2, \dots, n`, with or without brackets."""
        if len(items) == 1 and items[0].kind in (r"\{\}", "[]"):
            items = items[0].content
        match [
            [part for part in split_items(x, ",") if part] for x in split_items(items, r"\dots")
        ]:
            case [[first, *second], [*last]] if len(last) < 2:
                low = self.parse_term(first)
                steps = [self.parse_term(x) for x in second]
                if steps == [
                    low + i for i in range(1, len(steps) + 1) if isinstance(low, Fraction)
                ]:
                    return low, self.parse_term(last[0]) if last else INFINITY
        return None

    def _parse_integral(self, cursor: Cursor) -> Expr:
        cursor.read_item()
        lower, upper = cursor.read_scripts()
        if lower is None or upper is None:
            raise UnsupportedError("an integral needs both limits.")
        low, high = self.parse_term(lower), self._parse_upper_limit(upper)
        body, name, length = self._find_differential(cursor.remainder)
        cursor.index += length
        with self.bind_index(name) as variable:
            integrand = self.parse_term(body) if body else Fraction(1)
            return Node("integral", (variable, low, high, integrand))

    def _find_differential(self, items: Items) -> tuple[Items, str, int]:
        """Return the integrand, the variable, and how many items they take."""
        if items and items[0].kind == r"\frac":
            numerator, denominator = items[0].arguments
            if name := self._read_differential(numerator) if len(numerator) == 2 else None:
                one = Item(NUMBER, items[0].span, text="1")
                return (Item(r"\frac", items[0].span, ((one,), denominator)),), name, 1
        inner_count = 0
        for index, item in enumerate(items):
            inner_count += item.kind == r"\int"
            if name := self._read_differential(items[index : index + 2]):
                if not inner_count:
                    return items[:index], name, index + 2
                inner_count -= 1
        raise UnsupportedError(r"an integral needs its differential, as in \,dx.")

    def _read_differential(self, items: Items) -> str | None:
        if len(items) < 2 or spell_letter(items[0]) != "d":
            return None
        if items[0].kind != WORD and self.find_name("d") and not items[0].follows_printed_space:
            return None
        cursor = Cursor(unwrap_group(items[1:2]))
        symbol = cursor.read_symbol()
        return symbol.name if symbol and not cursor.kind else None

    def _parse_cases(self, item: Item) -> Expr:
        """Where cases overlap, the first applies. Where none applies, the term is undefined."""
        result: Expr = Node("/", (Fraction(1), Fraction(0)))
        for row in reversed([row for row in split_items(item.content, spellings.ROW_BREAK) if row]):
            cells = [_strip_case_words(remove_layout(cell)) for cell in split_items(row, "&")]
            if len(cells) != 2:
                raise make_unsupported_error(item)
            value = self.parse_term(cells[0])
            is_default = not cells[1]
            result = (
                value if is_default else Node("if", (self.parse_condition(cells[1]), value, result))
            )
        return result


def _strip_case_words(cell: Items) -> Items:
    words = ("if", "for", "when", "otherwise", "else")
    kept = [x for x in cell if not (x.kind == WORD and x.text.strip(",.; ") in words)]
    return tuple(kept[:-1] if kept and kept[-1].kind in (",", ".", ";") else kept)


def _has_letter(items: Sequence[Item], name: str) -> bool:
    return any(
        spell_letter(item) in (name, name.partition("_")[0]) for item in iter_descendants(items)
    )


def _has_binder(items: Sequence[Item], is_recursive: bool = True) -> bool:
    parts = iter_descendants(items) if is_recursive else items
    return any(item.kind in spellings.BIG_OPERATORS for item in parts)


def _is_rebinding(operator: Items, index: str) -> bool:
    r"""Whether a big operator starts as in `\prod_{i=`, for the same `index`."""
    lower = Cursor(operator[1:]).read_scripts()[0] or ()
    return len(lower) > 1 and spell_letter(lower[0]) == index and lower[1].kind == "=="


def _make_reach_error(head: Item, body: Items, rest: Items) -> AmbiguityError:
    body_text, rest_text = format_items(body), format_items(rest)
    return AmbiguityError(
        f"{head.kind} ({body_text} {rest_text})",
        f"({head.kind} {body_text}) {rest_text}",
        "Add brackets, or braces around the operator and its body",
    )
