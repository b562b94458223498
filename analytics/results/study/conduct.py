"""How a study was run: who rated, and what was left out or changed."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

import numpy as np

from analytics.results.criterion.raters import GoldRecord
from analytics.results.study.gold_items import item_records
from analytics.results.table import Coded, RatingTable, rating_table
from analytics.stats.codes import per_group
from analytics.stats.phrases import gettext_noop
from juryroom.core.wording import counted, listed, paragraph, say
from studies.design.plan import Plan
from studies.formats.dossier import Dossier, Row
from studies.formats.judgment_columns import Judgments
from studies.protocol.forms.base import Criterion
from studies.protocol.forms.pairwise import WINNERS
from studies.protocol.schema import BaselinePairs, RandomPairs, Sample

PEOPLE = {
    "internal": gettext_noop("colleague"),
    "expert": gettext_noop("expert"),
    "crowd": gettext_noop("crowd worker"),
    "users": gettext_noop("user"),
    "simulated": gettext_noop("simulated rater"),
}
DAYS = [
    gettext_noop("{day} January {year}"),
    gettext_noop("{day} February {year}"),
    gettext_noop("{day} March {year}"),
    gettext_noop("{day} April {year}"),
    gettext_noop("{day} May {year}"),
    gettext_noop("{day} June {year}"),
    gettext_noop("{day} July {year}"),
    gettext_noop("{day} August {year}"),
    gettext_noop("{day} September {year}"),
    gettext_noop("{day} October {year}"),
    gettext_noop("{day} November {year}"),
    gettext_noop("{day} December {year}"),
]


class Tally:
    """Who judged what, and how they did on gold."""

    def __init__(self, judgments: Judgments, retired: Collection[str]) -> None:
        self.judgments, self.retired, self.counted = judgments, retired, np.flatnonzero(judgments.counted())
        self.surplus = int(
            judgments.each(lambda pattern: pattern.purpose == "work" and "surplus" in pattern.flags).sum()
        )
        self.cases = {judgments.cases[case] for case in np.unique(judgments.case[self.counted]).tolist()}
        latest = per_group(judgments.rater[self.counted], judgments.pattern[self.counted] + 1).tolist()
        # The population of each whose work counts.
        self.raters = {
            judgments.raters[rater]: judgments.patterns[code - 1].population
            for rater, code in enumerate(latest)
            if code
        }
        # Someone who only reviewed, or whose work is all excluded, still has an entry.
        self.gold = {rater: GoldRecord() for rater in judgments.raters}
        self.gold_answers: list[tuple[str, str, bool]] = []
        scored = judgments.each(lambda pattern: pattern.hit is not None)
        for rater, code in zip(judgments.rater[scored].tolist(), judgments.pattern[scored].tolist(), strict=True):
            pattern, record = judgments.patterns[code], self.gold[judgments.raters[rater]]
            assert pattern.gold and pattern.hit is not None
            self.gold_answers.append((judgments.raters[rater], pattern.gold, pattern.hit))
            if pattern.purpose != "training" and pattern.gold not in retired:
                (record.exam if pattern.purpose == "exam" else record.hidden).append(pattern.hit)

    def work(self, primary: Criterion) -> RatingTable:
        """One row for each judgment that counts. Its answer is to the primary criterion, if that is pairwise."""
        judgments, rows, sided = self.judgments, self.counted, primary.form == "pairwise"
        winners = [WINNERS[pattern.labels[primary.key]] if sided else "" for pattern in judgments.patterns]
        columns: dict[str, Any] = {"case": ["-"], "rater": Coded(judgments.raters, judgments.rater[rows])}
        columns |= {"seconds": judgments.seconds[rows], "answer": Coded(winners, judgments.pattern[rows])}
        return rating_table([columns | ({"right": [""]} if sided else {})] if len(rows) else [])


def conduct_of(dossier: Dossier, tally: Tally, stratum_of: dict[str, str]) -> dict[str, Any]:
    judged_cases = Counter(map(stratum_of.get, tally.cases))
    grounds = Counter((row["rule"], row["declared"], row["reason"]) for row in standing_exclusions(dossier))
    items = item_records(tally.gold_answers, dossier.protocol.exam.pass_mark, tally.retired)
    rulings = {row["unit"]: row["cause"] for row in dossier.rows("adjudications")}
    changed = ("reason", "changes", "created_at", "judgments", "sealed", "protocol_hash")
    return {
        "raters": [{"population": name, "raters": n} for name, n in sorted(Counter(tally.raters.values()).items())],
        "strata": [vars(one) | {"judged": judged_cases[one.stratum]} for one in dossier.plan.strata],
        "amendments": [{name: row[name] for name in changed} for row in dossier.amendments],
        "exclusions": [
            {"rule": rule, "declared": declared, "reason": reason, "judgments": n}
            for (rule, declared, reason), n in grounds.most_common(100)
        ],
        "adjudications": [{"cause": cause, "units": n} for cause, n in sorted(Counter(rulings.values()).items())],
        "self_naming": {
            "rule": dossier.protocol.design.self_naming,
            "outputs": dossier.plan.outputs_naming_system,
            "units": dossier.plan.units_naming_system,
        },
        "suspect_gold": [{"unit": name, **vars(one)} for name, one in sorted(items.items()) if one.suspect],
        **{name: dossier.study[name] for name in ("retired_gold", "raters_past_hidden_gold")},
        "facts": list(_facts(dossier)),
    }


def standing_exclusions(dossier: Dossier) -> list[Row]:
    """For each judgment that is left out, the first grounds that still stand."""
    first: dict[int, Row] = {}
    for row in (row for row in dossier.rows("exclusions") if not row["lifted_at"]):
        first.setdefault(row["judgment"], row)
    return list(first.values())


def who_rated(raters: list[dict[str, Any]]) -> str:
    return listed([counted(entry["raters"], PEOPLE[entry["population"]]) for entry in raters])


def day(moment: str) -> str:
    at = datetime.fromisoformat(moment)
    return say(DAYS[at.month - 1], day=at.day, year=at.year)


def _drawn(plan: Plan, sample: Sample) -> str:
    available = counted(sum(one.available for one in plan.strata), "case")
    drawn = say(
        "{cases:,} of {available} were drawn with the seed {seed}.",
        cases=plan.cases,
        available=available,
        seed=sample.seed,
    )
    if sample.by:
        allocation = say("equal allocation") if sample.allocation == "equal" else say("proportional allocation")
        drawn = say(
            "{cases:,} of {available} were drawn with the seed {seed}, by {field} with {allocation}.",
            cases=plan.cases,
            available=available,
            seed=sample.seed,
            field=sample.by,
            allocation=allocation,
        )
    weights = say("Estimates weigh each stratum by its share of all the cases.")
    return paragraph([drawn, weights]) if plan.strata[1:] else drawn


def _facts(dossier: Dossier) -> Iterator[str]:
    protocol, plan, study = dossier.protocol, dossier.plan, dossier.study
    design, noun = protocol.design, protocol.unit_noun
    unit, raters = protocol.unit_name, counted(design.judgments_per_unit, "rater")
    due = (
        say(
            "Each {unit} was due {raters}, in random order and with its order counterbalanced.",
            unit=unit,
            raters=raters,
        )
        if protocol.unit_size > 1
        else say("Each {unit} was due {raters}, in random order.", unit=unit, raters=raters)
    )
    yield paragraph([say("Raters were not told which system wrote what."), due])
    if isinstance(design.pairs, RandomPairs):
        yield say(
            "Each case gave up to {units}, dealt so that the systems take equal parts.",
            units=counted(design.pairs.random, noun),
        )
    elif protocol.is_adaptive:
        yield say(
            "After the first two rounds, pairs were chosen among the comparisons that an earlier look had left open."
        )
    elif isinstance(design.pairs, BaselinePairs):
        yield say("Each {unit} held {baseline}.", unit=unit, baseline=design.pairs.baseline)
    if plan.looks:
        spent = (
            say("Error was spent in equal parts.")
            if protocol.is_adaptive
            else say("Error was spent by Lan and DeMets' O'Brien-Fleming function.")
        )
        yield paragraph(
            [say("The cases came in random order, in up to {rounds}.", rounds=counted(len(plan.looks), "round")), spent]
        )
    if len(plan.blocks) > 1:
        size = counted(len(plan.blocks[0].systems), "system")
        yield say(
            "Raters were dealt into {count} blocks, and each saw only the {size} of their own.",
            count=len(plan.blocks),
            size=size,
        )
    if design.sample:
        yield _drawn(plan, design.sample)
    if design.cluster != "case":
        yield say("In every interval, the cases that share a value of {cluster} count as one.", cluster=design.cluster)
    if plan.missing_outputs:
        fate = (
            say("Those cases' other outputs were used wherever they made up a unit.")
            if design.missing_outputs == "use_the_rest"
            else say("Those cases were left out.")
        )
        yield paragraph([say("The files lacked {outputs}.", outputs=counted(plan.missing_outputs, "output")), fate])
    if plan.empty_outputs:
        outputs = counted(plan.empty_outputs, "empty output")
        yield (
            say("The files held {outputs}, which the protocol had shown to raters.", outputs=outputs)
            if design.empty_outputs == "show"
            else say("The files held {outputs}, which the protocol had left out.", outputs=outputs)
        )
    if plan.exam_gold:
        yield say(
            "Raters had to get {hits_needed} of {items} right.",
            hits_needed=protocol.exam.hits_needed,
            items=counted(protocol.exam.items, "exam item"),
        )
    if plan.hidden_gold:
        yield say(
            "Up to {hidden_gold:.0%} of their tasks were hidden checks, which enter no result.",
            hidden_gold=protocol.checks.hidden_gold,
        )
    if study["raters_paused"]:
        yield say(
            "{raters} had a pause, which leaves their answers as they are.",
            raters=counted(study["raters_paused"], "rater"),
        )
    if back := {row["judgment"] for row in dossier.rows("exclusions")} - {
        row["judgment"] for row in standing_exclusions(dossier)
    }:
        yield say("The exclusion of {judgments} was lifted.", judgments=counted(len(back), "judgment"))
    if study["pilots"]:
        yield say(
            "The rubric went through {rounds}, whose labels are not in here.",
            rounds=counted(len(study["pilots"]), "pilot round"),
        )
    if dossier.protocols[0].analysis.sealed and not study["unsealed"] and study["state"] == "closed":
        yield say("The results were sealed until the study closed.")
    yield say(
        "The protocol was frozen on {day} under the hash {preregistered_hash}.",
        day=day(study["opened_at"]),
        preregistered_hash=study["preregistered_hash"],
    )
