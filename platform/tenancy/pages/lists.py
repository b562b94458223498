"""Lists that sort, filter, page and select: the console's way of using django-tables2 and django-filter."""

from typing import Any

import django_filters
import django_tables2
from django import forms
from django.db.models import QuerySet
from django.forms.utils import flatatt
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

    def __init__(self, *arguments: Any, **options: Any) -> None:
        # django-tables2 reads only a class's own `Meta`, so one that has none would get the library's look.
        shared = {"template_name": self.Meta.template_name, "default": self.Meta.default}
        super().__init__(*arguments, **shared | options)

    def shown_for(self, request: HttpRequest, per_page: int = PER_PAGE) -> "ListTable":
        """Sorts and pages the table as the address asks. A page or a column that does not exist is ignored."""
        django_tables2.RequestConfig(request, paginate=False).configure(self)
        if isinstance(rows := self.data.data, QuerySet) and rows.query.order_by:
            # Rows that tie would otherwise come in any order, and could stand on two pages or on none.
            self.data.data = rows.order_by(*rows.query.order_by, "pk")
        self.paginate(per_page=per_page)
        self.page = self.paginator.get_page(request.GET.get(self.prefixed_page_field))
        return self

    @property
    def sortable_columns(self) -> list[Any]:
        return [column for column in self.columns if column.orderable]

    @property
    def shown_records(self) -> list[Any]:
        """Returns the records on this page, so that a view can load what else they need in one query."""
        return [row.record for row in self.page.object_list]


def styled(classes: str) -> dict[str, dict[str, str]]:
    """Returns a column's `attrs`. lists.css knows `main`, `number`, `key`, `plain`, `row-actions` and `wide-only`."""
    return {"cell": {"class": classes}}


def cell(template_name: str, heading: Any = "", classes: str = "", **options: Any) -> django_tables2.Column:
    """Returns a column that a template draws, with `record`, `table` and the page's context. It sorts by `order_by`."""
    options = {"orderable": "order_by" in options, "attrs": styled(classes), **options}
    return django_tables2.TemplateColumn(template_name=template_name, verbose_name=heading, **options)


def explained(column: django_tables2.Column, term: str) -> django_tables2.Column:
    """Puts the glossary's explanation of the term beside the column's heading."""
    column.term = term
    return column


class SelectColumn(django_tables2.Column):
    """A tick box for each row. The form sends the ticked rows' values under `field`.

    `name` is the accessor of what a screen reader calls a row. `form` is the form's id, if it is not around the table.
    """

    def __init__(self, field: str, accessor: str, name: str = "", form: str | None = None, **options: Any) -> None:
        super().__init__(verbose_name="", accessor=accessor, orderable=False, attrs=styled("select"), **options)
        self.field, self.name, self.form = field, django_tables2.A(name or accessor), form

    @property
    def header(self) -> str:
        return self._tick_box(_("Select all on this page"))

    def render(self, value: object, record: object) -> str:
        return self._tick_box(_("Select {row}").format(row=self.name.resolve(record)), name=self.field, value=value)

    def _tick_box(self, label: str, **attributes: object) -> str:
        return format_html(
            '<input type="checkbox" aria-label="{}"{}>', label, flatatt(attributes | {"form": self.form})
        )


def selected_rows(request: HttpRequest, filters: "ListFilters", field: str, lookup: str) -> QuerySet[Any]:
    """Returns the ticked rows, or all that match the filters if the form asks for those of every page.

    A value that names no row is ignored, also one that is malformed.
    """
    if "all_matching" in request.POST:
        return filters.qs
    rows, ticked = filters.queryset, set(request.POST.getlist(field))
    # They are compared here, as text, because the database would refuse a value of the wrong form.
    values = [value for value in rows.order_by().values_list(lookup, flat=True) if str(value) in ticked]
    return rows.filter(**{f"{lookup}__in": values})


class ListFilters(django_filters.FilterSet):
    @property
    def is_active(self) -> bool:
        return any(self.data.get(field.html_name) for field in self.form.visible_fields())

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
