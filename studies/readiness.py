"""What opening a draft would do, and what stands in its way. The checklist and `open_study` share this."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations, islice

from django.db.models import Count, Q

from raters.money import format_money, major_units
from studies import design
from studies.formats import cells
from studies.formats.limits import MAX_SLOTS
from studies.models import Case, Gold, Output, Study, System
from studies.models.material import Plan
from studies.protocol import Protocol
from studies.self_naming import mentions
from studies.wording import counted, listed


@dataclass
class Readiness:
    cases: int
    systems: list[str]
    gold: int
    plan: Plan = field(default_factory=Plan)
    uses: dict[int, str] = field(default_factory=dict)  # By gold id. An item that nothing needs is left out.
    blockers: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    shorter_exam: int | None = None  # The longest exam that the gold allows, if the protocol asks for more.


def check_readiness(study: Study) -> Readiness:
    protocol, cases = study.protocol, Case.objects.filter(study=study)
    gold = list(Gold.objects.filter(study=study).order_by("digest").defer("prompt", "outputs", "materials"))
    systems = list(System.objects.filter(study=study).order_by("name").values_list("name", flat=True))
    sizes = Counter(cases.annotate(size=Count("outputs")).values_list("size", flat=True).iterator())
    readiness = Readiness(cases=sizes.total(), systems=systems, gold=len(gold))
    _deal_gold(readiness, gold, set(cases.values_list("layout", flat=True).distinct()), protocol)

    flagged = Output.objects.filter(case__study=study).aggregate(
        empty=Count("pk", filter=Q(length=0)), naming=Count("pk", filter=Q(names_its_system=True))
    )
    kept = _units_kept_for_gold(study, {item.digest for item in gold if item.pk in readiness.uses})
    units = sum(count * size * (size - 1) // 2 for size, count in sizes.items()) - kept
    uses = Counter(readiness.uses.values())
    readiness.plan = Plan(
        units=units,
        slots=units * protocol.design.judgments_per_unit,
        training_gold=uses[Gold.Use.TRAINING],
        exam_gold=uses[Gold.Use.EXAM],
        hidden_gold=uses[Gold.Use.HIDDEN],
        units_kept_for_gold=kept,
        outputs_naming_system=flagged["naming"],
    )
    _check_cases(readiness, sizes, flagged["empty"])
    _check_gold(readiness, gold, protocol)
    _check_blinding(readiness, study, gold)
    _check_budget(readiness, protocol)
    return readiness


def _deal_gold(readiness: Readiness, gold: list[Gold], layouts: set[str], protocol: Protocol) -> None:
    """Gold is in digest order, so the deal is arbitrary, yet the same for the checklist and for opening."""
    wanted = {
        Gold.Use.TRAINING: True,
        Gold.Use.EXAM: protocol.exam.items > 0,
        Gold.Use.HIDDEN: protocol.checks.hidden_gold > 0,
    }
    readiness.uses = {item.pk: item.use for item in gold if item.use and wanted[Gold.Use(item.use)]}
    unlike = {item.pk: item.layout for item in gold if layouts and item.layout not in layouts}
    free = sorted((item.pk for item in gold if not item.use), key=lambda pk: pk not in unlike)
    dealt, pile = design.deal_gold(len(free), Counter(readiness.uses.values()), protocol), iter(free)
    for use in (Gold.Use.EXAM, Gold.Use.TRAINING, Gold.Use.HIDDEN):
        readiness.uses |= dict.fromkeys(islice(pile, dealt[use]), use)
    # A page with other sections than work has would tell the rater that it is a check.
    if exposed := [pk for pk in unlike if readiness.uses.get(pk) == Gold.Use.HIDDEN]:
        readiness.uses = {pk: use for pk, use in readiness.uses.items() if pk not in exposed}
        readiness.warnings.append(
            f"{counted(len(exposed), 'gold item')} will not be used as hidden gold, because raters could spot the "
            f"difference: cases show {min(layouts)}, and this gold shows {unlike[exposed[0]]}. "
            "Give the gold file the outputs file's columns, and its form of prompt: text, or chat messages."
        )


def _units_kept_for_gold(study: Study, gold_digests: set[str]) -> int:
    prompts = Gold.objects.filter(study=study).values("prompt_digest")
    outputs = Output.objects.filter(case__study=study, case__prompt_digest__in=prompts)
    by_case = defaultdict(list)
    for case, prompt_digest, digest in outputs.values_list("case", "case__prompt_digest", "digest"):
        by_case[case, prompt_digest].append(digest)
    return sum(
        cells.unit_digest(prompt_digest, pair) in gold_digests
        for (_, prompt_digest), digests in by_case.items()
        for pair in combinations(digests, 2)
    )


def _check_cases(readiness: Readiness, sizes: Counter[int], empty_outputs: int) -> None:
    plan, warn, block = readiness.plan, readiness.warnings.append, readiness.blockers.append
    if not readiness.cases:
        block("Upload the outputs to compare.")
    elif not plan.units and plan.units_kept_for_gold:
        block("Every pair of outputs is also gold, and gold is never work. Add cases, or remove gold.")
    elif not plan.units:
        block(
            "No case has outputs from two systems. Rows about the same prompt need the same `case`. If a column "
            "such as `id` numbers the rows, it was read as the case: remove the outputs, and upload them without it."
        )
    elif plan.slots > MAX_SLOTS:
        block(f"The study needs {plan.slots:,} judgments, and the limit is {MAX_SLOTS:,}. Use fewer cases or systems.")
    elif incomplete := readiness.cases - sizes[len(readiness.systems)]:
        warn(f"Not every system has an output for {counted(incomplete, 'case')}. The outputs there are still compared.")
    if empty_outputs:
        warn(f"The files hold {counted(empty_outputs, 'empty output')}. Raters will see each as an empty response.")
    if plan.units and plan.units_kept_for_gold:
        warn(f"Gold is never also work, so the ranking will leave out {counted(plan.units_kept_for_gold, 'pair')}.")


def _check_gold(readiness: Readiness, gold: list[Gold], protocol: Protocol) -> None:
    plan, exam, warn = readiness.plan, protocol.exam, readiness.warnings.append
    if not gold:
        warn("With no gold there is no training, exam or hidden check, and the results will say so.")
        return
    if unknown := {key for item in gold for key in item.answers} - set(protocol.keys):
        readiness.blockers.append(
            f"The gold answers {listed(sorted(unknown))}, which is no longer a criterion. Upload the gold anew."
        )
    if plan.exam_gold < exam.items:
        readiness.shorter_exam = plan.exam_gold
    elif exam.attempts > 1 and exam.items and plan.exam_gold < 2 * exam.items:
        warn(
            f"A retake will repeat items whose answers the rater has seen. {2 * exam.items} exam items would avoid it."
        )
    if protocol.checks.hidden_gold and not plan.hidden_gold:
        warn("No gold is left to hide among the tasks, so nothing will check raters while they work.")
    if unexplained := sum(not item.explanation for item in gold if readiness.uses.get(item.pk) in ("training", "exam")):
        warn(f"Raters will get no explanation for {counted(unexplained, 'gold item')}, as the file gives none.")


def _check_blinding(readiness: Readiness, study: Study, gold: list[Gold]) -> None:
    if naming := Output.objects.filter(case__study=study, names_its_system=True).select_related("case", "system")[:3]:
        examples = listed([f"{output.system} in case “{output.case}”" for output in naming])
        readiness.warnings.append(
            f"A system seems to name itself or its maker in {counted(readiness.plan.outputs_naming_system, 'output')} "
            f"({examples}). Raters see outputs as they are, so edit the file if that gives the system away."
        )
    hidden = {item.prompt_digest for item in gold if readiness.uses.get(item.pk) == Gold.Use.HIDDEN}
    if len(readiness.systems) > 2 and hidden - set(
        Case.objects.filter(study=study).values_list("prompt_digest", flat=True)
    ):
        readiness.warnings.append(
            "With three or more systems a rater meets each prompt several times, so hidden gold with a prompt of its "
            "own stands out late in the study. Gold written for the study's own prompts does not."
        )
    protocol = study.protocol
    briefing = "\n".join(
        [protocol.instructions, *(criterion.question for criterion in protocol.criteria)]
        + [item.explanation for item in gold]
    )
    if named := [system for system in readiness.systems if mentions(briefing, system)]:
        readiness.warnings.append(f"The instructions, questions or gold explanations name {listed(named[:5])}.")


def _check_budget(readiness: Readiness, protocol: Protocol) -> None:
    pay, plan, raters = protocol.pay, readiness.plan, protocol.design.judgments_per_unit
    if pay is None or pay.budget is None:
        return
    entry = plan.training_gold + min(protocol.exam.items, plan.exam_gold)
    hidden = design.most_hidden_gold(plan.units, protocol.checks.hidden_gold, plan.hidden_gold)
    cost = raters * pay.earned_after(entry + plan.units + hidden)
    if cost > pay.budget_units:
        readiness.warnings.append(
            f"The budget of {format_money(pay.budget, pay.currency)} will stop the study early. With "
            f"{counted(raters, 'rater')}, finishing it takes about "
            f"{format_money(major_units(cost, pay.currency), pay.currency)}, and it cannot be raised after opening."
        )
