"""The choices that depend on a study's files and its organization."""

from juryroom.core.messages import Message, Text
from studies.models import Study
from studies.pages.protocol_editor.controls import Menus

CASES_LOOKED_AT = 1000  # For the names of their columns.


def earlier_studies() -> Menus:
    with_exam = Study.objects.filter(frozen_plan__exam_gold__gt=0).order_by("-created_at")
    return {"studies": {str(pk): title for pk, title in with_exam.values_list("pk", "title")}}


def menus_for(study: Study | None) -> Menus:
    """Leaves out the menus for which the study has nothing yet."""
    menus = dict(earlier_studies())
    if study is None:
        return menus
    systems = set(study.systems.values_list("name", flat=True))
    for names in study.ratings.values_list("system", "left", "right").distinct():
        systems.update(filter(None, names))
    columns = {name for slices in study.cases.values_list("slices", flat=True)[:CASES_LOOKED_AT] for name in slices}
    for menu, found in (("systems", systems), ("columns", columns)):
        if found:
            menus[menu] = {name: name for name in sorted(found)}
    if judges := study.judges.filter(retired_at=None).order_by("name").values_list("name", flat=True):
        people: dict[str, Text] = {"people": Message("People")}
        menus["sources"] = people | {name: name for name in judges}
    return menus
