"""From a study's rows to its results: one document for live judgments, and another for imported ratings."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from analytics.document.build import results_document
from analytics.document.caveats import Caveat, caveat
from analytics.document.choices import Choices
from analytics.document.raters import GoldRecord
from analytics.stats.drift import cusum_for
from analytics.table import in_batches, rating_table
from raters.models import Rater
from studies import design, exports
from studies.fingerprint import fingerprint
from studies.models import Judgment, Participant, Purpose, Rating, Slot, Study
from studies.wording import counted

LIVE, IMPORTED = "live", "imported"
VOTE_FIELDS = ["answer" if column == "winner" else column for column in exports.VOTE_COLUMNS]


def compute_documents(study: Study) -> dict[str, dict[str, Any]]:
    documents = {LIVE: _live(study)}
    if Rating.objects.filter(study=study).exists():
        documents[IMPORTED] = _imported(study)
    if len(documents) == 2 and has_votes(documents[LIVE]):
        apart = caveat("two_sources", "This study has live judgments and imported ratings. They are reported apart.")
        for document in documents.values():
            document["caveats"].append(apart)
    return documents


def has_votes(document: dict[str, Any]) -> bool:
    return any(criterion["counts"]["judgments"] for criterion in document["criteria"].values())


def _live(study: Study) -> dict[str, Any]:
    protocol, plan = study.protocol, study.plan
    gold: dict[str, GoldRecord] = defaultdict(GoldRecord)
    checks = Judgment.objects.filter(study=study, purpose__in=[Purpose.EXAM, Purpose.HIDDEN_GOLD]).order_by("pk")
    for rater, purpose, hit in checks.values_list("rater__pseudonym", "purpose", "hit").iterator():
        (gold[rater].exam if purpose == Purpose.EXAM else gold[rater].hidden).append(bool(hit))
    volume = design.most_hidden_gold(plan.units, protocol.checks.hidden_gold, plan.hidden_gold)
    return results_document(
        rating_table(in_batches(VOTE_FIELDS, exports.live_votes(study))),
        protocol.keys,
        _choices(study),
        gold=gold,
        cusum=cusum_for(protocol.exam.pass_mark, volume) if volume else None,
        caveats=[] if study.is_draft else [*_conduct_caveats(study), *_rule_caveats(study)],
    )


def _imported(study: Study) -> dict[str, Any]:
    ratings = Rating.objects.filter(study=study)
    caveats = [
        caveat("imported", "These votes were collected elsewhere. Juryroom did not blind, examine or check them.")
    ]
    rows = ratings.order_by("pk").values_list(*exports.VOTE_COLUMNS, "kind").iterator()
    table = rating_table(in_batches([*VOTE_FIELDS, "kind"], rows))
    return results_document(table, study.protocol.keys, _choices(study), caveats=caveats)


def _choices(study: Study) -> Choices:
    """The seed comes from the protocol, so nobody can try seeds until one pleases."""
    seed = int((study.protocol_hash or fingerprint(study.document))[:8], 16)
    return Choices(bootstrap=study.protocol.analysis.bootstrap if study.protocol.analysis else 0, seed=seed)


def _conduct_caveats(study: Study) -> Iterator[Caveat]:
    plan, participants = study.plan, Participant.objects.filter(study=study)
    if participants.filter(rater__population=Rater.Population.SIMULATED).exists():
        yield caveat("simulated_raters", "Simulated raters gave these votes, or some of them. They are not people.")
    if owed := Slot.objects.filter(study=study, filled=False).count():
        share = f"{plan.slots - owed:,} of {counted(plan.slots, 'judgment')}"
        yield caveat(
            "incomplete",
            f"The study has {share}. Stopping when the numbers look good makes false findings more likely."
            if study.is_open
            else f"The study was closed with {share}.",
        )
    if surplus := Judgment.objects.filter(study=study, purpose=Purpose.WORK, surplus=True).count():
        yield caveat("surplus", f"This leaves out {counted(surplus, 'answer')} that came too late to count.")
    if plan.outputs_naming_system:
        naming = counted(plan.outputs_naming_system, "output")
        yield caveat(
            "blinding",
            f"A system seems to name itself or its maker in {naming}, so raters may have known which it was.",
        )
    if plan.units_kept_for_gold:
        yield caveat(
            "gold_overlap", f"This leaves out {counted(plan.units_kept_for_gold, 'pair')} that served as gold."
        )
    if plan.hidden_gold:
        unchecked = participants.filter(worked__gte=(plan.hidden_gold + 1) / study.protocol.checks.hidden_gold).count()
        if unchecked:
            message = f"Hidden gold ran out for {counted(unchecked, 'rater')}, whose later work went unchecked."
            yield caveat("hidden_gold_ran_out", message)


def _rule_caveats(study: Study) -> Iterator[Caveat]:
    if not study.plan.exam_gold:
        yield caveat("no_exam", "Raters took no exam.")
    if not study.plan.hidden_gold:
        yield caveat("no_hidden_gold", "No hidden gold checked raters while they worked.")
    if not study.protocol.breaks.minutes:
        yield caveat("no_breaks", "Raters were not made to take breaks.")
