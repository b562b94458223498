"""What a plan takes for granted about the answers, and where each figure came from. No Django."""

from collections.abc import Mapping

from analytics.planning.types import Assumption
from analytics.results.types.criterion import CriterionResults, VoteResults
from analytics.stats.likeness import USUAL_CASE_SHARE, USUAL_RATER_SHARE, USUAL_SHARED_SHARE
from analytics.stats.power import LEAST_VARIANCE, Variances
from juryroom.core.errors import Refusal
from juryroom.core.messages import Message, Text

PAIRWISE, SCALE, PASS_RATE = "pairwise", "scale", "pass_rate"
USUAL = {
    "ties": 0.15,
    "sd": 1.0,
    "pass_rate": 0.7,
    "case_share": USUAL_CASE_SHARE,
    "rater_share": USUAL_RATER_SHARE,
    "shared_share": USUAL_SHARED_SHARE,
    "load_skew": 0.5,  # The busiest of 40 raters does about three times the average.
    "cluster_size": 1.0,
}
CROWD_LOAD_SKEW = 0.8  # That of LLMFAO's 124 crowd workers.
NEEDED = {
    PAIRWISE: ("ties", "case_share", "rater_share"),
    SCALE: ("sd", "case_share", "rater_share", "shared_share"),
    PASS_RATE: ("pass_rate", "case_share", "rater_share", "shared_share"),
}
MEANINGS = {
    "ties": Message("{value} of the votes are ties ({source})"),
    "sd": Message("{value} is the standard deviation of one system's scores ({source})"),
    "pass_rate": Message("{value} of the baseline's outputs pass ({source})"),
    "case_share": Message("{value} of the variance is a case favouring one system ({source})"),
    "rater_share": Message("{value} of the variance is a rater favouring one system ({source})"),
    "shared_share": Message("{value} of the variance is a case being hard for all, which cancels ({source})"),
    "load_skew": Message(
        "{value} is the skew of raters' loads, where 0 is even and 1 gives the k-th busiest 1/k ({source})"
    ),
    "cluster_size": Message("{value} cases make one cluster, such as the turns of a conversation ({source})"),
    "cluster_share": Message("{value} of the variance is a case's whole cluster favouring that system ({source})"),
}
FEWEST_CASES = 8
PLAIN_NUMBERS = ("sd", "load_skew", "cluster_size")
# A pilot's share of ties or passes is taken together with this many imagined answers at the usual share.
PRIOR_ANSWERS = 10
LEAST_NOISE, MORE_THAN_ALL = 0.05, 1.2


def form_of(results: CriterionResults) -> str:
    """Returns which of the three kinds of plan these results can inform."""
    if isinstance(results, VoteResults):
        return PAIRWISE
    return PASS_RATE if results.likeness and results.likeness.pass_rate is not None else SCALE


def assumptions_for(
    form: str,
    given: Mapping[str, float | None],
    results: CriterionResults | None = None,
    origin: Text = "",
    *,
    usual: Mapping[str, float] = USUAL,
    cluster_size: float | None = None,
) -> list[Assumption]:
    """Takes each figure from what is given, else from what one criterion's `results` show, else from what is usual.

    A study passes the `cluster_size` of its own cases, which comes before that of any results.
    """
    shown = _figures_shown_by(results, usual) if results else {}

    def assume(name: str, otherwise: float) -> Assumption:
        value = given.get(name)
        if value is not None:
            source = Message("given")
        elif name == "cluster_size" and cluster_size:
            value, source = cluster_size, Message("counted in this study's cases")
        elif name in shown:
            value, source = shown[name], Message("from {origin}", origin=origin)
        else:
            value = otherwise
            source = Message("assumed, as {origin} cannot show it", origin=origin) if results else Message("assumed")
        text = MEANINGS[name].format(value=format(value, ".3g" if name in PLAIN_NUMBERS else ".1%"), source=source)
        return Assumption(name=name, value=value, source=source, text=text)

    assumed = {name: assume(name, usual[name]) for name in (*NEEDED[form], "load_skew")}
    if sum(given.get(name) or 0 for name in assumed if name.endswith("_share")) >= 1:
        raise Refusal(Message("The shares of the variance must add up to less than 1."))
    size = assume("cluster_size", usual["cluster_size"])
    if size.value == 1:
        return list(assumed.values())
    # Until answers show otherwise, whatever a case favours, its whole cluster does.
    return [*assumed.values(), size, assume("cluster_share", assumed["case_share"].value)]


def _figures_shown_by(results: CriterionResults, usual: Mapping[str, float]) -> dict[str, float]:
    """Returns the figures that these results can show, under the names of the assumptions."""
    likeness, counts = results.likeness, results.counts
    if not likeness or counts.cases < FEWEST_CASES:
        return {}
    shown, rates = {"load_skew": likeness.load_skew, "cluster_size": likeness.cluster_size}, {"ties": likeness.ties}
    if likeness.sd:  # Scores that are all the same say nothing of how they would vary.
        shown["sd"], rates["pass_rate"] = likeness.sd, likeness.pass_rate
    weight = counts.judgments / (counts.judgments + PRIOR_ANSWERS)
    for name, rate in rates.items():
        if rate is not None:
            shown[name] = weight * rate + (1 - weight) * usual[name]
    # Answers that hardly vary cannot be split into shares.
    if (likeness.case or 0) + (likeness.rater or 0) <= MORE_THAN_ALL:
        shown |= {f"{part}_share": getattr(likeness, part) for part in ("case", "cluster", "rater", "shared")}
    return {name: value for name, value in shown.items() if value is not None}


def variances_of(form: str, assumed: Mapping[str, float], difference: float) -> Variances:
    """Splits the variance of a lead, which for votes is the share of wins less that of losses."""
    if form == PAIRWISE:
        total = max(1 - assumed["ties"] - difference**2, LEAST_VARIANCE)
    elif form == PASS_RATE:
        rates = (assumed["pass_rate"], min(assumed["pass_rate"] + difference, 1))
        total = max(sum(rate * (1 - rate) for rate in rates), LEAST_VARIANCE)
    else:
        total = 2 * assumed["sd"] ** 2
    case, rater, shared = (assumed.get(name, 0) for name in ("case_share", "rater_share", "shared_share"))
    cluster = assumed.get("cluster_share", 0)
    case = max(case, cluster)
    noise = max(1 - case - rater - shared, LEAST_NOISE)
    return Variances(total * case, total * rater, total * noise, total * shared, total * cluster)
