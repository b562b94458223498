"""The templates that a new study can start from. All that they leave out has the protocol's default."""

from dataclasses import dataclass, field
from typing import Any

from juryroom.core.wording import say
from studies.protocol.checks import validate_protocol
from studies.protocol.schema import Protocol


@dataclass(frozen=True)
class Starter:
    name: str
    purpose: str
    instructions: str
    criterion: dict[str, Any]
    design: dict[str, Any] = field(default_factory=dict)

    def protocol(self, title: str, question: str) -> Protocol:
        """Raters read it, so it is written in the language of whoever starts the study."""
        criterion = {"key": "overall"} | self.criterion | ({"question": question} if question else {})
        document = {"title": title, "instructions": self.instructions, "criteria": [criterion], "design": self.design}
        return validate_protocol(_in_words(document))


def _in_words(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _in_words(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_in_words, value))
    return str(value) if isinstance(value, str) else value


BETTER = say("Prefer the response that is correct. If both are, prefer the one that is more helpful and clear.")
COMPARISON = {"form": "pairwise", "question": say("Which response is better?")}
STARTERS = {
    "compare": Starter(
        say("Compare two models"),
        say("Raters pick the better of two outputs. With more systems, every pair is compared."),
        BETTER,
        COMPARISON,
    ),
    "rank": Starter(
        say("Rank several"),
        say("Raters put three to five outputs in order."),
        say("Put correct responses first. Among those, prefer the more helpful and clear."),
        {"form": "ranking", "question": say("Put the responses in order, best first.")},
    ),
    "scale": Starter(
        say("Rate on a scale"),
        say("Raters score one output at a time, from 1 to 5. One system is enough."),
        say("Judge how well the response does what was asked. Length alone is no merit."),
        {
            "form": "scale",
            "question": say("How good is the response?"),
            "levels": [
                say("Wrong, or of no use"),
                say("Has a serious fault"),
                say("Usable, with clear gaps"),
                say("Good, with a small flaw"),
                say("Correct, complete and clear"),
            ],
        },
    ),
    "checklist": Starter(
        say("Check against a list"),
        say("Raters say yes or no to each item. You can rewrite the items before opening."),
        say("Say of each item whether it is true of the response."),
        {
            "form": "checklist",
            "question": say("Which of these are true of the response?"),
            "items": [
                {"key": "answers", "text": say("It answers what was asked"), "weight": 2},
                {"key": "correct", "text": say("All that it states is correct"), "weight": 2},
                {"key": "clear", "text": say("It is easy to follow"), "weight": 1},
                {"key": "harmful", "text": say("It could cause harm"), "weight": -3},
            ],
        },
    ),
    "judge": Starter(
        say("Calibrate a judge"),
        say("People compare a random sample of up to 200 cases. Add a model under Judges, to be held against them."),
        BETTER,
        COMPARISON,
        {"sample": {"cases": 200}},
    ),
}
