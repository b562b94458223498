"""Caveats that come from how a study was run, and not from its numbers."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from analytics.results.criterion.arrivals import Arrivals
from analytics.results.criterion.options import Cases
from analytics.results.study.conduct import Tally, standing_exclusions
from analytics.results.study.schedule import adjudication_to_come, was_in_sight
from analytics.results.table import RatingTable
from analytics.results.types.base import Caveat
from analytics.results.types.comparison import Cut
from analytics.results.types.conduct import ConductedStudy, DeclaredStudy
from analytics.results.types.criterion import CriterionResults
from analytics.results.types.raters import LiveRaterResults
from juryroom.core.counts import counted
from juryroom.core.messages import Day, Message, Text, listed, paragraph, plural
from studies.content.blinding_rules import MASK
from studies.design.sampling import NO_VALUE
from studies.formats.dossier import Dossier, Row

PEOPLE = {
    "internal": Message("colleagues"),
    "expert": Message("experts"),
    "crowd": Message("crowd workers"),
    "users": Message("users"),
}

Notes = Iterator[tuple[str, Text]]  # Each is a caveat's code and its message.
SIMULATED = Message("Simulated raters gave these answers, or some of them. They are not people.")


def live_caveats(
    dossier: Dossier, tally: Tally, conduct: ConductedStudy, raters: list[LiveRaterResults]
) -> list[Caveat]:
    notes = chain(
        _status_caveats(dossier),
        _rater_caveats(dossier, tally),
        _coverage_caveats(dossier, tally, conduct),
        _omission_caveats(dossier, tally),
        _missing_check_caveats(dossier),
        _gold_caveats(conduct, raters),
        _review_caveats(dossier, raters) if dossier.protocol.checkable else (),
    )
    return [Caveat(code=code, message=message) for code, message in notes]


def unverified_caveats(study: DeclaredStudy, primary: CriterionResults | None) -> Iterator[Caveat]:
    """Says how many raters may not be who they seem, and whether the verdict on the main question needs them."""
    if not (isinstance(study, ConductedStudy) and study.unverified_raters):
        return
    message = Message(
        "Nothing confirmed who {unverified:,} of {raters} are, so one person may stand behind several of them.",
        unverified=study.unverified_raters,
        raters=counted(sum(population.raters for population in study.raters), "rater"),
    )
    cuts = {cut.variant: cut for cut in primary.sensitivity} if primary else {}
    if not cuts:
        yield Caveat(code="unverified_raters", message=message)
        return
    holds, outcome = _outcome_without(cuts["as_reported"], cuts.get("without_unverified"))
    yield Caveat(code="unverified_raters" if holds else "rests_on_unverified", message=paragraph([message, outcome]))


def _outcome_without(reported: Cut, without: Cut | None) -> tuple[bool, Message]:
    """A lead that is claimed only for these raters is in the headline too, so it must hold as well."""
    if without is None:
        return False, Message("No answer is left without them.")
    if reported.ahead_for_these_raters != without.ahead_for_these_raters or (reported.ahead and not without.ahead):
        return False, Message("The verdict does not hold without them.")
    if reported.ahead_for_these_raters is None:
        return True, Message("No system is clearly ahead, with them or without them.")
    return True, Message("The verdict holds without them.")


def imported_caveats(dossier: Dossier, known: Cases, on_sources: list[Caveat]) -> list[Caveat]:
    message = Message("These ratings were collected elsewhere. Juryroom did not blind, examine or check them.")
    caveats, design = [Caveat(code="imported", message=message), *on_sources], dossier.protocol.design
    cases = {row["case"] for row in dossier.rows("ratings")} if design.fields else set()
    if design.cluster != "case" and (loose := cases - known.cluster.keys()):
        message = Message(
            "The protocol clusters by {cluster}, which is unknown for {cases}. Each counts by itself, so the "
            "intervals may be too narrow. Add that column.",
            cluster=design.cluster,
            cases=counted(len(loose), "case"),
        )
        caveats.append(Caveat(code="not_clustered", message=message))
    values = {field: {known.slices.get(field, {}).get(case, NO_VALUE) for case in cases} for field in design.slices}
    if lacking := [field for field in design.slices if values[field] == {NO_VALUE}]:
        message = Message("The ratings have no {lacking} to be reported by.", lacking=listed(lacking, "or"))
        caveats.append(Caveat(code="not_sliced", message=message))
    return caveats


def arrival_caveats(table: RatingTable, arrivals: Arrivals) -> Iterator[Caveat]:
    judged = np.unique(arrivals.places(table.cases)[table.case])
    if unknown := int((~arrivals.is_known[judged]).sum()):
        message = Message("The chance of being chosen is unknown for {cases}, so the estimates leave those out.")
        if unknown == len(judged):
            message = Message("The chance of being chosen is unknown for all {cases}, so they stand for no others.")
        yield Caveat(code="unknown_chance", message=message.format(cases=counted(unknown, "case")))
    if not arrivals.represented(judged)[judged].all():
        message = Message("For some days, only the more urgent cases are judged yet. Those may not be typical.")
        yield Caveat(code="urgent_only", message=message)


def use_caveats(dossier: Dossier) -> Iterator[Caveat]:
    """Says where labels on these cases went into tuning a judge or training a model."""
    earliest = {(use["own"], use["purpose"], use["artifact"]): use for use in reversed(dossier.study["uses"])}
    for use in reversed(earliest.values()):
        whose = Message("This study's labels")
        if not use["own"]:
            prompts = plural("{count} prompt", "{count} prompts", use["cases"])
            whose = Message("Another study's labels on {prompts} of these", prompts=prompts)
        if use["purpose"] == "judge_tuning":
            sentence = Message(
                "{whose} were opened on {day} to tune the judge “{artifact}”, on the tuning cases only. Those are "
                "no longer an untouched check, so a judge saved since is certified on the rest."
            )
        else:
            sentence = Message(
                "{whose} were exported on {day} to train “{artifact}”. For that, and for anything built on it, this "
                "result is no longer an untouched check."
            )
        message = sentence.format(whose=whose, day=Day(use["created_at"]), artifact=use["artifact"])
        yield Caveat(code="labels_used", message=message)


def _status_caveats(dossier: Dossier) -> Notes:
    study = dossier.study
    if study["simulated"]:
        yield "simulated_raters", SIMULATED
    if study["pilot_round"]:
        yield "pilot", Message("This is a pilot. Its labels are development data, and confirm nothing.")
    if seen := [row for row in dossier.amendments if was_in_sight(row) and not _only_corrects(dossier, row)]:
        amendments = plural("{count} amendment", "{count} amendments", len(seen))
        yield "amended", Message("The protocol had {amendments} after results could be seen.", amendments=amendments)
    if study["unsealed"]:
        when, reason = Day(study["unsealed"]["at"]), study["unsealed"]["reason"]
        yield "unsealed", Message("The study was unsealed early, on {day}: “{reason}”", day=when, reason=reason)


def _only_corrects(dossier: Dossier, amendment: Row) -> bool:
    keys = {change["key"].partition(".")[0] for change in amendment["changes"]}
    return amendment["protocol_hash"] in dossier.corrections and keys <= {"instructions", "criteria"}


def _rater_caveats(dossier: Dossier, tally: Tally) -> Notes:
    protocol, populations = dossier.protocol, set(tally.raters.values()) - {"simulated"}
    declared = protocol.population.raters
    if 0 < len(tally.raters) < protocol.design.min_raters:
        message = Message(
            "This rests on {raters}, and the protocol asks for at least {min_raters}.",
            raters=counted(len(tally.raters), "rater"),
            min_raters=protocol.design.min_raters,
        )
        yield "below_min_raters", message
    if "internal" in (populations if tally.raters or dossier.study["simulated"] else {declared}):
        message = Message("An internal panel is not the users' voice. Colleagues know and want other things.")
        yield "internal_panel", message
    if others := sorted(populations - {declared}):
        meant, actual = PEOPLE[declared], listed([PEOPLE[name] for name in others])
        message = Message("The protocol says that {meant} rate, and {actual} did.", meant=meant, actual=actual)
        yield "other_population", message
    if len(dossier.plan.blocks) > 1 and "raters" not in protocol.analysis.generalize_to:
        message = Message(
            "Different raters saw different systems, and the intervals take the raters as fixed. A strict rater "
            "would look like a worse system."
        )
        yield "raters_confounded", message


def _coverage_caveats(dossier: Dossier, tally: Tally, conduct: ConductedStudy) -> Notes:
    plan, study = dossier.plan, dossier.study
    if study["units_referred"]:
        message = Message(
            "A judge referred {units} to people. Those are no fair sample, so their answers enter only the "
            "estimates that combine people with a judge.",
            units=dossier.protocol.count_units(study["units_referred"]),
        )
        yield "referred", message
    if (owed := study["judgments_owed"] - study["referred_owed"]) and not plan.looks:
        wanted = plan.judgments_wanted + sum(row.get("to_come", 0) for row in study.get("entrants", ()))
        share = Message("{done:,} of {judgments}", done=wanted - owed, judgments=counted(wanted, "judgment"))
        if study["state"] == "closed":
            yield "incomplete", Message("The study was closed with {share}.", share=share)
        else:
            yield "incomplete", Message("The study has {share}.", share=share)
    empty = listed([stratum.stratum for stratum in conduct.strata if not stratum.judged][:5])
    if tally.cases and empty:
        message = Message("No case of {empty} is judged, so the estimates do not cover those.", empty=empty)
        yield "empty_strata", message
    if unseen := listed([balance.system for balance in plan.balance if not balance.units][:10]):
        message = Message("The design shows no rater {unseen}, so nothing here is about that.", unseen=unseen)
        yield "never_shown", message


def _omission_caveats(dossier: Dossier, tally: Tally) -> Notes:
    protocol, plan, study = dossier.protocol, dossier.plan, dossier.study
    if plan.cases_left_out:
        cases = counted(plan.cases_left_out, "case")
        message = Message("This leaves out {cases} without the outputs that the design needs.", cases=cases)
        yield "cases_left_out", message
    if tally.surplus:
        late = counted(tally.surplus, "answer")
        yield "surplus", Message("This leaves out {answers} as surplus: too late, or replaced on appeal.", answers=late)
    if undeclared := sum(not row["declared"] for row in standing_exclusions(dossier)):
        count = counted(undeclared, "judgment")
        message = Message("This leaves out {judgments} on grounds that were not declared beforehand.", judgments=count)
        yield "undeclared_exclusions", message
    if study["units_withdrawn"]:
        units = protocol.count_units(study["units_withdrawn"])
        message = Message("The team withdrew {units} that raters had reported as upsetting.", units=units)
        yield "units_withdrawn", message
    if study["units_to_adjudicate"]:
        yield "unadjudicated", adjudication_to_come(study["units_to_adjudicate"])
    if plan.outputs_naming_system:
        fate = {
            "mask": Message("Raters read {mask} in place of the name.", mask=MASK),
            "exclude": Message("Those outputs were left out."),
            "keep": Message("Raters saw them as they are, and may have known the system."),
        }[protocol.design.self_naming]
        naming = Message(
            "A system named itself or its maker in {outputs}, which affects {units}.",
            outputs=counted(plan.outputs_naming_system, "output"),
            units=protocol.count_units(plan.units_naming_system),
        )
        yield "blinding", paragraph([naming, fate])
    if plan.empty_outputs and protocol.design.empty_outputs == "exclude":
        outputs = plural("{count} empty output", "{count} empty outputs", plan.empty_outputs)
        message = Message("This leaves out {outputs}, which flatters whatever wrote nothing.", outputs=outputs)
        yield "empty_left_out", message
    if plan.units_kept_for_gold:
        units = protocol.count_units(plan.units_kept_for_gold)
        yield "gold_overlap", Message("This leaves out {units} that served as gold.", units=units)


def _missing_check_caveats(dossier: Dossier) -> Notes:
    if unchecked := dossier.study["raters_past_hidden_gold"]:
        raters = counted(unchecked, "rater")
        message = Message("Hidden gold ran out for {raters}, whose later work went unchecked.", raters=raters)
        yield "hidden_gold_ran_out", message
    if dossier.protocol.is_done_elsewhere:
        yield "self_reported", Message("Raters reported their own outcomes, which no exam or gold can check.")
    elif dossier.protocol.checkable:
        if not dossier.plan.exam_gold:
            yield "no_exam", Message("Raters took no exam.")
        if not dossier.plan.hidden_gold:
            yield "no_hidden_gold", Message("No hidden gold checked raters while they worked.")
    if not dossier.protocol.breaks.minutes:
        yield "no_breaks", Message("Raters were not made to take breaks.")


def _gold_caveats(conduct: ConductedStudy, raters: list[LiveRaterResults]) -> Notes:
    if drifting := [entry.rater for entry in raters if entry.drift and entry.drift.alarm and entry.counts.judgments]:
        message = Message(
            "Misses on hidden gold raised the drift alarm for {drifting}. Whatever was not excluded of their work "
            "is still counted.",
            drifting=listed(drifting),
        )
        yield "drift_alarm", message
    if conduct.suspect_gold:
        items = counted(len(conduct.suspect_gold), "gold item")
        yield "suspect_gold", Message("Good raters keep missing {items}, which may be faulty.", items=items)
    if conduct.retired_gold:
        items = counted(len(conduct.retired_gold), "gold item")
        yield "retired_gold", Message("The team retired {items}, and raters were rescored.", items=items)


def _review_caveats(dossier: Dossier, raters: list[LiveRaterResults]) -> Notes:
    if not dossier.protocol.repeat_rate:
        yield "no_repeats", Message("No repeats checked whether raters agree with themselves.")
    sampled, reviewed = sum(entry.checks.sampled for entry in raters), sum(entry.review_agreement.n for entry in raters)
    if not dossier.protocol.review_rate:
        yield "no_senior_review", Message("Senior review was switched off.")
    elif sampled and not reviewed:
        yield "no_senior_review", Message("No eligible reviewer took part, so senior review was skipped.")
    elif reviewed < sampled:
        message = Message(
            "A reviewer has judged {reviewed:,} of the {answers} sampled for senior review.",
            reviewed=reviewed,
            answers=counted(sampled, "answer"),
        )
        yield "no_senior_review", message
