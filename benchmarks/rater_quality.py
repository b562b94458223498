"""Simulated honest, guessing, one-sided and tiring raters, through the product's own rules.

    python benchmarks/rater_quality.py [--studies N] [--raters N]

It exits 1 if a target is missed.
"""

import argparse
import heapq
import io
import json
import math
import os
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from statistics import mean, median, stdev
from typing import Any

DATA = tempfile.TemporaryDirectory(prefix="juryroom-benchmark-")
os.environ["JURYROOM_DATA"] = DATA.name
for variable in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(variable, None)

from juryroom import startup  # noqa: E402

startup.set_up_django()

from django.core.management import call_command  # noqa: E402
from django.db import transaction  # noqa: E402
from django.utils import timezone  # noqa: E402

from analytics.computing.results import bring_up_to_date  # noqa: E402
from analytics.models import Alert  # noqa: E402
from analytics.monitoring import alarms, watch  # noqa: E402
from analytics.results.study.gold_items import drift_rule  # noqa: E402
from analytics.stored.results import served_results  # noqa: E402
from raters.pool.invitations import Invitee  # noqa: E402
from studies.enrollment import inviting, joining  # noqa: E402
from studies.exchange.uploads.intake import store_file  # noqa: E402
from studies.lifecycle import drafts, states  # noqa: E402
from studies.models import Judgment, Participant, Study  # noqa: E402
from studies.protocol.checks import validate_protocol  # noqa: E402
from studies.review import standing  # noqa: E402
from studies.work import journey  # noqa: E402
from studies.work.showing import shown_in  # noqa: E402
from studies.work.submission import Answers, locked_task, store  # noqa: E402
from tenancy.models.scoping import within  # noqa: E402
from tenancy.organizations import members  # noqa: E402

HONEST, MOST_PAUSED, LONGEST_DELAY = 0.85, 0.05, 12
SEQUENCES, FALLS_AFTER = 40_000, 20
STRENGTHS = {f"system-{number}": (number - 2.5) * 0.4 for number in range(6)}
CROWD = {"honest": 6, "guessing": 2, "one-sided": 2, "tiring": 2}
STAMINA = 40
ARMS = {
    "No checks": {"exam": {"items": 0}, "checks": {"hidden_gold": 0, "repeats": 0, "senior_review": 0}},
    "The defaults": {},
    "20% gold, exclude_batch": {"checks": {"hidden_gold": 0.2}, "rules": {"gold_drift": "exclude_batch"}},
}


@dataclass
class Simulated:
    kind: str
    participant: Participant
    rng: random.Random
    tasks: int = 0  # Since they last trained.
    gold: list[bool] = field(default_factory=list)
    careless: list[int] = field(default_factory=list)  # The ids of the answers that they did not read.

    def is_reading(self) -> bool:
        limit = {"honest": math.inf, "tiring": STAMINA - self.tasks, "falling": FALLS_AFTER - len(self.gold)}
        return limit.get(self.kind, 0) > 0

    def choose(self, first: float, second: float, *, is_gold: bool) -> str:
        if not self.is_reading():
            return "first" if self.kind == "one-sided" else self.rng.choice(["first", "second"])
        chance = (HONEST if first > second else 1 - HONEST) if is_gold else 1 / (1 + math.exp(second - first))
        return "first" if self.rng.random() < chance else "second"


def lines(rows: Iterable[dict[str, Any]]) -> io.BytesIO:
    return io.BytesIO("\n".join(map(json.dumps, rows)).encode())


def open_study(organization: int, cases: int, systems: dict[str, float], gold: dict[str, int], **keys: Any) -> Study:
    protocol = validate_protocol({"title": "Simulated raters", "criteria": [{"key": "overall"}], **keys})
    study = drafts.create_study(organization, protocol, actor="benchmark")
    outputs = (
        {"prompt": f"Case {n}"} | {name: f"Of merit {m:.1f}." for name, m in systems.items()} for n in range(cases)
    )
    store_file(study, "outputs", lines(outputs), actor="benchmark")
    pair = {"first": "Of merit 9.0.", "second": "Of merit 0.0.", "answer": "first"}
    items = (pair | {"prompt": f"Gold {use} {n}", "use": use} for use, count in gold.items() for n in range(count))
    store_file(study, "gold", lines(items), actor="benchmark")
    return states.open_study(study, actor="benchmark")


def run(study: Study, kinds: list[str], seed: int, *, retrains: bool) -> list[Simulated]:
    """Whoever's clock is furthest behind goes next. The watcher runs after each answer, as a worker would."""
    start = timezone.now()
    invited = inviting.invite(study, [Invitee()] * len(kinds), "simulated", actor="benchmark").invitations
    joined = [joining.agree(one, study, joining.Agreement(study.terms_version), start) for one in invited]
    raters = [
        Simulated(kind, one, random.Random(f"{seed}:{n}"))
        for n, (kind, one) in enumerate(zip(kinds, joined, strict=True))
    ]
    turns = [(start, number) for number in range(len(raters))]
    while turns:
        now, number = heapq.heappop(turns)
        rater = raters[number]
        step, later = journey.current_step(rater.participant, now), now + timedelta(seconds=rater.rng.uniform(15, 45))
        if task := step.task:
            merits = [float(re.findall(r"-?\d\.\d", str(text))[0]) for text in shown_in(task, study.protocol).outputs]
            reading, label = rater.is_reading(), rater.choose(*merits, is_gold=bool(task.gold_id))
            judgment = store(locked_task(rater.participant, task.pk), Answers({"overall": label}), later)
            rater.tasks += task.looks_like_work
            rater.gold += [judgment.hit] * (task.purpose == "hidden_gold")
            rater.careless += [judgment.pk] * (not reading)
            if judgment.hit is False:
                watch.watch(rater.participant)
        elif step.name == "review":
            journey.finish_review(step.participant, step.participant.feedback_on, later)
        elif step.rest:
            later = step.rest.until
        elif retrains and standing.can_retrain(step.participant):
            standing.retrain(step.participant, later)
            rater.tasks = 0
        elif step.name != "wait":
            continue
        heapq.heappush(turns, (later, number))
    return raters


def alarm_rates(organization: int, served: int) -> bool:
    """A few raters go through the database, and many more through the function that decided there."""
    met, rng = True, random.Random(0)
    print(f"The drift alarm. {served} raters of each kind through the database, {SEQUENCES:,} through its rule.")
    for volume in (50, 200):
        keys = {
            "exam": {"items": 0},
            "checks": {"hidden_gold": 0.5, "repeats": 0},
            "design": {"judgments_per_unit": 2 * served},
        }
        study = open_study(organization, volume + 1, {"a": 1, "b": 0}, {"hidden": volume}, **keys)
        rule, raters = (
            drift_rule(study.protocol, study.plan),
            run(study, ["honest", "falling"] * served, volume, retrains=False),
        )
        paused = set(Participant.objects.filter(study=study, pause__isnull=False).values_list("pk", flat=True))
        rung = [alarms.drift_alarm(one.gold, rule) for one in raters]
        alike = all(
            (one.participant.pk in paused, len(one.gold)) == (bool(alarm), alarm.at + 1 if alarm else volume)
            for one, alarm in zip(raters, rung, strict=True)
        )

        def first_alarms(honest_for: int, volume: int = volume, rule: Any = rule) -> list[float]:
            draws = (
                [rng.random() < (HONEST if n < honest_for else 0.5) for n in range(volume)] for _ in range(SEQUENCES)
            )
            return [alarm.at + 1 if (alarm := alarms.drift_alarm(hits, rule)) else math.inf for hits in draws]

        share = mean(at < math.inf for at in first_alarms(volume))
        delays = [median(at - start for at in first_alarms(start) if at > start) for start in (0, FALLS_AFTER)]
        print(
            f"  Over {volume} gold items: {share:.2%} of honest 85% raters are ever paused (target 5%). A fall to "
            f"50% is caught in a median of {delays[1]:g} items, and of {delays[0]:g} from the first item"
            f"{' (target 12)' * (volume == 50)}.\n    In the database, "
            f"{sum(map(bool, rung[::2]))} of {served} honest and "
            f"{sum(map(bool, rung[1::2]))} of {served} falling raters were paused, "
            f"{'each at the item that the rule names' if alike else 'NOT as the rule says'}."
        )
        met &= alike and share <= MOST_PAUSED and (volume != 50 or max(delays) <= LONGEST_DELAY)
    return met


def ranking_gain(organization: int, studies: int) -> bool:
    kinds = [kind for kind, count in CROWD.items() for _ in range(count)]
    print(f"\nThe ranking, over {studies} studies of 6 systems and 1,350 judgments. Raters: {CROWD}.")
    errors, fates = defaultdict(list), defaultdict(Counter)
    for arm, keys in ARMS.items():
        careless, tasks, decided = [], [], []
        for seed in range(studies):
            study = open_study(organization, 30, STRENGTHS, {"training": 3, "exam": 60, "hidden": 80}, **keys)
            raters = run(study, kinds, seed, retrains=True)
            bring_up_to_date(str(study.pk))
            results = served_results(study, "benchmark").criteria["overall"]
            errors[arm].append(
                mean((entry.strength.value - STRENGTHS[entry.system]) ** 2 for entry in results.ranking) ** 0.5
            )
            ahead = (
                (lead.low > 0 or lead.high < 0, lead.value, *map(STRENGTHS.get, lead.systems))
                for lead in results.differences
            )
            decided.append(mean(clear and value * (a - b) > 0 for clear, value, a, b in ahead))
            counted = set(study.judgments.counted().values_list("pk", flat=True))
            careless.append(sum(len(counted.intersection(one.careless)) for one in raters) / len(counted))
            tasks.append(Judgment.objects.filter(study=study).count())
            for one in raters:
                alerts = Alert.objects.filter(study=study, rater=one.participant.rater_id).exclude(state="withdrawn")
                failed = Participant.objects.filter(pk=one.participant.pk, stage="failed", qualification=None)
                fates[arm, one.kind].update(
                    {*alerts.values_list("kind", flat=True), *["failed the exam"] * failed.count()}
                )
        spread = stdev(errors[arm]) / studies**0.5 if studies > 1 else math.nan
        print(
            f"  {arm}: error of the strengths {mean(errors[arm]):.3f} ± {spread:.3f}; "
            f"{mean(decided):.0%} of pairs rightly told apart; {mean(careless):.0%} of counted answers unread; "
            f"{mean(tasks):,.0f} tasks in all."
        )
        for kind, count in CROWD.items():
            shares = [f"{name} {n / (count * studies):.0%}" for name, n in fates[arm, kind].most_common()]
            print(f"      {kind}: {', '.join(shares) or 'no alert'}")
    without, *others = (mean(errors[arm]) for arm in ARMS)
    print("  The checks cut the error by " + " and ".join(f"{1 - one / without:.0%}" for one in others) + ".")
    return max(others) < without


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=10)
    parser.add_argument("--raters", type=int, default=25)
    chosen = parser.parse_args()
    call_command("migrate", verbosity=0)
    organization = members.create_organization(
        "benchmark", "owner@benchmark.invalid", actor="benchmark"
    ).organization_id
    with within(organization), transaction.atomic():
        met = [alarm_rates(organization, chosen.raters), ranking_gain(organization, chosen.studies)]
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
