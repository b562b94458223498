"""How each system stands against the protocol's threshold, and what that means for the release gate."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from analytics.results.criterion.agreement import Answers
from analytics.results.criterion.comparison import ONE_RATERS_VIEW
from analytics.results.criterion.describe import read_answers
from analytics.results.criterion.options import Options
from analytics.results.criterion.systems import read_scores, scored_rows
from analytics.results.study.answers import Source
from analytics.results.study.forms import options_for
from analytics.results.study.options import options_of
from analytics.results.study.quality_stream import in_units, streams_of
from analytics.results.types.base import Caveat, Estimate
from analytics.results.types.gate import Gate, GateStatus, GuardrailStatus
from analytics.results.types.trend import ThresholdResult
from analytics.stats import confidence
from analytics.stats.scores import system_means
from juryroom.core.messages import Message, Text, paragraph
from studies.protocol.schema import Protocol

SENTENCES = {
    "met": Message("On {criterion}, {system} clearly meets the threshold of {limit}."),
    "failed": Message("On {criterion}, {system} clearly misses the threshold of {limit}."),
    "undecided": Message("On {criterion}, {system} is not shown to meet the threshold of {limit}, nor to miss it."),
}
OTHER_RATERS = Message(
    "By the present raters, {system} misses its threshold. It kept it by the first raters, and no rater’s own answers "
    "have clearly got worse, so the present raters may only be stricter. No alert is raised."
)
NO_ANSWERS = Message("No answer has judged {system} yet.")


def judge_threshold(
    source: Source, protocol: Protocol, revisions: Collection[str] = (), variant: str = "raw"
) -> tuple[list[ThresholdResult], list[Caveat]]:
    """Holds the candidate or, with none, every system against it. `variant` names one of the tables of `Evidence`."""
    threshold, key = protocol.analysis.threshold, protocol.threshold_key
    if not (threshold and key):
        return [], []
    criterion, dossier = protocol.by_key[key], source.dossier
    gathered = source.gather(criterion, revisions)
    options, evidence = options_for(criterion, gathered, options_of(source, protocol)), gathered.part()
    answers = read_answers(getattr(evidence, variant) or evidence.raw, options)[0]
    judged = {share.system for share in dossier.plan.balance if share.units}
    if variant != "with_withdrawn":
        judged -= dossier.withdrawn_systems
    systems = [protocol.analysis.candidate] if protocol.analysis.candidate else sorted(judged)
    means = dict(_bounded_means(answers, options, len(systems)))
    arrivals = source.arrivals if protocol.design.ongoing else None
    streams = streams_of(criterion, answers, arrivals) if arrivals else ()
    shortfalls = {stream.system: stream.shortfall(threshold.limit) for stream in streams}
    results, caveats = [], []
    for system in systems:
        mean = means.get(system) or Estimate.lacking(NO_ANSWERS.format(system=system), "Mean score over cases")
        shortfall, by_other_raters = shortfalls.get(system) or (None, False)
        status = _status(mean, threshold.limit, criterion.direction)
        if shortfall:
            status = "undecided" if by_other_raters else "failed"
        if by_other_raters:
            caveats.append(Caveat(code="stricter_raters", message=OTHER_RATERS.format(system=system)))
        sentence = SENTENCES[status].format(criterion=key, system=system, limit=in_units(criterion, threshold.limit))
        result = ThresholdResult(
            criterion=key,
            system=system,
            limit=threshold.limit,
            lower_is_better=criterion.direction < 0,
            mean=mean,
            status=status,
            message=paragraph([sentence, (mean.undefined or mean.no_interval) if status == "undecided" else ""]),
            shortfall=None if by_other_raters else shortfall,
        )
        results.append(result)
    return results, caveats


def _bounded_means(answers: Answers, options: Options, systems: int) -> Iterator[tuple[str, Estimate]]:
    """Yields each system's mean, with an interval that allows for the systems and for how the study is read."""
    table, scale = answers.table, answers.scale
    if not len((rows := scored_rows(table)).case):
        return
    scores = read_scores(table, scale)
    means = system_means(replace(scores, rater=scores.rater * (not options.fixed_panel)), scale.limits)
    least, most = scale.limits
    for place, code in enumerate(np.unique(rows.left).tolist()):
        # The bound needs the information on the log-odds scale. Unanimous answers count as if one were not.
        edge = 1 / (means.n[place] + 2)
        share = np.clip((means.value[place] - least) / (most - least), edge, 1 - edge)
        spread, error = share * (1 - share), means.error[place] / (most - least)
        information = spread**2 / error**2 if error > 1e-9 else spread * means.cases[place]
        with options.comparing():
            alpha = float(confidence.for_comparison(confidence.alpha() / systems, information))
        stated = confidence.percent()
        with confidence.using(level=1 - max(alpha, 1e-15)):
            [estimate] = means.estimates("", groups=np.array([place]))
        mean = Estimate.of(estimate, method=f"Mean score over cases; {stated} interval that allows for every reading")
        if not (options.fixed_panel or means.by_rater[place]):
            mean = mean.replace(low=None, high=None, no_interval=ONE_RATERS_VIEW)
        yield table.systems[code], mean


def _status(mean: Estimate, limit: float, direction: int) -> GuardrailStatus:
    if mean.low is None or mean.high is None:
        return "undecided"
    worse, better = sorted(direction * (end - limit) for end in (mean.low, mean.high))
    return "met" if worse >= 0 else "failed" if better < 0 else "undecided"


def with_thresholds(gate: Gate | None, thresholds: list[ThresholdResult]) -> Gate:
    """Adds the thresholds to the ruling on a candidate, if there is one. All must hold for a pass."""
    statuses: set[GateStatus] = {gate.status} if gate else set()
    as_gate: dict[str, GateStatus] = {"met": "pass", "failed": "fail", "undecided": "undecided"}
    statuses.update(as_gate[row.status] for row in thresholds)
    status: GateStatus = "fail" if "fail" in statuses else "pass" if statuses == {"pass"} else "undecided"
    reasons: list[Text] = [gate.reason] if gate else []
    reasons += [row.shortfall.message if row.shortfall else row.message for row in thresholds[:10]]
    reason = paragraph(reasons) if reasons else Message("No answer has judged an output yet.")
    gate = gate or Gate(status=status, final=True, reason=reason)
    return gate.replace(status=status, reason=reason, thresholds=thresholds)
