from dataclasses import dataclass, field

from juryroom.core.messages import Text
from studies.content.tells import Tell
from studies.design.plan import Plan
from studies.work.cost import LikelyCost
from studies.work.exam_odds import Odds


@dataclass
class Readiness:
    cases: int = 0
    systems: list[str] = field(default_factory=list)
    gold: int = 0
    plan: Plan = field(default_factory=Plan)
    raters_needed: int = 0
    cost: LikelyCost | None = None
    exam_odds: list[Odds] = field(default_factory=list)
    uses: dict[int, str] = field(default_factory=dict)  # By gold id. An item that nothing needs is left out.
    masked_outputs: int = 0  # Those of gold are counted too, here and in the next.
    outputs_with_hidden_text: int = 0
    tells: list[Tell] = field(default_factory=list)
    blockers: list[Text] = field(default_factory=list)
    warnings: list[Text] = field(default_factory=list)
    shorter_exam: int | None = None  # The longest exam that the gold allows, if the protocol asks for more.
