"""How a study was run: who rated, and what was left out or changed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from analytics.document.raters import GoldRecord
from analytics.study.gold_items import item_records
from analytics.table import RatingTable, in_batches, rating_table
from studies.formats import judged
from studies.formats.dossier import Dossier, Row
from studies.protocol import BaselinePairs, RandomPairs
from studies.questions.base import Criterion
from studies.wording import counted, listed

PEOPLE = {
    "internal": "colleague",
    "expert": "expert",
    "crowd": "crowd worker",
    "users": "user",
    "simulated": "simulated rater",
}
PURPOSES = {"training": "train", "judge_tuning": "tune the judge"}


@dataclass
class Tally:
    """From one pass over the judgments."""

    retired: Collection[str]
    gold_answers: list[tuple[str, str, bool]] = field(default_factory=list)
    gold: dict[str, GoldRecord] = field(default_factory=lambda: defaultdict(GoldRecord))
    raters: dict[str, str] = field(default_factory=dict)  # The population of each whose work counts.
    cases: set[str] = field(default_factory=set)
    surplus: int = 0

    def work(self, judgments: Iterator[Row], primary: Criterion) -> RatingTable:
        """One row for each judgment that counts. Its answer is to the primary criterion, if that is pairwise."""
        sides = ("left", "right") if primary.form == "pairwise" else ()
        rows = self._rows(judgments, primary, sided=bool(sides))
        return rating_table(in_batches(("case", "rater", "seconds", "answer", *sides), rows))

    def _rows(self, judgments: Iterator[Row], primary: Criterion, *, sided: bool) -> Iterator[tuple[Any, ...]]:
        for row in judgments:
            # Someone who only reviewed, or whose work is all excluded, still has an entry.
            record = self.gold[row["rater"]]
            if row["hit"] is not None:
                self.gold_answers.append((row["rater"], row["unit"], row["hit"]))
                if row["purpose"] != "training" and row["unit"] not in self.retired:
                    (record.exam if row["purpose"] == "exam" else record.hidden).append(row["hit"])
            self.surplus += row["purpose"] == "work" and "surplus" in row["flags"]
            if judged.counts(row):
                self.raters[row["rater"]] = row["population"]
                self.cases.add(row["case"])
                answer = (
                    (next(primary.votes(row["labels"][primary.key], row["systems"]))[2], "", "") if sided else ("",)
                )
                yield row["case"], row["rater"], row["seconds"], *answer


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
    elif isinstance(design.pairs, BaselinePairs):
        yield f"Each {noun} held {design.pairs.baseline}."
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
