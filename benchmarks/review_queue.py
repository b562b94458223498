"""A review queue's alarms, by the product's own statistics. Every rater here is simulated.

python benchmarks/review_queue.py [--runs 200]
"""

import argparse
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtri

from analytics.stats.falls import find_falls
from analytics.stats.shortfall import find_shortfall

A_DAY, DAYS, RATERS, THRESHOLD = 200, 365, 20, 0.85
CASE_SD, RATER_SD, STRICTER = 1.0, 0.4, 0.8  # In log-odds.
Staffing = Callable[[np.random.Generator, np.ndarray], tuple[np.ndarray, np.ndarray]]  # By day: who, and how strict.


@cache
def log_odds_for(pass_rate: float) -> float:
    spread = np.hypot(CASE_SD, RATER_SD) * ndtri(np.linspace(0.0005, 0.9995, 1000))
    return float(brentq(lambda centre: expit(centre + spread).mean() - pass_rate, -9, 9))


def same_raters(rng: np.random.Generator, day: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rater = rng.integers(RATERS, size=len(day))
    return rater, rng.normal(0, RATER_SD, RATERS)[rater]


def the_strictest_stay(rng: np.random.Generator, day: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rater = rng.integers(np.where(day < DAYS // 2, RATERS, RATERS // 4))
    return rater, np.sort(rng.normal(0, RATER_SD, RATERS))[::-1][rater]


def stricter_newcomers(rng: np.random.Generator, day: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    are_new = day >= DAYS // 2
    rater = rng.integers(RATERS, size=len(day)) + RATERS * are_new
    return rater, rng.normal(0, RATER_SD, 2 * RATERS)[rater] + STRICTER * are_new


def steady_turnover(rng: np.random.Generator, day: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each week one rater leaves, and a slightly stricter one joins."""
    rater = rng.integers(RATERS, size=len(day)) + day // 7
    return rater, rng.normal(0, RATER_SD, rater.max() + 1)[rater] + STRICTER * np.maximum(rater - RATERS, 0) / 52


def simulate(seed: int, pass_rates: np.ndarray, staffing: Staffing, per_case: int = 1) -> tuple[np.ndarray, ...]:
    """`pass_rates` has one for each day. Returns each answer's failure, case and rater."""
    rng, case = np.random.default_rng(seed), np.arange(len(pass_rates) * A_DAY).repeat(per_case)
    rater, strictness = staffing(rng, case // A_DAY)
    quality = np.array(list(map(log_odds_for, pass_rates)))[case // A_DAY] + rng.normal(0, CASE_SD, case[-1] + 1)[case]
    return (rng.random(len(case)) > expit(quality - strictness)).astype(float), case, rater


def first_shortfall(failure: np.ndarray, case: np.ndarray, rater: np.ndarray, every: int, start: int = 0) -> float:
    """Returns the number of answers after which the threshold first raises an alert."""
    for count in range(start + every, len(case) + 1, every):
        found = find_shortfall(failure[:count], np.ones(count), case[:count], rater[:count], 1 - THRESHOLD)
        if found and not found.by_other_raters:
            return count
    return np.inf


def false_alerts(runs: int) -> None:
    print(f"A year at a pass rate of 90%, {A_DAY} cases a day, {runs} runs: those with a false alert (target 5%)")
    scenarios: list[tuple[str, Staffing, int]] = [
        ("the same 20 raters", same_raters, 1),
        ("the same, three to a case", same_raters, 3),
        ("the strictest five take over", the_strictest_stay, 1),
        ("stricter newcomers take over", stricter_newcomers, 1),
        ("a stricter newcomer each week", steady_turnover, 1),
    ]
    for name, staffing, per_case in scenarios:
        alerts = []
        for seed in range(runs):
            failure, case, rater = simulate(seed, np.full(DAYS, 0.9), staffing, per_case)
            fell = any(find_falls(failure, rater, per_case))
            alerts.append((fell, first_shortfall(failure, case, rater, A_DAY * per_case) < np.inf))
        fall, under = np.mean(alerts, axis=0)
        print(f"  {name}: {np.any(alerts, axis=1).mean():.1%} (a fall {fall:.1%}, the threshold of 85% {under:.1%})")


def delays(runs: int) -> None:
    print("Median answers to an alert after a fall from 90% (targets 300 for 80%, and 60 for 50%)")
    for days in (7, 30):
        for rate in (0.8, 0.5):
            waits = []
            for seed in range(runs):
                failure, _, rater = simulate(seed, np.r_[np.full(days, 0.9), np.full(30, rate)], same_raters)
                alarms = (fall.alarm + 1 - days * A_DAY for fall in find_falls(failure, rater))
                waits.append(next((alarm for alarm in alarms if alarm > 0), np.inf))
            print(f"  to {rate:.0%} after {days} days: {np.median(waits):.0f}; missed in {np.isinf(waits).mean():.1%}")


def thresholds(runs: int) -> None:
    print("Median answers to an alert on the threshold of 85%")
    for rate in (0.5, 0.7, 0.8):
        waits = [
            first_shortfall(*simulate(seed, np.full(30, rate), same_raters), every=10) for seed in range(runs // 4)
        ]
        print(f"  {rate:.0%} from the first day: {np.median(waits):.0f}")
    slow = np.linspace(0.9, 0.75, DAYS).round(3)
    days = [first_shortfall(*simulate(seed, slow, same_raters), every=A_DAY) / A_DAY for seed in range(runs // 4)]
    print(f"  a slide from 90% to 75% over a year, under 85% from day 122: day {np.median(days):.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    for part in (delays, thresholds, false_alerts):
        part(parser.parse_args().runs)
