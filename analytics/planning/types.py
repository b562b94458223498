"""What a plan says. The fields have the names that the API and `juryroom plan --json` give them."""

from analytics.results.types.base import Number, Result, Text


class Assumption(Result):
    name: str
    value: Number
    source: Text
    text: Text


class SizeFigures(Result):
    """What a study of one size takes, and its power."""

    cases: int
    clusters: int
    raters: int
    effective_raters: Number
    max_per_rater: int | None
    judgments_per_unit: int
    judgments: int
    tasks: int
    hours: Number | None
    cost: str | None
    currency: str | None
    power: Number


class NeededSize(SizeFigures):
    aim: Text
    effect: Text
    form: str
    difference: Number
    win_rate: float | None
    margin: Number | None
    reachable: bool  # With the cases, the raters or the budget that were given.
    advice: list[Text]
    assumptions: list[Assumption]


class DesignPower(SizeFigures):
    """The study as it is designed. `detectable` is the smallest difference that it finds."""

    detectable: float | None
    can_find: Text | None
    advice: Text | None


class StillNeeded(Result):
    judgments: int
    raters: int
    power_so_far: Number


class GuardrailPower(Result):
    """The chance that a guardrail is met if the two systems are truly equal."""

    criterion: str
    margin: float
    power: Number
    advice: Text | None


class PowerCurve(Result):
    raters: int
    points: list[tuple[int, Number]]  # Cases, and the power that they give.


class StudyPlan(Result):
    criterion: str
    target: float
    seconds: Number | None
    needed: NeededSize
    design: DesignPower
    still_needed: StillNeeded | None
    guardrails: list[GuardrailPower]
    curves: list[PowerCurve]
