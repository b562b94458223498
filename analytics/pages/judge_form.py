"""The console's form for a judge or a metric. It only gathers text: the settings' schema does the checking."""

from collections.abc import Mapping
from typing import Any, get_args

from django import forms
from django.http import QueryDict

from juryroom.core.errors import Refusal
from juryroom.core.wording import say
from studies.pages.protocol_form import text_field, typed_value
from studies.protocol.editor import Entry
from studies.protocol.judge_settings import Metric, ModelJudge, ReasoningEffort

NAME = {"name": Entry(say("Name"), say("For results and files, such as gpt-judge."))}
MAIN = {
    "judge": {
        "model": Entry(
            say("Model"), say("Name a dated snapshot if you can. Another model behind the name voids the verdict.")
        ),
        "base_url": Entry(
            say("Endpoint"), say("Any that is compatible with OpenAI’s. Your prompts and outputs are sent to it.")
        ),
        "api_key": Entry(say("Key"), say("It is stored encrypted, and never shown again.")),
        "input_price": Entry(say("Dollars per million input tokens"), say("0 for a model of your own.")),
        "output_price": Entry(say("Dollars per million output tokens")),
        "votes": Entry(say("Votes"), say("How often each unit is asked, in each order. The majority stands.")),
        "prompt": Entry(say("Further guidance"), say("The judge reads the raters’ rubric, and then this."), rows=3),
    },
    "metric": {
        "metric": Entry(
            say("Metric"),
            say("All but a pattern and the length need a reference column in the outputs file."),
            choices={
                **{
                    "exact_match": say("Exact match"),
                    "pattern": say("Matches a pattern"),
                    "length": say("Length"),
                    "bleu": "BLEU",
                },
                **{"chrf": "chrF", "rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rouge_l": "ROUGE-L"},
            },
        ),
        "pattern": Entry(
            say("Pattern"), say("Only for that metric: a regular expression, to be found anywhere in the output.")
        ),
        "best": Entry(
            say("The better output has"), choices={"highest": say("The higher score"), "lowest": say("The lower score")}
        ),
    },
}
TUNED_ON = Entry(
    say("You tuned it on"),
    say("Labels that helped to write it cannot also certify it."),
    choices={
        "none": say("None of this study’s labels"),
        "tuning_cases": say("The tuning cases"),
        "all": say("Any of its labels"),
    },
)
FURTHER = {
    "judge": {
        "criteria": Entry(say("Criteria"), say("Their keys, with commas. If empty, all.")),
        "rubric": Entry(
            say("It reads"), choices={"full": say("The whole rubric"), "short": say("Only the questions and answers")}
        ),
        "anchors": Entry(say("Anchor examples"), choices={"true": say("Are shown"), "false": say("Are left out")}),
        "temperature": Entry(say("Temperature"), say("If empty, the endpoint’s own. Reasoning models take no other.")),
        "reasoning_effort": Entry(
            say("Reasoning effort"),
            say("Only for a model that reasons. Not every model takes every level."),
            choices={"": say("The endpoint’s own"), **{level: level for level in get_args(ReasoningEffort)}},
        ),
        "max_tokens": Entry(say("Most tokens in a reply"), say("With any thinking.")),
        "structured": Entry(
            say("The reply’s form"), choices={"true": say("Is enforced by a schema"), "false": say("Is only asked for")}
        ),
        "timeout": Entry(say("Seconds to wait for a reply")),
        "parallel": Entry(say("Calls at once")),
        "own_systems": Entry(say("Systems of its own family"), say("With commas. If empty, the names decide.")),
        "tuned_on": TUNED_ON,
    },
    "metric": {
        "criteria": Entry(say("Criteria"), say("Their keys, with commas. If empty, the primary one.")),
        "tuned_on": TUNED_ON,
    },
}


class JudgeForm(forms.Form):
    use_required_attribute = False

    def __init__(self, kind: str, stored: Mapping[str, Any] | None, data: QueryDict | None) -> None:
        super().__init__(data)
        self.kind, self.is_new = kind, stored is None
        self.schema: type[ModelJudge | Metric] = ModelJudge if kind == "judge" else Metric
        shape = self.schema.model_fields
        values = stored or {name: one.default for name, one in shape.items() if not one.is_required()}
        for name, entry in ((NAME if self.is_new else {}) | MAIN[kind] | FURTHER[kind]).items():
            self.fields[name] = text_field(entry, "" if values.get(name) is None else entry.show(values[name]))
        if "api_key" in self.fields:
            # It is shown again only within the page that refuses the form, so that it need not be typed twice.
            self.fields["api_key"].widget = forms.PasswordInput({"autocomplete": "new-password"}, render_value=True)
            if not self.is_new:
                self.fields["api_key"].help_text = say("If empty, the stored one is kept.")

    def clean(self) -> None:
        for name, text in list(self.cleaned_data.items()):
            try:
                self.cleaned_data[name] = typed_value(self.fields[name], text, self.schema, name)
            except Refusal as refusal:
                self.add_error(name, str(refusal))

    def main(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in FURTHER[self.kind]]

    def further(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in FURTHER[self.kind]]

    def further_is_wrong(self) -> bool:
        return any(field.errors for field in self.further())

    def document(self) -> dict[str, Any]:
        """For a judge that exists, an empty field restores the default."""
        given = {name: text or None for name, text in self.cleaned_data.items()}
        return {name: text for name, text in given.items() if text or not (self.is_new or name == "api_key")}

    def show(self, refusal: Refusal) -> None:
        for problem in refusal.problems:
            self.add_error(problem.field if problem.field in self.fields else None, problem.message)
