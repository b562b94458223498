"""Completes the verdict, so that it says by itself whose view it is and what it takes for granted."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from analytics.results.criterion.caveats import FEW_RATERS
from analytics.results.criterion.options import Options, Scale
from analytics.results.criterion.tally import Tally, answered_rows, tally_pair
from analytics.results.table import RatingTable
from analytics.results.types.comparison import Comparison, Decision, Difference, HoldsFor, VoteComparison
from analytics.stats.arrays import Floats, sum_by
from analytics.stats.means import FEW_CASES, MIN_EFFECTIVE_RATERS, effective_count
from juryroom.core.messages import Message, Text, paragraph, plural, with_semicolons

MOST_QUOTED, MOST_CHECKED = 3, 10
MORE_RATERS = Message("More raters are needed to speak for others.")


def deciding_part(difference: Difference, scale: Scale) -> Decision:
    """Returns the estimate that a verdict goes by: on an ordinal scale, the chance of the higher score."""
    return difference.by_order if difference.by_order and scale.level == "ordinal" else difference


def even_value(scale: Scale) -> float:
    """Returns the value of the deciding estimate between two equal systems."""
    return 0.5 if scale.level == "ordinal" else 0


def leader_first(difference: Difference, scale: Scale, direction: int) -> tuple[str, str]:
    """Returns the two systems, with the one that is ahead first."""
    first, second = difference.systems
    lead = deciding_part(difference, scale).value - even_value(scale)
    return (first, second) if lead * direction >= 0 else (second, first)


@dataclass(frozen=True)
class Headline:
    """Words the verdict of one comparison."""

    table: RatingTable
    scale: Scale
    options: Options
    bare: Comparison  # Its verdicts say only which system beats which.

    def verdict(self, *, brief: bool, quote_panel: bool = True) -> tuple[Text, HoldsFor | None]:
        """Returns the whole verdict, and whose view it is. A `brief` one leaves out its assumptions."""
        if not self.bare.differences:
            return self.bare.verdict, None
        claim, holds_for = self._claim(quote_panel=quote_panel)
        notes = [
            self._direction_note,
            self._withheld_note(self.bare.differences),
            *([] if brief else self._assumptions()),
        ]
        return paragraph([claim, *notes]), holds_for

    def verdict_for_these_raters(self) -> Text:
        return paragraph([self.bare.verdict_for_these_raters, self._direction_note if self.bare.differences else None])

    def why_the_candidate_is_undecided(self) -> Text | None:
        """Returns what is known of the candidate against the baseline, where “cannot be told apart” would hide it."""
        difference = self.bare.difference_between(self.options.pair)
        if not difference:
            return None
        if not deciding_part(difference, self.scale).decided:
            return self._withheld_note([difference]) or self._panel_preference([difference])
        if self._sole_rater and not self.options.fixed_panel:
            view = Message(
                "The preference is for {choice}, but one rater, {rater}, gave all or nearly all of the answers.",
                choice=self._preference(self._tally(difference)),
                rater=self._sole_rater,
            )
            return paragraph([view, MORE_RATERS])
        return None

    @cached_property
    def _answers_by_rater(self) -> Floats:
        rows = answered_rows(self.table)
        return sum_by(rows.rater, rows.weight)

    @cached_property
    def _sole_rater(self) -> str | None:
        """The rater who gave all or nearly all of the answers. It is empty if the ratings name no rater."""
        if effective_count(self._answers_by_rater) >= MIN_EFFECTIVE_RATERS:
            return None
        return self.table.raters[self._answers_by_rater.argmax()]

    @cached_property
    def _decided(self) -> list[Difference]:
        return [row for row in self.bare.differences if deciding_part(row, self.scale).decided]

    @property
    def _direction_note(self) -> Message | None:
        if self.table.are_votes:
            return None
        if self.options.direction < 0:
            return Message("Lower is better.")
        return None if self.options.known_scale else Message("Higher is taken as better.")

    def _claim(self, *, quote_panel: bool) -> tuple[Text, HoldsFor]:
        """Returns the verdict's main sentences, and whose view they are."""
        verdict = self.bare.verdict
        if self._sole_rater and self._decided:
            return paragraph([self._one_raters_view(), None if self.options.fixed_panel else MORE_RATERS]), "one_rater"
        if self._sole_rater is not None or self.options.fixed_panel:
            return paragraph([verdict, self._too_few_cases()]), "one_rater" if self._sole_rater else "these_raters"
        if quote_panel and (preference := self._panel_preference(self.bare.differences)):
            wider = Message("For raters like them: {verdict}", verdict=verdict) if self._decided else None
            return paragraph([preference, wider]), "these_raters"
        return paragraph([verdict, self._too_few_cases()]), "raters_like_them"

    def _one_raters_view(self) -> Text:
        """Says that the verdict is the view of the rater who gave all or nearly all of the answers."""
        verdict, rater = self.bare.verdict, self._sole_rater
        view = Message("In the view of one rater, {rater}: {verdict}", rater=rater, verdict=verdict)
        answers = sum_by(answered_rows(self.table).rater, None)
        their_answers, total = answers.max(), answers.sum()
        if their_answers == total:
            return view
        if all(self._tally(row).is_shared_by(int(answers.argmax())) for row in self._decided[:MOST_CHECKED]):
            return paragraph(
                [view, Message("They gave {own:,.0f} of the {all:,.0f} answers.", own=their_answers, all=total)]
            )
        return Message(
            "One rater, {rater}, gave {own:,.0f} of the {all:,.0f} answers. Pooled with the few others: {verdict}",
            rater=rater,
            own=their_answers,
            all=total,
            verdict=verdict,
        )

    def _tally(self, difference: Difference) -> Tally:
        direction = 1 if self.table.are_votes else self.options.direction or 1
        leader, other = leader_first(difference, self.scale, direction)
        return tally_pair(self.table, self.scale, leader, other, direction)

    def _panel_preference(self, differences: list[Difference]) -> Text | None:
        """Says what these raters prefer, where that is clear and only their number keeps it from holding for others."""
        parts = ((row, deciding_part(row, self.scale)) for row in differences)
        unsettled = [row for row, part in parts if part.decided_for_these_raters and not part.decided]
        clauses, raters = list[Message](), set[int]()
        are_few = round(effective_count(self._answers_by_rater)) < FEW_RATERS
        has_more = are_few and len(unsettled) > MOST_QUOTED
        for difference in unsettled[: 1 if has_more else MOST_QUOTED]:
            tally = self._tally(difference)
            is_at_the_top = tally.leader == differences[0].systems[0] and (difference is differences[0] or clauses)
            is_clear = (are_few and tally.wins > tally.losses) or (is_at_the_top and tally.is_landslide)
            if is_clear and not tally.has_dissent:
                clauses.append(self._preference(tally))
                raters |= tally.raters
        if not raters:
            return None
        preferences = with_semicolons(clauses)
        if len(raters) == 1:
            name = self.table.raters[min(raters)]
            sentence = Message("One rater, {rater}, prefers {choices}.", rater=name, choices=preferences)
        else:
            sentence = Message("These {count} raters prefer {choices}.", count=len(raters), choices=preferences)
        rest = Message("For these raters alone: {verdict}", verdict=self.bare.verdict_for_these_raters)
        return paragraph([sentence, rest if has_more else None, MORE_RATERS])

    def _preference(self, tally: Tally) -> Message:
        """Words a tally, as in “A to B, by 9 votes to 2”."""
        params = {"leader": tally.leader, "other": tally.other, "losses": tally.losses}
        if self.table.are_votes:
            votes = plural("{count} vote", "{count} votes", tally.wins)
            return Message("{leader} to {other}, by {wins} to {losses:,}", wins=votes, **params)
        cases = plural("{count} case", "{count} cases", tally.wins)
        return Message("{leader} to {other}, on {wins} to {losses:,}", wins=cases, **params)

    def _too_few_cases(self) -> Message | None:
        """Quotes a sweep between the top two that has too few cases to be decided even for these raters."""
        top = self.bare.differences[0]
        part = deciding_part(top, self.scale)
        if part.decided_for_these_raters or part.decided or part.withheld:
            return None
        tally = self._tally(top)
        if tally.losses or not tally.is_landslide or (tally.cases >= FEW_CASES and not self.options.running):
            return None
        return Message("So far raters prefer {choice}, but more cases are needed.", choice=self._preference(tally))

    def _withheld_note(self, differences: list[Difference]) -> Message | None:
        """Names the first lead that missing answers could reverse."""
        withheld = next((row for row in differences if deciding_part(row, self.scale).withheld), None)
        if not withheld:
            return None
        tally = self._tally(withheld)
        entries = self.bare.ranking if isinstance(self.bare, VoteComparison) else self.bare.systems
        missing = {entry.system: entry.missing or 0 for entry in entries}
        lacking = plural("{count} answer", "{count} answers", missing[tally.leader])
        if self.table.are_votes:
            return Message(
                "Where they answered, raters prefer {choice}. Missing answers could reverse that: {leader} lacks "
                "{answers}.",
                choice=self._preference(tally),
                leader=tally.leader,
                answers=lacking,
            )
        return Message(
            "Missing answers could reverse the lead of {leader} over {other}: {leader} lacks {answers}, and {other} "
            "lacks {count:,}.",
            leader=tally.leader,
            other=tally.other,
            answers=lacking,
            count=missing[tally.other],
        )

    def _assumptions(self) -> Iterator[Message]:
        if self.table.cases[:1] == [""]:
            yield Message("The ratings name no case, so they were taken as independent of each other.")
        elif any(row.decided and "unpaired" in str(row.method) for row in self.bare.differences):
            yield Message("The systems were scored on different cases, which were taken as equally hard.")
        if self._sole_rater == "" and self._decided:
            yield Message("No rater is named, so this may be one person's view.")
