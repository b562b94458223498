"""Tells whether a column, a row or a rater is named like a model, an id, a remark or a total."""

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
ID_TITLE = re.compile(
    r"(.+_)?(ids?|idx|uid|uuid|guid|index|url|link|hash|sha|filename|path|number|num|nr)|id_.+|unnamed_\d+(_.+)?"
    r"|((row|line|item|serial|s|sl|sr|ref|case|question)_?)?(no|nr|num|number)|row|line|serial|key|n|.*(编号|序号)"
    r"|zeile|nummer|lfd_nr|ligne|numéro|fila|número|行号|番号"
)
REMARK_TITLE = re.compile(
    r"(.+_)?(notes?|comments?|remarks?|feedback|reasons?|rationale|explanation|justification|memo|todo|observations?"
    r"|kommentare?|anmerkung(en)?|bemerkung(en)?|notiz(en)?|commentaires?|remarques?|comentarios?|notas|observaciones)"
    r"(_\d+|_optional)?|(notes?|comments?|remarks?|any_(other_)?(comments|feedback))_.+|.*(备注|说明|備考|コメント)"
)


def is_named_like_an_id(title: str) -> bool:
    name = normalized(re.sub(r"(?<=[a-z])(?=I[Dd]$)", "_", title[:100]))
    return title.strip() in ("#", "№") or bool(ID_TITLE.fullmatch(name))


def is_named_like_a_remark(title: str) -> bool:
    return bool(REMARK_TITLE.fullmatch(normalized(title[:200])))


def is_named_like_a_model(name: str) -> bool:
    return any(pattern.fullmatch(normalized(name)) for pattern in (MODEL_NAME, A_MACHINE))
