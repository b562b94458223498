"""What a rater is told before they agree. These very sentences are stored with their consent."""

from juryroom.core.wording import counted, listed, paragraph, say
from raters.terms.money import format_money
from studies.design.checks import most_repeats
from studies.design.gold_dealing import most_hidden_gold
from studies.models import Study

TRIAL = say("It is the instructions that are being tested, not you. Tell us wherever they leave you unsure.")
CHOICE = say(
    "You can skip or report any item that upsets you, and leave at any time. Neither counts against "
    "you. If you are ever paused or excluded, you are told why, and can appeal."
)
ACTIONS = {
    "pause": say("you are paused"),
    "exclude_batch": say("that batch of your answers is left out of the results"),
}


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
        (say("Content warning"), study.protocol.content_warning),
        (
            say("The task"),
            paragraph(
                [_task(study), say("There are at most {tasks} for you.", tasks=counted(most_tasks(study), "task"))]
            ),
        ),
        (say("A trial run"), TRIAL if study.pilot_round else ""),
        (say("Before you start"), _entry(study)),
        (say("Checks"), _checks(study)),
        (say("Rest"), _rest(study)),
        (say("Pay"), _pay(study)),
        (say("Your choice"), CHOICE),
        (say("What is stored"), _stored(study)),
    ]
    return [(heading, text) for heading, text in terms if text]


def _task(study: Study) -> str:
    if study.protocol.is_done_elsewhere:
        return say(
            "You try a task with a system elsewhere, and record how it went. You are not told which system it is."
        )
    return {
        1: say("You read a prompt and a response, and answer questions about it. You are not told what wrote it."),
        2: say("You read a prompt and two responses, and say which is better. You are not told what wrote them."),
    }.get(
        study.protocol.unit_size,
        say("You put several responses to a prompt in order. You are not told what wrote them."),
    )


def _entry(study: Study) -> str:
    exam, sentences = study.protocol.exam, []
    if study.plan.training_gold:
        sentences.append(
            say("You practise on {items}, with feedback.", items=counted(study.plan.training_gold, "item"))
        )
    if study.plan.exam_gold:
        attempts = say("1 attempt") if exam.attempts == 1 else say("{number:,} attempts", number=exam.attempts)
        sentences.append(
            say(
                "You take an exam of {items}, unless a recent pass of yours carries over. You need {hits_needed} "
                "right, and have {attempts}.",
                items=counted(exam.items, "item"),
                hits_needed=exam.hits_needed,
                attempts=attempts,
            )
        )
    return paragraph(sentences)


def _checks(study: Study) -> str:
    protocol, sentences = study.protocol, []
    rules = protocol.rules
    if study.plan.hidden_gold:
        sentences.append(say("Some tasks have a known answer, and look like any other."))
        if action := ACTIONS.get(rules.gold_drift):
            sentences.append(say("If you miss many of those, {action}.", action=action))
    if protocol.repeat_rate:
        sentences.append(say("A few tasks may come twice."))
    if protocol.review_rate:
        sentences.append(say("A reviewer may judge some of your tasks too."))
    if rules.too_fast.seconds and (action := ACTIONS.get(rules.too_fast.action)):
        seconds = rules.too_fast.seconds
        time = say("1 second") if seconds == 1 else say("{number:,.15g} seconds", number=seconds)
        sentences.append(say("If you often answer in under {time}, {action}.", time=time, action=action))
    sentences.append(say("The organizers see your pace, and how your answers compare with other raters’."))
    return paragraph([*sentences, say("Disagreeing is never a reason to stop you.")])


def _rest(study: Study) -> str:
    rules, sentences = study.protocol.breaks, []
    if rules.minutes:
        sentences.append(
            say(
                "After every {tasks} comes a {minutes:g}-minute break.",
                tasks=counted(rules.batch_size, "task"),
                minutes=rules.minutes,
            )
        )
    if rules.daily_hours:
        time = say("1 hour") if rules.daily_hours == 1 else say("{number:,.15g} hours", number=rules.daily_hours)
        sentences.append(say("You can work up to {time} a day.", time=time))
    return paragraph(sentences)


def _pay(study: Study) -> str:
    pay = study.protocol.pay
    if pay is None:
        return ""
    if pay.per_task is not None:
        rate = format_money(pay.per_task, pay.currency)
        offer = (
            say("{rate} for each task that you answer, practice and exam included, right or wrong.", rate=rate)
            if study.plan.training_gold or study.plan.exam_gold
            else say("{rate} for each task that you answer, right or wrong.", rate=rate)
        )
        sentences = [offer, say("That leaves out tasks that you skip or abstain on.")]
    else:
        sentences = [say("{amount} for each hour of work.", amount=format_money(pay.per_hour or 0, pay.currency))]
    if pay.hourly_floor:
        sentences.append(say("You get at least {amount} an hour.", amount=format_money(pay.hourly_floor, pay.currency)))
    if pay.hourly_floor or pay.per_hour:
        minutes = study.protocol.design.lease_minutes
        time = say("1 minute") if minutes == 1 else say("{number:,.15g} minutes", number=minutes)
        sentences.append(
            say(
                "Your time includes the instructions, practice, exam, feedback and required breaks, and up to "
                "{time} for each task.",
                time=time,
            )
        )
    return paragraph([*sentences, say("What you have earned is never taken back.")])


def _stored(study: Study) -> str:
    recruit, days = study.protocol.recruit, study.organization.contact_days
    stored = [say("Your answers"), say("what you write"), say("how long each task took")]
    stored += [say("your answers to the questions about you")] * bool(recruit.screening or recruit.demographics)
    return say(
        "{names}, under a pseudonym. The people who invited you can tell which pseudonym is yours. Other "
        "raters see none of it. Your name and contact details are erased {days} days after you last take "
        "part. You can download your data, or ask for erasure, at any time.",
        names=listed(stored),
        days=days,
    )
