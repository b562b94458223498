"""What a study requires of its raters."""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property

from django.db.models import Count, Q, Sum
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from juryroom.core.messages import Message, Text
from raters.models import Credential, ExamAttempt, Rater
from raters.terms.language_names import language_name
from raters.work import exams
from studies.models import Judgment, Participant, Purpose, Study
from studies.protocol.rater_rules import Recruit
from studies.work.rubrics import corrections_in_any_study, same_but_for_corrections

FEWEST_CHECKS = 10


def requirements(recruit: Recruit) -> dict[str, str]:
    """Returns each in words that raters may read, under the name that `Records.lacking` gives it too."""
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


class Records:
    """What some raters have done and hold. Each kind of fact is read once, for any number of studies."""

    def __init__(self, raters: Sequence[Rater], now: datetime) -> None:
        self.raters, self.now = raters, now

    def lacking(self, recruit: Recruit, rater: Rater) -> list[str]:
        """Returns the names of the requirements that the rater does not meet.

        A rater with no languages on record is asked with the consent.
        """
        languages, pk = rater.languages or recruit.languages, rater.pk
        names = [f"language {code}" for code in recruit.languages if code not in languages]
        names += [f"credential {name}" for name in recruit.credentials if (pk, name) not in self._credentials]
        names += [f"study {study}" for study in recruit.qualified_in if (pk, study) not in self._qualified_in]
        if recruit.min_tasks and self._tasks.get(pk, 0) < recruit.min_tasks:
            names.append("tasks")
        if recruit.min_accuracy and self._accuracy.get(pk, 0) < recruit.min_accuracy:
            names.append("accuracy")
        return names

    def needs_exam(self, study: Study, rater: Rater, participant: Participant | None) -> bool:
        """Says whether the study's exam stands between the rater and its work."""
        if not study.plan.exam_gold:
            return False
        passes = self._passes[rater.pk]
        if participant and participant.stage != Participant.Stage.WORK:
            return True
        if participant and participant.qualification_id in (None, *(attempt.pk for attempt in passes)):
            return False
        rubrics = same_but_for_corrections(study.rubric_hash, self._corrections) if passes else set()
        return not any(exams.carries_over(attempt, rubrics, study.protocol.exam, self.now) for attempt in passes)

    @cached_property
    def _credentials(self) -> set[tuple[uuid.UUID, str]]:
        return set(Credential.objects.filter(rater__in=self.raters).values_list("rater", "name"))

    @cached_property
    def _passes(self) -> dict[uuid.UUID, list[ExamAttempt]]:
        passes = defaultdict(list)
        for attempt in exams.qualifications(self.now).filter(rater__in=self.raters):
            passes[attempt.rater_id].append(attempt)
        return passes

    @cached_property
    def _corrections(self) -> set[tuple[str, str]]:
        return corrections_in_any_study()

    @cached_property
    def _qualified_in(self) -> set[tuple[uuid.UUID, uuid.UUID]]:
        """A pass counts in the study of its exam, and in those that it was carried over to."""
        passed = exams.qualifications(self.now).filter(rater__in=self.raters)
        carried = Participant.objects.filter(qualification__in=passed).values_list("rater", "study")
        return {*passed.values_list("rater", "study_id"), *carried}

    @cached_property
    def _tasks(self) -> dict[uuid.UUID, int]:
        joined = Participant.objects.filter(rater__in=self.raters, exclusion=None)
        return dict(joined.values_list("rater").annotate(Sum("worked")))

    @cached_property
    def _accuracy(self) -> dict[uuid.UUID, float]:
        checks = Judgment.objects.final().filter(
            rater__in=self.raters, purpose=Purpose.HIDDEN_GOLD, gold__retirement=None
        )
        counts = checks.values_list("rater").annotate(n=Count("hit"), hits=Count("pk", Q(hit=True)))
        return {rater: hits / n for rater, n, hits in counts if n >= FEWEST_CHECKS}


def unmet(study: Study, raters: Sequence[Rater], now: datetime) -> dict[uuid.UUID, list[str]]:
    """Returns what each rater lacks, if anything, in words."""
    recruit, records = study.protocol.recruit, Records(raters, now)
    in_words, lacking = requirements(recruit), {}
    for rater in raters:
        if names := records.lacking(recruit, rater):
            lacking[rater.pk] = list(dict.fromkeys(in_words[name] for name in names))
    return lacking


def qualified_for(study: Study, raters: Sequence[Rater], now: datetime) -> list[Rater]:
    """Returns those who meet the study's requirements, need no exam for it, and are not shut out of it."""
    records = Records(raters, now)
    joined = {participant.rater_id: participant for participant in study.participants.all()}
    return [
        rater
        for rater in raters
        if not rater.erasure_asked_at
        and (rater.languages or not study.protocol.recruit.languages)
        and not records.lacking(study.protocol.recruit, rater)
        and not records.needs_exam(study, rater, participant := joined.get(rater.pk))
        and not (participant and participant.status in ("excluded", "paused"))
    ]


def unknown_studies(recruit: Recruit) -> Iterator[Text]:
    for study_id in recruit.qualified_in:
        earlier = Study.objects.filter(pk=study_id).first()
        if earlier is None or not earlier.plan.exam_gold:
            yield Message(
                "recruit.qualified_in names {study_id}, which is not the id of a study that has opened with an exam.",
                study_id=study_id,
            )
