"""Phrases such as "2 cases", for sentences that hold several counts and so cannot be one plural message."""

from collections.abc import Callable

from juryroom.core.messages import Message, plural

COUNTS: dict[str, Callable[[float], Message]] = {
    "answer": lambda count: plural("{count} answer", "{count} answers", count),
    "case": lambda count: plural("{count} case", "{count} cases", count),
    "gold item": lambda count: plural("{count} gold item", "{count} gold items", count),
    "human judgment": lambda count: plural("{count} human judgment", "{count} human judgments", count),
    "imported rating": lambda count: plural("{count} imported rating", "{count} imported ratings", count),
    "item": lambda count: plural("{count} item", "{count} items", count),
    "judgment": lambda count: plural("{count} judgment", "{count} judgments", count),
    "output": lambda count: plural("{count} output", "{count} outputs", count),
    "pair": lambda count: plural("{count} pair", "{count} pairs", count),
    "ranking": lambda count: plural("{count} ranking", "{count} rankings", count),
    "rater": lambda count: plural("{count} rater", "{count} raters", count),
    "simulated rater": lambda count: plural("{count} simulated rater", "{count} simulated raters", count),
    "system": lambda count: plural("{count} system", "{count} systems", count),
}


def counted(count: float, noun: str) -> Message:
    return COUNTS[noun](count)
