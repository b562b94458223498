"""Mechanical Turk's batch results, and the file from Prolific that people take for theirs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from studies.formats.tools.base import Reading, Rows, Tool, spelling_of
from studies.formats.tools.filled_forms import Answer, Filled, brief, case_of, ratings_in
from tenancy.refusals import Refusal
from tenancy.wording import say


def _assignments(records: Rows, reading: Reading) -> Rows:
    def forms() -> Iterator[Filled]:
        for line, record in records:
            about = {spelling_of(title): str(cell or "").strip() for title, cell in record.items()}
            if about["assignmentstatus"].lower() == "rejected" or about.get("reject"):
                reading.left_out[say("rejected assignments")] += 1
                continue
            answers = _answers(_under("answer.", record))
            shown, task, seconds = _under("input.", record), record["HITId"], about.get("worktimeinseconds")
            yield Filled(line, task, case_of(shown, task), record["WorkerId"], seconds, brief(shown), answers)

    return ratings_in(list(forms()), reading)


def _answers(cells: dict[str, str]) -> dict[str, Answer]:
    """Crowd HTML writes a column of true and false for each option, as QUESTION.OPTION."""
    chosen: dict[str, list[str]] = defaultdict(list)
    for name, cell in cells.items():
        question, _, option = name.partition(".")
        if option and cell.lower() in ("true", "false"):
            chosen[question] += [option] * (cell.lower() == "true")
        elif cell:
            chosen[name] = cell.split("|")
    return {name: Answer(values) for name, values in chosen.items() if values}


def _under(prefix: str, record: dict[str, Any]) -> dict[str, str]:
    own = (title for title in record if title.lower().startswith(prefix))
    return {title[len(prefix) :]: "" if record[title] is None else str(record[title]) for title in own}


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
