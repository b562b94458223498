import io
import json
from typing import Any

from django import template
from django.core.serializers.json import DjangoJSONEncoder
from ruamel.yaml import YAML

from tenancy.guards.edits import EDITABLES
from tenancy.guards.receipts import attempt_of
from tenancy.pages.edit_forms import posted_version

register = template.Library()


@register.inclusion_tag("tenancy/edit_version.html", takes_context=True)
def edit_version(context: template.Context, name: str, shown: object) -> dict[str, Any]:
    """Goes into every form that edits something. `shown` is the object that the form's values come from."""
    request, editable = context["request"], EDITABLES[name]
    saved_version, version = editable.version_of(shown), posted_version(request)
    if version in ("", saved_version) or saved_version in attempt_of(request).versions_saved_by_page():
        return {"version": saved_version}
    # A form that comes back with what was typed keeps its version, or sending it again would skip the check.
    return {"version": version, "saved_version": saved_version, "saved": _as_yaml(editable.values_of(shown))}


def _as_yaml(values: dict[str, Any]) -> str:
    text = io.StringIO()
    YAML().dump(json.loads(json.dumps(values.get("document", values), cls=DjangoJSONEncoder)), text)
    return text.getvalue()
