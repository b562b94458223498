"""Small and awkward studies with a known truth, judged by the product's own code. Every rater here is simulated."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import expit, ndtr, ndtri

from analytics.results.criterion.describe import read_answers
from analytics.results.criterion.headline import deciding_part
from analytics.results.criterion.options import YES_NO, Options, Scale
from analytics.results.study import decision
from analytics.results.table import Coded, RatingTable, rating_table
from analytics.stats import agreement
from analytics.stats.labels import Labels

Random = np.random.Generator
VOTES, PASS_RATE, SCALE = FORMS = ("votes", "pass rate", "scale")
FIVE = Scale("ordinal", list("12345"), np.arange(1.0, 6), declared=True)
KNOWN_SCALES = {VOTES: None, PASS_RATE: YES_NO, SCALE: FIVE}
NUMBERS = [f"{number:05}" for number in range(20_000)]
SYSTEMS = [f"system-{letter}" for letter in "abcdef"]
PAIR = (SYSTEMS[0], SYSTEMS[1])
CASE_SD, RATER_SD = 0.7, 0.25  # Beside an answer's own noise, whose sd is 1.


@dataclass(frozen=True)
class Panel:
    """Each system is better than the next in `win_rate` of all votes. With scores, that is the first's pass rate."""

    form: str
    raters: int
    cases: int
    win_rate: float = 0.5
    systems: int = 2
    spread: float = 1  # Scales the effects of cases and raters.
    per_unit: int = 3
    busiest_share: float = 0  # If any, one rater gives this share of the answers.

    def table(self, rng: Random) -> RatingTable:
        units = np.array(list(combinations(range(self.systems), 2 if self.form == VOTES else 1)))
        per_unit = min(self.per_unit, self.raters)
        case, unit = np.divmod(np.arange(self.cases * len(units)).repeat(per_unit), len(units))
        rater = rng.random((len(case) // per_unit, self.raters)).argsort()[:, :per_unit].ravel()
        if self.busiest_share:
            rater = np.where(rng.random(len(case)) < self.busiest_share, 0, 1 + rater % (self.raters - 1))
        case_sd, rater_sd = self.spread * CASE_SD, self.spread * RATER_SD
        noise = rng.normal(0, case_sd, (self.cases, len(units)))[case, unit] + rng.normal(size=len(case))
        noise += rng.normal(0, rater_sd, (self.raters, len(units)))[rater, unit]
        noise /= np.sqrt(1 + case_sd**2 + rater_sd**2)
        lead = min(ndtri(self.win_rate), 40)

        columns: dict[str, Any] = {"case": Coded(NUMBERS, case), "rater": Coded(NUMBERS, rater)}
        if self.form == VOTES:
            is_swapped = rng.random(len(case)) < 0.5
            left, right = np.where(is_swapped[:, None], units[unit, ::-1], units[unit]).T
            left_won = (lead + noise > 0) != is_swapped
            columns |= {"right": Coded(SYSTEMS, right), "answer": Coded(["right", "left"], 1 * left_won)}
            return rating_table([columns | {"left": Coded(SYSTEMS, left)}])
        felt = np.where(unit == 0, lead, -lead) + noise
        scale = FIVE if self.form == SCALE else YES_NO
        level = np.digitize(felt, [-1.5, -0.5, 0.5, 1.5] if self.form == SCALE else [0])
        return rating_table([columns | {"left": Coded(SYSTEMS, unit), "answer": Coded(scale.labels, level)}])

    @cached_property
    def true_difference(self) -> float:
        """Between two systems."""
        if self.form == VOTES:
            return float(np.log(self.win_rate / (1 - self.win_rate)))
        steps, lead = np.array([-1.5, -0.5, 0.5, 1.5] if self.form == SCALE else [0]), ndtri(self.win_rate)
        return float((ndtr(lead - steps) - ndtr(-lead - steps)).sum())


def glance(table: RatingTable, form: str, **options: Any) -> decision.Glance:
    chosen = Options(known_scale=KNOWN_SCALES[form], **options)
    answers = read_answers(table, chosen)[0]
    return decision.glance_at(answers.table, answers.scale, chosen)


def share_of(simulate: Callable[[Random], Any], studies: int) -> Any:
    rng = np.random.default_rng(0)
    return np.mean([simulate(rng) for _ in range(studies)], axis=0)


def covers(estimate: Any, truth: float) -> bool:
    return estimate.low is None or estimate.low <= truth <= estimate.high


def coverage(panel: Panel, studies: int) -> float:
    def simulate(rng: Random) -> bool:
        difference = glance(panel.table(rng), panel.form, pair=PAIR).reported.difference
        return covers(difference, panel.true_difference)

    return share_of(simulate, studies)


def share_naming_the_winner(panel: Panel, studies: int) -> tuple[float, float]:
    """Returns the shares of studies that decide the best system's lead over all others, and that headline a lead."""

    def simulate(rng: Random) -> tuple[bool, bool]:
        results = glance(panel.table(rng), panel.form)
        leads = [row for row in results.comparison.differences if row.systems[0] == SYSTEMS[0]]
        decided = sum(deciding_part(row, results.scale).decided for row in leads)
        is_quoted = f"prefer {SYSTEMS[0]} to" in str(results.comparison.verdict)
        return decided == panel.systems - 1, bool(decided) or is_quoted

    return share_of(simulate, studies)


def has_winner(table: RatingTable, form: str, **options: Any) -> bool:
    """Whether the candidate would be reported as ahead or behind."""
    reported = glance(table, form, pair=PAIR, **options).reported
    return reported.ahead is not None and not reported.one_raters_view


def at_the_end(panel: Panel, rng: Random) -> bool:
    return has_winner(panel.table(rng), panel.form)


def only_while_running(panel: Panel, rng: Random, readings: int = 50) -> bool:
    """Whether some reading shows a winner, and the final one does not."""
    table = panel.table(rng)
    arrival = rng.permutation(len(table.case)) / len(table.case)
    earlier = (table.where(arrival < reading / readings) for reading in range(1, readings))
    return not has_winner(table, panel.form) and any(has_winner(rows, panel.form, running=True) for rows in earlier)


def ever_has_winner(panel: Panel, studies: int) -> float:
    """Returns the share with a winner at any reading. Most have it at the last, which is quick to simulate."""
    return share_of(partial(at_the_end, panel), 2 * studies) + share_of(
        partial(only_while_running, panel), studies // 4
    )


def on_secondary_criteria(panel: Panel, rng: Random, criteria: int = 4) -> bool:
    return any(has_winner(panel.table(rng), panel.form, criteria_together=criteria) for _ in range(criteria))


def with_failures_unanswered(panel: Panel, share: float, rng: Random) -> bool:
    """Raters say that the question does not apply to this `share` of the first system's failures."""
    table = panel.table(rng)
    answer = np.array(table.answers)[table.answer]
    if panel.form == VOTES:
        failed = (answer == "left") != (table.left == 0)
    else:
        failed = (table.left == table.systems.index(SYSTEMS[0])) & np.isin(answer, ["no", "1", "2"])
    hidden = failed & (rng.random(len(failed)) < share)
    codes = np.where(hidden, len(table.answers), table.answer)
    return has_winner(replace(table, answers=[*table.answers, "not_applicable"], answer=codes), panel.form)


def on_few_shared_cases(rng: Random, cases: int = 200, shared: int = 20) -> bool:
    """Beyond the shared cases, one system got the easy ones and the other the hard ones."""
    ease = np.r_[rng.normal(0, 1, shared), np.sort(rng.normal(0, 1, cases - shared))]
    middle = (cases + shared) // 2
    case = np.r_[np.arange(shared), np.arange(middle, cases), np.arange(middle)]
    system = 1 * (np.arange(len(case)) >= shared + cases - middle)
    passed = rng.random(len(case)) < expit(2 * ease[case])
    columns = {"case": Coded(NUMBERS, case), "rater": Coded(NUMBERS, rng.integers(12, size=len(case)))}
    columns |= {"left": Coded(SYSTEMS, system), "answer": Coded(YES_NO.labels, 1 * passed)}
    return has_winner(rating_table([columns]), PASS_RATE)


def near_the_ceiling(rates: tuple[float, float], cases: int, per_unit: int, studies: int) -> tuple[float, float]:
    """Returns the coverage of the difference in pass rates, and how often a guardrail of three points is met.

    `rates` are the baseline's and the candidate's. Raters mostly see the same failures.
    """
    case, system = np.divmod(np.arange(2 * cases).repeat(per_unit), 2)
    needed = ndtri(1 - np.array(rates[::-1]))[system]

    def simulate(rng: Random) -> tuple[bool, bool]:
        felt = 0.4 * rng.normal(size=cases)[case] + 0.8 * rng.normal(size=(cases, 2))[case, system]
        felt += np.sqrt(0.2) * rng.normal(size=len(case))
        rater = rng.random((2 * cases, 40)).argsort()[:, :per_unit].ravel()
        columns = {"case": Coded(NUMBERS, case), "rater": Coded(NUMBERS, rater), "left": Coded(SYSTEMS, system)}
        table = rating_table([columns | {"answer": Coded(YES_NO.labels, 1 * (felt > needed))}])
        lead = glance(table, PASS_RATE, pair=PAIR).reported.candidate_lead
        return covers(lead, rates[1] - rates[0]), decision.guardrail_status(lead, 0.03) == "met"

    return share_of(simulate, studies)


def alpha_coverage(cases: int, raters: int, error: float, studies: int) -> float:
    """Nine answers in ten are a pass, and each rater mistakes a unit with the chance `error`."""
    rare = 0.1
    truly_rare, truth = (rare - error) / (1 - 2 * error), 1 - error * (1 - error) / (rare * (1 - rare))
    unit, rater = np.divmod(np.arange(cases * raters), raters)

    def simulate(rng: Random) -> float:
        label = (rng.random(cases) < truly_rare)[unit] != (rng.random(len(unit)) < error)
        alpha = agreement.alpha(Labels(unit, unit, rater, 1 * label, 2))
        return np.nan if alpha.value is None else covers(alpha, truth)

    rng = np.random.default_rng(0)
    return float(np.nanmean([simulate(rng) for _ in range(studies)]))


# Each way to simulate a study of two equal systems, and the largest share of them that may find a winner.
NO_DIFFERENCE: dict[str, tuple[Callable[[Random], bool], float]] = {
    "One rater, 20 cases": (partial(at_the_end, Panel(VOTES, 1, 20, spread=3)), 0),
    **{
        f"Ten raters, of whom one gives {share:.0%} of the votes": (
            partial(at_the_end, Panel(VOTES, 10, 300, spread=2, per_unit=1, busiest_share=share)),
            0.06,
        )
        for share in (0.85, 0.7, 0.5)
    },
    "Four secondary criteria": (partial(on_secondary_criteria, Panel(VOTES, 12, 100)), 0.06),
    **{
        f"n/a on {share:.0%} of one system's failures: {form}": (
            partial(with_failures_unanswered, Panel(form, 12, 200, per_unit=per_unit), share),
            0.06,
        )
        for form, per_unit in ((VOTES, 1), (PASS_RATE, 1), (SCALE, 3))
        for share in (0.3, 1)
    },
    "Systems that share 20 of 200 cases": (on_few_shared_cases, 0.06),
}
READ_OFTEN = [Panel(VOTES, 3, 30), Panel(VOTES, 12, 200), Panel(VOTES, 40, 500), Panel(PASS_RATE, 12, 200)]
