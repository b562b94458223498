"""A study's report: its results, with what the server knows of how they were gathered."""

from typing import Any

from django.http import HttpResponse

from analytics.document.caveats import caveat
from analytics.evidence import LIVE
from analytics.report.page import POLICY, report_page
from analytics.results import served_results
from studies.exports import file_name
from studies.models import Study
from studies.wording import counted
from tenancy.downloads import as_attachment
from tenancy.refusals import Conflict


def report_download(study: Study, source: str | None) -> HttpResponse:
    results = served_results(study, source)
    if not results["criteria"]:
        raise Conflict("There are no such results yet. If votes have just come in, ask again in a moment.")
    if not results["current"]:
        results["caveats"].insert(0, caveat("not_current", "Newer evidence has come in, and is not in this report."))
    page = report_page(study.title, results, facts=facts_of(study, results), questions=questions_of(study))
    return HttpResponse(
        page, headers=as_attachment(file_name(study, "report.html")) | {"Content-Security-Policy": POLICY}
    )


def questions_of(study: Study) -> dict[str, str]:
    return {criterion.key: criterion.question for criterion in study.protocol.criteria}


def facts_of(study: Study, results: dict[str, Any]) -> list[str]:
    facts = [f"Computed on {results['computed_at']:%d %B %Y, %H:%M} UTC."] if results["computed_at"] else []
    if results["source"] != LIVE or study.is_draft:
        return facts
    protocol, plan = study.protocol, study.plan
    facts.append(
        "Raters were not told which system wrote what. Each pair was due "
        f"{counted(protocol.design.judgments_per_unit, 'rater')}, in random order and with its sides counterbalanced."
    )
    if plan.exam_gold:
        facts.append(
            f"Raters first had to get {protocol.exam.hits_needed} of {counted(protocol.exam.items, 'exam item')} right."
        )
    if plan.hidden_gold:
        facts.append(
            f"Up to {protocol.checks.hidden_gold:.0%} of their tasks were hidden checks, which enter no ranking."
        )
    return [*facts, f"The protocol was frozen on {study.opened_at:%d %B %Y} under the hash {study.protocol_hash}."]
