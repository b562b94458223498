"""Mechanical Turk's batch results, and the file from Prolific that people take for theirs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message
from studies.formats.tools.base import Reading, Rows, Tool, spelling_of
from studies.formats.tools.filled_forms import ratings_in
from studies.formats.tools.form_fields import Answer, Filled, brief, case_of

TICKS = ("true", "false")


def _assignments(records: Rows, reading: Reading) -> Rows:
    def forms() -> Iterator[Filled]:
        ticks, others = Counter[str](), defaultdict(list)
        for line, record in records:
            about = {spelling_of(title): str(cell or "").strip() for title, cell in record.items()}
            if about["assignmentstatus"].lower() == "rejected" or about.get("reject"):
                reading.left_out[Message("rejected assignments")] += 1
                continue
            cells = _under("answer.", record)
            for name, cell in cells.items():
                if cell.lower() in TICKS:
                    ticks[name] += 1
                elif cell and "." in name:
                    others[name].append(line)
            answers = _answers(cells)
            shown, task, seconds = _under("input.", record), record["HITId"], about.get("worktimeinseconds")
            yield Filled(line, task, case_of(shown, task), record["WorkerId"], seconds, brief(shown), answers)
        _require_ticks(ticks, others)

    return ratings_in(list(forms()), reading, answer_prefix="Answer.")


def _answers(cells: dict[str, str]) -> dict[str, Answer]:
    """Crowd HTML writes a column of true and false for each option, as QUESTION.OPTION."""
    chosen: dict[str, list[str]] = defaultdict(list)
    for name, cell in cells.items():
        question, _, option = name.partition(".")
        if option and cell.lower() in TICKS:
            if cell.lower() == "true":
                chosen[question].append(option)
        elif cell:
            chosen[name] = cell.split("|")
    return {name: Answer(values) for name, values in chosen.items()}


def _require_ticks(ticks: Counter[str], other_lines: dict[str, list[int]]) -> None:
    """A stray cell in a column of true and false would otherwise become a question of its own."""
    for name, lines in other_lines.items():
        if ticks[name] > len(lines):
            message = Message("“Answer.{name}” holds true or false on other lines. Correct this one.", name=name)
            raise Refusal(Problem(message, lines[0]))


def _under(prefix: str, record: dict[str, Any]) -> dict[str, str]:
    own = (title for title in record if title.lower().startswith(prefix))
    return {title[len(prefix) :]: "" if record[title] is None else str(record[title]).strip() for title in own}


def _demographics(records: Rows, reading: Reading) -> Rows:
    raise Refusal(
        Message(
            "This is Prolific’s demographic export, which holds no outputs and no ratings. To recruit there, connect "
            "the study to Prolific on its Raters page."
        )
    )


TOOLS = [
    Tool(
        Message("MTurk batch results"),
        "ratings",
        {"HITId", "WorkerId", "AssignmentStatus"},
        _assignments,
        maps_answers=True,
    ),
    Tool("Prolific", "", {"Submission id", "Participant id", "Total approvals"}, _demographics),
]
