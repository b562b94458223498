"""How the systems compare: by votes between their outputs, or by the labels that their outputs got."""

from typing import Literal

from pydantic.json_schema import SkipJsonSchema

from analytics.results.types.base import Estimate, Number, Result, Text

HoldsFor = Literal["raters_like_them", "these_raters", "one_rater"]


class Interval(Result):
    low: Number | None
    high: Number | None


class Decision(Estimate):
    """An estimate of how far one system is ahead of another, and whether that settles which is the better."""

    value: float
    after_correction: Interval  # For the number of comparisons.
    decided: bool
    decided_for_these_raters: bool
    withheld: Literal["missing_answers"] | None = None


class Difference(Decision):
    """The first system's strength or mean, less the second's."""

    systems: list[str]
    for_these_raters: Estimate
    by_order: Decision | None = None  # For labels: the chance that the first gets the higher score.
    by_bootstrap: Estimate | None = None


class RankedSystem(Result):
    system: str
    strength: Estimate
    strength_for_these_raters: Estimate
    rating: float
    rank: list[int]  # The best and the worst that it could have.
    tier: int  # 1 if no system is shown to beat it, or else one more than the lowest tier that has one that does.
    group: int  # Systems in different groups never met.
    strength_by_bootstrap: Estimate | None = None
    missing: int | None = None  # Its missing answers. A ranking at equal length does not count them.


class LabelShare(Estimate):
    label: str
    count: int


class ScoredSystem(Result):
    """It has means if the labels have values, and a rank and a tier if there is also another system."""

    system: str
    distribution: list[LabelShare] | None = None  # An outcome's measures have none.
    mean: Estimate | None = None
    mean_for_these_raters: Estimate | None = None
    rank: list[int] | None = None
    tier: int | None = None
    missing: int


class BaseComparison(Result):
    verdict: Text = ""
    verdict_for_these_raters: Text = ""
    differences: list[Difference]
    holds_for: HoldsFor | None = None  # Whose view the verdict is.
    # With a candidate: what is known of it where it is undecided, or else None.
    why: Text | None = ""
    candidate_lead: Estimate | None = None

    def difference_between(self, pair: tuple[str, str] | None) -> Difference | None:
        """Returns the difference between the two, in whichever order it is listed."""
        return next((row for row in self.differences if pair and set(row.systems) == set(pair)), None)


class VoteComparison(BaseComparison):
    ranking: list[RankedSystem]
    for_raters_like_them: "VoteComparison | None" = None  # With a fixed panel.

    @property
    def best_first(self) -> list[str]:
        return [entry.system for entry in self.ranking]


class LabelComparison(BaseComparison):
    systems: list[ScoredSystem]
    for_raters_like_them: "LabelComparison | None" = None  # With a fixed panel.

    @property
    def best_first(self) -> list[str]:
        return [entry.system for entry in self.systems]


Comparison = VoteComparison | LabelComparison


class SystemStrength(Result):
    system: str
    strength: Estimate


class SystemMean(Result):
    system: str
    mean: Estimate


class Lead(Estimate):
    """How far the first system is ahead of the second."""

    systems: list[str]


class Cut(Result):
    """A comparison in brief, for the two systems that matter most: the candidate and the baseline, or the top two."""

    verdict: Text | None
    systems: list[SystemStrength | SystemMean]
    difference: Lead | None
    ahead: str | None  # Whichever of the two is shown to be the better.
    ahead_for_these_raters: str | None = None  # The same, if nothing is claimed of other raters.
    # With a candidate: the estimate that `ahead` goes by, after correction, or None if the two were not compared.
    decided_by: Estimate | SkipJsonSchema[Literal[False]] | None = False
    one_raters_view: bool = False  # It rests on one rater, though it was meant to hold for others.
    candidate_lead: Estimate | None = None
    why: Text | None = ""


class Variant(Cut):
    """The comparison as reported, or with other answers or another rule for ties."""

    variant: str


class CutCounts(Result):
    answers: int
    cases: int
    raters: int


class SliceCut(Cut):
    field: str
    value: str
    counts: CutCounts


class GroupCut(Cut):
    group: str
    counts: CutCounts
