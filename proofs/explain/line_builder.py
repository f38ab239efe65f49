"""Builds single lines of a proof: facts, citations, combinations and lemma instances."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from proofs.checker.axioms import SequenceValue
from proofs.checker.claims import Claim
from proofs.checker.library import is_library_lemma, load_lemma
from proofs.checker.polynomial import Poly
from proofs.checker.signs import ANY
from proofs.checker.syntax import Expr, Node, substitute
from proofs.explain import combinations
from proofs.explain.combinations import Combination
from proofs.explain.facts import Fact
from proofs.explain.formulas.notation import Notation
from proofs.explain.formulas.simplification import count_characters
from proofs.explain.outline import Line
from proofs.explain.trace import Step
from proofs.language.phrase import Math, Phrase, describe_equations

# A sum longer than this, in characters, is described and not written out.
MAX_SUM_LENGTH, _MAX_SIMPLE_SUM_LENGTH = 1200, 45


@dataclass(frozen=True)
class Goal:
    """The goal of a branch, and how its conclusion is phrased."""

    negated_goal: Fact | None = None  # set while a statement is being proved directly
    subject: str = "the difference"  # what to call that statement's polynomial
    is_last: bool = False  # whether the claim follows next, so that this sum is the final one
    conclusion: str = "The claim follows"
    substitutions: Mapping[Poly, Line] = field(default_factory=dict)  # those already announced


class LineBuilder:
    def __init__(self, claim: Claim, lemmas: Mapping[str, Claim]):
        self.claim, self.lemmas, self.notation = claim, lemmas, Notation(claim)
        self.sources: dict[Fact, tuple[Line, ...]] = {}  # what to cite for each fact

    def _format_fact(self, fact: Fact) -> Math:
        return self.notation.format_relation(fact.poly, fact.signs)

    def _format_negation(self, fact: Fact) -> Math:
        return self.notation.format_relation(fact.poly, ANY ^ fact.signs)

    def _get_citations(self, facts: Iterable[Fact]) -> tuple[Line, ...]:
        return tuple(dict.fromkeys(x for fact in facts for x in self.sources.get(fact, ())))

    def _make_line(self, phrase: Phrase, uses: Iterable[Fact] = (), link: str = ", using ") -> Line:
        return Line(phrase, reasons=self._get_citations(uses), link=link)

    def _register_source(self, line: Line, facts: Iterable[Fact]) -> Line:
        self.sources |= dict.fromkeys(facts, (line,))
        return line

    def _make_citation_line(self, statement: Phrase, reasons: tuple[Line, ...], goal: Goal) -> Line:
        is_bare = goal.subject == Goal.subject and not any(line.phrase for line in reasons)
        return Line((*statement, ", by the assumptions" * is_bare), reasons=reasons, link=", by ")

    def _solve_for_goal(
        self, end: Step, negated_goal: Fact, scale: bool = True
    ) -> Combination | None:
        polynomial = (
            self.notation.normalize_scale(negated_goal.poly) if scale else negated_goal.poly
        )
        return combinations.solve_for_goal(end.rows, negated_goal, polynomial)

    def _describe_difference(self, combination: Combination, goal: Goal) -> Phrase:
        """The difference of a statement's two sides, unless it is trivial."""
        if combination.is_restatement:
            return ()
        is_simple = combination.is_linear or (
            len(combination.rows) == 1 and bool(self._get_citations(combination.uses))
        )
        is_minor = is_simple and not (goal.is_last and len(combination.rows) > 1)
        value = self._format_combination(
            combination, _MAX_SIMPLE_SUM_LENGTH if is_minor else MAX_SUM_LENGTH
        )
        if value is None and is_simple:
            return ()
        scaled = (
            Math(combinations.rows_to_expr([combination.multiplier], self.notation)),
            " times ",
        )
        described = value or f"a sum of {len(combination.rows)} products, none of them negative"
        return *(scaled if combination.multiplier else ()), f"{goal.subject} is ", described

    def _describe_contradiction(self, end: Step, opening: str) -> Phrase:
        combination = combinations.make_contradiction(end.rows)
        is_short = len(combination.rows) <= 2 and combination.has_single_brackets
        if combination.is_linear or (is_short and self._get_citations(combination.uses)):
            return ()
        described = (
            self._format_combination(combination, MAX_SUM_LENGTH)
            or f"a sum of {len(combination.rows)} products"
        )
        return opening, described, " is positive, yet it expands to 0"

    def _format_combination(self, combination: Combination, limit: int) -> Math | None:
        if sum(len(p) for row in combination.rows for p in row) > limit // 4:
            return None
        expr = combinations.rows_to_expr(combination.rows, self.notation)
        return Math(expr) if count_characters(expr) <= limit else None

    def _make_lemma_line(self, statement: Phrase, end: Step) -> Line:
        return self._make_line((*statement, ", by the ", *self._describe_lemma(end)[0]), end.uses)

    def _describe_lemma(self, end: Step) -> tuple[Phrase, Math]:
        """The lemma's name with its instantiation, and the instantiated statement."""
        _, name, texts = end.source
        if name not in self.lemmas and is_library_lemma(name):
            lemma, name = load_lemma(name).claim, load_lemma(name).name
        else:
            lemma = self.lemmas[name]
        terms, sequences = map(self.notation.to_expr, end.terms), iter(end.sequences)
        values = {
            x: self._sequence_to_expr(next(sequences)) if x in lemma.sequences else next(terms)
            for x in texts
        }
        changed = describe_equations({x: value for x, value in values.items() if value != x})
        is_evident = lemma.distributions and lemma.sequences  # from the statement that it proves
        instantiation = (" at ", *changed) if changed and not is_evident else ()
        return (f'lemma "{name}"', *instantiation), Math(substitute(lemma.show, values))

    def _sequence_to_expr(self, sequence: SequenceValue) -> Expr:
        parameters = {name: self.notation.to_expr(p) for name, p in sequence.parameters.items()}
        return substitute(Node("lambda", (sequence.index_name, sequence.body)), parameters)
