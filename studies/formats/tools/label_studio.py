"""Label Studio's exports: JSON, with a record for each task, and JSON-MIN, with one for each annotation."""

from collections.abc import Iterator
from typing import Any

from juryroom.core.errors import Refusal
from juryroom.core.messages import Message
from studies.formats.tools.base import Reading, Rows, Tool, nested
from studies.formats.tools.filled_forms import CODES, ratings_in
from studies.formats.tools.form_fields import Answer, Filled, brief, case_of, is_shown_text

SKIPPED, UNANSWERED = Message("skipped annotations"), Message("tasks with no annotation")
BOOKKEEPING = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
UNSORTED = "_"  # Where a Ranker with buckets keeps the items that were dragged into none.


def _full(tasks: Rows, reading: Reading) -> Rows:
    def forms() -> Iterator[Filled]:
        for line, task in tasks:
            task |= {part: nested(task[part]) for part in ("data", "annotations")}
            reading.left_out[UNANSWERED] += not task["annotations"]
            case, shown = case_of(task["data"], task["id"]), brief(task["data"])
            for one in task["annotations"]:
                if one.get("was_cancelled") or not one["result"]:
                    reading.left_out[SKIPPED] += 1
                    continue
                answers = {
                    result["from_name"]: answer
                    for result in one["result"]
                    if (answer := _answer(result.get("value"), result.get("to_name", "")))
                }
                rater = one["completed_by"]["id"] if isinstance(one["completed_by"], dict) else one["completed_by"]
                yield Filled(line, task["id"], case, rater, one.get("lead_time"), shown, answers)

    return ratings_in(list(forms()), reading)


def _minimal(records: Rows, reading: Reading) -> Rows:
    def forms() -> Iterator[Filled]:
        for line, record in records:
            asked = [title for title in _questions(list(record)) if record[title] not in (None, "")]
            shown = {title: cell for title, cell in record.items() if title not in (*asked, *BOOKKEEPING)}
            answers = {title: answer for title in asked if (answer := _minimal_answer(record[title]))}
            if answers:
                case, rater = case_of(shown, record["id"]), str(record["annotator"]).removesuffix(".0")
                yield Filled(line, record["id"], case, rater, record.get("lead_time"), brief(shown), answers)
            else:
                reading.left_out[SKIPPED if record["annotator"] else UNANSWERED] += 1

    return ratings_in(list(forms()), reading)


def _questions(titles: list[str]) -> list[str]:
    """A record has the task's fields, its id, the answers and then the annotator."""
    if titles.index("annotator") < titles.index("id"):
        raise Refusal(Message("This export does not tell answers from a task’s fields. Export the project as JSON."))
    between = titles[titles.index("id") + 1 : titles.index("annotator")]
    return [title for title in between if title not in (*BOOKKEEPING, CODES) and not is_shown_text(title)]


def _answer(value: Any, about: str) -> Answer | None:
    """None for text, spans and all else that is no choice."""
    if not isinstance(value, dict):
        return None
    if "selected" in value:
        return Answer([value["selected"]], "comparison", about)
    if isinstance(ranked := value.get("ranker"), dict | list):
        return _ranking(ranked if isinstance(ranked, dict) else {"": ranked})
    values = value.get("choices") or [value[key] for key in ("rating", "number") if key in value]
    return Answer(values, about=about) if values else None


def _ranking(columns: dict[str, list[Any]]) -> Answer | None:
    """Returns None for a Ranker that sorts into several buckets, and no values if an item was not dragged."""
    buckets = [items for name, items in columns.items() if name != UNSORTED]
    if len(buckets) != 1:
        return None
    if UNSORTED not in columns:
        return Answer(buckets[0], "preset order")
    return Answer([] if columns[UNSORTED] else buckets[0], "order")


def _minimal_answer(cell: Any) -> Answer | None:
    cell = nested(cell)
    if isinstance(cell, list):
        return _answer(cell[0], "") if len(cell) == 1 else None
    return _answer(cell, "") if isinstance(cell, dict) else Answer([cell])


NAME = Message("a Label Studio export")
TOOLS = [
    Tool(NAME, "ratings", {"id", "data", "annotations"}, _full, maps_answers=True),
    Tool(NAME, "ratings", {"id", "annotator", "annotation_id", "lead_time"}, _minimal, maps_answers=True),
]
