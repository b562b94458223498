"""Finding text that gives away which system wrote it. What it finds is shown to a person, so it errs toward finding."""

import re
from functools import lru_cache

MAKERS = (
    "chatgpt|openai|anthropic|claude|gemini|google|llama|meta ai|mistral|qwen|alibaba|deepseek|grok|xai|cohere|copilot"
)
INTRODUCTION = r"\b(i am|i['’]m|my name is|this is|as|(made|built|created|developed|trained) by)\s+"


def mentions(text: str, system: str) -> bool:
    """Names under three characters, such as A, would match ordinary text."""
    return len(system) >= 3 and bool(re.search(rf"(?<!\w){re.escape(system)}(?!\w)", text, re.IGNORECASE))


def names_its_maker(text: str, system: str) -> bool:
    """The system's whole name, or an introduction by a word of it or by a well-known maker's."""
    return mentions(text, system) or bool(_introduction(system).search(text))


@lru_cache(maxsize=2000)
def _introduction(system: str) -> re.Pattern[str]:
    words = "|".join([MAKERS, *re.findall(r"[^\W\d_]{3,}", system)])
    return re.compile(rf"{INTRODUCTION}({words})(?![^\W\d])", re.IGNORECASE)
