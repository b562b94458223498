"""Works out what raters see of the outputs and gold that are already stored.

A draft is blinded afresh. So is what a running study shows from here on, but its `masked` texts stay, because its hash
covers them and its units were laid out by them. A closed study goes on showing what its raters saw.
"""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from juryroom.core.chunks import batched
from studies.content.blinded_columns import Blinder
from studies.content.blinding_rules import BlindingRules
from studies.content.turns import Content, visible_turns


def blind_stored_outputs(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    studies = apps.get_model("studies", "Study")._base_manager
    for study in list(studies.only("state", "document")):
        outputs = apps.get_model("studies", "Output")._base_manager.filter(case__study=study)
        gold = apps.get_model("studies", "Gold")._base_manager.filter(study=study)
        design = study.document["design"]
        if study.state == "closed":
            _keep_as_seen(outputs, gold, design)
        else:
            systems = apps.get_model("studies", "System")._base_manager.filter(study=study)
            blinder = Blinder(BlindingRules(design["self_naming"] != "keep", hides_reasoning=True, mask_terms=[]))
            _blind_outputs(outputs, blinder, design, is_draft=study.state == "draft")
            _blind_gold(gold, blinder, sorted(system.name for system in systems), is_draft=study.state == "draft")
    # This has a clone of one blinded afresh.
    studies.exclude(state="draft").update(blinding_is_stale=True)


def _blind_outputs(outputs: Any, blinder: Blinder, design: dict[str, Any], *, is_draft: bool) -> None:
    for ids in batched(list(outputs.values_list("pk", flat=True)), 200):
        changed = []
        for output in outputs.filter(pk__in=ids).select_related("case", "system"):
            columns = blinder.output_columns(output.content, output.system.name, output.case.prompt)
            if not is_draft:
                columns["masked"] = output.masked
                if design["empty_outputs"] == "exclude" and output.length:
                    # Later rounds are laid out from the lengths, and must leave out only what the opening did.
                    columns["length"] = max(1, columns["length"])
            if any(getattr(output, name) != value for name, value in columns.items()):
                vars(output).update(columns)
                changed.append(output)
        outputs.model._base_manager.bulk_update(changed, ["blinding", "masked", "length"])


def _blind_gold(gold: Any, blinder: Blinder, systems: list[str], *, is_draft: bool) -> None:
    for ids in batched(list(gold.values_list("pk", flat=True)), 200):
        items = list(gold.filter(pk__in=ids))
        for item in items:
            columns = blinder.gold_columns(item.outputs, systems, item.prompt)
            item.blinding = columns["blinding"]
            if is_draft:
                item.masked = columns["masked"]
        gold.model._base_manager.bulk_update(items, ["blinding", "masked"])


def _keep_as_seen(outputs: Any, gold: Any, design: dict[str, Any]) -> None:
    def as_seen(content: Content) -> dict[str, Any]:
        return {"turns": [[role, [text]] for role, text in visible_turns(content)]}

    masked = list(outputs.filter(masked__isnull=False).only("masked")) if design["self_naming"] == "mask" else []
    for output in masked:
        output.blinding = as_seen(output.masked)
    outputs.model._base_manager.bulk_update(masked, ["blinding"], batch_size=200)
    items = list(gold.filter(masked__isnull=False).only("masked"))
    for item in items:
        item.blinding = [as_seen(output) for output in item.masked]
    gold.model._base_manager.bulk_update(items, ["blinding"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [("studies", "0006_blinding")]
    operations = [migrations.RunPython(blind_stored_outputs, migrations.RunPython.noop)]
