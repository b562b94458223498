"""The report, as someone with a shared link reads it."""

import re
from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from analytics.report import shared_links
from analytics.report.evidence import evidence_for
from analytics.report.examples import Choice, chosen_examples
from analytics.report.page import POLICY
from analytics.report.study_report import report_of
from analytics.results.types.agreement import UnitAnswers
from analytics.results.types.document import RatingResults
from analytics.results.types.served import ServedResults
from analytics.stored.results import served_results
from juryroom.core.messages import Message
from studies.work import sealing
from tenancy.guards import rate_limits
from tenancy.models.scoping import within

# The team's own words, such as the reason for an amendment, may hold one. Chinese sets none apart with spaces.
LETTER = r"[^\W\d_\u2e80-\ud7ff]"
EMAIL_ADDRESS = re.compile(rf"(?:{LETTER}|[\d_.+-]){{1,64}}@(?:{LETTER}|[\d.-]){{1,200}}\.{LETTER}{{2,63}}")
HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}


@never_cache
@require_safe
def shared_report(request: HttpRequest, secret: str) -> HttpResponse:
    rate_limits.LINK_TRIES.spend(rate_limits.client_ip(request))
    if (link := shared_links.link_with(secret)) is None:
        return render(request, "analytics/spent_link.html", status=404)
    with within(link.organization_id):
        # It shows no more than its maker may see, and is no way round the seal for a signed-in member who rates.
        is_rating = request.user.is_authenticated and sealing.is_still_rating(link.study, str(request.user))
        results = served_results(link.study, str(request.user) if is_rating else link.author, link.source or None)
        chosen = [] if results.seal else [Choice.model_validate(choice) for choice in link.examples]
        examples = chosen_examples(link.study, chosen, results.source)
        evidence = evidence_for(link.study, results, examples, chosen_at=link.created_at)
        shared_links.note_opening(link)
    if results.seal and not link.study.sealed:
        seal = Message("A member of the team is still rating, so estimates and labels stay hidden for now.")
        results = results.model_copy(update={"seal": seal})
    page = report_of(link.study, _without_case_names(results), evidence, shared=True)
    return HttpResponse(EMAIL_ADDRESS.sub("[…]", page), headers=HEADERS)


def _without_case_names(results: ServedResults) -> ServedResults:
    """Gives each case a number, as an imported case may go by its whole prompt."""
    if not isinstance(results, RatingResults):
        return results  # Sealed results name no case.
    numbers: dict[str, str] = {}

    def numbered(units: Sequence[UnitAnswers]) -> list[UnitAnswers]:
        for unit in units:
            numbers.setdefault(unit.case, f"#{len(numbers) + 1}")
        return [unit.model_copy(update={"case": numbers[unit.case]}) for unit in units]

    criteria = dict(results.criteria)
    for key, criterion in results.compared.items():
        agreement, derived = criterion.agreement, criterion.derived_labels
        disputed = agreement.disputed.model_copy(update={"units": numbered(agreement.disputed.units)})
        agreement = agreement.model_copy(update={"disputed": disputed})
        derived = derived.model_copy(update={"units": numbered(derived.units)})
        criteria[key] = criterion.model_copy(update={"agreement": agreement, "derived_labels": derived})
    caveats = [caveat for caveat in results.caveats if caveat.code != "case_spellings"]
    return results.model_copy(update={"criteria": criteria, "caveats": caveats})
