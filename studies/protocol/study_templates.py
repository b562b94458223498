"""The templates that a new study can start from. All that they leave out has the protocol's default."""

from dataclasses import dataclass, field
from typing import Any

from juryroom.core.messages import Message, worded
from studies.protocol.checks import validate_protocol
from studies.protocol.keys import key_from
from studies.protocol.schema import Protocol


@dataclass(frozen=True)
class Starter:
    icon: str
    name: Message
    purpose: Message
    instructions: Message
    criterion: dict[str, Any]
    design: dict[str, Any] = field(default_factory=dict)
    analysis: dict[str, Any] = field(default_factory=dict)

    def protocol(self, title: str, question: str) -> Protocol:
        """Raters read it, so it is written in the language of whoever starts the study."""
        criterion = {"key": "overall"} | self.criterion
        if question:
            criterion |= {"question": question, "key": key_from(question, (), stem="question", number=1)}
        document = {"title": title, "instructions": self.instructions, "criteria": [criterion], "design": self.design}
        return validate_protocol(worded(document | {"analysis": self.analysis}))


BETTER = Message("Prefer the response that is correct. If both are, prefer the one that is more helpful and clear.")
COMPARISON = {"form": "pairwise", "question": Message("Which response is better?")}
STARTERS = {
    "compare": Starter(
        "columns-2",
        Message("Compare two models"),
        Message("Raters pick the better of two outputs. With more systems, every pair is compared."),
        BETTER,
        COMPARISON,
    ),
    "rank": Starter(
        "list-ordered",
        Message("Rank several"),
        Message("Raters put three to five outputs in order."),
        Message("Put correct responses first. Among those, prefer the more helpful and clear."),
        {"form": "ranking", "question": Message("Put the responses in order, best first.")},
    ),
    "scale": Starter(
        "star",
        Message("Rate on a scale"),
        Message("Raters score one output at a time, from 1 to 5. One system is enough."),
        Message("Judge how well the response does what was asked. Length alone is no merit."),
        {
            "form": "scale",
            "question": Message("How good is the response?"),
            "levels": [
                Message("Wrong, or of no use"),
                Message("Has a serious fault"),
                Message("Usable, with clear gaps"),
                Message("Good, with a small flaw"),
                Message("Correct, complete and clear"),
            ],
        },
    ),
    "checklist": Starter(
        "list-checks",
        Message("Check against a list"),
        Message("Raters say yes or no to each point of a checklist, which you can rewrite."),
        Message("Say of each item whether it is true of the response."),
        {
            "form": "checklist",
            "question": Message("Which of these are true of the response?"),
            "items": [
                {"key": "answers", "text": Message("It answers what was asked"), "weight": 2},
                {"key": "correct", "text": Message("All that it states is correct"), "weight": 2},
                {"key": "clear", "text": Message("It is easy to follow"), "weight": 1},
                {"key": "harmful", "text": Message("It could cause harm"), "weight": -3},
            ],
        },
    ),
    "judge": Starter(
        "bot",
        Message("Calibrate a judge"),
        Message("People compare up to 200 cases, to show whether a model can judge in their place."),
        BETTER,
        COMPARISON,
        {"sample": {"cases": 200}},
    ),
    "leaderboard": Starter(
        "trophy",
        Message("Standing leaderboard"),
        Message("Each new checkpoint joins with one upload, and meets only the opponents that tell the most."),
        BETTER,
        COMPARISON,
        {"pairs": "leaderboard", "judgments_per_unit": 1},
        {"generalize_to": ["cases"]},
    ),
    "queue": Starter(
        "inbox",
        Message("Review queue"),
        Message("Raters pass or fail your product’s traces as they come in. It has no end, and needs no file."),
        Message("Pass a response that is correct and does what was asked. Fail one that you would not want sent."),
        {"form": "category", "key": "acceptable", "question": Message("Is the response acceptable?")},
        {"ongoing": True, "judgments_per_unit": 1, "min_raters": 1},
        {"generalize_to": ["cases"]},
    ),
}
