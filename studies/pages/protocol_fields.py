"""The fields of the console's protocol form. Each is named by its path in the protocol."""

import re
from collections.abc import Callable
from typing import Any

from juryroom.core.messages import Message
from studies.protocol.editor import Entry, as_lines
from studies.protocol.forms.registry import FORMS
from studies.protocol.yaml_text import as_yaml, from_yaml


def _show_as_yaml(entries: list[Any]) -> str:
    return "\n".join(line[2:] for line in as_yaml(entries).splitlines()) if entries else ""


def _read_kind_and_value(text: str) -> dict[str, str] | str:
    kind, colon, value = text.partition(":")
    return {kind.strip().lower(): value.strip()} if colon else text.lower()


def _key_value_reader(key: str, value: str) -> Callable[[str], list[dict[str, str]]]:
    def read(text: str) -> list[dict[str, str]]:
        lines = filter(str.strip, text.splitlines())
        return [dict(zip((key, value), map(str.strip, line.split(":", 1)), strict=False)) for line in lines]

    return read


def _read_quotas(text: str) -> dict[str, str] | str:
    """A group's name may hold a comma, so a quota ends at its number."""
    quotas = dict(re.findall(r"\s*(.+?)\s*[:=]\s*(\d+)\s*(?:[,;]|$)", text))
    return quotas if re.fullmatch(r"(.+?[:=]\s*\d+\s*[,;]?)", text) else text


ACTIONS = {
    "pause": Message("Pause and retrain"),
    "exclude_batch": Message("Exclude the batch"),
    "flag": Message("Only flag it"),
}
TOP = {
    "title": Entry(Message("Title"), Message("For your team. Raters never see it.")),
    "instructions": Entry(
        Message("Instructions"), Message("What makes a response good? Raters read this first. Markdown works."), rows=6
    ),
}
CRITERION = {
    "question": Entry(Message("Question")),
    "form": Entry(Message("Form"), choices={name: form.title for name, form in FORMS.items()}),
    "key": Entry(Message("Key, for results and files")),
    "rationale": Entry(
        Message("Rationale"),
        choices={
            "optional": Message("Raters may give a reason"),
            "required": Message("Raters must give a reason"),
            "none": Message("No reason"),
        },
    ),
}
OF_A_FORM = {key: entry for form in FORMS.values() for key, entry in form.editor.items()}
RUBRIC = {
    "unit": Entry(
        Message("What is judged"),
        choices={
            "": Message("The usual for this form"),
            "response": Message("Response"),
            "claim": Message("Claim"),
            "citation": Message("Citation"),
            "turn": Message("Turn"),
            "conversation": Message("Conversation"),
            "tool_call": Message("Tool call"),
            "task": Message("Task"),
        },
    ),
    "applies": Entry(Message("When it applies"), rows=1),
    "evidence": Entry(Message("What raters may go by"), rows=1),
    "anchors": Entry(
        Message("Anchor examples, as YAML"),
        rows=3,
        example=Message("- example: A polite reply with the wrong amount\n  label: worse\n  why: Facts outrank tone."),
        show=_show_as_yaml,
        read=from_yaml,
    ),
    "tolerance": Entry(
        Message("Tolerance on gold"),
        Message("Levels of a scale, or the share of pairs or items to get right. If empty, the default."),
    ),
}
SECTIONS = {
    Message("Design"): {
        "design.judgments_per_unit": Entry(
            Message("Raters per unit"), Message("Each output, pair or ranking gets this many people.")
        ),
        "design.min_raters": Entry(Message("Fewest raters in all"), Message("With fewer, the results say so.")),
        "design.max_per_rater": Entry(Message("Most tasks per rater"), Message("If empty, no limit.")),
        "design.pairs": Entry(
            Message("Pairs"),
            Message("all, or random: 3 for each case, or baseline: SYSTEM, or adaptive"),
            read=_read_kind_and_value,
        ),
        "design.exposure": Entry(
            Message("A rater sees"),
            choices={
                "within": Message("Every system"),
                "between": Message("One system, or one pair"),
                "blocks": Message("A balanced block"),
            },
        ),
        "design.block_size": Entry(Message("Systems in a block"), Message("If empty, one more than a unit shows.")),
        "design.lease_minutes": Entry(
            Message("Minutes to hold a task"), Message("After that, someone else may take it.")
        ),
    },
    Message("Claim and population"): {
        "claim": Entry(Message("Claim"), Message("What the study could show."), rows=2),
        "decision": Entry(Message("Decision"), Message("What you will do, given which result."), rows=2),
        "population.raters": Entry(
            Message("Who rates"),
            choices={
                "internal": Message("Colleagues"),
                "expert": Message("Experts"),
                "crowd": Message("Crowd"),
                "users": Message("Users"),
            },
        ),
        "population.cases": Entry(Message("What the cases stand for"), rows=2),
        "content_warning": Entry(Message("Content warning"), Message("Raters read it before they agree."), rows=2),
    },
    Message("Cases and outputs"): {
        "design.slices": Entry(Message("Slices"), Message("Columns of the outputs file to report by, with commas.")),
        "design.cluster": Entry(Message("Independent unit"), Message("case, or a column such as customer.")),
        "design.sample.cases": Entry(Message("Cases to sample"), Message("If empty, all are judged.")),
        "design.sample.by": Entry(Message("Sample by"), Message("A column whose values are the strata.")),
        "design.sample.allocation": Entry(
            Message("Each stratum gets"), choices={"": Message("Its share"), "equal": Message("The same number")}
        ),
        "design.sample.seed": Entry(Message("Sample’s seed")),
        "design.self_naming": Entry(
            Message("An output that names its maker"),
            choices={
                "mask": Message("Mask the name"),
                "exclude": Message("Leave it out"),
                "keep": Message("Show it as it is"),
            },
        ),
        "design.mask_terms": Entry(Message("Further names to mask"), Message("Such as a code name, with commas.")),
        "design.reasoning": Entry(
            Message("Reasoning and chat control tokens"),
            choices={"hide": Message("Hide them"), "show": Message("Show them")},
        ),
        "design.empty_outputs": Entry(
            Message("An empty output"), choices={"show": Message("Judge it"), "exclude": Message("Leave it out")}
        ),
        "design.missing_outputs": Entry(
            Message("A case that lacks an output"),
            choices={"use_the_rest": Message("Judge the rest"), "exclude_case": Message("Leave it out")},
        ),
    },
    Message("Who may rate"): {
        "recruit.languages": Entry(Message("Languages"), Message("With commas, such as German, fr.")),
        "recruit.credentials": Entry(
            Message("Verified credentials"), Message("With commas. You verify them on a rater’s page.")
        ),
        "recruit.qualified_in": Entry(
            Message("Qualified in"), Message("The ids of earlier studies whose exam they have passed.")
        ),
        "recruit.min_tasks": Entry(Message("Earlier tasks, at least")),
        "recruit.min_accuracy": Entry(Message("Right on earlier checks"), Message("A share, from 0 to 1.")),
        "recruit.demographics": Entry(
            Message("Demographic questions, as YAML"),
            Message("Asked with the consent, and optional for the rater. You see only counts."),
            rows=3,
            example=Message("- key: age\n  question: How old are you?\n  options: [18 to 34, 35 to 54, 55 or more]"),
            show=_show_as_yaml,
            read=from_yaml,
        ),
    },
    Message("The public page"): {
        "recruit.screening": Entry(
            Message("Screening questions, as YAML"),
            rows=4,
            example=Message(
                "- key: role\n  question: What is your work?\n  options: [Nurse, Doctor, Other]\n  accept: [Nurse, "
                "Doctor]"
            ),
            show=_show_as_yaml,
            read=from_yaml,
        ),
        "recruit.group_by": Entry(
            Message("Group by"), Message("The key of the screening question whose answer is their group.")
        ),
        "recruit.quotas": Entry(Message("Quotas"), Message("Such as nurse: 10, doctor: 5"), read=_read_quotas),
        "recruit.places": Entry(Message("Places in all"), Message("If empty, no limit.")),
        "recruit.approval": Entry(
            Message("A sign-up"),
            choices={"false": Message("Is admitted at once"), "true": Message("Waits for approval")},
        ),
        "recruit.idle_hours": Entry(Message("Idle hours"), Message("After these, a place goes to someone else.")),
    },
    Message("Exam and checks"): {
        "exam.items": Entry(Message("Exam items"), Message("0 means no exam.")),
        "exam.pass_mark": Entry(Message("Pass mark"), Message("A share, from 0 to 1.")),
        "exam.attempts": Entry(Message("Exam attempts")),
        "checks.hidden_gold": Entry(
            Message("Hidden gold"), Message("The share of tasks that are checks, from 0 to 0.5.")
        ),
        "checks.repeats": Entry(Message("Repeats"), Message("The share of tasks that a rater has seen before.")),
        "checks.senior_review": Entry(
            Message("Senior review"), Message("The share of each batch that a reviewer judges too.")
        ),
        "exam.valid_days": Entry(Message("Days that a pass is valid")),
        "rules.gold_drift": Entry(Message("On drift in hidden gold"), choices=ACTIONS),
        "rules.too_fast.seconds": Entry(Message("Too fast, in seconds"), Message("0 means no limit.")),
        "rules.too_fast.action": Entry(Message("If that happens often"), choices=ACTIONS),
        "rules.min_agreement": Entry(
            Message("Least agreement"), Message("Below this alpha, the report opens with a caveat.")
        ),
    },
    Message("Adjudication and exclusion"): {
        "rules.adjudicate": Entry(
            Message("Units to adjudicate"),
            choices={
                "none": Message("None"),
                "no_majority": Message("With no majority"),
                "any_disagreement": Message("With any disagreement"),
            },
        ),
        "rules.exclude": Entry(
            Message("Grounds for exclusion"),
            Message("One per line, each with a key."),
            rows=2,
            example=Message("conflict: The rater built one of the systems"),
            show=as_lines("{0[key]}: {0[when]}".format),
            read=_key_value_reader("key", "when"),
        ),
    },
    Message("Breaks"): {
        "breaks.batch_size": Entry(Message("Tasks per batch")),
        "breaks.minutes": Entry(Message("Minutes of break"), Message("After each batch. 0 means no breaks.")),
        "breaks.daily_hours": Entry(Message("Hours per day"), Message("0 means no limit.")),
    },
    Message("Pay"): {
        "pay.per_task": Entry(Message("Pay per task"), Message("Leave this section empty for an unpaid study.")),
        "pay.per_hour": Entry(Message("Or pay per hour")),
        "pay.currency": Entry(Message("Currency"), Message("Such as EUR. If empty, USD.")),
        "pay.hourly_floor": Entry(Message("Hourly floor"), Message("Each rater is topped up to it at payout.")),
        "pay.budget": Entry(Message("Budget"), Message("No new task is handed out beyond it.")),
    },
    Message("Analysis"): {
        "analysis.primary": Entry(Message("Primary criterion"), Message("Its key. If empty, the first.")),
        "analysis.candidate": Entry(Message("Candidate"), Message("The system that you might ship.")),
        "analysis.baseline": Entry(Message("Baseline"), Message("The one that it must beat.")),
        "analysis.guardrails": Entry(
            Message("Guardrails"),
            Message("One per line: a criterion, and how much worse the candidate may be."),
            rows=2,
            example="accuracy: 0.03",
            show=as_lines("{0[criterion]}: {0[margin]}".format),
            read=_key_value_reader("criterion", "margin"),
        ),
        "analysis.looks": Entry(
            Message("Looks"), Message("With several, the study stops as soon as one finds the answer clear.")
        ),
        "analysis.goal": Entry(
            Message("What a look must settle"), Message("best, or top: 3, or order"), read=_read_kind_and_value
        ),
        "analysis.smallest_difference": Entry(
            Message("The smallest difference that matters"),
            Message("In a margin’s terms. The study can stop once none is left."),
        ),
        "analysis.confidence": Entry(Message("Confidence")),
        "analysis.generalize_to": Entry(
            Message("The verdict is about"),
            choices={"cases, raters": Message("Raters like these"), "cases": Message("These raters only")},
        ),
        "analysis.ties": Entry(
            Message("A tie"), choices={"half": Message("Counts half for each"), "drop": Message("Is left out")}
        ),
        "analysis.sealed": Entry(
            Message("Results"), choices={"false": Message("Show as they come"), "true": Message("Seal until closing")}
        ),
        "analysis.bootstrap": Entry(
            Message("Bootstrap resamples"), Message("Adds a second interval as a check. If empty, none.")
        ),
    },
    Message("Judges"): {
        "calibration.min_kappa": Entry(
            Message("A judge’s least kappa"), Message("With people. Its whole interval must lie above this.")
        ),
        "calibration.weights": Entry(
            Message("A near miss on a scale"),
            choices={
                "none": Message("Is a miss"),
                "linear": Message("Counts by its size"),
                "quadratic": Message("Counts by its square"),
            },
        ),
        "calibration.mix": Entry(
            Message("Weighted mix, as YAML"),
            Message("By criterion, the weight of people and of each judge or metric."),
            rows=2,
            example="overall: {people: 0.5, my-judge: 0.3, chrf: 0.2}",
            show=lambda mix: as_yaml(mix) if mix else "",
            read=from_yaml,
        ),
    },
}
