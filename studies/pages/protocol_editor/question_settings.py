"""The settings of a question. Each form adds its own."""

from dataclasses import replace

from juryroom.core.messages import Message
from studies.protocol.editor import KEY, Rows, Setting
from studies.protocol.forms.registry import FORMS

# Two forms may have a key of the same name, so each setting's name starts with its form.
OF_EACH_FORM = {
    f"{name}.{key}": replace(setting, key=key, when=[name])
    for name, form in FORMS.items()
    for key, setting in form.editor.items()
}
ANCHORS = Rows(
    Message("Anchors"),
    Message("Examples with their right answer, which raters read with the instructions."),
    columns={
        "example": Setting(Message("Example"), kind="text", is_required=True),
        "label": Setting(Message("Its right answer"), is_required=True),
        "why": Setting(Message("Why")),
    },
    row_title=Message("Anchor {number}"),
    add=Message("Add an anchor"),
    most=20,
    is_roomy=True,
)
QUESTIONS = Rows(
    Message("Questions"),
    columns={
        "question": Setting(Message("Question"), is_required=True),
        "form": Setting(
            Message("How raters answer"),
            choices={name: form.title for name, form in FORMS.items()},
            then=OF_EACH_FORM,
            is_fixed=True,
            is_inherited=True,
        ),
        "anchors": ANCHORS,
        "rationale": Setting(
            Message("A reason for the answer"),
            choices={
                "": Message("Optional, and not asked for with a written answer"),
                "optional": Message("Raters may give a reason"),
                "required": Message("Raters must give a reason"),
                "none": Message("Not asked for"),
            },
            is_advanced=True,
            is_inherited=True,
        ),
        "unit": Setting(
            Message("What raters judge"),
            choices={
                "": Message("The usual for this kind of answer"),
                "response": Message("Response"),
                "claim": Message("Claim"),
                "citation": Message("Citation"),
                "turn": Message("Turn"),
                "conversation": Message("Conversation"),
                "tool_call": Message("Tool call"),
                "task": Message("Task"),
            },
            is_advanced=True,
        ),
        "applies": Setting(Message("When it applies"), kind="text", is_advanced=True),
        "evidence": Setting(Message("What raters may go by"), kind="text", is_advanced=True),
        "key": replace(KEY, is_fixed=True),
    },
    row_title=Message("Question {number}"),
    add=Message("Add a question"),
    fewest=1,
    most=20,
    keyed_by="question",
    key_stem="question",
    is_roomy=True,
    is_fixed=True,
)
