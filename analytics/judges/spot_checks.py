"""Alerts that a judge and people have drifted apart: within a study, or since one in which it was calibrated."""

from collections.abc import Iterator, Mapping
from typing import Any

from analytics.monitoring import charts
from analytics.monitoring.flags import FEWEST_FURTHER, Flag, Tally
from analytics.results.calibration.describe import fall_in_words
from analytics.results.calibration.verdict import CALIBRATED, NOT_CALIBRATED
from juryroom.core.fingerprint import fingerprint
from juryroom.core.wording import say
from studies.judges.roster import judges_of
from studies.models import Judge, Study


def record_verdicts(study: Study, documents: Mapping[str, Any]) -> None:
    found = [one for document in documents.values() for one in _entries(document)]
    for judge in judges_of(study):
        own = [
            [entry["about"]["fingerprint"], key]
            for key, entry in found
            if (entry["judge"], entry["about"].get("version"), entry["verdict"])
            == (judge.name, judge.version, CALIBRATED)
        ]
        if own != judge.calibrated_on:
            Judge.objects.filter(pk=judge.pk).update(calibrated_on=own)


def drift_flags(study: Study, document: Mapping[str, Any]) -> Iterator[Flag]:
    for key, entry in _entries(document):
        name, drift, mark = entry["judge"], entry["drift"], entry["about"].get("fingerprint")
        subject = fingerprint([name, entry["about"].get("version"), key])[:32]
        if drift and drift["alarm"]:
            rows = (
                (label, drift[end], f"{drift[end]:.0%}")
                for label, end in ((say("Since"), "after"), (say("Before"), "before"))
            )
            message = say(
                "On {criterion}, {judge} and people have drifted apart. {fall}",
                criterion=key,
                judge=name,
                fall=fall_in_words(drift),
            )
            misses = sum((1 - drift[end]) * drift[f"units_{end}"] for end in ("before", "after"))
            checks, halfway = drift["units_before"] + drift["units_after"], (drift["before"] + drift["after"]) / 2
            tally = Tally(misses, checks, FEWEST_FURTHER, 1 - halfway)
            yield Flag("judge_drift", subject, message, charts.bars(say("Agreement with people"), *rows), tally)
        elif entry["verdict"] == NOT_CALIBRATED and (earlier := _calibrated_in(study, mark, key)):
            kappa, bar = entry[entry["decided_by"]]["value"], entry["bar"]
            message = say(
                "On {criterion}, {judge} was calibrated in “{study}”, and is not here. {why}",
                criterion=key,
                judge=name,
                study=earlier,
                why=entry["why"],
            )
            rows_now = (say("Here"), max(kappa, 0), f"{kappa:.2f}"), (say("The bar"), bar, f"{bar:g}")
            tally = Tally.until_doubled(entry[entry["decided_by"]]["n"], FEWEST_FURTHER)
            yield Flag("judge_drift", subject, message, charts.bars(say("Kappa with people"), *rows_now), tally)


def _entries(document: Mapping[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    return [(key, entry) for key, results in document["criteria"].items() for entry in results["judges"]]


def _calibrated_in(study: Study, mark: str | None, key: str) -> Study | None:
    if not (mark and study.opened_at):
        return None
    earlier = Judge.objects.filter(study__opened_at__lt=study.opened_at, study__rubric_hash=study.rubric_hash)
    return next((one.study for one in earlier.order_by("-created_at") if [mark, key] in one.calibrated_on), None)
