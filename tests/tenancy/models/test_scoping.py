"""Reverse relations are scoped like any other query."""

import pytest
from django.apps import apps
from django_scopes import ScopeError

from studies.models import Study
from tenancy.models.scoping import Owned, within

RELATIONS = [
    field
    for model in apps.get_models()
    if issubclass(model, Owned)
    for field in model._meta.fields
    if field.is_relation and field.name != "organization"
]


def test_every_relation_has_a_reverse_name():
    assert [field for field in RELATIONS if (field.remote_field.related_name or "+") == "+"] == []


@pytest.mark.parametrize("relation", [field for field in RELATIONS if field.many_to_one], ids=str)
def test_a_related_manager_raises_with_no_organization_in_scope(relation):
    parent = relation.related_model(pk=1)
    with pytest.raises(ScopeError):
        getattr(parent, relation.remote_field.accessor_name).all()


def test_a_related_manager_finds_nothing_within_another_organization(team, new_team):
    with within(team.id):
        study = Study.objects.create(organization_id=team.id, title="Ours", document={})
        study.systems.create(organization_id=team.id, name="Orion")
        assert study.systems.count() == 1
    with within(new_team("other").id):
        assert study.systems.count() == 0
