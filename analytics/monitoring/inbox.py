"""All that waits for a lead: alerts, appeals, questions, sign-ups, erasures and payouts in doubt."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from analytics.models import Alert
from analytics.monitoring.flags import Flag, Tally
from raters.models import Appeal, Invitation, Payout, Rater
from raters.models.pay import LONGEST_SENDING
from studies.enrollment.privacy import waiting_for_erasure
from studies.models import Question, Study
from tenancy.models.scoping import within

State = Alert.State
LONGEST_MEMORY, ROUNDING = 3, 1e-6
RECOVERY = timedelta(hours=6)


@dataclass(frozen=True)
class Inbox:
    payouts: QuerySet[Payout]
    appeals: QuerySet[Appeal]
    questions: QuerySet[Question]
    alerts: QuerySet[Alert]
    sign_ups: QuerySet[Invitation]
    erasures: QuerySet[Rater]

    def counts(self) -> dict[str, int]:
        return {field.name: getattr(self, field.name).count() for field in fields(self)}


def inbox_of(study: Study | None = None) -> Inbox:
    """Returns what waits in one study, or in the whole organization."""
    stalled = Q(state=Payout.State.SENDING, changed_at__lt=timezone.now() - LONGEST_SENDING)
    of_study: dict[str, Any] = {"study_id": study.pk} if study else {}
    running = Study.objects.exclude(state=Study.State.CLOSED).values("pk")
    appeals = Appeal.objects.filter(
        state=Appeal.State.OPEN, **{f"sanction__{name}": pk for name, pk in of_study.items()}
    )
    waiting = Invitation.objects.filter(state=Invitation.State.WAITING, revoked=False, study_id__in=running, **of_study)
    alerts = Alert.objects.filter(state=State.OPEN, **of_study)
    questions = Question.objects.filter(
        answered_at=None, **{f"participant__{name}": pk for name, pk in of_study.items()}
    )
    return Inbox(
        Payout.objects.filter(stalled | Q(state=Payout.State.UNKNOWN), **of_study).order_by("created_at"),
        appeals.select_related("sanction__rater").order_by("created_at"),
        questions.select_related("participant__rater").order_by("created_at"),
        alerts.select_related("study", "rater").order_by("-created_at"),
        waiting.select_related("rater").order_by("pk"),
        waiting_for_erasure().none() if study else waiting_for_erasure().order_by("erasure_asked_at"),
    )


def waiting_count(request: HttpRequest) -> dict[str, Any]:
    """Gives the console's menu its count, which is computed only if a template asks for it."""

    def count() -> int:
        with within(request.organization.pk):  # type: ignore[attr-defined]
            return sum(inbox_of().counts().values())

    return {"inbox_count": count}


def update_flags(study: Study, raised: Iterable[Flag]) -> None:
    """Makes the open alerts match these flags. An alert that was closed is raised anew if its cause goes on."""
    flags = {(flag.kind, flag.subject): flag for flag in raised}
    known = {(alert.kind, alert.subject): alert for alert in study.alerts.filter(through=0).order_by("number")}
    flagged = study.participants.filter(rater__pseudonym__in=[subject for _, subject in flags])
    raters = dict(flagged.values_list("rater__pseudonym", "rater"))
    excluded = set(flagged.filter(exclusion__isnull=False).values_list("rater__pseudonym", flat=True))
    flags = {key: flag for key, flag in flags.items() if flag.subject not in excluded}
    gone = [alert.pk for key, alert in known.items() if key not in flags]
    Alert.objects.filter(pk__in=gone, state=State.OPEN).update(state=State.WITHDRAWN, closed_at=timezone.now())
    for (kind, subject), flag in flags.items():
        evidence: dict[str, Any] = {
            "message": flag.message,
            "chart": flag.chart,
            "cases": list(flag.cases),
            "state": State.OPEN,
            "closed_at": None,
            "faults": flag.tally.faults,
            "observed": flag.tally.observed,
        }
        alert = known.get((kind, subject))
        if alert is None or _is_a_relapse(alert) or (alert.state == State.CLOSED and _has_gone_on(alert, flag.tally)):
            where = {"organization_id": study.organization_id, "study": study, "kind": kind, "subject": subject}
            with transaction.atomic():
                alert, is_new = Alert.objects.get_or_create(
                    **where,
                    number=alert.number + 1 if alert else 1,
                    defaults=evidence | {"rater_id": raters.get(subject)},
                )
                if is_new:
                    alert.announce()
        elif (alert.message, alert.observed, alert.state) != (flag.message, flag.tally.observed, State.OPEN):
            Alert.objects.filter(pk=alert.pk).exclude(state=State.CLOSED).update(**evidence)


def _is_a_relapse(alert: Alert) -> bool:
    """Quality that drops again after it had recovered for a while is news, and gets a webhook of its own."""
    has_recovered = alert.state == State.WITHDRAWN and alert.closed_at and timezone.now() - alert.closed_at > RECOVERY
    return alert.kind == Alert.Kind.QUALITY_DROP and bool(has_recovered)


def _has_gone_on(closed: Alert, tally: Tally) -> bool:
    """Returns whether the evidence since the alert was closed shows the same by itself."""
    if closed.faults is not None and closed.observed is not None:
        faults, observed = tally.faults - closed.faults, tally.observed - closed.observed
        if observed >= tally.fewest and faults >= tally.share * observed - ROUNDING:
            return True
        if 0 <= observed < LONGEST_MEMORY * tally.fewest:
            return False
    # The count starts afresh, so that a long stretch of good work does not hide a relapse.
    Alert.objects.filter(pk=closed.pk).update(faults=tally.faults, observed=tally.observed)
    return False
