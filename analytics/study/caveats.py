"""Caveats that come from how a study was run, and not from its numbers."""

from collections.abc import Iterator
from typing import Any

from analytics.document.caveats import Caveat, caveat
from analytics.study.conduct import PEOPLE, Tally, day, standing_exclusions
from studies.formats.dossier import Dossier
from studies.self_naming import MASK
from tenancy.wording import counted, listed


def live_caveats(dossier: Dossier, tally: Tally, conduct: dict[str, Any]) -> list[Caveat]:
    kinds = (_on_standing(dossier), _on_raters(dossier, tally), _on_work(dossier, tally, conduct), _on_rules(dossier))
    return [item for kind in kinds for item in kind]


def on_checks(dossier: Dossier, conduct: dict[str, Any], raters: list[dict[str, Any]]) -> Iterator[Caveat]:
    protocol = dossier.protocol
    if drifting := [
        one["rater"] for one in raters if one["drift"] and one["drift"]["alarm"] and one["counts"]["judgments"]
    ]:
        fate = "Whatever was not excluded of their work is still counted."
        yield caveat("drift_alarm", f"Misses on hidden gold raised the drift alarm for {listed(drifting)}. {fate}")
    if suspect := conduct["suspect_gold"]:
        yield caveat(
            "suspect_gold", f"Good raters keep missing {counted(len(suspect), 'gold item')}, which may be faulty."
        )
    if retired := conduct["retired_gold"]:
        yield caveat(
            "retired_gold", f"The team retired {counted(len(retired), 'gold item')}, and raters were rescored."
        )
    if "outcome" in protocol.forms:
        return
    if not protocol.repeat_rate:
        yield caveat("no_repeats", "No repeats checked whether raters agree with themselves.")
    sampled, reviewed = (
        sum(one[part][name] for one in raters) for part, name in (("checks", "sampled"), ("review_agreement", "n"))
    )
    if not protocol.review_rate:
        yield caveat("no_senior_review", "Senior review was switched off.")
    elif reviewed < sampled:
        done = f"A reviewer has judged {reviewed:,} of the {counted(sampled, 'answer')} sampled for senior review."
        yield caveat(
            "no_senior_review", done if reviewed else "No eligible reviewer took part, so senior review was skipped."
        )


def use_caveats(dossier: Dossier) -> Iterator[Caveat]:
    earliest = {(use["own"], use["purpose"], use["artifact"]): use for use in reversed(dossier.study["uses"])}
    for use in reversed(earliest.values()):
        whose = (
            "This study's labels"
            if use["own"]
            else f"Another study's labels on {counted(use['cases'], 'prompt')} of these"
        )
        if use["purpose"] == "judge_tuning":
            yield caveat(
                "labels_used",
                f"{whose} were opened on {day(use['created_at'])} to tune the judge “{use['artifact']}”, on the tuning "
                "cases only. Those are no longer an untouched check, so a judge saved since is certified on the rest.",
            )
            continue
        yield caveat(
            "labels_used",
            f"{whose} were exported on {day(use['created_at'])} to train “{use['artifact']}”. For "
            "that, and for anything built on it, this result is no longer an untouched check.",
        )


def _on_standing(dossier: Dossier) -> Iterator[Caveat]:
    study = dossier.study
    if study["simulated"]:
        yield caveat("simulated_raters", "Simulated raters gave these answers, or some of them. They are not people.")
    if study["pilot_round"]:
        yield caveat("pilot", "This is a pilot. Its labels are development data, and confirm nothing.")
    if seen := [row for row in dossier.amendments if row["judgments"] and not row["sealed"]]:
        yield caveat("amended", f"The protocol had {counted(len(seen), 'amendment')} after results could be seen.")
    if unsealed := study["unsealed"]:
        yield caveat("unsealed", f"The study was unsealed early, on {day(unsealed['at'])}: “{unsealed['reason']}”")


def _on_raters(dossier: Dossier, tally: Tally) -> Iterator[Caveat]:
    protocol, populations = dossier.protocol, set(tally.raters.values()) - {"simulated"}
    declared = protocol.population.raters
    if 0 < len(tally.raters) < protocol.design.min_raters:
        message = f"This rests on {counted(len(tally.raters), 'rater')}, and the protocol asks for at least"
        yield caveat("below_min_raters", f"{message} {protocol.design.min_raters}.")
    if "internal" in (populations if tally.raters or dossier.study["simulated"] else {declared}):
        yield caveat(
            "internal_panel", "An internal panel is not the users' voice. Colleagues know and want other things."
        )
    if others := sorted(populations - {declared}):
        message = (
            f"The protocol says that {PEOPLE[declared]}s rate, and {listed([f'{PEOPLE[p]}s' for p in others])} did."
        )
        yield caveat("other_population", message)
    if len(dossier.plan.blocks) > 1 and "raters" not in protocol.analysis.generalize_to:
        message = "Different raters saw different systems, and the intervals take the raters as fixed."
        yield caveat("raters_confounded", f"{message} A strict rater would look like a worse system.")


def _on_work(dossier: Dossier, tally: Tally, conduct: dict[str, Any]) -> Iterator[Caveat]:
    plan, study, noun = dossier.plan, dossier.study, dossier.protocol.unit_noun
    if referred := study["units_referred"]:
        message = (
            f"A judge referred {counted(referred, noun)} to people. Those are no fair sample, so their answers enter"
        )
        yield caveat("referred", f"{message} only the estimates that combine people with a judge.")
    if (owed := study["judgments_owed"] - study["referred_owed"]) and not plan.looks:
        share = f"{plan.slots - owed:,} of {counted(plan.slots, 'judgment')}"
        early = f"The study has {share}. Stopping when the numbers look good makes false findings more likely."
        yield caveat("incomplete", f"The study was closed with {share}." if study["state"] == "closed" else early)
    if tally.cases and (empty := [one["stratum"] for one in conduct["strata"] if not one["judged"]]):
        yield caveat("empty_strata", f"No case of {listed(empty[:5])} is judged, so the estimates do not cover those.")
    if unseen := [share.system for share in plan.balance if not share.units]:
        yield caveat("never_shown", f"The design shows no rater {listed(unseen[:10])}, so nothing here is about that.")
    if plan.cases_left_out:
        message = f"This leaves out {counted(plan.cases_left_out, 'case')} without the outputs that the design needs."
        yield caveat("cases_left_out", message)
    if tally.surplus:
        yield caveat(
            "surplus",
            f"This leaves out {counted(tally.surplus, 'answer')} as surplus: too late, or replaced on appeal.",
        )
    if undeclared := sum(not row["declared"] for row in standing_exclusions(dossier)):
        message = f"This leaves out {counted(undeclared, 'judgment')} on grounds that were not declared beforehand."
        yield caveat("undeclared_exclusions", message)
    if withdrawn := study["units_withdrawn"]:
        yield caveat(
            "units_withdrawn", f"The team withdrew {counted(withdrawn, noun)} that raters had reported as upsetting."
        )
    if waiting := study["units_to_adjudicate"]:
        yield caveat("unadjudicated", f"The protocol's adjudication is still to come for {counted(waiting, 'unit')}.")
    if plan.outputs_naming_system:
        fate = {
            "mask": f"Raters read {MASK} in place of the name",
            "exclude": "Those outputs were left out",
            "keep": "Raters saw them as they are, and may have known the system",
        }[dossier.protocol.design.self_naming]
        naming = f"A system named itself or its maker in {counted(plan.outputs_naming_system, 'output')}"
        yield caveat("blinding", f"{naming}, which affects {counted(plan.units_naming_system, noun)}. {fate}.")
    if plan.empty_outputs and dossier.protocol.design.empty_outputs == "exclude":
        message = (
            f"This leaves out {counted(plan.empty_outputs, 'empty output')}, which flatters whatever wrote nothing."
        )
        yield caveat("empty_left_out", message)
    if plan.units_kept_for_gold:
        yield caveat("gold_overlap", f"This leaves out {counted(plan.units_kept_for_gold, noun)} that served as gold.")
    if unchecked := study["raters_past_hidden_gold"]:
        message = f"Hidden gold ran out for {counted(unchecked, 'rater')}, whose later work went unchecked."
        yield caveat("hidden_gold_ran_out", message)


def _on_rules(dossier: Dossier) -> Iterator[Caveat]:
    if "outcome" in dossier.protocol.forms:
        yield caveat("self_reported", "Raters reported their own outcomes, which no exam or gold can check.")
    else:
        if not dossier.plan.exam_gold:
            yield caveat("no_exam", "Raters took no exam.")
        if not dossier.plan.hidden_gold:
            yield caveat("no_hidden_gold", "No hidden gold checked raters while they worked.")
    if not dossier.protocol.breaks.minutes:
        yield caveat("no_breaks", "Raters were not made to take breaks.")
