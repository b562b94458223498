"""What the results say of raters and gold that the lead should look at. None of it ever acts. No Django."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from analytics.monitoring import charts
from analytics.results.criterion.low_agreement import find_lone_raters
from analytics.results.types.agreement import Agreement
from analytics.results.types.base import Estimate
from analytics.results.types.conduct import ConductedStudy
from analytics.results.types.document import LiveResults
from analytics.results.types.raters import LiveRaterResults, RaterResults
from juryroom.core.messages import Text, declare, duration, plural

FEWEST_PAIRS, LOW_AGREEMENT = 4, 0.6
FEWEST_TIMED, SLOWER = 10, 3
FEWEST_AT_EACH_END, DROP = 15, -0.05
FEWEST_FURTHER, MOSTLY_ONE_SIDE = 12, 0.85
SIDES = {
    "first": (
        declare("chart.first", "First"),
        declare("alert.first_side", "Picked the first response {count:,} times in {total:,}."),
    ),
    "second": (
        declare("chart.second", "Second"),
        declare("alert.second_side", "Picked the second response {count:,} times in {total:,}."),
    ),
    None: (
        declare("chart.that_answer", "That answer"),
        declare(
            "alert.same_answer", "Gave the same answer, which the others mostly did not, {count:,} times in {total:,}."
        ),
    ),
}
OWN_FIRST_ANSWER = declare("alert.own_first_answer", "their own first answer")
THE_REVIEWER = declare("alert.the_reviewer", "the reviewer")
DISAGREEMENT = declare(
    "alert.disagreement",
    "Agrees with the others {own:.0%} of the time, and the typical rater {typical:.0%}. They may read the"
    " instructions differently, or be right.",
)
AGREEMENT = declare("chart.agreement", "Agreement with the others")
TYPICAL = declare("chart.typical", "Typical")
SHARE = declare("chart.share", "{value:.0%} ({low:.0%} to {high:.0%})")
THIS_RATER = declare("chart.this_rater", "This rater")
ANY_OTHER = declare("chart.any_other", "Any other")
ANSWERS = declare("chart.answers", "Answers")
AT_THE_END = declare("chart.at_the_end", "At the end")
AT_THE_START = declare("chart.at_the_start", "At the start")
SHARE_AND_TIME = declare("chart.share_and_time", "{share:.0%} of {scored:,}, in {time} each")
TIRING = declare(
    "alert.tiring",
    "Is right {drop:.0f} percentage points less often just before a break than just after one "
    "({low:.0f} to {high:.0f}). More breaks may help.",
)
BATCH_ENDS = declare("chart.batch_ends", "The last 20 tasks before each break, against the first 20")
OTHERS = declare("chart.others", "The others")
AGREED_WITH = declare("alert.agreed_with", "Agreed with {whom} on {agreed} of {units}.")
AGREEMENT_WITH = declare("chart.agreement_with", "Agreement with {whom}")
TOO_SLOW = declare("alert.too_slow", "Takes {own} for a task, and the typical rater {typical}.")
MEDIAN_TIME = declare("chart.median_time", "Median time for a task")
MISSED = declare("chart.missed", "Missed it")
RIGHT = declare("chart.right", "Got it right")
SUSPECT_GOLD = declare(
    "alert.suspect_gold",
    "{missed} of {raters} who do well on other gold missed {item}. Its answer may be wrong, or open to doubt.",
)
GOOD_RATERS = declare("chart.good_raters", "Good raters")
UNCHECKED = declare("chart.unchecked", "Unchecked")
STILL_CHECKED = declare("chart.still_checked", "Still checked")
GOLD_RAN_OUT = declare("alert.gold_ran_out", "Hidden gold ran out for {raters}, whose further work goes unchecked.")
RATERS = declare("chart.raters", "Raters")


@dataclass(frozen=True)
class Tally:
    """A flag's evidence as running totals, so that what came after its alert was closed can be told apart."""

    faults: float
    observed: int
    # It is raised again by this many further observations, if at least this share of them are faults.
    fewest: int
    share: float

    @classmethod
    def until_doubled(cls, observed: int, fewest: int) -> "Tally":
        """For a median or a kappa, which is no sum: it is raised again if it still holds on twice the evidence."""
        return cls(observed, observed, max(fewest, observed // 2), 1)


@dataclass(frozen=True)
class Flag:
    kind: str
    subject: str  # A pseudonym, a gold item, or nothing for the whole study.
    message: Text
    chart: charts.Chart
    tally: Tally
    cases: Sequence[str] = ()


def flags_in(results: LiveResults) -> Iterator[Flag]:
    study, raters = results.study, results.raters
    if not isinstance(study, ConductedStudy):
        return
    for rater in raters:
        yield from _one_sided_flags(rater)
        yield from _tiring_flags(rater)
    yield from _low_agreement_flags(
        {rater.rater: rater.repeat_agreement for rater in raters}, "inconsistent", OWN_FIRST_ANSWER
    )
    yield from _low_agreement_flags({rater.rater: rater.review_agreement for rater in raters}, "review", THE_REVIEWER)
    yield from _slow_rater_flags(raters)
    if primary := results.compared.get(study.primary):
        yield from _disagreement_flags(primary.agreement)
    yield from _gold_flags(study)


def _disagreement_flags(agreement: Agreement) -> Iterator[Flag]:
    typical, apart = find_lone_raters(agreement.by_rater)
    for rater in apart:
        yield Flag(
            "disagreement",
            rater.rater,
            DISAGREEMENT.format(own=rater.value, typical=typical),
            charts.bars(
                AGREEMENT,
                _own_bar(rater),
                (TYPICAL, typical, f"{typical:.0%}"),
            ),
            Tally((1 - rater.value) * rater.n, rater.n, FEWEST_FURTHER, 1 - (rater.value + typical) / 2),
        )


def _own_bar(share: Estimate) -> tuple[Text, float, Text]:
    """Returns the bar of the rater whom a flag is about."""
    text: Text = f"{share.value:.0%}"
    if share.low is not None:
        text = SHARE.format(value=share.value, low=share.low, high=share.high)
    return THIS_RATER, share.value or 0, text


def _hits(share: Estimate) -> int:
    return round((share.value or 0) * share.n)


def _one_sided_flags(rater: LiveRaterResults) -> Iterator[Flag]:
    if habit := rater.one_sided:
        count, total, side = habit.count, habit.of, habit.side
        label, template = SIDES[side]
        rows = (label, count, f"{count:,}"), (ANY_OTHER, total - count, f"{total - count:,}")
        message = template.format(count=count, total=total)
        chart = charts.bars(ANSWERS, *rows, most=total)
        if side:  # The flag may rest on one run of picks, whose length never grows.
            total, firsts = rater.first_position_rate.n, _hits(rater.first_position_rate)
            count = firsts if side == "first" else total - firsts
        yield Flag("one_sided", rater.rater, message, chart, Tally(count, total, FEWEST_FURTHER, MOSTLY_ONE_SIDE))


def _tiring_flags(rater: LiveRaterResults) -> Iterator[Flag]:
    first, last, change = rater.first_against_last.first, rater.first_against_last.last, rater.first_against_last.change
    if change.value is None or change.low is None or change.high is None:
        return
    if min(first.scored, last.scored) < FEWEST_AT_EACH_END or change.high >= DROP:
        return
    rows = []
    for label, end in ((AT_THE_END, last), (AT_THE_START, first)):
        time = duration(end.median_seconds or 0)
        text = SHARE_AND_TIME.format(share=end.agreement, scored=end.scored, time=time)
        rows.append((label, end.agreement or 0, text))
    message = TIRING.format(drop=-100 * change.value, low=-100 * change.high, high=-100 * change.low)
    chart = charts.bars(BATCH_ENDS, *rows)
    tally = Tally(-change.value * last.scored, last.scored, FEWEST_AT_EACH_END, -change.value / 2)
    yield Flag("tiring", rater.rater, message, chart, tally)


def _low_agreement_flags(agreement_by_rater: dict[str, Estimate], kind: str, whom: Text) -> Iterator[Flag]:
    """Flags the raters who clearly agree too little with `whom`."""
    for rater, rate in agreement_by_rater.items():
        if rate.n < FEWEST_PAIRS or rate.high is None or rate.high >= LOW_AGREEMENT:
            continue
        others, rows = [share for name, share in agreement_by_rater.items() if name != rater], [_own_bar(rate)]
        if total := sum(share.n for share in others):
            usual = sum(map(_hits, others)) / total
            rows.append((OTHERS, usual, f"{usual:.0%}"))
        message = AGREED_WITH.format(
            whom=whom, agreed=_hits(rate), units=plural("{count} item", "{count} items", rate.n)
        )
        chart = charts.bars(AGREEMENT_WITH.format(whom=whom), *rows)
        yield Flag(kind, rater, message, chart, Tally(rate.n - _hits(rate), rate.n, FEWEST_PAIRS, LOW_AGREEMENT))


def _slow_rater_flags(raters: Sequence[RaterResults]) -> Iterator[Flag]:
    counts = {rater.rater: rater.counts.judgments for rater in raters}
    paces = {rater.rater: rater.timing.median_seconds or 0 for rater in raters if counts[rater.rater] >= FEWEST_TIMED}
    usual = median(paces.values()) if len(paces) > 2 else 0
    for rater, seconds in paces.items():
        # Against a pace of a few seconds, it is the others who need looking at.
        if usual and seconds > max(SLOWER * usual, 30):
            rows = (THIS_RATER, seconds, duration(seconds)), (TYPICAL, usual, duration(usual))
            message = TOO_SLOW.format(own=duration(seconds), typical=duration(usual))
            chart = charts.bars(MEDIAN_TIME, *rows, most=seconds)
            yield Flag("too_slow", rater, message, chart, Tally.until_doubled(counts[rater], FEWEST_TIMED))


def _gold_flags(study: ConductedStudy) -> Iterator[Flag]:
    for item in study.suspect_gold:
        good, hits = item.good_raters, item.good_hits
        rows = (MISSED, good - hits, f"{good - hits:,}"), (RIGHT, hits, f"{hits:,}")
        yield Flag(
            "suspect_gold",
            item.unit,
            SUSPECT_GOLD.format(
                missed=good - hits, raters=plural("{count} rater", "{count} raters", good), item=item.unit
            ),
            charts.bars(GOOD_RATERS, *rows, most=good),
            Tally(good - hits, good, fewest=3, share=0.5),
        )
    if unchecked := study.raters_past_hidden_gold:
        total = max(unchecked, sum(population.raters for population in study.raters))
        rows = (
            (UNCHECKED, unchecked, f"{unchecked:,}"),
            (STILL_CHECKED, total - unchecked, f"{total - unchecked:,}"),
        )
        message = GOLD_RAN_OUT.format(raters=plural("{count} rater", "{count} raters", unchecked))
        chart = charts.bars(RATERS, *rows, most=total)
        yield Flag("gold_ran_out", "", message, chart, Tally.until_doubled(unchecked, fewest=1))
