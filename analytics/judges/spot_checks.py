"""Alerts that a judge and people have drifted apart: within a study, or since one in which it was calibrated."""

from collections.abc import Collection, Iterator

from analytics.monitoring import charts
from analytics.monitoring.flags import FEWEST_FURTHER, Flag, Tally
from analytics.results.calibration.watching import fall_in_words
from analytics.results.types.calibration import JudgeResults
from analytics.results.types.document import RatingResults
from juryroom.core.fingerprint import fingerprint
from juryroom.core.messages import declare
from studies.judges.roster import judges_of
from studies.models import Judge, Study

SINCE = declare("chart.since", "Since")
BEFORE = declare("chart.before", "Before")
JUDGE_DRIFT = declare("alert.judge_drift", "On “{criterion}”, {judge} and people have drifted apart. {fall}")
AGREEMENT = declare("chart.agreement_with_people", "Agreement with people")
NO_LONGER_CALIBRATED = declare(
    "alert.no_longer_calibrated", "On “{criterion}”, {judge} was calibrated in “{study}”, and is not here. {why}"
)
HERE = declare("chart.here", "Here")
BAR = declare("chart.bar", "The bar")
KAPPA = declare("chart.kappa", "Kappa with people")


def record_verdicts(study: Study, documents: Collection[RatingResults]) -> None:
    """Notes on each judge the criteria on which its present version is calibrated."""
    entries = [entry for results in documents for entry in _judges_by_criterion(results)]
    for judge in judges_of(study):
        calibrated_on = [
            [entry.setup.fingerprint, key]
            for key, entry in entries
            if entry.setup
            and (entry.judge, entry.setup.version, entry.verdict) == (judge.name, judge.version, "calibrated")
        ]
        if calibrated_on != judge.calibrated_on:
            Judge.objects.filter(pk=judge.pk).update(calibrated_on=calibrated_on)


def drift_flags(study: Study, results: RatingResults) -> Iterator[Flag]:
    for key, entry in _judges_by_criterion(results):
        name, drift, setup = entry.judge, entry.drift, entry.setup
        subject = fingerprint([name, setup and setup.version, key])[:32]
        question = study.protocol.by_key[key].question if key in study.protocol.by_key else key
        if drift and drift.alarm:
            rows = (
                (SINCE, drift.after, f"{drift.after:.0%}"),
                (BEFORE, drift.before, f"{drift.before:.0%}"),
            )
            message = JUDGE_DRIFT.format(criterion=question, judge=name, fall=fall_in_words(drift))
            misses = (1 - drift.before) * drift.units_before + (1 - drift.after) * drift.units_after
            checks, halfway = drift.units_before + drift.units_after, (drift.before + drift.after) / 2
            tally = Tally(misses, checks, FEWEST_FURTHER, 1 - halfway)
            yield Flag("judge_drift", subject, message, charts.bars(AGREEMENT, *rows), tally)
        elif entry.verdict == "not_calibrated" and setup and (earlier := _calibrated_in(study, setup.fingerprint, key)):
            kappa, bar = entry.deciding_kappa.value or 0, entry.bar
            message = NO_LONGER_CALIBRATED.format(criterion=question, judge=name, study=earlier, why=entry.why)
            rows_now = (HERE, max(kappa, 0), f"{kappa:.2f}"), (BAR, bar, f"{bar:g}")
            tally = Tally.until_doubled(entry.deciding_kappa.n, FEWEST_FURTHER)
            yield Flag("judge_drift", subject, message, charts.bars(KAPPA, *rows_now), tally)


def _judges_by_criterion(results: RatingResults) -> list[tuple[str, JudgeResults]]:
    return [(key, judge) for key, criterion in results.compared.items() for judge in criterion.judges]


def _calibrated_in(study: Study, setup_fingerprint: str, key: str) -> Study | None:
    """Returns the latest earlier study with this rubric in which the same judge was calibrated on this criterion."""
    if not study.opened_at:
        return None
    earlier = Judge.objects.filter(study__opened_at__lt=study.opened_at, study__rubric_hash=study.rubric_hash)
    calibrated = (judge for judge in earlier.order_by("-created_at") if [setup_fingerprint, key] in judge.calibrated_on)
    return next((judge.study for judge in calibrated), None)
