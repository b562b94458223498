"""Names that are no rater's, as any column or row of a wide ratings file might otherwise be."""

import re

from juryroom.core.spelling import normalized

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
