"""The schema's refusals name keys, for people who write YAML. Here they get the editor's words, and their field."""

from collections.abc import Mapping
from dataclasses import dataclass

from juryroom.core.errors import Problem
from juryroom.core.messages import Message, Text
from juryroom.core.typed_numbers import as_percent
from studies.pages.protocol_editor.controls import Control
from studies.pages.protocol_editor.reading import FILL_IN, Reading


@dataclass(frozen=True)
class Rewording:
    message: Message  # It can use the original's parameters, and {question} for the wording of a key among them.
    at: str = ""  # The path of its field, from where the schema put it.


NUMBER, WHOLE = Message("Type a number, such as 12 or 0.5."), Message("Type a whole number, such as 12.")
NEEDS_A_PASS = Rewording(Message("First tick the options that pass under “{question}”."))
NEVER_SO_LARGE = Rewording(Message("No two systems can differ by that much. Type a smaller number."))
# By how the schema's message starts.
REWORDINGS = {
    "Field required": Rewording(FILL_IN),
    "Input should be a valid integer": Rewording(WHOLE),
    "Input should be a valid number": Rewording(NUMBER),
    "Input should be a valid decimal": Rewording(NUMBER),
    "Input should be a finite number": Rewording(NUMBER),
    "Input should be greater than or": Rewording(Message("Type {limit} or more.")),
    "Input should be greater than {": Rewording(Message("Type more than {limit}.")),
    "Input should be less than or": Rewording(Message("Type {limit} or less.")),
    "Input should be less than {": Rewording(Message("Type less than {limit}.")),
    "String should have at most": Rewording(Message("Keep it to {limit} characters.")),
    "String should match pattern": Rewording(Message("Use up to 40 lower-case letters, digits, _ and -.")),
    "Value should have at most {limit} items": Rewording(Message("Keep it to {limit} entries or characters.")),
    "List should have at most": Rewording(Message("List no more than {limit}.")),
    "List should have at least {limit}": Rewording(Message("List at least {limit}.")),
    "Dictionary should have at": Rewording(Message("Give each question in the mix from 2 to 10 sources.")),
    "Decimal input should have no more than {limit} decimal": Rewording(Message("Use at most {limit} decimals.")),
    "Give all, {random": Rewording(Message("Type a whole number from 1 to 1,000."), "random"),
    "Give best, {top": Rewording(Message("Type a whole number from 1 to 99."), "top"),
    "Give each item a key": Rewording(Message("Another one has this key. Give each its own.")),
    "Give each option a name": Rewording(Message("Give each option a name of its own."), "options"),
    "In `passing`, name some": Rewording(Message("At least one option must not pass."), "options"),
    "With that tolerance": Rewording(Message("With so large a miss, every answer would count as right."), "tolerance"),
    "An option stands twice": Rewording(Message("This stands in the list twice."), "options"),
    "`accept` names": Rewording(Message("“{name}” is not one of the options."), "accept"),
    "Name in `group_by`": Rewording(Message("Quotas need groups. Choose a screening question."), "group_by"),
    "`quotas` names": Rewording(Message("There is no group “{name}”. The groups are {names}."), "quotas"),
    "Name two different systems": Rewording(
        Message("Choose a candidate and a different baseline: the two systems that your decision is about."), "baseline"
    ),
    "The forms {named} show different": Rewording(
        Message("Picking one of two, ranking and trying a system cannot be mixed. Give each a study of its own.")
    ),
    "Rankings in one study": Rewording(Message("All rankings in a study must show the same number of outputs.")),
    "Adaptive pairs need": Rewording(
        Message("For this, the main question must pick the better of two, and a rater must see every system.")
    ),
    "A leaderboard needs a pairwise": Rewording(
        Message("For this, the main question must pick the better of two, and a rater must see every system.")
    ),
    "`opponents` is for": Rewording(Message("This is only for a leaderboard. Leave it empty.")),
    "No criterion compares outputs": Rewording(
        Message("No question compares outputs, so there are no pairs to choose.")
    ),
    "A block needs room": Rewording(Message("A rater sees {unit_size} outputs at once, so type at least that.")),
    "Crowd workers must be paid": Rewording(Message("Crowd workers must be paid. Choose how.")),
    "The budget is less than": Rewording(Message("The budget must cover one task, which can cost {pay}."), "budget"),
    "{key} takes written answers": Rewording(Message("“{question}” takes written answers, which compare no systems.")),
    "To compare the candidate on": NEEDS_A_PASS,
    "For a look to find a winner": NEEDS_A_PASS,
    "Say in `passing`": NEEDS_A_PASS,
    "No difference can be that large": NEVER_SO_LARGE,
    "The margin on": Rewording(Message("No two systems can differ by that much on “{question}”. Type less.")),
    "A mix needs a criterion": Rewording(Message("“{question}” has no better and worse answers to mix.")),
    "Imported ratings use the criterion": Rewording(
        Message("Imported ratings answer “{question}”. Keep it with its key and answers, or remove the ratings first."),
        "criteria",
    ),
    "{key} names “{name}”": Rewording(Message("This study has no system named “{name}”.")),
    "recruit.qualified_in names": Rewording(Message("Choose a study that has an exam."), "recruit.qualified_in"),
}


def place(problem: Problem, reading: Reading, controls: Mapping[str, Control]) -> tuple[str, Text]:
    """Returns the name of the problem's field, or "" if it has none, and what to say there."""
    original = _core_of(problem.message)
    template, params = (original.template, original.params) if isinstance(original, Message) else (original, {})
    rewording = next((found for start, found in REWORDINGS.items() if template.startswith(start)), None)
    path = [part for part in f"{problem.field or ''}.{rewording.at if rewording else ''}".split(".") if part]
    starts = (".".join(path[:length]) for length in range(len(path), 0, -1))
    name = next((reading.names[start] for start in starts if reading.names.get(start) in controls), "")
    if rewording is None:
        return name, problem.message

    worded: dict[str, Text] = dict(params)
    if "limit" in params and name and controls[name].suffix == "%":
        worded["limit"] = f"{as_percent(str(params['limit']))}%"
    key = str(params.get("key") or params.get("primary"))
    questions = {criterion.key: criterion.question for criterion in reading.saved.criteria} if reading.saved else {}
    questions |= {row["key"]: row["question"] for row in reading.document["criteria"]}
    return name, rewording.message.format(**worded, question=questions.get(key, key))


def _core_of(message: Text) -> Text:
    """Unwraps a sentence that was given a full stop, or a second sentence."""
    if isinstance(message, Message) and message.template in ("{sentence}.", "{first} {rest}"):
        return _core_of(next(iter(message.params.values())))
    return message
