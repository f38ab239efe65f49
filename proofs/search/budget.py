"""Budgets count work, not time, so that a search repeats on any machine.

Work is charged by the search alone, from the sizes of its inputs. Memoized functions charge
nothing, so the state of their caches cannot change a verdict.
"""

import math
import time
from collections.abc import Callable

from proofs.search import config


class BudgetExhaustedError(Exception):
    """The work allowed for the current attempt is used up."""


class SetupLimitError(Exception):
    """Initializing a case took more than `config.MAX_ATOMIC_WORK`."""


class DeadlineError(Exception):
    """The deadline has passed."""


class Budget:
    """One unit is about 25 microseconds. `on_checkpoint` is called whenever the work doubles.

    Code that cannot be interrupted adds to `work` directly; the next `spend` checks the limits.
    """

    def __init__(
        self,
        limit: float = math.inf,
        deadline: float = math.inf,
        on_checkpoint: Callable[[float], None] = lambda work: None,
    ):
        self.work: float = 0
        self.limit, self.deadline = limit, deadline
        self._on_checkpoint = on_checkpoint
        self._next_checkpoint: float = config.FIRST_CHECKPOINT_WORK

    def spend(self, units: float) -> None:
        self.work += units
        if self.work > self._next_checkpoint:
            self._next_checkpoint = 2 * self.work
            self._on_checkpoint(self.work)
        if time.monotonic() > self.deadline:
            raise DeadlineError
        if self.work > self.limit:
            raise BudgetExhaustedError

    def attempt_with_limit[**P](
        self, units: float, attempt: Callable[P, object], *args: P.args, **kwargs: P.kwargs
    ) -> bool:
        """Whether `attempt` succeeds within `units` of work."""
        return bool(self.run_with_limit(units, attempt, *args, **kwargs))

    def run_with_limit[**P, T](
        self, units: float, task: Callable[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T | None:
        """The result of `task`, or None if it takes more than `units` of work."""
        outer = self.limit
        self.limit = min(outer, self.work + units)
        try:
            return task(*args, **kwargs)
        except BudgetExhaustedError:
            if self.work > outer:
                raise
            return None
        finally:
            self.limit = outer

    def run_atomically[**P](
        self, task: Callable[P, object], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Run a task that must not be left half done. Past its own limit, the search ends."""
        outer, self.limit = self.limit, self.work + config.MAX_ATOMIC_WORK
        try:
            task(*args, **kwargs)
        except BudgetExhaustedError:
            raise SetupLimitError from None
        finally:
            self.limit = outer
