"""Prepared statements against the ORM. They rely on Django's internals, so run these on SQLite and on PostgreSQL."""

import uuid
from datetime import timedelta

import pytest
from django.db import models
from django.utils import timezone
from django_scopes import ScopeError

from juryroom.core.database import prepared
from juryroom.core.database.bulk import insert_all
from juryroom.core.database.prepared import PreparedQuery, PreparedUpdate
from raters.models import Rater
from studies.models import Case, Participant, Study
from studies.work import journey, participants, submission
from tenancy.models.scoping import within
from tests.support import samples


def contents(row):
    """Returns all that an instance holds."""
    if not isinstance(row, models.Model):
        return row
    values = {name: (type(value), value) for name, value in vars(row).items() if name != "_state"}
    return type(row), row._state.adding, row._state.db, sorted(values.items())


@PreparedQuery
def raters_since(since, name, *, reviewers):
    raters = Rater.objects.filter(created_at__gte=since, is_reviewer=reviewers).order_by("pseudonym")
    return raters if name is None else raters.filter(name=name)


@PreparedUpdate
def rename(rater_id, name):
    return Rater.objects.filter(pk=rater_id), {"name": name, "languages": ["zh"]}


def new_rater(team, pseudonym, **fields):
    return Rater(organization_id=team.id, pseudonym=pseudonym, **fields)


def test_a_query_gives_what_its_queryset_does(team, rows):
    for number, name in enumerate(["100% o'Neil $1", "Bo", "Bo"]):
        new_rater(team, f"rater-{number}", name=name, is_reviewer=number > 1, languages=["en"]).save()
    since = timezone.now() - timedelta(hours=1)
    for name, reviewers, count in [(None, False, 2), ("100% o'Neil $1", False, 1), ("Bo", True, 1), ("Al", True, 0)]:
        expected = list(map(contents, raters_since.build(since, name, reviewers=reviewers)))
        assert list(map(contents, raters_since.all(since, name, reviewers=reviewers))) == expected
        assert len(expected) == count


def test_a_statement_sees_only_the_organization_in_scope(team, new_team):
    since, rater = timezone.now(), new_rater(team, "ours")
    rater.save()
    with pytest.raises(ScopeError):
        raters_since.all(since, None, reviewers=False)
    with pytest.raises(ScopeError):
        rename(rater.pk, "Al")
    with within(new_team("other").id):
        assert (raters_since.all(since, None, reviewers=False), rename(rater.pk, "Al")) == ([], 0)
    with within(team.id):
        assert (raters_since.all(since, None, reviewers=False), rename(rater.pk, "Al")) == ([rater], 1)
        assert Rater.objects.values_list("name", "languages").get() == ("Al", ["zh"])


def test_insert_and_update_store_what_save_does(team, rows):
    fields = {"break_study": uuid.uuid4(), "created_at": (now := timezone.now()), "active_at": now}
    saved, inserted = (new_rater(team, name, languages=[{"a": [1.5, None]}], **fields) for name in "ab")
    saved.save()
    prepared.insert(inserted)
    for rater in (saved, inserted):
        rater.languages[0]["a"].append("nested")
        rater.break_study, rater.name = None, "Not among the fields"
    saved.save(update_fields=["languages", "break_study"])
    prepared.update(inserted, ("languages", "break_study"))
    first, second = (row | {"id": None, "pseudonym": None} for row in Rater.objects.values())
    assert (first, first["languages"], first["name"]) == (second, [{"a": [1.5, None, "nested"]}], "")
    assert not inserted._state.adding


def test_insert_all_stores_what_bulk_create_does(team, rows):
    study = Study.objects.create(organization_id=team.id, title="Bulk", document={})
    shared = {"organization_id": team.id, "study_id": study.pk, "prompt": ["tab\t, \\N, 字"], "layout": "\\N"}
    Case.objects.bulk_create([Case(key="created", **shared)])
    assert insert_all(Case, [inserted := {"key": "inserted", **shared}]) == 1
    first, second = Case.objects.order_by("pk").values()
    assert second == first | {"id": inserted["id"], "key": "inserted"}


def test_a_model_saves_a_nested_edit_and_every_field_that_is_named(team, rows):
    new_rater(team, "a", languages=[["en"]]).save()
    rater = Rater.objects.get()
    rater.languages[0].append("zh")
    rater.save()
    Rater.objects.update(name="Changed elsewhere")
    rater.save(update_fields=["name"])
    assert Rater.objects.values_list("languages", "name").get() == ([["en", "zh"]], "")


def test_on_a_raters_way_each_query_matches_the_orm_and_no_change_goes_unsaved(team, rows, monkeypatch):
    run_prepared, compared, locked = PreparedQuery.all, set(), []

    def run_both(query, *values, **variant):
        result, queryset = run_prepared(query, *values, **variant), query.build(*values, **variant)
        assert sorted(map(repr, map(summary, result))) == sorted(map(repr, map(summary, queryset)))
        compared.add(query.build.__name__)
        return result

    def summary(row):
        related = getattr(getattr(row, "_state", None), "fields_cache", {})
        return contents(row), [contents(other) for _, other in sorted(related.items())]

    def lock(participant, lock=participants.lock):
        locked.append(lock(participant))
        return locked[-1]

    def then_check_what_is_stored(function):
        def checked(*arguments):
            result = function(*arguments)
            for row in (locked[-1], locked[-1].rater):
                stored = type(row).objects.values().get(pk=row.pk)
                assert stored == {name: getattr(row, name) for name in stored}
            return result

        return checked

    monkeypatch.setattr(PreparedQuery, "all", run_both)
    monkeypatch.setattr(participants, "lock", lock)
    monkeypatch.setattr(journey, "current_step", then_check_what_is_stored(journey.current_step))
    monkeypatch.setattr("studies.pages.rating.store", then_check_what_is_stored(submission.store))
    study = team.open_study(
        cases=16,
        gold=samples.gold(training=1, exam=2, hidden=2),
        exam={"items": 2},
        checks={"hidden_gold": 0.25, "repeats": 0.2},
        pay={"per_task": "0.10", "hourly_floor": "12", "budget": "500"},
    )
    study.rater().work()
    assert Participant.objects.get().worked > 16
    assert compared >= {"_by_link", "_by_id", "_lock_rater", "_first_owed", "_sum_commitments", "_outputs"}
    assert compared >= {
        "_unanswered_task",
        "_unit_with_case",
        "_gold_item",
        "_unseen_hidden_gold",
        "_first_blocking_sanction",
        "_recent_answers",
    }
