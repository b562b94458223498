"""A study's results from its dossier. The server and `juryroom analyze` on a bundle both call this."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from analytics.calibration.describe import with_judges
from analytics.document.build import Described, assembled, source_caveats, unit_rows
from analytics.document.caveats import Caveat, caveat
from analytics.document.choices import Cases, Choices, Progress, quietly
from analytics.document.criterion import answers_of
from analytics.document.raters import describe_raters
from analytics.stats import confidence
from analytics.study import caveats, decision, looks
from analytics.study.answers import IMPORTED, LIVE, WHOLE, Source
from analytics.study.conduct import Tally, conduct_of, standing_exclusions
from analytics.study.forms import choices_for, describe_form
from analytics.study.gold_items import drift_rule
from analytics.study.judges import StudyJudges
from analytics.study.quality import describe_quality
from analytics.study.sequence import NO_LOOK, Footing, Sequence
from analytics.table import in_batches, rating_table
from studies.design.sampling import NO_VALUE, slice_value
from studies.fingerprint import fingerprint
from studies.formats import judged
from studies.formats.dossier import Dossier
from studies.protocol import Design, Protocol
from studies.questions.base import Criterion
from tenancy.wording import counted, listed, paragraph, say


def study_documents(dossier: Dossier, progress: Progress = quietly) -> dict[str, dict[str, Any]]:
    """By source. Live judgments and imported ratings are never pooled."""
    names = [LIVE, IMPORTED] if any(row["kind"] == "human" for row in dossier.rows("ratings")) else [LIVE]
    judges = StudyJudges(dossier)
    with confidence.at_level(dossier.protocol.analysis.confidence):
        documents = {name: _document(_source(dossier, name), judges, progress) for name in names}
    if len(sources_in(documents)) == 2:
        apart = caveat(
            "two_sources", say("This study has live judgments and imported ratings. They are reported apart.")
        )
        for document in documents.values():
            document["caveats"].append(apart)
    return documents


def sources_in(documents: dict[str, dict[str, Any]]) -> list[str]:
    """Those with something to show, the default first."""
    live = LIVE in documents and (documents[LIVE]["study"].get("raters") or documents[LIVE]["study"].get("exclusions"))
    return [LIVE] * bool(live) + [IMPORTED] * (IMPORTED in documents)


def study_units(dossier: Dossier, name: str) -> Iterator[dict[str, Any]]:
    source = _source(dossier, name)
    for criterion in dossier.protocol.criteria:
        gathered = source.gather(criterion, dossier.wordings(criterion.key)[-1])
        yield from unit_rows(gathered.tables.raw.of(WHOLE), criterion.key, choices_for(criterion, gathered, Choices()))


def look_at(dossier: Dossier, number: int) -> tuple[looks.Finding, int, float]:
    """What that look finds, how many judgments it goes by, and its level."""
    sequence = Sequence(dossier)
    footing, found = sequence.at_look(number), dossier.judgments
    criteria, systems = _glance(dossier, footing), [one.system for one in dossier.plan.balance if one.units]
    judgments = int((found.each(judged.counts) & (found.unit <= (footing.last_unit or 0))).sum())
    return looks.finding_of(sequence.frozen, criteria, systems), judgments, sequence.levels[number - 1]


def _source(dossier: Dossier, name: str) -> Source:
    return Source(dossier, name, Sequence(dossier).of_results().last_unit)


def _glance(dossier: Dossier, footing: Footing, *, with_excluded: bool = False) -> dict[str, Any]:
    """At the criteria that decide, under the protocol as it was frozen."""
    frozen, source, criteria = dossier.protocols[0], Source(dossier, LIVE, footing.last_unit), {}
    with confidence.at_level(frozen.analysis.confidence):
        choices = replace(_choices(source, frozen, quietly), spent=footing.spent)
        for key in looks.criteria_to_decide(frozen):
            gathered = source.gather(frozen.by_key[key], dossier.as_frozen(key))
            own, evidence = choices_for(frozen.by_key[key], gathered, choices), gathered.part()
            answers = answers_of(
                (with_excluded and evidence.with_excluded) or evidence.adjudicated or evidence.raw, own
            )[0]
            criteria[key] = looks.glance(answers.table, answers.scale, own)
    return criteria


def _gate(dossier: Dossier) -> dict[str, Any] | None:
    frozen, sequence = dossier.protocols[0], Sequence(dossier)
    if not frozen.analysis.candidate:
        return None
    if isinstance(footing := sequence.of_the_gate(), str):
        return {"status": looks.UNDECIDED, "final": footing == NO_LOOK, "reason": footing}
    gate = looks.gate_of(frozen, _glance(dossier, footing))
    reasons, exclusions = [looks.reason_for(gate)], standing_exclusions(dossier)
    if footing.spent < 1 and not dossier.plan.looks:
        reasons.append(say("The study was closed early with its results in sight, so the intervals are wider."))
    if exclusions and looks.gate_of(frozen, _glance(dossier, footing, with_excluded=True))["status"] != gate["status"]:
        if gate["status"] == looks.UNDECIDED:
            reasons.append(say("It was decided before judgments were excluded. To settle it, clone the study."))
        elif not all(row["declared"] for row in exclusions):
            gate |= {"status": looks.UNDECIDED, "outcome": looks.GO_ON}
            doubt = say(
                "The answer changes with exclusions that the protocol did not declare, so the gate gives none. "
                "Without the excluded judgments:"
            )
            reasons.insert(0, doubt)
    return gate | {"final": True, "reason": paragraph(reasons)}


def _progress_of(dossier: Dossier, document: dict[str, Any]) -> dict[str, Any]:
    """The looks so far, the gate, and the line that a history shows."""
    sequence, gate, primary = Sequence(dossier), _gate(dossier), document["criteria"][dossier.protocol.primary]
    document["caveats"][:0] = sequence.caveats()
    ruling = gate if gate and "lead" in gate else {}
    headline = {
        "verdict": ruling.get("reason") or primary["verdict"],
        "judgments": primary["counts"]["judgments"],
        "lead": ruling.get("lead") or primary.get("candidate_lead"),
        "gate": gate and gate["status"],
    }
    # After an early close the gate asks for more, and the report must not decide what it does not.
    as_frozen = ruling and _declared(dossier.protocols[0]) == _declared(dossier.protocol)
    decided = {part: ruling[part] for part in ("primary", "guardrails")} if as_frozen else {}
    return decided | {"sequence": sequence.described(), "gate": gate, "headline": headline}


def _document(source: Source, judges: StudyJudges, progress: Progress) -> dict[str, Any]:
    dossier, protocol = source.dossier, source.dossier.protocol
    choices = _choices(source, protocol, progress)
    described = {criterion.key: _criterion(source, criterion, judges, choices) for criterion in protocol.criteria}
    conduct, raters, found = _live(source, choices) if source.name == LIVE else _imported(dossier, choices)
    document = assembled(described, raters, [*found, *caveats.use_caveats(dossier)])
    decided = decision.decided_by(protocol, document["criteria"])
    document["caveats"] += decision.guardrail_caveats(decided["guardrails"], document["criteria"])
    declared = protocol.model_dump(mode="json", include={"title", "claim", "decision", "population", "analysis"})
    questions = {criterion.key: criterion.question for criterion in protocol.criteria}
    study = declared | {"primary": protocol.primary, "questions": questions, "cluster": protocol.design.cluster}
    decided |= _progress_of(dossier, document) if source.name == LIVE else {}
    return document | decided | {"as_preregistered": _as_preregistered(source, progress), "study": study | conduct}


def _as_preregistered(source: Source, progress: Progress) -> dict[str, Any] | None:
    """The headline under the frozen claim and analysis, if those or the rubric were amended."""
    frozen, now = source.dossier.protocols[0], source.dossier.protocol
    if _declared(frozen) == _declared(now):
        return None
    with confidence.at_level(frozen.analysis.confidence):
        choices = _choices(source, frozen, progress)
        criteria = {}
        for criterion in frozen.criteria:
            as_frozen = source.dossier.as_frozen(criterion.key)
            criteria[criterion.key] = describe_form(criterion, source.gather(criterion, as_frozen), choices)[0]
    return {
        "claim": frozen.claim,
        "decision": frozen.decision,
        "confidence": frozen.analysis.confidence,
        "criteria": {
            key: {part: found[part] for part in ("form", "verdict", "counts")} for key, found in criteria.items()
        },
        **decision.decided_by(frozen, criteria),
    }


def _declared(protocol: Protocol) -> tuple[Any, ...]:
    return protocol.claim, protocol.decision, protocol.design.cluster, str(protocol.analysis), protocol.rubric_hash()


def _criterion(source: Source, criterion: Criterion, judges: StudyJudges, choices: Choices) -> Described:
    *earlier, present = source.dossier.wordings(criterion.key)
    gathered = source.gather(criterion, present)
    raw = gathered.tables.raw
    results, found = with_judges(
        describe_form(criterion, gathered, choices),
        raw.of(WHOLE),
        judges.on(criterion, source),
        choices_for(criterion, gathered, choices),
        raw.where(raw.is_named("criterion")) if criterion.form == "checklist" else None,
    )
    for revisions in earlier if source.name == LIVE else ():
        own = describe_form(criterion, source.gather(criterion, revisions), choices)[0]
        if own["counts"]["judgments"]:
            brief = own["sensitivity"][0] | {"counts": own["counts"], "alpha": own["agreement"]["alpha"]}
            del brief["variant"]
            results.setdefault("earlier_revisions", []).append({"rubric_revisions": sorted(revisions), **brief})
    if apart := sum(one["counts"]["judgments"] for one in results.get("earlier_revisions", [])):
        message = say(
            "The rubric was reworded, so the {judgments} from before that are reported apart.",
            judgments=counted(apart, "judgment"),
        )
        found.append(caveat("reworded", message))
    return results, found


def _choices(source: Source, protocol: Protocol, progress: Progress) -> Choices:
    dossier, analysis = source.dossier, protocol.analysis
    return Choices(
        bootstrap=analysis.bootstrap or 0,
        # From the protocol as it was frozen, so nobody can try seeds until one pleases.
        seed=int((dossier.study["preregistered_hash"] or fingerprint(dossier.preregistered))[:8], 16),
        progress=progress,
        min_agreement=protocol.rules.min_agreement,
        min_kappa=protocol.calibration.min_kappa,
        kappa_weights=protocol.calibration.weights,
        spent=Sequence(dossier).of_results().spent if source.name == LIVE else 1,
        drop_ties=analysis.ties == "drop",
        fixed_panel="raters" not in analysis.generalize_to,
        pair=(analysis.candidate, analysis.baseline) if analysis.candidate and analysis.baseline else None,
        cases=_cases(source, protocol.design),
    )


def _cases(source: Source, design: Design) -> Cases:
    strata = source.dossier.plan.strata if source.name == LIVE else []
    rows = source.dossier.rows("cases") if design.fields or strata else ()
    slices = {row["case"]: row["slices"] for row in rows}
    for row in source.dossier.rows("ratings") if source.name == IMPORTED and design.fields else ():
        if own := {field: value for field, value in row["slices"].items() if value and row["case"]}:
            slices[row["case"]] = own | {
                field: one for field, one in slices.get(row["case"], {}).items() if field not in own
            }

    def values(field: str | None) -> dict[str, str]:
        return {case: slice_value(own, field) if field else "all" for case, own in slices.items()}

    clusters = values(design.cluster) if design.cluster != "case" else {}
    return Cases(
        cluster={case: value for case, value in clusters.items() if value != NO_VALUE},
        stratum=values(design.sample.by if design.sample else None) if strata else {},
        available={one.stratum: one.available for one in strata},
        slices={field: values(field) for field in design.slices if slices},
    )


def _live(source: Source, choices: Choices) -> tuple[dict[str, Any], list[dict[str, Any]], list[Caveat]]:
    if not (dossier := source.dossier).study["opened_at"]:
        return {}, [], []
    protocol, retired = dossier.protocol, {one["unit"] for one in dossier.study["retired_gold"]}
    tally, primary = Tally(dossier.judgments, retired), protocol.by_key[protocol.primary]
    raters = describe_raters(tally.work(primary), tally.gold, drift_rule(protocol, dossier.plan))
    quality = describe_quality(dossier.judgments, primary, retired)
    raters = [one | quality[one["rater"]] for one in raters]
    conduct = conduct_of(dossier, tally, dict(choices.cases.stratum))
    return (
        conduct,
        raters,
        [*caveats.live_caveats(dossier, tally, conduct), *caveats.on_checks(dossier, conduct, raters)],
    )


def _imported(dossier: Dossier, choices: Choices) -> tuple[dict[str, Any], list[dict[str, Any]], list[Caveat]]:
    found = [
        caveat(
            "imported", say("These ratings were collected elsewhere. Juryroom did not blind, examine or check them.")
        )
    ]
    raters: dict[str, dict[str, Any]] = {}
    for answer, sides in (("label", ()), ("winner", ("left", "right"))):
        columns = ("case", "rater", "seconds", "kind", *sides)
        rows = (
            (f"{row['criterion']}.{row['item']}", row[answer], *map(row.get, columns))
            for row in dossier.rows("ratings")
            if row[answer]
        )
        table = rating_table(in_batches(("criterion", "answer", *columns), rows))
        raters |= {entry["rater"]: entry for entry in describe_raters(table, {}, None)}
        found += [item for item in source_caveats(table) if item not in found]
    design = dossier.protocol.design
    cases = {row["case"] for row in dossier.rows("ratings")} if design.fields else set()
    if design.cluster != "case" and (loose := len(cases - choices.cases.cluster.keys())):
        found.append(
            caveat(
                "not_clustered",
                say(
                    "The protocol clusters by {cluster}, which is unknown for {cases}. Each counts by itself, so the "
                    "intervals may be too narrow. Add that column.",
                    cluster=design.cluster,
                    cases=counted(loose, "case"),
                ),
            )
        )
    if lacking := [
        f for f in design.slices if {choices.cases.slices.get(f, {}).get(c, NO_VALUE) for c in cases} == {NO_VALUE}
    ]:
        found.append(
            caveat("not_sliced", say("The ratings have no {lacking} to be reported by.", lacking=listed(lacking, "or")))
        )
    return {}, [raters[name] for name in sorted(raters)], found
