"""The protocol's editor, as a view uses it."""

from dataclasses import dataclass
from functools import cached_property

from django.http import QueryDict

from juryroom.core.errors import Refusal
from juryroom.core.messages import Text
from studies.models import Study
from studies.pages.protocol_editor import errors
from studies.pages.protocol_editor.controls import Control, Layout
from studies.pages.protocol_editor.menus import menus_for
from studies.pages.protocol_editor.reading import Reading
from studies.pages.protocol_editor.sections import ESSENTIALS, SECTIONS, Section
from studies.pages.protocol_editor.typed import blank_protocol, edit_rows, posted, typed_protocol
from studies.pages.protocol_editor.words import in_one_line
from studies.protocol.checks import validate_protocol
from studies.protocol.forms.registry import FORMS
from studies.protocol.schema import Protocol
from studies.protocol.yaml_text import as_yaml, parse_protocol

# The name of the buttons that bring the form back unsaved: those of rows, and the way back from a review.
COMMAND = "_command"
# The name of the button that carries what was typed from the form to YAML, or back.
SWITCH = "_switch"
STARTER = """title: Support replies
instructions: |
  Prefer the reply that is correct. If both are, prefer the clearer one.
criteria:
  - key: overall
    form: pairwise
    question: Which reply serves the customer better?
"""


@dataclass(frozen=True)
class FoldedSection:
    section: Section
    controls: list[Control]
    line: str
    is_open: bool


class ProtocolForm:
    template = "studies/protocol/form.html"

    def __init__(self, study: Study | None, data: QueryDict, *, is_amendment: bool = False) -> None:
        self.study, self.is_amendment = study, is_amendment
        self.saved = study.protocol if study else None
        self.is_sent = bool(data) and COMMAND not in data and SWITCH not in data
        self.is_changed = bool(data)
        if data:
            self.typed = posted(data)
        else:
            self.typed = typed_protocol(self.saved) if self.saved else blank_protocol()
        self.focus = edit_rows(self.typed, data.get(COMMAND, ""))
        self.general_errors: list[Text] = []

    def fill_in(self, protocol: Protocol) -> None:
        self.typed = typed_protocol(protocol)

    @property
    def is_blank(self) -> bool:
        return self._reading.document == Reading(blank_protocol(), None).document

    def protocol(self) -> Protocol | None:
        """Returns the protocol. If it is invalid, puts errors beside their fields and returns None."""
        for name, error in self._reading.errors.items():
            self._controls.get(name, self._controls["criteria"]).error = error
        try:
            protocol = validate_protocol(self._reading.document)
        except Refusal as refusal:
            self.refuse(refusal)
            return None
        return None if self._reading.errors else protocol

    def refuse(self, refusal: Refusal) -> None:
        for problem in refusal.problems:
            name, error = errors.place(problem, self._reading, self._controls)
            if "\0" in (problem.field or "") or self._has_error_within(name):
                continue
            if name:
                self._controls[name].error = error
            else:
                self.general_errors.append(error)

    @cached_property
    def sections(self) -> list[tuple[Section, list[Control]]]:
        layout = Layout(self.typed, menus_for(self.study), self.saved if self.is_amendment else None)
        return [(section, layout.controls(section.settings)) for section in SECTIONS]

    @property
    def essential_sections(self) -> list[tuple[Section, list[Control]]]:
        return [(section, controls) for section, controls in self.sections if section.group == ESSENTIALS]

    @property
    def folded_sections(self) -> list[FoldedSection]:
        blank = blank_protocol()
        return [
            FoldedSection(
                section, controls, in_one_line(controls, self.typed, blank), any(map(self._needs_to_show, controls))
            )
            for section, controls in self.sections
            if section.group != ESSENTIALS
        ]

    @property
    def wrong_controls(self) -> list[Control]:
        return [control for control in self._controls.values() if control.error]

    @property
    def forms_in_points(self) -> str:
        return " ".join(name for name, form in FORMS.items() if form.is_in_points)

    @property
    def written_forms(self) -> str:
        return " ".join(name for name, form in FORMS.items() if form.is_written)

    def _needs_to_show(self, control: Control) -> bool:
        """Whether it holds an error or the focus. The focus is a field's name, or a command that ends in a row's."""
        focused = self.focus.rpartition(" ")[2]
        return f"{focused}.".startswith(f"{control.name}.") or any(inner.error for inner in control.walk())

    def _has_error_within(self, name: str) -> bool:
        """The schema's view of a field that could not be read would only repeat that."""
        if name not in self._controls:
            return False
        control = self._controls[name]
        return bool(control.error) or any(inner.name in self._reading.errors for inner in control.walk())

    @cached_property
    def _reading(self) -> Reading:
        return Reading(self.typed, self.saved)

    @cached_property
    def _controls(self) -> dict[str, Control]:
        return {inner.name: inner for _, controls in self.sections for control in controls for inner in control.walk()}


class YamlForm:
    template = "studies/protocol/yaml.html"

    def __init__(self, study: Study | None, data: QueryDict, *, is_amendment: bool = False) -> None:
        self.is_amendment = is_amendment
        self.is_sent = bool(data) and COMMAND not in data and SWITCH not in data
        self.is_changed = bool(data)
        self.text = data.get("protocol", as_yaml(study.protocol.document()) if study else STARTER)
        self.general_errors: list[Text] = []

    def fill_in(self, protocol: Protocol) -> None:
        self.text = as_yaml(protocol.document())

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    def protocol(self) -> Protocol | None:
        try:
            return parse_protocol(self.text)
        except Refusal as refusal:
            self.refuse(refusal)
            return None

    def refuse(self, refusal: Refusal) -> None:
        self.general_errors += [problem.sentence for problem in refusal.problems]


def editor_for(
    study: Study | None, data: QueryDict, *, starts_as_yaml: bool, is_amendment: bool = False
) -> ProtocolForm | YamlForm:
    """Returns the editor that sent the data or, if it asks to switch, the other one with the same protocol in it.

    An editor with a mistake in it comes back to have that mended, as the other could not show it.
    """
    is_yaml = "protocol" in data if data else starts_as_yaml
    editor = (YamlForm if is_yaml else ProtocolForm)(study, data, is_amendment=is_amendment)
    if SWITCH not in data:
        return editor
    other = (ProtocolForm if is_yaml else YamlForm)(study, QueryDict(), is_amendment=is_amendment)
    if editor.is_blank:
        return other
    if (protocol := editor.protocol()) is None:
        return editor
    other.fill_in(protocol)
    other.is_changed = study is None or protocol != study.protocol
    return other
