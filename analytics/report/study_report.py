"""A study's report, as a download or for a shared link."""

from django.http import HttpResponse
from django.utils.dateformat import format as format_date
from django.utils.translation import gettext as _

from analytics.report.evidence import Evidence, evidence_for
from analytics.report.examples import examples_in
from analytics.report.page import POLICY, report_page
from analytics.results.types.base import Caveat
from analytics.results.types.served import ServedResults
from analytics.stored.results import served_results
from juryroom.core.errors import Conflict
from juryroom.core.files.downloads import as_attachment
from juryroom.core.messages import Message
from studies.exchange.exports import file_name
from studies.models import Study
from tenancy.records import audit


def report_download(study: Study, member: str, source: str | None, *, with_examples: bool = False) -> HttpResponse:
    results = served_results(study, member, source)
    if not results.criteria:
        raise Conflict(_("There are no such results yet. If answers have just come in, ask again in a moment."))
    # A file may be passed on to anyone, as a link may.
    examples = [example for example in examples_in(study, results) if example.shareable] if with_examples else []
    page = report_of(study, results, evidence_for(study, results, examples))
    details = {"examples": len(examples)} if examples else {}
    audit.record(study.organization_id, "study.download", study.pk, actor=member, file="report.html", **details)
    return HttpResponse(
        page, headers=as_attachment(file_name(study, "report.html")) | {"Content-Security-Policy": POLICY}
    )


def report_of(study: Study, results: ServedResults, evidence: Evidence | None, *, shared: bool = False) -> str:
    if shared and results.source not in results.sources:
        return report_page(study.title, None, facts=[], shared=True)
    if not results.current:
        late = Message("Newer evidence has come in, and is not in this report.")
        results = results.model_copy(update={"caveats": [Caveat(code="not_current", message=late), *results.caveats]})
    return report_page(study.title, results, facts=facts_of(results), evidence=evidence, shared=shared)


def facts_of(results: ServedResults) -> list[str]:
    if not results.computed_at:
        return []
    return [_("Computed on {moment} UTC.").format(moment=format_date(results.computed_at, _("d F Y, H:i")))]
