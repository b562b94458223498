"""Putting gold that was added to an opened study to use."""

from collections import Counter
from dataclasses import replace

from django.db import transaction

from juryroom.core.errors import Conflict
from juryroom.core.messages import Message
from studies.lifecycle.additions.asking import set_plan
from studies.models import Gold, Participant, Study

NO_PLACE_FOR = {
    Gold.Use.HIDDEN: Message("The protocol hides no checks among the work, so no gold can be added for that."),
    Gold.Use.EXAM: Message("The study opened without an exam, so no gold can be added for one. Clone the study."),
    Gold.Use.TRAINING: Message("The study opened without practice, so no gold can be added for that. Clone the study."),
}


def put_to_use(study: Study, addition: int) -> None:
    """An item that names no use becomes a hidden check or, in a study without those, an exam item."""
    plan, added = study.plan, study.gold.filter(addition=addition)
    room = {
        Gold.Use.HIDDEN: study.protocol.checks.hidden_gold > 0,
        Gold.Use.EXAM: plan.exam_gold > 0,
        Gold.Use.TRAINING: plan.training_gold > 0,
    }
    added.filter(use="").update(use=Gold.Use.EXAM if plan.exam_gold and not room[Gold.Use.HIDDEN] else Gold.Use.HIDDEN)
    uses = Counter(map(Gold.Use, added.values_list("use", flat=True)))
    if refused := [NO_PLACE_FOR[use] for use in uses if not room[use]]:
        raise Conflict(*refused)
    grown = replace(
        plan,
        training_gold=plan.training_gold + uses[Gold.Use.TRAINING],
        exam_gold=plan.exam_gold + uses[Gold.Use.EXAM],
        hidden_gold=plan.hidden_gold + uses[Gold.Use.HIDDEN],
    )
    set_plan(study, grown)
    if grown.hidden_gold and not plan.hidden_gold:  # Raters have not yet been told of such checks.
        study.terms_version += 1
    if uses[Gold.Use.HIDDEN]:
        # Waiting for a rater's lock while holding the study's could deadlock, so this waits for the commit.
        ran_out = Participant.objects.filter(study=study, gold_ran_out=True)
        transaction.on_commit(lambda: ran_out.update(gold_ran_out=False))
