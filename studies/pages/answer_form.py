from typing import Any

from django import forms
from django.http import QueryDict

from studies.protocol import Protocol
from studies.questions import pairwise
from studies.submission import Answers

MAX_RATIONALE = 5000


class AnswerForm(forms.Form):
    """A radio group for each criterion, named by its key, and a `KEY.rationale` box where one is asked for."""

    def __init__(self, protocol: Protocol, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.criteria, self.posted = protocol.criteria, data or QueryDict()
        choose = dict.fromkeys(("required", "invalid_choice"), "Choose one of the answers.")
        for criterion in self.criteria:
            choices = [(value, value) for value in pairwise.VALUES]
            self.fields[criterion.key] = forms.ChoiceField(choices=choices, error_messages=choose)
            if criterion.rationale != "none":
                # A browser counts a line break as one character and sends two, so the length is checked below.
                self.fields[f"{criterion.key}.rationale"] = forms.CharField(required=False)

    def clean(self) -> None:
        for criterion in self.criteria:
            key, box = criterion.key, f"{criterion.key}.rationale"
            if len(self.posted.getlist(key)) > 1:
                self.add_error(key, "Choose one answer only.")
            if box not in self.cleaned_data:
                continue
            text = self.cleaned_data[box] = self.cleaned_data[box].replace("\r\n", "\n")
            if len(text) > MAX_RATIONALE:
                self.add_error(box, f"Keep it to {MAX_RATIONALE:,} characters. This has {len(text):,}.")
            elif not text and criterion.rationale == "required" and self.posted.get(key) != pairwise.ABSTAIN:
                self.add_error(box, "Give a reason for your answer.")

    def answers(self) -> Answers:
        keys = [criterion.key for criterion in self.criteria]
        rationales = {key: text for key in keys if (text := self.cleaned_data.get(f"{key}.rationale"))}
        return Answers({key: self.cleaned_data[key] for key in keys}, rationales)

    def questions(self) -> list[dict[str, Any]]:
        return [
            {
                "criterion": criterion,
                "answer": self[criterion.key],
                "rationale": self[f"{criterion.key}.rationale"] if criterion.rationale != "none" else None,
            }
            for criterion in self.criteria
        ]

    options = pairwise.ANSWERS
    max_rationale = MAX_RATIONALE
