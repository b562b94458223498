"""What a rater is told before they agree. These very sentences are stored with their consent."""

from raters.money import format_money
from studies.design.gold import most_hidden_gold
from studies.models import Study
from studies.wording import counted

TRIAL = "It is the instructions that are being tested, not you. Tell us wherever they leave you unsure."


def most_tasks(study: Study) -> int:
    """The most that one rater can be given after the exam. It is fixed, so progress against it gives no gold away."""
    plan = study.plan
    most = plan.most_units + most_hidden_gold(plan.most_units, study.protocol.checks.hidden_gold, plan.hidden_gold)
    return min(most, study.protocol.design.max_per_rater or most)


def terms_of(study: Study) -> list[tuple[str, str]]:
    task = (
        f"{_task(study)} "
        f"There are at most {counted(most_tasks(study), 'task')} for you, and you can stop or come back at any time."
    )
    stored = (
        "Your answers, what you write, and how long each task took, under a pseudonym. "
        "The people who invited you can tell which pseudonym is yours. Other raters see none of it."
    )
    terms = [
        ("The task", task),
        ("A trial run", TRIAL if study.pilot_round else ""),
        ("Before you start", _entry(study)),
        ("Checks", "Some tasks have a known answer, and look like any other." if study.plan.hidden_gold else ""),
        ("Rest", _rest(study)),
        ("Pay", _pay(study)),
        ("What is stored", stored),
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
            f"You take an exam of {counted(exam.items, 'item')}. You need {exam.hits_needed} right, "
            f"and have {counted(exam.attempts, 'attempt')}."
        )
    return " ".join(sentences)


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
    entry = ", practice and exam included" if study.plan.training_gold or study.plan.exam_gold else ""
    sentences = [f"{format_money(pay.per_task, pay.currency)} for each task that you answer{entry}, right or wrong."]
    sentences.append("A task on which you abstain is not paid.")
    if pay.hourly_floor:
        floor = format_money(pay.hourly_floor, pay.currency)
        sentences.append(f"If that comes to less than {floor} an hour, the organizers are shown the difference.")
    return " ".join(sentences)
