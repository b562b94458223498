"""150 simulated raters on ten studies, in simulated time, through the functions that people's pages call.

    python benchmarks/workforce.py [--seed 1]

Each rater states their hours, works about that much in sittings at random times, and takes what their home puts first.
It exits with 1 if a due date that capacity allows is missed, a break or a daily limit is broken, or a forecast that was
made at a quarter done is over 20% off.
"""

import argparse
import heapq
import random
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
from in_process import add_study, organization
from scipy.optimize import linprog

# isort: split
from analytics.workforce.capacity import update_routing
from raters.models import Consent, Invitation, Rater
from raters.pool.invitations import Invitee, reachable_from_home
from raters.pool.teams import find_teams
from studies.enrollment import joining, staffing
from studies.exchange import integrity
from studies.models import Judgment, Study
from studies.work import journey, participants
from studies.work.submission import Answers, store
from studies.workforce import importing
from studies.workforce.offers import offers_for

START, HOUR, DAY = datetime(2030, 1, 7, tzinfo=UTC), timedelta(hours=1), timedelta(days=1)
TEAMS = {"general": 70, "medical": 40, "legal": 25, "night": 15}
BREAKS = {"batch_size": 12, "minutes": 5, "daily_hours": 2}
SECONDS_A_TASK, PER_UNIT, MOST_ERROR = 240, 3, 0.2


@dataclass
class Plan:
    name: str
    teams: list[str]
    cases: int
    priority: int
    due_in_days: float | None
    study: Study = field(init=False)
    filled: int = 0
    forecast: tuple[datetime, datetime | None] | None = None  # When it was made, and what it said.
    finished_at: datetime | None = None


PLANS = [
    Plan("A", ["general"], 1300, 2, None),
    Plan("B", ["general"], 500, 0, 3),
    Plan("C", ["general", "night"], 800, -1, 6),
    Plan("D", ["medical"], 500, 1, 9),
    Plan("E", ["medical"], 450, 0, 4),
    Plan("F", ["medical", "legal"], 500, 0, 12),
    Plan("G", ["legal"], 700, 0, 2),  # Its team cannot do this in time.
    Plan("H", ["legal"], 250, 0, 4),
    Plan("I", ["night"], 300, 0, 7),
    Plan("J", ["general", "medical"], 500, -1, None),
]


@dataclass
class Person:
    rater: Rater
    team: str
    hours: float  # That they really give in a week.
    pace: float


def set_up(organization_id: int, rng: random.Random) -> list[Person]:
    teams = [team for team, size in TEAMS.items() for _ in range(size)]
    listed = [
        (line, Invitee(name=f"Simulated {line}", teams=[team], weekly_hours=rng.choice([3, 5, 8, 12])))
        for line, team in enumerate(teams)
    ]
    importing.import_people(organization_id, listed, population="simulated", actor="benchmark")
    for plan in PLANS:
        design = {"judgments_per_unit": PER_UNIT}
        plan.study = add_study(
            organization_id, plan.name, plan.cases, design=design, breaks=BREAKS, pay={"per_hour": "20"}
        )
        due_at = START + plan.due_in_days * DAY if plan.due_in_days else None
        staffing.staff(
            plan.study, find_teams(plan.teams), {"priority": plan.priority, "due_at": due_at}, actor="benchmark"
        )
    raters = {rater.name: rater for rater in Rater.objects.all()}
    return [
        Person(
            raters[row.name],
            row.teams[0],
            (row.weekly_hours or 0) * rng.uniform(0.75, 1.25),
            rng.lognormvariate(0, 0.25),
        )
        for _, row in listed
    ]


def sittings_of(person: Person, rng: random.Random, days: int) -> list[tuple[datetime, datetime]]:
    """On five days of seven, at some time of day. Some would pass the daily limit, if Juryroom let them."""
    sittings = []
    for day in range(days):
        if rng.random() < 5 / 7:
            start = START + day * DAY + rng.uniform(0, 20) * HOUR
            sittings.append((start, start + person.hours / 5 * rng.uniform(0.6, 1.4) * HOUR))
    return sittings


class Run:
    def __init__(self, people: list[Person], rng: random.Random) -> None:
        self.people, self.rng, self.plans = people, rng, {plan.study.pk: plan for plan in PLANS}
        self.sittings = [sittings_of(person, rng, 60) for person in people]
        self.in_study: dict[int, Invitation] = {}
        self.on_screen: dict[int, journey.Step] = {}

    def play(self) -> None:
        events = [(start, who, end) for who, own in enumerate(self.sittings) for start, end in own]
        heapq.heapify(events)
        next_sweep = START
        while events and not all(plan.finished_at for plan in PLANS):
            now, who, end = heapq.heappop(events)
            if now >= next_sweep:  # The worker does this each minute.
                next_sweep = now + HOUR
                update_routing(now)
            if step := self.on_screen.pop(who, None):
                self.send(step, now)
            if now < end and (again := self.go_on(who, now)):
                heapq.heappush(events, (again, who, end))
            else:
                self.in_study.pop(who, None)

    def send(self, step: journey.Step, now: datetime) -> None:
        assert step.task and step.participant
        step.task.participant = participants.lock(step.participant)
        judgment = store(step.task, Answers({"overall": self.rng.choice(["first", "second"])}), now)
        plan = self.plans[step.participant.study_id]
        plan.filled += bool(judgment and judgment.slot_id)
        if plan.forecast is None and plan.filled >= plan.cases * PER_UNIT / 4:
            [row] = [row for row in update_routing(now).studies if row.study == plan.study.pk]
            plan.forecast = now, row.likely_finish
        if plan.filled == plan.cases * PER_UNIT:
            plan.finished_at = plan.finished_at or now

    def go_on(self, who: int, now: datetime) -> datetime | None:
        """Returns when they next act. They look at their home after a break, and when a study has nothing more."""
        person = self.people[who]
        for _ in range(2):
            if who not in self.in_study:
                rater = Rater.objects.get(pk=person.rater.pk)
                if not (offers := offers_for(rater, reachable_from_home(rater.pk), now)):
                    return None
                self.in_study[who] = offers[0].invitation
            invitation = self.in_study[who]
            study = self.plans[invitation.study_id].study
            participant = participants.find_participant(invitation) or joining.agree(
                invitation, study, joining.Agreement(1), now
            )
            assert participant
            step = journey.current_step(participant, now)
            if step.task:
                self.on_screen[who] = step
                return now + timedelta(
                    seconds=min(SECONDS_A_TASK * person.pace * self.rng.lognormvariate(-0.08, 0.4), 1500)
                )
            del self.in_study[who]
            if step.rest:
                return None if step.rest.for_the_day else step.rest.until
        return None


def can_be_on_time(plans: list[Plan], run: Run) -> bool:
    """Whether any split of each team's real sittings would meet these due dates, by a linear program."""
    dues = sorted({0.0, *(plan.due_in_days or 0 for plan in plans)})
    periods, tasks = list(pairwise(dues)), defaultdict(float)
    for person, sittings in zip(run.people, run.sittings, strict=True):
        seconds = SECONDS_A_TASK * person.pace + 60 * BREAKS["minutes"] / BREAKS["batch_size"]
        for start, end in sittings:
            for first, last in periods:
                if first <= (start - START) / DAY < last:
                    tasks[person.team, last] += min(end - start, BREAKS["daily_hours"] * HOUR).total_seconds() / seconds
    shares = [
        (plan, team, last)
        for plan in plans
        for team in plan.teams
        for _, last in periods
        if last <= (plan.due_in_days or 0)
    ]
    supply = [[share[1:] == key for share in shares] for key in tasks]
    demand = [[-(share[0] is plan) for share in shares] for plan in plans]
    limits = [*tasks.values(), *(-plan.cases * PER_UNIT for plan in plans)]
    return bool(linprog(np.zeros(len(shares)), A_ub=np.array(supply + demand, dtype=float), b_ub=limits).success)


def broken_rests() -> tuple[int, int, int]:
    """Counts the tasks that were handed out during a break, and past the daily limit, and the breaks."""
    by_rater = defaultdict(list)
    for rater, *row in Judgment.objects.order_by("pk").values_list("rater", "started_at", "submitted_at", "seconds"):
        by_rater[rater].append(row)
    in_a_break = past_the_day = breaks = 0
    for rater, rows in by_rater.items():
        # Reading a consent is work too, and can begin a day.
        consents = sorted(Consent.objects.filter(rater=rater).values_list("given_at", flat=True))
        in_a_row, day_began, day_seconds = 0, rows[0][0], 0.0
        for before, (started, submitted, seconds) in zip([rows[0], *rows], rows, strict=False):
            while consents and consents[0] <= started:
                if (agreed := consents.pop(0)) >= day_began + DAY:
                    day_began, day_seconds = agreed, 0
            if started - before[1] >= timedelta(minutes=BREAKS["minutes"]):
                breaks, in_a_row = breaks + (in_a_row == BREAKS["batch_size"]), 0
            in_a_break += (in_a_row := in_a_row + 1) > BREAKS["batch_size"]
            past_the_day += started < day_began + DAY and day_seconds >= 3600 * BREAKS["daily_hours"]
            if submitted >= day_began + DAY:
                day_began, day_seconds = submitted, 0
            day_seconds += seconds
    return in_a_break, past_the_day, breaks


def report(run: Run) -> bool:
    dated = [plan for plan in PLANS if plan.due_in_days]
    allowed = [plan for plan in dated if can_be_on_time([plan], run)]
    print(
        f"Capacity allows {len(allowed)} of the {len(dated)} due dates. "
        f"All of those together: {can_be_on_time(allowed, run)}."
    )
    print("| Study | Priority | Judgments | Due on day | Done | Forecast at a quarter | Off by | Of the time left |")
    print("|---|---|---|---|---|---|---|---|")
    is_met = True
    for plan in PLANS:
        assert plan.finished_at and plan.forecast and not list(integrity.find_faults(plan.study))
        took, made, said = (
            (moment - START) / DAY if moment else np.inf for moment in (plan.finished_at, *plan.forecast)
        )
        figures = f"{took:.1f} | {said:.1f} | {said / took - 1:+.0%} | {(said - made) / (took - made) - 1:+.0%}"
        print(f"| {plan.name} | {plan.priority} | {plan.filled:,} | {plan.due_in_days or '–'} | {figures} |")
        is_met &= abs(said / took - 1) <= MOST_ERROR and (plan not in allowed or took <= (plan.due_in_days or 0))
    in_a_break, past_the_day, breaks = broken_rests()
    print(f"Tasks handed out during one of {breaks:,} breaks: {in_a_break}. Past the daily limit: {past_the_day}.")
    return is_met and not (in_a_break or past_the_day)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=1)
    rng = random.Random(parser.parse_args().seed)
    with organization() as member:
        run = Run(set_up(member.organization_id, rng), rng)
        run.play()
        return 0 if report(run) else 1


if __name__ == "__main__":
    sys.exit(main())
