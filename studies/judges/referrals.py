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
    """Only where the estimate can tell each answer's chance of being asked for. So only one version of one judge."""
    study = judge.study
    others = Referral.objects.filter(study=study).exclude(judge=judge, rubric_hash=judge.rubric_hash)
    primary = study.protocol.by_key[study.protocol.primary]
    return bool(
        study.is_running
        and study.protocol.design.sample
        and is_traceable(primary, study.protocol, study.plan)
        and not (study.plan.looks or others.exists())
    )


def refer(judge: Judge, units: Iterable[PlannedUnit], most: int, *, actor: str) -> int:
    """Until the judge has referred `most` in all, so it is safe to run twice. Returns how many that is."""
    rng = random.Random()
    places = Counterbalance(rng)
    with change_study(judge.study, "judge.refer", actor=actor, judge=judge.name) as study:
        judge.study = study
        owner = {"organization_id": study.organization_id, "study": study}
        referrals, blocks = Referral.objects.filter(study=study), {block.block for block in study.plan.blocks}
        known = {tuple(outputs) for outputs in referrals.values_list("unit__outputs", flat=True)}
        sent = referrals.filter(judge=judge).count()
        for one in units if may_refer(judge) else ():
            outputs = [str(output.id) for output in one.outputs]
            if sent >= most:
                break
            if tuple(outputs) in known or not blocks.issuperset(one.blocks):
                continue
            unit = Unit.objects.create(**owner, case_id=one.case.id, outputs=outputs)
            Referral.objects.create(**owner, unit=unit, judge=judge, rubric_hash=judge.rubric_hash)
            position = AFTER_THE_SAMPLE + rng.getrandbits(61)
            orders = places.orders([output.system for output in one.outputs], len(one.blocks))
            Slot.objects.bulk_create(
                Slot(**owner, unit=unit, position=position, order=order, block=block)
                for order, block in zip(orders, one.blocks, strict=True)
            )
            sent += 1
    return sent
