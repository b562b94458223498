"""How few raters, and how few cases, a verdict hangs on."""

from typing import Literal

from analytics.results.types.base import Result, Text

Subject = Literal["winner", "leader", "candidate", "guardrail"]

FEW_CASES_SHARE = 0.02
# In a smaller panel, the loss of any rater widens the interval so much that nearly every verdict would be fragile.
ENOUGH_RATERS = 4


class Robustness(Result):
    """Each number was confirmed by comparing the systems again. A smaller set may exist that was not found."""

    about: Subject  # What counts as a change.
    decided: bool  # Whether the verdict settles that, as it stands.
    raters: int | None
    cases: int | None
    of_raters: int  # Those with a name.
    of_cases: int
    without_raters: Text | None  # What the verdict becomes.
    without_cases: Text | None
    summary: Text

    @property
    def is_fragile(self) -> bool:
        """Whether one rater, or very few cases, overturn a verdict that is decided."""
        on_one_rater = self.raters == 1 and self.of_raters >= ENOUGH_RATERS
        on_few_cases = self.cases is not None and self.cases <= max(1, FEW_CASES_SHARE * self.of_cases)
        return self.decided and (on_one_rater or on_few_cases)
