"""Simulated raters. They go through the same functions as people do, on a clock of their own."""

import heapq
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from raters.models import Invitation
from studies.enrollment.joining import Agreement, agree
from studies.models import Study
from studies.work import journey
from studies.work.showing import shown_in
from studies.work.submission import Answers, locked_task, store


@dataclass(frozen=True)
class SimulatedRater:
    invitation: Invitation
    quality: Mapping[str, int]  # By an output's text, which is all that a rater has to go on.
    carelessness: float
    rng: random.Random

    def choose(self, first: str, second: str) -> str:
        if self.carelessness == 1:
            return "first"
        if self.rng.random() < self.carelessness:
            return self.rng.choice(["first", "second"])
        first_score, second_score = (self.quality[text] + self.rng.gauss(0, 0.4) for text in (first, second))
        if max(first_score, second_score) < 0.8:
            return "both_bad"
        if abs(first_score - second_score) < 0.4:
            return "tie"
        return "first" if first_score > second_score else "second"


def run_raters(study: Study, raters: Sequence[SimulatedRater], start: datetime) -> None:
    """Lets the raters work until none has anything left to do. Whoever's clock is furthest behind goes next."""
    participants = [
        participant
        for rater in raters
        if (participant := agree(rater.invitation, study, Agreement(study.terms_version), start))
    ]
    turns = [(start, number) for number in range(len(raters))]
    while turns:
        now, number = heapq.heappop(turns)
        rater, step = raters[number], journey.current_step(participants[number], now)
        later = now + timedelta(seconds=rater.rng.uniform(12, 45))
        if step.task and (task := locked_task(participants[number], step.task.pk)):
            label = rater.choose(*map(str, shown_in(task, study.protocol).outputs))
            store(task, Answers(dict.fromkeys(study.protocol.keys, label)), later)
        elif step.participant and step.participant.feedback_on:
            journey.finish_review(step.participant, step.participant.feedback_on, later)
        elif step.rest:
            later = step.rest.until
        else:
            continue
        heapq.heappush(turns, (later, number))
