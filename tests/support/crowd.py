"""Simulated raters who see a study through its rounds."""

import random
import re

from tests.support import samples

NO_BREAKS = {"breaks": {"minutes": 0}}
GATED = {"candidate": "Orion", "baseline": "Lyra"}


def case_of(page):
    return int(re.search(r"\d+", page.prompt)[0])


def mostly(right, seed=0):
    rng = random.Random(seed)
    return lambda page: samples.better_side(page) if rng.random() < right else samples.worse_side(page)


def one_task(rater, choose):
    page = rater.look()
    if page.step == "task":
        answer = choose(page)
        page.send(follow=False, **(answer if isinstance(answer, dict) else {"overall": answer}))
    return page.step


def rate_to_the_end(study, choose=samples.better_side, raters=12):
    """They take turns, and a worker has its turn whenever they all must wait."""
    crowd = study.raters(raters) if isinstance(raters, int) else raters
    while (steps := {one_task(rater, choose) for rater in crowd}) != {"done"}:
        if "task" not in steps or study.team.id:
            study.results()
    return study.results()
