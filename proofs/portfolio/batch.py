"""Claims on all cores. A crash, or an excess of time or memory, costs one claim its verdict."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from proofs.checker.certificate import UNIVERSAL
from proofs.checker.claims import Claim
from proofs.checker.errors import InputError
from proofs.numeric.inputs import NumberInput, read_integer, read_number
from proofs.portfolio.certificate_cache import has_evidence
from proofs.portfolio.decision import Attempts, Decision
from proofs.portfolio.process_pool import Job, JobFailure, run_jobs

MAX_TIMEOUT = 10**6
# The search stops itself on time and reports its open subgoal. This much later, it is killed.
GRACE_SECONDS = 0.5
DECIDE = "proofs.portfolio.decide:decide_claim"
_REPLAY = "proofs.portfolio.certificate_cache:replay_evidence"
_CONFIRM = "proofs.portfolio.certificate_cache:confirm_point"
_MAX_CLAIM_CPU_SECONDS = 120


class Decider(NamedTuple):
    """The functions that handle one kind of claim, as "module:name"."""

    decide: str  # like `decide_claim`
    confirm: str  # like `confirm_point`
    cpu_seconds: float  # stops a runaway native call, which no work budget sees


def get_plain_decider(claim: Claim) -> Decider:
    return Decider(DECIDE, _CONFIRM, _MAX_CLAIM_CPU_SECONDS)


@dataclass(frozen=True, init=False)
class ResourceLimits:
    """What each claim may take. With no `seconds`, budgets count work. No `jobs` is all cores."""

    seconds: float | None
    jobs: int | None
    cross_check: bool

    def __init__(
        self,
        seconds: NumberInput | None = None,
        jobs: NumberInput | None = None,
        cross_check: bool = False,
    ):
        timeout = None if seconds is None or seconds == "none" else read_number(seconds, "timeout")
        if timeout is not None and not (0 < timeout <= MAX_TIMEOUT and float(timeout)):
            raise InputError(f"the timeout must be above 0 and at most {MAX_TIMEOUT:,} seconds.")
        vars(self).update(
            seconds=None if timeout is None else float(timeout),
            jobs=None if jobs is None else read_integer(jobs, "jobs", 1),
            cross_check=cross_check,
        )


def decide_all(
    claims: Iterable[Claim], seconds: float | None = None, jobs: int | None = None
) -> list[Decision]:
    """Decide claims, each after those that it uses."""
    decisions = dict(iter_decisions(list(claims), ResourceLimits(seconds, jobs)))
    return [decisions[index] for index in sorted(decisions)]


def iter_decisions(
    claims: Sequence[Claim],
    limits: ResourceLimits,
    cache_directory: Path | None = None,
    other_jobs: Sequence[Job] = (),
    get_decider: Callable[[Claim], Decider] = get_plain_decider,
) -> Generator[tuple[int, Any]]:
    """Yield (index, result) as each arrives, for the items of `[*other_jobs, *claims]`.

    The evidence in `cache_directory` is replayed first, and a claim is searched only if that
    fails. The replay is a job of its own, so that it does not count against the timeout.
    """
    queue = list(other_jobs)
    job_claims: dict[int, Claim] = {}
    item_indices = {index: index for index in range(len(queue))}
    latest: dict[str, int] = {}  # a lemma is the nearest earlier claim with its id
    for item_index, claim in enumerate(claims, len(other_jobs)):
        indices = (latest[use.id] for use in claim.uses if use.id in latest)
        plan = _ClaimPlan(claim, {i: job_claims[i] for i in indices}, get_decider(claim), limits)
        replay_index = None
        if cache_directory and not limits.cross_check and has_evidence(cache_directory, claim.id):
            replay_index = len(queue)
            queue.append(plan.create_replay_job(cache_directory))
        index = latest[claim.id] = len(queue)
        job_claims[index], item_indices[index] = claim, item_index
        queue.append(plan.create_search_job(replay_index))
    with closing(run_jobs(queue, limits.jobs)) as finished:
        for index, result in finished:
            if isinstance(result, JobFailure) and result.error:
                raise result.error
            if index in job_claims:
                yield item_indices[index], _to_decision(job_claims[index], result)
            elif index in item_indices:
                yield index, result


class _ClaimPlan(NamedTuple):
    claim: Claim
    lemmas: Mapping[int, Claim]  # by the index of the job that decides each
    decider: Decider
    limits: ResourceLimits

    def create_replay_job(self, directory: Path) -> Job:
        def get_arguments(results: Mapping[int, Any]) -> tuple[Any, ...]:
            lemmas = self.get_certified_lemmas(results)
            return self.claim, directory.absolute(), lemmas, self.decider.confirm

        return Job(_REPLAY, get_arguments, tuple(self.lemmas), inf, self.decider.cpu_seconds)

    def create_search_job(self, replay_index: int | None) -> Job:
        seconds, cross_check = self.limits.seconds, self.limits.cross_check

        def get_arguments(results: Mapping[int, Any]) -> tuple[Any, ...]:
            return self.claim, seconds, None, self.get_certified_lemmas(results), cross_check

        return Job(
            self.decider.decide,
            get_arguments,
            tuple(self.lemmas) if replay_index is None else (replay_index,),
            (seconds or inf) + GRACE_SECONDS,
            self.decider.cpu_seconds,
            partial(_get_replayed_decision, replay_index),
        )

    def get_certified_lemmas(self, results: Mapping[int, Any]) -> dict[str, Claim]:
        return {x.id: x for index, x in self.lemmas.items() if _is_certified(results[index])}


def _get_replayed_decision(index: int | None, results: Mapping[int, Any]) -> Decision | None:
    result = None if index is None else results[index]
    return result if isinstance(result, Decision) else None


def _is_certified(result: Decision | JobFailure) -> bool:
    return isinstance(result, Decision) and result.verdict in UNIVERSAL and bool(result.certificate)


def _to_decision(claim: Claim, result: Decision | JobFailure) -> Decision:
    if isinstance(result, Decision):
        return result
    attempts, seconds = (
        Attempts(reason=result.reason, is_budget_exhausted=not result.is_crash),
        result.seconds,
    )
    return Decision(
        claim.id, "unknown", attempts=attempts, seconds=seconds, is_crash=result.is_crash
    )
