"""What a results document says of raters and gold that the lead should look at. None of it ever acts. No Django."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any

from analytics.monitoring import charts
from analytics.results.criterion.low_agreement import lone_raters
from juryroom.core.wording import counted, duration, say

FEWEST_PAIRS, LOW_AGREEMENT = 4, 0.6
FEWEST_TIMED, SLOWER = 10, 3
FEWEST_AT_EACH_END, DROP = 15, -0.05
FEWEST_FURTHER, MOSTLY_ONE_SIDE = 12, 0.85
SIDES = {
    "first": (say("First"), say("Picked the first response {count:,} times in {total:,}.")),
    "second": (say("Second"), say("Picked the second response {count:,} times in {total:,}.")),
    None: (
        say("That answer"),
        say("Gave the same answer, which the others mostly did not, {count:,} times in {total:,}."),
    ),
}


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
    message: str
    chart: charts.Chart
    tally: Tally


def flags_in(document: Mapping[str, Any]) -> Iterator[Flag]:
    study, raters = document["study"], document["raters"]
    if "suspect_gold" not in study:
        return
    for rater in raters:
        yield from _one_sided(rater)
        yield from _tiring(rater)
        yield from _low(rater, raters, "repeat_agreement", "inconsistent", say("their own first answer"))
        yield from _low(rater, raters, "review_agreement", "review", say("the reviewer"))
    yield from _slow(raters)
    agreement = document["criteria"][study["primary"]]["agreement"]
    typical, apart = lone_raters(agreement)
    for rater in apart:
        yield Flag(
            "disagreement",
            rater["rater"],
            say(
                "Agrees with the others {own:.0%} of the time, and the typical rater {typical:.0%}. They may read the"
                " instructions differently, or be right.",
                own=rater["value"],
                typical=typical,
            ),
            charts.bars(
                say("Agreement with the others"),
                _share(say("This rater"), rater),
                (say("Typical"), typical, f"{typical:.0%}"),
            ),
            Tally((1 - rater["value"]) * rater["n"], rater["n"], FEWEST_FURTHER, 1 - (rater["value"] + typical) / 2),
        )
    yield from _on_gold(study)


def _share(label: str, found: Mapping[str, Any]) -> tuple[str, float, str]:
    value, low, high = found["value"], found["low"], found.get("high")
    return (
        label,
        value,
        f"{value:.0%}"
        if low is None
        else say("{value:.0%} ({low:.0%} to {high:.0%})", value=value, low=low, high=high),
    )


def _one_sided(rater: Mapping[str, Any]) -> Iterator[Flag]:
    if found := rater["one_sided"]:
        count, total, side = found["count"], found["of"], found["side"]
        label, template = SIDES[side]
        rows = (label, count, f"{count:,}"), (say("Any other"), total - count, f"{total - count:,}")
        message = say(template, count=count, total=total)
        chart = charts.bars(say("Answers"), *rows, most=total)
        if side:  # The flag may rest on one run of picks, whose length never grows.
            picks = rater["first_position_rate"]
            total, firsts = picks["n"], round(picks["value"] * picks["n"])
            count = firsts if side == "first" else total - firsts
        yield Flag("one_sided", rater["rater"], message, chart, Tally(count, total, FEWEST_FURTHER, MOSTLY_ONE_SIDE))


def _tiring(rater: Mapping[str, Any]) -> Iterator[Flag]:
    ends = rater["first_against_last"]
    first, last, change = ends["first"], ends["last"], ends["change"]
    if min(first["scored"], last["scored"]) >= FEWEST_AT_EACH_END and change["high"] < DROP:
        rows = [
            (
                label,
                end["agreement"],
                say(
                    "{share:.0%} of {scored:,}, in {time} each",
                    share=end["agreement"],
                    scored=end["scored"],
                    time=duration(end["median_seconds"]),
                ),
            )
            for label, end in ((say("At the end"), last), (say("At the start"), first))
        ]
        yield Flag(
            "tiring",
            rater["rater"],
            say(
                "Matches gold and the others {drop:.0f} points less at the end of a batch than at its start "
                "({low:.0f} to {high:.0f}). Shorter batches may help.",
                drop=-100 * change["value"],
                low=-100 * change["high"],
                high=-100 * change["low"],
            ),
            charts.bars(say("The last 20 of each batch, against the first 20"), *rows),
            Tally(-change["value"] * last["scored"], last["scored"], FEWEST_AT_EACH_END, -change["value"] / 2),
        )


def _low(rater: Mapping[str, Any], raters: list[dict[str, Any]], measure: str, kind: str, whom: str) -> Iterator[Flag]:
    found = rater[measure]
    if found["n"] >= FEWEST_PAIRS and found["high"] < LOW_AGREEMENT:
        others, rows = (
            [one[measure] for one in raters if one is not rater and one[measure]["n"]],
            [_share(say("This rater"), found)],
        )
        if total := sum(one["n"] for one in others):
            rows.append(
                (say("The others"), share := sum(one["value"] * one["n"] for one in others) / total, f"{share:.0%}")
            )
        message = say(
            "Agreed with {whom} on {agreed} of {units}.",
            whom=whom,
            agreed=round(found["value"] * found["n"]),
            units=counted(found["n"], "unit"),
        )
        chart = charts.bars(say("Agreement with {whom}", whom=whom), *rows)
        tally = Tally(round((1 - found["value"]) * found["n"]), found["n"], FEWEST_PAIRS, LOW_AGREEMENT)
        yield Flag(kind, rater["rater"], message, chart, tally)


def _slow(raters: list[dict[str, Any]]) -> Iterator[Flag]:
    paces = {
        one["rater"]: one["timing"]["median_seconds"] for one in raters if one["counts"]["judgments"] >= FEWEST_TIMED
    }
    counts = {rater["rater"]: rater["counts"]["judgments"] for rater in raters}
    usual = median(paces.values()) if len(paces) > 2 else 0
    for rater, seconds in paces.items():
        # Against a pace of a few seconds, it is the others who need looking at.
        if usual and seconds > max(SLOWER * usual, 30):
            rows = (say("This rater"), seconds, duration(seconds)), (say("Typical"), usual, duration(usual))
            message = say(
                "Takes {own} for a task, and the typical rater {typical}.",
                own=duration(seconds),
                typical=duration(usual),
            )
            chart = charts.bars(say("Median time for a task"), *rows, most=seconds)
            yield Flag("too_slow", rater, message, chart, Tally.until_doubled(counts[rater], FEWEST_TIMED))


def _on_gold(study: Mapping[str, Any]) -> Iterator[Flag]:
    for item in study["suspect_gold"]:
        good, hits = item["good_raters"], item["good_hits"]
        rows = (say("Missed it"), good - hits, f"{good - hits:,}"), (say("Got it right"), hits, f"{hits:,}")
        yield Flag(
            "suspect_gold",
            item["unit"],
            say(
                "{missed} of {raters} who do well on other gold missed {item}. Its answer may be wrong, or open to "
                "doubt.",
                missed=good - hits,
                raters=counted(good, "rater"),
                item=item["unit"],
            ),
            charts.bars(say("Good raters"), *rows, most=good),
            Tally(good - hits, good, fewest=3, share=0.5),
        )
    if unchecked := study["raters_past_hidden_gold"]:
        total = max(unchecked, sum(one["raters"] for one in study["raters"]))
        rows = (
            (say("Unchecked"), unchecked, f"{unchecked:,}"),
            (say("Still checked"), total - unchecked, f"{total - unchecked:,}"),
        )
        message = say(
            "Hidden gold ran out for {raters}, whose further work goes unchecked.", raters=counted(unchecked, "rater")
        )
        chart = charts.bars(say("Raters"), *rows, most=total)
        yield Flag("gold_ran_out", "", message, chart, Tally.until_doubled(unchecked, fewest=1))
