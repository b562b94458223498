"""The queryset of the judgments that count, against its twin for dossiers and bundles."""

import io
import uuid
from dataclasses import dataclass
from itertools import product

import pytest
from django.utils import timezone

from raters.models import Sanction
from studies.exchange.dossier import dossier_of
from studies.formats.bundle import read_bundle, write_bundle
from studies.models import Displacement, Exclusion, Judgment, Referral, Reinstatement, Study, Task, Unit


@dataclass(frozen=True)
class History:
    purpose: str
    surplus: str
    exclusions: tuple[str, ...]
    unit: str
    is_reworded: bool

    def counts(self, *, with_referred):
        stands = self.surplus in ("never", "stored, reinstated") and "standing" not in self.exclusions
        return self.purpose == "work" and stands and (with_referred or self.unit != "referred")


HISTORIES = [
    History(*history)
    for history in product(
        ("work", "repeat", "review"),
        ("never", "stored", "displaced", "stored, reinstated", "stored, reinstated, displaced"),
        ((), ("standing",), ("lifted",), ("lifted", "standing")),
        ("sampled", "referred", "withdrawn"),
        (False, True),
    )
]


@pytest.fixture
def study(team, rows):
    """Has one judgment for each history, whose seconds are that history's place in the list."""
    served = team.open_study(cases=3)
    served.rater().answer()
    study = Study.objects.get()
    first, owner, now = study.judgments.get(), {"organization_id": team.id}, timezone.now()
    entry = owner | {"study": study, "author": "test"}
    units = dict(zip(("sampled", "referred", "withdrawn"), study.units.order_by("pk"), strict=True))
    Unit.objects.filter(pk=units["withdrawn"].pk).update(withdrawn=True)
    judge = study.judges.create(**owner, name="length", version=1, document={"name": "length", "metric": "length"})
    Referral.objects.create(**owner, study=study, unit=units["referred"], judge=judge)
    sanctions = {
        name: Sanction.objects.create(**owner, rater=first.rater, study_id=study.pk, reason="", lifted_at=lifted_at)
        for name, lifted_at in (("standing", None), ("lifted", now))
    }
    for number, history in enumerate(HISTORIES):
        judgment, task = Judgment.objects.get(pk=first.pk), Task.objects.get(pk=first.task_id)
        task.pk = uuid.uuid4()
        Task.objects.bulk_create([task])
        judgment.pk, judgment.task, judgment.slot, judgment.seconds = None, task, None, number
        judgment.purpose, judgment.unit = history.purpose, units[history.unit]
        judgment.surplus = "stored" in history.surplus
        if history.is_reworded:
            judgment.rubric_hash = "an earlier wording"
        Judgment.objects.bulk_create([judgment])
        if "reinstated" in history.surplus:
            Reinstatement.objects.create(**entry, judgment=judgment)
        if "displaced" in history.surplus:
            Displacement.objects.create(**entry, judgment=judgment)
        for name in history.exclusions:
            Exclusion.objects.create(
                **entry, judgment=judgment, sanction=sanctions[name], declared=False, replaced=False
            )
    return study


def test_the_queryset_a_dossier_and_a_bundle_count_the_same_judgments(study):
    dossier, file = dossier_of(study), io.BytesIO()
    write_bundle(dossier, file)
    bundle, _ = read_bundle(file)
    for with_referred in (False, True):
        expected = [number for number, history in enumerate(HISTORIES) if history.counts(with_referred=with_referred)]
        made_up = study.judgments.filter(slot=None).order_by("pk")
        assert list(made_up.counted(with_referred=with_referred).values_list("seconds", flat=True)) == expected
        for judgments in (dossier.judgments, bundle.judgments):
            assert judgments.seconds[1:][judgments.counted(with_referred=with_referred)[1:]].tolist() == expected
    assert dossier.judgments.patterns == bundle.judgments.patterns
    for column in ("pattern", "case", "rater", "unit", "batch", "lengths"):
        assert getattr(dossier.judgments, column).tolist() == getattr(bundle.judgments, column).tolist()
