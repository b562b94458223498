"""How each rater's answers hold up: against their own, a reviewer's and the others', and through a batch."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import count
from statistics import median
from typing import Any

import numpy as np

from analytics.results.criterion.raters import share_of_hits
from analytics.results.types.base import Estimate
from analytics.results.types.raters import BatchChange, BatchEnd, Checks, FirstAgainstLast, OneSided, RaterQuality
from analytics.stats.arrays import Codes, Floats, Mask, ratio, renumber, sorted_order
from analytics.stats.estimate import change_in_rate, wilson
from juryroom.core.messages import Message
from studies.formats.judgment_columns import Judgments, Pattern
from studies.protocol.forms.base import Criterion, Label
from studies.protocol.forms.labels import in_any_order
from studies.protocol.forms.pairwise import SIDES

ENDS = 20
SHORTEST_BATCH = 10
MOST_BATCHES = 20
# The order shown is balanced, so chance puts 23 of 25 picks on one side once in 50,000 times.
RUN, ON_ONE_SIDE = 25, 23
FEWEST_PICKS, USUAL_SIDE = 12, 0.72
FEWEST_ALIKE, ALL_ALIKE, OTHERS_DIFFER = 20, 0.9, 0.6


@dataclass(frozen=True)
class Tasks:
    """One rater's answered tasks, in order."""

    batch: Codes
    seconds: Floats
    score: Floats  # A hit on gold, or the share of the other raters who said the same. NaN if there is neither.
    side: Codes  # The place of the output that they picked, or −1.
    click: Codes  # The answer as it stood on the page, or −1 for gold.


def describe_quality(judgments: Judgments, primary: Criterion, retired: Collection[str]) -> dict[str, RaterQuality]:
    """Returns each rater's quality on the primary criterion."""
    answers = [canonical_answer(pattern, primary) for pattern in judgments.patterns]
    answer = number_texts([str(answer) if answer else "" for answer in answers])[judgments.pattern]
    revision = number_texts([pattern.rubric_revision for pattern in judgments.patterns])[judgments.pattern]
    unit = renumber(judgments.unit, revision)
    work = judgments.each(lambda pattern: pattern.purpose == "work") & (answer >= 0)

    def matches_by_rater(first: Mask, second: Mask, key: Codes) -> dict[int, list[bool]]:
        """Compares each of the first with the earliest of the second that has its key, as tolerantly as gold."""
        later = np.flatnonzero(second & (answer >= 0))[::-1]
        other = np.full(len(key), -1)
        other[key[later]] = later
        rows, outcomes = np.flatnonzero(first & (other[key] >= 0)), defaultdict(list)
        for row in rows.tolist():
            labels, others = answers[judgments.pattern[row]], answers[judgments.pattern[other[key[row]]]]
            outcomes[judgments.rater[row]].append(all(primary.agrees(labels[name], others[name]) for name in labels))
        return outcomes

    repeats = matches_by_rater(work, judgments.each(_is_marked("repeat")), renumber(unit, judgments.rater))
    reviews = matches_by_rater(work & judgments.each(_is_marked("sampled")), judgments.each(_is_marked("senior")), unit)
    checks = {name: np.bincount(judgments.rater, judgments.each(_is_marked(name))) for name in Checks.model_fields}
    columns: tuple[Any, ...] = (
        judgments.batch,
        judgments.seconds,
        _task_scores(judgments, retired, unit, answer, work),
        judgments.each(lambda pattern: _side_picked(pattern, primary), np.int64),
        number_texts([_answer_as_clicked(pattern, primary) for pattern in judgments.patterns])[judgments.pattern],
    )
    tasks = np.flatnonzero(judgments.each(lambda pattern: pattern.state == "answered") & (judgments.batch > 0))
    tasks = tasks[sorted_order(judgments.rater[tasks])]
    tasks_by_rater = np.split(tasks, np.searchsorted(judgments.rater[tasks], np.arange(1, len(judgments.raters))))
    return {
        name: _rater_quality(
            Checks(**{check: int(counts[rater]) for check, counts in checks.items()}),
            repeats[rater],
            reviews[rater],
            Tasks(*(column[tasks_by_rater[rater]] for column in columns)),
        )
        for rater, name in enumerate(judgments.raters)
    }


def _is_marked(check: str) -> Callable[[Pattern], bool]:
    """Returns a test for judgments that have this as their purpose, their state, their review or a flag."""
    return lambda pattern: check in (pattern.purpose, pattern.state, pattern.review, *pattern.flags)


def number_texts(texts: list[str]) -> Codes:
    """Gives equal texts one number, and an empty text −1."""
    numbering: dict[str, int] = defaultdict(count().__next__)
    return np.array([numbering[text] if text else -1 for text in texts], dtype=np.int64)


def canonical_answer(pattern: Pattern, criterion: Criterion) -> dict[str, Label]:
    if not pattern.systems or pattern.state != "answered" or criterion.is_written:
        return {}
    return in_any_order(criterion, pattern.labels[criterion.key], pattern.systems)


def _side_picked(pattern: Pattern, primary: Criterion) -> int:
    side = primary.side_chosen(pattern.labels[primary.key])
    return -1 if side is None else side


def _answer_as_clicked(pattern: Pattern, primary: Criterion) -> str:
    label, systems = pattern.labels[primary.key], pattern.systems
    by_place = [label[name] for name in systems] if isinstance(label, dict) and systems[1:] else [label]
    return str([sorted(part.items()) if isinstance(part, dict) else part for part in by_place]) if systems else ""


def _task_scores(judgments: Judgments, retired: Collection[str], unit: Codes, answer: Codes, work: Mask) -> Floats:
    """Scores each judgment: by a hit on hidden gold, or by the share of the other raters who said the same."""
    counted, same = judgments.counted() & work, renumber(unit, answer + 1)
    agreeing, others = (np.bincount(key, counted)[key] - counted for key in (same, unit))

    def hit(pattern: Pattern) -> float:
        scored = pattern.purpose == "hidden_gold" and pattern.hit is not None and pattern.gold not in retired
        return bool(pattern.hit) if scored else np.nan

    return np.where(work, ratio(agreeing, others), judgments.each(hit, np.float64))


def _rater_quality(checks: Checks, repeats: list[bool], reviews: list[bool], tasks: Tasks) -> RaterQuality:
    batches, starts, sizes = np.unique(tasks.batch, return_index=True, return_counts=True)
    ends = {
        batch: (np.arange(start, start + (end := min(ENDS, size // 2))), np.arange(start + size - end, start + size))
        for batch, start, size in zip(batches.tolist(), starts.tolist(), sizes.tolist(), strict=True)
        if size >= SHORTEST_BATCH
    }
    pooled = (np.concatenate([both[end] for both in ends.values()] or [starts[:0]]) for end in (0, 1))
    picks = tasks.side[tasks.side >= 0]
    return RaterQuality(
        checks=checks,
        repeat_agreement=share_of_hits(repeats, Message("No item came twice.")),
        review_agreement=share_of_hits(reviews, Message("No answer was reviewed.")),
        first_position_rate=share_of_hits((picks == 0).tolist(), Message("No side was picked.")),
        one_sided=_favoured_side(picks) or _favoured_answer(tasks),
        first_against_last=_first_against_last(tasks, next(pooled), next(pooled)),
        batches=[
            BatchChange(batch=batch, **vars(_first_against_last(tasks, *ends[batch])))
            for batch in list(ends)[-MOST_BATCHES:]
        ],
    )


def _favoured_side(picks: Codes) -> OneSided | None:
    """Finds a side that the rater picks far more often than chance, overall or in one run of answers."""
    second = int(picks.sum())
    most = max(second, len(picks) - second)
    if len(picks) >= FEWEST_PICKS and wilson(most / len(picks), len(picks))[0] > USUAL_SIDE:
        return OneSided(side=SIDES[second == most], count=most, of=len(picks))
    runs = np.convolve(picks, np.ones(RUN, np.int64), "valid") if len(picks) >= RUN else np.array([RUN // 2])
    second = int(runs[np.abs(2 * runs - RUN).argmax()])
    most = max(second, RUN - second)
    return OneSided(side=SIDES[second == most], count=most, of=RUN) if most >= ON_ONE_SIDE else None


def _favoured_answer(tasks: Tasks) -> OneSided | None:
    """Finds one answer given nearly always, where others differ. It does not say which, so no seal hides it."""
    clicks, counts = np.unique(tasks.click[tasks.click >= 0], return_counts=True)
    if not len(clicks) or counts.max() < ALL_ALIKE * counts.sum():
        return None
    scores = tasks.score[(tasks.click == clicks[counts.argmax()]) & ~np.isnan(tasks.score)]
    differs = len(scores) >= FEWEST_ALIKE and scores.mean() < OTHERS_DIFFER
    return OneSided(side=None, count=int(counts.max()), of=int(counts.sum())) if differs else None


def _first_against_last(tasks: Tasks, first: Codes, last: Codes) -> FirstAgainstLast:
    """Compares the scores and the speed at the start of batches with those at their end."""
    ends, sums = [], []
    for rows in (first, last):
        scores, seconds = tasks.score[rows], tasks.seconds[rows].tolist()
        total, scored = float(np.nansum(scores)), int(np.count_nonzero(~np.isnan(scores)))
        agreement, middle = total / scored if scored else None, median(seconds) if seconds else None
        ends.append(BatchEnd(answers=len(rows), scored=scored, agreement=agreement, median_seconds=middle))
        sums.append((total, scored))
    reason = Message("No gold and no other rater's answer covers both ends of a batch.")
    difference = change_in_rate(*sums[0], *sums[1], when_empty=reason)
    return FirstAgainstLast(first=ends[0], last=ends[1], change=Estimate.of(difference))
