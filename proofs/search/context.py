"""A case of a proof: what is known there, the steps taken, and points that lie in it."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, cast

from proofs.checker.normal_form import get_domain_conditions, invert
from proofs.checker.polynomial import Atom, Poly
from proofs.checker.rules import RULES
from proofs.checker.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    SIGNS,
    ZERO,
)
from proofs.checker.syntax import Expr
from proofs.language.poly_structure import get_complexity, normalize_sign
from proofs.search import config
from proofs.search.budget import Budget
from proofs.search.caching import CachingSignTable
from proofs.search.lemmas import LemmaInstance
from proofs.search.sampling.points import Points
from proofs.search.sampling.sampler import Sampler

type Step = list[Any]  # as in a certificate, but with polynomials for terms
type Row = Sequence[Poly]
type CaseProver = Callable[["Context"], object]
RELATIONS = {signs: relation for relation, signs in SIGNS.items()}
_T = TypeVar("_T")
_Ts = TypeVarTuple("_Ts")
MIN_DEPTH = -1  # the depth for side goals, at which no tactic conjectures


class Goal(NamedTuple):
    """poly > 0 if strict, else poly >= 0."""

    poly: Poly
    strict: bool = False

    @property
    def signs(self) -> int:
        return POSITIVE if self.strict else NONNEGATIVE


def split_into_goals(p: Poly, signs: int) -> list[Goal]:
    """Goals that together say that p has one of `signs`. There are none for NONZERO."""
    sides = ((1, NEGATIVE), (-1, POSITIVE))
    return [Goal(p * side, not signs & ZERO) for side, excluded in sides if not signs & excluded]


@dataclass(frozen=True, eq=False)
class Subgoal:
    """A goal in the tree of attempts."""

    ctx: Context
    goal: Goal
    depth: int
    parent: Subgoal | None

    @property
    def is_open(self) -> bool:
        """Whether neither it nor a goal that it serves has been proved."""
        is_proved = self.ctx.table.has_signs(self.goal.poly, self.goal.signs)
        return not is_proved and (self.parent is None or self.parent.is_open)


@dataclass
class SearchState:
    """What all the contexts of one search share."""

    budget: Budget
    sampler: Sampler
    initialize_context: Callable[[Context], None]
    attempt_goal: Callable[[Context, Goal, int], bool]
    define: Callable[[Context, Atom], bool]  # proves that every term of a series is defined
    # Builds a case tree for a condition with these values for its names, up to a depth.
    prove_by_case_tree: Callable[[Context, Expr, Mapping[str, Poly], int], list[Step] | None]
    # For a goal that a tactic proposed: how to prove it.
    provers: dict[Poly, Callable[[Context, Goal], object]] = field(default_factory=dict)
    claim_id: str = ""
    sequences: tuple[str, ...] = ()
    has_quantifiers: bool = False  # in the claim's assumptions
    termwise_lemmas: Sequence[LemmaInstance] = ()  # their values depend on the index of a binder
    stack: list[Subgoal] = field(default_factory=list)  # the goals that are being attempted
    subgoals: list[Subgoal] = field(default_factory=list)  # attempted for the current sign


class Context:
    """Only the table exists at first. The rest is set up when a goal is first tried here."""

    def __init__(
        self,
        search: SearchState,
        parent: Context | None,
        assumptions: Iterable[tuple[Poly, int]] = (),
    ):
        self.search, self.parent, self.assumptions = search, parent, list(assumptions)
        self.table: CachingSignTable = parent.table.copy() if parent else CachingSignTable()
        for p, signs in self.assumptions:
            self.table.add(p, signs)
        self.steps: list[Step] = []
        self.split_depth: int = parent.split_depth if parent else 0
        self.induction_depth: int = parent.induction_depth if parent else 0
        self.variables: tuple[Atom, ...] = parent.variables if parent else ()
        self.is_initialized = False
        self.sample_points: Points | None = None
        self.constraints: dict[Poly, int] = {}  # what defines this case, with equations applied
        self.facts: dict[Poly, None] = {}  # each is >= 0, and available to the tactics
        self.rewrites: dict[Atom, Poly] = {}
        self.processed: set[Hashable] = set()  # inherited by the cases of this case
        self.failed_depths: dict[Hashable, int] = {}
        self.countermodels: dict[Hashable, bool] = {}  # by linear program
        # For a quantifier and an index: a sign that the instance depends on.
        self.pending_splits: dict[tuple[Atom, Poly], tuple[Poly, int]] = {}
        # By goal and tactic: the depth and the work limit of an attempt that exceeded that limit.
        self.interruptions: dict[tuple[Goal, str], tuple[int, float]] = {}
        self.open_goals: set[Goal] = set()
        self._plans: dict[Hashable, Any] = {}
        self.path_points: dict[Hashable, Points] = {}
        self.children: dict[Hashable, Context] = {}

    def ensure_initialized(self) -> Context:
        if not self.is_initialized:
            self.search.budget.run_atomically(lambda: self.search.initialize_context(self))
        return self

    @property
    def points(self) -> Points:
        return cast(Points, self.ensure_initialized().sample_points)

    def clear_references(self) -> None:
        """Make it and its cases unusable. That frees them sooner than the garbage collector."""
        children = vars(self).get("children", {})
        vars(self).clear()
        for child in children.values():
            child.clear_references()

    def inherit_facts(self) -> None:
        """Take over what the ancestors have proved since this case was opened."""
        if self.parent:
            self.parent.inherit_facts()
            self.table.merge_facts(self.parent.table)

    def get_child(self, p: Poly, signs: int) -> Context:
        if (p, signs) not in self.children:
            self.children[p, signs] = Context(self.search, self, [(p, signs)])
        return self.children[p, signs]

    def is_entailed(self, p: Poly, strict: bool = False) -> bool:
        self.search.budget.work += 0.5 + len(p) / 4
        return self.table.has_signs(p, POSITIVE if strict else NONNEGATIVE)

    def holds_on_samples(self, p: Poly, strict: bool = False) -> bool:
        self.search.budget.work += 1 + len(p) / 2
        return not self.points.get_sampled_signs(p) & (NONPOSITIVE if strict else NEGATIVE)

    def prove(self, p: Poly, strict: bool = False, depth: int = 0) -> bool:
        return self.is_entailed(p, strict) or self.search.attempt_goal(
            self.ensure_initialized(), Goal(p, strict), depth
        )

    def determine_sign(self, p: Poly, depth: int = 0) -> int:
        """Prove the sign that the points show. Returns 1 or -1 if that is strict, and else 0."""
        if self.table.get_signs(p) not in (POSITIVE, NEGATIVE, ZERO) and (
            side := self.points.get_direction(p)
        ):
            proofs = (self.prove(p * side, strict, depth) for strict in (True, False))
            self.search.budget.attempt_with_limit(config.SIGN_WORK * 3**depth, any, proofs)
        return self.get_strict_sign(p)

    def get_strict_sign(self, p: Poly) -> int:
        return {POSITIVE: 1, NEGATIVE: -1}.get(self.table.get_signs(p), 0)

    def divide(self, numerator: Poly, denominator: Poly) -> Poly | None:
        side = self.get_strict_sign(denominator)
        return numerator * (invert(denominator * side) * side) if side else None

    def prove_defined(self, *polys: Poly) -> bool:
        return all(self.prove(part, True) for p in polys for part in get_domain_conditions(p))

    def apply_axiom(self, rule: str, *terms: Poly, order: int = 1) -> bool:
        if not self.prove_defined(*terms):
            return False
        arguments = [*terms, order] if rule == "exp" else terms
        RULES[rule].check(self.table, *arguments)
        self.steps.append([rule, *arguments])
        return True

    def add_proved_goal(self, goal: Goal, proof: list[Step]) -> bool:
        self.steps.append(["have", goal.poly, RELATIONS[goal.signs], proof])
        self.table.add(goal.poly, goal.signs)
        return True

    def conclude_from_rows(self, goal: Goal, *rows: Row) -> bool:
        """The goal is the sum of these products, whose factors' signs are known."""
        if self.is_entailed(*goal):
            return True
        signs = [self.table.get_product_signs(row) for row in rows]
        if any(s & NEGATIVE for s in signs) or (goal.strict and all(s & ZERO for s in signs)):
            return False
        return self.prove_defined(
            goal.poly, *(factor for row in rows for factor in row)
        ) and self.add_proved_goal(goal, [["sum", [-goal.poly], *map(list, rows)]])

    def reduce_to_rows(
        self, goal: Goal, rows: Sequence[Row], depth: int, side_depth: int = 0
    ) -> bool:
        """The goal is the sum of these products. Prove each row's first factor at `depth`, and
        the others, which are taken to be easy, at `side_depth`.
        """
        rows = [row for row in rows if all(row)]
        factor_depths = {
            factor: side_depth for row in rows for factor in row if row.count(factor) % 2
        }
        factor_depths |= {row[0]: depth for row in rows if row[0] in factor_depths}
        if not all(map(self.holds_on_samples, factor_depths)):
            return False

        def prove_factor(factor: Poly, strict: bool) -> bool:
            return self.prove(factor, strict, factor_depths.get(factor, side_depth))

        strict_rows = [
            row for row in rows if goal.strict and all(self.holds_on_samples(f, True) for f in row)
        ]
        strict_row = strict_rows[0] if len(strict_rows) == 1 else ()
        for factor in sorted(factor_depths, key=lambda f: (-factor_depths[f], -get_complexity(f))):
            if not (
                (factor in strict_row and prove_factor(factor, True)) or prove_factor(factor, False)
            ):
                return False
        if self.conclude_from_rows(goal, *rows):
            return True
        for row in sorted(strict_rows, key=lambda row: sum(map(get_complexity, row))):
            if all(prove_factor(factor, True) for factor in row):
                return self.conclude_from_rows(goal, *rows)
        # No row is positive throughout, so split off the points where a factor vanishes.
        vanishing_factors = [
            f
            for f in factor_depths
            if goal.strict and self.points.get_sampled_signs(f) == NONNEGATIVE
        ]
        return bool(vanishing_factors) and self.prove_by_split(
            min(vanishing_factors, key=get_complexity),
            POSITIVE,
            goal,
            lambda case: case.conclude_from_rows(goal, *rows) or case.prove(*goal, depth),
        )

    def prove_by_split(self, p: Poly, signs: int, goal: Goal, prove_case: CaseProver) -> bool:
        """Prove the goal by the tactic where p has these signs, and where it has not."""
        if self.split_depth >= config.MAX_SPLIT_DEPTH or not self.prove_defined(p, goal.poly):
            return False
        proofs = []
        for side in (signs, ANY ^ signs):
            case = self.get_case(p, side)
            if not (case.is_entailed(*goal) or prove_case(case)):
                return False
            proofs.append([*case.steps, *make_contradiction_steps(goal.poly)])
        return self.add_proved_goal(goal, [["split", p, RELATIONS[signs], *proofs]])

    def get_case(self, p: Poly, signs: int) -> Context:
        case = self.get_child(p, signs)
        case.split_depth = self.split_depth + 1
        case.table.merge_facts(self.table)
        return case

    def get_plan(self, plan: Callable[[Context, *_Ts], _T], *args: *_Ts) -> _T:
        """plan(self, *args), computed once and cached for later attempts."""
        if (key := (plan, args)) not in self._plans:
            self._plans[key] = plan(self, *args)
        return cast(_T, self._plans[key])

    def is_untried(self, *key: Hashable, level: int = 0) -> bool:
        """Whether this has not yet failed here, at this level and with these facts."""
        return self.failed_depths.get((key, len(self.facts)), MIN_DEPTH - 1) < level

    def record_failure(self, *key: Hashable, level: int = 0) -> bool:
        self.failed_depths[key, len(self.facts)] = level
        return False


def make_contradiction_steps(p: Poly) -> list[Step]:
    """The end of a proof in which p is known to be both >= 0 and <= 0, once strictly."""
    # A sign recorded for a logarithm hides the one that its argument gives it.
    x = normalize_sign(p).atom if p else None
    link: list[Step] = [["order", x.poly, Poly()]] if x and x.kind == "log" else []
    return [*link, ["sum", [p], [-p]]]
