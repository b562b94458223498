"""What a look finds and what the release gate says, under the protocol as it was frozen."""

from dataclasses import replace

from analytics.results.criterion.describe import read_answers
from analytics.results.study import decision
from analytics.results.study.answers import LIVE, Source
from analytics.results.study.conduct import standing_exclusions
from analytics.results.study.forms import options_for
from analytics.results.study.options import options_of
from analytics.results.study.schedule import NO_LOOK, Footing, Schedule
from analytics.results.types.gate import Gate
from analytics.stats import confidence
from juryroom.core.messages import Message, paragraph
from studies.formats.dossier import Dossier

UNDECLARED_EXCLUSIONS = Message(
    "The answer changes with exclusions that the protocol did not declare, so the release gate is undecided. "
    "Without the excluded judgments:"
)
DECLARED_EXCLUSIONS = Message(
    "This answer rests on exclusions under a rule that the protocol declared. With those judgments it would differ."
)
ADJUDICATION_DIFFERS = Message(
    "The raters' own answers and the reviewer's final ones lead to different answers, so the release gate is undecided."
)


def look_at(dossier: Dossier, number: int) -> tuple[decision.Finding, int, float]:
    """Returns what that look finds, how many judgments it goes by, and its level."""
    schedule = Schedule(dossier)
    footing, answers = schedule.at_look(number), dossier.judgments
    criteria, systems = _glances(dossier, footing), [share.system for share in dossier.plan.balance if share.units]
    judgments = int((answers.counted() & (answers.unit <= (footing.last_unit or 0))).sum())
    return decision.finding_of(schedule.frozen, criteria, systems), judgments, schedule.levels[number - 1]


def _glances(dossier: Dossier, footing: Footing, variant: str = "raw") -> dict[str, decision.Glance]:
    """Compares the systems on the criteria that decide. `variant` names one of the tables of `Evidence`."""
    frozen, source, criteria = dossier.protocols[0], Source(dossier, LIVE, footing), {}
    with confidence.using(level=frozen.analysis.confidence):
        options = options_of(source, frozen)
        for key in decision.criteria_to_decide(frozen):
            gathered = source.gather(frozen.by_key[key], dossier.as_frozen(key))
            criterion_options, evidence = options_for(frozen.by_key[key], gathered, options), gathered.part()
            if variant == "adjudicated" and evidence.adjudicated:
                criterion_options = replace(criterion_options, fixed_panel=True)  # As in the results' own variant.
            answers = read_answers(getattr(evidence, variant) or evidence.raw, criterion_options)[0]
            criteria[key] = decision.glance_at(answers.table, answers.scale, criterion_options)
    return criteria


def _without_exclusions(dossier: Dossier) -> Dossier:
    patterns = [
        replace(pattern, flags=[flag for flag in pattern.flags if flag != "excluded"])
        for pattern in dossier.judgments.patterns
    ]
    judgments = replace(dossier.judgments, patterns=patterns)
    return replace(dossier, read_judgments=lambda: judgments)


def gate_of(dossier: Dossier) -> Gate | None:
    """Returns whether the candidate may ship. It stays undecided if exclusions or adjudication put that in doubt."""
    frozen, schedule = dossier.protocols[0], Schedule(dossier)
    if not frozen.analysis.candidate:
        return None
    if reason := schedule.why_the_gate_waits():
        return Gate(status="undecided", final=reason is NO_LOOK, reason=reason)

    def gate_on(variant: str) -> Gate:
        return decision.rule_on_candidate(frozen, _glances(dossier, schedule.of_results(), variant))

    gate = gate_on("raw")
    reasons, doubts = [gate.reason], []
    if why := schedule.why_stricter():
        reasons.append(why)
    exclusions = standing_exclusions(dossier)
    if exclusions and gate_on("with_excluded").status != gate.status:
        if gate.status == "undecided":
            reasons.append(Message("It was decided before judgments were excluded. To settle it, clone the study."))
        elif not all(row["declared"] for row in exclusions):
            doubts.append(UNDECLARED_EXCLUSIONS)
        else:
            reasons.append(DECLARED_EXCLUSIONS)
    if any(dossier.rows("adjudications")) and (adjudicated := gate_on("adjudicated")).status != gate.status:
        doubts.insert(0, ADJUDICATION_DIFFERS)
        reasons.append(Message("With the reviewer's final answers: {reason}", reason=adjudicated.reason))
    elif not doubts and any(dossier.rows("adjudications")) and not all(row["declared"] for row in exclusions):
        # To exclude an item's judgments also takes its final answer out.
        glances = _glances(_without_exclusions(dossier), schedule.of_results(), "adjudicated")
        if gate.status not in ("undecided", decision.rule_on_candidate(frozen, glances).status):
            doubts.append(UNDECLARED_EXCLUSIONS)
    if doubts:
        return gate.replace(status="undecided", outcome="go_on", reason=paragraph([*doubts, *reasons]))
    return gate.replace(reason=paragraph(reasons))
