from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from studies.batching import batched
from studies.formats.table import Problems, Table
from studies.formats.votes import VoteRecord, read_votes
from studies.models import Rating, Study
from studies.protocol import fingerprint
from studies.uploads.tally import tally
from tenancy.refusals import Problem, Refusal


def read(study: Study, table: Table) -> Iterator[VoteRecord]:
    def stored(column: str) -> list[str]:
        return list(Rating.objects.filter(study=study).values_list(column, flat=True).distinct())

    return read_votes(table, study.protocol.keys, stored("left") + stored("right"), stored("rater"))


def store(study: Study, records: Iterable[VoteRecord]) -> dict[str, Any]:
    """The nth copy of a row matches the nth stored copy, so a file uploaded again, or grown, adds only what is new."""
    counts: Counter[tuple[str, bool]] = Counter()  # By outcome, and by whether the vote names its rater.
    problems = Problems()
    earlier = Rating.objects.filter(study=study, upload__lt=study.revision)
    with tally() as meet:
        for batch in batched(records, 500):
            ratings = [_new_rating(study, record) for record in batch]
            matching = earlier.filter(ballot__in={rating.ballot for rating in ratings})
            stored = set(matching.values_list("ballot", "winner", "repeat"))
            winners, new = {ballot: winner for ballot, winner, _ in stored}, []
            for record, rating in zip(batch, ratings, strict=True):
                rating.repeat = meet(rating.ballot + rating.winner)
                if (rating.ballot, rating.winner, rating.repeat) in stored:
                    counts["already_present", bool(rating.rater)] += 1
                elif rating.rater and rating.repeat == 1 and rating.ballot in winners:
                    problems.add(_contradiction(record, winners[rating.ballot]))
                else:
                    counts["added", bool(rating.rater)] += 1
                    new.append(rating)
            Rating.objects.bulk_create(new)
    problems.refuse_if_any()
    if counts["added", False] and 0 < counts["already_present", False] < earlier.filter(rater="").count():
        raise Refusal(
            "Some votes equal ones stored earlier, and with no rater column they could be new or the same. "
            "Add a rater column, or upload one file that holds both the earlier votes and the new."
        )
    return {outcome: counts[outcome, True] + counts[outcome, False] for outcome in ("added", "already_present")}


def clear(study: Study) -> None:
    Rating.objects.filter(study=study).delete()


def _new_rating(study: Study, record: VoteRecord) -> Rating:
    ballot = fingerprint([record.criterion, record.case, record.rater, record.kind, record.left, record.right])
    columns = {name: value for name, value in vars(record).items() if name != "line"}
    return Rating(
        organization_id=study.organization_id, study_id=study.pk, ballot=ballot[:32], upload=study.revision, **columns
    )


def _contradiction(record: VoteRecord, stored_winner: str) -> Problem:
    return Problem(
        f"An earlier upload has “{record.rater}” voting {stored_winner} on this pair, and this row says "
        f"{record.winner}. To correct votes, remove the imported ones from the draft and upload them again.",
        record.line,
    )
