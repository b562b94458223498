"""A rater's home: their work in every study, their week, and their messages."""

from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from juryroom.core.errors import Refusal
from juryroom.core.typed_numbers import typed_number
from raters.models import Invitation, Rater
from raters.pool import mail
from raters.work import breaks, weekly_hours
from studies.enrollment.names import public_title
from studies.models import Participant, Study
from studies.pages.rater_link import link_of, link_to, rater_page
from studies.work.journey import Step
from studies.workforce import messages, own_record
from studies.workforce.offers import Offer, invitations_seen_by, offers_for

WHY_NO_TASKS = {
    "draft": gettext_lazy("It has not started yet."),
    "study_paused": gettext_lazy("It is paused."),
    "waiting": gettext_lazy("Your sign-up is with the organizers."),
    "paused": gettext_lazy("Your work in it is paused. Open it to see why, and how to go on."),
    "excluded": gettext_lazy("The organizers have ended your part in it."),
    "failed": gettext_lazy("You have used all your attempts at its exam."),
    "unexamined": gettext_lazy("Its exam is not decided."),
    "left": gettext_lazy("You have left it, and can rejoin."),
}


@rater_page
def home(request: HttpRequest, invitation: Invitation, participant: Participant | None) -> HttpResponse:
    rater, now, seen, problem = invitation.rater, timezone.now(), invitations_seen_by(invitation), ""
    if request.method == "POST":
        try:
            own_record.save_preferences(rater, **_posted_preferences(request, rater))
            return HttpResponseRedirect(f"{request.path}?saved", status=303)
        except Refusal as refusal:
            problem = str(refusal.problems[0].message)
    offers = offers_for(rater, seen, now)
    # Pay for a study stays theirs when its link is revoked.
    own = (
        Participant.objects.filter(rater=rater)
        if invitation.opens_other_studies
        else Participant.objects.filter(invitation=invitation)
    )
    joined = list(own.defer("queue", "last_fields"))
    studies = _studies_of(seen, joined, offers)
    if any(row.has_unread_answer for row in joined):
        own_record.mark_answers_read(rater, seen)
    context = {
        "step": Step("home"),
        "link": link_of(request),
        "organization": invitation.organization.name,
        "rater": rater,
        "problem": problem,
        "offers": [(offer, link_to(request, offer.invitation), _likely_time(offer)) for offer in offers],
        "others": _studies_without_tasks(request, seen, studies, joined, offers),
        "earnings": own_record.earnings_of(joined),
        "accuracy": own_record.accuracy_so_far(rater, seen, now),
        "has_checks": any(row.study.plan.hidden_gold for row in joined),
        "posts": [
            (post, public_title(studies[post.study_id]) if post.study_id else "")
            for post in messages.posts_for(invitation, seen, now)
        ],
        "can_be_mailed": _can_be_mailed(rater),
        "hours": request.POST.get(
            "weekly_hours", "" if rater.weekly_hours is None else typed_number(f"{rater.weekly_hours:g}")
        ),
    }
    return render(request, "rater/home.html", context | _week_and_rest(rater, now), status=400 if problem else 200)


def _posted_preferences(request: HttpRequest, rater: Rater) -> dict[str, object]:
    preferences: dict[str, object] = {"weekly_hours": weekly_hours.read_hours(request.POST.get("weekly_hours", ""))}
    if _can_be_mailed(rater):
        preferences["wants_work_mail"] = "wants_work_mail" in request.POST
    return preferences


def _can_be_mailed(rater: Rater) -> bool:
    return rater.email_confirmed and mail.can_send()


def _studies_of(seen: QuerySet[Invitation], joined: list[Participant], offers: list[Offer]) -> dict[Any, Study]:
    """Returns every study that the page may name, and gives each participant theirs. None is read twice."""
    studies = {offer.study.pk: offer.study for offer in offers}
    wanted = Q(pk__in=seen.values("study_id")) | Q(pk__in=[row.study_id for row in joined])
    studies |= Study.objects.filter(wanted).exclude(pk__in=studies).defer("preregistration", "first_plan").in_bulk()
    for participant in joined:
        participant.study = studies[participant.study_id]
    return studies


def _studies_without_tasks(
    request: HttpRequest,
    seen: QuerySet[Invitation],
    studies: dict[Any, Study],
    joined: list[Participant],
    offers: list[Offer],
) -> list[tuple[str, str, object]]:
    """Lists the title, the address and the reason of each study that is not over, and has no task for them now."""
    offered, statuses = {offer.study.pk for offer in offers}, {row.study_id: row.status for row in joined}
    listed: list[tuple[str, str, object]] = []
    for invitation in seen.filter(state__in=(Invitation.State.ADMITTED, Invitation.State.WAITING)).order_by("pk"):
        study, status = studies[invitation.study_id], statuses.get(invitation.study_id)
        # A team's study that they never could start is not theirs to wonder about.
        if study.pk in offered or study.is_closed or (invitation.source == Invitation.Source.TEAM and not status):
            continue
        cause = "draft" if study.is_draft else status or invitation.state
        if cause not in WHY_NO_TASKS and not study.is_open:
            cause = "study_paused"
        reason = WHY_NO_TASKS.get(cause, _("It has no task for you right now."))
        listed.append((public_title(study), link_to(request, invitation), reason))
    return listed


def _likely_time(offer: Offer) -> str:
    if (seconds := offer.seconds_per_task) < 90:
        each = _("About {seconds} seconds a task").format(seconds=max(5, 5 * round(seconds / 5)))
    else:
        each = _("About {minutes} minutes a task").format(minutes=round(seconds / 60))
    if offer.most_tasks is None:
        return each
    tasks = ngettext("{each}, and {count:,} task at most", "{each}, and {count:,} tasks at most", offer.most_tasks)
    return tasks.format(each=each, count=offer.most_tasks)


def _week_and_rest(rater: Rater, now: datetime) -> dict[str, Any]:
    rest, is_same_batch = breaks.rest_in_any_study(rater, now), breaks.upcoming_batch(rater, now) == rater.batch
    is_same_day = rater.day_started_at and now < rater.day_started_at + breaks.DAY
    until_break = (rater.batch_size or 0) - rater.batch_answers if rater.break_minutes and is_same_batch else 0
    return {
        "rest": rest,
        "rest_seconds": (rest.until - now).total_seconds() if rest else 0,
        "until_break": max(until_break, 0),
        "seconds_this_week": weekly_hours.seconds_worked(rater, now)[0],
        "seconds_left_today": max(3600 * rater.day_hours - rater.day_seconds, 0) if is_same_day else 0,
    }
