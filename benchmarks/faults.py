"""Kills web servers, workers, Redis and PostgreSQL while simulated raters work, and then audits what was stored.

    python benchmarks/faults.py [--rounds N] [--raters N] [--slots N]

Two web servers and two workers share one study. It starts every service itself, and exits 1 if the audit fails.
"""

import argparse
import asyncio
import json
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import aiohttp
import crowd
from lead import Lead
from services import Installation, Service, Services, wait_for

PER_UNIT, DOWN_SECONDS, DEADLINE = 3, 1.5, 1200


class Raters:
    """As people do, they send an answer again until it is taken. Each request goes to any node."""

    def __init__(self, nodes: list[str], paths: list[str]) -> None:
        self.nodes, self.paths, self.hurry, self.stopped = nodes, paths, False, False
        self.acknowledged: dict[str, str] = {}
        self.answers: Counter[Any] = Counter()

    def work(self) -> None:
        asyncio.run(asyncio.wait_for(crowd.together(*map(self._rate, self.paths)), DEADLINE))

    async def _rate(self, path: str) -> None:
        async with crowd.session() as client:
            while crowd.step_of(page := await self._until(client, "GET", path, 200)) != "done" and not self.stopped:
                if answer := crowd.answer_to(page):
                    await self._until(client, "POST", path, 303, data=answer)
                    self.acknowledged |= {answer["_task"]: answer["overall"]} if "_task" in answer else {}
                # They are slow while things are killed, so that the work lasts.
                await asyncio.sleep(0 if self.hurry and answer else random.uniform(0, len(self.paths) / 10))

    async def _until(self, client: aiohttp.ClientSession, method: str, path: str, expect: int, **more: Any) -> str:
        while not self.stopped:
            try:
                return await crowd.fetch(client, method, random.choice(self.nodes) + path, expect, **more)
            except (crowd.Unexpected, aiohttp.ClientError, TimeoutError) as error:
                self.answers[str(error).split()[-1] if isinstance(error, crowd.Unexpected) else "no answer"] += 1
                await asyncio.sleep(0.2)
        return ""


def strike(name: str, victim: Service, raters: Raters) -> int:
    """Returns how many answers were acknowledged while it was down."""
    so_far = len(raters.acknowledged)
    wait_for(lambda: len(raters.acknowledged) >= so_far + 10, 60)
    victim.kill()
    before = len(raters.acknowledged)
    time.sleep(DOWN_SECONDS)
    meanwhile = len(raters.acknowledged) - before
    victim.start()
    victim.wait()
    print(f"Killed {name} at answer {before:,}. {meanwhile} more were taken before it was started again.")
    return meanwhile


def audit(site: Installation, lead: Lead, study: str, raters: Raters, slots: int) -> Iterator[tuple[str, bool]]:
    began, results = time.perf_counter(), lead.current_results(study)
    waited = time.perf_counter() - began
    rows = site.sql("SELECT task_id::text, labels ->> 'overall', id FROM studies_judgment")
    yield (
        f"all {len(raters.acknowledged):,} acknowledged answers are stored once, as given, and no other",
        (sorted(row[:2] for row in rows) == sorted(raters.acknowledged.items())),
    )
    paid = site.sql("SELECT judgment_id, minor_units FROM raters_ledgerentry")
    yield "each is paid once", sorted(paid) == sorted((row[2], 5) for row in rows)
    by_unit = site.sql(
        "SELECT count(*), count(DISTINCT rater_id) FROM studies_judgment "
        "WHERE purpose = 'work' AND NOT surplus GROUP BY unit_id"
    )
    yield f"every unit has {PER_UNIT} judgments by as many raters", by_unit == [(PER_UNIT,) * 2] * (slots // PER_UNIT)
    counted = results["criteria"]["overall"]["counts"]["judgments"]
    yield f"the results had caught up {waited:.1f} s after the last answer", counted == slots
    yield f"no page was a server error (others: {dict(raters.answers)})", set(raters.answers) <= {"503", "no answer"}
    yield "juryroom check finds no fault", json.loads(site.command("check", "--json").stdout)["faults"] == []
    logs = "".join(log.read_text() for log in site.services.folder.glob(f"{site.name}-*.log"))
    yield (
        "no log holds a link or the token",
        not any(
            secret in logs
            for secret in (*(path.split("/")[2] for path in raters.paths), lead.headers["Authorization"][7:])
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=4, help="how often each kind of service is killed")
    parser.add_argument("--raters", type=int, default=30)
    parser.add_argument("--slots", type=int, default=4500)
    given = parser.parse_args()
    with Services() as services, ThreadPoolExecutor(1) as beside:
        postgresql, redis = services.start_postgresql(), services.start_redis()
        lead = Lead(site := Installation(services, "faults", nodes=2))
        study, down = lead.open_study(given.slots // PER_UNIT, PER_UNIT, words=20), Counter[str]()
        working = beside.submit((raters := Raters(site.urls, lead.links(study, given.raters))).work)
        try:
            for number in range(given.rounds):
                nodes = {"a web server": site.servers[number % 2], "a worker": site.workers[number % 2]}
                for name, victim in (nodes | {"Redis": redis, "PostgreSQL": postgresql}).items():
                    down[name] += strike(name, victim, raters)
            raters.hurry = True
            working.result()
        finally:
            raters.stopped = True
        verdicts = [("raters kept working while Redis was down", down["Redis"] > 0)]
        verdicts += audit(site, lead, study, raters, given.slots // PER_UNIT * PER_UNIT)
    print("\n".join(f"{'ok' if held else 'FAILED'}: {claim}" for claim, held in verdicts))
    sys.exit(not all(held for _, held in verdicts))


if __name__ == "__main__":
    main()
