"""Each rater's entry in a study's results, stored by itself so that pages about raters need read no results."""

from django.utils.translation import gettext as _
from pydantic import SerializationInfo, SerializerFunctionWrapHandler, model_serializer

from analytics.models import RaterSummary
from analytics.results.types.agreement import RaterEstimate
from analytics.results.types.base import Estimate
from analytics.results.types.document import LiveResults
from analytics.results.types.raters import RaterQuality, Timing
from analytics.stats.drift import Drift
from studies.models import Study

COLUMNS = ["quality", "checks", "checks_right", "repeats", "repeats_alike", "judgments", "median_seconds"]


class Quality(RaterQuality):
    """A rater's entry in a study's latest results. It holds no label and no system, so a seal does not hide it."""

    rater: str
    gold_accuracy: Estimate
    exam_accuracy: Estimate
    timing: Timing
    drift: Drift | None
    agreement: RaterEstimate | None  # With the others, on the primary criterion.

    @model_serializer(mode="wrap")
    def _serialize(self, handler: SerializerFunctionWrapHandler, info: SerializationInfo):  # type: ignore[no-untyped-def]  # noqa: ANN202
        """Leaves out the keys that the results leave out, also when it is a part of a history."""
        # It has no return type, which would replace the model's schema.
        return handler(self) if info.exclude_defaults else self.as_json()

    def rates(self) -> list[tuple[str, Estimate]]:
        """Lists the rates that rest on something, with their names."""
        rates = [
            (_("Right in the exam"), self.exam_accuracy),
            (_("Right on hidden gold"), self.gold_accuracy),
            (_("Agrees with themselves"), self.repeat_agreement),
            (_("Agrees with the reviewer"), self.review_agreement),
            (_("Agrees with the others"), self.agreement),
            (_("Picks the first response"), self.first_position_rate),
        ]
        return [(name, rate) for name, rate in rates if rate and rate.n]


def store_rater_summaries(study: Study, results: LiveResults) -> None:
    primary = results.compared.get(study.protocol.primary)
    agreements = {estimate.rater: estimate for estimate in primary.agreement.by_rater} if primary else {}
    raters, rows = dict(study.participants.values_list("rater__pseudonym", "rater")), []
    for entry in results.raters:
        fields = {name: value for name, value in entry if name != "counts"}
        gold, repeats = entry.gold_accuracy, entry.repeat_agreement
        summary = RaterSummary(
            organization_id=study.organization_id,
            study=study,
            rater_id=raters[entry.rater],
            quality=Quality(**fields, agreement=agreements.get(entry.rater)).as_stored(),
            checks=gold.n,
            checks_right=round((gold.value or 0) * gold.n),
            repeats=repeats.n,
            repeats_alike=round((repeats.value or 0) * repeats.n),
            judgments=entry.counts.judgments,
            median_seconds=entry.timing.median_seconds or 0,
        )
        rows.append(summary)
    RaterSummary.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["study", "rater"], update_fields=COLUMNS
    )
