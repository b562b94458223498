"""What the protocol said it would decide by: the primary criterion, and the guardrails. None offsets another."""

from collections.abc import Iterator, Mapping

from analytics.results.criterion.comparison import ONE_RATERS_VIEW
from analytics.results.criterion.cuts import VARIANTS
from analytics.results.types.base import Caveat, Estimate
from analytics.results.types.comparison import Cut
from analytics.results.types.criterion import CriterionResults
from analytics.results.types.gate import GuardrailResult, GuardrailStatus, PrimaryResult, PrimaryStatus
from juryroom.core.messages import Message
from studies.protocol.schema import Protocol

STATUSES = {"met": Message("met"), "failed": Message("failed"), "undecided": Message("undecided")}


def status_of(lead: Estimate, margin: float) -> GuardrailStatus:
    """A guardrail is met if the whole interval lies above −margin, and failed if it all lies below."""
    if lead.low is None or lead.high is None:
        return "undecided"
    if lead.low >= -margin:
        return "met"
    return "failed" if lead.high < -margin else "undecided"


def candidate_lead(cut: Cut) -> Estimate:
    assert cut.candidate_lead, "A protocol with a candidate decides only by criteria that compare the systems."
    return cut.candidate_lead


def judge_guardrails(protocol: Protocol, reported: Mapping[str, Cut]) -> list[GuardrailResult]:
    """`reported` has each criterion's comparison in brief."""
    systems, results = list(filter(None, [protocol.analysis.candidate, protocol.analysis.baseline])), []
    for guardrail in protocol.analysis.guardrails:
        lead = candidate_lead(reported[guardrail.criterion])
        status = status_of(lead, guardrail.margin)
        results.append(GuardrailResult(**vars(guardrail), systems=systems, lead=lead, status=status))
    return results


def judge_primary(protocol: Protocol, reported: Mapping[str, Cut]) -> PrimaryResult | None:
    """Returns None if the protocol names no candidate."""
    candidate, baseline = protocol.analysis.candidate, protocol.analysis.baseline
    if not (candidate and baseline):
        return None
    cut = reported[protocol.primary]
    difference, decided_by = cut.difference, cut.decided_by or None
    status: PrimaryStatus = "undecided"
    if cut.one_raters_view:
        no_interval = {"low": None, "high": None, "no_interval": ONE_RATERS_VIEW}
        difference = difference and difference.replace(**no_interval)
        decided_by = decided_by and decided_by.replace(**no_interval)
    elif cut.ahead:
        status = "ahead" if cut.ahead == candidate else "behind"
    return PrimaryResult(
        criterion=protocol.primary,
        systems=[candidate, baseline],
        difference=difference,
        decided_by=decided_by,
        status=status,
        why=cut.why or None,
    )


def guardrail_caveats(guardrails: list[GuardrailResult], criteria: Mapping[str, CriterionResults]) -> Iterator[Caveat]:
    for guardrail in guardrails:
        for variant in criteria[guardrail.criterion].sensitivity[1:]:
            status = status_of(candidate_lead(variant), guardrail.margin)
            if status != guardrail.status:
                message = Message(
                    "The guardrail on {criterion} would be {status} {how}.",
                    criterion=guardrail.criterion,
                    status=STATUSES[status],
                    how=VARIANTS[variant.variant],
                )
                yield Caveat(code="sensitive", message=message)
