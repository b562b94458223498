"""What people would have said of every unit, from their sample and a judge's labels on the rest."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from analytics.results.calibration.machines import About
from analytics.results.calibration.panel import Judge, Panel, Rows
from analytics.results.calibration.targets import Target, targets_of
from analytics.results.criterion.options import Options
from analytics.results.types.base import Estimate
from analytics.results.types.calibration import Combined, CombinedEstimate
from analytics.stats.arrays import Codes, Floats, Mask, ratio, renumber, sum_by
from analytics.stats.powered import FEWEST_CASES, powered_mean

MOST_ESTIMATES = 45
PEOPLE_ALONE, COMBINED = "People's sample alone", "Prediction-powered estimate of what people would have said"


def describe_combined(
    panel: Panel, judge: Judge, about: About, usable: Mask, options: Options, focus: tuple[str, str] | None
) -> Combined | None:
    """Returns the prediction-powered estimates, or None unless the judge shares people's units and goes beyond them.

    The `usable` units are those that did not tune it.
    """
    sampled, usable = panel.judged > 0, usable & judge.answered
    if not ((usable & sampled).any() and (usable & ~sampled).any()):
        return None
    design = design_for(panel, judge, about)
    estimates = []
    for target, label, numbers, guesses in _quantities(panel, judge, focus):
        units = np.flatnonzero(target.units & (design.weight > 0))
        limits = panel.limits if label is None else (0, 1)
        usable_guesses = target.turned(np.where(usable, guesses, np.nan)[units], units, 0)
        means = design.means(target, units, numbers, usable_guesses, limits, by_rater=not options.fixed_panel)
        if means is None:
            continue
        for_these_raters = design.means(target, units, numbers, usable_guesses, limits, by_rater=False) or means
        population = target.population(panel, units, design.weight)
        scores = (judge.score if label is None else guesses)[units]
        known = ~np.isnan(scores)
        alone = population.mean(target.turned(np.nan_to_num(scores), units, 0.5), population.shares(known))[0]
        estimate = CombinedEstimate(
            measure=target.measure,
            systems=target.systems,
            label=label,
            **vars(means),
            for_these_raters=for_these_raters.combined,
            judge_alone=alone if set(population.side[known]) == set(population.side) else None,
            units=len(units),
        )
        estimates.append(estimate)
    referred_used = len(design.rows.unit) - len(panel.people.unit)
    return Combined(estimates=estimates[:MOST_ESTIMATES], referred_used=referred_used) if estimates else None


def design_for(panel: Panel, judge: Judge, about: About) -> "Design":
    """Where cases keep arriving, people's sample and the judge's doubts are worked through day by day."""
    everything, arrivals = judge.asked | (panel.judged > 0), panel.known.arrivals
    stratum, weight, rounds = panel.stratum, panel.weights(everything), np.zeros_like(panel.stratum)
    if arrivals:
        place = arrivals.places(panel.cases)[panel.case]
        rounds = renumber(arrivals.stratum[place])
        stratum, weight = renumber(stratum, rounds), weight * np.nan_to_num(1 / arrivals.chance[place])
    return Design(panel, everything, stratum, weight, rounds if about.uses_referrals else None)


@dataclass(frozen=True)
class _Means:
    people: Estimate
    combined: Estimate
    worth: int | None
    too_few_cases: bool


class Design:
    """Each unit's weight among `everything`, and its chance of having people's answers."""

    def __init__(self, panel: Panel, everything: Mask, stratum: Codes, weight: Floats, rounds: Codes | None) -> None:
        """Within a `stratum`, people's units are a random sample, and within one of `rounds`, so are the doubts that
        they have got to. With no `rounds`, the referred answers are not used.
        """
        sampled = (panel.judged > 0) & everything
        self.in_sample = np.nan_to_num(ratio(np.bincount(stratum, sampled), np.bincount(stratum, everything)))[stratum]
        self.panel, self.weight = panel, weight * (self.in_sample > 0)
        self.rows, self.chance, self.sent = panel.people, self.in_sample, None
        if rounds is not None and len(panel.referred.unit):
            self.sent, beyond = panel.doubted, panel.doubted & everything & ~sampled
            extra = panel.referred.where(beyond[panel.referred.unit])
            self.rows = Rows(**{name: np.r_[column, getattr(extra, name)] for name, column in vars(self.rows).items()})
            answered = np.bincount(extra.unit, minlength=panel.units) > 0
            done = (np.bincount(rounds, answered) / np.maximum(np.bincount(rounds, beyond), 1))[rounds]
            self.chance = self.in_sample + (1 - self.in_sample) * done * self.sent

    def means(
        self,
        target: Target,
        units: Codes,
        numbers: Floats,
        guesses: Floats,
        limits: tuple[float, float],
        *,
        by_rater: bool,
    ) -> _Means | None:
        """Estimates a target from people alone, and with the judge's guesses. None means too few answers."""
        population = target.population(self.panel, units, self.weight)
        alone, together = (
            target.peoples_mean(population, units, replace(rows, number=numbers[rows.label]), chance, by_rater=by_rater)
            for rows, chance in ((self.panel.people, self.in_sample), (self.rows, self.chance))
        )
        if not (alone and together):
            return None
        is_rate = target.measure != "difference" and set(numbers.tolist()) == {0, 1} and limits == (0, 1)
        limits, sent = target.limits(limits), None if self.sent is None else self.sent[units]
        [plain] = alone.alone(limits, is_rate=is_rate).estimates(PEOPLE_ALONE)
        [combined] = powered_mean(together, guesses, limits, is_rate=is_rate, sent=sent).estimates(COMBINED)
        widths = [mean.high - mean.low for mean in (plain, combined) if mean.low is not None and mean.high is not None]
        answers = len(together.sample.unit)
        return _Means(
            people=Estimate.of(plain),
            combined=Estimate.of(combined, n=answers),
            worth=max(0, round(plain.n * (widths[0] / widths[1]) ** 2) - answers) if len(widths) == 2 else None,
            too_few_cases=bool(together.clusters.overall[0] < FEWEST_CASES),
        )


def _quantities(
    panel: Panel, judge: Judge, focus: tuple[str, str] | None
) -> Iterator[tuple[Target, str | None, Floats, Floats]]:
    """Yields each target with what each label counts for, and the judge's guess for each unit.

    Where labels have no order, a target comes once for each label, whose share is then estimated.
    """
    for target in targets_of(panel, focus):
        if panel.values is not None:
            yield target, None, panel.values, judge.signal
        elif judge.labels and target.measure == "mean" and panel.categories <= MOST_ESTIMATES:
            labels = judge.labels
            for code, label in enumerate(panel.scale.labels):
                share = sum_by(labels.unit, labels.weight * (labels.answer == code), panel.units)
                yield target, label, np.eye(panel.categories)[code], np.where(judge.answered, share, np.nan)
