"""Converts a traced proof into sentences.

The checker proves everything by contradiction. Where a negated goal is used only in the last
sum, that sum is rearranged into a direct proof. A step that only restates a fact gets no line:
its reasons are cited in its place. The enclosing case condition is not cited.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction

from proofs.checker.axioms import require_atom
from proofs.checker.claims import Claim
from proofs.checker.normal_form import make_variable, substitute_atom
from proofs.checker.polynomial import Poly
from proofs.checker.signs import NONNEGATIVE, POSITIVE, ZERO, to_threshold_form
from proofs.checker.syntax import COMPARISONS, Node
from proofs.explain.axioms import AXIOM_SENTENCES, describe_order, get_derived_fact
from proofs.explain.cases import Case, arrange_cases
from proofs.explain.combinations import Combination
from proofs.explain.exponentiation import describe_with_premise, find_premise
from proofs.explain.facts import Fact
from proofs.explain.formulas.simplification import count_characters
from proofs.explain.line_builder import MAX_SUM_LENGTH, Goal, LineBuilder
from proofs.explain.means import find_mean_inequalities, is_tangent
from proofs.explain.outline import Line
from proofs.explain.structure import (
    has_cases,
    has_fixed_length,
    is_affine,
    is_direct_conclusion,
    is_excluded,
    is_numerical,
    is_rewriting,
    list_leaves,
)
from proofs.explain.trace import Branch, Step
from proofs.language.expectations import match_expectation
from proofs.language.phrase import Math, Phrase
from proofs.language.poly_structure import SERIES

_TRIVIAL_CONCLUSION = ("This holds",)


class ProofPrinter(LineBuilder):
    def __init__(self, claim: Claim, lemmas: Mapping[str, Claim]):
        super().__init__(claim, lemmas)
        self.optional_lines: list[Line] = []  # printed only if they are cited
        self._unconditional: set[Fact] = set()  # about constants, and independent of assumptions
        self._single_use_sources: dict[Fact, Step] = {}

    def print_proof(self, root: Branch) -> list[Line]:
        steps = [x for outer in root.steps for x in outer.walk()]
        use_counts = Counter(fact for step in steps for fact in set(step.all_uses))
        used_once = (x for x in steps if sum(use_counts[fact] for fact in x.adds) == 1)
        self._single_use_sources = {fact: step for step in used_once for fact in step.adds}
        rules = {step.rule for step in steps}
        is_closed = not (self.claim.variables or self.claim.sequences)
        if is_closed and rules & {"exp", "lemma"} and all(map(is_numerical, steps)):
            return [Line(("This is a numerical fact", _describe_numerical(steps)))]
        return self.print_branch(root)

    def print_branch(self, branch: Branch, goal: Goal | None = None) -> list[Line]:
        goal, lines = goal or Goal(), list[Line]()
        while True:
            *steps, end = branch.steps
            goal = self._print_steps(steps, goal, lines, end.rule == "holds")
            by_lemma = [x for x in end.branches if x.steps[0].rule == "lemma"]
            if end.rule == "split" and any(map(is_excluded, end.branches)):
                excluded, branch = sorted(end.branches, key=is_excluded, reverse=True)
                lines += self._print_assumption(branch.given[-1], excluded)
            elif len(by_lemma) == 1 and by_lemma[0].given[-1] in by_lemma[0].steps[0].uses:
                (branch,) = (x for x in end.branches if x is not by_lemma[0])
                line = self._make_lemma_line(
                    (self._format_fact(branch.given[-1]),), by_lemma[0].steps[0]
                )
                lines.append(self._register_source(line, branch.given[-1:]))
            else:
                ending = END_PRINTERS[end.rule](self, end, goal)
                return lines if self._is_repetition(ending, lines, goal) else lines + ending

    def _is_repetition(self, ending: list[Line], lines: list[Line], goal: Goal) -> bool:
        """Whether the last line has already stated what was to be shown, or its only reason."""
        if not lines or len(ending) != 1:
            return False
        (last,), statement = ending, lines[-1].phrase[0]
        if last.reasons == (lines[-1],):
            is_claim = last.phrase == (Goal.conclusion,) and statement == Math(self.claim.show)
            if is_claim or last.phrase == _TRIVIAL_CONCLUSION:
                return True
        return bool(goal.negated_goal and statement == self._format_negation(goal.negated_goal))

    def _print_assumption(self, fact: Fact, excluded: Branch) -> list[Line]:
        """A split whose other side violates an assumption restates it, unless that has cases."""
        violations = [x for x in excluded.steps[-1].walk() if x.rule == "out"]
        if not any(has_cases(self.claim.assume[x.source[1]]) for x in violations):
            return []
        uses = (used for x in violations for used in x.uses)
        return [
            self._register_source(
                self._make_line(("By assumption, ", self._format_fact(fact)), uses), [fact]
            )
        ]

    def _print_steps(
        self, steps: list[Step], goal: Goal, lines: list[Line], ends_in_holds: bool = False
    ) -> Goal:
        """Append to `lines`, and return `goal` with the substitutions that they announce."""
        for step in steps:
            self.sources |= dict.fromkeys(step.adds, self._get_citations(step.uses))
            if self._is_numerical(step):
                lines += self._print_numerical(step)
            elif step.rule == "subst":
                goal = self._merge_substitution(step, goal, lines)
            elif not (step.rule == "order" and self._merge_exponentiation(step, lines)):
                is_last = ends_in_holds and step is steps[-1]
                inner_goal = Goal(None, Goal.subject, is_last, goal.conclusion, goal.substitutions)
                lines += STEP_PRINTERS[step.rule](self, step, inner_goal)
        return goal

    def _print_axiom(self, step: Step, _goal: Goal) -> list[Line]:
        if step.rule == "peel" and has_fixed_length(step.terms[0]):
            return []
        line = self._make_line(AXIOM_SENTENCES[step.rule](step, self.notation), step.uses)
        new_facts = [get_derived_fact(step)] if step.rule == "order" else step.adds
        return [self._register_source(line, new_facts)]

    def _merge_exponentiation(self, step: Step, lines: list[Line]) -> bool:
        """Extend the last line by `step`, if that line has proved a premise that only it uses."""
        premise = find_premise(step)
        if not (lines and premise and self.sources.get(premise) == (last := lines[-1],)):
            return False
        source = self._single_use_sources.get(premise)
        if not (phrase := source and describe_with_premise(step, source, last, self.notation)):
            return False
        citations = (x for x in self._get_citations(step.uses) if x is not last)
        last.phrase, last.reasons = phrase, (*last.reasons, *citations)
        self._register_source(last, [get_derived_fact(step)])
        return True

    def _merge_substitution(self, step: Step, goal: Goal, lines: list[Line]) -> Goal:
        """Each substitution is printed once, and consecutive ones share a line."""
        _, old, new = step.terms
        if is_rewriting(step):
            return goal
        if old not in goal.substitutions:
            equation = self.notation.format_equation(old, new)
            if lines and lines[-1] in goal.substitutions.values():
                lines[-1].phrase += (", then ", equation)
                earlier = (x for x in self._get_citations(step.uses) if x is not lines[-1])
                lines[-1].reasons += tuple(earlier)
            else:
                lines.append(self._make_line(("Substitute ", equation), step.uses))
            goal = replace(goal, substitutions={**goal.substitutions, old: lines[-1]})
        self._register_source(goal.substitutions[old], step.adds)
        return goal

    def _is_numerical(self, step: Step) -> bool:
        """Whether it compares constants, by nothing but the series of exp and arithmetic."""
        inside = list(step.walk())
        own = {fact for x in inside for fact in (*x.adds, *(b.given[-1] for b in x.branches))}
        return all(
            is_numerical(x)
            and x.rule != "holds"
            and all(fact in own or fact in self._unconditional for fact in x.all_uses)
            for x in inside
        )

    def _print_numerical(self, step: Step) -> list[Line]:
        self._unconditional.update(step.adds)
        method = _describe_numerical(list(step.walk()))
        facts = [fact for fact in step.adds if fact.is_new and fact.signs]
        lines = [self._register_source(Line((self._format_fact(x), method)), [x]) for x in facts]
        self.optional_lines += lines
        return lines

    def _print_have(self, step: Step, goal: Goal) -> list[Line]:
        (fact,), (branch,) = step.adds, step.branches
        combination = self._solve_for_goal(branch.steps[0], branch.given[-1])
        if combination and (combination.is_restatement or is_affine(fact, combination)):
            self.sources[fact] = self._get_citations(combination.uses)
            return []
        statement = (self._format_fact(fact),)
        line = combination and self._print_means(statement, combination)
        line = line or self._print_subproof(statement, branch, goal)
        return [self._register_source(line, [fact])]

    def _print_means(self, statement: Phrase, combination: Combination) -> Line | None:
        """A sum of instances of the AM-GM inequality, in place of the tangents that prove them."""
        if not (found := find_mean_inequalities(combination)):
            return None
        means, rest = found
        tangents = [fact for fact in combination.uses if is_tangent(fact.poly)]
        self.optional_lines += self._get_citations(tangents)
        others = [fact for fact in combination.uses if fact not in tangents]
        if len(means) == 1 and not rest:
            return self._make_line((*statement, ", by the AM-GM inequality"), others)
        sign = (" and ", self.notation.format_relation(rest, NONNEGATIVE)) if rest else ()
        line = self._make_line((*statement, ", from the AM-GM inequalities below", *sign), others)
        line.body = [Line((self.notation.format_relation(p, NONNEGATIVE),)) for p in means]
        return line

    def _print_subproof(self, statement: Phrase, branch: Branch, goal: Goal) -> Line:
        """The statement with its proof: in one sentence if that is a single sum."""
        negated_goal, first = branch.given[-1], branch.steps[0]
        is_direct = self._is_direct(branch, negated_goal)
        if first.rule == "lemma":
            return self._make_lemma_line(statement, first)
        if first.rule == "sum":
            combination = (
                self._solve_for_goal(first, negated_goal, goal.subject == Goal.subject)
                if is_direct
                else None
            )
            reason = (
                self._describe_difference(combination, goal)
                if combination
                else self._describe_contradiction(first, "otherwise ")
            )
            if reason:
                return self._make_line((*statement, ", since ", *reason), first.all_uses)
            return self._make_citation_line(statement, self._get_citations(first.all_uses), goal)
        body = self.print_branch(
            branch, replace(goal, negated_goal=negated_goal if is_direct else None)
        )
        if is_direct and len(body) == 1 and (body[0].phrase[0],) == statement:
            return body[0]
        is_assumption = any(x.rule == "holds" for x in list_leaves(branch.steps[-1]))
        connective = ". Indeed" if is_direct else ". For suppose not"
        if is_direct and len(body) == 1 and body[0].phrase == _TRIVIAL_CONCLUSION:
            return self._make_citation_line(statement, body[0].reasons, goal)
        return Line((*["We may assume "] * is_assumption, *statement, connective), body)

    def _is_direct(self, branch: Branch, negated_goal: Fact) -> bool:
        """Whether `negated_goal` is unused before the terminal steps."""
        last = list_leaves(branch.steps[-1])
        for step in (x for outer in branch.steps for x in outer.walk()):
            if step in last and is_direct_conclusion(step, negated_goal):
                continue
            combination = self._solve_for_goal(step, negated_goal) if step in last else None
            if negated_goal in (combination.uses if combination else step.all_uses):
                return False
        return True

    def _print_monotonicity(self, step: Step, goal: Goal) -> list[Line]:
        (a, b, f), (branch,), is_strict = step.terms, step.branches, step.source[5]
        body: list[Line] = []
        goal = self._print_steps(step.inner_steps, goal, body)
        derivative = self.notation.to_factored_expr(branch.given[-1].poly)
        sign_condition = Math(Node(">" if is_strict else ">=", (derivative, Fraction(0))))
        statement = ("Its derivative is ", sign_condition)
        body.append(self._print_subproof(statement, branch, replace(goal, subject="that")))
        direction = "increases strictly" if is_strict else "does not decrease"
        method = (", because ", self.notation.format_term(f), f" {direction} for ")
        phrase = (self._format_fact(step.adds[-1]), *method, self._format_range(step, a, b))
        line = Line(phrase, body, self._get_citations(step.uses))
        return [self._register_source(line, step.adds)]

    def _print_induction(self, step: Step, goal: Goal) -> list[Line]:
        name, (a, b, f), (branch,) = step.source[1], step.terms, step.branches
        conclusion = self._format_fact(step.adds[-1])
        if f.atom and f.atom.kind in SERIES:
            self.optional_lines.append(Line((conclusion, ", by a plain induction")))
            return [self._register_source(self.optional_lines[-1], step.adds)]
        body: list[Line] = []
        goal = self._print_steps(step.inner_steps, goal, body)
        hypothesis, negated_goal = branch.given[-2:]
        first = substitute_atom(f, make_variable(name, True), a)
        base = self.notation.format_relation(first, hypothesis.signs) if first else "it is plain"
        start = Math(Node("==", (name, self.notation.to_expr(a))))
        body.append(self._make_line(("For ", start, ", ", base), step.uses, ", by "))
        bound = Math(Node("<", (name, self.notation.to_expr(b))))
        assumed = Line(("Now let ", self._format_fact(hypothesis), " for some ", bound))
        body.append(self._register_source(assumed, [hypothesis]))
        statement = ("Then ", self._format_negation(negated_goal))
        body.append(self._print_subproof(statement, branch, goal))
        method = (", by induction on ", Math(name), " for ", self._format_range(step, a, b))
        return [self._register_source(Line((conclusion, *method), body), step.adds)]

    def _print_antiderivative(self, step: Step, goal: Goal) -> list[Line]:
        (integral, f), (branch,) = step.terms, step.branches
        a, b = require_atom(integral).args[:2]
        body: list[Line] = []
        goal = self._print_steps(step.inner_steps, goal, body)
        if step.source[4] == "==":
            reason = ", since the integrand is the derivative of "
        else:
            reason = ", by comparing the integrand with the derivative of "
            statement = ("Inside this range, ", self._format_negation(branch.given[-1]))
            body.append(self._print_subproof(statement, branch, goal))
        method = (reason, self.notation.format_term(f))
        phrase = (self._format_fact(step.adds[0]), *method, " for ", self._format_range(step, a, b))
        line = Line(phrase, body, self._get_citations(step.uses))
        return [self._register_source(line, step.adds)]

    def _format_range(self, step: Step, low: Poly, high: Poly) -> Math:
        """The range of the variable that `step` introduces."""
        name, (a, b) = step.source[1], map(self.notation.to_expr, (low, high))
        return Math(Node("and", (Node("<=", (a, name)), Node("<=", (name, b)))))

    def _print_quantifier(self, step: Step, goal: Goal) -> list[Line]:
        body = self.print_branch(step.branches[0], replace(goal, conclusion="The condition holds"))
        phrase = (self._format_fact(step.adds[-1]), ". At the index ", Math(step.source[1]))
        return [self._register_source(Line(phrase, body), step.adds)]

    def _print_defined(self, step: Step, goal: Goal) -> list[Line]:
        if step.terms[0].atom and match_expectation(step.terms[0].atom):
            return []  # most of its cases are about the mass function
        body = self.print_branch(step.branches[0], replace(goal, conclusion="The term is defined"))
        phrase = ("Every term of ", self.notation.format_term(step.terms[0]), " is defined")
        if len(body) == 1 and not body[0].body:
            return []
        return [Line((*phrase, ". At the index ", Math(step.source[1])), body)]

    def _print_order_end(self, end: Step, goal: Goal) -> list[Line]:
        phrase = describe_order(end, self.notation, goal.negated_goal)
        return [self._make_line((*phrase, _get_contradiction_suffix(end, goal)), end.uses)]

    def _print_lemma(self, end: Step, goal: Goal) -> list[Line]:
        lemma, instance = self._describe_lemma(end)
        phrase = ("The ", *lemma, " gives ", instance, _get_contradiction_suffix(end, goal))
        return [self._make_line(phrase, end.uses)]

    def _print_instance(self, end: Step, _goal: Goal) -> list[Line]:
        quantifier, index = end.terms
        statement = self.notation.format_relation(quantifier, POSITIVE)
        phrase = (
            "This contradicts ",
            statement,
            " at the index ",
            self.notation.format_term(index),
        )
        return [self._make_line(phrase, end.uses)]

    def _print_inadmissible(self, end: Step, _goal: Goal) -> list[Line]:
        assumption = Math(self.claim.assume[end.source[1]])
        return [self._make_line(("The assumption ", assumption, " fails"), end.uses, ", by ")]

    def _print_split(self, split: Step, goal: Goal) -> list[Line]:
        return arrange_cases([self._print_case(x, goal) for x in split.branches])

    def _print_case(self, branch: Branch, goal: Goal) -> Case:
        """Its condition and its proof. The condition is an equation if only one value is left."""
        fact, known = branch.given[-1], branch.steps[0].table
        if fact.poly.number is None:
            key, bound, _ = to_threshold_form(fact.poly)
            for value in (bound, bound - 1, bound + 1):
                if known.get_recorded_signs(key, value) == ZERO:
                    goal = replace(goal, substitutions={**goal.substitutions, key: Line(())})
                    return self.notation.format_relation(key - value, ZERO), self.print_branch(
                        branch, goal
                    )
        return self._format_fact(fact), self.print_branch(branch, goal)

    def _print_sum(self, end: Step, goal: Goal) -> list[Line]:
        is_scaled = goal.subject == Goal.subject
        negated_goal = goal.negated_goal
        if negated_goal and (combination := self._solve_for_goal(end, negated_goal, is_scaled)):
            if reason := self._describe_difference(combination, goal):
                return [self._make_line(("Now ", *reason), combination.uses)]
            return [self._make_line(_TRIVIAL_CONCLUSION, combination.uses, ", by ")]
        if reason := self._describe_contradiction(end, "Then "):
            return [self._make_line(reason, end.all_uses)]
        return [self._make_line(("This is impossible",), end.all_uses, ", by ")]

    def _print_holds(self, end: Step, goal: Goal) -> list[Line]:
        line = self._make_line((goal.conclusion,), end.uses, " from ")
        is_trivial = goal.conclusion == Goal.conclusion and not (line.reasons or goal.substitutions)
        is_comparison = isinstance(show := self.claim.show, Node) and show.op in COMPARISONS
        if is_trivial and is_comparison and end.compared:
            if not (difference := end.compared[0]):
                line.phrase += (", as its sides are equal",)
            elif count_characters(expr := self.notation.to_expr(difference)) < MAX_SUM_LENGTH // 4:
                line.phrase += (", as its left side less its right is ", Math(expr))
        return [line]


type RulePrinter = Callable[[ProofPrinter, Step, Goal], list[Line]]

# With `subst`, which may extend the previous line, these cover every rule of the checker.
STEP_PRINTERS: Mapping[str, RulePrinter] = frozendict(
    dict.fromkeys(AXIOM_SENTENCES, ProofPrinter._print_axiom),
    have=ProofPrinter._print_have,
    mono=ProofPrinter._print_monotonicity,
    induct=ProofPrinter._print_induction,
    integrate=ProofPrinter._print_antiderivative,
    defined=ProofPrinter._print_defined,
    all=ProofPrinter._print_quantifier,
)
END_PRINTERS: Mapping[str, RulePrinter] = frozendict(
    split=ProofPrinter._print_split,
    sum=ProofPrinter._print_sum,
    holds=ProofPrinter._print_holds,
    out=ProofPrinter._print_inadmissible,
    lemma=ProofPrinter._print_lemma,
    instance=ProofPrinter._print_instance,
    order=ProofPrinter._print_order_end,  # the trace ends at a step that is contradictory
)


def _describe_numerical(steps: list[Step]) -> str:
    uses_lemma = any(step.rule == "lemma" for step in steps)
    return (
        ", by the digits of π and rational arithmetic" if uses_lemma else ", by the series of exp"
    )


def _get_contradiction_suffix(end: Step, goal: Goal) -> str:
    return "" if is_direct_conclusion(end, goal.negated_goal) else ", a contradiction"
