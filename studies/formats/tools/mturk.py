"""Mechanical Turk's batch results, and the file from Prolific that people take for theirs."""

from collections.abc import Iterator
from typing import Any

from studies.formats.tools.base import Reading, Rows, Tool
from studies.formats.tools.filled_forms import Answer, Filled, brief, case_of, ratings_in
from tenancy.refusals import Refusal
from tenancy.wording import say


def _assignments(records: Rows, reading: Reading) -> Rows:
    def forms() -> Iterator[Filled]:
        for line, record in records:
            if record["AssignmentStatus"].strip().lower() == "rejected":
                reading.left_out[say("rejected assignments")] += 1
                continue
            answers = {name: Answer(cell.split("|")) for name, cell in _under("Answer.", record).items() if cell}
            shown, task, seconds = _under("Input.", record), record["HITId"], record.get("WorkTimeInSeconds")
            yield Filled(line, task, case_of(shown, task), record["WorkerId"], seconds, brief(shown), answers)

    return ratings_in(list(forms()), reading)


def _under(prefix: str, record: dict[str, Any]) -> dict[str, str]:
    return {title.removeprefix(prefix): str(cell or "") for title, cell in record.items() if title.startswith(prefix)}


def _demographics(records: Rows, reading: Reading) -> Rows:
    raise Refusal(
        say(
            "This is Prolific’s demographic export, which holds no outputs and no ratings. To recruit there, connect "
            "the study to Prolific on its Raters page."
        )
    )


TOOLS = [
    Tool(say("MTurk batch results"), "ratings", {"HITId", "WorkerId", "AssignmentStatus"}, _assignments),
    Tool("Prolific", "", {"Submission id", "Participant id", "Total approvals"}, _demographics),
]
