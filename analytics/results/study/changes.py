"""What the results say of the changes to a study, and the study as it would be without them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace

from analytics.results.study.schedule import Footing, Schedule, was_in_sight
from analytics.results.types.base import Caveat
from analytics.results.types.conduct import StudyChange
from analytics.results.types.gate import EarlierAnswer, Gate
from juryroom.core.counts import counted
from juryroom.core.messages import Day, Message, Text, listed, paragraph, plural
from studies.formats.change_words import count_and_name, describe_links
from studies.formats.dossier import Dossier, Row

# With more changes of one kind than this, all but the latest few of them make one entry.
MOST_OF_A_KIND, LATEST = 20, 5
ANSWERS = {"pass": Message("pass"), "fail": Message("fail"), "undecided": Message("undecided")}


def describe_changes(dossier: Dossier) -> list[StudyChange]:
    """Lists the links of the chain, apart from amendments. The list stays short, however long a study goes on."""
    by_kind: dict[str, list[Row]] = defaultdict(list)
    for change in dossier.changes:
        if change["kind"] != "amendment":
            by_kind[change["kind"]].append(change)
    entries = []
    for changes in by_kind.values():
        together = len(changes) - LATEST if len(changes) > MOST_OF_A_KIND else 0
        entries += [_entry(some) for some in (changes[:together], *([one] for one in changes[together:])) if some]
    return sorted(entries, key=lambda entry: entry.number)


def _entry(changes: list[Row]) -> StudyChange:
    last, reasons = changes[-1], {change["reason"] for change in changes}
    return StudyChange(
        **{name: last[name] for name in ("number", "kind", "created_at", "judgments", "protocol_hash")},
        summary=describe_links(last["kind"], [change["details"] for change in changes]),
        reason=last["reason"] if len(reasons) == 1 else "",
        sealed=all(change["sealed"] for change in changes),
        judgments_asked=sum(change["slots"] for change in changes),
        reopened=any(change["reopened"] for change in changes),
        count=len(changes),
        since=changes[0]["created_at"] if changes[1:] else None,
    )


def change_caveats(dossier: Dossier, gate: Gate | None) -> Iterator[Caveat]:
    if gate and (earlier := replaced_answer(gate)):
        yield Caveat(code="gate_changed", message=describe_earlier(earlier))
    if dossier.withdrawals:
        named = {"system": dossier.withdrawn_systems, "case": dossier.withdrawn_cases}
        what = listed([count_and_name(sorted(names), noun) for noun, names in named.items() if names])
        message: Text = Message("The team withdrew {what}, which these results leave out.", what=what)
        if any(map(was_in_sight, dossier.withdrawals)):
            message = paragraph([message, Message("It could see the results by then.")])
        yield Caveat(code="withdrawn", message=message)
    seen = [change for change in dossier.changes if change["kind"] == "addition" and was_in_sight(change)]
    if any(change["slots"] for change in seen) and not dossier.protocol.design.ongoing:
        additions = plural("{count} addition", "{count} additions", len(seen))
        message = Message("The study had {additions} after results could be seen.", additions=additions)
        yield Caveat(code="extended", message=message)


def replaced_answer(gate: Gate) -> EarlierAnswer | None:
    """Returns the latest of the gate's earlier final answers that is not its answer now."""
    return next((row for row in reversed(gate.earlier) if row.status != gate.status), None)


def describe_earlier(answer: EarlierAnswer) -> Message:
    return Message(
        "On {day}, before change {number}, the release gate’s final answer was “{status}”, on {judgments}.",
        day=Day(answer.created_at),
        number=answer.before_change,
        status=ANSWERS[answer.status],
        judgments=counted(answer.judgments, "judgment"),
    )


def material_has_changed(dossier: Dossier) -> bool:
    """Whether a study that opened with cases has since gained or lost cases, outputs or systems."""
    added = any(change["details"].get("outputs") for change in dossier.changes if change["kind"] == "addition")
    return bool(dossier.opening_plan.units) and (added or bool(dossier.withdrawals))


def original_material(dossier: Dossier) -> tuple[Dossier, Footing]:
    """Returns the study with nothing withdrawn, and a footing that leaves out whatever was added."""
    schedule, judgments = Schedule(dossier), dossier.judgments.without_flag("withdrawn")
    footing = schedule.of_results()
    amendments = [change for change in dossier.changes if change["kind"] == "amendment"]
    if first := next((change for change in dossier.changes if change["kind"] == "addition"), None):
        # What was planned is a study of fixed size still, once it is complete and if it was given nothing further.
        got_more = any(change["slots"] for change in amendments)
        is_as_planned = not (got_more or schedule.cancelled_in_sight or dossier.study.get("owed_from_the_opening"))
        if is_as_planned and not dossier.protocol.design.ongoing:
            footing = Footing()
        footing = replace(footing, last_unit=footing.last_unit or first["last_unit"])

    def rows(table: str) -> Iterator[Row]:
        return iter(amendments) if table == "changes" else dossier.rows(table)

    facts = dossier.study | {"plan": asdict(dossier.opening_plan)}
    return replace(dossier, study=facts, rows=rows, read_judgments=lambda: judgments), footing
