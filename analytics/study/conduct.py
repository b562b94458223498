"""How a study was run: who rated, and what was left out or changed."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

import numpy as np

from analytics.document.raters import GoldRecord
from analytics.stats.codes import per_group
from analytics.study.gold_items import item_records
from analytics.table import Coded, RatingTable, rating_table
from studies.formats import judged
from studies.formats.dossier import Dossier, Row
from studies.formats.judgment_columns import Judgments
from studies.protocol import BaselinePairs, RandomPairs
from studies.questions.base import Criterion
from studies.questions.pairwise import WINNERS
from tenancy.wording import counted, listed

PEOPLE = {
    "internal": "colleague",
    "expert": "expert",
    "crowd": "crowd worker",
    "users": "user",
    "simulated": "simulated rater",
}


class Tally:
    """Who judged what, and how they did on gold."""

    def __init__(self, found: Judgments, retired: Collection[str]) -> None:
        self.found, self.retired, self.counted = found, retired, np.flatnonzero(found.each(judged.counts))
        self.surplus = int(found.each(lambda one: one["purpose"] == "work" and "surplus" in one["flags"]).sum())
        self.cases = {found.cases[case] for case in np.unique(found.case[self.counted]).tolist()}
        latest = per_group(found.rater[self.counted], found.saying[self.counted] + 1).tolist()
        # The population of each whose work counts.
        self.raters = {
            found.raters[rater]: found.sayings[one - 1]["population"] for rater, one in enumerate(latest) if one
        }
        # Someone who only reviewed, or whose work is all excluded, still has an entry.
        self.gold = {rater: GoldRecord() for rater in found.raters}
        self.gold_answers: list[tuple[str, str, bool]] = []
        scored = found.each(lambda one: one["hit"] is not None)
        for rater, saying in zip(found.rater[scored].tolist(), found.saying[scored].tolist(), strict=True):
            said, record = found.sayings[saying], self.gold[found.raters[rater]]
            self.gold_answers.append((found.raters[rater], said["gold"], said["hit"]))
            if said["purpose"] != "training" and said["gold"] not in retired:
                (record.exam if said["purpose"] == "exam" else record.hidden).append(said["hit"])

    def work(self, primary: Criterion) -> RatingTable:
        """One row for each judgment that counts. Its answer is to the primary criterion, if that is pairwise."""
        found, rows, sided = self.found, self.counted, primary.form == "pairwise"
        winners = [WINNERS[one["labels"][primary.key]] if sided else "" for one in found.sayings]
        columns: dict[str, Any] = {"case": ["-"], "rater": Coded(found.raters, found.rater[rows])}
        columns |= {"seconds": found.seconds[rows], "answer": Coded(winners, found.saying[rows])}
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
    return f"{at.day} {at:%B %Y}"


def _facts(dossier: Dossier) -> Iterator[str]:
    protocol, plan, study = dossier.protocol, dossier.plan, dossier.study
    design, noun = protocol.design, protocol.unit_noun
    order = " and with its order counterbalanced" if protocol.unit_size > 1 else ""
    yield (
        f"Raters were not told which system wrote what. Each {noun} was due "
        f"{counted(design.judgments_per_unit, 'rater')}, in random order{order}."
    )
    if isinstance(design.pairs, RandomPairs):
        yield f"Each case gave up to {counted(design.pairs.random, noun)}, dealt so that the systems take equal parts."
    elif protocol.is_adaptive:
        yield "After the first two rounds, pairs were chosen among the comparisons that an earlier look had left open."
    elif isinstance(design.pairs, BaselinePairs):
        yield f"Each {noun} held {design.pairs.baseline}."
    if plan.looks:
        rule = "in equal parts" if protocol.is_adaptive else "by Lan and DeMets' O'Brien-Fleming function"
        yield f"The cases came in random order, in up to {counted(len(plan.looks), 'round')}. Error was spent {rule}."
    if len(plan.blocks) > 1:
        size = counted(len(plan.blocks[0].systems), "system")
        yield f"Raters were dealt into {len(plan.blocks)} blocks, and each saw only the {size} of their own."
    if design.sample:
        how = f", by {design.sample.by} with {design.sample.allocation} allocation" if design.sample.by else ""
        weights = " Estimates weigh each stratum by its share of all the cases." if plan.strata[1:] else ""
        available = counted(sum(one.available for one in plan.strata), "case")
        yield f"{plan.cases:,} of {available} were drawn with the seed {design.sample.seed}{how}.{weights}"
    if design.cluster != "case":
        yield f"In every interval, the cases that share a value of {design.cluster} count as one."
    if plan.missing_outputs:
        fate = (
            "Those cases' other outputs were used wherever they made up a unit"
            if design.missing_outputs == "use_the_rest"
            else "Those cases were left out"
        )
        yield f"The files lacked {counted(plan.missing_outputs, 'output')}. {fate}."
    if plan.empty_outputs:
        fate = "shown to raters" if design.empty_outputs == "show" else "left out"
        yield f"The files held {counted(plan.empty_outputs, 'empty output')}, which the protocol had {fate}."
    if plan.exam_gold:
        yield f"Raters had to get {protocol.exam.hits_needed} of {counted(protocol.exam.items, 'exam item')} right."
    if plan.hidden_gold:
        yield f"Up to {protocol.checks.hidden_gold:.0%} of their tasks were hidden checks, which enter no result."
    if study["raters_paused"]:
        yield f"{counted(study['raters_paused'], 'rater')} had a pause, which leaves their answers as they are."
    if back := {row["judgment"] for row in dossier.rows("exclusions")} - {
        row["judgment"] for row in standing_exclusions(dossier)
    }:
        yield f"The exclusion of {counted(len(back), 'judgment')} was lifted."
    if study["pilots"]:
        yield f"The rubric went through {counted(len(study['pilots']), 'pilot round')}, whose labels are not in here."
    if dossier.protocols[0].analysis.sealed and not study["unsealed"] and study["state"] == "closed":
        yield "The results were sealed until the study closed."
    yield f"The protocol was frozen on {day(study['opened_at'])} under the hash {study['preregistered_hash']}."
