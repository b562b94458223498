"""The fields of the console's protocol form. Each is named by its path in the protocol."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from studies.protocol_text import as_yaml, from_yaml
from studies.questions.checklist import Item


def _plainly(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {inner}" for key, inner in value.items())
    return (
        ", ".join(value) if isinstance(value, list) else str(value).lower() if isinstance(value, bool) else str(value)
    )


@dataclass(frozen=True)
class Entry:
    label: str
    help: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    rows: int = 0
    example: str = ""
    forms: tuple[str, ...] = ()  # The forms of criterion that it is for, if not all.
    show: Callable[[Any], str] = _plainly
    read: Callable[[str], Any] = str  # The schema does the rest.


def _lines(line: Callable[[Any], str]) -> Callable[[Any], str]:
    return lambda entries: "\n".join(map(line, entries))


def _yaml(entries: list[Any]) -> str:
    return "\n".join(line[2:] for line in as_yaml(entries).splitlines()) if entries else ""


def _pairs(text: str) -> Any:
    kind, colon, value = text.partition(":")
    return {kind.strip().lower(): value.strip()} if colon else text.lower()


def _keyed(key: str, value: str) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        lines = filter(str.strip, text.splitlines())
        return [dict(zip((key, value), map(str.strip, line.split(":", 1)), strict=False)) for line in lines]

    return read


def _quotas(text: str) -> Any:
    """A group's name may hold a comma, so a quota ends at its number."""
    found = dict(re.findall(r"\s*(.+?)\s*[:=]\s*(\d+)\s*(?:[,;]|$)", text))
    return found if re.fullmatch(r"(.+?[:=]\s*\d+\s*[,;]?)", text) else text


ACTIONS = {"pause": "Pause and retrain", "exclude_batch": "Exclude the batch", "flag": "Only flag it"}
TOP = {
    "title": Entry("Title", "For your team. Raters never see it."),
    "instructions": Entry(
        "Instructions", "What makes a response good? Raters read this first. Markdown works.", rows=6
    ),
}
CRITERION = {
    "question": Entry("Question"),
    "form": Entry(
        "Form",
        choices={
            "pairwise": "Pairwise: which of two is better",
            "scale": "Scale: a level for each output",
            "category": "Category: such as pass or fail",
            "ranking": "Ranking: three to five in order",
            "checklist": "Checklist: yes or no on items",
            "outcome": "Outcome: use it, and report",
        },
    ),
    "key": Entry("Key, for results and files"),
    "rationale": Entry(
        "Rationale",
        choices={"optional": "Raters may give a reason", "required": "Raters must give a reason", "none": "No reason"},
    ),
}
OF_A_FORM = {
    "levels": Entry(
        "Levels, one per line",
        "Each with a text that says when to give it.",
        rows=5,
        example="1: Wrong or harmful\n2: Right, but of little use\n3: Solves the problem",
        forms=("scale",),
        show=_lines("{0[value]}: {0[anchor]}".format),
    ),
    "best": Entry("The best level", choices={"highest": "The highest", "lowest": "The lowest"}, forms=("scale",)),
    "measurement": Entry(
        "The verdict goes by", choices={"ordinal": "Order alone", "interval": "The mean"}, forms=("scale",)
    ),
    "options": Entry(
        "Options, one per line",
        "Each may say what it means, after a colon. If empty, pass and fail.",
        rows=3,
        example="pass: Could be sent as it is\nfail: Needs any change",
        forms=("category",),
        show=_lines(lambda option: f"{option['name']}: {option['meaning']}".removesuffix(": ")),
    ),
    "passing": Entry("Options that pass", "With commas. Systems are compared by this rate.", forms=("category",)),
    "outputs": Entry("Outputs at once", "From 3 to 5. If empty, up to 5.", forms=("ranking",)),
    "items": Entry(
        "Items, one per line",
        "A weight stands in brackets, with its sign. Leave this empty if each case has a checklist of its own.",
        rows=4,
        example="cites: Cites the policy (+2)\npromise: Promises a refund that is not due (-5)",
        forms=("checklist",),
        show=_lines(lambda item: f"{item['key']}: {Item(**item).as_line()}"),
    ),
}
RUBRIC = {
    "unit": Entry(
        "What is judged",
        choices={
            "": "The usual for this form",
            **{unit: unit.replace("_", " ").capitalize() for unit in ("response", "claim", "citation", "turn")},
            **{unit: unit.replace("_", " ").capitalize() for unit in ("conversation", "tool_call", "task")},
        },
    ),
    "applies": Entry("When it applies", rows=1),
    "evidence": Entry("What raters may go by", rows=1),
    "anchors": Entry(
        "Anchor examples, as YAML",
        rows=3,
        example="- example: A polite reply with the wrong amount\n  label: worse\n  why: Facts outrank tone.",
        show=_yaml,
        read=from_yaml,
    ),
    "tolerance": Entry(
        "Tolerance on gold",
        "Levels of a scale, or the share of pairs or items to get right. If empty, the default.",
        forms=("scale", "ranking", "checklist"),
    ),
}
SECTIONS = {
    "Design": {
        "design.judgments_per_unit": Entry("Raters per unit", "Each output, pair or ranking gets this many people."),
        "design.min_raters": Entry("Fewest raters in all", "With fewer, the results say so."),
        "design.max_per_rater": Entry("Most tasks per rater", "If empty, no limit."),
        "design.pairs": Entry(
            "Pairs", "all, or random: 3 for each case, or baseline: SYSTEM, or adaptive", read=_pairs
        ),
        "design.exposure": Entry(
            "A rater sees",
            choices={"within": "Every system", "between": "One system, or one pair", "blocks": "A balanced block"},
        ),
        "design.block_size": Entry("Systems in a block", "If empty, one more than a unit shows."),
        "design.lease_minutes": Entry("Minutes to hold a task", "After that, someone else may take it."),
    },
    "Claim and population": {
        "claim": Entry("Claim", "What the study could show.", rows=2),
        "decision": Entry("Decision", "What you will do, given which result.", rows=2),
        "population.raters": Entry(
            "Who rates", choices={"internal": "Colleagues", "expert": "Experts", "crowd": "Crowd", "users": "Users"}
        ),
        "population.cases": Entry("What the cases stand for", rows=2),
        "content_warning": Entry("Content warning", "Raters read it before they agree.", rows=2),
    },
    "Cases and outputs": {
        "design.slices": Entry("Slices", "Columns of the outputs file to report by, with commas."),
        "design.cluster": Entry("Independent unit", "case, or a column such as customer."),
        "design.sample.cases": Entry("Cases to sample", "If empty, all are judged."),
        "design.sample.by": Entry("Sample by", "A column whose values are the strata."),
        "design.sample.allocation": Entry("Each stratum gets", choices={"": "Its share", "equal": "The same number"}),
        "design.sample.seed": Entry("Sample’s seed"),
        "design.self_naming": Entry(
            "An output that names its maker",
            choices={"mask": "Mask the name", "exclude": "Leave it out", "keep": "Show it as it is"},
        ),
        "design.empty_outputs": Entry("An empty output", choices={"show": "Judge it", "exclude": "Leave it out"}),
        "design.missing_outputs": Entry(
            "A case that lacks an output", choices={"use_the_rest": "Judge the rest", "exclude_case": "Leave it out"}
        ),
    },
    "Who may rate": {
        "recruit.languages": Entry("Languages", "With commas, such as German, fr."),
        "recruit.credentials": Entry("Verified credentials", "With commas. You verify them on a rater’s page."),
        "recruit.qualified_in": Entry("Qualified in", "The ids of earlier studies whose exam they have passed."),
        "recruit.min_tasks": Entry("Earlier tasks, at least"),
        "recruit.min_accuracy": Entry("Right on earlier checks", "A share, from 0 to 1."),
        "recruit.demographics": Entry(
            "Demographic questions, as YAML",
            "Asked with the consent, and optional for the rater. You see only counts.",
            rows=3,
            example="- key: age\n  question: How old are you?\n  options: [18 to 34, 35 to 54, 55 or more]",
            show=_yaml,
            read=from_yaml,
        ),
    },
    "The public page": {
        "recruit.screening": Entry(
            "Screening questions, as YAML",
            rows=4,
            example="- key: role\n  question: What is your work?\n  options: [Nurse, Doctor, Other]\n"
            "  accept: [Nurse, Doctor]",
            show=_yaml,
            read=from_yaml,
        ),
        "recruit.group_by": Entry("Group by", "The key of the screening question whose answer is their group."),
        "recruit.quotas": Entry("Quotas", "Such as nurse: 10, doctor: 5", read=_quotas),
        "recruit.places": Entry("Places in all", "If empty, no limit."),
        "recruit.approval": Entry("A sign-up", choices={"false": "Is admitted at once", "true": "Waits for approval"}),
        "recruit.idle_hours": Entry("Idle hours", "After these, a place goes to someone else."),
    },
    "Exam and checks": {
        "exam.items": Entry("Exam items", "0 means no exam."),
        "exam.pass_mark": Entry("Pass mark", "A share, from 0 to 1."),
        "exam.attempts": Entry("Exam attempts"),
        "checks.hidden_gold": Entry("Hidden gold", "The share of tasks that are checks, from 0 to 0.5."),
        "checks.repeats": Entry("Repeats", "The share of tasks that a rater has seen before."),
        "checks.senior_review": Entry("Senior review", "The share of each batch that a reviewer judges too."),
        "exam.valid_days": Entry("Days that a pass is valid"),
        "rules.gold_drift": Entry("On drift in hidden gold", choices=ACTIONS),
        "rules.too_fast.seconds": Entry("Too fast, in seconds", "0 means no limit."),
        "rules.too_fast.action": Entry("If that happens often", choices=ACTIONS),
        "rules.min_agreement": Entry("Least agreement", "Below this alpha, the report opens with a caveat."),
    },
    "Adjudication and exclusion": {
        "rules.adjudicate": Entry(
            "Units to adjudicate",
            choices={"none": "None", "no_majority": "With no majority", "any_disagreement": "With any disagreement"},
        ),
        "rules.exclude": Entry(
            "Grounds for exclusion",
            "One per line, each with a key.",
            rows=2,
            example="conflict: The rater built one of the systems",
            show=_lines("{0[key]}: {0[when]}".format),
            read=_keyed("key", "when"),
        ),
    },
    "Breaks": {
        "breaks.batch_size": Entry("Tasks per batch"),
        "breaks.minutes": Entry("Minutes of break", "After each batch. 0 means no breaks."),
        "breaks.daily_hours": Entry("Hours per day", "0 means no limit."),
    },
    "Pay": {
        "pay.per_task": Entry("Pay per task", "Leave this section empty for an unpaid study."),
        "pay.per_hour": Entry("Or pay per hour"),
        "pay.currency": Entry("Currency", "Such as EUR. If empty, USD."),
        "pay.hourly_floor": Entry("Hourly floor", "Each rater is topped up to it at payout."),
        "pay.budget": Entry("Budget", "No new task is handed out beyond it."),
    },
    "Analysis": {
        "analysis.primary": Entry("Primary criterion", "Its key. If empty, the first."),
        "analysis.candidate": Entry("Candidate", "The system that you might ship."),
        "analysis.baseline": Entry("Baseline", "The one that it must beat."),
        "analysis.guardrails": Entry(
            "Guardrails",
            "One per line: a criterion, and how much worse the candidate may be.",
            rows=2,
            example="accuracy: 0.03",
            show=_lines("{0[criterion]}: {0[margin]}".format),
            read=_keyed("criterion", "margin"),
        ),
        "analysis.looks": Entry("Looks", "With several, the study stops as soon as one finds the answer clear."),
        "analysis.goal": Entry("What a look must settle", "best, or top: 3, or order", read=_pairs),
        "analysis.smallest_difference": Entry(
            "The smallest difference that matters", "In a margin’s terms. The study can stop once none is left."
        ),
        "analysis.confidence": Entry("Confidence"),
        "analysis.generalize_to": Entry(
            "The verdict is about", choices={"cases, raters": "Raters like these", "cases": "These raters only"}
        ),
        "analysis.ties": Entry("A tie", choices={"half": "Counts half for each", "drop": "Is left out"}),
        "analysis.sealed": Entry("Results", choices={"false": "Show as they come", "true": "Seal until closing"}),
        "analysis.bootstrap": Entry("Bootstrap resamples", "Adds a second interval as a check. If empty, none."),
    },
    "Judges": {
        "calibration.min_kappa": Entry("A judge’s least kappa", "With people. Its whole interval must lie above this."),
        "calibration.weights": Entry(
            "A near miss on a scale",
            choices={"none": "Is a miss", "linear": "Counts by its size", "quadratic": "Counts by its square"},
        ),
        "calibration.mix": Entry(
            "Weighted mix, as YAML",
            "By criterion, the weight of people and of each judge or metric.",
            rows=2,
            example="overall: {people: 0.5, my-judge: 0.3, chrf: 0.2}",
            show=lambda mix: as_yaml(mix) if mix else "",
            read=from_yaml,
        ),
    },
}
