"""The board of a series, which is fitted when it is first asked for and kept until one of its studies changes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.core.cache import caches
from django.db.models import Count
from django.utils import timezone

from analytics.results.board.pooled import Member, pooled_board
from analytics.results.from_ratings import VERSION
from analytics.results.types.base import Caveat
from analytics.results.types.board import SeriesBoard
from analytics.stored.gate import MOST_VERSIONS, series_of
from analytics.stored.results import studies_with_answer_counts
from juryroom.core.fingerprint import fingerprint
from juryroom.core.messages import Message, listed
from studies.exchange.dossier import dossier_of
from studies.models import Output, Study
from studies.work.rubrics import corrections_in_any_study, same_but_for_corrections
from studies.work.sealing import seal_on

KEPT_FOR_SECONDS = 7 * 24 * 3600
# While raters are at work, a board is fitted again only after this many times as long as its last fit took.
REST_FACTOR = 20
MOST_NAMED = 5


@dataclass(frozen=True)
class Kept:
    board: dict[str, Any] | None
    answers: list[int]  # How many each study had.
    rests_until: datetime


def series_board(study: Study, member: str) -> SeriesBoard | None:
    """Returns None unless the main question compares outputs, and two studies that the member may see have votes."""
    protocol = study.protocol
    if not protocol.by_key[protocol.primary].compares:
        return None
    rubrics = same_but_for_corrections(protocol.rubric_hash(), corrections_in_any_study())
    opened = studies_with_answer_counts().filter(pk__in=series_of(study), rubric_hash__in=rubrics)
    latest = opened.exclude(state=Study.State.DRAFT).order_by("-created_at")[:MOST_VERSIONS]
    studies = [version for version in reversed(latest) if not seal_on(version, member)]
    if len(studies) < 2:
        return None
    # The key names the studies, so a member never gets a board that holds one which is sealed to them.
    revisions = [(str(version.pk), version.revision) for version in studies]
    key = f"series-board:{fingerprint([VERSION, revisions, protocol.primary, str(protocol.analysis)])}"
    answers = [version.answers for version in studies]  # type: ignore[attr-defined]
    kept, started = caches["process"].get(key), timezone.now()
    if kept is None or (kept.answers != answers and kept.rests_until <= started):
        board = _fit(studies, study)
        kept = Kept(board.as_stored() if board else None, answers, started + (timezone.now() - started) * REST_FACTOR)
        caches["process"].set(key, kept, KEPT_FOR_SECONDS)
    return SeriesBoard.model_validate(kept.board | {"current": kept.answers == answers}) if kept.board else None


def _fit(studies: list[Study], asked: Study) -> SeriesBoard | None:
    members = [
        Member(str(study.pk), dossier_of(study), dict(study.cases.values_list("key", "prompt_digest")))
        for study in studies
    ]
    board = pooled_board(members, asked.protocol)
    if board is None or not (names := _names_with_other_outputs(studies)):
        return board
    message = Message(
        "{systems} wrote other outputs for the same prompt in another study. One name counts as one system, so give "
        "each version a name of its own.",
        systems=listed(names[:MOST_NAMED]),
    )
    return board.replace(caveats=[Caveat(code="outputs_differ", message=message), *board.caveats])


def _names_with_other_outputs(studies: list[Study]) -> list[str]:
    by_prompt = Output.objects.filter(case__study__in=studies).values("system__name", "case__prompt_digest")
    counted = by_prompt.annotate(texts=Count("digest", distinct=True), studies=Count("case__study", distinct=True))
    return sorted({row["system__name"] for row in counted.filter(texts__gt=1, studies__gt=1)})
