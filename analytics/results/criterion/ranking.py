"""Turns the fitted strengths into a ranking, the differences between systems, and their caveats."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from analytics.results.criterion.caveats import sample_caveats
from analytics.results.criterion.options import Options
from analytics.results.criterion.verdict import verdict
from analytics.results.types.base import Caveat, Estimate
from analytics.results.types.comparison import Difference, Interval, RankedSystem, VoteComparison
from analytics.stats import confidence
from analytics.stats import estimate as stats
from analytics.stats.arrays import Codes, Floats
from analytics.stats.clustered import Margins
from analytics.stats.estimate import with_margins
from analytics.stats.means import TOO_FEW, clustering_name
from analytics.stats.ranking import RankedGroup, rank_ranges, resampled_strengths, tiers
from juryroom.core.messages import Message, Text, listed, paragraph

ALL_PAIRS_UP_TO = 100
NEIGHBOURS = 10
MOST_NAMED = 5


def describe_ranking(
    groups: Sequence[RankedGroup], systems: Sequence[str], options: Options, missing: Mapping[str, int]
) -> VoteComparison:
    """Lists the systems, with their `missing` answers, and the differences. No verdict says yet whose view it is."""
    ranking, differences, verdicts, panel_verdicts = [], list[Difference](), [], []
    for number, group in enumerate(groups, start=1):
        names, order = [systems[code] for code in group.systems], group.order.tolist()
        ranks, tier_of, draws = rank_ranges(group.default.beats), tiers(group.default.beats).tolist(), None
        if options.bootstrap:
            progress = partial(options.progress, "Resampling")
            draws = resampled_strengths(group.votes, options.bootstrap, options.seed, progress)
        for code in order:
            strength = _strength(group, group.default, code)
            entry = RankedSystem(
                system=names[code],
                strength=strength,
                strength_for_these_raters=_strength(group, group.these_raters, code),
                rating=1500 + 400 * group.fit.strengths[code] / math.log(10),
                rank=ranks[code].tolist(),
                tier=tier_of[code],
                group=number,
                strength_by_bootstrap=None if draws is None else _by_bootstrap(strength, draws[:, code], options),
                missing=missing.get(names[code]),
            )
            ranking.append(entry)
        differences += _differences(group, names, draws, options)
        best_first = [names[code] for code in order]
        verdicts.append(verdict(best_first, group.default.beats[np.ix_(order, order)]))
        panel_verdicts.append(verdict(best_first, group.these_raters.beats[np.ix_(order, order)]))
    return VoteComparison(
        verdict=_join_verdicts(verdicts),
        verdict_for_these_raters=_join_verdicts(panel_verdicts),
        ranking=ranking,
        differences=differences,
    )


def ranking_caveats(groups: Sequence[RankedGroup], systems: Sequence[str]) -> Iterator[Caveat]:
    """Points out what weakens a ranking: groups that never met, clean sweeps, and too few cases or raters."""
    if len(groups) > 1:
        message = Message("No comparison links the {count} groups, so each is ranked by itself.", count=len(groups))
        yield Caveat(code="disconnected", message=message)
    for group in groups:
        if group.fit.penalized:
            message = Message(
                "{sweeps}, so no finite Bradley-Terry fit exists. The strengths use a weak penalty, an added tie. It "
                "sets the size of those gaps, and the order of systems that did not meet.",
                sweeps=_sweeps(group, systems),
            )
            yield Caveat(code="no_finite_fit", message=message)
        # In a later group, one rater or few cases would escape the caveats about the first.
        is_slight = group is not groups[0] and any(sample_caveats(group.votes.clusters))
        if thin := _name_some(systems, group.systems[group.default.thin | is_slight]):
            message = Message(
                "Few raters or few cases stand behind {thin}, so those intervals are wide, missing, or for those "
                "raters only. Spread more votes over them.",
                thin=thin,
            )
            yield Caveat(code="thin_systems", message=message)
        if lopsided := _name_some(systems, group.systems[group.votes.by_system.lopsided]):
            message = Message(
                "A few cases hold most of the votes on {lopsided}, so those intervals may be too narrow.",
                lopsided=lopsided,
            )
            yield Caveat(code="lopsided_cases", message=message)
        if group.panels_differ:
            message = Message(
                "Raters who began later clearly see the systems differently from the earlier ones. The strengths mix "
                "both views. A verdict is given only where it also holds among raters who began together."
            )
            yield Caveat(code="panel_changed", message=message)
        if not group.fit.converged:
            message = Message("The fit reached its iteration limit, so the strengths are approximate.")
            yield Caveat(code="not_converged", message=message)
        if len(group.systems) > ALL_PAIRS_UP_TO:
            message = Message(
                "Each system's differences are listed for the next {neighbours} below it.", neighbours=NEIGHBOURS
            )
            yield Caveat(code="differences_cut", message=message)
    if groups:
        yield from sample_caveats(groups[0].votes.clusters)


def _join_verdicts(verdicts: list[Message]) -> Text:
    """Makes one verdict of those on each group of systems."""
    if len(verdicts) > 1:
        apart = Message("The systems fall into {count} groups that never met.", count=len(verdicts))
        return paragraph([apart, *verdicts[:3]])
    return verdicts[0] if verdicts else Message("No vote has compared two systems yet.")


def _method_name(group: RankedGroup, margins: Margins) -> str:
    fit = "Bradley-Terry with a one-tie penalty" if group.fit.penalized else "Bradley-Terry"
    return f"{fit}; {confidence.percent()} interval {clustering_name(margins.by_rater)}{confidence.comparison_note()}"


def _by_bootstrap(default: Estimate | stats.Estimate, draws: Floats, options: Options) -> Estimate:
    """Returns the same value as `default`, with the percentile interval of the resampled values."""
    resamples = f"{len(draws):,} cluster resamples, seed {options.seed}"
    method = f"Bradley-Terry; {confidence.percent()} percentile interval from {resamples}"
    if default.low is None or 2 * len(draws) < options.bootstrap or np.ptp(draws) < 1e-9:
        reason = Message("The resamples do not vary, or too few of them connect all the systems.")
        return Estimate(value=default.value, low=None, high=None, n=default.n, method=method, no_interval=reason)
    low, high = np.quantile(draws, [confidence.alpha() / 2, 1 - confidence.alpha() / 2]).tolist()
    return Estimate(value=default.value, low=low, high=high, n=default.n, method=method)


def _strength(group: RankedGroup, margins: Margins, system: int) -> Estimate:
    strength, votes = group.fit.strengths[system], round(group.games[system].sum())
    below, above = margins.strengths[system]
    with confidence.using(criteria=1):
        return Estimate.of(with_margins(strength, below, above, votes, _method_name(group, margins), otherwise=TOO_FEW))


def _differences(group: RankedGroup, names: list[str], draws: Floats | None, options: Options) -> Iterator[Difference]:
    """Yields each system's lead over each one below it or, among very many systems, over its neighbours."""
    default, panel, order = group.default, group.these_raters, group.order.tolist()
    method, panel_method = _method_name(group, default), _method_name(group, panel)
    strengths, games = group.fit.strengths.tolist(), group.games

    def estimate(a: int, b: int, margins: Floats, method: str) -> stats.Estimate:
        gap, votes = strengths[a] - strengths[b], round(games.item(a, b))
        return with_margins(gap, margins.item(a, b), margins.item(b, a), votes, method, otherwise=TOO_FEW)

    reach = len(order) if len(order) <= ALL_PAIRS_UP_TO else NEIGHBOURS
    for place, a in enumerate(order):
        for b in order[place + 1 :][:reach]:
            if options.verdict_only and place and options.pair not in ((names[a], names[b]), (names[b], names[a])):
                continue
            plain, corrected = estimate(a, b, default.differences, method), estimate(a, b, default.corrected, method)
            yield Difference.of(
                plain,
                systems=[names[a], names[b]],
                after_correction=Interval(low=corrected.low, high=corrected.high),
                for_these_raters=Estimate.of(estimate(a, b, panel.differences, panel_method)),
                decided=bool(default.beats[a, b]),
                decided_for_these_raters=bool(panel.beats[a, b]),
                withheld="missing_answers" if group.reversible is not None and group.reversible[a, b] else None,
                by_bootstrap=None if draws is None else _by_bootstrap(plain, draws[:, a] - draws[:, b], options),
            )


def _name_some(systems: Sequence[str], codes: Codes) -> Text:
    names: list[Text] = [systems[code] for code in codes[:MOST_NAMED]]
    if len(codes) > MOST_NAMED:
        names.append(Message("{count} more", count=len(codes) - MOST_NAMED))
    return listed(names)


def _sweeps(group: RankedGroup, systems: Sequence[str]) -> Message:
    """Says which systems won or lost every vote."""
    undefeated, winless = (_name_some(systems, group.systems[group.wins.sum(axis=axis) == 0]) for axis in (0, 1))
    won = Message("{systems} won every vote", systems=undefeated)
    lost = Message("{systems} lost every vote", systems=winless)
    if undefeated and winless:
        return Message("{first}, and {second}", first=won, second=lost)
    if undefeated or winless:
        return won if undefeated else lost
    return Message("Some systems won every vote against the rest")
