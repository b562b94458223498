from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Q

from studies.batching import batched
from studies.fingerprint import fingerprint
from studies.formats.rating_columns import VOTE_COLUMNS
from studies.formats.ratings import RatingsReader
from studies.formats.table import Problems, Table
from studies.models import Rating, Study
from studies.uploads.tally import tally
from tenancy.refusals import Problem, Refusal

VoteRecord = dict[str, Any]


def read(study: Study, table: Table) -> Iterator[VoteRecord]:
    def stored(column: str) -> list[str]:
        return list(Rating.objects.filter(study=study).values_list(column, flat=True).distinct())

    systems, raters = stored("left") + stored("right"), stored("rater")
    for batch in RatingsReader(table, VOTE_COLUMNS, study.protocol.keys, systems, raters):
        for cells in zip(*batch.values(), strict=True):
            yield {"case": "", "rater": "", "kind": "human"} | dict(zip(batch, cells, strict=True))


def store(study: Study, records: Iterable[VoteRecord]) -> dict[str, Any]:
    """The nth copy of a row matches the nth stored copy, so a file uploaded again, or grown, adds only what is new."""
    counts: Counter[tuple[str, bool]] = Counter()  # By outcome, and by whether the vote names its rater and case.
    problems = Problems()
    earlier = Rating.objects.filter(study=study, upload__lt=study.revision)
    with tally() as meet:
        for batch in batched(records, 500):
            ratings = [_new_rating(study, record) for record in batch]
            matching = earlier.filter(ballot__in={rating.ballot for rating in ratings})
            stored = set(matching.values_list("ballot", "winner", "repeat"))
            winners, new = {ballot: winner for ballot, winner, _ in stored}, []
            for record, rating in zip(batch, ratings, strict=True):
                rating.repeat, named = meet(rating.ballot + rating.winner), bool(rating.rater and rating.case)
                if (rating.ballot, rating.winner, rating.repeat) in stored:
                    counts["already_present", named] += 1
                elif named and rating.repeat == 1 and rating.ballot in winners:
                    problems.add(_contradiction(record, winners[rating.ballot]))
                else:
                    counts["added", named] += 1
                    new.append(rating)
            Rating.objects.bulk_create(new)
    problems.refuse_if_any()
    if (
        counts["added", False]
        and 0 < counts["already_present", False] < earlier.filter(Q(rater="") | Q(case="")).count()
    ):
        raise Refusal(
            "Some votes equal ones stored earlier, and with no rater or case they could be new or the same. "
            "Add those columns, or upload one file that holds both the earlier votes and the new."
        )
    return {outcome: counts[outcome, True] + counts[outcome, False] for outcome in ("added", "already_present")}


def clear(study: Study) -> None:
    Rating.objects.filter(study=study).delete()


def _new_rating(study: Study, record: VoteRecord) -> Rating:
    ballot = fingerprint([record[name] for name in ("criterion", "case", "rater", "kind", "left", "right")])
    columns = {"winner" if name == "answer" else name: value for name, value in record.items() if name != "line"}
    return Rating(
        organization_id=study.organization_id, study_id=study.pk, ballot=ballot[:32], upload=study.revision, **columns
    )


def _contradiction(record: VoteRecord, stored_winner: str) -> Problem:
    return Problem(
        f"An earlier upload has “{record['rater']}” voting {stored_winner} on this pair, and this row says "
        f"{record['answer']}. To correct votes, remove all the imported ones and upload them again.",
        record["line"],
    )
