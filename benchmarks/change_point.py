"""How much careless and careful work an alert's range takes, beside its batch. The raters are simulated.

python benchmarks/change_point.py
"""

import os
import random
import tempfile
from statistics import mean

DATA = tempfile.TemporaryDirectory(prefix="juryroom-benchmark-")
os.environ["JURYROOM_DATA"] = DATA.name

from juryroom import startup  # noqa: E402

startup.set_up_django()

from django.utils import timezone  # noqa: E402

from analytics.monitoring.trails import Answer, Rule  # noqa: E402
from analytics.stats.drift import cusum_for  # noqa: E402

RATERS, TASKS, BATCH, CAREFUL_ACCURACY = 1000, 500, 50, 0.85
DRIFT, HASTE = Rule("gold_drift", cusum_for(0.8, 50), 2), Rule("too_fast", None, 2)
# The rule, the share of hidden gold, the share of careless answers that are hasty, the tasks that a rater does before
# the lead acts, and for how many tasks they are careless.
SCENARIOS = {
    "Drift, 10% gold, paused at the alarm": (DRIFT, 0.1, 0, 0, TASKS),
    "Drift, 20% gold, paused at the alarm": (DRIFT, 0.2, 0, 0, TASKS),
    "Drift, 10% gold, 50 tasks later": (DRIFT, 0.1, 0, 50, TASKS),
    "Drift, 10% gold, recovers after 100 tasks, 100 tasks later": (DRIFT, 0.1, 0, 100, 100),
    "Too fast, 90% hasty, 50 tasks later": (HASTE, 0.1, 0.9, 50, TASKS),
    "Too fast, 40% hasty, 50 tasks later": (HASTE, 0.1, 0.4, 50, TASKS),
    "Too fast, 90% hasty, recovers after 30 tasks, 50 tasks later": (HASTE, 0.1, 0.9, 50, 30),
}


def simulate(rng: random.Random, careless: range, gold_share: float, hasty_share: float) -> list[Answer]:
    trail, now = [], timezone.now()
    for number in range(1, TASKS + 1):
        is_gold, is_careless = rng.random() < gold_share, number in careless
        hit = rng.random() < (0.5 if is_careless else CAREFUL_ACCURACY) if is_gold else None
        hasty = rng.random() < (hasty_share if is_careless else 0.02)
        purpose, batch = "hidden_gold" if is_gold else "work", (number - 1) // BATCH + 1
        trail.append(Answer(number, batch, purpose, "answered", hit, hasty, 1 if hasty else 20, now, None, False))
    return trail


def measure(rule: Rule, gold_share: float, hasty_share: float, delay: int, duration: int) -> str:
    rng, outcomes = random.Random(0), []
    for _ in range(RATERS):
        start = rng.randint(1, 200)
        careless = range(start, start + duration)
        trail = simulate(rng, careless, gold_share, hasty_share)
        ringing = rule.first_alarm(trail, after=0)
        if ringing is None or ringing[1].id < start:
            continue
        last = ringing[1]
        trail = trail[: last.id + delay]
        counts = []
        for taken in (trail, [answer for answer in trail if answer.batch == last.batch], rule.spell(trail, last)):
            work = [answer.id in careless for answer in taken if answer.can_be_excluded]
            counts += [sum(work), len(work) - sum(work)]
        outcomes.append(counts)
    careless_work, _, batch_careless, batch_careful, range_careless, range_careful = map(
        mean, zip(*outcomes, strict=True)
    )
    return (
        f"{careless_work:.0f} | {batch_careless / careless_work:.0%} | {batch_careful:.1f} | "
        f"{range_careless / careless_work:.0%} | {range_careful:.1f}"
    )


if __name__ == "__main__":
    print("| Scenario | Careless judgments | Batch catches | and takes careful | Range catches | and takes careful |")
    for name, scenario in SCENARIOS.items():
        print(f"| {name} | {measure(*scenario)} |")
