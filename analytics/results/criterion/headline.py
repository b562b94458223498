"""Completes the verdict, so that it says by itself whose view it is and what it takes for granted."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from analytics.results.criterion.caveats import FEW_RATERS
from analytics.results.criterion.choices import Choices, Scale
from analytics.results.criterion.missing_answers import could_be_reversed
from analytics.results.criterion.tally import Tally, answered_rows, tally_of
from analytics.results.table import RatingTable
from analytics.stats.codes import summed
from analytics.stats.estimate import Floats
from analytics.stats.means import FEW_CASES, MIN_EFFECTIVE_RATERS, effective_count
from juryroom.core.wording import counted, paragraph, say, with_semicolons

# The values of `holds_for`.
RATERS_LIKE_THEM, THESE_RATERS, ONE_RATER = "raters_like_them", "these_raters", "one_rater"
MOST_QUOTED, MOST_CHECKED = 3, 10
LANDSLIDE_SHARE, LANDSLIDE_WINS = 0.8, 8
MORE_RATERS = say("More raters are needed to speak for others.")
HIGHER_IS_BETTER, LOWER_IS_BETTER = say("Higher is taken as better."), say("Lower is better.")

Row = dict[str, Any]


def deciding_part(difference: Row, scale: Scale) -> Row:
    """Returns the estimate that a verdict goes by: on an ordinal scale, the chance of the higher score."""
    return difference["by_order"] if scale.level == "ordinal" else difference


def leader_first(difference: Row, scale: Scale, direction: int) -> tuple[str, str]:
    first, second = difference["systems"]
    lead = deciding_part(difference, scale)["value"] - (0.5 if scale.level == "ordinal" else 0)
    return (first, second) if lead * direction >= 0 else (second, first)


@dataclass(frozen=True)
class Headline:
    table: RatingTable
    scale: Scale
    choices: Choices
    results: dict[str, Any]  # With the bare verdict.

    def described(self, *, brief: bool, quote_panel: bool = True) -> dict[str, Any]:
        """Returns the parts of the results that it changes or adds. A `brief` verdict leaves out its assumptions."""
        verdict, holds_for = self._claim(quote_panel=quote_panel)
        panel_verdict = paragraph([self.results["verdict_for_these_raters"], self._direction])
        notes = [*self._withheld(self.results["differences"]), *([] if brief else self._assumptions())]
        described = {
            "verdict": paragraph([verdict, self._direction, *notes]),
            "verdict_for_these_raters": panel_verdict,
            "holds_for": holds_for,
        }
        return described | ({"why": self._why_the_candidate_is_undecided()} if self.choices.pair else {})

    @cached_property
    def _answers_by_rater(self) -> Floats:
        rows = answered_rows(self.table)
        return summed(rows.rater, rows.weight)

    @cached_property
    def sole_rater(self) -> str | None:
        """The rater who gave all or nearly all of the answers. It is empty if the ratings name no rater."""
        if effective_count(self._answers_by_rater) >= MIN_EFFECTIVE_RATERS:
            return None
        return self.table.raters[self._answers_by_rater.argmax()]

    def _claim(self, *, quote_panel: bool) -> tuple[str, str]:
        verdict, differences = self.results["verdict"], self.results["differences"]
        if self.sole_rater and self._claims_anything:
            return paragraph([self._one_raters_view(), "" if self.choices.fixed_panel else MORE_RATERS]), ONE_RATER
        if self.sole_rater is not None or self.choices.fixed_panel:
            holds_for = ONE_RATER if self.sole_rater else THESE_RATERS
            return paragraph([verdict, self._too_few_cases()]), holds_for
        if quote_panel and (preference := self._panel_preference(differences)):
            wider = say("For raters like them: {verdict}", verdict=verdict) if self._claims_anything else ""
            return paragraph([preference, wider]), THESE_RATERS
        return paragraph([verdict, self._too_few_cases()]), RATERS_LIKE_THEM

    @property
    def _claims_anything(self) -> bool:
        return any(deciding_part(row, self.scale)["decided"] for row in self.results["differences"])

    @property
    def _direction(self) -> str:
        if self.table.are_votes:
            return ""
        if self.choices.direction < 0:
            return LOWER_IS_BETTER
        return "" if self.choices.known_scale else HIGHER_IS_BETTER

    def _one_raters_view(self) -> str:
        verdict, rater = self.results["verdict"], self.sole_rater
        view = say("In the view of one rater, {rater}: {verdict}", rater=rater, verdict=verdict)
        answers = summed(answered_rows(self.table).rater, None)
        counts = {"own": answers.max(), "all": answers.sum()}
        if answers.max() == answers.sum():
            return view
        claims = [row for row in self.results["differences"] if deciding_part(row, self.scale)["decided"]]
        if all(self._tally(row)[2].is_shared_by(int(answers.argmax())) for row in claims[:MOST_CHECKED]):
            return paragraph([view, say("They gave {own:,.0f} of the {all:,.0f} answers.", **counts)])
        return say(
            "One rater, {rater}, gave {own:,.0f} of the {all:,.0f} answers. Pooled with the few others: {verdict}",
            rater=rater,
            verdict=verdict,
            **counts,
        )

    def _tally(self, difference: Row) -> tuple[str, str, Tally]:
        direction = 1 if self.table.are_votes else self.choices.direction or 1
        leader, other = leader_first(difference, self.scale, direction)
        return leader, other, tally_of(self.table, self.scale, leader, other, direction)

    def _panel_preference(self, differences: list[Row]) -> str:
        """Says what these raters prefer, where that is clear and only their number keeps it from holding for others."""
        parts = ((row, deciding_part(row, self.scale)) for row in differences)
        unsettled = [row for row, part in parts if part["decided_for_these_raters"] and not part["decided"]]
        clauses, raters = list[str](), set[int]()
        are_few = round(effective_count(self._answers_by_rater)) < FEW_RATERS
        has_more = are_few and len(unsettled) > MOST_QUOTED
        for difference in unsettled[: 1 if has_more else MOST_QUOTED]:
            leader, other, tally = self._tally(difference)
            is_at_the_top = leader == differences[0]["systems"][0] and (difference is differences[0] or clauses)
            is_clear = (are_few and tally.wins > tally.losses) or (is_at_the_top and _is_landslide(tally))
            if is_clear and not tally.has_dissent:
                clauses.append(self._preference(leader, other, tally))
                raters |= tally.raters
        if not raters:
            return ""
        choices = with_semicolons(clauses)
        if len(raters) == 1:
            sentence = say(
                "One rater, {rater}, prefers {choices}.", rater=self.table.raters[min(raters)], choices=choices
            )
        else:
            sentence = say("These {count} raters prefer {choices}.", count=len(raters), choices=choices)
        rest = say("For these raters alone: {verdict}", verdict=self.results["verdict_for_these_raters"])
        return paragraph([sentence, rest if has_more else "", MORE_RATERS])

    def _preference(self, leader: str, other: str, tally: Tally) -> str:
        counts = {"leader": leader, "other": other, "losses": tally.losses}
        if self.table.are_votes:
            return say("{leader} to {other}, by {wins} to {losses:,}", wins=counted(tally.wins, "vote"), **counts)
        return say("{leader} to {other}, on {wins} to {losses:,}", wins=counted(tally.wins, "case"), **counts)

    def _too_few_cases(self) -> str:
        """Quotes a sweep between the top two that has too few cases to be decided even for these raters."""
        top = self.results["differences"][0]
        part = deciding_part(top, self.scale)
        if part["decided_for_these_raters"] or part["decided"] or part.get("withheld"):
            return ""
        leader, other, tally = self._tally(top)
        if tally.losses or not _is_landslide(tally) or (tally.cases >= FEW_CASES and not self.choices.running):
            return ""
        preference = self._preference(leader, other, tally)
        return say("So far raters prefer {choice}, but more cases are needed.", choice=preference)

    def _withheld(self, differences: list[Row]) -> Iterator[str]:
        withheld = [row for row in differences if deciding_part(row, self.scale).get("withheld") == "missing_answers"]
        entries = self.results.get("ranking") or self.results["systems"]
        for difference in withheld[:1]:
            leader, other, tally = self._tally(difference)
            missing = {entry["system"]: entry["missing"] for entry in entries}
            if not self.table.are_votes:
                yield could_be_reversed(leader, other, missing)
                continue
            yield say(
                "Where they answered, raters prefer {choice}. Missing answers could reverse that: {leader} lacks "
                "{answers}.",
                choice=self._preference(leader, other, tally),
                leader=leader,
                answers=counted(missing[leader], "answer"),
            )

    def _assumptions(self) -> Iterator[str]:
        if self.table.cases[:1] == [""]:
            yield say("The ratings name no case, so they were taken as independent of each other.")
        elif any("unpaired" in row["method"] and row["decided"] for row in self.results["differences"]):
            yield say("The systems were scored on different cases, which were taken as equally hard.")
        if self.sole_rater == "" and self._claims_anything:
            yield say("No rater is named, so this may be one person's view.")

    def _why_the_candidate_is_undecided(self) -> str | None:
        """Returns what is known of the candidate against the baseline, where “cannot be told apart” would hide it."""
        rows = [row for row in self.results["differences"] if set(row["systems"]) == set(self.choices.pair or ())]
        if not rows:
            return None
        if not deciding_part(rows[0], self.scale)["decided"]:
            return next(self._withheld(rows), None) or self._panel_preference(rows) or None
        if self.sole_rater and not self.choices.fixed_panel:
            leader, other, tally = self._tally(rows[0])
            view = say(
                "The preference is for {choice}, but one rater, {rater}, gave all or nearly all of the answers.",
                choice=self._preference(leader, other, tally),
                rater=self.sole_rater,
            )
            return paragraph([view, MORE_RATERS])
        return None


def _is_landslide(tally: Tally) -> bool:
    return tally.win_share >= LANDSLIDE_SHARE and tally.wins >= LANDSLIDE_WINS
