"""What could tell a rater which system they are judging, or which task is a check."""

from collections.abc import Iterator

from django.db.models import Count, Q

from juryroom.core.messages import Message, Text, listed, plural
from studies.content.blinding_rules import MASK
from studies.content.makers import links_to_a_maker, mentions
from studies.content.turns import plain_text
from studies.lifecycle.readiness.findings import Readiness
from studies.models import Gold, Output, Study

RULE_EFFECTS = {
    "mask": Message("raters will read {mask} in place of the name", mask=MASK),
    "exclude": Message("no rater will see them"),
    "keep": Message("raters will see them as they are"),
}


def check(readiness: Readiness, study: Study, gold: list[Gold]) -> None:
    """Adds the blockers and warnings about blinding to `readiness`."""
    protocol, plan, rule = study.protocol, readiness.plan, study.protocol.design.self_naming
    outputs = Output.objects.filter(case__study=study).select_related("case", "system")
    if protocol.is_done_elsewhere and rule != "keep":
        readiness.blockers += _first_link_naming_system(study)
    elif plan.outputs_naming_system:
        examples = [
            Message("{system} in case “{case}”", system=output.system, case=output.case)
            for output in outputs.filter(masked__isnull=False)[:3]
        ]
        readiness.warnings.append(
            Message(
                "A system seems to name itself or its maker in {outputs} ({examples}), which affects {units}. As "
                "the protocol says, {fate}.",
                outputs=plural("{count} output", "{count} outputs", plan.outputs_naming_system),
                examples=listed(examples),
                units=protocol.count_units(plan.units_naming_system),
                fate=RULE_EFFECTS[rule],
            )
        )
    _count_passages(readiness, study, gold)
    hidden = {item.prompt_digest for item in gold if readiness.uses.get(item.pk) == Gold.Use.HIDDEN}
    if plan.most_units > plan.cases and hidden - set(study.cases.values_list("prompt_digest", flat=True)):
        readiness.warnings.append(
            Message(
                "A rater meets each prompt several times, so hidden gold with a prompt of its own stands out late in "
                "the study. Gold written for the study's own prompts does not."
            )
        )
    briefing = "\n".join([*_nested_strings(protocol.rubric()), *(item.explanation for item in gold)])
    if named := [name for name in (*readiness.systems, *protocol.design.mask_terms) if mentions(briefing, name)]:
        readiness.warnings.append(
            Message("The instructions, questions or gold explanations name {named}.", named=listed(named[:5]))
        )
    if named := [
        name for name in (*readiness.systems, *protocol.design.mask_terms) if mentions(protocol.public_title, name)
    ]:
        readiness.warnings.append(
            Message("The title for raters names {named}, which they will see masked.", named=listed(named[:5]))
        )


def _count_passages(readiness: Readiness, study: Study, gold: list[Gold]) -> None:
    of_gold = [blinding for item in gold for blinding in item.blinding or [] if blinding]
    outputs = Output.objects.filter(case__study=study, blinding__isnull=False).aggregate(
        with_masks=Count("pk", filter=Q(masked__isnull=False)), hidden=Count("pk", filter=Q(blinding__has_key="hidden"))
    )
    readiness.masked_outputs = outputs["with_masks"] + sum("masked" in blinding for blinding in of_gold)
    readiness.outputs_with_hidden_text = outputs["hidden"] + sum("hidden" in blinding for blinding in of_gold)
    if naming := sum(item.masked is not None for item in gold):
        fate = RULE_EFFECTS["keep" if study.protocol.design.self_naming == "keep" else "mask"]
        readiness.warnings.append(
            Message(
                "An output names a maker in {items}: {fate}.",
                items=plural("{count} gold item", "{count} gold items", naming),
                fate=fate,
            )
        )


def _first_link_naming_system(study: Study) -> Iterator[Text]:
    """Yields a blocker for the first link that names its system, since masking the name would break the link."""
    rows = Output.objects.filter(case__study=study).values_list("case__key", "system__name", "content", "masked")
    for case, system, content, masked in rows.iterator():
        if masked or mentions(text := plain_text(content), system) or links_to_a_maker(text):
            yield (
                Message(
                    "The link or instructions for {system} in case “{case}” name the system. Give a neutral link, or "
                    "set `design.self_naming: keep` to run the study unblinded.",
                    system=system,
                    case=case,
                )
            )
            return


def _nested_strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _nested_strings(inner)
    else:
        yield str(value)
