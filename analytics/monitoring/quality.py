"""Flags for an ongoing study whose quality has fallen, or misses its threshold. No Django."""

from collections import Counter
from collections.abc import Iterator

from analytics.monitoring import charts
from analytics.monitoring.flags import Flag, Tally
from analytics.results.study.quality_stream import in_units
from analytics.results.types.criterion import LabelResults
from analytics.results.types.document import LiveResults
from analytics.results.types.trend import QualityDrop
from juryroom.core.fingerprint import fingerprint
from juryroom.core.messages import Message, Text
from studies.protocol.forms.base import Criterion
from studies.protocol.schema import Protocol

KIND = "quality_drop"
# A closed alert on a threshold is raised anew if it is still missed after this many further answers.
REMINDER = 1000


def quality_flags(results: LiveResults, protocol: Protocol) -> Iterator[Flag]:
    for key, reported in results.compared.items():
        if not isinstance(reported, LabelResults):
            continue
        criterion, falls_so_far = protocol.by_key[key], Counter[str]()
        for fall in reported.falls:
            falls_so_far[fall.system] += 1
            # A fall is over once it is found, so its evidence never grows.
            yield _flag(criterion, fall, f"fall-{falls_so_far[fall.system]}", Message("Before"), Tally(0, 0, 1, 1))
        for row in results.thresholds:
            if row.criterion == key and row.shortfall:
                tally = Tally(row.mean.n, row.mean.n, REMINDER, 1)
                yield _flag(criterion, row.shortfall, "threshold", Message("The threshold"), tally)


def _flag(criterion: Criterion, drop: QualityDrop, name: str, expected: Text, tally: Tally) -> Flag:
    values = {Message("Now"): drop.observed, expected: drop.expected}
    rows = [(label, value, in_units(criterion, value)) for label, value in values.items()]
    chart = charts.bars(criterion.question, *rows, most=max(1, *values.values()))
    return Flag(
        KIND, f"{name}-{fingerprint([criterion.key, drop.system])[:12]}", drop.message, chart, tally, drop.cases
    )
