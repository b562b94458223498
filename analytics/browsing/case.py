"""One case, with all that was said of it. People go by their pseudonyms, also in what they wrote."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from analytics.report import figures
from analytics.results.study.schedule import Schedule
from juryroom.core.messages import Text
from studies.content.turns import Content
from studies.enrollment.names import Scrub, without_names
from studies.exchange import judgment_records
from studies.exchange.dossier import dossier_of
from studies.judges.records import labels_of
from studies.models import Adjudication, Case, Exclusion, Purpose, Rating, Study
from studies.protocol.forms.base import WRITTEN, Criterion, Label
from studies.protocol.forms.labels import STATE_NAMES, answers_in, in_words, order_in_words
from studies.protocol.forms.pairwise import WINNERS
from studies.work.rubrics import as_asked_now
from studies.work.showing import content_of

FLAGS = {
    "late": gettext_lazy("came late"),
    "too_fast": gettext_lazy("too fast"),
    "reported": gettext_lazy("reported the item"),
}
SIDE_OF = {winner: side for side, winner in WINNERS.items()}


@dataclass(frozen=True)
class Answer:
    criterion: str
    lines: list[str]
    reasons: Sequence[str] = ()
    quote: str = ""
    reworded: bool = False  # Its question has been, since.
    written: Sequence[tuple[str, str]] = ()  # For each output, its system and the rater's text.


@dataclass(frozen=True)
class Said:
    who: str
    systems: list[str]  # In the order shown.
    answers: list[Answer]
    standing: str
    tone: str = ""  # A class of the stylesheet.
    notes: Sequence[str] = ()
    by_a_judge: bool = False  # A model's label or a metric's score, run here or imported.

    @property
    def order(self) -> Text:
        return order_in_words(self.systems) or "".join(self.systems)


def outputs_of(study: Study, case: Case, *, sealed: bool) -> list[tuple[str, Content]]:
    """Under seal they have no names, and stand in the order of their ids, which are random."""
    outputs = case.outputs.select_related("system").order_by("pk" if sealed else "system__name")
    if sealed:
        keeps_names = study.protocol.design.self_naming == "keep"
        return [("", one.masked if keeps_names and one.masked else content_of(one, study.protocol)) for one in outputs]
    return [(one.system.name, content_of(one, study.protocol)) for one in outputs]


def said_of(study: Study, key: str, case: Case | None, systems: Collection[str]) -> list[Said]:
    """About units that hold all of these systems. An imported rating may name a case that the study does not hold."""
    scrub = without_names(study)
    found = [*_adjudications(study, case, scrub), *_judgments(study, case, scrub)] if case else []
    found += [*_ratings(study, key), *(_judges(study, case) if case else ())]
    return [one for one in found if set(systems) <= set(one.systems)]


def _lines(criterion: Criterion, label: Label, systems: list[str], case: Case) -> list[str]:
    return list(in_words(criterion, label, systems, case.materials, {name: name for name in systems}))


def _written(criterion: Criterion, label: Label, systems: list[str], scrub: Scrub) -> list[tuple[str, str]]:
    texts, no_text = answers_in(criterion, label, systems), STATE_NAMES | {WRITTEN: _("The text was erased.")}
    return [(system, str(no_text.get(texts[system], "")) or scrub(texts[system])) for system in systems]


def _judgments(study: Study, case: Case, scrub: Scrub) -> Iterator[Said]:
    rows, current = list(judgment_records.record_rows(case.judgments.all())), as_asked_now(study)
    last_unit = Schedule(dossier_of(study)).of_results().last_unit if study.plan.looks else None
    exclusions = Exclusion.objects.filter(judgment__case=case, sanction__lifted_at=None)
    grounds = dict(exclusions.values_list("judgment", "reason"))
    for row, one in zip(rows, judgment_records.records_of(rows, sealed=False), strict=True):
        answers = [
            Answer(
                key,
                [] if criterion.is_written else _lines(criterion, one.labels[key], one.systems, case),
                [scrub(one.rationales[key])] if key in one.rationales else [],
                one.evidence.get(key, {}).get("quote", ""),
                one.rubric_revision not in current[key],
                _written(criterion, one.labels[key], one.systems, scrub) if criterion.is_written else (),
            )
            for key, criterion in study.protocol.by_key.items()
            if key in one.labels
        ]
        standing = _standing(one, answers, overrun=last_unit is not None and row["unit"] > last_unit)
        notes = [str(FLAGS[flag]) for flag in one.flags if flag in FLAGS]
        yield Said(
            one.rater, one.systems, answers, *standing, [*notes, scrub(grounds[one.id])] if one.id in grounds else notes
        )


def _standing(one: judgment_records.JudgmentRecord, answers: list[Answer], *, overrun: bool) -> tuple[str, str]:
    if "excluded" in one.flags:
        return _("excluded from the results"), "bad"
    apart = {
        _("a repeat, not counted"): one.purpose == Purpose.REPEAT,
        _("a senior review, not counted"): one.purpose == Purpose.REVIEW,
        _("surplus, not counted"): "surplus" in one.flags,
        _("referred by a judge, reported apart"): "referred" in one.flags,
        _("after the last look, not counted"): overrun,
        _("under an earlier rubric, reported apart"): all(answer.reworded for answer in answers),
    }
    return next(((why, "warn") for why, holds in apart.items() if holds), (_("counts"), "good"))


def _adjudications(study: Study, case: Case, scrub: Scrub) -> Iterator[Said]:
    """The latest on each unit."""
    current = as_asked_now(study)
    for one in {row.unit_id: row for row in Adjudication.objects.filter(unit__case=case).order_by("pk")}.values():
        answers = [
            Answer(
                key, _lines(criterion, one.labels[key], one.systems, case), reworded=one.rubric_hash not in current[key]
            )
            for key, criterion in study.protocol.by_key.items()
            if key in one.labels
        ]
        notes = [scrub(one.evidence), scrub(one.reason)]
        yield Said(_("The adjudicator"), one.systems, answers, _("replaces the raters’ answers"), "good", notes)


def _ratings(study: Study, key: str) -> Iterator[Said]:
    standings = {"judge": _("a model’s label, imported"), "metric": _("a metric’s score, imported")}
    ballots: dict[tuple[Any, ...], list[Answer]] = defaultdict(list)
    for one in Rating.objects.filter(study=study, case=key).order_by("pk"):
        systems = [one.left, one.right] if one.winner else [one.system] if one.system else []
        if one.winner:
            words = figures.unit_label({"systems": systems}, SIDE_OF.get(one.winner, one.winner), pairwise=True)
        else:
            words = " · ".join(filter(None, (one.item, one.label)))
        ballots[one.pseudonym, one.kind, one.repeat, *systems].append(Answer(one.criterion, [words]))
    for (rater, kind, _repeat, *systems), answers in ballots.items():
        standing = (standings[kind], "") if kind in standings else (_("imported, counts there"), "good")
        yield Said(rater or _("Unnamed"), systems, answers, *standing, by_a_judge=kind in standings)


def _judges(study: Study, case: Case) -> Iterator[Said]:
    """Their present versions, under the rubric as it is worded now."""
    labels = labels_of(study).filter(
        Q(rubric_hash="") | Q(rubric_hash=study.rubric_hash), case=case, judge__retired_at=None
    )
    for one in labels:
        answers = [
            Answer(key, _lines(criterion, one.labels[key], one.systems, case), list(_reasons(one.reasons, key)))
            for key, criterion in study.protocol.by_key.items()
            if key in one.labels
        ]
        if one.score is not None:
            answers.append(Answer("", [f"{one.score:.4g}"]))
        standing = _("a metric’s score") if one.judge.document["kind"] == "metric" else _("a model’s label")
        notes = [_("No usable reply")] if one.failure else []
        yield Said(one.judge.name, one.systems, answers, standing, notes=notes, by_a_judge=True)


def _reasons(reasons: Mapping[str, str], key: str) -> Iterable[str]:
    """A judge that is asked about each output gives a reason for each, under KEY.A, KEY.B and so on."""
    return (reason for name, reason in sorted(reasons.items()) if reason and name.partition(".")[0] == key)
