"""Lists that sort, filter, page and select: the console's way of using django-tables2 and django-filter."""

from typing import Any

import django_filters
import django_tables2
from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext as _

from juryroom.core.database.search import containing

PER_PAGE = 50
LONGEST_SEARCH = 200


class ListTable(django_tables2.Table):
    """A subclass's `Meta` inherits from this one's. `label` names the table for screen readers."""

    label: Any

    class Meta:
        template_name = "components/table.html"
        default = "–"

    def shown_for(self, request: HttpRequest, per_page: int = PER_PAGE) -> "ListTable":
        """Sorts and pages the table as the address asks. A page or a column that does not exist is ignored."""
        django_tables2.RequestConfig(request, paginate=False).configure(self)
        self.paginate(per_page=per_page)
        self.page = self.paginator.get_page(request.GET.get(self.prefixed_page_field))
        return self


def styled(classes: str) -> dict[str, dict[str, str]]:
    """Returns a column's `attrs`. lists.css knows `main`, `number` and `wide-only`."""
    return {"cell": {"class": classes}}


def explained(column: django_tables2.Column, term: str) -> django_tables2.Column:
    """Puts the glossary's explanation of the term beside the column's heading."""
    column.term = term
    return column


class SelectColumn(django_tables2.Column):
    """A tick box for each row. The form sends the ticked rows' values under `field`."""

    def __init__(self, field: str, accessor: str, **options: Any) -> None:
        super().__init__(verbose_name="", accessor=accessor, orderable=False, attrs=styled("select"), **options)
        self.field = field

    @property
    def header(self) -> str:
        return format_html('<input type="checkbox" aria-label="{}">', _("Select all on this page"))

    def render(self, value: object) -> str:
        label = _("Select {row}").format(row=value)
        return format_html('<input type="checkbox" name="{}" value="{}" aria-label="{}">', self.field, value, label)


def selected_rows(request: HttpRequest, filters: "ListFilters", field: str, lookup: str) -> QuerySet[Any]:
    """Returns the ticked rows, or all that match the filters if the form asks for those of every page."""
    if "all_matching" in request.POST:
        return filters.qs
    return filters.queryset.filter(**{f"{lookup}__in": request.POST.getlist(field)})


class ListFilters(django_filters.FilterSet):
    @property
    def is_active(self) -> bool:
        return self.is_bound and self.form.has_changed()

    @property
    def qs(self) -> QuerySet[Any]:
        """Matches nothing while a filter is invalid. To ignore that filter would let an action reach too many rows."""
        return super().qs if not self.is_bound or self.is_valid() else self.queryset.none()


class SearchFilter(django_filters.CharFilter):
    """A search box. It looks in `fields`, or calls the filter set's `method`."""

    def __init__(self, *fields: str, label: Any, **options: Any) -> None:
        widget = forms.SearchInput(attrs={"placeholder": label, "dir": "auto"})
        super().__init__(label=label, widget=widget, max_length=LONGEST_SEARCH, **options)
        self.searched = fields

    def filter(self, qs: QuerySet[Any], value: str) -> QuerySet[Any]:
        return qs.filter(containing(value, *self.searched)) if value else qs
