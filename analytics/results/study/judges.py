"""A dossier's judges and metrics, whether run here or imported, as tables for one criterion at a time."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, combinations
from typing import Any

from analytics.results.calibration.machines import About, Machines
from analytics.results.study.answers import IMPORTED, LIVE, Source, parts_of
from analytics.results.table import RatingTable, in_batches, rating_table
from analytics.results.types.calibration import JudgeSetup, OutsideJudge
from juryroom.core.messages import Message, listed
from studies.formats.dossier import Dossier, Row
from studies.formats.failures import FAILED
from studies.judges.doubts import is_traceable
from studies.judges.tuning import is_for_tuning
from studies.protocol.forms.base import WHOLE, Criterion, Materials
from studies.protocol.forms.labels import answers_in
from studies.protocol.judge_settings import TUNED_ON, Metric, ModelJudge, settings_in

LABEL_FIELDS = ("criterion", "case", "rater", "group", "left", "answer", "left_length")
VOTE_FIELDS = (*LABEL_FIELDS, "right", "right_length")
Rows = Iterator[tuple[Any, ...]]


class StudyJudges:
    """Their labels are held against people's live judgments and against their imported ratings alike."""

    def __init__(self, dossier: Dossier) -> None:
        self.dossier, self.imported = dossier, Source(dossier, IMPORTED)
        self.rows = {row["judge"]: row for row in dossier.rows("judges")} if dossier.study["opened_at"] else {}
        self.settings = {name: settings_in(row["settings"]) for name, row in self.rows.items()}
        self.tunings = [use for use in dossier.study["uses"] if use["purpose"] == "judge_tuning"]
        self._tables: dict[str, list[RatingTable]] = {}

    def on(self, criterion: Criterion, people: Source) -> Machines:
        protocol = self.dossier.protocol
        names = {name for name, settings in self.settings.items() if criterion in settings.asked(protocol)}
        if criterion.key not in self._tables:
            self._tables[criterion.key] = list(self._tables_on(criterion, names))
        tables, about = self._tables[criterion.key], {name: self._about(name) for name in names}
        if not (tables or about):
            return Machines()
        for name in {name or table.groups[0] for table in tables for name in table.raters} - names:
            about[name] = About(facts=OutsideJudge(imported=True), tuned_on=TUNED_ON[bool(self.tunings)])
        referred, doubts, live = None, dict[str, list[list[str]]](), people.name == LIVE
        if live and self.dossier.study["units_referred"] and is_traceable(criterion, protocol, self.dossier.plan):
            referred = people.referred(criterion, self.dossier.wordings(criterion.key)[-1])
            for row in self.dossier.rows("doubts"):
                doubts.setdefault(row["case"], []).append(row["systems"])
        is_open = any(use["own"] for use in self.tunings)
        needed = is_open or any(judge.tuned_on == "tuning_cases" for judge in about.values())
        mix = protocol.calibration.mix.get(criterion.key, {})
        return Machines(tables, about, referred, doubts, self._tuning_cases if needed else (), is_open, mix, live)

    @cached_property
    def _tuning_cases(self) -> set[str]:
        """A case of imported ratings that has no prompt here goes by its name."""
        sides = {row["case"]: is_for_tuning(row["prompt"]) for row in self.dossier.rows("cases")}
        others = {row["case"] for row in self.dossier.rows("ratings")} - sides.keys()
        return {case for case, tuning in sides.items() if tuning} | set(filter(is_for_tuning, others))

    def _about(self, name: str) -> About:
        row, settings = self.rows[name], self.settings[name]
        model = settings.model if isinstance(settings, ModelJudge) else ""
        earlier = [use for use in self.dossier.study["uses"] if use["created_at"] < row["created_at"]]
        trained = any(
            use["purpose"] == "training" and use["artifact"].casefold() in (name, model.casefold()) for use in earlier
        )
        seen = 2 if trained else any(use["purpose"] == "judge_tuning" for use in earlier)
        voided = None
        if row["served_models"][1:]:
            voided = Message(
                "The model changed: the endpoint has answered as {served_models}. Start it afresh.",
                served_models=listed(row["served_models"][:4]),
            )
        elif row["prompts"] > 1:
            voided = Message("Its prompt changed with an upgrade of Juryroom. Start it afresh.")
        elif not row["prompts"] and model and (row["reworded"] or row["version"] > 1):
            voided = (
                Message("The rubric was reworded, and it has not run since.")
                if row["reworded"]
                else Message("It was changed, and it has not run since.")
            )
        return About(
            settings.kind,
            JudgeSetup.model_validate({"reach": None} | row, extra="ignore"),
            getattr(settings, "own_systems", None),
            model,
            TUNED_ON[max(seen, TUNED_ON.index(row["tuned_on"]))],
            voided,
            row["uses_referrals"],
        )

    def _tables_on(self, criterion: Criterion, names: set[str]) -> Iterator[RatingTable]:
        votes: list[tuple[Any, ...]] = []
        labels: list[tuple[Any, ...]] = []
        own = (row for row in self.dossier.rows("judge_labels") if row["judge"] in names) if names else ()
        for row in chain(self._run_here(criterion, own), self._brought(criterion)):
            (votes if len(row) == len(VOTE_FIELDS) else labels).append(row)
        for fields, rows in ((VOTE_FIELDS, votes), (LABEL_FIELDS, labels)):
            if rows:
                yield rating_table(in_batches(fields, rows))

    def _run_here(self, criterion: Criterion, rows: Iterable[Row]) -> Rows:
        for row in rows:
            settings, systems, lengths = self.settings[row["judge"]], row["systems"], row["lengths"]
            who, label = (row["case"], row["judge"], settings.kind), row["labels"].get(criterion.key)
            if isinstance(settings, Metric):
                yield WHOLE, *who, systems[0], _turned(row["score"], settings, criterion), lengths[0]
            elif criterion.compares:
                failures = ((a, b, FAILED) for a, b in combinations(range(len(systems)), 2))
                for a, b, winner in failures if label is None else criterion.votes(label, systems):
                    yield WHOLE, *who, systems[a], winner, lengths[a], systems[b], lengths[b]
            else:
                answers = dict.fromkeys(systems, FAILED) if label is None else answers_in(criterion, label, systems)
                for system, length in zip(systems, lengths, strict=True):
                    for part, answer in parts_of(criterion, answers[system], self._checklist(row["case"])):
                        yield part, *who, system, answer, length

    def _brought(self, criterion: Criterion) -> Rows:
        for row in self.imported.imported(criterion, human=False):
            name = row["rater"] or row["kind"]
            who = (row["case"], f"{name} (imported)" if name in self.rows else name, row["kind"])
            if row["winner"]:
                yield WHOLE, *who, row["left"], row["winner"], row["left_length"], row["right"], row["right_length"]
            else:
                for part, answer in parts_of(criterion, row["label"], self._checklist(row["case"])):
                    yield part, *who, row["system"], answer, None

    def _checklist(self, case: str) -> Materials:
        return self.imported.checklists.get(case, {})


def _turned(score: float | None, metric: Metric, criterion: Criterion) -> str | float:
    """Turns a metric's score so that it rises and falls with the criterion's own answers."""
    if score is None:
        return FAILED
    is_with = (metric.best == "highest") == (criterion.direction > 0)
    return round(score if is_with else -score if metric.metric == "length" else 1 - score, 12) + 0.0
