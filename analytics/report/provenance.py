"""A result cut in other ways, and how its study was run, as the report shows them."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from analytics.report.figures import ANY_ANSWER, ANY_SIDE
from analytics.results.types.comparison import Cut, SystemMean
from analytics.results.types.conduct import ConductedStudy
from analytics.results.types.criterion import CriterionResults
from analytics.results.types.gate import LookSequence
from juryroom.core.counts import counted
from juryroom.core.messages import Day, Message, listed, plural, with_semicolons
from studies.content.text_changes import describe_change

CAUSES = {
    "unclear_rubric": gettext_lazy("an unclear rubric"),
    "several_right_answers": gettext_lazy("several right answers"),
    "rater_error": gettext_lazy("a rater’s error"),
}
VARIANTS = {
    "as_reported": gettext_lazy("As reported"),
    "with_excluded": gettext_lazy("With the excluded judgments"),
    "with_withdrawn": gettext_lazy("With what was withdrawn"),
    "without_unverified": gettext_lazy("Without the unverified raters"),
    "with_overrun": gettext_lazy("With the answers that came after the last interim check"),
    "with_adjudication": gettext_lazy("With the reviewer’s final answers"),
    "ties_dropped": gettext_lazy("With ties left out"),
    "ties_as_half": gettext_lazy("With ties as half a win each"),
}
BEHIND: dict[str, dict[str, str]] = {
    "as_reported": {"including": ""},
    "with_excluded": {"including": "excluded"},
    "with_withdrawn": {"including": "withdrawn"},
    "without_unverified": {},
    "with_overrun": {"including": "overrun"},
    "with_adjudication": {"adjudicated": "yes"},
    "ties_dropped": {"answer": ANY_SIDE},
    "ties_as_half": {"answer": ANY_ANSWER},
}


class CutTable(NamedTuple):
    """The same comparison on several subsets of the answers, such as one for each slice."""

    heading: str
    note: str
    rows: list[tuple[object, Cut, dict[str, str]]]  # Each has a name, and the filters that find its units.

    @property
    def pair(self) -> list[str] | None:
        return next((cut.difference.systems for _name, cut, _filters in self.rows if cut.difference), None)

    @property
    def has_means(self) -> bool:
        return any(isinstance(entry, SystemMean) for _name, cut, _filters in self.rows for entry in cut.systems)


KINDS = {
    "amendment": Message("Amendment"),
    "addition": Message("Addition"),
    "withdrawal": Message("Withdrawal"),
    "retirement": Message("Retirement"),
}


def cut_tables(results: CriterionResults) -> list[CutTable]:
    """Returns the tables that have a difference or a mean to show."""
    return [table for table in _all_cut_tables(results) if table.pair or table.has_means]


def _all_cut_tables(results: CriterionResults) -> Iterator[CutTable]:
    if len(results.sensitivity) > 1:
        yield CutTable(
            _("With and without"),
            "",
            [(VARIANTS[cut.variant], cut, BEHIND[cut.variant]) for cut in results.sensitivity],
        )
    for field in dict.fromkeys(cut.field for cut in results.slices):
        yield CutTable(
            _("By {field}").format(field=field),
            _("Each interval is widened for the number of values."),
            [(cut.value, cut, {"slice": f"{field}: {cut.value}"}) for cut in results.slices if cut.field == field],
        )
    yield CutTable(
        _("By group of raters"),
        _("Each interval is widened for the number of groups."),
        [(cut.group, cut, {"group": cut.group}) for cut in results.groups],
    )
    earlier = CutTable(_("Under earlier wordings of the rubric"), _("These are not in the results above."), [])
    for number, cut in enumerate(results.earlier_revisions, start=1):
        earlier.rows.append((_("Wording {number}").format(number=number), cut, {"wording": cut.rubric_revisions[0]}))
    yield earlier


def conduct_context(study: ConductedStudy) -> dict[str, object]:
    """Returns the context of the card that says how the study was run."""
    causes = [
        _("{units} for {cause}").format(units=counted(row.units, "item"), cause=CAUSES[row.cause])
        for row in study.adjudications
    ]
    entries: list[dict[str, Any]] = [
        {"row": row, "kind": "amendment", "changes": [describe_change(dict(change)) for change in row.changes]}
        for row in study.amendments
    ]
    entries += [{"row": row, "kind": row.kind, "since": row.since and Day(row.since)} for row in study.changes]
    entries.sort(key=lambda entry: entry["row"].created_at)
    return {
        "conduct": study,
        "who": listed([_count_people(entry.population, entry.raters) for entry in study.raters]),
        "causes": with_semicolons(causes),
        "entries": [entry | {"title": KINDS[entry["kind"]], "day": Day(entry["row"].created_at)} for entry in entries],
    }


def _count_people(population: str, count: int) -> Message:
    return {
        "internal": plural("{count} colleague", "{count} colleagues", count),
        "expert": plural("{count} expert", "{count} experts", count),
        "crowd": plural("{count} crowd worker", "{count} crowd workers", count),
        "users": plural("{count} user", "{count} users", count),
        "simulated": counted(count, "simulated rater"),
    }[population]


def look_rows(sequence: LookSequence) -> list[dict[str, object]]:
    """Lists the looks that were taken and, while the study runs, the next."""
    rows: list[dict[str, object]] = []
    for planned, look, released in zip_longest(sequence.planned, sequence.looks, sequence.rounds):
        comparisons = (released and released.comparisons) or []
        pairs = [_("{system} against {other}").format(system=system, other=other) for system, other in comparisons]
        spent_on = listed(pairs) if len(pairs) <= 3 else counted(len(pairs), "pair")
        rows.append({"planned": planned, "look": look, "spent_on": spent_on})
    return rows[: len(sequence.looks) + 1 if sequence.state == "running" else len(sequence.looks)]
