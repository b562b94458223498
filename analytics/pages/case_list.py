"""The Cases tab. Under seal it has no answer and no system's name, and a member who is still rating sees no case."""

import uuid
from collections.abc import Iterable
from typing import Any

import django_tables2
from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django_tables2.data import TableData

from analytics.browsing.filters import JUDGE, MOST_CHOICES, Filters, slice_choices
from analytics.browsing.item_listing import ItemListing
from analytics.browsing.query import Listing, listing_for
from analytics.pages.case import address_of, still_rating_page
from analytics.results.study.answers import IMPORTED, LIVE
from juryroom.core.natural_order import natural_key
from studies.models import Study
from studies.review import notes
from studies.work import sealing
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page
from tenancy.pages.lists import ListTable, SelectColumn, cell, explained, styled

SOURCES = [
    (LIVE, _("Show raters’ answers")),
    (IMPORTED, _("Show imported ratings")),
    (JUDGE, _("Show judges’ answers")),
]
AGREEMENT = [("disputed", _("Raters disagree")), ("shared", _("With two or more answers"))]
# These wait behind “More filters”, unless one of them is in use.
RARELY_USED = ("versus", "winner", "rater", "shared_with", "group", "with_group")


class ListingData(TableData):
    """Gives a table the rows of one page. The listing has sorted them already."""

    def __init__(self, listing: Listing, query: str) -> None:
        super().__init__(listing)
        self.query = query

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, page: slice) -> list[dict[str, Any]]:
        positions = range(len(self))[page]
        rows = zip(positions, self.data.rows(positions), strict=True)
        return [row | {"address": address_of(self.data, position, self.query)} for position, row in rows]

    def order_by(self, aliases: object) -> None:
        pass


class CaseTable(ListTable):
    label = _("Cases")
    select = SelectColumn("cases", accessor="case")
    case = explained(cell("analytics/cases/cells/case.html", _("Case"), "main", order_by="case"), "case")
    outputs = django_tables2.Column(_("Outputs"), attrs=styled("number wide-only"))
    judgments = explained(django_tables2.Column(_("Judgments"), attrs=styled("number")), "judgment")
    comments = django_tables2.Column(_("Comments"), empty_values=(0,), attrs=styled("number"))

    class Meta(ListTable.Meta):
        order_by = "case"
        row_attrs = {"data-case": lambda record: record["case"]}


class ItemTable(ListTable):
    label = _("Items")
    select = SelectColumn("cases", accessor="case")
    case = explained(cell("analytics/cases/cells/case.html", _("Case"), "main", order_by="case"), "case")
    systems = django_tables2.Column(_("Systems"), empty_values=([],), attrs=styled("wrapped plain"))
    answers = cell("analytics/cases/cells/answers.html", _("Answers"), "wrapped plain")
    size = django_tables2.Column(_("Count"), attrs=styled("number wide-only"))

    class Meta(CaseTable.Meta):
        pass

    def render_systems(self, value: list[str]) -> str:
        return " · ".join(value)


class FilterForm(forms.Form):
    """Only draws the filters. A value that a link gives stays on offer, even if it matches nothing."""

    def __init__(self, study: Study, listing: Listing, tags: list[str]) -> None:
        super().__init__(initial=vars(listing.asked))
        self.asked = listing.asked
        if not study.sealed:
            self._add("source", _("Answers from"), _("Hide answers"), SOURCES)
        if isinstance(listing, ItemListing):
            self._add_filters_of_answers(study, listing)
        elif not study.sealed:
            self._add_systems(study.systems.values_list("name", flat=True), compares=True)
        self._add("slice", _("Slice"), _("Any slice"), _as_choices(slice_choices(study)))
        self._add("tag", _("Tag"), _("Any tag"), _as_choices(tags))

    @property
    def usual(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in RARELY_USED]

    @property
    def rare(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in RARELY_USED]

    @property
    def has_rare_in_use(self) -> bool:
        return any(field.value() for field in self.rare) or bool(self.asked.adjudicated)

    def _add_filters_of_answers(self, study: Study, listing: ItemListing) -> None:
        index, asked = listing.index, listing.asked
        if len(study.protocol.criteria) > 1:
            questions = [(criterion.key, criterion.question) for criterion in study.protocol.criteria]
            self._add("criterion", _("Question"), None, questions)
        self._add("answer", _("Answer given"), _("Any answer"), listing.answer_choices())
        self._add_systems(index.systems, compares=index.compares)
        winners = _as_choices(index.systems if index.compares else (), words=_("Won by {name}"))
        self._add("winner", _("Winner"), _("Any winner"), winners)
        raters, groups = _as_choices(index.raters, 10 * MOST_CHOICES), _as_choices(index.groups)
        if asked.source == JUDGE:
            self._add("rater", _("Judge"), _("Any judge"), raters)
            return
        self._add("units", _("Agreement"), _("Agreed or not"), AGREEMENT)
        self._add("rater", _("Rater"), _("Any rater"), raters)
        self._add("shared_with", _("Also answered by"), _("With any rater"), raters if asked.shared_with else [])
        self._add("group", _("Group of raters"), _("Any group"), groups)
        self._add("with_group", _("Also answered by"), _("With any group"), groups if asked.with_group else [])

    def _add_systems(self, names: Iterable[str], *, compares: bool) -> None:
        self._add("system", _("System"), _("Any system"), _as_choices(names, 10 * MOST_CHOICES))
        rivals = _as_choices(names if compares else (), 10 * MOST_CHOICES, words=_("Against {name}"))
        self._add("versus", _("Paired with"), _("Against any system"), rivals)

    def _add(self, name: str, label: Any, anything: Any, choices: list[tuple[str, Any]]) -> None:
        if (chosen := self.initial[name]) and chosen not in dict(choices):
            choices = [(chosen, chosen), *choices]
        if choices:
            choices = [("", anything), *choices] if anything else choices
            self.fields[name] = forms.ChoiceField(label=label, choices=choices, required=False)


def _as_choices(names: Iterable[str], most: int = MOST_CHOICES, words: Any = "{name}") -> list[tuple[str, Any]]:
    return [(name, words.format(name=name)) for name in sorted(filter(None, names), key=natural_key)[:most]]


@member_page(Role.VIEWER)
def cases_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    if sealing.is_still_rating(study, str(request.member)):
        return still_rating_page(request, study)
    listing, tags, query = listing_for(study, request.GET), notes.tag_names(study), request.GET.copy()
    query.pop("page", None)
    table = (ItemTable if isinstance(listing, ItemListing) else CaseTable)(
        ListingData(listing, query.urlencode()), exclude=() if request.member.can_manage else ("select",)
    )
    context = {
        "study": study,
        "tab": "cases",
        "seal": sealing.seal_on(study, str(request.member)),
        "listing": listing,
        "asked": listing.asked,
        "is_filtered": Filters.given_in(request.GET) != Filters(),
        "form": FilterForm(study, listing, tags),
        "table": table.shown_for(request),
        "tags": tags,
        "query": query.urlencode(),
    }
    return render(request, "analytics/cases/list.html", context)
