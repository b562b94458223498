"""Sorting, paging and selecting, as every list does them."""

import django_filters
import django_tables2
import pytest
from bs4 import BeautifulSoup
from django import forms

from juryroom.core.database.ordering import NaturalOrder
from juryroom.core.natural_order import natural_key
from raters.models import Rater
from raters.pool.people import new_rater
from tenancy.pages.lists import ListFilters, ListTable, SearchFilter, SelectColumn, selected_rows

IN_ORDER = ["", "2", "10", "a", "B", "Rater 2", "rater 03", "Rater 10", "Rater 10b"]


class Filters(ListFilters):
    q = SearchFilter("name", label="Search")
    population = django_filters.ChoiceFilter(choices=Rater.Population.choices)


class Table(ListTable):
    select = SelectColumn("raters", accessor="pk", name="name", form="selection")
    population = django_tables2.Column()


@pytest.fixture
def raters(team, rows):
    return Rater.objects.bulk_create(new_rater(team.id, "crowd", name=name) for name in reversed(IN_ORDER))


def selected(rf, query="", lookup="pk", **posted):
    request = rf.post(f"/?{query}", posted)
    rows = selected_rows(request, Filters(request.GET, Rater.objects.all()), "raters", lookup)
    return {rater.name for rater in rows}


def test_names_sort_naturally_in_python_and_in_the_database(raters):
    assert sorted(set(IN_ORDER), key=natural_key) == IN_ORDER
    assert [rater.name for rater in Rater.objects.order_by(NaturalOrder("name"))] == IN_ORDER


def test_rows_that_tie_stand_on_one_page_each(rf, raters):
    requests = [rf.get("/", {"sort": "population", "page": page}) for page in (1, 2, 3)]
    shown = [row for request in requests for row in Table(Rater.objects.all()).shown_for(request, 4).shown_records]
    assert shown == sorted(raters, key=lambda rater: rater.pk)


def test_a_tick_box_has_its_rows_name_and_its_form(raters):
    box = BeautifulSoup(Table(raters).rows[0].get_cell("select"), "html.parser").input
    assert (box["aria-label"], box["value"], box["form"]) == ("Select Rater 10b", str(raters[0].pk), "selection")


def test_a_table_with_no_meta_of_its_own_looks_like_the_others():
    assert Table([]).template_name == ListTable.Meta.template_name


def test_an_unticked_box_is_no_filter(rows):
    class Ticked(Filters):
        is_reviewer = django_filters.BooleanFilter(widget=forms.CheckboxInput)

    given = [{}, {"q": "", "sort": "name"}, {"is_reviewer": "on"}]
    assert [Ticked(data, Rater.objects.all()).is_active for data in given] == [False, False, True]


def test_only_the_ticked_rows_are_selected(rf, raters):
    assert selected(rf, raters=[raters[0].pk, raters[1].pk]) == {"Rater 10b", "Rater 10"}
    assert selected(rf) == set()


def test_select_all_takes_every_page_of_what_the_filter_matches(rf, raters):
    names = selected(rf, "q=RATER+1&page=2", raters=[raters[0].pk], all_matching="on")
    assert names == {"Rater 10b", "Rater 10"}


def test_select_all_under_an_invalid_filter_takes_nothing(rf, raters):
    assert selected(rf, "population=robots", all_matching="on") == set()


@pytest.mark.parametrize("lookup", ["pk", "batch", "pseudonym"])
def test_a_malformed_id_is_ignored(rf, raters, lookup):
    assert selected(rf, lookup=lookup, raters=["", "x", "\0", "9" * 30]) == set()
