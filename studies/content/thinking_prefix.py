"""Finds the reasoning that promptfoo puts before an answer, as "Thinking: REASONING", a blank line, and the answer.

For Anthropic's models a line "Signature: …" ends the reasoning. For the others nothing does, so where the reasoning
has several paragraphs its end is told from the spacing and the wording.
"""

import re
from itertools import pairwise

PREFIX = "Thinking: "
SIGNED = re.compile(r"Thinking: .*?\nSignature: \S*(?:\n\n|\Z)|Redacted Thinking: \S+(?:\n\n|\Z)", re.DOTALL)
PARAGRAPH_BREAK = re.compile(r"\n{2,}")
SELF_TALK = re.compile(
    r"^(?:Thinking: )?(?:Okay|Ok|OK|Alright|Wait|But wait|Hmm+|Oh|Yeah|Yep)[,.]"
    r"|\b(?i:the user(?: is| has)? (?:ask|asks|asked|asking|said|says|wrote|might be asking|probably wants))\b"
    r"|\b(?i:let me (?:think|check|double-check|verify|recall|see|make sure|confirm|re\w+|draft|compute|calculate))\b"
    r"|\bI(?: should| need to|['’]ll| will)(?: \w+)? (?:answer|respond|reply|mention|say|keep|make sure|check|recall)\b"
    r"|\bWe (?:need to|should|must) (?:answer|respond|produce|comply)\b"
    r"|^(?:Thinking: )?(?:嗯|等等|好的，用户)|用户(?:问|想要|想知道|可能是|在问)"
    r"|让我(?:想|再|检查|确认)|我(?:需要|应该)(?:先|确|回答|考虑)"
)
LINKING_WORD = r"(?:a|an|and|as|at|for|in|of|on|or|the|to|vs\.?|with)"
SENTENCE_STARTER = r"(?:The|Let|In|For|So|If|Since|As|Using|Use|Okay|First|Now|User)\b"
TITLE = rf"[A-Z][\w’'-]*(?:[,:]? (?:{LINKING_WORD} )*[A-Z][\w’'-]+)+"
# A heading, or a title that a sentence goes on to describe.
TITLED = re.compile(
    rf"Thinking: (?:(?P<heading>{TITLE})$|(?!{SENTENCE_STARTER})(?P<title>{TITLE}),? [a-z(])", re.MULTILINE
)
NEXT_ENTRY = re.compile(r"\n\n(?!Thinking|Reasoning)[A-Z][a-z]+ing: ")
PLAIN_PARAGRAPHS_WITHIN_REASONING = 3


def end_of_thinking_prefix(text: str, prompt: str) -> int:
    """Returns where the answer starts, which is 0 if no reasoning comes before it."""
    end = 0
    while signed := SIGNED.match(text, end):
        end = signed.end()
    if end or not text.startswith(PREFIX):
        return end
    breaks = list(PARAGRAPH_BREAK.finditer(text))
    opening = text[: breaks[0].start()] if breaks else text
    if not SELF_TALK.search(opening) and (not breaks or _reads_as_content(text, prompt)):
        return 0
    if not breaks:
        return len(text)
    end, plain = breaks[0].end(), 0
    for previous, following in pairwise(breaks):
        if SELF_TALK.search(text[previous.end() : following.start()]):
            end, plain = following.end(), 0
        elif (plain := plain + 1) > PLAIN_PARAGRAPHS_WITHIN_REASONING:
            break
    # Most models end their reasoning with a line break, which makes the gap before the answer a wider one.
    wide = next((gap for gap in breaks if len(gap[0]) > 2), None)
    return wide.end() if wide and not re.search(r"```|~~~", text[end : wide.start()]) else end


def _reads_as_content(text: str, prompt: str) -> bool:
    """An essay on "Thinking: Fast and Slow", or the first entry of a glossary."""
    if "thinking" in prompt.lower() or NEXT_ENTRY.search(text):
        return True
    titled = TITLED.match(text)
    # Reasoning often starts from the prompt's own words, such as "Capital of France".
    return bool(titled and (titled["heading"] or titled["title"]).lower() not in prompt.lower())
