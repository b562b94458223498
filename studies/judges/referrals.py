"""Sending people the units that a judge could not settle."""

import random
from collections.abc import Iterable

from studies.design.layout import PlannedUnit
from studies.design.orders import Counterbalance
from studies.judges.doubts import is_traceable
from studies.models import Judge, Referral, Slot, Unit
from studies.work.locking import change_study

# The sample's positions all lie below it, so that raters do the sample first.
AFTER_THE_SAMPLE = 2**62


def may_refer(judge: Judge) -> bool:
    """The estimate must know each answer's chance of being asked for, so only one version of one judge may refer.

    In an ongoing study any may, as each case is labelled daily by one version, and all of those doubts are sent.
    """
    study, design = judge.study, judge.study.protocol.design
    primary = study.protocol.by_key[study.protocol.primary]
    if not (study.is_running and is_traceable(primary, study.protocol, study.plan)) or study.plan.looks:
        return False
    others = study.referrals.exclude(judge=judge, rubric_hash=judge.rubric_hash)
    return design.ongoing or bool(design.sample and not others.exists())


def refer(judge: Judge, units: Iterable[PlannedUnit], most: int | None, *, actor: str) -> int:
    """Sends units to people until the judge has referred `most`, and returns its total. It is safe to run twice."""
    rng = random.Random()
    places = Counterbalance(rng)
    with change_study(judge.study, "judge.refer", actor=actor, judge=judge.name) as study:
        judge.study = study
        owner = {"organization_id": study.organization_id, "study": study}
        referrals, blocks = study.referrals.all(), {block.block for block in study.plan.blocks}
        known = {tuple(outputs) for outputs in referrals.values_list("unit__outputs", flat=True)}
        sent = referrals.filter(judge=judge).count()
        for planned in units if may_refer(judge) else ():
            outputs = [str(output.id) for output in planned.outputs]
            if most is not None and sent >= most:
                break
            if tuple(outputs) in known or (blocks and not blocks.issuperset(planned.blocks)):
                continue
            unit = Unit.objects.create(**owner, case_id=planned.case.id, outputs=outputs)
            Referral.objects.create(**owner, unit=unit, judge=judge, rubric_hash=judge.rubric_hash)
            position = AFTER_THE_SAMPLE + rng.getrandbits(61)
            orders = places.orders([output.system for output in planned.outputs], len(planned.blocks))
            Slot.objects.bulk_create(
                Slot(**owner, unit=unit, position=position, order=order, block=block)
                for order, block in zip(orders, planned.blocks, strict=True)
            )
            sent += 1
    return sent
