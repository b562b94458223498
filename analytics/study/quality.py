"""How each rater's answers hold up: against their own, a reviewer's and the others', and through a batch."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from analytics.stats.estimate import rate, wilson
from analytics.stats.proportions import change
from studies.formats import judged
from studies.formats.dossier import Row
from studies.questions.base import Criterion, Label, is_answer
from studies.questions.labels import answers_in
from studies.questions.pairwise import SIDES

ENDS = 20
SHORTEST_BATCH = 10
MOST_BATCHES = 20
# The order shown is balanced, so chance puts 23 of 25 picks on one side once in 50,000 times.
RUN, ON_ONE_SIDE = 25, 23
FEWEST_PICKS, USUAL_SIDE = 12, 0.72
FEWEST_ALIKE, ALL_ALIKE, OTHERS_DIFFER = 20, 0.9, 0.6


@dataclass
class Habits:
    counts: Counter[str] = field(default_factory=Counter)
    repeats: list[bool] = field(default_factory=list)
    reviews: list[bool] = field(default_factory=list)
    picks: Counter[str] = field(default_factory=Counter)
    recent: deque[bool] = field(default_factory=lambda: deque(maxlen=RUN))
    run: tuple[str, int] | None = None  # The most lopsided stretch of picks.
    clicks: Counter[str] = field(default_factory=Counter)
    shared: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # By click.
    # Each answer's seconds, and its score: a hit on gold, or else the share of the other raters who said the same.
    batches: dict[int, list[tuple[float, float | None]]] = field(default_factory=lambda: defaultdict(list))


def describe_quality(
    judgments: Callable[[], Iterator[Row]], primary: Criterion, retired: Collection[str]
) -> dict[str, dict[str, Any]]:
    """By rater, on the primary criterion."""
    said, totals = Counter[tuple[str, str, str]](), Counter[tuple[str, str]]()
    again: dict[tuple[str, str, str], Label] = {}
    senior: dict[tuple[str, str], Label] = {}
    for row in judgments():
        if (answer := _answer(row, primary)) is None:
            continue
        unit = row["unit"], row["rubric_revision"]
        if judged.counts(row):
            said[*unit, str(answer)] += 1
            totals[unit] += 1
        if row["purpose"] == "repeat":
            again.setdefault((*unit, row["rater"]), answer)
        if row["review"] == "senior":
            senior.setdefault(unit, answer)

    habits: dict[str, Habits] = defaultdict(Habits)
    for row in judgments():
        own, unit, score = habits[row["rater"]], (row["unit"], row["rubric_revision"]), None
        own.counts.update([row["purpose"], row["state"], row["review"], *row["flags"]])
        if row["purpose"] == "hidden_gold" and row["unit"] not in retired:
            score = row["hit"]
        elif row["purpose"] == "work" and (answer := _answer(row, primary)) is not None:
            if others := totals[unit] - judged.counts(row):
                score = (said[*unit, str(answer)] - judged.counts(row)) / others
            if (second := again.get((*unit, row["rater"]))) is not None:
                own.repeats.append(_alike(primary, answer, second))
            if row["review"] == "sampled" and unit in senior:
                own.reviews.append(_alike(primary, answer, senior[unit]))
        if row["batch"] and row["state"] == "answered":
            own.batches[row["batch"]].append((row["seconds"], score))
            _note_click(own, row, primary, score)
    return {rater: _described(own) for rater, own in habits.items()}


def _answer(row: Row, criterion: Criterion) -> dict[str, Label] | None:
    """Whatever order it was shown in, and with its keys sorted, as PostgreSQL keeps no order."""
    if not row["systems"] or row["state"] != "answered":
        return None
    found = sorted(answers_in(criterion, row["labels"][criterion.key], row["systems"]).items())
    return {about: dict(sorted(label.items())) if isinstance(label, dict) else label for about, label in found}


def _alike(criterion: Criterion, first: dict[str, Label], second: dict[str, Label]) -> bool:
    """With the tolerance that gold has."""
    pairs = ((label, second[about]) for about, label in first.items())
    return all(criterion.is_hit(a, b) if is_answer(a) and is_answer(b) else a == b for a, b in pairs)


def _note_click(own: Habits, row: Row, primary: Criterion, score: float | None) -> None:
    label = row["labels"][primary.key]
    if primary.form == "pairwise" and label in SIDES:
        own.picks[label] += 1
        own.recent.append(label == SIDES[0])
        first = sum(own.recent)
        side, count = (SIDES[0], first) if 2 * first > len(own.recent) else (SIDES[1], len(own.recent) - first)
        if len(own.recent) == RUN and count >= (own.run[1] if own.run else ON_ONE_SIDE):
            own.run = side, count
    if row["systems"]:
        by_place = (
            [label[name] for name in row["systems"]] if isinstance(label, dict) and row["systems"][1:] else [label]
        )
        click = ", ".join(str(sorted(one.items()) if isinstance(one, dict) else one) for one in by_place)
        own.clicks[click] += 1
        own.shared[click] += [] if score is None else [score]


def _one_sided(own: Habits) -> dict[str, Any] | None:
    """Always one side, or always one answer where the others give another. It names no answer but a side."""
    for side, count in own.picks.most_common(1):
        if own.picks.total() >= FEWEST_PICKS and wilson(count / own.picks.total(), own.picks.total())[0] > USUAL_SIDE:
            return {"side": side, "count": count, "of": own.picks.total()}
    if own.run:
        return {"side": own.run[0], "count": own.run[1], "of": RUN}
    for click, count in own.clicks.most_common(1):
        scores = own.shared[click]
        if (
            count >= ALL_ALIKE * own.clicks.total()
            and len(scores) >= FEWEST_ALIKE
            and sum(scores) < OTHERS_DIFFER * len(scores)
        ):
            return {"side": None, "count": count, "of": own.clicks.total()}
    return None


def _first_against_last(first: list[tuple[float, Any]], last: list[tuple[float, Any]]) -> dict[str, Any]:
    before, after = ([score for _, score in end if score is not None] for end in (first, last))
    reason = "No gold and no other rater's answer covers both ends of a batch."
    ends = {
        name: {
            "answers": len(end),
            "scored": len(scores),
            "agreement": sum(scores) / len(scores) if scores else None,
            "median_seconds": median(seconds for seconds, _ in end) if end else None,
        }
        for name, end, scores in (("first", first, before), ("last", last, after))
    }
    return ends | {"change": change(sum(before), len(before), sum(after), len(after), when_empty=reason).as_json()}


def _described(own: Habits) -> dict[str, Any]:
    ends = {
        batch: (answers[: (size := min(ENDS, len(answers) // 2))], answers[-size:])
        for batch, answers in sorted(own.batches.items())
        if len(answers) >= SHORTEST_BATCH
    }
    pooled = ([answer for both in ends.values() for answer in both[end]] for end in (0, 1))
    return {
        "checks": {name: own.counts[name] for name in ("repeat", "review", "sampled", "skipped", "too_fast")},
        "repeat_agreement": rate(sum(own.repeats), len(own.repeats), when_empty="No unit came twice.").as_json(),
        "review_agreement": rate(sum(own.reviews), len(own.reviews), when_empty="No answer was reviewed.").as_json(),
        "first_position_rate": rate(own.picks[SIDES[0]], own.picks.total(), when_empty="No side was picked.").as_json(),
        "one_sided": _one_sided(own),
        "first_against_last": _first_against_last(next(pooled), next(pooled)),
        "batches": [{"batch": batch, **_first_against_last(*both)} for batch, both in ends.items()][-MOST_BATCHES:],
    }
