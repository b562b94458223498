"""What a rater is told before they agree. These very sentences are stored with their consent."""

from raters.money import format_money
from studies.design.checks import most_repeats
from studies.design.gold import most_hidden_gold
from studies.models import Study
from tenancy.wording import counted, listed

TRIAL = "It is the instructions that are being tested, not you. Tell us wherever they leave you unsure."
CHOICE = (
    "You can skip or report any item that upsets you, and leave at any time. Neither counts against you. "
    "If you are ever paused or excluded, you are told why, and can appeal."
)
ACTIONS = {"pause": "you are paused", "exclude_batch": "that batch of your answers is left out of the results"}


def most_tasks(study: Study) -> int:
    """The most that one rater can be given after the exam. It is fixed, so progress against it gives no check away."""
    plan, protocol = study.plan, study.protocol
    rates = (protocol.checks.hidden_gold if plan.hidden_gold else 0, protocol.repeat_rate)
    hidden = repeats = -1
    # Each kind of check lengthens the run in which the other falls.
    while (hidden, repeats) != (
        found := (
            most_hidden_gold(plan.most_units + max(repeats, 0), rates[0], plan.hidden_gold),
            most_repeats(plan.most_units, max(hidden, 0), rates[1]),
        )
    ):
        hidden, repeats = found
    most = plan.most_units + hidden + repeats
    return min(most, protocol.design.max_per_rater or most)


def terms_of(study: Study) -> list[tuple[str, str]]:
    terms = [
        ("Content warning", study.protocol.content_warning),
        ("The task", f"{_task(study)} There are at most {counted(most_tasks(study), 'task')} for you."),
        ("A trial run", TRIAL if study.pilot_round else ""),
        ("Before you start", _entry(study)),
        ("Checks", _checks(study)),
        ("Rest", _rest(study)),
        ("Pay", _pay(study)),
        ("Your choice", CHOICE),
        ("What is stored", _stored(study)),
    ]
    return [(heading, text) for heading, text in terms if text]


def _task(study: Study) -> str:
    if "outcome" in study.protocol.forms:
        return "You try a task with a system elsewhere, and record how it went. You are not told which system it is."
    return {
        1: "You read a prompt and a response, and answer questions about it. You are not told what wrote it.",
        2: "You read a prompt and two responses, and say which is better. You are not told what wrote them.",
    }.get(study.protocol.unit_size, "You put several responses to a prompt in order. You are not told what wrote them.")


def _entry(study: Study) -> str:
    exam, sentences = study.protocol.exam, []
    if study.plan.training_gold:
        sentences.append(f"You practise on {counted(study.plan.training_gold, 'item')}, with feedback.")
    if study.plan.exam_gold:
        sentences.append(
            f"You take an exam of {counted(exam.items, 'item')}, unless a recent pass of yours carries over. "
            f"You need {exam.hits_needed} right, and have {counted(exam.attempts, 'attempt')}."
        )
    return " ".join(sentences)


def _checks(study: Study) -> str:
    protocol, sentences = study.protocol, []
    rules = protocol.rules
    if study.plan.hidden_gold:
        sentences.append("Some tasks have a known answer, and look like any other.")
        if action := ACTIONS.get(rules.gold_drift):
            sentences.append(f"If you miss many of those, {action}.")
    if protocol.repeat_rate:
        sentences.append("A few tasks may come twice.")
    if protocol.review_rate:
        sentences.append("A reviewer may judge some of your tasks too.")
    if rules.too_fast.seconds and (action := ACTIONS.get(rules.too_fast.action)):
        sentences.append(f"If you often answer in under {counted(rules.too_fast.seconds, 'second')}, {action}.")
    sentences.append("The organizers see your pace, and how your answers compare with other raters’.")
    return " ".join([*sentences, "Disagreeing is never a reason to stop you."])


def _rest(study: Study) -> str:
    rules, sentences = study.protocol.breaks, []
    if rules.minutes:
        sentences.append(f"After every {counted(rules.batch_size, 'task')} comes a {rules.minutes:g}-minute break.")
    if rules.daily_hours:
        sentences.append(f"You can work up to {counted(rules.daily_hours, 'hour')} a day.")
    return " ".join(sentences)


def _pay(study: Study) -> str:
    pay = study.protocol.pay
    if pay is None:
        return ""
    if pay.per_task is not None:
        entry = ", practice and exam included" if study.plan.training_gold or study.plan.exam_gold else ""
        offer = f"{format_money(pay.per_task, pay.currency)} for each task that you answer{entry}, right or wrong."
        sentences = [offer, "That leaves out tasks that you skip or abstain on."]
    else:
        sentences = [f"{format_money(pay.per_hour or 0, pay.currency)} for each hour of work."]
    if pay.hourly_floor:
        sentences.append(f"You get at least {format_money(pay.hourly_floor, pay.currency)} an hour.")
    if pay.hourly_floor or pay.per_hour:
        sentences.append(
            "Your time includes the instructions, practice, exam, feedback and required breaks, and up to "
            f"{counted(study.protocol.design.lease_minutes, 'minute')} for each task."
        )
    return " ".join([*sentences, "What you have earned is never taken back."])


def _stored(study: Study) -> str:
    recruit, days = study.protocol.recruit, study.organization.contact_days
    stored = ["Your answers", "what you write", "how long each task took"]
    stored += ["your answers to the questions about you"] * bool(recruit.screening or recruit.demographics)
    return (
        f"{listed(stored)}, under a pseudonym. The people who invited you can tell which pseudonym is yours. Other "
        f"raters see none of it. Your name and contact details are erased {days} days after you last take part. "
        "You can download your data, or ask for erasure, at any time."
    )
