"""A study's results as one member gets them, on a page or from the API."""

from datetime import datetime

from analytics.results.types.base import Caveat, Result, Text
from analytics.results.types.criterion import CriterionResults
from analytics.results.types.document import LiveResults, StudyResults
from analytics.results.types.raters import RaterResults
from analytics.results.types.sealed import SealedResults


class Served(Result):
    current: bool  # Whether the results include every judgment so far.
    computed_at: datetime | None
    sealed: bool
    seal: Text | None  # Why this member gets the sealed view.
    source: str
    sources: list[str]
    protocol_hash: str | None


class ServedLiveResults(LiveResults, Served):
    pass


class ServedImportedResults(StudyResults, Served):
    pass


class ServedSealedResults(Served, SealedResults):
    model_config = SealedResults.model_config


class PendingResults(Served):
    """Nothing has been computed from this source yet, so all three are empty."""

    criteria: dict[str, CriterionResults]
    raters: list[RaterResults]
    caveats: list[Caveat]


ServedResults = ServedLiveResults | ServedImportedResults | ServedSealedResults | PendingResults
