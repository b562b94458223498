"""Mechanical Turk's batch results, and the file from Prolific that people take for theirs."""

from collections import Counter, defaultdict
from typing import Any

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message
from studies.formats.columns import compact
from studies.formats.tools.base import Reading, Rows, Tool
from studies.formats.tools.filled_forms import ratings_in
from studies.formats.tools.form_questions import Answer, FilledForm, case_of, short_fields

TICKS = ("true", "false")


def _read_assignments(records: Rows, reading: Reading) -> Rows:
    forms = []
    ticks, others = Counter[str](), defaultdict(list)
    for line, record in records:
        by_title = {compact(title): str(cell or "").strip() for title, cell in record.items()}
        if by_title["assignmentstatus"].lower() == "rejected" or by_title.get("reject"):
            reading.left_out[Message("rejected assignments")] += 1
            continue
        cells = _cells_with_prefix("answer.", record)
        for name, cell in cells.items():
            if cell.lower() in TICKS:
                ticks[name] += 1
            elif cell and "." in name:
                others[name].append(line)
        shown = _cells_with_prefix("input.", record)
        task, rater, seconds = record["HITId"], record["WorkerId"], by_title.get("worktimeinseconds")
        forms.append(FilledForm(line, task, case_of(shown, task), rater, seconds, short_fields(shown), _answers(cells)))
    _require_ticks(ticks, others)
    return ratings_in(forms, reading, answer_prefix="Answer.")


def _answers(cells: dict[str, str]) -> dict[str, Answer]:
    """Returns each question's answer. Crowd HTML writes true or false for each option, as QUESTION.OPTION."""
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
    """Refuses a stray cell in a column of true and false, which would otherwise become a question of its own."""
    for name, lines in other_lines.items():
        if ticks[name] > len(lines):
            message = Message("“Answer.{name}” holds true or false on other lines. Correct this one.", name=name)
            raise Refusal(Problem(message, lines[0]))


def _cells_with_prefix(prefix: str, record: dict[str, Any]) -> dict[str, str]:
    titles = (title for title in record if title.lower().startswith(prefix))
    return {title[len(prefix) :]: "" if record[title] is None else str(record[title]).strip() for title in titles}


def _refuse_demographics(records: Rows, reading: Reading) -> Rows:
    message = Message(
        "This is Prolific’s demographic export, which holds no outputs and no ratings. To recruit there, connect "
        "the study to Prolific on its Raters page."
    )
    raise Refusal(message)


TOOLS = [
    Tool(
        Message("MTurk batch results"),
        "ratings",
        {"HITId", "WorkerId", "AssignmentStatus"},
        _read_assignments,
        maps_answers=True,
    ),
    Tool("Prolific", "", {"Submission id", "Participant id", "Total approvals"}, _refuse_demographics),
]
