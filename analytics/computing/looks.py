"""Taking a study's declared looks as they fall due, and stopping it or handing out its next round."""

from django.db import transaction

from analytics.results.study.gate import look_at
from juryroom.core.messages import Message, in_english
from studies.exchange.dossier import dossier_of
from studies.lifecycle import states
from studies.models import Look, Study
from studies.work import slots
from studies.work.locking import change_study, lock_study
from studies.work.material import frozen_layout

ACTOR = "the protocol"
# A few slots may wait long for a rater who has not seen their unit. Answers in the next round then make up the count.
NEARLY_ALL = 0.9


def take_due_looks(study: Study) -> None:
    """Takes each look whose round is answered, and then closes the study or goes on. It is safe to run twice."""
    while study.plan.looks and (number := _next_due_look(study)):
        finding, judgments, alpha = look_at(dossier_of(study), number)
        is_last, ahead = number == len(study.plan.looks), number + slots.ROUNDS_OUT
        outcome = "out_of_cases" if is_last and finding.outcome == "go_on" else finding.outcome
        layout = frozen_layout(study) if outcome == "go_on" and ahead <= len(study.plan.looks) else None
        with transaction.atomic():
            if Look.objects.filter(study=lock_study(study), number=number).exists():
                break
            with change_study(study, "study.look", actor=ACTOR, look=number) as study:
                Look.objects.create(
                    organization_id=study.organization_id,
                    study=study,
                    number=number,
                    outcome=outcome,
                    judgments=judgments,
                    alpha=alpha,
                    summary=in_english(finding.summary),
                    summary_message=finding.summary.as_json() if isinstance(finding.summary, Message) else None,
                )
                if layout and study.is_running:
                    slots.release_round(
                        study, layout, ahead, finding.comparisons if study.protocol.is_adaptive else None
                    )
            if outcome != "go_on":
                study = states.close_study(study, actor=ACTOR)


def _next_due_look(study: Study) -> int | None:
    """Returns the number of the next look, if enough of its round has been answered."""
    number = study.looks.count() + 1
    slots_by_round = dict(study.rounds.values_list("number", "slots"))
    if slots.has_stopped(study) or number not in slots_by_round:
        return None
    planned = sum(count for round_number, count in slots_by_round.items() if round_number <= number)
    owed = study.slots.filter(filled=False)
    overdue = owed.filter(position__lt=(number + 1) << slots.BITS_FOR_A_ROUND).count()
    made_up = study.is_closed or sum(slots_by_round.values()) - owed.count() >= planned
    return number if not overdue or (overdue <= (1 - NEARLY_ALL) * slots_by_round[number] and made_up) else None
