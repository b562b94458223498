"""The planner, the looks and adaptive pairs, on simulated raters. Every decision is taken by the product's own code.

    python benchmarks/fewer_judgments.py [--scale SHARE] [--data FOLDER] [plan] [pilots] [looks] [adaptive] [replay]

`--scale 0.2` runs a fifth of the studies. It exits 1 if a target is missed.
"""

import argparse
import csv
import math
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations, islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.special import expit

from analytics.planning.assumptions import PAIRWISE, PASS_RATE, SCALE, assumptions_for
from analytics.planning.sizing import PowerModel, Size
from analytics.results.criterion.comparison import compare
from analytics.results.criterion.describe import read_answers
from analytics.results.criterion.likeness import describe_likeness
from analytics.results.criterion.options import YES_NO, Options, Scale
from analytics.results.study import decision
from analytics.results.table import Coded, RatingTable, rating_table
from analytics.stats.spending import look_levels
from studies.design import cyclic, rounds
from studies.design.plan import Plan
from studies.formats.turns import case_of_turn
from studies.protocol.checks import validate_protocol
from studies.protocol.schema import Protocol

Rng = np.random.Generator
Batch = dict[str, Any]
FIVE = Scale("ordinal", list("12345"), np.arange(1.0, 6), declared=True)
ANSWERS = {PAIRWISE: ["right", "tie", "left"], SCALE: FIVE.labels, PASS_RATE: YES_NO.labels}
NUMBERS = [f"{number:06}" for number in range(100_000)]
NAMES = [f"s{number:02}" for number in range(100)]


@dataclass(frozen=True)
class World:
    """Strengths are best first. Effects are of a case or a rater on each system, in the same logits."""

    strengths: Sequence[float]
    form: str = PAIRWISE
    case_sd: float = 0.8
    rater_sd: float = 0.3
    ties: float = 0.15
    turns: int = 1  # Cases come in conversations of this many.
    carried: float = 1  # The part of a case's variance that its whole conversation has in common.
    skew: float = 0  # The k-th rater takes work at a rate of 1/k to this power.


@cache
def names_of_cases(turns: int) -> list[str]:
    """The product knows a conversation's turns by their names."""
    return [case_of_turn(NUMBERS[number // turns], number % turns + 1) for number in range(len(NUMBERS))]


class Crowd:
    """One study's simulated cases and raters."""

    def __init__(self, world: World, size: Size, rng: Rng) -> None:
        self.world, self.size, self.rng, systems = world, size, rng, len(world.strengths)
        self.by_case = world.strengths + rng.normal(0, world.case_sd, (size.cases, systems))
        self.names = names_of_cases(world.turns)
        if world.turns > 1:
            conversation = np.arange(size.cases) // world.turns
            by_conversation = rng.normal(0, world.case_sd, (conversation[-1] + 1, systems))[conversation]
            by_turn = (self.by_case - world.strengths) * math.sqrt(1 - world.carried)
            self.by_case = world.strengths + by_turn + by_conversation * math.sqrt(world.carried)
        self.by_rater = rng.normal(0, world.rater_sd, (size.raters, systems))
        if world.form != PAIRWISE:  # Hard cases, and strict raters.
            self.by_case += rng.normal(0, 1, (size.cases, 1))
            self.by_rater += rng.normal(0, 0.4, (size.raters, 1))

    def judge(self, case: Any, shown: Any) -> Batch:
        """`shown` has a row of systems for each unit. Each unit gets different raters."""
        rng, size = self.rng, self.size
        rater = self._raters_for(len(case)).ravel()
        case, shown = case.repeat(size.per_unit), rng.permuted(shown.repeat(size.per_unit, axis=0), axis=1)
        worth = self.by_case[case[:, None], shown] + self.by_rater[rater[:, None], shown]
        batch = {
            "case": Coded(self.names[: size.cases], case),
            "rater": Coded(NUMBERS[: size.raters], rater),
            "left": Coded(NAMES, shown[:, 0]),
        }
        if self.world.form == PAIRWISE:
            answer = np.where(
                rng.random(len(case)) < self.world.ties, 1, 2 * (rng.random(len(case)) < expit(worth @ [1, -1]))
            )
            batch["right"] = Coded(NAMES, shown[:, 1])
        else:
            felt = worth[:, 0] + rng.logistic(size=len(case))
            answer = np.digitize(felt, [-3, -1, 1, 3]) if self.world.form == SCALE else 1 * (felt > -1.5)
        return batch | {"answer": Coded(ANSWERS[self.world.form], answer)}

    def _raters_for(self, units: int) -> np.ndarray:
        rng, raters, per_unit = self.rng, self.size.raters, self.size.per_unit
        if not self.world.skew:
            steps = rng.integers(1, max(2, raters // per_unit), (units, per_unit)).cumsum(axis=1)
            return (rng.integers(raters, size=(units, 1)) + steps) % raters
        rates = np.arange(1.0, raters + 1) ** -self.world.skew
        chosen = np.full((units, per_unit), -1)
        for seat in range(per_unit):
            waiting = np.arange(units)
            while len(waiting):  # Whoever is on a unit already is drawn again.
                chosen[waiting, seat] = rng.choice(raters, len(waiting), p=rates / rates.sum())
                waiting = waiting[(chosen[waiting, :seat] == chosen[waiting, seat, None]).any(axis=1)]
        return chosen

    def everything(self, cases: range) -> Batch:
        systems = range(len(self.world.strengths))
        units = np.array(list(combinations(systems, 2 if self.world.form == PAIRWISE else 1)))
        return self.judge(np.array(cases).repeat(len(units)), np.tile(units, (len(cases), 1)))


def protocol_for(world: World, pairs: Any = "all", **analysis: Any) -> Protocol:
    forms = {PAIRWISE: {}, SCALE: {"form": "scale", "levels": list("abcde")}, PASS_RATE: {"form": "category"}}
    criterion = {"key": "overall", "question": "?", **forms[world.form]}
    return validate_protocol({"title": "-", "criteria": [criterion], "design": {"pairs": pairs}, "analysis": analysis})


def glance(protocol: Protocol, batches: list[Batch], spent: float = 1) -> tuple[decision.Glance, RatingTable, Scale]:
    analysis, known = protocol.analysis, {"scale": FIVE, "category": YES_NO}.get(protocol.criteria[0].form)
    options = Options(
        known_scale=known, spent=spent, pair=(analysis.candidate, analysis.baseline) if analysis.candidate else None
    )
    answers = read_answers(rating_table(batches), options)[0]
    return decision.glance_at(answers.table, answers.scale, options), answers.table, answers.scale


@dataclass(frozen=True)
class Ending:
    outcome: str
    judgments: int
    leader: str


def with_looks(
    protocol: Protocol, cases: int, systems: list[str], judge: Callable[[range, Any], Batch], *, naive: bool = False
) -> Ending:
    """As on a server, a look chooses the pairs of the round after the next, which is already out."""
    by_look = rounds.cases_by_look(cases, protocol.looks, adaptive=protocol.is_adaptive)
    levels, batches, chosen = look_levels(by_look, 0.05, evenly=protocol.is_adaptive), [], [None, None]
    for start, end, level in zip([0, *by_look], by_look, levels, strict=False):
        batches.append(judge(range(start, end), chosen.pop(0)))
        results = glance(protocol, batches, 1 if naive else level / 0.05)[0]
        finding = decision.finding_of(protocol, {"overall": results}, systems)
        chosen.append(finding.comparisons if protocol.is_adaptive else None)
        if finding.outcome != "go_on":
            break
    leader = results.comparison.best_first[0]
    return Ending(finding.outcome, sum(len(batch["answer"]) for batch in batches), leader)


LARGE_PILOT = Size(100_000, 3000, 5)


@dataclass(frozen=True)
class Design:
    name: str
    world: World
    per_unit: int = 3
    margin: float | None = None
    looks: int = 1
    raters: int | None = None

    @cached_property
    def protocol(self) -> Protocol:
        guardrails = [{"criterion": "overall", "margin": self.margin}] if self.margin else []
        return protocol_for(self.world, candidate=NAMES[0], baseline=NAMES[1], looks=self.looks, guardrails=guardrails)

    @cached_property
    def difference(self) -> float:
        """The true one, from a very large study in which every rater does a little."""
        if self.margin:
            return 0
        world = replace(self.world, turns=1, skew=0)
        truth = Crowd(world, Size(100_000, 100_000, 10), np.random.default_rng(2)).everything(range(100_000))
        return glance(self.protocol, [truth])[0].reported.candidate_lead.value

    def question_after(self, pilot: Size, rng: Rng) -> PowerModel:
        """With what the product measures in a pilot of this size."""
        world, systems = self.world, len(self.world.strengths)
        _, table, scale = glance(self.protocol, [Crowd(world, pilot, rng).everything(range(pilot.cases))])
        likeness = describe_likeness(table, scale, compare(table, scale, Options()))
        # The planner reads nothing else of a pilot's results.
        results = SimpleNamespace(
            likeness=likeness, counts=SimpleNamespace(judgments=len(table.case), cases=pilot.cases)
        )
        assumed = {entry.name: entry.value for entry in assumptions_for(world.form, {}, results, "a pilot")}
        if world.form == PASS_RATE:
            assumed["pass_rate"] -= self.difference / 2
        units = math.comb(systems, 2) if world.form == PAIRWISE else systems
        gold = Plan(training_gold=3, exam_gold=20)
        return PowerModel(self.protocol, world.form, assumed, gold, systems, units, self.margin)

    def size_for(self, question: PowerModel) -> Size | None:
        if self.raters:
            return question.cases_for(self.difference, 0.8, self.raters, self.per_unit)
        return question.smallest(self.difference, 0.8, self.per_unit)

    def planned(self, pilot: Size = LARGE_PILOT) -> tuple[Size, float, float]:
        """Gives the size, its promised power and the true difference."""
        question = self.question_after(pilot, np.random.default_rng(1))
        size = self.size_for(question)
        return size, question.power(self.difference, size), self.difference

    def real_power(self, size: Size, studies: int, rng: Rng) -> float:
        return float(np.mean([self.succeeds(size, rng) for _ in range(studies)]))

    def powers_after(self, pilot: Size, pilots: int, studies: int, rng: Rng) -> np.ndarray:
        """Returns the real power of the plan that each of many pilots leads to, or 0 if it leads to none."""
        sizes = [self.size_for(self.question_after(pilot, rng)) for _ in range(pilots)]
        return np.array([self.real_power(size, studies, rng) if size else 0 for size in sizes])

    def run(self, size: Size, rng: Rng, *, naive: bool = False) -> Ending:
        crowd = Crowd(self.world, size, rng)
        return with_looks(self.protocol, size.cases, NAMES, lambda cases, _: crowd.everything(cases), naive=naive)

    def succeeds(self, size: Size, rng: Rng) -> bool:
        if self.looks > 1:
            ending = self.run(size, rng)
            return (ending.outcome, ending.leader) == ("winner", NAMES[0])
        results = glance(self.protocol, [Crowd(self.world, size, rng).everything(range(size.cases))])[0]
        gate = decision.rule_on_candidate(self.protocol, {"overall": results})
        return gate.guardrails[0].status == "met" if self.margin else gate.primary.status == "ahead"


PAIR = World([0.3, 0])
DESIGNS = [
    Design("Pairs, three raters each", PAIR),
    Design("Pairs, one rater each", PAIR, per_unit=1),
    Design("Pairs, no case or rater effects", World([0.3, 0], case_sd=0, rater_sd=0)),
    Design("Pairs, 40% ties and strong tastes", World([0.6, 0], rater_sd=0.6, ties=0.4)),
    Design("Pairs, only 8 raters", World([0.9, 0]), raters=8),
    Design("One pair among four systems", World([0.4, 0, 0.2, 0.2])),
    Design("A scale of five", World([0.4, 0], SCALE)),
    Design("A pass rate", World([0.5, 0], PASS_RATE)),
    Design("A guardrail on pairs", World([0, 0]), margin=0.1),
    Design("A guardrail on a pass rate", World([0, 0], PASS_RATE), margin=0.05),
    Design("A guardrail on a rate of 97%", World([3, 3], PASS_RATE), margin=0.03),
    Design("Pairs, with ten looks", PAIR, looks=10),
    Design("Conversations of five turns", World([0.3, 0], turns=5)),
    Design("Five turns, half in common", World([0.3, 0], turns=5, carried=0.5)),
    Design("Five turns, on a scale", World([0.4, 0], SCALE, turns=5)),
    Design("Five turns, only 5 raters", World([1.6, 0], turns=5), raters=5),
    Design("Loads of 1/k", World([0.5, 0], skew=1)),
    Design("Loads of 1/k, one rater each", World([0.6, 0], skew=1), per_unit=1),
    Design("Loads of 1/k, a pass rate", World([0.7, 0], PASS_RATE, skew=1)),
    Design("Loads of 1/k, only 8 raters", World([1.2, 0], skew=1), raters=8),
    Design("Loads of 1/√k", World([0.3, 0], skew=0.5)),
    Design("Five turns and loads of 1/k", World([0.5, 0], turns=5, skew=1)),
    Design("A wide gap, only 4 raters", World([2.5, 0]), raters=4),
    Design("A wide gap, only 3 raters", World([2.5, 0]), raters=3),
    Design("A wide gap, no ties", World([2.2, 0], ties=0), raters=5),
    Design("A wide gap on a scale", World([2.2, 0], SCALE), raters=5),
    Design("A scale, only 3 raters", World([2.2, 0], SCALE), raters=3),
    Design("A wide gap in pass rates", World([0.5, -2], PASS_RATE), raters=5),
]
SMALL_PILOTS = [
    (Design("Pairs", PAIR), Size(50, 12, 3)),
    (Design("Pairs", PAIR), Size(200, 12, 3)),
    (Design("Pairs", PAIR), Size(30, 5, 3)),
    (Design("Pairs, strong tastes", World([0.6, 0], rater_sd=0.6)), Size(100, 12, 3)),
    (Design("A scale of five", World([0.4, 0], SCALE)), Size(50, 12, 3)),
    (Design("Conversations of five turns", World([0.3, 0], turns=5)), Size(100, 12, 3)),
    (Design("Loads of 1/k", World([0.5, 0], skew=1)), Size(100, 12, 3)),
]


def planner(scale: float, data: Path) -> Iterator[str]:
    studies = round(2000 * scale)
    print(f"{'':36}{'cases':>7}{'raters':>7}{'promised':>10}{'simulated':>10}   in {studies:,} studies")
    for design in DESIGNS:
        (size, promised, _), rng = design.planned(), np.random.default_rng(0)
        found = design.real_power(size, studies, rng)
        print(f"{design.name:36}{size.cases:7,}{size.raters:7}{promised:10.1%}{found:10.1%}")
        yield from [design.name] * bool(abs(found - promised) > 0.05)


def small_pilots(scale: float, data: Path) -> Iterator[str]:
    pilots, studies = max(10, round(100 * scale)), 100
    print(f"{'The pilot':36}{'cases':>7}{'raters':>7}{'mean power':>12}{'under 60%':>11}   of {pilots} plans")
    for design, pilot in SMALL_PILOTS:
        powers = design.powers_after(pilot, pilots, studies, np.random.default_rng(0))
        weak = np.mean(powers < 0.6)
        print(f"{design.name:36}{pilot.cases:7}{pilot.raters:7}{powers.mean():12.1%}{weak:11.0%}")
        # Fewer than ten raters say so little about raters that a plan may err on the safe side.
        is_too_large = powers.mean() > 0.85 and pilot.raters >= 10
        if powers.mean() < 0.75 or is_too_large or weak > 0.1:
            yield f"{design.name}, from a pilot of {pilot.cases} cases"


def stopping(scale: float, data: Path) -> Iterator[str]:
    studies, rng = round(2000 * scale), np.random.default_rng(0)
    fixed, _, difference = Design("", PAIR).planned()
    size = Design("", PAIR, looks=10).planned()[0]
    print(f"Planned for a win rate of {(1 + difference) / 2:.1%}: {fixed} with one look, {size} with ten.")
    for name, own in (
        ("as planned", size),
        ("with 12 raters", replace(size, raters=12)),
        ("with 400 raters", replace(size, raters=400)),
    ):
        null = Design("", World([0, 0]), looks=10)
        false, naive = (
            np.mean([null.run(own, rng, naive=naive).outcome == "winner" for _ in range(studies)])
            for naive in (False, True)
        )
        print(
            f"  No true difference, {name}: false findings in {false:.1%} of {studies:,}; by naive peeking {naive:.1%}"
        )
        yield from [f"false findings {name}"] * bool(false > 0.05 + 2 * math.sqrt(0.05 * 0.95 / studies))
    for times in (1, 2):
        design = Design("", World([times * PAIR.strengths[0], 0]), looks=10)
        share = np.mean([design.run(size, rng).judgments for _ in range(studies // 2)]) / (fixed.cases * fixed.per_unit)
        print(f"  {times} times the planned gap: {share:.0%} of the fixed plan's judgments")
        yield from ["judgments with twice the gap"] * bool(times == 2 and share > 0.6)


def race(world: World, size: Size, pairs: Any, rng: Rng) -> Ending:
    systems, crowd = len(world.strengths), Crowd(world, size, rng)
    shuffler = random.Random(int(rng.integers(2**32)))
    seats, deck = rng.permutation(systems), cyclic.deck(systems, 2, shuffler)

    def judge(cases: range, comparisons: Any) -> Batch:
        if comparisons is None:
            return crowd.judge(
                np.array(cases).repeat(systems), seats[np.array(list(islice(deck, systems * len(cases))))]
            )
        dealer, everyone = rounds.Dealer([(int(a[1:]), int(b[1:])) for a, b in comparisons], shuffler), range(systems)
        units = np.array([(case, *pair) for case in cases for pair in dealer.hand(everyone)])
        return crowd.judge(units[:, 0], units[:, 1:])

    return with_looks(protocol_for(world, pairs, looks=20), size.cases, NAMES[:systems], judge)


def adaptive(scale: float, data: Path) -> Iterator[str]:
    rng = np.random.default_rng(0)
    for systems, gap, size, most in ((8, 0.2, Size(12_000, 1500, 1), 1 / 2), (20, 0.1, Size(50_000, 6000, 1), 1 / 5)):
        world, used = World(-gap * np.arange(systems)), {}
        print(f"The best of {systems}, {gap} apart, with {size.cases:,} cases and {size.raters:,} raters; 20 looks")
        for name, pairs, studies in (("adaptive", "adaptive", 200), ("uniform", {"random": systems}, 800 // systems)):
            runs = [race(world, size, pairs, rng) for _ in range(max(3, round(studies * scale)))]
            right = np.mean([(run.outcome, run.leader) == ("winner", NAMES[0]) for run in runs])
            wrong = np.mean([run.outcome == "winner" and run.leader != NAMES[0] for run in runs])
            used[name] = np.mean([run.judgments for run in runs])
            print(f"  {name}: {used[name]:,.0f} judgments; right in {right:.1%} of {len(runs)}, wrong in {wrong:.1%}")
            yield from [f"{name} is right among {systems}"] * bool(right < 0.95)
        print(f"  The share of uniform's judgments: {used['adaptive'] / used['uniform']:.2f} (at most {most:.2f})")
        yield from [f"adaptive's share among {systems}"] * bool(used["adaptive"] > most * used["uniform"])
        few = Counter(race(world, Size(100, 12, 3), "adaptive", rng).outcome for _ in range(round(200 * scale)))
        print(f"  With only 100 cases and 12 raters, {few['go_on']} of {few.total()} end undecided")
        yield from [f"too few cases among {systems}"] * (few["go_on"] < 0.95 * few.total())


def replay(scale: float, data: Path) -> Iterator[str]:
    """Each round takes unused real votes between systems that are still in, until there are none."""
    if not (path := data / "llmfao/crowd-comparisons.csv").exists():
        print(f"LLMFAO's votes are not in {data}.")
        return
    with path.open() as file:
        by_pair = defaultdict(list)
        for row in csv.DictReader(file):
            by_pair[row["id"]].append(row)
    systems = sorted({own[0][side] for own in by_pair.values() for side in ("left", "right")})
    print(f"LLMFAO's {sum(map(len, by_pair.values())):,} real votes on {len(systems)} systems, with 20 looks")
    for case in ("prompt", "id"):
        runs = [_replayed(list(by_pair.values()), systems, case, seed) for seed in range(max(2, round(20 * scale)))]
        endings, left = zip(*runs, strict=True)
        print(
            f"  With `{case}` as the case: {np.mean([one.judgments for one in endings]):,.0f} votes used, "
            f"{np.mean(left):.0f} systems left, decided in {sum(ending.outcome != 'go_on' for ending in endings)} of "
            f"{len(runs)} orders; leaders {dict(Counter(one.leader for one in endings))}"
        )
    yield from ()


def _replayed(pairs: list[Any], systems: list[str], case: str, seed: int) -> tuple[Ending, int]:
    unused, still_in = random.Random(seed).sample(pairs, len(pairs)), set(systems)
    columns = {"case": case, "rater": "worker", "left": "left", "right": "right", "answer": "winner"}

    def judge(cases: range, comparisons: Any) -> Batch:
        nonlocal unused, still_in
        still_in = {system for pair in comparisons for system in pair} if comparisons else set(systems)
        taken = [own for own in unused if {own[0]["left"], own[0]["right"]} <= still_in][: len(cases)]
        unused = [own for own in unused if own not in taken]
        return {name: [row[column] for own in taken for row in own] for name, column in columns.items()}

    return with_looks(protocol_for(PAIR, "adaptive", looks=20), len(pairs), systems, judge), len(still_in)


PARTS = {"plan": planner, "pilots": small_pilots, "looks": stopping, "adaptive": adaptive, "replay": replay}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    given = parser.parse_args()
    missed = [one for part in given.parts for one in PARTS[part](given.scale, given.data)]
    sys.exit(f"Missed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
