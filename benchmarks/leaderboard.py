"""A standing leaderboard, by the product's own placement and statistics. Every rater here is simulated.

python benchmarks/leaderboard.py [--scale 0.1] [equal] [cost] [eleventh] [panels]
"""

import argparse
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.special import expit

from analytics.stats import bradley_terry, confidence
from analytics.stats.clustered import Margins, Uncertainty
from analytics.stats.joining import pair_shares
from analytics.stats.panels import panels_of
from analytics.stats.votes import Votes
from studies.design import placement
from studies.protocol.schema import OPPONENTS

TIES, CASE_SD, RATER_SD = 0.15, 0.8, 0.3  # The effects are of a case × system, and of a rater × system.
Item = tuple[int, int, int]  # A case and two systems.


@dataclass(frozen=True)
class World:
    strengths: Sequence[float]
    cases: int
    raters: int
    per_item: int = 3
    last_panel_likes: Sequence[float] | None = None  # If given, new raters judge the last system, and add this.


@dataclass(frozen=True)
class Reading:
    strengths: np.ndarray
    margins: Margins
    panels_differ: bool


class Board:
    """The votes on one simulated board. Systems join in the order of their numbers."""

    def __init__(self, world: World, seed: int) -> None:
        self.world, self.rng, self.dealing = world, np.random.default_rng(seed), random.Random(seed)
        systems = len(world.strengths)
        self.by_case = np.array(world.strengths) + self.rng.normal(0, CASE_SD, (world.cases, systems))
        self.by_rater = self.rng.normal(0, RATER_SD, (2 * world.raters, systems))
        self.by_rater[world.raters :] += world.last_panel_likes or 0
        self.rows = np.zeros((0, 6), dtype=np.int64)  # Case, left, right, rater, twice the score, and period.
        self.items: list[Item] = []
        self.joined: dict[str, int] = {}
        self.period = 0

    def judge(self, items: Sequence[Item], times: int) -> None:
        if not items:
            return
        world, rng = self.world, self.rng
        shown = np.array(items)[rng.permutation(len(items))].repeat(times, axis=0)
        case, (left, right) = shown[:, 0], rng.permuted(shown[:, 1:], axis=1).T
        rater = rng.random((len(items), world.raters)).argsort()[:, :times].ravel()
        if world.last_panel_likes and len(self.joined) == len(world.strengths):
            rater += world.raters
        lead = self.by_case[case, left] - self.by_case[case, right]
        lead += self.by_rater[rater, left] - self.by_rater[rater, right]
        score = np.where(rng.random(len(case)) < TIES, 1, 2 * (rng.random(len(case)) < expit(lead)))
        self.rows = np.r_[self.rows, np.c_[case, left, right, rater, score, np.full(len(case), self.period)]]

    def read(self, count: int | None = None, *, fixed: bool = False, with_panels: bool = True) -> Reading:
        """Reads the first `count` votes: as a leaderboard does or, if `fixed`, as a study at its end."""
        case, left, right, rater, score, period = self.rows[:count].T.copy()
        votes = Votes(left, right, score / 2, case, rater)
        if not fixed:
            shares = np.array(list(pair_shares(self.joined).values()))[: votes.systems]
            votes = replace(votes, shares=shares, panel=panels_of(rater, period)[rater] if with_panels else None)
        wins = bradley_terry.win_matrix(left, right, votes.score, votes.systems)
        fit = bradley_terry.fit(wins)
        with confidence.using(running=not fixed, ongoing=not fixed):
            uncertainty = Uncertainty(votes, wins, fit)
            differ = bool(uncertainty.panels and uncertainty.panels.differ_clearly)
            return Reading(fit.strengths, uncertainty.margins(by_rater=True), differ)

    def open_with(self, systems: int) -> None:
        self.joined = {str(system): 0 for system in range(systems)}
        dealer, names = placement.EvenPairs(OPPONENTS, None, self.dealing), list(self.joined)
        self.items = [
            (case, int(a), int(b)) for case in range(self.world.cases) for a, b in dealer.on_case(names, names)
        ]
        self.judge(self.items, self.world.per_item)

    def admit(self) -> int:
        self.period += 1
        self.joined[str(len(self.joined))] = self.period
        return len(self.joined) - 1

    def place(self, baseline: str | None = None) -> Iterator[None]:
        """Adds the next system, and yields after each step of its placement."""
        world, others, old = self.world, list(self.joined), list(self.items)
        entrant, rivals = self.admit(), dict.fromkeys(range(world.cases), others)
        left = allowance = placement.allowance_of(map(len, rivals.values()), OPPONENTS)
        bought: dict[int, set[str]] = defaultdict(set)
        while left:
            size, standing = placement.step_size(allowance, left), self._standing(entrant)
            step = placement.next_step(str(entrant), standing, rivals, bought, size, self.dealing, baseline)
            if not step:
                return
            for case, opponent in step:
                bought[case].add(opponent)
            items, left = [(case, int(opponent), entrant) for case, opponent in step], left - len(step)
            self.items += items
            self.judge(items, world.per_item)
            again = min(placement.judged_again(len(step) * world.per_item), len(old))
            self.judge(self.dealing.sample(old, again), 1)
            yield

    def _standing(self, entrant: int) -> placement.Standing:
        if not len(self.rows):
            return placement.Standing()
        reading = self.read()
        beats = reading.margins.beats
        settled = np.flatnonzero(beats[entrant] | beats[:, entrant]) if entrant < len(beats) else []
        return placement.Standing(
            {str(at): value for at, value in enumerate(reading.strengths)}, set(map(str, settled))
        )


def ever_claims(world: World, seed: int) -> bool:
    """Lets the systems join one by one, and reads the board after every 50 judgments."""
    board, read_to = Board(world, seed), 0
    board.open_with(1)
    for _ in world.strengths[1:]:
        for _ in board.place():
            while read_to + 50 <= len(board.rows):
                read_to += 50
                if board.read(read_to).margins.beats.any():
                    return True
    return False


def equal_systems(scale: float) -> None:
    print("Ten equal systems join one by one: boards that ever claim a difference (target 5%)")
    for world, runs in ((World([0] * 10, 100, 40, 1), 120), (World([0] * 10, 50, 12), 60)):
        runs = math.ceil(runs * scale)
        claims = sum(ever_claims(world, seed) for seed in range(runs))
        print(f"  {world.cases} cases, {world.raters} raters, {world.per_item} an item: {claims} of {runs}")


def cost_of_deciding(scale: float) -> None:
    """The last system leads by `gap`. Its meetings with the first come in one case after another, for both kinds."""
    print("Median judgments to decide a true gap, over a fixed study's at 80% power (target 1.5)")
    runs = math.ceil(100 * scale)
    for systems, (gap, raters) in product((2, 10), ((0.8, 12), (0.8, 40), (0.4, 40), (0.4, 200))):
        world, sizes = World([0, gap], 3000, raters), np.unique((3 * np.geomspace(20, 3000, 50).round()).astype(int))
        pairs, first, power = math.comb(systems, 2), [], np.zeros((2, len(sizes)))
        for seed in range(runs):
            board = Board(world, seed)
            board.judge([(case, 0, 1) for case in range(world.cases)], world.per_item)
            # The board shares its error as if the two were its first system and its last.
            board.joined = {"0": 0, "1": systems - 1} | {str(other): other - 1 for other in range(2, systems)}
            first.append(next((size for size in sizes if board.read(size).margins.beats[1, 0]), math.inf))
            power += _fixed_decisions(board, sizes, pairs) / runs
        alone, among = (sizes[np.argmax(row >= 0.8)] if row.max() >= 0.8 else math.inf for row in power)
        median = float(np.median(first))
        print(
            f"  system {systems}, gap {gap}, {raters} raters: {median:.0f}; a fixed study of as many systems "
            f"{among} ({median / among:.2f}), of the two alone {alone} ({median / alone:.2f})"
        )


def _fixed_decisions(board: Board, sizes: np.ndarray, pairs: int) -> np.ndarray:
    """Says at which sizes a fixed study decides: with no correction, and as one of `pairs` comparisons."""
    decided = np.zeros((2, len(sizes)))
    for at, size in enumerate(sizes):
        with confidence.using(pair_share=1 / pairs):
            reading = board.read(size, fixed=True)
        decided[:, at] = np.diff(reading.strengths)[0] > reading.margins.differences[1, 0], reading.margins.beats[1, 0]
        if (
            at > 3
            and decided[:, at - 3 : at + 1].all()
            and np.diff(reading.strengths)[0] > 1.4 * reading.margins.corrected[1, 0]
        ):
            decided[:, at:] = 1  # It is far past doubt, and larger sizes cost the most to fit.
            break
    return decided


def eleventh_system(scale: float) -> None:
    print("An eleventh system on 300 cases, against meeting all ten: judgments (target 0.33), width (target 1.3)")
    for raters, per_item in ((12, 3), (40, 3), (40, 1)):
        judgments, widths, runs = [], [], math.ceil(30 * scale)
        for seed in range(runs):
            strength = np.random.default_rng([seed, 1]).uniform(-1, 1)
            world = World([*np.linspace(-1, 1, 10), strength], 300, raters, per_item)
            placed, full = Board(world, seed), Board(world, seed)
            placed.open_with(10)
            full.open_with(10)
            before = len(placed.rows)
            list(placed.place())
            entrant = full.admit()
            full.judge([(case, rival, entrant) for case in range(300) for rival in range(10)], per_item)
            judgments.append((len(placed.rows) - before) / (len(full.rows) - before))
            widths.append(placed.read().margins.strengths[10].sum() / full.read().margins.strengths[10].sum())
        print(
            f"  {raters} raters, {per_item} an item, {runs} boards: judgments {np.mean(judgments):.3f} "
            f"(most {max(judgments):.3f}), width {np.mean(widths):.2f}"
        )


def changed_panel(scale: float) -> None:
    """The entrant is the twin of an old system. New raters like both, or not, by the same amount."""
    print("New raters judge an entrant that is an old system's twin: boards that tell the two apart, and that warn")
    for liking in (0, 0.75, 1.5):
        told_apart, unguarded, warned, runs = 0, 0, 0, math.ceil(60 * scale)
        for seed in range(runs):
            strengths = [*np.linspace(-1, 1, 10), -1 / 3]
            board = Board(World(strengths, 300, 40, 3, [liking * (at in (3, 10)) for at in range(11)]), seed)
            board.open_with(10)
            readings = [(board.read(), board.read(with_panels=False)) for _ in board.place()]
            told_apart += any(reading.margins.beats[10, 3] or reading.margins.beats[3, 10] for reading, _ in readings)
            unguarded += any(reading.margins.beats[10, 3] or reading.margins.beats[3, 10] for _, reading in readings)
            warned += readings[-1][0].panels_differ
        print(f"  liking {liking}, {runs} boards: {told_apart} apart ({unguarded} with no allowance), {warned} warn")


PARTS = {"equal": equal_systems, "cost": cost_of_deciding, "eleventh": eleventh_system, "panels": changed_panel}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of runs")
    arguments = parser.parse_args()
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.scale)
