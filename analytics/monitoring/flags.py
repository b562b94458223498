"""What a results document says of raters and gold that the lead should look at. None of it ever acts. No Django."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any

from analytics.document.low_agreement import lone_raters
from analytics.monitoring import charts
from tenancy.wording import counted, duration

FEWEST_PAIRS, LOW_AGREEMENT = 4, 0.6
FEWEST_TIMED, SLOWER = 10, 3
FEWEST_AT_EACH_END, DROP = 15, -0.05


@dataclass(frozen=True)
class Flag:
    kind: str
    subject: str  # A pseudonym, a gold item, or nothing for the whole study.
    message: str
    chart: charts.Chart


def flags_in(document: Mapping[str, Any]) -> Iterator[Flag]:
    study, raters = document["study"], document["raters"]
    if "suspect_gold" not in study:
        return
    for rater in raters:
        yield from _one_sided(rater)
        yield from _tiring(rater)
        yield from _low(rater, raters, "repeat_agreement", "inconsistent", "their own first answer")
        yield from _low(rater, raters, "review_agreement", "review", "the reviewer")
    yield from _slow(raters)
    agreement = document["criteria"][study["primary"]]["agreement"]
    typical, apart = lone_raters(agreement)
    for rater in apart:
        yield Flag(
            "disagreement",
            rater["rater"],
            f"Agrees with the others {rater['value']:.0%} of the time, and the typical rater {typical:.0%}. They may "
            "read the instructions differently, or be right.",
            charts.bars(
                "Agreement with the others", _share("This rater", rater), ("Typical", typical, f"{typical:.0%}")
            ),
        )
    yield from _on_gold(study)


def _share(label: str, found: Mapping[str, Any]) -> tuple[str, float, str]:
    ends = "" if found["low"] is None else f" ({found['low']:.0%} to {found['high']:.0%})"
    return label, found["value"], f"{found['value']:.0%}{ends}"


def _one_sided(rater: Mapping[str, Any]) -> Iterator[Flag]:
    if found := rater["one_sided"]:
        count, total, side = found["count"], found["of"], found["side"]
        what = f"Picked the {side} response" if side else "Gave the same answer, which the others mostly did not,"
        rows = (
            ((side or "that answer").capitalize(), count, f"{count:,}"),
            ("Any other", total - count, f"{total - count:,}"),
        )
        yield Flag(
            "one_sided",
            rater["rater"],
            f"{what} {count:,} times in {total:,}.",
            charts.bars("Answers", *rows, most=total),
        )


def _tiring(rater: Mapping[str, Any]) -> Iterator[Flag]:
    ends = rater["first_against_last"]
    first, last, change = ends["first"], ends["last"], ends["change"]
    if min(first["scored"], last["scored"]) >= FEWEST_AT_EACH_END and change["high"] < DROP:
        rows = [
            (
                label,
                end["agreement"],
                f"{end['agreement']:.0%} of {end['scored']:,}, in {duration(end['median_seconds'])} each",
            )
            for label, end in (("At the end", last), ("At the start", first))
        ]
        yield Flag(
            "tiring",
            rater["rater"],
            f"Matches gold and the others {-100 * change['value']:.0f} points less at the end of a batch than at its "
            f"start ({-100 * change['high']:.0f} to {-100 * change['low']:.0f}). Shorter batches may help.",
            charts.bars("The last 20 of each batch, against the first 20", *rows),
        )


def _low(rater: Mapping[str, Any], raters: list[dict[str, Any]], measure: str, kind: str, whom: str) -> Iterator[Flag]:
    found = rater[measure]
    if found["n"] >= FEWEST_PAIRS and found["high"] < LOW_AGREEMENT:
        others, rows = (
            [one[measure] for one in raters if one is not rater and one[measure]["n"]],
            [_share("This rater", found)],
        )
        if total := sum(one["n"] for one in others):
            rows.append(("The others", share := sum(one["value"] * one["n"] for one in others) / total, f"{share:.0%}"))
        message = f"Agreed with {whom} on {round(found['value'] * found['n'])} of {counted(found['n'], 'unit')}."
        yield Flag(kind, rater["rater"], message, charts.bars(f"Agreement with {whom}", *rows))


def _slow(raters: list[dict[str, Any]]) -> Iterator[Flag]:
    paces = {
        one["rater"]: one["timing"]["median_seconds"] for one in raters if one["counts"]["judgments"] >= FEWEST_TIMED
    }
    usual = median(paces.values()) if len(paces) > 2 else 0
    for rater, seconds in paces.items():
        # Against a pace of a few seconds, it is the others who need looking at.
        if usual and seconds > max(SLOWER * usual, 30):
            rows = ("This rater", seconds, duration(seconds)), ("Typical", usual, duration(usual))
            message = f"Takes {duration(seconds)} for a task, and the typical rater {duration(usual)}."
            yield Flag("too_slow", rater, message, charts.bars("Median time for a task", *rows, most=seconds))


def _on_gold(study: Mapping[str, Any]) -> Iterator[Flag]:
    for item in study["suspect_gold"]:
        good, hits = item["good_raters"], item["good_hits"]
        rows = ("Missed it", good - hits, f"{good - hits:,}"), ("Got it right", hits, f"{hits:,}")
        yield Flag(
            "suspect_gold",
            item["unit"],
            f"{good - hits} of {counted(good, 'rater')} who do well on other gold missed {item['unit']}. Its answer "
            "may be wrong, or open to doubt.",
            charts.bars("Good raters", *rows, most=good),
        )
    if unchecked := study["raters_past_hidden_gold"]:
        total = max(unchecked, sum(one["raters"] for one in study["raters"]))
        rows = (
            ("Unchecked", unchecked, f"{unchecked:,}"),
            ("Still checked", total - unchecked, f"{total - unchecked:,}"),
        )
        message = f"Hidden gold ran out for {counted(unchecked, 'rater')}, whose further work goes unchecked."
        yield Flag("gold_ran_out", "", message, charts.bars("Raters", *rows, most=total))
