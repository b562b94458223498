"""What a study requires of its raters."""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from django.db.models import Count, Q, Sum
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from juryroom.core.messages import Message, Text
from raters.models import Credential, Rater
from raters.terms.language_names import language_name
from raters.work import exams
from studies.models import Judgment, Participant, Purpose, Study
from studies.protocol.rater_rules import Recruit

FEWEST_CHECKS = 10


def requirements(recruit: Recruit) -> dict[str, str]:
    """Returns each in words that raters may read, under the name that `_met` gives it too."""
    named = {
        f"language {code}": _("fluent {language}").format(language=language_name(code)) for code in recruit.languages
    }
    named |= {
        f"credential {name}": _("the verified credential “{name}”").format(name=name) for name in recruit.credentials
    }
    named |= {f"study {study_id}": _("a qualification from an earlier study") for study_id in recruit.qualified_in}
    if recruit.min_tasks:
        named["tasks"] = ngettext(
            "{count:,} task done in earlier studies", "{count:,} tasks done in earlier studies", recruit.min_tasks
        ).format(count=recruit.min_tasks)
    if recruit.min_accuracy:
        named["accuracy"] = _("{min_accuracy:.0%} right on {fewest_checks} or more checks in earlier studies").format(
            min_accuracy=recruit.min_accuracy, fewest_checks=FEWEST_CHECKS
        )
    return named


def unmet(study: Study, raters: Sequence[Rater], now: datetime) -> dict[uuid.UUID, list[str]]:
    """Returns what each rater lacks, if anything. A rater with no languages on record is asked with the consent."""
    recruit, met = study.protocol.recruit, defaultdict(set)
    for rater_id, name in _met(study, raters, now):
        met[rater_id].add(name)
    required, lacking = requirements(recruit), {}
    for rater in raters:
        if texts := [text for name, text in required.items() if name not in met[rater.pk]]:
            lacking[rater.pk] = list(dict.fromkeys(texts))
    return lacking


def unknown_studies(recruit: Recruit) -> Iterator[Text]:
    for study_id in recruit.qualified_in:
        earlier = Study.objects.filter(pk=study_id).first()
        if earlier is None or not earlier.plan.exam_gold:
            yield Message(
                "recruit.qualified_in names {study_id}, which is not the id of a study that has opened with an exam.",
                study_id=study_id,
            )


def _met(study: Study, raters: Sequence[Rater], now: datetime) -> Iterator[tuple[uuid.UUID, str]]:
    recruit = study.protocol.recruit
    yield from ((rater.pk, f"language {code}") for rater in raters for code in rater.languages or recruit.languages)
    if recruit.credentials:
        held = Credential.objects.filter(rater__in=raters).values_list("rater", "name")
        yield from ((rater, f"credential {name}") for rater, name in held)
    for earlier in Study.objects.filter(pk__in=recruit.qualified_in):
        passed = exams.qualifications(now).filter(rater__in=raters)
        carried = earlier.participants.filter(qualification__in=passed).values("qualification")
        for rater in passed.filter(Q(study_id=earlier.pk) | Q(pk__in=carried)).values_list("rater", flat=True):
            yield rater, f"study {earlier.pk}"
    if recruit.min_tasks:
        done = Participant.objects.filter(rater__in=raters, exclusion=None).values_list("rater").annotate(Sum("worked"))
        yield from ((rater, "tasks") for rater, tasks in done if tasks >= recruit.min_tasks)
    if recruit.min_accuracy:
        checks = Judgment.objects.filter(rater__in=raters, purpose=Purpose.HIDDEN_GOLD, gold__retirement=None)
        for rater, n, hits in checks.values_list("rater").annotate(n=Count("hit"), hits=Count("pk", Q(hit=True))):
            if n >= FEWEST_CHECKS and hits / n >= recruit.min_accuracy:
                yield rater, "accuracy"
