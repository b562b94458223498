"""The console's protocol form. It only gathers text into a document: the schema does all the checking."""

from collections.abc import Iterator, Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from studies.protocol import Criterion, Protocol, validate_protocol
from tenancy.refusals import Refusal

# Each field is named by its path in the protocol.
SECTIONS = {
    "Design": {
        "design.judgments_per_unit": ("Raters per pair", "Each pair of outputs is judged by this many people."),
        "design.lease_minutes": ("Minutes to hold a task", "After that, someone else may take it."),
    },
    "Exam and checks": {
        "exam.items": ("Exam items", "0 means no exam."),
        "exam.pass_mark": ("Pass mark", "A share, from 0 to 1."),
        "exam.attempts": ("Exam attempts", ""),
        "checks.hidden_gold": ("Hidden gold", "The share of tasks that are checks, from 0 to 0.5."),
    },
    "Breaks": {
        "breaks.batch_size": ("Tasks per batch", ""),
        "breaks.minutes": ("Minutes of break", "After each batch. 0 means no breaks."),
        "breaks.daily_hours": ("Hours per day", "0 means no limit."),
    },
    "Pay": {
        "pay.per_task": ("Pay per task", "Leave this section empty for an unpaid study."),
        "pay.currency": ("Currency", "Such as EUR. If empty, USD."),
        "pay.hourly_floor": ("Hourly floor", "You are shown what each rater lacks to reach it."),
        "pay.budget": ("Budget", "No new task is handed out beyond it."),
    },
    "Analysis": {
        "analysis.bootstrap": ("Bootstrap resamples", "Adds a second interval as a check. Leave it empty for none."),
    },
}
RATIONALES = [
    ("optional", "Raters may give a reason"),
    ("required", "Raters must give a reason"),
    ("none", "No reason"),
]
CRITERION_PARTS = ("question", "key", "rationale")
MAX_CRITERIA = 20


def blank_protocol() -> dict[str, Any]:
    return Protocol(title="-", criteria=[Criterion(key="overall")]).document() | {"title": ""}


class ProtocolForm(forms.Form):
    use_required_attribute = False

    title = forms.CharField(required=False, help_text="For your team. Raters never see it.")
    instructions = forms.CharField(
        required=False,
        widget=forms.Textarea(attrs={"rows": 7}),
        help_text="What makes one response better than another? Raters read this first. Markdown works.",
    )

    def __init__(self, document: Mapping[str, Any], data: QueryDict | None = None) -> None:
        super().__init__(data, initial=dict(_flattened(document)))
        self.rows = len(document["criteria"])
        if data is not None:
            posted = sum(f"criteria.{row}.key" in data for row in range(MAX_CRITERIA))
            self.rows = min(MAX_CRITERIA, max(1, posted + ("add_criterion" in data)))
        for row in range(self.rows):
            self.fields[f"criteria.{row}.question"] = forms.CharField(label="Question", required=False)
            self.fields[f"criteria.{row}.key"] = forms.CharField(label="Key, for results and files", required=False)
            self.fields[f"criteria.{row}.rationale"] = forms.ChoiceField(
                label="Rationale", choices=RATIONALES, required=False
            )
        for section in SECTIONS.values():
            for name, (label, help_text) in section.items():
                self.fields[name] = forms.CharField(label=label, help_text=help_text, required=False)

    def criteria(self) -> list[list[forms.BoundField]]:
        return [[self[f"criteria.{row}.{part}"] for part in CRITERION_PARTS] for row in range(self.rows)]

    def sections(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        """Each section's name, its fields, and whether any of them is wrong."""
        return [
            (heading, [self[name] for name in section], any(name in self.errors for name in section))
            for heading, section in SECTIONS.items()
        ]

    def protocol(self) -> Protocol | None:
        """The protocol or, if there is none, errors beside the fields that they are about."""
        if not self.is_valid():
            return None
        values = {name: value for name, value in self.cleaned_data.items() if value}
        rows = [row for row in range(self.rows) if {f"criteria.{row}.key", f"criteria.{row}.question"} & values.keys()]
        document: dict[str, Any] = {"title": values.get("title", ""), "instructions": values.get("instructions", "")}
        document["criteria"] = [
            {part: values[name] for part in CRITERION_PARTS if (name := f"criteria.{row}.{part}") in values}
            for row in rows
        ]
        for name in values.keys() & {name for section in SECTIONS.values() for name in section}:
            section, key = name.split(".")
            document.setdefault(section, {})[key] = values[name]
        try:
            return validate_protocol(document)
        except Refusal as refusal:
            # Empty rows were left out, so a criterion's place in the document is not its row.
            places = {
                f"criteria.{place}.{part}": f"criteria.{row}.{part}"
                for place, row in enumerate(rows)
                for part in CRITERION_PARTS
            }
            for problem in refusal.problems:
                name = places.get(problem.field or "", problem.field or "")
                self.add_error(*((name, problem.message) if name in self.fields else (None, str(problem))))
            return None


def _flattened(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(inner, f"{path}.{key}" if path else str(key))
    else:
        yield path, value
