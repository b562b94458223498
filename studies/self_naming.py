"""Finding and masking the words by which an output gives away what wrote it.

Masking changes what raters read, so it starts only from words that can hardly be the subject of the answer.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from studies.formats import cells

MASK = "[name]"
# By a word of a system's name: what such a system calls itself and its maker.
FAMILIES = {
    "gpt": ("ChatGPT", "GPT", "OpenAI"),
    "claude": ("Claude", "Anthropic"),
    "gemini": ("Gemini", "Google DeepMind", "DeepMind"),
    "gemma": ("Gemma",),
    "llama": ("Llama", "LLaMA", "Meta AI"),
    "mistral": ("Mistral AI", "Mistral"),
    "qwen": ("Qwen", "通义千问", "Alibaba Cloud"),
    "deepseek": ("DeepSeek", "深度求索"),
    "kimi": ("Kimi", "Moonshot AI", "月之暗面"),
    "glm": ("ChatGLM", "GLM", "Zhipu AI", "智谱AI", "智谱"),
    "grok": ("Grok", "xAI"),
}
FIRMS = ("Google", "Meta", "Alibaba")  # Too often the subject to count by themselves.
MAKERS = (*(name for names in FAMILIES.values() for name in names), "Cohere", "Copilot", *FIRMS)
OF_AN_AI = re.compile(r"\bAI\b|\b(model|assistant|chatbot)\b")
# Systems are often called these, and outputs use them in their everyday sense.
ROLES = {
    *("baseline", "candidate", "production", "prod", "staging", "control", "treatment", "current", "previous", "next"),
    *("old", "new", "human", "reference", "expert", "model", "system", "assistant", "default", "base", "test", "chat"),
    *("small", "medium", "large", "mini", "pro", "fast", "short", "long", "first", "second", "before", "after", "code"),
}
# Not \b, which would miss a name in Chinese text or in a tool's name.
START, END = "(?<![A-Za-z0-9])", "(?![A-Za-z0-9])"
VERSION = r"(?:[- ]?v?\d+(?:\.\d+)?[a-z]?(?![A-Za-z0-9]))*"
NO_SURNAME = r"(?-i:(?! (?!AI|Opus|Sonnet|Haiku|Pro|Flash|Turbo|Code|Chat)[A-Z][a-z]))"
FIRST_PERSON = r"\b(?:i am|i['’]m|i was|my name is|as an? (?:ai|large|language)\b)"
MADE_BY = r"\b(?:(?:made|built|created|developed|trained)(?: \w+ly)? by|(?:model|assistant) from)\s+"


@dataclass(frozen=True)
class _Patterns:
    needles: frozenset[str]  # Each pattern needs one, and looking for these is many times faster.
    introductions: list[re.Pattern[str]]
    own: re.Pattern[str]  # Telling wherever they stand, unless the prompt has them.
    related: re.Pattern[str]  # Masked too, once an output has given itself away.


def mentions(text: str, system: str) -> bool:
    """Names under three characters, such as A, would match ordinary text."""
    return len(system) >= 3 and bool(re.search(rf"{START}{re.escape(system)}{END}", text, re.IGNORECASE))


def family_of(model: str) -> str:
    """The name itself, if it is of no family that is known."""
    name = re.sub(r"gpt[- ]?(neo|j\b|4all)", "", model.casefold())
    found = (family for family in FAMILIES if family in name)
    return "gpt" if re.match(r"(openai/)?o\d\b", name) else next(found, model.casefold())


def links_to_a_maker(text: str) -> bool:
    hosts = " ".join(re.findall(r"https?://([^/\s]+)", text))
    return any(mentions(hosts, name) for names in FAMILIES.values() for name in names)


def masked(text: str, systems: tuple[str, ...], prompt: str) -> str:
    """`systems` are those that could have written it."""
    if not any(map(text.casefold().__contains__, (patterns := _patterns(systems)).needles)):
        return text
    asked = prompt.casefold()
    names = {found["name"] for pattern in patterns.introductions for found in pattern.finditer(text)}
    if not OF_AN_AI.search(text):  # It may speak as a person: one whom the prompt names, or who works for Google.
        names = {name for name in names if patterns.own.search(name) or not (name.casefold() in asked or name in FIRMS)}
    names |= {name for name in patterns.own.findall(text) if name.casefold() not in asked}
    if not names:
        return text
    names |= {found["name"] for found in patterns.related.finditer(text) if found["name"].casefold() not in asked}
    names |= set(re.findall(rf"(?i:{FIRST_PERSON}[^.!?\n]{{0,80}}?{MADE_BY})([A-Z]\w+(?: [A-Z]\w+)*)", text))
    return re.sub(_bounded(names), MASK, text)


def masked_content(content: cells.Content, systems: tuple[str, ...], prompt: cells.Content) -> cells.Content | None:
    """None if it does not name its maker."""
    if isinstance(content, str):
        return None if (text := masked(content, systems, cells.plain_text(prompt))) == content else text
    turns = cells.turns(content)
    # As one text, so that a name given in one turn is masked in all.
    texts = masked("\0".join(text for _, text in turns), systems, cells.plain_text(prompt)).split("\0")
    if texts == [text for _, text in turns]:
        return None
    return [{"role": role, "content": text} for (role, _), text in zip(turns, texts, strict=True)]


def _either(names: Iterable[str]) -> str:
    return "(?:{})".format("|".join(map(re.escape, sorted(set(names), key=len, reverse=True))) or "(?!)")


def _bounded(names: Iterable[str]) -> str:
    return f"{START}{_either(names)}{END}"


def _words(system: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]{3,}", system) if word.casefold() not in ROLES]


@lru_cache(maxsize=2000)
def _patterns(systems: tuple[str, ...]) -> _Patterns:
    named = [system for system in systems if _words(system)]
    words = [word for system in named for word in _words(system)]
    family = [name for word in words for name in FAMILIES.get(word.casefold().removeprefix("chat"), ())]
    name = rf"(?P<name>{_either([*named, *words, *MAKERS])}{VERSION}){END}(?!['’]s){NO_SURNAME}"
    introductions = (
        rf"\b(?:i am|i['’]m|my name is|i['’]m called|i am called|call me|soy|je suis|ich bin|sono|sou)\s+[*_]*{name}",
        rf"\bas\s+[*_]*{name}[*_]*,?\s+(?:i|my|an? (?:ai|large|language)|made|built|created|developed|trained)\b",
        rf"{FIRST_PERSON}[^.!?\n]{{0,80}}?{MADE_BY}{name}",
        rf"(?:^|\b(?:this is|it['’]s)\s+){name}(?: here|,? your (?:ai )?assistant)",
        rf"(?:我是|我叫|私は)\s*{name}",
    )
    # A lone word in lower case may be an everyday one, unless it stands in an address or in a tool's name.
    lone = [system for system in named if system.isalpha()]
    own = (
        f"(?i:{_bounded(set(named) - set(lone))})",
        f"{START}{_either([*family, *(system for system in lone if not system.islower())])}{VERSION}{END}{NO_SURNAME}",
        rf"(?i:{START}{_either(lone)}(?=_\w|\.\w+\.))",
    )
    related = rf"{START}(?P<name>{_either([*MAKERS, *map(str.capitalize, words)])}{VERSION}){END}"
    names = set(map(str.casefold, (*named, *words, *MAKERS)))
    needles = frozenset(one for one in names if not any(other in one for other in names - {one}))
    return _Patterns(
        needles,
        [re.compile(one, re.IGNORECASE) for one in introductions],
        re.compile("|".join(own)),
        re.compile(related),
    )
