"""How a study was run: who rated, and what was left out or changed."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from analytics.results.criterion.raters import GoldRecord
from analytics.results.study.changes import describe_changes
from analytics.results.study.gold_items import item_records
from analytics.results.table import Coded, RatingTable, rating_table
from analytics.results.types.conduct import (
    AdjudicatedUnits,
    ConductedStudy,
    DeclaredStudy,
    ExclusionGrounds,
    JudgedStratum,
    ProtocolAmendment,
    RaterPopulation,
    SelfNaming,
    SuspectGold,
)
from analytics.stats.arrays import per_group
from juryroom.core.counts import counted
from juryroom.core.messages import Day, Message, Text, paragraph, plural
from studies.design.plan import Plan
from studies.formats.dossier import Dossier, Row
from studies.formats.judgment_columns import Judgments
from studies.protocol.forms.base import Criterion
from studies.protocol.forms.pairwise import WINNERS
from studies.protocol.schema import BaselinePairs, Protocol, RandomPairs, Sample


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
        """Returns the judgments that count. The table's answers are to the primary criterion, if that is pairwise."""
        judgments, rows, sided = self.judgments, self.counted, primary.unit_size == 2
        winners = [WINNERS[pattern.labels[primary.key]] if sided else "" for pattern in judgments.patterns]
        columns: dict[str, object] = {"case": ["-"], "rater": Coded(judgments.raters, judgments.rater[rows])}
        columns |= {"seconds": judgments.seconds[rows], "answer": Coded(winners, judgments.pattern[rows])}
        return rating_table([columns | ({"right": [""]} if sided else {})] if len(rows) else [])


def describe_declared(protocol: Protocol) -> DeclaredStudy:
    return DeclaredStudy(
        title=protocol.title,
        claim=protocol.claim,
        decision=protocol.decision,
        population=protocol.population,
        analysis=protocol.analysis,
        primary=protocol.primary,
        questions={criterion.key: criterion.question for criterion in protocol.criteria},
        cluster=protocol.design.cluster,
        stratified_by=protocol.design.sample.by if protocol.design.sample else None,
    )


def describe_conduct(dossier: Dossier, tally: Tally, stratum_of: Mapping[str, str]) -> ConductedStudy:
    protocol, plan = dossier.protocol, dossier.plan
    populations, judged_cases = Counter(tally.raters.values()), Counter(map(stratum_of.get, tally.cases))
    grounds = Counter((row["rule"], row["declared"], row["reason"]) for row in standing_exclusions(dossier))
    items = item_records(tally.gold_answers, protocol.exam.pass_mark, tally.retired)
    causes = Counter({row["unit"]: row["cause"] for row in dossier.rows("adjudications")}.values())
    return ConductedStudy(
        **vars(describe_declared(protocol)),
        raters=[RaterPopulation(population=name, raters=count) for name, count in sorted(populations.items())],
        strata=[JudgedStratum(**vars(stratum), judged=judged_cases[stratum.stratum]) for stratum in plan.strata],
        amendments=[
            ProtocolAmendment.model_validate(
                row | {"correction": row["protocol_hash"] in dossier.corrections}, extra="ignore"
            )
            for row in dossier.amendments
        ],
        changes=describe_changes(dossier),
        clarifications=dossier.study.get("clarifications", []),
        unverified_raters=len(tally.raters.keys() & dossier.study.get("unverified_raters", ())),
        exclusions=[
            ExclusionGrounds(rule=rule, declared=declared, reason=reason, judgments=count)
            for (rule, declared, reason), count in grounds.most_common(100)
        ],
        adjudications=[AdjudicatedUnits(cause=cause, units=count) for cause, count in sorted(causes.items())],
        units_to_adjudicate=dossier.study["units_to_adjudicate"],
        self_naming=SelfNaming(
            rule=protocol.design.self_naming, outputs=plan.outputs_naming_system, units=plan.units_naming_system
        ),
        suspect_gold=[SuspectGold(unit=name, **vars(item)) for name, item in sorted(items.items()) if item.suspect],
        retired_gold=dossier.study["retired_gold"],
        raters_past_hidden_gold=dossier.study["raters_past_hidden_gold"],
        facts=[*_design_facts(protocol, plan), *_facts_of_the_run(dossier)],
    )


def standing_exclusions(dossier: Dossier) -> list[Row]:
    """Returns, for each judgment that is left out, the first grounds that still stand."""
    first: dict[int, Row] = {}
    for row in (row for row in dossier.rows("exclusions") if not row["lifted_at"]):
        first.setdefault(row["judgment"], row)
    return list(first.values())


def _describe_sample(plan: Plan, sample: Sample) -> Text:
    available = counted(sum(stratum.available for stratum in plan.strata), "case")
    sentence = Message("{cases:,} of {available} were drawn with the seed {seed}.")
    if sample.by:
        sentence = Message("{cases:,} of {available} were drawn with the seed {seed}, by {field} with {allocation}.")
    allocation = Message("equal allocation") if sample.allocation == "equal" else Message("proportional allocation")
    drawn = sentence.format(
        cases=plan.cases, available=available, seed=sample.seed, field=sample.by, allocation=allocation
    )
    weights = Message("Estimates weigh each part of the sample by its share of all the cases.")
    return paragraph([drawn, weights]) if len(plan.strata) > 1 else drawn


def _design_facts(protocol: Protocol, plan: Plan) -> Iterator[Text]:
    """Yields the sentences that describe the study's design."""
    design, unit = protocol.design, protocol.unit_name
    due = Message("Each {unit} was meant for {raters}, in random order.")
    if protocol.unit_size > 1:
        due = Message("Each {unit} was meant for {raters}, in random order and with its order counterbalanced.")
    raters = counted(design.judgments_per_unit, "rater")
    yield paragraph([Message("Raters were not told which system wrote what."), due.format(unit=unit, raters=raters)])
    if isinstance(design.pairs, RandomPairs):
        units = protocol.count_units(design.pairs.random)
        yield Message("Each case gave up to {units}, dealt so that the systems take equal parts.", units=units)
    elif protocol.is_adaptive:
        yield Message(
            "After the first two rounds, pairs were chosen among the comparisons that an earlier check had left open."
        )
    elif protocol.is_leaderboard:
        yield Message(
            "Each system that joined met a few others, chosen step by step from the results so far. A few old pairs "
            "were judged again with it."
        )
    elif isinstance(design.pairs, BaselinePairs):
        yield Message("Each {unit} held {baseline}.", unit=unit, baseline=design.pairs.baseline)
    if plan.looks:
        spent = Message("The interim checks shared the risk of error by Lan and DeMets' O'Brien-Fleming function.")
        if protocol.is_adaptive:
            spent = Message("Each interim check took an equal share of the risk of a false finding.")
        rounds = plural("{count} round", "{count} rounds", len(plan.looks))
        yield paragraph([Message("The cases came in random order, in up to {rounds}.", rounds=rounds), spent])
    if len(plan.blocks) > 1:
        yield Message(
            "Raters were dealt into {count} blocks, and each saw only the {size} of their own.",
            count=len(plan.blocks),
            size=counted(len(plan.blocks[0].systems), "system"),
        )
    if design.sample:
        yield _describe_sample(plan, design.sample)
    if design.cluster != "case":
        yield Message(
            "In every interval, the cases that share a value of {cluster} count as one.", cluster=design.cluster
        )
    if plan.missing_outputs:
        fate = Message("Those cases were left out.")
        if design.missing_outputs == "use_the_rest":
            fate = Message("Those cases' other outputs were used wherever they made up an item.")
        yield paragraph([Message("The files lacked {outputs}.", outputs=counted(plan.missing_outputs, "output")), fate])
    if plan.empty_outputs:
        outputs = plural("{count} empty output", "{count} empty outputs", plan.empty_outputs)
        if design.empty_outputs == "show":
            yield Message("The files held {outputs}, which the protocol had shown to raters.", outputs=outputs)
        else:
            yield Message("The files held {outputs}, which the protocol had left out.", outputs=outputs)
    if plan.exam_gold:
        items = plural("{count} exam item", "{count} exam items", protocol.exam.items)
        yield Message(
            "Raters had to get {hits_needed} of {items} right.", hits_needed=protocol.exam.hits_needed, items=items
        )
    if plan.hidden_gold:
        yield Message(
            "Up to {hidden_gold:.0%} of their tasks were hidden checks, which enter no result.",
            hidden_gold=protocol.checks.hidden_gold,
        )


def _facts_of_the_run(dossier: Dossier) -> Iterator[Text]:
    study = dossier.study
    if study["raters_paused"]:
        raters = counted(study["raters_paused"], "rater")
        yield Message("{raters} had a pause, which leaves their answers as they are.", raters=raters)
    ever_excluded = {row["judgment"] for row in dossier.rows("exclusions")}
    if lifted := ever_excluded - {row["judgment"] for row in standing_exclusions(dossier)}:
        yield Message("The exclusion of {judgments} was lifted.", judgments=counted(len(lifted), "judgment"))
    if study["pilots"]:
        rounds = plural("{count} pilot round", "{count} pilot rounds", len(study["pilots"]))
        yield Message("The rubric went through {rounds}, whose labels are not in here.", rounds=rounds)
    if dossier.protocols[0].analysis.sealed and not study["unsealed"] and study["state"] == "closed":
        yield Message("The results were sealed until the study closed.")
    yield Message(
        "The protocol was frozen on {day} under the hash {preregistered_hash}.",
        day=Day(study["opened_at"]),
        preregistered_hash=study["preregistered_hash"],
    )
