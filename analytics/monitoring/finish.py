"""When a study is likely to finish, from its teams' hours or its recent pace. The console and the API both ask here."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from analytics.models import StudySummary
from studies.models import Study

HOUR = timedelta(hours=1)
STALLED_AFTER = timedelta(days=2)
FEWEST_FOR_A_PACE = 10
FURTHEST = timedelta(days=90)


@dataclass(frozen=True)
class Finish:
    when: str
    why: str = ""
    at: datetime | None = None


def likely_finish(study: Study, summary: StudySummary, now: datetime) -> Finish:
    """Names a time only if the study can get there as it is going. Otherwise it says what stands in the way."""
    if study.closed_at:
        return Finish(_("Ended"), _day(study.closed_at, now), study.closed_at)
    if summary.is_complete and (study.protocol.design.ongoing or study.protocol.is_leaderboard):
        return Finish(_("No end"), _("all work so far is done"))
    if summary.is_complete:
        return Finish(_("Finished"))
    staffing = getattr(study, "staffing", None)
    if staffing and staffing.likely_finish_at and study.is_open:
        return _in_words((staffing.likely_finish_at - now) / HOUR, _("by its raters’ hours"), now)
    if obstacle := _obstacle(study, summary, now):
        return Finish(_("Not known"), obstacle)
    assert summary.recent_since
    # The time since the last answer counts too, so the estimate moves out while nobody works.
    hours_left = (now - summary.recent_since) / HOUR / summary.recent_judgments * summary.judgments_left
    why = _("or at an interim check") if summary.may_stop_early else _("at the recent pace")
    if summary.raters_needed:
        why = _("if more raters join")
    return _in_words(hours_left, why, now)


def _in_words(hours_left: float, why: str, now: datetime) -> Finish:
    if hours_left > FURTHEST / HOUR:
        return Finish(_("In over 3 months"), why)
    end = now + hours_left * HOUR
    if hours_left <= 1:
        return Finish(_("Within an hour"), why, end)
    if hours_left < 24:
        hours = round(hours_left)
        return Finish(ngettext("In about {count} hour", "In about {count} hours", hours).format(count=hours), why, end)
    return Finish(_("Around {day}").format(day=_day(end, now)), why, end)


def idle_days(study: Study, summary: StudySummary, now: datetime) -> int:
    """Returns for how many days a stalled study has had no judgment, and 0 for any other."""
    since = summary.last_judgment_at or study.opened_at
    if since and study.is_open and not summary.is_complete and now - since >= STALLED_AFTER:
        return (now - since).days
    return 0


def _obstacle(study: Study, summary: StudySummary, now: datetime) -> str:
    if study.is_draft:
        return _("it has not opened")
    if not study.is_open:
        return _("while it is paused")
    if summary.is_budget_spent:
        return _("the budget is spent")
    if idle_days(study, summary, now):
        return _("it has stalled")
    if summary.recent_judgments < FEWEST_FOR_A_PACE:
        return _("too few answers so far")
    return ""


def _day(moment: datetime, now: datetime) -> str:
    return format_date(timezone.localtime(moment), _("j M") if moment.year == now.year else _("j M Y"))
