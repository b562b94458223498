"""The table of studies. It reads their stored summaries, so a row costs the same whatever the size of its study."""

import uuid
from functools import cached_property
from typing import Any

import django_filters
import django_tables2
from django.contrib.humanize.templatetags.humanize import intcomma
from django.db.models import Case, Exists, F, FloatField, OuterRef, QuerySet, When
from django.db.models.functions import Cast, Coalesce, NullIf
from django.template.loader import get_template
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.timesince import timesince
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from analytics.models import StudySummary
from analytics.monitoring.finish import likely_finish
from analytics.results.from_ratings import VERSION
from analytics.results.types.answer import BriefAnswer
from analytics.stored.results import outdated_studies
from analytics.stored.summaries import answer_for_now, with_spending
from juryroom.core.counts import counted
from juryroom.core.database.ordering import NaturalOrder
from raters.models import Rater
from studies.models import Participant, Study
from studies.work import sealing
from tenancy.pages.lists import ListFilters, ListTable, SearchFilter, SelectColumn, styled

# In the order of the list: those that are under way come first.
STATES = {
    "open": pgettext_lazy("state of a study", "Open"),
    "paused": pgettext_lazy("state of a study", "Paused"),
    "draft": pgettext_lazy("state of a study", "Draft"),
    "closed": pgettext_lazy("state of a study", "Closed"),
}


def listed_studies() -> QuerySet[Study]:
    studies = with_spending(
        Study.objects.select_related("summary", "staffing").defer("document", "frozen_plan", "preregistration")
    )
    simulated = Participant.objects.filter(study=OuterRef("pk"), rater__population=Rater.Population.SIMULATED)
    studies = studies.annotate(is_simulated=Exists(simulated))
    share_done = Cast("summary__judgments_done", FloatField()) / NullIf(F("summary__judgments_planned"), 0)
    return studies.alias(
        sort_title=NaturalOrder("title"),
        sort_state=Case(*(When(state=state, then=place) for place, state in enumerate(STATES))),
        sort_progress=Coalesce(share_done, -1.0),
    ).order_by("sort_state", "-created_at")


class StudyFilters(ListFilters):
    q = SearchFilter("title", label=_("Search studies"))
    state = django_filters.ChoiceFilter(
        label=_("State"),
        empty_label=_("Any state"),
        choices=[*STATES.items(), ("archived", _("Archived"))],
        method="by_state",
    )

    def by_state(self, studies: QuerySet[Study], name: str, state: str) -> QuerySet[Study]:
        return studies.exclude(archived_at=None) if state == "archived" else studies.filter(state=state)

    def filter_queryset(self, queryset: QuerySet[Study]) -> QuerySet[Study]:
        """A search finds archived studies too."""
        chosen = self.form.cleaned_data
        if not chosen.get("q") and chosen.get("state") != "archived":
            queryset = queryset.filter(archived_at=None)
        return super().filter_queryset(queryset)


def _column(title: Any, classes: str, *order_by: str) -> django_tables2.Column:
    """The whole study is drawn from, so the column names no field."""
    return django_tables2.Column(
        title, accessor="pk", order_by=order_by or None, orderable=bool(order_by), attrs=styled(classes)
    )


class StudyTable(ListTable):
    label = _("Studies")
    select = SelectColumn("studies", accessor="pk", name="title")
    title = _column(_("Study"), "main", "sort_title")
    state = _column(_("State"), "plain", "sort_state", "-created_at")
    verdict = _column(_("Verdict"), "key")
    progress = _column(_("Judgments"), "study-progress", "sort_progress")
    spent = _column(_("Spent"), "number wide-only", "spent")
    finish = _column(_("End date"), "wide-only")

    class Meta(ListTable.Meta):
        pass

    def __init__(self, studies: QuerySet[Study], member: str, **options: Any) -> None:
        super().__init__(studies, **options)
        self.member, self.now = member, timezone.now()

    @cached_property
    def still_rating(self) -> set[uuid.UUID]:
        """The ids of the studies on this page whose findings are hidden from the member, because they rate there."""
        running = [row.record.pk for row in self.page.object_list if row.record.is_running]
        own = Participant.objects.filter(member=self.member, study__in=running)
        joined = Study.objects.filter(pk__in=own.values("study"))
        return {study.pk for study in joined if sealing.is_still_rating(study, self.member)}

    @cached_property
    def outdated(self) -> set[uuid.UUID]:
        on_this_page = [row.record.pk for row in self.page.object_list]
        return set(outdated_studies().filter(pk__in=on_this_page).values_list("pk", flat=True))

    def is_hidden(self, study: Study) -> bool:
        return study.sealed or study.pk in self.still_rating

    def answer_of(self, study: Study) -> BriefAnswer | None:
        summary = _summary(study)
        if self.is_hidden(study) or not summary or not summary.answer or summary.version != VERSION:
            return None
        return answer_for_now(BriefAnswer.model_validate(summary.answer), current=study.pk not in self.outdated)

    def url_of(self, route: str, study: Study) -> str:
        return reverse(route, args=[self.request.organization.slug, study.pk])

    def render_title(self, record: Study) -> str:
        answer, simulated = self.answer_of(record), format_html(' <span class="badge">{}</span>', _("simulated"))
        return format_html(
            '<a href="{}" dir="auto">{}</a>{}<span class="detail" dir="auto">{}</span>',
            self.url_of("study", record),
            record.title,
            simulated if record.is_simulated else "",  # type: ignore[attr-defined]
            answer.sentence if answer else "",
        )

    def render_state(self, record: Study) -> str:
        return get_template("studies/parts/state.html").render({"study": record, "in_list": True})

    def render_verdict(self, record: Study) -> str:
        if answer := self.answer_of(record):
            results = self.url_of("results", record)
            return format_html('<a class="badge {}" href="{}">{}</a>', answer.tone, results, answer.status)
        if self.is_hidden(record) and not record.is_draft:
            return format_html(
                '<span class="muted">{}</span>', _("Sealed") if record.sealed else _("Hidden as you rate")
            )
        return "–"

    def render_progress(self, record: Study) -> str:
        if (summary := _summary(record)) and summary.units_waiting is not None and record.protocol.is_queue:
            waiting = _("{items} waiting").format(items=counted(summary.units_waiting, "item"))
            age = summary.oldest_waiting_at and _("The oldest: {age}").format(
                age=timesince(summary.oldest_waiting_at, depth=1)
            )
            return format_html('{} <span class="detail">{}</span>', waiting, age or "")
        if not (summary := _summary(record)) or not summary.judgments_planned:
            return "–"
        counts = _("{done} of {planned}").format(
            done=intcomma(summary.judgments_done), planned=intcomma(summary.judgments_planned)
        )
        return format_html(
            '{}<progress value="{}" max="{}" aria-hidden="true"></progress>',
            counts,
            str(summary.judgments_done),
            str(summary.judgments_planned),
        )

    def render_spent(self, record: Study) -> str:
        if not (summary := _summary(record)) or not summary.currency:
            return "–"
        budget = _("of {budget}").format(budget=summary.money(summary.budget)) if summary.budget else ""
        spent = summary.money(round(record.spent))  # type: ignore[attr-defined]
        return format_html('{}<span class="detail">{}</span>', spent, budget)

    def render_finish(self, record: Study) -> str:
        if record.is_draft or not (summary := _summary(record)) or not summary.judgments_planned:
            return "–"
        if record.closed_at:
            return date_format(timezone.localtime(record.closed_at), str(_("j M Y")))
        finish = likely_finish(record, summary, self.now)
        return format_html('{}<span class="detail">{}</span>', finish.when, finish.why)


def _summary(study: Study) -> StudySummary | None:
    """A study has none until a worker has first looked at it."""
    return getattr(study, "summary", None)
