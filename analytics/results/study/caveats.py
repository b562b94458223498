"""Caveats that come from how a study was run, and not from its numbers."""

from collections.abc import Iterator
from typing import Any

from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.criterion.sentences import as_sentence
from analytics.results.study.conduct import PEOPLE, Tally, day, standing_exclusions
from juryroom.core.wording import counted, listed, paragraph, say
from studies.content.blinding_rules import MASK
from studies.formats.dossier import Dossier


def live_caveats(dossier: Dossier, tally: Tally, conduct: dict[str, Any]) -> list[Caveat]:
    kinds = (_on_standing(dossier), _on_raters(dossier, tally), _on_work(dossier, tally, conduct), _on_rules(dossier))
    return [item for kind in kinds for item in kind]


def on_checks(dossier: Dossier, conduct: dict[str, Any], raters: list[dict[str, Any]]) -> Iterator[Caveat]:
    protocol = dossier.protocol
    if drifting := [
        one["rater"] for one in raters if one["drift"] and one["drift"]["alarm"] and one["counts"]["judgments"]
    ]:
        yield caveat(
            "drift_alarm",
            say(
                "Misses on hidden gold raised the drift alarm for {drifting}. Whatever was not excluded of their work "
                "is still counted.",
                drifting=listed(drifting),
            ),
        )
    if suspect := conduct["suspect_gold"]:
        yield caveat(
            "suspect_gold",
            say("Good raters keep missing {items}, which may be faulty.", items=counted(len(suspect), "gold item")),
        )
    if retired := conduct["retired_gold"]:
        yield caveat(
            "retired_gold",
            say("The team retired {items}, and raters were rescored.", items=counted(len(retired), "gold item")),
        )
    if "outcome" in protocol.forms:
        return
    if not protocol.repeat_rate:
        yield caveat("no_repeats", say("No repeats checked whether raters agree with themselves."))
    sampled, reviewed = (
        sum(one[part][name] for one in raters) for part, name in (("checks", "sampled"), ("review_agreement", "n"))
    )
    if not protocol.review_rate:
        yield caveat("no_senior_review", say("Senior review was switched off."))
    elif reviewed < sampled:
        done = say(
            "A reviewer has judged {reviewed:,} of the {answers} sampled for senior review.",
            reviewed=reviewed,
            answers=counted(sampled, "answer"),
        )
        yield caveat(
            "no_senior_review",
            done if reviewed else say("No eligible reviewer took part, so senior review was skipped."),
        )


def use_caveats(dossier: Dossier) -> Iterator[Caveat]:
    earliest = {(use["own"], use["purpose"], use["artifact"]): use for use in reversed(dossier.study["uses"])}
    for use in reversed(earliest.values()):
        whose = (
            say("This study's labels")
            if use["own"]
            else say("Another study's labels on {prompts} of these", prompts=counted(use["cases"], "prompt"))
        )
        if use["purpose"] == "judge_tuning":
            yield caveat(
                "labels_used",
                say(
                    "{whose} were opened on {day} to tune the judge “{artifact}”, on the tuning cases only. Those are "
                    "no longer an untouched check, so a judge saved since is certified on the rest.",
                    whose=whose,
                    day=day(use["created_at"]),
                    artifact=use["artifact"],
                ),
            )
            continue
        yield caveat(
            "labels_used",
            say(
                "{whose} were exported on {day} to train “{artifact}”. For that, and for anything built on it, this "
                "result is no longer an untouched check.",
                whose=whose,
                day=day(use["created_at"]),
                artifact=use["artifact"],
            ),
        )


def _on_standing(dossier: Dossier) -> Iterator[Caveat]:
    study = dossier.study
    if study["simulated"]:
        yield caveat(
            "simulated_raters", say("Simulated raters gave these answers, or some of them. They are not people.")
        )
    if study["pilot_round"]:
        yield caveat("pilot", say("This is a pilot. Its labels are development data, and confirm nothing."))
    if seen := [row for row in dossier.amendments if row["judgments"] and not row["sealed"]]:
        yield caveat(
            "amended",
            say(
                "The protocol had {amendments} after results could be seen.", amendments=counted(len(seen), "amendment")
            ),
        )
    if unsealed := study["unsealed"]:
        yield caveat(
            "unsealed",
            say(
                "The study was unsealed early, on {day}: “{reason}”", day=day(unsealed["at"]), reason=unsealed["reason"]
            ),
        )


def _on_raters(dossier: Dossier, tally: Tally) -> Iterator[Caveat]:
    protocol, populations = dossier.protocol, set(tally.raters.values()) - {"simulated"}
    declared = protocol.population.raters
    if 0 < len(tally.raters) < protocol.design.min_raters:
        yield caveat(
            "below_min_raters",
            say(
                "This rests on {raters}, and the protocol asks for at least {min_raters}.",
                raters=counted(len(tally.raters), "rater"),
                min_raters=protocol.design.min_raters,
            ),
        )
    if "internal" in (populations if tally.raters or dossier.study["simulated"] else {declared}):
        yield caveat(
            "internal_panel", say("An internal panel is not the users' voice. Colleagues know and want other things.")
        )
    if others := sorted(populations - {declared}):
        meant, *actual = (say("{people}s", people=as_sentence(PEOPLE[name])) for name in (declared, *others))
        message = say("The protocol says that {meant} rate, and {actual} did.", meant=meant, actual=listed(actual))
        yield caveat("other_population", message)
    if len(dossier.plan.blocks) > 1 and "raters" not in protocol.analysis.generalize_to:
        yield caveat(
            "raters_confounded",
            say(
                "Different raters saw different systems, and the intervals take the raters as fixed. A strict rater "
                "would look like a worse system."
            ),
        )


def _on_work(dossier: Dossier, tally: Tally, conduct: dict[str, Any]) -> Iterator[Caveat]:
    plan, study, noun = dossier.plan, dossier.study, dossier.protocol.unit_noun
    if referred := study["units_referred"]:
        yield caveat(
            "referred",
            say(
                "A judge referred {units} to people. Those are no fair sample, so their answers enter only the "
                "estimates that combine people with a judge.",
                units=counted(referred, noun),
            ),
        )
    if (owed := study["judgments_owed"] - study["referred_owed"]) and not plan.looks:
        share = say("{done:,} of {judgments}", done=plan.slots - owed, judgments=counted(plan.slots, "judgment"))
        yield caveat(
            "incomplete",
            say("The study was closed with {share}.", share=share)
            if study["state"] == "closed"
            else say("The study has {share}.", share=share),
        )
    if tally.cases and (empty := [one["stratum"] for one in conduct["strata"] if not one["judged"]]):
        yield caveat(
            "empty_strata",
            say("No case of {empty} is judged, so the estimates do not cover those.", empty=listed(empty[:5])),
        )
    if unseen := [share.system for share in plan.balance if not share.units]:
        yield caveat(
            "never_shown",
            say("The design shows no rater {unseen}, so nothing here is about that.", unseen=listed(unseen[:10])),
        )
    if plan.cases_left_out:
        message = say(
            "This leaves out {cases} without the outputs that the design needs.",
            cases=counted(plan.cases_left_out, "case"),
        )
        yield caveat("cases_left_out", message)
    if tally.surplus:
        yield caveat(
            "surplus",
            say(
                "This leaves out {answers} as surplus: too late, or replaced on appeal.",
                answers=counted(tally.surplus, "answer"),
            ),
        )
    if undeclared := sum(not row["declared"] for row in standing_exclusions(dossier)):
        message = say(
            "This leaves out {judgments} on grounds that were not declared beforehand.",
            judgments=counted(undeclared, "judgment"),
        )
        yield caveat("undeclared_exclusions", message)
    if withdrawn := study["units_withdrawn"]:
        yield caveat(
            "units_withdrawn",
            say("The team withdrew {units} that raters had reported as upsetting.", units=counted(withdrawn, noun)),
        )
    if waiting := study["units_to_adjudicate"]:
        yield caveat(
            "unadjudicated",
            say("The protocol's adjudication is still to come for {units}.", units=counted(waiting, "unit")),
        )
    if plan.outputs_naming_system:
        fate = {
            "mask": say("Raters read {mask} in place of the name.", mask=MASK),
            "exclude": say("Those outputs were left out."),
            "keep": say("Raters saw them as they are, and may have known the system."),
        }[dossier.protocol.design.self_naming]
        naming = say(
            "A system named itself or its maker in {outputs}, which affects {units}.",
            outputs=counted(plan.outputs_naming_system, "output"),
            units=counted(plan.units_naming_system, noun),
        )
        yield caveat("blinding", paragraph([naming, fate]))
    if plan.empty_outputs and dossier.protocol.design.empty_outputs == "exclude":
        message = say(
            "This leaves out {outputs}, which flatters whatever wrote nothing.",
            outputs=counted(plan.empty_outputs, "empty output"),
        )
        yield caveat("empty_left_out", message)
    if plan.units_kept_for_gold:
        yield caveat(
            "gold_overlap",
            say("This leaves out {units} that served as gold.", units=counted(plan.units_kept_for_gold, noun)),
        )
    if unchecked := study["raters_past_hidden_gold"]:
        message = say(
            "Hidden gold ran out for {raters}, whose later work went unchecked.", raters=counted(unchecked, "rater")
        )
        yield caveat("hidden_gold_ran_out", message)


def _on_rules(dossier: Dossier) -> Iterator[Caveat]:
    if "outcome" in dossier.protocol.forms:
        yield caveat("self_reported", say("Raters reported their own outcomes, which no exam or gold can check."))
    else:
        if not dossier.plan.exam_gold:
            yield caveat("no_exam", say("Raters took no exam."))
        if not dossier.plan.hidden_gold:
            yield caveat("no_hidden_gold", say("No hidden gold checked raters while they worked."))
    if not dossier.protocol.breaks.minutes:
        yield caveat("no_breaks", say("Raters were not made to take breaks."))
