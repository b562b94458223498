from typing import Any

from django import template

from studies.pages.tabs import tabs_of

register = template.Library()


@register.inclusion_tag("studies/parts/tabs.html", takes_context=True)
def study_tabs(context: template.Context) -> dict[str, Any]:
    study, current = context["study"], context.get("tab") or ""
    tabs = tabs_of(study, current, can_manage=context["can_manage"])
    return {"org": context["org"], "study": study, "current": current, "tabs": tabs}
