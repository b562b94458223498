"""Signs that raters are not who they seem: they match each other, or their reasons are pasted or repeated.

These are evidence for a manager. None of them ever acts, or touches pay.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from analytics.monitoring import charts
from analytics.monitoring.flags import ANSWERS, Flag, Tally
from analytics.results.study.quality import canonical_answer, number_texts
from analytics.stats.arrays import renumber
from analytics.stats.copying import FEWEST_SHARED, Match, matching_answers, matching_times
from juryroom.core.messages import Message, declare
from studies.formats.dossier import Dossier
from studies.formats.judgment_columns import Pattern
from studies.models import Rationale, Study

LATEST = 20_000  # Timing and reasons are read for this many of a study's newest answers.
FEWEST_PASTED, SHARE_PASTED = 3, 0.2
FEWEST_REPEATS, SHARE_REPEATED, SHORTEST_REPEATED = 8, 0.5, 20
FEWEST_BORROWED, SHORTEST_BORROWED = 5, 60

SAME_ANSWERS = declare(
    "alert.same_answers",
    "Gave the same answer as {other} on {alike:,} of {shared:,} items, where chance would give about {expected:,.0f}. "
    "On {against:,} of those, the two went against the other raters or the known answer. They may be one person, work "
    "together, or use the same tool.",
)
SAME_TIMES = declare(
    "alert.same_times",
    "Sent {alike:,} of {shared:,} items within moments of {other}. "
    "They may be one person in two tabs, or sit together.",
)
THESE_TWO = declare("chart.these_two", "These two")
BY_CHANCE = declare("chart.by_chance", "By chance")
ANSWERS_ALIKE = declare("chart.answers_alike", "Items with the same answer")
SENT_TOGETHER = declare("chart.sent_together", "Items sent together")
PASTED = declare(
    "alert.pasted_reasons",
    "Pasted {count:,} of their {total:,} reasons from outside the page. That may be a language model’s text, or their "
    "own from a translator or an editor.",
)
REPEATED = declare("alert.repeated_reasons", "Gave one and the same reason in {count:,} of their {total:,} reasons.")
BORROWED = declare(
    "alert.borrowed_reasons",
    "Gave {count:,} of their {total:,} reasons in the very words of another rater on that item, most often {other}.",
)
THOSE_REASONS = declare("chart.those_reasons", "Those reasons")
OTHER_REASONS = declare("chart.other_reasons", "Their other reasons")


def sign_flags(study: Study, dossier: Dossier) -> Iterator[Flag]:
    if study.is_draft:
        return
    # A rater gets one alert, so the stronger evidence comes last.
    yield from {flag.subject: flag for flag in (*_timing_flags(study), *_answer_flags(dossier))}.values()
    yield from _reason_flags(study)


def _answer_flags(dossier: Dossier) -> Iterator[Flag]:
    """Goes by the main question and by hidden gold."""
    judgments, primary = dossier.judgments, dossier.protocol.by_key[dossier.protocol.primary]

    def answer_of(pattern: Pattern) -> str:
        if pattern.purpose == "hidden_gold":
            return "" if pattern.hit is None else f"gold {pattern.hit}"
        answer = canonical_answer(pattern, primary) if pattern.purpose == "work" else None
        return str(list(answer.values())) if answer else ""

    answer = number_texts([answer_of(pattern) for pattern in judgments.patterns])[judgments.pattern]
    gold = number_texts([pattern.gold or "" for pattern in judgments.patterns])[judgments.pattern]
    if not len(rows := np.flatnonzero(answer >= 0)):
        return
    item, missed = renumber(judgments.unit[rows], gold[rows] + 1), judgments.each(lambda pattern: pattern.hit is False)
    for match in matching_answers(judgments.rater[rows], item, answer[rows], missed[rows]):
        yield from _flags_for_both(match, judgments.raters, SAME_ANSWERS, ANSWERS_ALIKE)


def _timing_flags(study: Study) -> Iterator[Flag]:
    rows = study.judgments.work().order_by("-pk").values_list("rater__pseudonym", "unit", "submitted_at")[:LATEST]
    if len(rows) < 2 * FEWEST_SHARED:
        return
    pseudonyms, units, moments = zip(*rows, strict=True)
    names, rater = np.unique(pseudonyms, return_inverse=True)
    seconds = np.array([moment.timestamp() for moment in moments])
    for match in matching_times(rater, renumber(np.array(units)), seconds):
        yield from _flags_for_both(match, names.tolist(), SAME_TIMES, SENT_TOGETHER)


def _flags_for_both(match: Match, names: Sequence[str], sentence: Message, title: Message) -> Iterator[Flag]:
    counts = {
        "alike": match.alike,
        "shared": match.shared,
        "expected": match.expected,
        "against": match.against_the_rest,
    }
    bars = (THESE_TWO, match.alike, f"{match.alike:,}"), (BY_CHANCE, match.expected, f"{match.expected:,.0f}")
    chart, tally = charts.bars(title, *bars, most=match.shared), Tally.until_doubled(match.shared, FEWEST_SHARED)
    for own, other in ((match.first, match.second), (match.second, match.first)):
        yield Flag("duplicate", names[own], sentence.format(other=names[other], **counts), chart, tally)


def _reason_flags(study: Study) -> Iterator[Flag]:
    """An alert quotes no reason, since it outlives an erasure."""
    reasons = Rationale.objects.filter(
        judgment__study=study, judgment__supersession=None, criterion__in=study.protocol.keys
    )
    columns = ("judgment__rater__pseudonym", "judgment__unit", "judgment__gold", "text", "pasted")
    written, pasted, authors = defaultdict(list), Counter[str](), defaultdict(set)
    for rater, unit, gold, text, was_pasted in (
        reasons.exclude(text="").order_by("-judgment").values_list(*columns)[:LATEST]
    ):
        reason = unit, gold, " ".join(text.casefold().split())
        written[rater].append(reason)
        authors[reason].add(rater)
        pasted[rater] += was_pasted
    for rater, own in written.items():
        if pasted[rater] >= max(FEWEST_PASTED, SHARE_PASTED * len(own)):
            yield _reason_flag("pasted_reasons", rater, PASTED, pasted[rater], len(own))
        repeats = max(Counter(text for *_, text in own if len(text) >= SHORTEST_REPEATED).values(), default=0)
        borrowed = [reason for reason in own if len(reason[-1]) >= SHORTEST_BORROWED and len(authors[reason]) > 1]
        if repeats >= max(FEWEST_REPEATS, SHARE_REPEATED * len(own)):
            yield _reason_flag("repeated_reasons", rater, REPEATED, repeats, len(own))
        elif len(borrowed) >= max(FEWEST_BORROWED, SHARE_REPEATED * len(own)):
            [(other, _)] = Counter(
                name for reason in borrowed for name in sorted(authors[reason] - {rater})
            ).most_common(1)
            yield _reason_flag("repeated_reasons", rater, BORROWED, len(borrowed), len(own), other=other)


def _reason_flag(kind: str, rater: str, sentence: Message, count: int, total: int, **named: str) -> Flag:
    bars = (THOSE_REASONS, count, f"{count:,}"), (OTHER_REASONS, total - count, f"{total - count:,}")
    tally = Tally(count, total, FEWEST_REPEATS, SHARE_REPEATED)
    return Flag(
        kind, rater, sentence.format(count=count, total=total, **named), charts.bars(ANSWERS, *bars, most=total), tally
    )
