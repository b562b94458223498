"""Each rater's counts, accuracy and habits."""

from analytics.results.types.base import Estimate, Result
from analytics.results.types.criterion import VoteAnswers
from analytics.stats.drift import Drift


class RaterCounts(Result):
    judgments: int
    exam: int
    hidden_gold: int


class VoterCounts(VoteAnswers, RaterCounts):
    pass


class Timing(Result):
    median_seconds: float | None


class RaterResults(Result):
    rater: str
    counts: VoterCounts | RaterCounts
    gold_accuracy: Estimate
    exam_accuracy: Estimate
    timing: Timing
    drift: Drift | None


class Checks(Result):
    """How many of a rater's tasks were of each of these kinds."""

    repeat: int
    review: int
    sampled: int
    skipped: int
    too_fast: int


class OneSided(Result):
    side: str | None  # None if it is one answer that they keep giving, and not one side.
    count: int
    of: int


class BatchEnd(Result):
    answers: int
    scored: int
    agreement: float | None
    median_seconds: float | None


class FirstAgainstLast(Result):
    first: BatchEnd
    last: BatchEnd
    change: Estimate


class BatchChange(FirstAgainstLast):
    batch: int


class RaterQuality(Result):
    """How a rater's answers hold up in a live study."""

    checks: Checks
    repeat_agreement: Estimate
    review_agreement: Estimate
    first_position_rate: Estimate
    one_sided: OneSided | None
    first_against_last: FirstAgainstLast
    batches: list[BatchChange]


class LiveRaterResults(RaterQuality, RaterResults):
    pass
