"""From the address of the Cases list to what it lists. A case's page and bulk tagging read the same address."""

from dataclasses import replace

from django.http import QueryDict

from analytics.browsing.case_listing import CaseListing
from analytics.browsing.filters import JUDGE, Filters
from analytics.browsing.item_listing import ItemListing
from analytics.results.study.answers import IMPORTED, LIVE
from studies.models import Study

ONLY_OF_PEOPLE = ("units", "group", "with_group", "shared_with", "cell", "including", "wording")
Listing = CaseListing | ItemListing


def listing_for(study: Study, query: QueryDict) -> Listing:
    """Lists cases, or items if the query is about answers. A sealed study has only the list of cases."""
    filters, sort = _drop_stale_filters(study, Filters.given_in(query), query), query.get("sort", "")
    if study.sealed:
        return CaseListing(study, Filters(filters.search, filters.slice, tag=filters.tag), sort)
    filters = _fill_in_defaults(study, filters)
    return ItemListing(study, filters, sort) if filters.source else CaseListing(study, filters, sort)


def _drop_stale_filters(study: Study, filters: Filters, query: QueryDict) -> Filters:
    """Drops the filters that the form still sends for the source or the criterion that it was shown for."""
    if query.get("source") == "":
        return filters.about_cases
    if query.get("shown_source", filters.source) != filters.source:
        filters = replace(filters, **dict.fromkeys((*ONLY_OF_PEOPLE, "rater", "answer", "item"), ""))
    if (
        filters.criterion in study.protocol.keys
        and query.get("shown_criterion", filters.criterion) != filters.criterion
    ):
        of_pairs = () if study.protocol.by_key[filters.criterion].compares else ("versus", "winner")
        filters = replace(filters, **dict.fromkeys(("answer", "cell", "item", "wording", *of_pairs), ""))
    return filters


def _fill_in_defaults(study: Study, filters: Filters) -> Filters:
    """Fills in the source and the criterion of the answers: by default, those that the results begin with."""
    is_imported = study.ratings.exists() and not study.judgments.exists()
    if filters == filters.about_cases and (not is_imported or study.cases.exists()):
        return filters
    default = IMPORTED if is_imported else LIVE
    return replace(
        replace(filters, **dict.fromkeys(ONLY_OF_PEOPLE, "")) if filters.source == JUDGE else filters,
        source=filters.source if filters.source in (LIVE, IMPORTED, JUDGE) else default,
        against=(filters.against if filters.against in (LIVE, IMPORTED) else default)
        if filters.source == JUDGE
        else "",
        criterion=filters.criterion if filters.criterion in study.protocol.keys else study.protocol.primary,
    )
