"""When each study will finish, if raters give their likely hours and take the most urgent work first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from studies.design.routing import FAIR_TURN, Urgency

Floats = NDArray[np.float64]
HOURS_IN_A_WEEK = 168
# A study becomes pressing once its priority alone would use up more than this share of the time that it has left.
SAFE_SHARE = 0.6
# A pressing study is not given up for being forecast only this little too late.
HOPELESS_SHARE = 1.15
# Steps are no shorter than this share of the time gone by, which bounds their number.
SHORTEST_STEP = 0.01
NOTHING = 1e-6


@dataclass(frozen=True)
class Demand:
    """All in hours of work. The tables have a row for each rater and a column for each study."""

    urgencies: Sequence[Urgency]
    owed: Floats  # For each study.
    weekly_hours: Floats  # For each rater.
    most: Floats  # What the rater could give the study at most. It is 0 where they may not work on it.
    entry: Floats  # The practice and the exam that they must get through first.


@dataclass(frozen=True)
class Forecast:
    hours_to_finish: Floats  # On the clock. It is infinite for a study whose raters cannot finish it.
    pressing: list[bool]


def forecast(demand: Demand, now: datetime) -> Forecast:
    """Finds the studies that must go ahead of their priority to be on time, and when every study then finishes."""
    time_left = np.array(
        [(urgency.due_at - now).total_seconds() / 3600 if urgency.due_at else np.inf for urgency in demand.urgencies]
    )
    pressing = np.zeros(len(time_left), dtype=bool)
    has_hope = np.isfinite(time_left) & (time_left > 0) & (demand.owed > NOTHING)
    while True:
        finish = _hours_to_finish(demand, pressing)
        has_hope &= np.isfinite(finish)
        if (at_risk := has_hope & ~pressing & (finish > SAFE_SHARE * time_left)).any():
            pressing |= at_risk
        elif (late := pressing & (finish > HOPELESS_SHARE * time_left)).any():
            given_up = _to_give_up(demand, pressing, int(np.where(late, time_left, np.inf).argmin()), time_left)
            pressing[given_up] = has_hope[given_up] = False
        else:
            return Forecast(finish, pressing.tolist())


def _to_give_up(demand: Demand, pressing: NDArray[np.bool_], late: int, time_left: Floats) -> int:
    """Picks the study to let slip, so that one which cannot be on time does not make others late as well.

    If the late one could be on time by itself, that is the least important, and then the largest, of those that are
    due no later and share its raters.
    """
    alone = replace(demand, owed=np.where(np.arange(len(pressing)) == late, demand.owed, 0))
    if _hours_to_finish(alone, pressing)[late] > HOPELESS_SHARE * time_left[late]:
        return late
    shares_raters = (demand.most[demand.most[:, late] > 0] > 0).any(axis=0)
    rivals = np.flatnonzero(pressing & shares_raters & (time_left <= time_left[late])).tolist()
    return min(rivals, key=lambda study: (demand.urgencies[study].priority, -demand.owed[study]))


def _hours_to_finish(demand: Demand, pressing: NDArray[np.bool_]) -> Floats:
    """Plays the work forward, from one change in who works on what to the next."""
    ranks = [replace(urgency, is_pressing=flag).rank for urgency, flag in zip(demand.urgencies, pressing, strict=True)]
    places = {rank: place for place, rank in enumerate(sorted(set(ranks)))}
    place = np.array([places[rank] for rank in ranks], dtype=float)
    owed, entry = demand.owed.copy(), demand.entry.copy()
    room = np.where(demand.weekly_hours[:, None] > 0, demand.most, 0)
    finish, clock = np.where(owed > NOTHING, np.inf, 0), 0.0
    while (is_open := (room > NOTHING) & (owed > NOTHING)).any():
        effort = _shares_of_time(is_open, place, pressing) * demand.weekly_hours[:, None] / HOURS_IN_A_WEEK
        is_entering = entry > NOTHING
        progress = np.where(is_entering, 0, effort)
        rate = progress.sum(axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            until_done = np.where(rate > 0, owed / rate, np.inf)
            until_change = np.where(effort > 0, np.where(is_entering, entry, room) / effort, np.inf).min()
        step = max(min(until_done.min(), until_change), SHORTEST_STEP * clock, 0.01)
        given = np.minimum(progress * step, room)
        room, entry, owed = room - given, entry - effort * step, owed - given.sum(axis=0)
        just_done = (owed <= NOTHING) & np.isinf(finish)
        finish[just_done] = clock + np.minimum(until_done[just_done], step)
        clock += step
    return finish


def _shares_of_time(is_open: NDArray[np.bool_], place: Floats, pressing: NDArray[np.bool_]) -> Floats:
    """Returns the share of each rater's time that each study gets."""
    is_first = is_open & (place == np.where(is_open, place, np.inf).min(axis=1, keepdims=True))
    waits = is_open & ~is_first
    takes_turns = waits.any(axis=1, keepdims=True) & ~(is_first & pressing).any(axis=1, keepdims=True)
    spared = takes_turns / FAIR_TURN
    firsts, waiting = (np.maximum(mask.sum(axis=1, keepdims=True), 1) for mask in (is_first, waits))
    return is_first * (1 - spared) / firsts + waits * spared / waiting
