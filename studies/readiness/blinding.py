"""What could tell a rater which system they are judging, or which task is a check."""

from collections.abc import Iterator
from typing import Any

from studies.formats import cells
from studies.models import Case, Gold, Output, Study
from studies.readiness.findings import Readiness
from studies.self_naming import MASK, links_to_a_maker, masked_content, mentions
from tenancy.wording import counted, listed

FATES = {
    "mask": f"raters will read {MASK} in place of the name",
    "exclude": "no rater will see them",
    "keep": "raters will see them as they are",
}


def check(readiness: Readiness, study: Study, gold: list[Gold]) -> None:
    protocol, plan, rule = study.protocol, readiness.plan, study.protocol.design.self_naming
    outputs = Output.objects.filter(case__study=study).select_related("case", "system")
    if "outcome" in protocol.forms and rule != "keep":
        readiness.blockers += _telling_links(study)
    elif plan.outputs_naming_system:
        examples = [f"{output.system} in case “{output.case}”" for output in outputs.filter(masked__isnull=False)[:3]]
        readiness.warnings.append(
            f"A system seems to name itself or its maker in {counted(plan.outputs_naming_system, 'output')} "
            f"({listed(examples)}), which affects {counted(plan.units_naming_system, protocol.unit_noun)}. "
            f"By `design.self_naming: {rule}`, {FATES[rule]}. The rules are mask, exclude and keep."
        )
    _mask_gold(readiness, study)
    hidden = {item.prompt_digest for item in gold if readiness.uses.get(item.pk) == Gold.Use.HIDDEN}
    if plan.most_units > plan.cases and hidden - set(
        Case.objects.filter(study=study).values_list("prompt_digest", flat=True)
    ):
        readiness.warnings.append(
            "A rater meets each prompt several times, so hidden gold with a prompt of its own stands out late in the "
            "study. Gold written for the study's own prompts does not."
        )
    briefing = "\n".join([*_texts(protocol.rubric()), *(item.explanation for item in gold)])
    if named := [system for system in readiness.systems if mentions(briefing, system)]:
        readiness.warnings.append(f"The instructions, criteria or gold explanations name {listed(named[:5])}.")


def _mask_gold(readiness: Readiness, study: Study) -> None:
    """A name in gold would tell raters which tasks are checks, and what the mask in their other tasks stands for."""
    systems, naming = tuple(readiness.systems), {}
    for pk, prompt, outputs in Gold.objects.filter(study=study).values_list("pk", "prompt", "outputs").iterator(200):
        if (shown := [masked_content(output, systems, prompt) or output for output in outputs]) != outputs:
            naming[pk] = shown
    if naming:
        rule = "keep" if study.protocol.design.self_naming == "keep" else "mask"
        readiness.masked_gold = naming if rule == "mask" else {}
        readiness.warnings.append(f"An output names a maker in {counted(len(naming), 'gold item')}: {FATES[rule]}.")


def _telling_links(study: Study) -> Iterator[str]:
    """Masking a name in a link would break the link."""
    rows = Output.objects.filter(case__study=study).values_list("case__key", "system__name", "content", "masked")
    for case, system, content, masked in rows.iterator():
        if masked or mentions(text := cells.plain_text(content), system) or links_to_a_maker(text):
            yield (
                f"The link or instructions for {system} in case “{case}” name the system. Give a neutral link, or set "
                "`design.self_naming: keep` to run the study unblinded."
            )
            return


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
    else:
        yield str(value)
