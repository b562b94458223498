"""What a study declared, and how it was run."""

from typing import Annotated

from pydantic import JsonValue, PlainSerializer

from analytics.results.types.base import Result, Text
from studies.protocol.schema import Analysis, Population

# A section of the protocol is given whole, with the values that are its defaults.
WHOLE_SECTION = PlainSerializer(lambda section: section.model_dump(mode="json"))


class DeclaredStudy(Result):
    """All that is known of a draft, and of a study's imported ratings."""

    title: str
    claim: str
    decision: str
    population: Annotated[Population, WHOLE_SECTION]
    analysis: Annotated[Analysis, WHOLE_SECTION]
    primary: str
    questions: dict[str, str]
    cluster: str
    stratified_by: str | None


class RaterPopulation(Result):
    population: str
    raters: int


class JudgedStratum(Result):
    stratum: str
    available: int
    sampled: int
    judged: int


class ProtocolChange(Result):
    key: str
    before: JsonValue
    after: JsonValue


class ProtocolAmendment(Result):
    reason: str
    changes: list[ProtocolChange]
    created_at: str
    judgments: int
    sealed: bool
    protocol_hash: str
    correction: bool = False


class StudyChange(Result):
    """An addition, a withdrawal or a retirement. Many of one kind make one entry, which has the last one's number."""

    number: int
    kind: str
    summary: Text
    reason: str
    created_at: str
    judgments: int  # Those that were in by then.
    judgments_asked: int
    sealed: bool
    reopened: bool
    protocol_hash: str
    count: int = 1
    since: str | None = None


class ExclusionGrounds(Result):
    rule: str
    declared: bool
    reason: str
    judgments: int


class AdjudicatedUnits(Result):
    cause: str
    units: int


class SelfNaming(Result):
    """How many outputs named their own system, and what the protocol did with them."""

    rule: str
    outputs: int
    units: int


class SuspectGold(Result):
    """A gold item that good raters keep missing."""

    unit: str
    raters: int
    hits: int
    good_raters: int
    good_hits: int
    suspect: bool


class RetiredGold(Result):
    unit: str
    reason: str


class SentClarification(Result):
    text: str
    created_at: str
    judgments: int  # Those that were in by then.


class ConductedStudy(DeclaredStudy):
    """A study that has been opened: who rated, and what was left out or changed."""

    raters: list[RaterPopulation]
    strata: list[JudgedStratum]
    amendments: list[ProtocolAmendment]
    changes: list[StudyChange] = []
    clarifications: list[SentClarification] = []
    unverified_raters: int = 0  # Of those whose work counts: they signed up, and nothing confirmed who they are.
    exclusions: list[ExclusionGrounds]
    adjudications: list[AdjudicatedUnits]
    units_to_adjudicate: int = 0  # Those that the protocol wants adjudicated, and that are not yet.
    self_naming: SelfNaming
    suspect_gold: list[SuspectGold]
    retired_gold: list[RetiredGold]
    raters_past_hidden_gold: int
    facts: list[Text]
