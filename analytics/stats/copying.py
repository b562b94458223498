"""Finds pairs of raters whose answers, or whose timing, match far beyond chance.

Two honest raters agree more on an easy item, and more if both are careful. So the chance of each match is taken from
how often other pairs match where as many bystanders side with the answer, and from how well each of the two matches
everyone else. Pairs still differ in taste, which a random effect allows for.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analytics.stats.arrays import Codes, Floats, Mask, renumber, sum_by

FEWEST_SHARED = 25
# Of an honest rater being flagged, against all of the raters whom they share enough items with.
FALSE_ALARM = 0.01
LEAST_ALIKE, FEWEST_AGAINST_THE_REST = 0.85, 3
# The deviation of pairs' taste, in log-odds, is at least this. With few pairs to go by, it is taken to be more.
LEAST_SPREAD = 0.3
MOST_COMPARISONS = 600_000
TASTES = np.linspace(-3, 7, 41)  # In deviations. Only a taste for agreeing matters to the upper tail.
MOST_IN_STEP_SECONDS, LEAST_IN_STEP = 10, 0.7


@dataclass(frozen=True)
class Match:
    first: int
    second: int
    shared: int
    alike: int
    expected: float  # How many of those chance would give.
    against_the_rest: int = 0  # Answers that they shared against the known answer, or against most other raters.


def matching_answers(rater: Codes, item: Codes, answer: Codes, is_wrong: Mask | None = None) -> list[Match]:
    """Takes one row for each rater and item, the oldest first. `is_wrong` marks misses of a known answer."""
    first_row, second_row = _rows_that_share_an_item(rater, item)
    if not len(first_row):
        return []
    pair = renumber(rater[first_row], rater[second_row])
    shared, is_alike = np.bincount(pair), answer[first_row] == answer[second_row]
    alike = np.bincount(pair, is_alike)
    is_tested = shared >= FEWEST_SHARED
    suspects = np.flatnonzero(is_tested & (alike >= LEAST_ALIKE * shared))
    if not len(suspects):
        return []
    firsts, seconds = np.zeros((2, len(shared)), dtype=np.int64)
    firsts[pair], seconds[pair] = rater[first_row], rater[second_row]
    partners = np.bincount(np.concatenate([firsts[is_tested], seconds[is_tested]]))
    bystanders, backing = _bystanders(item, answer, first_row, second_row)
    stands_out = is_alike & (2 * backing[0] < bystanders)
    if is_wrong is not None:
        stands_out |= is_alike & is_wrong[first_row]
    against_the_rest = np.bincount(pair, stands_out)
    suspects = suspects[against_the_rest[suspects] >= FEWEST_AGAINST_THE_REST]
    # Each side's answer in turn is the one to be matched, and the less surprising reading counts.
    log_odds = [_log_odds_by_context(pair, is_alike, bystanders, side) for side in backing]
    usual = special.expit(np.mean(log_odds, axis=0))
    excess, weight = alike - sum_by(pair, usual), sum_by(pair, usual * (1 - usual))
    skill, spread = _skill_and_spread(firsts, seconds, excess, weight, is_tested)
    by_pair, matches = np.split(np.argsort(pair, kind="stable"), np.cumsum(shared)[:-1]), []
    for suspect in suspects.tolist():
        rows, first, second = by_pair[suspect], int(firsts[suspect]), int(seconds[suspect])
        chances = [
            _chance_of_a_match(odds[rows] + skill[suspect], answer[own[rows]], answer[theirs[rows]])
            for odds, own, theirs in zip(log_odds, (first_row, second_row), (second_row, first_row), strict=True)
        ]
        chance = max(chances, key=np.sum)
        if _upper_tail(chance, int(alike[suspect]), spread) * max(partners[first], partners[second]) < FALSE_ALARM:
            counts = int(shared[suspect]), int(alike[suspect])
            matches.append(Match(first, second, *counts, float(chance.sum()), int(against_the_rest[suspect])))
    return matches


def matching_times(rater: Codes, item: Codes, moment: Floats) -> list[Match]:
    """Finds pairs who keep sending the same item within moments of each other. `moment` is in seconds.

    Raters who begin together soon drift apart, so the window is a small part of the time between two answers.
    """
    first_row, second_row = _rows_that_share_an_item(rater, item)
    if not len(first_row):
        return []
    pair, matches = renumber(rater[first_row], rater[second_row]), []
    shared, apart = np.bincount(pair), np.abs(moment[first_row] - moment[second_row])
    is_close = np.bincount(pair, apart <= MOST_IN_STEP_SECONDS) >= LEAST_IN_STEP * shared
    for suspect in np.flatnonzero(is_close & (shared >= FEWEST_SHARED)).tolist():
        rows = np.flatnonzero(pair == suspect)
        first, second = int(rater[first_row[rows[0]]]), int(rater[second_row[rows[0]]])
        pace = min(float(np.median(np.diff(np.sort(moment[rater == code])))) for code in (first, second))
        window = min(MOST_IN_STEP_SECONDS, pace / 5)
        # A pace of a few seconds leaves no room to drift apart in.
        if window >= 1 and (in_step := int((apart[rows] <= window).sum())) >= LEAST_IN_STEP * len(rows):
            matches.append(Match(first, second, len(rows), in_step, len(rows) * 2 * window / pace))
    return matches


def _rows_that_share_an_item(rater: Codes, item: Codes) -> tuple[Codes, Codes]:
    """Pairs the rows of each item, the lower rater first. Past a limit, only the items that came last are used."""
    if not len(item):
        return item, item
    sizes, latest = np.bincount(item), np.zeros(item.max() + 1, dtype=np.int64)
    latest[item] = np.arange(len(item))
    newest_first = np.argsort(-latest, kind="stable")
    is_kept = np.zeros(len(sizes), dtype=bool)
    is_kept[newest_first] = np.cumsum((sizes * (sizes - 1) // 2)[newest_first]) <= MOST_COMPARISONS
    rows = np.flatnonzero(is_kept[item])
    rows = rows[np.lexsort((rater[rows], item[rows]))]
    later = np.searchsorted(item[rows], item[rows], side="right") - np.arange(len(rows)) - 1
    first_row = np.repeat(np.arange(len(rows)), later)
    second_row = first_row + 1 + np.arange(len(first_row)) - np.repeat(np.cumsum(later) - later, later)
    return rows[first_row], rows[second_row]


def _bystanders(item: Codes, answer: Codes, first_row: Codes, second_row: Codes) -> tuple[Codes, list[Codes]]:
    """Returns how many further raters answered the item, and how many of them back each side's answer."""
    same = renumber(item, answer)
    giving = np.bincount(same)[same] - 1
    is_alike = answer[first_row] == answer[second_row]
    return np.bincount(item)[item[first_row]] - 2, [giving[first_row] - is_alike, giving[second_row] - is_alike]


def _log_odds_by_context(pair: Codes, is_alike: Mask, bystanders: Codes, backing: Codes) -> Floats:
    """Returns the log-odds of a match among all other pairs, where about as many bystanders back the answer."""
    context = renumber(np.minimum(bystanders, 4), np.round(6 * backing / np.maximum(bystanders, 1)).astype(np.int64))
    own = renumber(context, pair)
    rows, matches = (np.bincount(context, w)[context] - np.bincount(own, w)[own] for w in (None, is_alike))
    overall = (is_alike.sum() - np.bincount(pair, is_alike)[pair] + 4) / (len(pair) - np.bincount(pair)[pair] + 5)
    return special.logit((matches + 10 * overall) / (rows + 10))


def _skill_and_spread(
    firsts: Codes, seconds: Codes, excess: Floats, weight: Floats, is_tested: Mask
) -> tuple[Floats, float]:
    """Returns, for each pair, how much more than usual its two raters match everyone else, and how pairs differ.

    `excess` is each pair's matches beyond those expected, and `weight` their variance.
    """
    size, skill = max(firsts.max(), seconds.max()) + 1, np.zeros(len(firsts))
    by_rater = [np.bincount(firsts, sums, size) + np.bincount(seconds, sums, size) for sums in (excess, weight)]
    for side in (firsts, seconds):
        skill += (by_rater[0][side] - excess) / (by_rater[1][side] - weight + 4)
    left_over = (excess / weight - skill)[is_tested]
    # The median ignores the few pairs that do copy.
    variance = (np.median(np.abs(left_over - np.median(left_over))) / 0.6745) ** 2 - np.median(1 / weight[is_tested])
    return np.maximum(skill, 0), float(np.sqrt(max(variance, LEAST_SPREAD**2) + 0.5 / len(left_over)))


def _chance_of_a_match(log_odds: Floats, own: Codes, theirs: Codes) -> Floats:
    """Someone who nearly always gives one answer matches it that often, whatever the item."""
    habit = (np.bincount(theirs, minlength=own.max() + 1)[own] + 0.5) / (len(own) + 1)
    return np.maximum(special.expit(log_odds), habit)


def _upper_tail(chances: Floats, alike: int, spread: float) -> float:
    """Returns the chance of this many matches or more. A binomial stands in for the unequal chances, and errs high."""
    mean_chance = special.expit(special.logit(chances) + spread * TASTES[:, None]).mean(axis=1)
    weights = np.exp(-(TASTES**2) / 2)
    return float(np.average(special.bdtrc(alike - 1, len(chances), mean_chance), weights=weights))
