"""A study's report, as a download."""

from typing import Any

from django.http import HttpResponse

from analytics.document.caveats import caveat
from analytics.report.page import POLICY, report_page
from analytics.results import served_results
from studies.exports import file_name
from studies.models import Study
from tenancy import audit
from tenancy.downloads import as_attachment
from tenancy.refusals import Conflict


def report_download(study: Study, member: str, source: str | None) -> HttpResponse:
    results = served_results(study, member, source)
    if not results["criteria"]:
        raise Conflict("There are no such results yet. If answers have just come in, ask again in a moment.")
    if not results["current"]:
        results["caveats"].insert(0, caveat("not_current", "Newer evidence has come in, and is not in this report."))
    page = report_page(study.title, results, facts=facts_of(results))
    audit.record(study.organization_id, "study.download", study.pk, actor=member, file="report.html")
    return HttpResponse(
        page, headers=as_attachment(file_name(study, "report.html")) | {"Content-Security-Policy": POLICY}
    )


def facts_of(results: dict[str, Any]) -> list[str]:
    return [f"Computed on {results['computed_at']:%d %B %Y, %H:%M} UTC."] if results["computed_at"] else []
