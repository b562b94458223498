"""One criterion's judges and metrics, as they stand in the results. Nothing here changes what people found."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from analytics.results.calibration import agreement, systems, watching
from analytics.results.calibration.biases import describe_biases
from analytics.results.calibration.combined import describe_combined
from analytics.results.calibration.errors import describe_errors
from analytics.results.calibration.machines import About, Machines
from analytics.results.calibration.mix import describe_mix
from analytics.results.calibration.panel import MOST_JUDGES, Panel, Source
from analytics.results.calibration.shared_scale import NO_ANSWER, WITHHELD
from analytics.results.calibration.verdict import CALIBRATED, NOT_CALIBRATED, verdict_on
from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.criterion.choices import YES_NO, Cases, Choices
from analytics.results.criterion.describe import answers_of
from analytics.results.table import RatingTable
from analytics.stats import confidence
from analytics.stats.codes import summed
from analytics.stats.estimate import Floats, Mask, undefined
from analytics.stats.labels import MOST_CATEGORIES
from analytics.stats.paired import kappa_change
from juryroom.core.wording import listed, say
from studies.design.sampling import NO_VALUE

MOST_COMPARED = 10
TUNED_ON_ALL = say("These labels were used to tune it, so they cannot also certify it.")


def with_judges(
    described: tuple[dict[str, Any], list[Caveat]],
    people: RatingTable,
    machines: Machines,
    choices: Choices,
    items: RatingTable | None = None,
) -> tuple[dict[str, Any], list[Caveat]]:
    """`people` are the raw answers, and `items` those to a checklist's items."""
    results, caveats = described
    if not (machines.about or any(len(table.case) for table in machines.tables)):
        return results | {"judges": [], "between_judges": [], "mix": None}, caveats

    def panel(table: RatingTable, choices: Choices, *, of_items: bool) -> Panel:
        answers, referred = answers_of(table, choices)[0], None if of_items else machines.referred
        own = replace(
            machines,
            tables=[one.where(one.is_named("criterion") == of_items) for one in machines.tables],
            about={} if of_items else machines.about,
            referred=referred and answers_of(referred, replace(choices, cases=Cases()))[0].table,
        )
        rows = answers.table if of_items else replace(answers.table, criteria=[""] * len(answers.table.criteria))
        return Panel(rows, answers.scale, own, choices.cases)

    fine = panel(items, replace(choices, known_scale=YES_NO), of_items=True) if items else None
    whole = panel(people, choices, of_items=False)
    names = [entry["system"] for entry in results.get("ranking") or results.get("systems", [])]
    focus = choices.pair or ((names[0], names[1]) if names[1:] else None)  # TRANSITION: `comparison.focus_of`.
    found, own = Calibration(whole, fine, machines, choices, focus).described()
    return results | found, [*caveats, *own]


@dataclass(frozen=True)
class Calibration:
    whole: Panel
    items: Panel | None  # A checklist's, on which its kappas are.
    machines: Machines
    choices: Choices
    focus: tuple[str, str] | None

    def described(self) -> tuple[dict[str, Any], list[Caveat]]:
        judges = [self._judge(source) for source in self.whole.sources]
        between = [self._between(*pair) for pair in combinations(self.whole.sources[:MOST_COMPARED], 2)]
        mix = describe_mix(self.whole, self.machines.mix, self.choices, self.focus) if self.machines.mix else None
        return {"judges": judges, "between_judges": between, "mix": mix}, list(self._caveats(judges))

    @cached_property
    def _standings(self) -> dict[Any, Floats]:
        """People's are under None."""
        return {
            source and (source.name, source.kind): systems.standing_of(self.whole, source, self.choices.direction)
            for source in (None, *self.whole.sources)
        }

    @property
    def _weights(self) -> str:
        return self.choices.kappa_weights if (self.items or self.whole).values is not None else "none"

    def _about(self, source: Source) -> About:
        return self.machines.about.get(source.name, About())

    def _finest(self, source: Source) -> tuple[Panel, Source]:
        own = [one for one in (self.items.sources if self.items else []) if one.name == source.name]
        return (self.items, own[0]) if self.items and own else (self.whole, source)

    def _certifying(self, panel: Panel, source: Source) -> Mask:
        if self._about(source).tuned_on == "tuning_cases":
            return ~panel.in_cases(self.machines.tuning_cases)
        return np.ones(panel.units, dtype=bool)

    def _judge(self, source: Source) -> dict[str, Any]:
        whole, about, (panel, fine) = self.whole, self._about(source), self._finest(source)
        units, standing = self._certifying(panel, fine), self._standings[source.name, source.kind]
        usable = self._certifying(whole, source) & (about.tuned_on != "all")
        with confidence.spending(self.choices.spent):
            combined = describe_combined(whole, source, about, usable, self.choices, self.focus)
        to_read = panel.in_cases(self.machines.tuning_cases)
        return {
            "judge": source.name,
            "kind": source.kind,
            "about": dict(about.facts),
            "bar": self.choices.min_kappa,
            "decided_by": agreement.KAPPAS[self._weights],
            "tuned_on": about.tuned_on,
            "voided": self._voided(source) or None,
            **self._against_people(source, np.ones(len(whole.cases), dtype=bool)),
            "against_majority": agreement.with_majority(panel, fine, units),
            **describe_errors(panel, fine, units, self._weights),
            **describe_biases(whole, source, about, self.choices.direction),
            "ranking": systems.order_of(whole, standing),
            "ranking_agreement": systems.ranking_agreement(standing, self._standings[None]),
            "slices": list(self._slices(source)),
            "combined": combined,
            "drift": watching.drift_of(panel, fine) if self.machines.live else None,
            "disagreements": watching.disagreements_of(panel, fine, to_read) if self.machines.tuning_is_open else None,
        }

    def _voided(self, source: Source) -> str:
        about = self._about(source)
        return about.voided or (TUNED_ON_ALL if about.tuned_on == "all" else "")

    def _against_people(self, source: Source, cases: Mask) -> dict[str, Any]:
        """On these of the whole panel's cases."""
        whole, (panel, fine) = self.whole, self._finest(source)
        own = cases[whole.case]
        within = own if panel is whole else panel.in_cases({whole.cases[at] for at in np.flatnonzero(cases)})
        units = within & self._certifying(panel, fine) & fine.answered
        found = agreement.with_people(panel, fine, units)
        shared = own & self._certifying(whole, source) & source.answered & (whole.judged > 0)
        rows = source.rows.where(own[source.rows.unit])
        split = np.zeros(0) if source.labels is None else source.labels.unit[source.labels.weight < 1]
        withheld = summed(rows.unit[rows.label == WITHHELD], None, whole.units) > 0
        counts = {
            "answers": len(rows.unit),
            "failures": int((rows.label == NO_ANSWER).sum()),
            "units": int((own & source.asked).sum()),
            "labelled": int((own & source.answered).sum()),
            "abstained": int((own & withheld & ~source.answered).sum()),
            "split": int(own[np.unique(split).astype(np.int64)].sum()),
            "shared_units": int(shared.sum()),
            "independent_cases": len(np.unique(whole.cluster[shared])),
            "human_judgments": int(whole.judged[shared].sum()),
        }
        kappa = found[agreement.KAPPAS[self._weights]]
        return {
            **verdict_on(kappa, self.choices.min_kappa, counts, self._voided(source)),
            "counts": counts,
            **found,
            "ceiling": agreement.among_people(panel, units),
            "confusion": agreement.confusion_of(panel, fine, units),
        }

    def _slices(self, source: Source) -> Iterator[dict[str, Any]]:
        panel = self.whole
        for field, value_of in self.choices.cases.slices.items():
            values = np.array([value_of.get(case, NO_VALUE) for case in panel.cases], dtype=object)
            present = sorted(set(values[panel.case[source.asked & (panel.judged > 0)]]))
            # By Bonferroni's correction, or among many slices one would stand out by chance.
            with confidence.at_level(1 - confidence.alpha() / max(len(present), 1)):
                found = [self._against_people(source, values == value) for value in present]
            yield from ({"field": field, "value": value, **one} for value, one in zip(present, found, strict=True))

    def _between(self, a: Source, b: Source) -> dict[str, Any]:
        (panel, first), (other, second) = self._finest(a), self._finest(b)
        if panel is not other:
            panel, first, second = self.whole, a, b
        name = "The second's kappa with people less the first's, on the units that both labelled"
        change = undefined(agreement.GIVES_SCORES, 0, name)
        if first.labels and second.labels and panel.categories <= MOST_CATEGORIES:
            units = first.answered & second.answered & self._certifying(panel, a) & self._certifying(panel, b)
            before, after = (panel.labels_paired(said, panel.said, units) for said in (first.labels, second.labels))
            change = kappa_change(before, after, agreement.distance_of(panel, self._weights), name)
        standings = (self._standings[one.name, one.kind] for one in (a, b))
        return {
            "judges": [a.name, b.name],
            **agreement.between(panel, first, second),
            "ranking_agreement": systems.ranking_agreement(*standings),
            "kappa_change": change.as_json(),
        }

    def _caveats(self, judges: list[dict[str, Any]]) -> Iterator[Caveat]:
        if sum(len(np.unique(table.rater)) for table in self.machines.tables) > len(judges):
            yield caveat(
                "judges_cut",
                say(
                    "Only the {most_judges} judges and metrics with the most labels are listed.",
                    most_judges=MOST_JUDGES,
                ),
            )
        if not self.machines.live and any(one["combined"] for one in judges):
            yield caveat(
                "sample_assumed",
                say(
                    "The estimates that combine people with a judge hold if people's units were drawn at random from "
                    "the judge's."
                ),
            )
        for one in judges:
            failing = [
                say("{field} is {value}", field=row["field"], value=row["value"])
                for row in one["slices"]
                if row["verdict"] == NOT_CALIBRATED
            ]
            if one["verdict"] == CALIBRATED and failing:
                message = say(
                    "{judge} is calibrated overall, but not where {failing}.",
                    judge=one["judge"],
                    failing=listed(failing[:5], "or"),
                )
                yield caveat("judge_slice", message)
            if one["drift"] and one["drift"]["alarm"]:
                yield caveat(
                    "judge_drift",
                    say(
                        "{judge} and people have drifted apart. {fall}",
                        judge=one["judge"],
                        fall=fall_in_words(one["drift"]),
                    ),
                )


def fall_in_words(drift: dict[str, Any]) -> str:
    fall = {name: drift[name] for name in ("before", "units_before", "after", "units_after")}
    if drift["in_the_order_of"] == "people":
        return say(
            "They agreed {before:.0%} of the time in people's first {units_before:,} checks, and {after:.0%} in the "
            "{units_after:,} since.",
            **fall,
        )
    return say(
        "They agreed {before:.0%} of the time in its first {units_before:,} checks, and {after:.0%} in the "
        "{units_after:,} since.",
        **fall,
    )
