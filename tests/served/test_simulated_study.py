"""A whole study by simulated raters, all working at once over HTTP."""

import random
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from tests.support import samples


def careful(seed):
    """Right on every clear pair, and on most close ones."""
    rng = random.Random(seed)

    def choose(page):
        first, second = samples.qualities(page)
        slips = abs(first - second) == 1 and rng.random() < 0.1
        return rng.choice(["tie", samples.worse_side(page)]) if slips else samples.better_side(page)

    return choose


def test_they_recover_the_planted_order_and_everything_adds_up(served_team, installation):
    study = served_team.open_study(
        cases=30,
        systems=("Vega", "Orion", "Lyra"),
        per_unit=3,
        gold=samples.gold(training=2, exam=40, hidden=12),
        # At the default 0.8 a coin passes one exam in 170, which is too often for a test.
        exam={"items": 20, "pass_mark": 0.95, "attempts": 2},
        breaks={"minutes": 0},
        checks={"repeats": 0.02},
        rules={"too_fast": {"seconds": 2}},
        pay={"per_task": "0.12"},
    )
    coin = random.Random(0)
    clickers = [lambda page: coin.choice(["first", "second"]), lambda page: "first"]
    choosers = [careful(seed) for seed in range(6)] + clickers
    raters = study.raters(len(choosers))
    with ThreadPoolExecutor(len(raters)) as pool:
        journeys = list(pool.map(lambda rater, choose: rater.work(choose, until=("done", "stopped")), raters, choosers))

    assert [journey[-1].step for journey in journeys] == ["done"] * 6 + ["stopped"] * 2
    assert not any(page.step == "task" for journey in journeys[6:] for page in journey)

    judgments, units = study.judgments(), defaultdict(list)
    for judgment in judgments:
        if judgment["purpose"] == "work":
            units[judgment["unit"]].append(judgment)
    assert len(units) == 90
    for answers in units.values():
        assert len({answer["rater"] for answer in answers}) == len(answers) == 3
        assert sorted(Counter(answer["systems"][0] for answer in answers).values()) == [1, 2]
    assert Counter(answer["systems"][0] for answers in units.values() for answer in answers) == dict.fromkeys(
        samples.QUALITY, 90
    )

    ledger = study.ledger()
    answered = sum(page.step in ("training", "exam", "task") for journey in journeys for page in journey)
    assert len(judgments) == answered
    assert sorted((entry["judgment"], entry["rater"]) for entry in ledger) == [(j["id"], j["rater"]) for j in judgments]
    assert {(entry["amount"], entry["currency"]) for entry in ledger} == {("0.12", "USD")}
    progress = study.progress()
    assert (progress["complete"], Decimal(progress["spending"]["earned"])) == (True, Decimal("0.12") * answered)

    overall = study.results()["criteria"]["overall"]
    assert overall["counts"]["judgments"] == 270
    assert [row["system"] for row in overall["ranking"]] == ["Orion", "Lyra", "Vega"]
    assert overall["verdict"] == "Orion beats Lyra and Vega; Lyra beats Vega."
    assert installation.logs() == ""
