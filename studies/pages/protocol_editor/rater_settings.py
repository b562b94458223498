"""The settings for who rates, how they are checked, and what they are paid."""

from juryroom.core.messages import Message
from studies.pages.protocol_editor.study_settings import NO_LIMIT, NONE
from studies.protocol.editor import KEY, Rows, Setting

ACTIONS = {
    "pause": Message("Pause and retrain"),
    "exclude_batch": Message("Exclude the batch"),
    "flag": Message("Only flag it"),
}
RATER_QUESTION = {
    "question": Setting(Message("Question"), is_required=True),
    "options": Setting(Message("Options"), Message("One to a line."), kind="lines", is_required=True),
}
PAID = ["per_task", "per_hour"]

WHO_RATES = {
    "population.raters": Setting(
        Message("Who rates"),
        choices={
            "internal": Message("Colleagues"),
            "expert": Message("Experts"),
            "crowd": Message("Crowd"),
            "users": Message("Users"),
        },
        is_essential=True,
    ),
    "recruit.languages": Setting(
        Message("Languages"), Message("A rater needs them all. One to a line, such as German."), kind="names"
    ),
    "recruit.credentials": Setting(
        Message("Verified credentials"), Message("One to a line. You verify them on a rater’s page."), kind="names"
    ),
    "recruit.min_tasks": Setting(Message("Earlier tasks, at least"), kind="count", if_empty="0"),
    "recruit.min_accuracy": Setting(
        Message("Right on earlier gold, at least"), kind="percent", term="gold", if_empty=NONE, is_large=True
    ),
    "recruit.qualified_in": Rows(
        Message("Exams already passed"),
        Message("A rater must hold a valid pass in each of these studies."),
        columns={"name": Setting(Message("Study"), menu="studies", if_empty=Message("Choose…"))},
        row_title=Message("Study {number}"),
        add=Message("Add a study"),
        most=10,
        is_ordered=False,
    ),
    "recruit.demographics": Rows(
        Message("Demographic questions"),
        Message("Asked with the consent, and optional for the rater. You see only counts."),
        columns=RATER_QUESTION | {"key": KEY},
        row_title=Message("Demographic question {number}"),
        add=Message("Add a demographic question"),
        most=20,
        keyed_by="question",
        key_stem="question",
        is_roomy=True,
    ),
}
SIGN_UP = {
    "recruit.places": Setting(Message("Total places"), kind="count", if_empty=NO_LIMIT),
    "recruit.approval": Setting(Message("Approve each sign-up by hand"), kind="tick"),
    "recruit.idle_hours": Setting(
        Message("Release inactive places after"), kind="number", if_empty="24", suffix=Message("hours")
    ),
    "recruit.screening": Rows(
        Message("Screening questions"),
        Message("Asked before someone is admitted."),
        columns={
            **RATER_QUESTION,
            "accept": Setting(
                Message("Options that are admitted"),
                Message("One to a line."),
                kind="lines",
                if_empty=Message("All of them"),
            ),
            "key": KEY,
        },
        row_title=Message("Screening question {number}"),
        add=Message("Add a screening question"),
        most=20,
        keyed_by="question",
        key_stem="question",
        is_roomy=True,
    ),
    "recruit.group_by": Setting(
        Message("Group raters by"),
        Message("Their answer to this screening question is their group."),
        menu="recruit.screening",
        if_empty=Message("No groups"),
    ),
    "recruit.quotas": Rows(
        Message("Quotas"),
        columns={
            "group": Setting(Message("Group"), is_required=True),
            "places": Setting(Message("Places"), kind="count", is_required=True),
        },
        row_title=Message("Quota {number}"),
        add=Message("Add a quota"),
        most=50,
        is_ordered=False,
    ),
}
EXAM = {
    "exam.items": Setting(
        Message("Exam items"), Message("0 means no exam."), kind="count", term="exam", if_empty="20", is_essential=True
    ),
    "exam.pass_mark": Setting(Message("Pass mark"), kind="percent", if_empty="80", is_large=True),
    "exam.attempts": Setting(Message("Exam attempts"), kind="count", if_empty="3"),
    "exam.valid_days": Setting(Message("A pass is valid for"), kind="count", if_empty="180", suffix=Message("days")),
}
CHECKS = {
    "checks.hidden_gold": Setting(
        Message("Hidden gold"),
        Message("Tasks that have a known answer, up to 50%."),
        kind="percent",
        if_empty="10",
        is_essential=True,
    ),
    "checks.repeats": Setting(
        Message("Repeats"), Message("Tasks that a rater has seen before, up to 25%."), kind="percent", if_empty="2"
    ),
    "checks.senior_review": Setting(
        Message("Senior review"), Message("Tasks that a reviewer judges too."), kind="percent", if_empty="5"
    ),
    "rules.gold_drift": Setting(Message("If a rater starts to miss hidden gold"), choices=ACTIONS),
    "rules.too_fast.seconds": Setting(
        Message("An answer is too fast under"),
        Message("0 turns this off."),
        kind="number",
        if_empty="2",
        suffix=Message("seconds"),
    ),
    "rules.too_fast.action": Setting(Message("If a rater is often too fast"), choices=ACTIONS),
}
DISPUTES = {
    "rules.adjudicate": Setting(
        Message("Send an item to a reviewer"),
        term="dispute",
        choices={
            "none": Message("Never"),
            "no_majority": Message("If no answer has a majority"),
            "any_disagreement": Message("If any raters disagree"),
        },
    ),
    "rules.exclude": Rows(
        Message("Reasons for exclusion"),
        Message("Decide beforehand when work may be left out of the results."),
        columns={"when": Setting(Message("Exclude when"), is_required=True), "key": KEY},
        row_title=Message("Reason {number}"),
        add=Message("Add a reason"),
        most=20,
        keyed_by="when",
        key_stem="ground",
    ),
}
BREAKS = {
    "breaks.batch_size": Setting(Message("A break after every"), kind="count", if_empty="50", suffix=Message("tasks")),
    "breaks.minutes": Setting(
        Message("A break lasts"), Message("0 means no breaks."), kind="number", if_empty="5", suffix=Message("minutes")
    ),
    "breaks.daily_hours": Setting(
        Message("Maximum work per day"),
        Message("0 turns this off."),
        kind="number",
        if_empty="6",
        suffix=Message("hours"),
    ),
}
PAY = {
    "pay": Setting(
        Message("Raters are"),
        choices={"": Message("Unpaid"), "per_task": Message("Paid per task"), "per_hour": Message("Paid per hour")},
        then={
            "pay.per_task": Setting(
                Message("Pay per task"), kind="number", is_money=True, when=["per_task"], is_required=True
            ),
            "pay.per_hour": Setting(
                Message("Pay per hour"), kind="number", is_money=True, when=["per_hour"], is_required=True
            ),
            "pay.currency": Setting(
                Message("Currency"),
                Message("Its three letters, such as EUR."),
                if_empty="USD",
                when=PAID,
                is_fixed=True,
            ),
            "pay.hourly_floor": Setting(
                Message("Minimum hourly pay"),
                Message("Each rater is topped up to it at payout."),
                kind="number",
                is_money=True,
                if_empty=NONE,
                when=PAID,
            ),
            "pay.budget": Setting(
                Message("Budget"),
                Message("No new task is handed out beyond it."),
                kind="number",
                is_money=True,
                if_empty=NO_LIMIT,
                when=PAID,
            ),
        },
        is_fixed=True,
        is_essential=True,
    ),
}
