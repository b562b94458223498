"""The fields of the console's protocol form. Each is named by its path in the protocol."""

import re
from collections.abc import Callable
from typing import Any

from juryroom.core.wording import say
from studies.protocol.editor import Entry, as_lines
from studies.protocol.forms.registry import FORMS
from studies.protocol.yaml_text import as_yaml, from_yaml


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


ACTIONS = {"pause": say("Pause and retrain"), "exclude_batch": say("Exclude the batch"), "flag": say("Only flag it")}
TOP = {
    "title": Entry(say("Title"), say("For your team. Raters never see it.")),
    "instructions": Entry(
        say("Instructions"), say("What makes a response good? Raters read this first. Markdown works."), rows=6
    ),
}
CRITERION = {
    "question": Entry(say("Question")),
    "form": Entry(say("Form"), choices={name: form.title for name, form in FORMS.items()}),
    "key": Entry(say("Key, for results and files")),
    "rationale": Entry(
        say("Rationale"),
        choices={
            "optional": say("Raters may give a reason"),
            "required": say("Raters must give a reason"),
            "none": say("No reason"),
        },
    ),
}
OF_A_FORM = {key: entry for form in FORMS.values() for key, entry in form.editor.items()}
RUBRIC = {
    "unit": Entry(
        say("What is judged"),
        choices={
            "": say("The usual for this form"),
            "response": say("Response"),
            "claim": say("Claim"),
            "citation": say("Citation"),
            "turn": say("Turn"),
            "conversation": say("Conversation"),
            "tool_call": say("Tool call"),
            "task": say("Task"),
        },
    ),
    "applies": Entry(say("When it applies"), rows=1),
    "evidence": Entry(say("What raters may go by"), rows=1),
    "anchors": Entry(
        say("Anchor examples, as YAML"),
        rows=3,
        example=say("- example: A polite reply with the wrong amount\n  label: worse\n  why: Facts outrank tone."),
        show=_yaml,
        read=from_yaml,
    ),
    "tolerance": Entry(
        say("Tolerance on gold"),
        say("Levels of a scale, or the share of pairs or items to get right. If empty, the default."),
    ),
}
SECTIONS = {
    say("Design"): {
        "design.judgments_per_unit": Entry(
            say("Raters per unit"), say("Each output, pair or ranking gets this many people.")
        ),
        "design.min_raters": Entry(say("Fewest raters in all"), say("With fewer, the results say so.")),
        "design.max_per_rater": Entry(say("Most tasks per rater"), say("If empty, no limit.")),
        "design.pairs": Entry(
            say("Pairs"), say("all, or random: 3 for each case, or baseline: SYSTEM, or adaptive"), read=_pairs
        ),
        "design.exposure": Entry(
            say("A rater sees"),
            choices={
                "within": say("Every system"),
                "between": say("One system, or one pair"),
                "blocks": say("A balanced block"),
            },
        ),
        "design.block_size": Entry(say("Systems in a block"), say("If empty, one more than a unit shows.")),
        "design.lease_minutes": Entry(say("Minutes to hold a task"), say("After that, someone else may take it.")),
    },
    say("Claim and population"): {
        "claim": Entry(say("Claim"), say("What the study could show."), rows=2),
        "decision": Entry(say("Decision"), say("What you will do, given which result."), rows=2),
        "population.raters": Entry(
            say("Who rates"),
            choices={
                "internal": say("Colleagues"),
                "expert": say("Experts"),
                "crowd": say("Crowd"),
                "users": say("Users"),
            },
        ),
        "population.cases": Entry(say("What the cases stand for"), rows=2),
        "content_warning": Entry(say("Content warning"), say("Raters read it before they agree."), rows=2),
    },
    say("Cases and outputs"): {
        "design.slices": Entry(say("Slices"), say("Columns of the outputs file to report by, with commas.")),
        "design.cluster": Entry(say("Independent unit"), say("case, or a column such as customer.")),
        "design.sample.cases": Entry(say("Cases to sample"), say("If empty, all are judged.")),
        "design.sample.by": Entry(say("Sample by"), say("A column whose values are the strata.")),
        "design.sample.allocation": Entry(
            say("Each stratum gets"), choices={"": say("Its share"), "equal": say("The same number")}
        ),
        "design.sample.seed": Entry(say("Sample’s seed")),
        "design.self_naming": Entry(
            say("An output that names its maker"),
            choices={"mask": say("Mask the name"), "exclude": say("Leave it out"), "keep": say("Show it as it is")},
        ),
        "design.mask_terms": Entry(say("Further names to mask"), say("Such as a code name, with commas.")),
        "design.reasoning": Entry(
            say("Reasoning and chat control tokens"), choices={"hide": say("Hide them"), "show": say("Show them")}
        ),
        "design.empty_outputs": Entry(
            say("An empty output"), choices={"show": say("Judge it"), "exclude": say("Leave it out")}
        ),
        "design.missing_outputs": Entry(
            say("A case that lacks an output"),
            choices={"use_the_rest": say("Judge the rest"), "exclude_case": say("Leave it out")},
        ),
    },
    say("Who may rate"): {
        "recruit.languages": Entry(say("Languages"), say("With commas, such as German, fr.")),
        "recruit.credentials": Entry(
            say("Verified credentials"), say("With commas. You verify them on a rater’s page.")
        ),
        "recruit.qualified_in": Entry(
            say("Qualified in"), say("The ids of earlier studies whose exam they have passed.")
        ),
        "recruit.min_tasks": Entry(say("Earlier tasks, at least")),
        "recruit.min_accuracy": Entry(say("Right on earlier checks"), say("A share, from 0 to 1.")),
        "recruit.demographics": Entry(
            say("Demographic questions, as YAML"),
            say("Asked with the consent, and optional for the rater. You see only counts."),
            rows=3,
            example=say("- key: age\n  question: How old are you?\n  options: [18 to 34, 35 to 54, 55 or more]"),
            show=_yaml,
            read=from_yaml,
        ),
    },
    say("The public page"): {
        "recruit.screening": Entry(
            say("Screening questions, as YAML"),
            rows=4,
            example=say(
                "- key: role\n  question: What is your work?\n  options: [Nurse, Doctor, Other]\n  accept: [Nurse, "
                "Doctor]"
            ),
            show=_yaml,
            read=from_yaml,
        ),
        "recruit.group_by": Entry(
            say("Group by"), say("The key of the screening question whose answer is their group.")
        ),
        "recruit.quotas": Entry(say("Quotas"), say("Such as nurse: 10, doctor: 5"), read=_quotas),
        "recruit.places": Entry(say("Places in all"), say("If empty, no limit.")),
        "recruit.approval": Entry(
            say("A sign-up"), choices={"false": say("Is admitted at once"), "true": say("Waits for approval")}
        ),
        "recruit.idle_hours": Entry(say("Idle hours"), say("After these, a place goes to someone else.")),
    },
    say("Exam and checks"): {
        "exam.items": Entry(say("Exam items"), say("0 means no exam.")),
        "exam.pass_mark": Entry(say("Pass mark"), say("A share, from 0 to 1.")),
        "exam.attempts": Entry(say("Exam attempts")),
        "checks.hidden_gold": Entry(say("Hidden gold"), say("The share of tasks that are checks, from 0 to 0.5.")),
        "checks.repeats": Entry(say("Repeats"), say("The share of tasks that a rater has seen before.")),
        "checks.senior_review": Entry(say("Senior review"), say("The share of each batch that a reviewer judges too.")),
        "exam.valid_days": Entry(say("Days that a pass is valid")),
        "rules.gold_drift": Entry(say("On drift in hidden gold"), choices=ACTIONS),
        "rules.too_fast.seconds": Entry(say("Too fast, in seconds"), say("0 means no limit.")),
        "rules.too_fast.action": Entry(say("If that happens often"), choices=ACTIONS),
        "rules.min_agreement": Entry(say("Least agreement"), say("Below this alpha, the report opens with a caveat.")),
    },
    say("Adjudication and exclusion"): {
        "rules.adjudicate": Entry(
            say("Units to adjudicate"),
            choices={
                "none": say("None"),
                "no_majority": say("With no majority"),
                "any_disagreement": say("With any disagreement"),
            },
        ),
        "rules.exclude": Entry(
            say("Grounds for exclusion"),
            say("One per line, each with a key."),
            rows=2,
            example=say("conflict: The rater built one of the systems"),
            show=as_lines("{0[key]}: {0[when]}".format),
            read=_keyed("key", "when"),
        ),
    },
    say("Breaks"): {
        "breaks.batch_size": Entry(say("Tasks per batch")),
        "breaks.minutes": Entry(say("Minutes of break"), say("After each batch. 0 means no breaks.")),
        "breaks.daily_hours": Entry(say("Hours per day"), say("0 means no limit.")),
    },
    say("Pay"): {
        "pay.per_task": Entry(say("Pay per task"), say("Leave this section empty for an unpaid study.")),
        "pay.per_hour": Entry(say("Or pay per hour")),
        "pay.currency": Entry(say("Currency"), say("Such as EUR. If empty, USD.")),
        "pay.hourly_floor": Entry(say("Hourly floor"), say("Each rater is topped up to it at payout.")),
        "pay.budget": Entry(say("Budget"), say("No new task is handed out beyond it.")),
    },
    say("Analysis"): {
        "analysis.primary": Entry(say("Primary criterion"), say("Its key. If empty, the first.")),
        "analysis.candidate": Entry(say("Candidate"), say("The system that you might ship.")),
        "analysis.baseline": Entry(say("Baseline"), say("The one that it must beat.")),
        "analysis.guardrails": Entry(
            say("Guardrails"),
            say("One per line: a criterion, and how much worse the candidate may be."),
            rows=2,
            example="accuracy: 0.03",
            show=as_lines("{0[criterion]}: {0[margin]}".format),
            read=_keyed("criterion", "margin"),
        ),
        "analysis.looks": Entry(
            say("Looks"), say("With several, the study stops as soon as one finds the answer clear.")
        ),
        "analysis.goal": Entry(say("What a look must settle"), say("best, or top: 3, or order"), read=_pairs),
        "analysis.smallest_difference": Entry(
            say("The smallest difference that matters"),
            say("In a margin’s terms. The study can stop once none is left."),
        ),
        "analysis.confidence": Entry(say("Confidence")),
        "analysis.generalize_to": Entry(
            say("The verdict is about"),
            choices={"cases, raters": say("Raters like these"), "cases": say("These raters only")},
        ),
        "analysis.ties": Entry(say("A tie"), choices={"half": say("Counts half for each"), "drop": say("Is left out")}),
        "analysis.sealed": Entry(
            say("Results"), choices={"false": say("Show as they come"), "true": say("Seal until closing")}
        ),
        "analysis.bootstrap": Entry(
            say("Bootstrap resamples"), say("Adds a second interval as a check. If empty, none.")
        ),
    },
    say("Judges"): {
        "calibration.min_kappa": Entry(
            say("A judge’s least kappa"), say("With people. Its whole interval must lie above this.")
        ),
        "calibration.weights": Entry(
            say("A near miss on a scale"),
            choices={
                "none": say("Is a miss"),
                "linear": say("Counts by its size"),
                "quadratic": say("Counts by its square"),
            },
        ),
        "calibration.mix": Entry(
            say("Weighted mix, as YAML"),
            say("By criterion, the weight of people and of each judge or metric."),
            rows=2,
            example="overall: {people: 0.5, my-judge: 0.3, chrf: 0.2}",
            show=lambda mix: as_yaml(mix) if mix else "",
            read=from_yaml,
        ),
    },
}
