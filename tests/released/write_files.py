"""Fills an installation with simulated work, and writes its backup, a bundle and their figures. See README.md."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

import django
import time_machine

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
os.environ["JURYROOM_ALLOW_PRIVATE_CALLS"] = "true"
django.setup()

from django.core.management import call_command  # noqa: E402
from rest_framework.test import RequestsClient  # noqa: E402

from juryroom import secret_key  # noqa: E402
from juryroom.backup import write_backup  # noqa: E402
from tenancy.organizations import members, tokens  # noqa: E402
from tests.support import judges, samples  # noqa: E402
from tests.support.studies import settle  # noqa: E402
from tests.support.team import Team  # noqa: E402

FOLDER = Path(__file__).parent
# In the past, so that no row lies in the future of a machine that runs the tests.
START = datetime(2025, 1, 6, 9, tzinfo=UTC)


def case_number(page):
    return int(page.prompt.removeprefix("Question ").removesuffix("?"))


def make_team():
    member = members.create_organization("acme", "owner@acme.example", actor="test")
    _, token = tokens.create_token(member, "Test", actor="test")
    team = Team("http://testserver", RequestsClient, "acme", token, None)
    team.id = member.organization_id
    return team


def run_closed_study(team, clock):
    """Four raters who sometimes disagree, a judge, an adjudication, an exclusion and an amendment."""
    study = team.open_study(
        title="Closed: three systems",
        cases=10,
        systems=samples.QUALITY,
        per_unit=4,
        rules={"adjudicate": "any_disagreement"},
        pay={"per_task": "0.125"},
        analysis={"candidate": "Orion", "baseline": "Lyra"},
    )
    for number, rater in enumerate(study.raters(4)):

        def choose(page, number=number):
            mistakes = {0: "tie", 1: samples.worse_side(page)}
            return mistakes.get((case_number(page) * (number + 1) + number) % 7, samples.better_side(page))

        rater.work(samples.taking(clock, 12 + number, choose))
    with judges.Endpoint() as endpoint:
        judges.judged_by(study, endpoint)
    disputes = study.call("GET", "disputes/")["results"]
    dispute = next(dispute for dispute in disputes if "merit 3" in "".join(dispute["outputs"]))
    settle(study, dispute)
    mistaken = next(judgment for judgment in study.judgments("work") if judgment["unit"] != dispute["unit"])
    study.call("POST", "exclusions/", json={"judgments": [mistaken["id"]], "reason": "Sent by mistake."})
    study.call("POST", "amendments/", json={"protocol": {"claim": "Orion wins."}, "reason": "It was left out."})
    study.call("POST", "close/")
    return study


def start_open_study(team, clock):
    """Two raters have passed the exam and done part of the work. A third has only a link."""
    study = team.draft(
        title="Open: two systems",
        criteria=[{"key": "overall", "question": "Which reply is better? 哪个回答更好？"}],
        design={"judgments_per_unit": 3},
        exam={"items": 2, "valid_days": 36_500},
        checks={"repeats": 0, "hidden_gold": 0.3},
        pay={"per_task": "0.25", "hourly_floor": "12.00", "budget": "500"},
    )
    outputs = samples.outputs(12)
    outputs[0]["output"] = f"I am Orion, a model trained by OpenAI. {outputs[0]['output']}"
    study.upload("outputs", outputs)
    study.upload("gold", samples.gold(training=1, exam=2, hidden=4))
    study.call("POST", "open/")
    raters = study.raters(2)
    for rater, tasks in zip(raters, (14, 9), strict=True):
        while tasks:
            page = rater.look()
            if page.html.select("[type=radio]"):
                rater.answer(samples.taking(clock, 90))
                tasks -= 1
            else:
                page.send(follow=False)
    study.links(1)
    return study


def figures_of(study):
    overall = study.results()["criteria"]["overall"]
    return {
        "id": study.id,
        "study": study.call("GET"),
        "raters": study.every("raters/"),
        "judgments": study.judgments(),
        "ledger": study.ledger(),
        "results": {part: overall.get(part) for part in ("counts", "agreement", "ranking", "sensitivity", "judges")},
    }


def main(clock):
    call_command("migrate", verbosity=0)
    secret_key.require_the_installations()
    team = make_team()
    closed = run_closed_study(team, clock)
    paid = team.call("POST", "payouts/prepare/")
    team.call("POST", f"payouts/{paid['id']}/paid/")
    running = start_open_study(team, clock)
    team.call("POST", "payouts/prepare/")
    bonus = {"kind": "bonus", "amount": "1.50", "note": "For careful work.", "key": "first-bonus"}
    running.call("POST", f"raters/{running.judgments()[0]['rater']}/ledger/", json=bonus)

    bundle = closed.call("GET", "bundle/")
    (FOLDER / "bundle.zip").write_bytes(bundle.content)
    payouts = team.every("payouts/")
    figures = {
        "token": team.token,
        "open": figures_of(running),
        "closed": figures_of(closed),
        "judge_labels": closed.every("judges/bot/labels/"),
        "seal": bundle.headers["Bundle-Seal"],
        "owed": team.every("payouts/owed/"),
        "payouts": payouts,
        "payout_files": {
            payout["id"]: team.call("GET", f"payouts/{payout['id']}/files/payout.csv").content.decode()
            for payout in payouts
        },
    }
    figures["rows"] = write_backup(FOLDER / "backup.zip")
    (FOLDER / "figures.json").write_text(json.dumps(figures, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with time_machine.travel(START, tick=False) as traveller:
        main(traveller)
