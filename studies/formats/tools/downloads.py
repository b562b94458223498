"""Juryroom's own downloads that hold answers, and are not laid out as a votes or a labels file."""

from juryroom.core.errors import Refusal
from juryroom.core.messages import Message
from studies.formats.tools.base import Reading, Rows, Tool

OF_ANY_RATING = ("criterion", "group", "kind", "seconds")
OF_A_VOTE = ("left", "right", "winner", "left_length", "right_length")
IF_GIVEN = ("case", "rater", "system")


def _read_imported_ratings(records: Rows, reading: Reading) -> Rows:
    """One table holds both votes and labels, and each row leaves the other kind's columns empty."""
    for line, record in records:
        row = {name: record[name] for name in IF_GIVEN if record[name] not in (None, "")}
        for name in (*OF_ANY_RATING, *(OF_A_VOTE if record["winner"] else ("label",))):
            row[name] = record.get(name)
        if record["item"]:
            row["criterion"] = f"{record['criterion']}.{record['item']}"
        yield line, row


def _refuse_judgments(records: Rows, reading: Reading) -> Rows:
    message = Message("This is a study's `judgments` download, with gold and repeats. Use its `votes` or `labels`.")
    raise Refusal(message)


def _refuse_judge_labels(records: Rows, reading: Reading) -> Rows:
    message = Message(
        "This is a study's `judge-labels` download, which mixes every version of its judges and is not a ratings "
        "file. Give a judge's labels as a votes or a labels file with a `kind` column."
    )
    raise Refusal(message)


TOOLS = [
    Tool(
        Message("a download of imported ratings"),
        "ratings",
        {*IF_GIVEN, "pseudonym", "criterion", "item", "left", "right", "winner", "label", "kind"},
        _read_imported_ratings,
    ),
    Tool("Juryroom judgments", "", {"purpose", "unit", "protocol_hash", "interface_revision"}, _refuse_judgments),
    Tool("Juryroom judge labels", "", {"judge", "systems", "prompt_hash", "rubric_revision"}, _refuse_judge_labels),
]
