"""What judges and metrics said on one criterion, and what a study knows about them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from analytics.results.table import RatingTable
from analytics.results.types.calibration import JudgeSetup, OutsideJudge
from juryroom.core.messages import Text

PEOPLE = "people"


@dataclass(frozen=True)
class About:
    """What is known of one judge or metric, apart from its labels."""

    kind: str = "judge"
    facts: JudgeSetup | OutsideJudge = field(default_factory=OutsideJudge)
    own_systems: Collection[str] | None = None  # Of its own family. If None, the names decide.
    model: str = ""
    tuned_on: str = "none"  # Or tuning_cases, or all.
    voided: Text | None = None  # Why no verdict holds.
    uses_referrals: bool = False


@dataclass(frozen=True)
class Machines:
    """All the judges and metrics on one criterion. In a table, a row's rater is one, and its group is its kind."""

    tables: Sequence[RatingTable] = ()
    about: Mapping[str, About] = field(default_factory=dict)
    referred: RatingTable | None = None  # People's answers on the units that a judge sent them.
    # By case, the systems of each unit that it would have sent, within the sample or beyond.
    doubts: Mapping[str, Sequence[Collection[str]]] = field(default_factory=dict)
    tuning_cases: Collection[str] = ()  # The others are locked.
    tuning_is_open: bool = False
    mix: Mapping[str, float] = field(default_factory=dict)
    live: bool = False  # The rows came in the order of time, and people's units were drawn at random.
