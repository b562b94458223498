"""A gold file: pairs with a known answer and an explanation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from studies.formats import cells
from studies.formats.columns import BadRow, Columns, Header, Row, normalized
from studies.formats.table import Table
from studies.questions import pairwise

USES = {
    **dict.fromkeys(("training", "train", "practice"), "training"),
    "exam": "exam",
    **dict.fromkeys(("hidden", "hidden_gold"), "hidden"),
    "": "",
}


@dataclass(frozen=True)
class GoldRecord:
    line: int
    setting: cells.Setting
    outputs: list[cells.Content]
    answers: dict[str, str]
    explanation: str
    use: str


def _columns(keys: Sequence[str]) -> Columns:
    # With one criterion a plain `answer` will do. With several, it would not say which it answers.
    plain = ("answer", "winner", "label", "gold", "golden") if len(keys) == 1 else ()
    answers = {f"answer.{key}": plain for key in keys}
    wanted = "answer" if plain else " or ".join(answers)

    def missing(header: Header) -> list[str]:
        absent = [field for field in ("prompt", "first", "second") if field not in header.fields]
        return absent if answers.keys() & header.fields else [*absent, wanted]

    names = {
        "prompt": cells.PROMPT_NAMES,
        "first": ("left", "a", "output_a", "response_a", "output_1", "response_1"),
        "second": ("right", "b", "output_b", "response_b", "output_2", "response_2"),
        "explanation": ("reason", "why", "rationale"),
        "use": ("purpose",),
        **dict.fromkeys(cells.MATERIALS, ()),
        **answers,
    }
    return Columns(names, missing, f"A gold file has the columns prompt, first, second, {wanted} and explanation.")


def read_gold(table: Table, keys: Sequence[str]) -> Iterator[GoldRecord]:
    def parse(row: Row) -> Iterator[GoldRecord]:
        for title in row.header.others:
            if title.casefold().startswith("answer."):
                raise BadRow(f"The column “{title}” names no criterion of this study, which has {', '.join(keys)}.")
        setting = cells.setting_of(row)
        if not setting.prompt:
            raise BadRow("The prompt is empty.")
        given = {key: cells.name(row.get(f"answer.{key}"), "answer") for key in keys}
        answers = {key: cells.answer(text, "answer", pairwise.VALUES) for key, text in given.items() if text}
        if not answers:
            raise BadRow("The answer is empty.")
        outputs = [cells.content(row.get(side), f"{side} output") for side in pairwise.SIDES]
        if outputs[0] == outputs[1] and set(answers.values()) & set(pairwise.SIDES):
            raise BadRow("The two outputs are the same, so neither can be the better one.")
        use = cells.name(row.get("use"), "use")
        if normalized(use) not in USES:
            raise BadRow(f"The use “{use}” is not training, exam or hidden. Leave it empty to have it dealt out.")
        explanation = "\n\n".join(text for _, text in cells.turns(cells.content(row.get("explanation"), "explanation")))
        yield GoldRecord(row.line, setting, outputs, answers, explanation, USES[normalized(use)])

    return table.records(_columns(keys), parse)
