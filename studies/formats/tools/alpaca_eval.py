"""AlpacaEval's outputs and annotations. Both know a case by its instruction alone."""

from typing import Any

from juryroom.core.errors import BadRow
from juryroom.core.messages import Message
from studies.formats import cells
from studies.formats.failures import FAILED, FAILED_CALLS, is_failure
from studies.formats.tools.base import Reading, Rows, Tool, slices_of


def _case_and_prompt(record: dict[str, Any]) -> dict[str, Any]:
    prompt = "\n\n".join(filter(None, [record["instruction"], record.get("input")]))
    if not prompt:
        raise BadRow("The prompt is empty.")
    return {"case": cells.Setting(cells.content(prompt, "prompt"), {}).case_name, "prompt": prompt}


def _read_outputs(records: Rows, reading: Reading) -> Rows:
    for line, record in records:
        if record["output"] is None:
            reading.left_out[FAILED_CALLS] += 1
            continue
        row = _case_and_prompt(record) | {"system": reading.system or record["generator"], "output": record["output"]}
        yield line, slices_of({"dataset": record.get("dataset")}) | row


def _read_annotations(records: Rows, reading: Reading) -> Rows:
    """Yields a vote for each annotation. The order in which the judge saw the outputs is not in the file."""
    for line, record in records:
        row = {
            "case": _case_and_prompt(record)["case"],
            "rater": record["annotator"],
            "kind": "human" if record["annotator"] in ("human", "humans") else "judge",
            "left": record["generator_1"],
            "right": record["generator_2"],
            "winner": _winner(record["preference"]),
            "left_length": len(str(record["output_1"]).strip()),
            "right_length": len(str(record["output_2"]).strip()),
        }
        yield line, slices_of({"dataset": record.get("dataset")}) | row


def _winner(preference: Any) -> str:
    """Reads a preference, from 1 for the first output to 2 for the second. 0 is a tie, and −1 a failure."""
    if preference is None or is_failure(str(preference)) or (lean := float(preference)) < 0:
        return FAILED
    if lean in (0, 1.5):
        return "tie"
    return "left" if lean < 1.5 else "right"


ANNOTATED = {"instruction", "generator_1", "generator_2", "output_1", "output_2", "annotator", "preference"}
TOOLS = [
    Tool(
        Message("AlpacaEval outputs"),
        "outputs",
        {"instruction", "output", "generator"},
        _read_outputs,
        unless={"case", "id"},
    ),
    Tool(Message("AlpacaEval annotations"), "ratings", ANNOTATED, _read_annotations),
]
