"""Finding and masking the words by which an output gives away what wrote it.

Masking changes what raters read, so a word counts only where it can hardly be the subject of the answer.
"""

import re
from functools import lru_cache

MASK = "[name]"
MAKERS = (
    "chatgpt|gpt|openai|anthropic|claude|gemini|google deepmind|google|llama|meta ai|meta|mistral ai|mistral|qwen"
    "|alibaba cloud|alibaba|deepseek|grok|xai|cohere|copilot"
)
# Systems are often called these, and outputs use them in their everyday sense.
ROLES = {
    *("baseline", "candidate", "production", "prod", "staging", "control", "treatment", "current", "previous", "next"),
    *("old", "new", "human", "reference", "expert", "model", "system", "assistant", "default", "base", "test", "chat"),
    *("small", "medium", "large", "mini", "pro", "fast", "short", "long", "first", "second", "before", "after", "code"),
}
VERSION = r"(?:[- ]v?\d+(?:\.\d+)?[a-z]?\b)*(?![^\W\d]|['’]s)"


def mentions(text: str, system: str) -> bool:
    """Names under three characters, such as A, would match ordinary text."""
    return len(system) >= 3 and bool(re.search(rf"(?<!\w){re.escape(system)}(?!\w)", text, re.IGNORECASE))


def masked(text: str, system: str, prompt: str) -> str:
    """Once an output has introduced itself by a name, that name is masked throughout."""
    names = {found["name"] for pattern in _introductions(system) for found in pattern.finditer(text)}
    if _is_distinctive(system) and not mentions(prompt, system):
        names.add(system)
    if not names:
        return text
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{either})(?!\w)", MASK, text)


def _is_distinctive(system: str) -> bool:
    """An everyday word in lower case is not, nor is a bare number."""
    words = re.findall(r"[^\W\d_]+", system)
    everyday = all(word.casefold() in ROLES or len(word) < 3 for word in words)
    return not everyday and not (system.isalpha() and system.islower())


@lru_cache(maxsize=2000)
def _introductions(system: str) -> list[re.Pattern[str]]:
    own = [word for word in re.findall(r"[^\W\d_]{3,}", system) if word.casefold() not in ROLES]
    whole = [re.escape(system)] * bool(own)
    name = rf"(?P<name>(?:{'|'.join([*whole, MAKERS, *own])}){VERSION})"
    self_ = r"\b(?:i am|i['’]m|i was|my name is|as an? (?:ai|large|language)\b)"
    patterns = (
        rf"\b(?:i am|i['’]m|my name is|i['’]m called|i am called|call me)\s+[*_]*{name}",
        rf"\bas\s+[*_]*{name}[*_]*,?\s+(?:i|my|an? (?:ai|large|language))\b",
        rf"{self_}[^.!?\n]{{0,80}}?\b(?:(?:made|built|created|developed|trained) by|(?:model|assistant) from)\s+{name}",
        rf"\b(?:this is|it['’]s)\s+{name}(?: here|,? your (?:ai )?assistant)",
        rf"(?:我是|我叫)\s*{name}",
    )
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]
