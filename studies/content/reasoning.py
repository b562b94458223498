"""Finds a model's reasoning blocks and chat control tokens, which are no part of its answer.

An answer can also be about these marks. One that stands in code, or that a sentence speaks of, is left alone.
"""

import re
from bisect import bisect_right

from studies.content.ranges import Range, merged
from studies.content.thinking_prefix import end_of_thinking_prefix

# The marks that open and close a block, in lower case. A prompt that asks for one of REQUESTABLE makes it content.
REQUESTABLE = {f"<{tag}>": f"</{tag}>" for tag in ("reasoning", "thought", "thoughts", "scratchpad")}
BLOCKS = {
    **REQUESTABLE,
    **{f"<{tag}>": f"</{tag}>" for tag in ("think", "thinking", "seed:think", "mm:think", "antthinking")},
    "◁think▷": "◁/think▷",
    "[think]": "[/think]",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|start_thinking|>": "<|end_thinking|>",
    "<|inner_prefix|>": "<|inner_suffix|>",
    "<|channel>thought": "<channel|>",
    "<unused94>": "<unused95>",
}
BLOCK_MARK = re.compile("|".join(map(re.escape, [*BLOCKS, *BLOCKS.values()])), re.IGNORECASE | re.ASCII)

# Blocks whose layout cannot be mistaken for content: harmony's analysis channel, with its tokens and after a decoder
# has dropped them, Ollama's command line, Open WebUI's folded block, Granite's two headings, and the role that is left
# of Llama's header.
HARMONY_ANALYSIS = re.compile(
    r"<\|channel\|>analysis[^<\n]{0,80}<\|message\|>.*?(?:<\|(?:end|return|call)\|>|(?=<\|(?:start|channel)\|>)|\Z)",
    re.DOTALL,
)
LEADING_BLOCK = re.compile(
    r"\s*(?:(?:assistant)?analysis.*?assistantfinal"
    r"|Thinking\.\.\.\n.*?\n\.\.\.done thinking\."
    r'|<details type="reasoning".*?</details>'
    r"|Here is my thought process:.*?Here is my response:"
    r"|assistant\n\n(?=\S))",
    re.DOTALL,
)
# After their reasoning, some models put all the rest inside this element.
ANSWER_ELEMENT = re.compile(r"\s*(<answer>)(?:(?!</?answer>).)*(</answer>)?\s*", re.DOTALL)

ROLE = r"(?:assistant|user|system|model|tool|ipython)"
TOKENS = (
    rf"<\|start_header_id\|>{ROLE}<\|end_header_id\|>",
    rf"(?:<\|im_start\|>|<start_of_turn>|<\|turn>){ROLE}(?=\n|<|\Z)",
    r"<\|start\|>assistant",
    r"<\|channel\|>(?:final|commentary)",
    r"<\|constrain\|> ?json",
    r"<[|\uff5c][\w▁/:.-]{1,40}[|\uff5c]>",
    r"<(?:start_of_turn|end_of_turn|eos|bos|pad|eoa|eod|EOT|end_of_utterance|extra_id_\d{1,2}|turn\||/?s)>",
    r"<</?SYS>>",
    r"(?<![^\n])</?(?:bot|human)>:",
    r"\[(?:/?INST|TOOL_CALLS|/?SYSTEM_PROMPT|gMASK|EOS|\|(?:endofturn|assistant|user|system)\|)\]",
    r"\[e~\[",
)
TOKEN = re.compile("|".join(TOKENS))
BRACKETS = "<[◁"  # Every block's mark and every token has one, and most outputs have none.
STRUCK_OUT = re.compile(r"<s>(?!\s|\[INST\])(?:(?!</?s>|\n\n).){1,2000}</s>", re.DOTALL)

FENCE = r"^[ \t>]*(?:[-*+] |\d+\. )?(?P<fence>`{3,}(?=[^`<\n]*$)|~{3,})(?s:.*?)(?:^[ \t>]*(?P=fence)|\Z)"
INLINE_CODE = r"(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,500}?(?<!`)(?P=ticks)(?!`)"
INDENTED_CODE = r"(?:\A|(?<=\n\n))(?:(?: {4}|\t)[^\n]*\n?)+"
CODE = re.compile(f"{FENCE}|{INLINE_CODE}|{INDENTED_CODE}", re.MULTILINE)
CODE_OR_MARK = re.compile(
    f"(?P<code>{CODE.pattern})|(?P<harmony>(?s:{HARMONY_ANALYSIS.pattern}))|(?ai:{BLOCK_MARK.pattern})", re.MULTILINE
)
GAP = re.compile(r"(?:[ \t]*\n)*(?: (?! ))?")

# What stands right after, or right before, a mark that a sentence speaks of.
NAMED_AFTER = re.compile(r" ?(?:标签|标记|タグ|トークン|태그|토큰)| (?:tags?|tokens?|blocks?|elements?|markers?)\b")
DESCRIBED_AFTER = re.compile(
    rf"{NAMED_AFTER.pattern}| ?(?:[和与或と] ?[<\[◁]|是(?:一个|一种|用)|用于)"
    r"| (?:is|are|and|or|marks|means|opens|closes|starts|begins|ends)\b"
)
PUNCTUATED_AFTER = re.compile(r"[,;:)”’」，。；：、）]|[.?!](?!\S)|(?:[\"']|\*\*)(?!\w)| \|| [-–—=] ")
SPOKEN_OF_BEFORE = re.compile(r"(?:[(“‘「（\\]|(?:^|\s)(?:[\"']|\*\*)|^ *(?:[-*+|]|\d+\.) )\Z", re.MULTILINE)
ABOUT_TOKENS = re.compile(r"\b(?:tokens?|tokenizer|chat ?template|prompt format|chatml|eos)\b|标记|模板", re.IGNORECASE)
ABOUT_TEMPLATES = re.compile(
    r"\b(?:(?:chat|prompt) ?(?:template|format)|chatml|special token|(?:n-|bi|tri)gram)s?\b|对话模板|聊天模板",
    re.IGNORECASE,
)
# These scripts put no space around a word, and a model ends its sentence before it writes a mark in earnest.
UNSPACED_ON_BOTH_SIDES = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff] ?\0 ?[\u3040-\u30ff\u4e00-\u9fff]")
ABOUT_STRIKING_OUT = re.compile(r"html|strike|struck|cross(?:ed)? out|<s>|删除线", re.IGNORECASE)
OPEN_ELEMENT = re.compile(r"\s*<(?![|s]>|\|)[\w?]")


def find_reasoning(text: str, prompt: str = "") -> list[Range]:
    """Returns the ranges of a reply to hide, in order. Each takes the blank lines that it would leave behind."""
    if text.startswith(("\ufeff", "\u200b")):  # It has no width, so what follows it still starts the reply.
        text = f"\n{text[1:]}"
    leading = LEADING_BLOCK.match(text)
    start = leading.end() if leading else end_of_thinking_prefix(text, prompt)
    ranges = [(0, start)] if start else []
    has_bracket = any(bracket in text for bracket in BRACKETS)
    if has_bracket and (BLOCK_MARK.search(text, start) or TOKEN.search(text, start)):
        ranges += _blocks(text, start, prompt)
        has_reasoning = bool(ranges)
        ranges += _tokens(text, merged(ranges), prompt)
        if has_reasoning and "<answer>" not in prompt:
            ranges += _answer_tags(_blanked(text, merged(ranges), " "))
    return _with_whitespace(text, merged(ranges))


def _blocks(text: str, start: int, prompt: str) -> list[Range]:
    """Reads from left to right, so that a stray backtick inside a block cannot turn the answer into code."""
    blocks: list[Range] = []
    named_as_content: set[str] = set()
    never_closed: set[str] = set()
    position = start
    while mark := CODE_OR_MARK.search(text, position):
        position, name = mark.end(), mark[0].lower()
        if mark["code"]:
            continue
        if mark["harmony"]:
            blocks.append(mark.span())
        elif name in BLOCKS:
            end = None if name in never_closed else _end_of_block(text, mark.end(), BLOCKS[name])
            if end is None:
                never_closed.add(name)
            is_glued_on = bool(end) and text[mark.start() - 1].isalnum()
            follows_a_block = bool(blocks) and (blocks[-1][1] == mark.start() or is_glued_on)
            if _opens_a_block(text, mark, end, prompt, follows_a_block):
                position = end or len(text)
                blocks.append((mark.start(), position))
            else:
                named_as_content.add(BLOCKS[name])
        elif name not in named_as_content and _closes_a_block(text, mark, prompt):
            # The chat template wrote the opener, so the reasoning is all that came before.
            ends_reasoning = not blocks and bool(text[mark.end() :].strip())
            blocks.append((start if ends_reasoning else mark.start(), mark.end()))
    return blocks


def _end_of_block(text: str, start: int, closer: str) -> int | None:
    """Reasoning may itself quote the closing mark, in backticks."""
    mark = re.escape(closer)
    closing = re.compile(f"(?<!`){mark}|{mark}(?!`)", re.IGNORECASE | re.ASCII).search(text, start)
    return closing.end() if closing else None


def _opens_a_block(text: str, mark: re.Match[str], end: int | None, prompt: str, follows_a_block: bool) -> bool:
    name, before = mark[0].lower(), _line_before(text, mark.start())
    if name in REQUESTABLE and (name in prompt.lower() or _is_inside_markup(text, mark.start())):
        return False
    # Reasoning may start with any word, so a closed block at the start of a line needs more to count as content.
    if end and not before:
        if NAMED_AFTER.match(text, mark.end()):
            return False
    elif _is_spoken_of(text, mark.start(), mark.end()):
        return False
    if end and DESCRIBED_AFTER.match(text, end) and "\n" not in text[mark.end() : end]:
        return False
    if name == "[think]" and not end and mark[0] != "[THINK]":
        return False
    if follows_a_block or not TOKEN.sub("", before).strip():
        return bool(end) or _stands_alone_after(text, mark.end()) or _is_first(text, mark.start())
    after_a_sentence = before.rstrip()[-1] in ".!?。！？>"
    return bool(end) and (after_a_sentence or _stands_alone_after(text, mark.end()))


def _closes_a_block(text: str, mark: re.Match[str], prompt: str) -> bool:
    name = mark[0].lower()
    if name in REQUESTABLE.values() and name.replace("/", "") in prompt.lower():
        return False
    before = _line_before(text, mark.start())
    if not before.strip() and _stands_alone_after(text, mark.end()):
        return True
    if _is_spoken_of(text, mark.start(), mark.end()):
        return False
    return not (_is_mid_sentence(before) and (mark.end() == len(text) or name.replace("/", "") in prompt.lower()))


def _blanked(text: str, hidden: list[Range], filler: str) -> str:
    """Returns a text of the same length, in which each hidden range is filler and then a line break."""
    characters = list(text)
    for start, end in hidden:
        characters[start:end] = filler * (end - start - 1) + "\n"
    return "".join(characters)


def _answer_tags(answer: str) -> list[Range]:
    element = ANSWER_ELEMENT.fullmatch(answer)
    return [element.span(tag) for tag in (1, 2) if element[tag]] if element else []


def _tokens(text: str, hidden: list[Range], prompt: str) -> list[Range]:
    answer = _blanked(text, hidden, "\0")
    content = merged([*map(_without_final_token, CODE.finditer(answer)), *_struck_out(answer, prompt)])
    content_starts = [start for start, _ in content]
    is_the_subject = bool(ABOUT_TOKENS.search(prompt) or TOKEN.search(prompt))
    tokens = []
    for start, end in merged([match.span() for match in TOKEN.finditer(answer)]):
        # HTML's own closing tag can be followed by a real token, in the same run.
        if (nearest := bisect_right(content_starts, start) - 1) >= 0:
            start = max(start, content[nearest][1])
        if start >= end or _is_spoken_of(answer, start, end):
            continue
        before = _line_before(answer, start)
        if not (is_the_subject and (_is_mid_sentence(before) or answer[start:end] == answer.strip())):
            tokens.append((start, end))
    return _around_the_reply(answer, tokens) if ABOUT_TEMPLATES.search(prompt) else tokens


def _around_the_reply(answer: str, tokens: list[Range]) -> list[Range]:
    """In a lesson on tokens, those inside the reply are its examples, and so are several on one line."""
    first, last = len(answer) - len(answer.lstrip("\0\n ")), len(answer.rstrip("\0\n "))
    outer = []
    for start, end in tokens:
        opens = start == first and not TOKEN.search(answer[end:].partition("\n")[0])
        closes = end == last and not TOKEN.search(_line_before(answer, start))
        if opens or closes:
            outer.append((start, end))
    return outer


def _without_final_token(code: re.Match[str]) -> Range:
    """A reply can stop inside its code. If that has no other token, the one at its very end is not part of it."""
    text = code.string
    token = TOKEN.search(text, *code.span()) if code.end() == len(text) else None
    if token and _line_before(text, token.start()).strip() and not TOKEN.sub("", text[token.start() :]).strip():
        return code.start(), token.start()
    return code.span()


def _struck_out(text: str, prompt: str) -> list[Range]:
    """HTML's <s> is spelled like the tokens that some models put around a whole reply."""
    pairs = list(STRUCK_OUT.finditer(text))
    wraps_the_reply = len(pairs) == 1 and pairs[0][0] == text.strip("\0\n ")
    if wraps_the_reply and not ABOUT_STRIKING_OUT.search(prompt):
        return []
    return [pair.span() for pair in pairs]


def _is_spoken_of(text: str, start: int, end: int) -> bool:
    before, after = _line_before(text, start), text[end : end + 2]
    if DESCRIBED_AFTER.match(text, end) or PUNCTUATED_AFTER.match(text, end) or SPOKEN_OF_BEFORE.search(before):
        return True
    if UNSPACED_ON_BOTH_SIDES.search(f"{before[-2:]}\0{after}"):
        return True
    return _is_mid_sentence(before) and after[:1] == " " and after[1:].islower()


def _is_mid_sentence(before: str) -> bool:
    return before.endswith(" ") and (before[-2:-1].isalnum() or before[-2:-1] in (",", ":"))


def _line_before(text: str, position: int) -> str:
    """Returns the end of the line up to this position. It is kept short, so that a long line costs no more."""
    return text[max(0, position - 120) : position].rpartition("\n")[2]


def _stands_alone_after(text: str, position: int) -> bool:
    return not text[position : position + 20].partition("\n")[0].strip()


def _is_first(text: str, position: int) -> bool:
    return position < 200 and not TOKEN.sub("", text[:position]).strip()


def _is_inside_markup(text: str, position: int) -> bool:
    """In an XML answer, <reasoning> is one element among others."""
    return not _is_first(text, position) and bool(OPEN_ELEMENT.match(text)) and not BLOCK_MARK.match(text)


def _with_whitespace(text: str, ranges: list[Range]) -> list[Range]:
    """The space that a mark leaves behind would be a tell of its own. A deeper indent is code, and stays."""
    widened: list[Range] = []
    for start, end in ranges:
        starts_a_line = not _line_before(text, start).strip() or (bool(widened) and widened[-1][1] == start)
        if starts_a_line and (gap := GAP.match(text, end)):
            end = gap.end()
        widened.append((start, end))
    widened = merged(widened)
    if widened and not text[: widened[0][0]].strip():
        widened[0] = (0, widened[0][1])
    if widened and not text[widened[-1][1] :].strip():
        widened[-1] = (len(text[: widened[-1][0]].rstrip()), len(text))
    return merged(widened)
