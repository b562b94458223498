"""A study's results from its dossier. The server and `juryroom analyze` on a bundle both call this."""

from collections.abc import Iterator
from typing import Any

from analytics.results.calibration.describe import with_judges
from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.criterion.choices import Choices, Progress, quietly
from analytics.results.criterion.raters import describe_raters
from analytics.results.from_ratings import Described, assembled, source_caveats, unit_rows
from analytics.results.study import caveats, decision
from analytics.results.study.answers import IMPORTED, LIVE, WHOLE, Source
from analytics.results.study.choices import choices_of, source_of_results
from analytics.results.study.conduct import Tally, conduct_of
from analytics.results.study.forms import choices_for, describe_form
from analytics.results.study.gate import gate_of
from analytics.results.study.gold_items import drift_rule
from analytics.results.study.judges import StudyJudges
from analytics.results.study.quality import describe_quality
from analytics.results.study.schedule import Schedule
from analytics.results.table import in_batches, rating_table
from analytics.results.types.conduct import ConductedStudy
from analytics.results.types.document import LiveResults, StudyResults
from analytics.stats import confidence
from juryroom.core.wording import counted, listed, say
from studies.design.sampling import NO_VALUE
from studies.formats.dossier import Dossier
from studies.protocol.forms.base import Criterion
from studies.protocol.schema import Protocol


def study_documents(dossier: Dossier, progress: Progress = quietly) -> dict[str, StudyResults]:
    """By source. Live judgments and imported ratings are never pooled."""
    names = [LIVE, IMPORTED] if any(row["kind"] == "human" for row in dossier.rows("ratings")) else [LIVE]
    judges = StudyJudges(dossier)
    with confidence.at_level(dossier.protocol.analysis.confidence):
        documents = {name: _document(source_of_results(dossier, name), judges, progress) for name in names}
    if IMPORTED in documents and (documents[LIVE]["study"].get("raters") or documents[LIVE]["study"].get("exclusions")):
        apart = caveat(
            "two_sources", say("This study has live judgments and imported ratings. They are reported apart.")
        )
        for document in documents.values():
            document["caveats"].append(apart)
    return {name: (LiveResults if name == LIVE else StudyResults).model_validate(documents[name]) for name in names}


def sources_in(documents: dict[str, StudyResults]) -> list[str]:
    """Returns the sources that have something to show, the default first."""
    study = documents[LIVE].study
    is_judged = isinstance(study, ConductedStudy) and (study.raters or study.exclusions)
    return [name for name in documents if name != LIVE or is_judged]


def study_units(dossier: Dossier, name: str) -> Iterator[dict[str, Any]]:
    source = source_of_results(dossier, name)
    for criterion in dossier.protocol.criteria:
        gathered = source.gather(criterion, dossier.wordings(criterion.key)[-1])
        yield from unit_rows(gathered.tables.raw.of(WHOLE), criterion.key, choices_for(criterion, gathered, Choices()))


def _progress_of(dossier: Dossier, document: dict[str, Any]) -> dict[str, Any]:
    """The looks so far, the gate, and the line that a history shows."""
    schedule, gate, primary = Schedule(dossier), gate_of(dossier), document["criteria"][dossier.protocol.primary]
    document["caveats"][:0] = schedule.caveats()
    ruling = gate if gate and "lead" in gate else {}
    headline = {
        "verdict": ruling.get("reason") or primary["verdict"],
        "judgments": primary["counts"]["judgments"],
        "lead": ruling.get("lead") or primary.get("candidate_lead"),
        "gate": gate and gate["status"],
    }
    progress = {"provisional": schedule.is_provisional, "sequence": schedule.described()}
    return progress | {"gate": gate, "headline": headline}


def _document(source: Source, judges: StudyJudges, progress: Progress) -> dict[str, Any]:
    dossier, protocol = source.dossier, source.dossier.protocol
    choices = choices_of(source, protocol, progress)
    described = {criterion.key: _criterion(source, criterion, judges, choices) for criterion in protocol.criteria}
    conduct, raters, found = _live(source, choices) if source.name == LIVE else _imported(dossier, choices)
    document = assembled(described, raters, [*found, *caveats.use_caveats(dossier)])
    decided = decision.decided_by(protocol, document["criteria"])
    document["caveats"] += decision.guardrail_caveats(decided["guardrails"], document["criteria"])
    declared = protocol.model_dump(mode="json", include={"title", "claim", "decision", "population", "analysis"})
    questions = {criterion.key: criterion.question for criterion in protocol.criteria}
    study = declared | {"primary": protocol.primary, "questions": questions, "cluster": protocol.design.cluster}
    study["stratified_by"] = protocol.design.sample and protocol.design.sample.by
    decided |= _progress_of(dossier, document) if source.name == LIVE else {}
    return document | decided | {"as_preregistered": _as_preregistered(source, progress), "study": study | conduct}


def _as_preregistered(source: Source, progress: Progress) -> dict[str, Any] | None:
    """The headline under the frozen claim and analysis, if those or the rubric were amended."""
    frozen, now = source.dossier.protocols[0], source.dossier.protocol
    if _declared(frozen) == _declared(now):
        return None
    with confidence.at_level(frozen.analysis.confidence):
        choices = choices_of(source, frozen, progress)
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


def _live(source: Source, choices: Choices) -> tuple[dict[str, Any], list[dict[str, Any]], list[Caveat]]:
    if not (dossier := source.dossier).study["opened_at"]:
        return {}, [], []
    protocol, retired = dossier.protocol, {one["unit"] for one in dossier.study["retired_gold"]}
    tally, primary = Tally(dossier.judgments, retired), protocol.by_key[protocol.primary]
    described = describe_raters(tally.work(primary), tally.gold, drift_rule(protocol, dossier.plan))
    quality = describe_quality(dossier.judgments, primary, retired)
    raters = [one.as_legacy() | quality[one.rater] for one in described]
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
        raters |= {entry.rater: entry.as_legacy() for entry in describe_raters(table, {}, None)}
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
