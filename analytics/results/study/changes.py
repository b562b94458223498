"""What the results say of the changes to a study, and the study as it would be without them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace

from analytics.results.study.schedule import Footing, Schedule, was_in_sight
from analytics.results.types.base import Caveat
from analytics.results.types.conduct import ChangeKind, StudyChange
from analytics.results.types.gate import EarlierAnswer, Gate
from juryroom.core.counts import counted
from juryroom.core.messages import Day, Message, Text, listed, paragraph, plural
from studies.formats.dossier import Dossier, Row

# With more changes of one kind than this, all but the latest few of them make one entry.
MOST_OF_A_KIND, LATEST = 20, 5
MOST_NAMED = 5
ANSWERS = {"pass": Message("pass"), "fail": Message("fail"), "undecided": Message("undecided")}


def describe_changes(dossier: Dossier) -> list[StudyChange]:
    """Lists the links of the chain in order. The list stays short, however long a study goes on."""
    by_kind: dict[ChangeKind, list[Row]] = defaultdict(list)
    for change in dossier.changes:
        by_kind["correction" if change["details"].get("correction") else change["kind"]].append(change)
    entries = []
    for kind, changes in by_kind.items():
        if len(changes) > MOST_OF_A_KIND and kind not in ("amendment", "correction"):
            entries.append(_entry(kind, changes[:-LATEST]))
            changes = changes[-LATEST:]
        entries += [_entry(kind, [change]) for change in changes]
    return sorted(entries, key=lambda entry: entry.number)


def _entry(kind: ChangeKind, changes: list[Row]) -> StudyChange:
    """Describes one change, or several of one kind by their totals and by the last of them."""
    last, reasons = changes[-1], {change["reason"] for change in changes}
    return StudyChange(
        **{name: last[name] for name in ("number", "created_at", "judgments", "protocol_hash")},
        kind=kind,
        summary=_summary(kind, [change["details"] for change in changes]),
        reason=last["reason"] if len(reasons) == 1 else "",
        sealed=all(change["sealed"] for change in changes),
        slots=sum(change["slots"] for change in changes),
        reopened=any(change["reopened"] for change in changes),
        count=len(changes),
        since=changes[0]["created_at"] if changes[1:] else None,
    )


def _summary(kind: ChangeKind, details: list[Row]) -> Text:
    def total(key: str) -> int:
        return sum(row.get(key, 0) for row in details)

    def names(key: str) -> list[str]:
        return [name for row in details for name in row.get(key, ())]

    systems = [_some(names("systems"), "system")] if names("systems") else []
    if kind == "addition":
        nouns = {"cases": "case", "outputs": "output", "gold": "gold item"}
        parts = [*systems, *(counted(total(key), noun) for key, noun in nouns.items() if total(key))]
        return Message("Added {what}.", what=listed(parts)) if parts else Message("Asked for more judgments.")
    if kind == "withdrawal":
        cases = [_some(names("cases"), "case")] if names("cases") else []
        return Message(
            "Withdrew {what}. That took out {judgments}, and cancelled {cancelled:,} still owed.",
            what=listed([*systems, *cases]),
            judgments=counted(total("judgments_withdrawn"), "judgment"),
            cancelled=total("cancelled"),
        )
    if kind == "retirement":
        return Message("Retired {what}. Its judgments still count.", what=listed(systems))
    return Message("Corrected the wording.") if kind == "correction" else Message("Amended the protocol.")


def _some(names: list[str], noun: str) -> Text:
    """Counts cases or systems, and names them if they are few."""
    if len(names) > MOST_NAMED:
        return counted(len(names), noun)
    return Message("{count} ({names})", count=counted(len(names), noun), names=listed(names))


def change_caveats(dossier: Dossier, gate: Gate | None) -> Iterator[Caveat]:
    if differing := [row for row in (gate.earlier if gate else ()) if gate and row.status != gate.status]:
        yield Caveat(code="gate_changed", message=describe_earlier(differing[-1]))
    if dossier.withdrawals:
        named = {"system": dossier.withdrawn_systems, "case": dossier.withdrawn_cases}
        what = listed([_some(sorted(names), noun) for noun, names in named.items() if names])
        message: Text = Message("The team withdrew {what}, which these results leave out.", what=what)
        if any(map(was_in_sight, dossier.withdrawals)):
            message = paragraph([message, Message("It could see the results by then.")])
        yield Caveat(code="withdrawn", message=message)
    seen = [change for change in dossier.changes if change["kind"] == "addition" and was_in_sight(change)]
    if seen and not dossier.protocol.design.ongoing:
        additions = plural("{count} addition", "{count} additions", len(seen))
        message = Message("The study had {additions} after results could be seen.", additions=additions)
        yield Caveat(code="extended", message=message)


def describe_earlier(answer: EarlierAnswer) -> Message:
    return Message(
        "On {day}, before change {number}, the release gate’s final answer was “{status}”, on {judgments}.",
        day=Day(answer.created_at),
        number=answer.before_change,
        status=ANSWERS[answer.status],
        judgments=counted(answer.judgments, "judgment"),
    )


def with_earlier_answers(gate: Gate, dossier: Dossier) -> Gate:
    """Adds the final answers that changes have replaced. Of very many, it keeps the first and the latest."""
    rows = dossier.study.get("earlier_gates", [])
    if len(rows) > MOST_OF_A_KIND:
        rows = [rows[0], *rows[1 - MOST_OF_A_KIND :]]
    return gate.replace(earlier=rows)


def material_has_changed(dossier: Dossier) -> bool:
    """Whether a study that opened with cases has since gained or lost cases, outputs or systems."""
    added = any(change["details"].get("outputs") for change in dossier.changes if change["kind"] == "addition")
    return bool(dossier.opening_plan.units) and (added or bool(dossier.withdrawals))


def original_material(dossier: Dossier) -> tuple[Dossier, Footing]:
    """Returns the study with nothing withdrawn, and a footing that leaves out whatever was added."""
    schedule, judgments = Schedule(dossier), dossier.judgments.without_flag("withdrawn")
    footing = schedule.of_results()
    if first := next((change for change in dossier.changes if change["kind"] == "addition"), None):
        # What was planned is a study of fixed size still, once it is complete and if it was given nothing further.
        got_more = any(change["slots"] for change in dossier.changes if change["kind"] != "addition")
        is_as_planned = not (got_more or schedule.cancelled_in_sight or dossier.study["owed_from_the_opening"])
        if is_as_planned and not dossier.protocol.design.ongoing:
            footing = Footing()
        footing = replace(footing, last_unit=footing.last_unit or first["last_unit"])

    def rows(table: str) -> Iterator[Row]:
        return iter(()) if table == "changes" else dossier.rows(table)

    facts = dossier.study | {"plan": asdict(dossier.opening_plan)}
    return replace(dossier, study=facts, rows=rows, read_judgments=lambda: judgments), footing
