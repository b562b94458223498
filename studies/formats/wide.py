"""Checks on a wide ratings file, in which any column that nobody recognizes might be a rater."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any

from studies.formats.columns import normalized
from tenancy.wording import say

ENOUGH_ROWS = 5
SUMMARIES = {
    *("total", "totals", "grand_total", "sum", "average", "avg", "mean", "median", "overall", "summe", "gesamt"),
    *("mittelwert", "moyenne", "promedio", "média", "итого", "среднее", "合计", "总计", "合計", "平均", "平均值"),
}
# Claude, Gemma and Kimi are also people's names.
MODELS = "anthropic|chatgpt|cohere|copilot|deepseek|gemini|glm|gpt|grok|llama|mistral|openai|qwen"
MODEL_NAME = re.compile(
    rf"(.+_)?({MODELS}|mixtral|sonnet|opus|haiku|prometheus|judgelm|pandalm|skywork|nemotron|vicuna|command_[ra]|"
    r"nova_(pro|lite|micro|premier)|(claude|gemma|phi|yi)_?\d|kimi_k\d|o[134]_(mini|pro|preview))(?![a-z]).*"
    r"|o[34]|.+_([7-9]|[1-9]\d+)b(_.+)?"  # The last is a size, such as 70b.
)
# Not "judge" alone, which is what some studies call their people.
A_MACHINE = re.compile(r"(.+_)?(llm|reward|(ai|model|auto)_(judge|rater|grader|score)|autorater|gpt\d.*)(_.+)?")


def is_named_like_a_model(name: str) -> bool:
    return any(pattern.fullmatch(normalized(name)) for pattern in (MODEL_NAME, A_MACHINE))


def helper_columns(cells: Mapping[str, Sequence[Any]]) -> set[str]:
    """Those that number the rows, or hold the mean or the sum of the others."""
    numbers = {title: list(map(_number, column)) for title, column in cells.items()}
    found = {title for title, column in numbers.items() if _counts_up(column)}
    for title in reversed(list(numbers)):
        others = [column for other, column in numbers.items() if other not in (title, *found)]
        if title not in found and len(others) > 1 and _sums_up(numbers[title], others):
            found.add(title)
    return found


def doubt_about(title: str, answers: set[str], others: Sequence[set[str]]) -> str | None:
    """Why a column that was taken for a rater may be something else."""
    if is_named_like_a_model(title):
        return say(
            "is named like a model. For scores of systems, give --map system=COLUMN for each. For a judge's labels, "
            "give one row to each label, with a `kind` column"
        )
    measured = any(re.fullmatch(r"-?\d+[.,]\d+", answer) for answer in answers)
    if not measured and others and all(map(answers.isdisjoint, others)):
        return say("shares no answer with the others. Give --map rater=COLUMN for each rater")
    return None


def _number(cell: Any) -> float | None:
    with suppress(ValueError):
        return float(str(cell).replace(",", "."))
    return None


def _counts_up(column: Sequence[float | None]) -> bool:
    numbers = [number for number in column if number is not None]
    return len(numbers) > 2 * ENOUGH_ROWS and numbers == [numbers[0] + step for step in range(len(numbers))]


def _sums_up(column: Sequence[float | None], others: Sequence[Sequence[float | None]]) -> bool:
    """Rows on which the others all agree say nothing: there, a rater is the mean too."""
    rows = [(own, [n for n in rest if n is not None]) for own, *rest in zip(column, *others, strict=True)]
    split = [(own, rest) for own, rest in rows if own is not None and len(set(rest)) > 1]
    fractional = any(own % 1 for own, _ in split)
    is_mean = fractional and all(abs(own - fmean(rest)) < 0.051 for own, rest in split)
    return len(split) >= ENOUGH_ROWS and (is_mean or all(own == sum(rest) > 1 for own, rest in split))
