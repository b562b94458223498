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
# A study stays pressing if it can be done this soon after its due time, so that a near miss does not become a long one.
GRACE_HOURS = 24
# Steps are no shorter than this share of the time gone by, which bounds their number.
SHORTEST_STEP = 0.01
MOST_MOVES = 10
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
    pressing_places: list[int | None]


def forecast(demand: Demand, now: datetime) -> Forecast:
    """Finds the studies that must go ahead of their priority to be on time, their order, and when all then finish.

    A pressing study keeps its place, or its last few tasks would wait until they too were at risk.
    """
    time_left = np.array(
        [(urgency.due_at - now).total_seconds() / 3600 if urgency.due_at else np.inf for urgency in demand.urgencies]
    )
    has_hope = np.isfinite(time_left) & (demand.owed > NOTHING)
    was_pressing = [study for study in np.flatnonzero(has_hope).tolist() if demand.urgencies[study].is_pressing]
    order = sorted(was_pressing, key=lambda study: demand.urgencies[study].rank)
    while True:
        order, finish = _improved(demand, order, time_left)
        pressing = np.isin(np.arange(len(time_left)), order)
        has_hope &= np.isfinite(finish)
        if (at_risk := has_hope & ~pressing & (finish > SAFE_SHARE * time_left)).any():
            for study in np.flatnonzero(at_risk).tolist():
                due_later = (place for place, other in enumerate(order) if time_left[other] > time_left[study])
                order.insert(next(due_later, len(order)), study)
        elif (late := pressing & _is_too_late(finish, time_left)).any():
            given_up = _to_give_up(demand, pressing, int(np.where(late, time_left, np.inf).argmin()), time_left)
            order.remove(given_up)
            has_hope[given_up] = False
        else:
            return Forecast(finish, _places(order, len(time_left)))


def _improved(demand: Demand, order: list[int], time_left: Floats) -> tuple[list[int], Floats]:
    """Returns a better order of the pressing studies, if one is found, and the hours to each finish under it.

    The earliest due time first is best only where all raters may do all work. A study with few raters may have to go
    ahead of one that is due sooner, but that others can finish.
    """

    def shares_used(finish: Floats) -> list[float]:
        return [finish[study] / max(time_left[study], GRACE_HOURS) for study in order]

    finish = _hours_to_finish(demand, order)
    for _ in range(MOST_MOVES if order else 0):
        used = shares_used(finish)
        tightest = order[int(np.argmax(used))]
        rivals = [study for study in order[: order.index(tightest)] if _shares_raters(demand, tightest)[study]]
        if not rivals or not SAFE_SHARE < max(used) < np.inf:
            break
        moved = [study for study in order if study != tightest]
        moved.insert(moved.index(rivals[-1]), tightest)
        moved_finish = _hours_to_finish(demand, moved)
        makes_one_late = ((moved_finish > time_left) & (finish <= time_left))[order].any()
        if makes_one_late or max(shares_used(moved_finish)) >= max(used):
            break
        order, finish = moved, moved_finish
    return order, finish


def _places(order: list[int], studies: int) -> list[int | None]:
    places = {study: place for place, study in enumerate(order)}
    return [places.get(study) for study in range(studies)]


def _shares_raters(demand: Demand, study: int) -> NDArray[np.bool_]:
    return np.count_nonzero(demand.most[demand.most[:, study] > 0], axis=0) > 0


def _is_too_late(finish: Floats, time_left: Floats) -> NDArray[np.bool_]:
    return finish > np.maximum(time_left, 0) + GRACE_HOURS


def _to_give_up(demand: Demand, pressing: NDArray[np.bool_], late: int, time_left: Floats) -> int:
    """Picks the study to let slip, so that one which cannot be on time does not make others late as well.

    If the late one could be on time by itself, that is the least important, and then the largest, of those that are
    due no later and share its raters.
    """
    alone = replace(demand, owed=np.where(np.arange(len(pressing)) == late, demand.owed, 0))
    if _is_too_late(_hours_to_finish(alone, [late]), time_left)[late]:
        return late
    rivals = np.flatnonzero(pressing & _shares_raters(demand, late) & (time_left <= time_left[late])).tolist()
    return min(rivals, key=lambda study: (demand.urgencies[study].priority, -demand.owed[study]))


def _hours_to_finish(demand: Demand, pressing_order: list[int]) -> Floats:
    """Plays the work forward, from one change in who works on what to the next."""
    ahead = _places(pressing_order, len(demand.owed))
    pressing = np.array([place is not None for place in ahead], dtype=bool)
    ranks = [
        replace(urgency, pressing_place=place).rank for urgency, place in zip(demand.urgencies, ahead, strict=True)
    ]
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
