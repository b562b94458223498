"""The pool, a scorecard and a rater's home, for 1 study and for 200.

    python benchmarks/workforce_pages.py [--studies 200]

A team of 150 simulated raters staffs every study, and five of them work in each. It exits with 1 if a page takes more
queries with many studies than with one.
"""

import argparse
import random
import sys
import time
import tracemalloc
from collections.abc import Callable
from datetime import timedelta
from statistics import median
from urllib.parse import urlsplit

from in_process import add_study, organization

# isort: split
from django.db import connection
from django.test import Client
from django.utils import timezone

from analytics.computing.results import bring_up_to_date
from raters.models import Invitation, Rater
from raters.pool.invitations import Invitee, home_url
from raters.pool.teams import find_teams
from studies.enrollment import joining, staffing
from studies.work import journey
from studies.work.submission import Answers, store
from studies.workforce import importing

RATERS, AT_WORK, TASKS = 150, 5, 12


def add_rated_study(organization_id: int, number: int, rng: random.Random) -> None:
    terms = {"pay": {"per_task": "0.20", "hourly_floor": "12"}, "breaks": {"minutes": 0, "daily_hours": 0}}
    study = add_study(organization_id, f"Study {number}", 40, gold=4, **terms)
    staffing.staff(study, find_teams(["Core"]), {"due_at": timezone.now() + timedelta(days=9)}, actor="benchmark")
    for invitation in Invitation.objects.filter(study_id=study.pk).order_by("rater__name")[:AT_WORK]:
        now = timezone.now() - timedelta(days=60) + timedelta(hours=number)
        participant = joining.agree(invitation, study, joining.Agreement(1), now)
        assert participant
        for _ in range(TASKS):
            step = journey.current_step(participant, now)
            assert step.task and step.participant
            step.task.participant, now = step.participant, now + timedelta(seconds=rng.uniform(15, 45))
            store(step.task, Answers({"overall": rng.choice(["first", "second"])}), now)
    bring_up_to_date(str(study.pk))


def measure(client: Client, path: str) -> tuple[int, float, float]:
    """Returns the queries, the median milliseconds, and the most megabytes that the page held."""
    statements, seconds = [], []

    def note(execute: Callable[..., object], sql: str, *rest: object) -> object:
        statements.append(sql)
        return execute(sql, *rest)

    for _ in range(5):
        started = time.perf_counter()
        assert client.get(path).status_code == 200, path
        seconds.append(time.perf_counter() - started)
    tracemalloc.start()
    with connection.execute_wrapper(note):
        client.get(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return sum("SAVEPOINT" not in sql for sql in statements), 1000 * median(seconds), peak / 2**20


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--studies", type=int, default=200)
    many, rng = parser.parse_args().studies, random.Random(1)
    with organization() as member:
        people = [(line, Invitee(name=f"Simulated {line:03}", teams=["Core"])) for line in range(RATERS)]
        importing.import_people(member.organization_id, people, population="simulated", actor="benchmark")
        add_rated_study(member.organization_id, 0, rng)
        rater, client = Rater.objects.order_by("name")[0], Client(headers={"Host": "localhost"})
        client.force_login(member.user)
        pages = {
            "The pool": "/o/benchmark/pool/",
            "A rater’s page, with the scorecard": f"/o/benchmark/raters/{rater}/",
            "Capacity": "/o/benchmark/pool/capacity/",
            "A rater’s home": urlsplit(home_url(rater) or "").path,
        }
        with_one = {name: measure(client, path) for name, path in pages.items()}
        for number in range(1, many):
            add_rated_study(member.organization_id, number, rng)
        with_many = {name: measure(client, path) for name, path in pages.items()}
    print(f"| Page | Queries, 1 study | {many} studies | Milliseconds, 1 | {many} | Megabytes, {many} |")
    print("|---|---|---|---|---|---|")
    for name in pages:
        (few, fast, _), (more, slow, memory) = with_one[name], with_many[name]
        print(f"| {name} | {few} | {more} | {fast:.0f} | {slow:.0f} | {memory:.0f} |")
    return int(any(with_many[name][0] > with_one[name][0] for name in pages))


if __name__ == "__main__":
    sys.exit(main())
