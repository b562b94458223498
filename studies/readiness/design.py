"""Whether the design fits the cases and systems that were uploaded."""

from collections import Counter
from collections.abc import Iterator

from studies.design.cyclic import MOST_BLOCKS
from studies.design.layout import Layout
from studies.design.sampling import NO_VALUE, slice_value
from studies.formats.columns import BadRow, normalized
from studies.formats.limits import MAX_SLICE_VALUES, MAX_SLOTS
from studies.models import Case, Output, Rating, Study, System
from studies.protocol import Protocol, Top
from studies.questions.checklist import items_in
from studies.readiness.findings import Readiness
from tenancy.wording import counted, listed

# Results list the difference of every pair up to these.
MOST_RANKED, MOST_SCORED = 100, 30


def unknown_names(study: Study, protocol: Protocol) -> Iterator[str]:
    """Systems and slice fields that the protocol names, and the files do not bear out."""
    systems = sorted(System.objects.filter(study=study).values_list("name", flat=True))
    analysis = protocol.analysis
    named = {"analysis.candidate": analysis.candidate, "analysis.baseline": analysis.baseline}
    for key, name in (named | {"design.pairs": protocol.design.baseline}).items():
        imported = Rating.objects.filter(study=study, left=name) | Rating.objects.filter(study=study, system=name)
        if name and name not in systems and (key == "design.pairs" or not imported.exists()):
            yield f"{key} names “{name}”, and the systems are {listed(systems[:10])}."
    if protocol.design.fields:
        yield from _unknown_fields(study, protocol)


def _unknown_fields(study: Study, protocol: Protocol) -> Iterator[str]:
    design, titles = protocol.design, set()
    values: dict[str, set[str]] = {field: set() for field in design.fields}
    for slices in Case.objects.filter(study=study).values_list("slices", flat=True).iterator():
        titles |= slices.keys()
        for field, seen in values.items():
            seen.add(slice_value(slices, field))
    differing = Output.objects.filter(case__study=study).exclude(fields={})
    varying = {
        normalized(title): case
        for case, own, slices in differing.values_list("case__key", "fields", "case__slices").iterator()
        for title in own
        if slice_value(own, title) != slice_value(slices, title)
    }
    for field, seen in values.items():
        if normalized(field) in varying:
            yield f"“{field}” differs between the rows of case “{varying[normalized(field)]}”. A case has one value."
        elif seen == {NO_VALUE}:
            others = f"The cases' further columns are {listed(sorted(titles)[:12])}." if titles else ""
            yield f"The design names the field “{field}”, which no case has. {others}".strip()
        elif field in design.slices and len(seen) > MAX_SLICE_VALUES:
            yield f"The slice “{field}” has {len(seen):,} values, and the limit is {MAX_SLICE_VALUES}. Group them."


def impossible(layout: Layout, protocol: Protocol) -> Iterator[str]:
    design, systems = protocol.design, len(layout.systems)
    slots = layout.units_before_gold() * design.judgments_per_unit
    if layout.left_out["incomplete"] and not slots:
        yield "No case has an output from every system, so `design.missing_outputs: exclude_case` leaves none."
    elif not slots:
        yield (
            f"No case has outputs from {('one system', 'two systems', 'three systems')[layout.fewest - 1]} that the "
            "design can use. Rows about the same prompt need the same `case`. If a column such as `id` numbers the "
            "rows, it was read as the case: remove the outputs, and upload them without it."
        )
    elif slots > MAX_SLOTS:
        yield f"The study needs {slots:,} judgments, and the limit is {MAX_SLOTS:,}. Sample the cases or the pairs."
    if layout.blocks is None:
        yield (
            f"Balancing {systems} systems in blocks of {layout.block_size} takes more than {MOST_BLOCKS} groups of "
            "raters. Choose another `design.block_size`, or `exposure: within`."
        )
    if protocol.looks > 1:
        yield from _without_looks(layout, protocol)
    if design.sample and len(layout.strata) > design.sample.cases:
        yield f"A sample of {design.sample.cases} cannot hold a case from each of the {len(layout.strata):,} strata."


def _without_looks(layout: Layout, protocol: Protocol) -> Iterator[str]:
    systems, goal = len(layout.systems), protocol.analysis.goal
    most = MOST_RANKED if protocol.by_key[protocol.primary].compares else MOST_SCORED
    if systems < 2:
        yield "A look compares systems, and there is one. Remove `analysis.looks`."
    elif protocol.is_adaptive or not protocol.analysis.candidate:
        if systems > most:
            yield f"Looks can settle a goal among at most {most} systems, and there are {systems}."
        if isinstance(goal, Top) and goal.top >= systems:
            yield f"`analysis.goal` asks for the top {goal.top} of only {systems} systems."


def check(readiness: Readiness, study: Study, layout: Layout) -> None:
    plan, protocol, noun = readiness.plan, study.protocol, study.protocol.unit_noun
    if not plan.units:
        readiness.blockers.append(f"Every {noun} is also gold, and gold is never work. Add cases, or remove gold.")
        return
    if protocol.needs_case_checklists:
        readiness.blockers += _without_checklists(study)
    readiness.warnings += [*_on_cases(readiness, protocol, layout.left_out), *_on_design(readiness, protocol)]


def _without_checklists(study: Study) -> Iterator[str]:
    for key, materials in Case.objects.filter(study=study).values_list("key", "materials").iterator():
        try:
            if not isinstance(text := materials.get("checklist"), str) or not items_in(text):
                raise BadRow("It has no checklist. Give each case one in a `checklist` column, or list `items`.")
        except BadRow as bad:
            yield f"A criterion takes its items from each case, and cannot from “{key}”. {bad}"
            return


def _on_cases(readiness: Readiness, protocol: Protocol, left_out: Counter[str]) -> Iterator[str]:
    plan, design = readiness.plan, protocol.design
    if plan.missing_outputs and design.missing_outputs == "use_the_rest":
        yield (
            f"The files lack {counted(plan.missing_outputs, 'output')}. By `design.missing_outputs`, the other outputs "
            "of those cases are still judged."
        )
    if plan.empty_outputs:
        fate = "Raters will see each as an empty response" if design.empty_outputs == "show" else "None will be judged"
        yield f"The files hold {counted(plan.empty_outputs, 'empty output')}. {fate}, by `design.empty_outputs`."
    if left_out["incomplete"]:
        yield f"By `design.missing_outputs`, the study leaves out {counted(left_out['incomplete'], 'incomplete case')}."
    if left_out["too_few"]:
        yield f"The study leaves out {counted(left_out['too_few'], 'case')} without the outputs that a unit needs."
    if plan.units_kept_for_gold:
        kept = counted(plan.units_kept_for_gold, protocol.unit_noun)
        yield f"Gold is never also work, so the results will leave out {kept}."


def _on_design(readiness: Readiness, protocol: Protocol) -> Iterator[str]:
    plan, design, analysis = readiness.plan, protocol.design, protocol.analysis
    if unseen := [share.system for share in plan.balance if not share.units]:
        yield f"No {protocol.unit_noun} shows {listed(unseen[:10])}, so the results will say nothing about that."
    if 0 < len(plan.looks) < protocol.looks:
        yield f"So few cases leave room for {counted(len(plan.looks), 'look')}, and not {protocol.looks}."
    if len(plan.groups) > 1:
        yield f"The comparisons do not connect: the systems fall into {len(plan.groups)} groups, each ranked by itself."
    if design.exposure != "within" and len(plan.blocks) == 1:
        yield f"With {counted(len(plan.balance), 'system')}, `exposure: {design.exposure}` still shows each rater all."
    elif len(plan.blocks) > 1 and "raters" in analysis.generalize_to and min(b.raters for b in plan.blocks) < 2:
        yield "A block can be finished by one rater, whose taste would pass for the systems' quality. Invite more."
    if design.sample and design.sample.cases > plan.cases:
        yield f"The sample asks for {design.sample.cases:,} cases, and there are {plan.cases:,}. All will be judged."
    if lone := [one.stratum for one in plan.strata if one.sampled == 1 < one.available]:
        yield f"One sampled case must stand for all of {listed(lone[:5])}. A larger sample would be safer."
    if (
        analysis.guardrails
        and design.baseline
        and protocol.unit_size == 2
        and design.baseline not in (analysis.candidate, analysis.baseline)
    ):
        yield "The candidate never meets the baseline in these pairs, so a guardrail on a comparison cannot be decided."
