"""The protocol's one schema. It holds only keys that code acts on, and refuses every other."""

import difflib
import io
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, Field, ValidationError, field_validator
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.scalarstring import walk_tree

from raters.rules import Breaks, Count, Exam, Number, Pay, Section
from studies.fingerprint import fingerprint
from studies.formats.limits import MAX_RESAMPLES, MIN_RESAMPLES
from tenancy.refusals import Problem, Refusal

MAX_TEXT_LENGTH = 200_000


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("Remove the NUL character")
    return text.replace("\r\n", "\n")


Text = Annotated[str, AfterValidator(_storable)]


class Criterion(Section):
    key: str
    form: Literal["pairwise"] = "pairwise"
    question: Text = Field(default="Which response is better?", min_length=1, max_length=500)
    rationale: Literal["none", "optional", "required"] = "optional"

    @field_validator("key")
    @classmethod
    def _plain_name(cls, key: str) -> str:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", key):
            raise ValueError("Use up to 40 lower-case letters, digits, _ and -, starting with a letter")
        return key


class Design(Section):
    judgments_per_unit: Count = Field(default=3, ge=1, le=1000)
    lease_minutes: Number = Field(default=30, gt=0, le=7 * 24 * 60)


class Checks(Section):
    hidden_gold: Number = Field(default=0.1, ge=0, le=0.5)


class Analysis(Section):
    bootstrap: Count = Field(ge=MIN_RESAMPLES, le=MAX_RESAMPLES)


class Protocol(Section):
    title: Text = Field(min_length=1, max_length=200)
    instructions: Text = Field(default="", max_length=50_000)
    criteria: list[Criterion] = Field(min_length=1, max_length=20)
    design: Design = Field(default_factory=Design)
    exam: Exam = Field(default_factory=Exam)
    checks: Checks = Field(default_factory=Checks)
    breaks: Breaks = Field(default_factory=Breaks)
    pay: Pay | None = None
    analysis: Analysis | None = None

    @field_validator("criteria")
    @classmethod
    def _distinct_keys(cls, criteria: list[Criterion]) -> list[Criterion]:
        if len({criterion.key for criterion in criteria}) < len(criteria):
            raise ValueError("Give each criterion a key of its own")
        return criteria

    @property
    def keys(self) -> list[str]:
        return [criterion.key for criterion in self.criteria]

    def document(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def rubric_hash(self) -> str:
        """Identifies what raters were asked, apart from how the study was run."""
        return fingerprint(self.model_dump(mode="json", include={"instructions", "criteria"}))


def validate_protocol(document: Any) -> Protocol:
    if not isinstance(document, dict):
        raise Refusal("A protocol is a mapping of keys to values, with at least `title` and `criteria`.")
    try:
        return Protocol.model_validate(document)
    except ValidationError as error:
        raise Refusal(*map(_problem, error.errors()[:20])) from None


def patched(document: Any, patch: Any) -> Any:
    """JSON Merge Patch: sections merge, lists are replaced, and null restores the default."""
    if not (isinstance(document, dict) and isinstance(patch, dict)):
        return patch
    merged = document | {key: patched(document.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in merged.items() if value is not None or key not in document}


def parse_protocol(text: str) -> Protocol:
    """Reads YAML, and so JSON too."""
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal(f"A protocol has at most {MAX_TEXT_LENGTH:,} characters.")
    try:
        return validate_protocol(YAML(typ="safe", pure=True).load(text))
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise Refusal(Problem(f"This is not valid YAML or JSON: {error.problem}.", line)) from None
    except (YAMLError, RecursionError, ValueError, TypeError) as error:
        raise Refusal(f"This is not valid YAML or JSON: {error}.") from None


def as_yaml(protocol: Protocol) -> str:
    document, text = protocol.document(), io.StringIO()
    walk_tree(document)  # Writes text of several lines as a block.
    writer = YAML(pure=True)
    writer.width = 10_000
    writer.indent(sequence=4, offset=2)
    writer.dump(document, text)
    return text.getvalue()


def _problem(error: ErrorDetails) -> Problem:
    path = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return Problem(_unknown_key([part for part in error["loc"] if isinstance(part, str)]), field=path)
    if error["type"] == "model_type":
        return Problem("Give a mapping of keys to values.", field=path)
    return Problem(error["msg"].removeprefix("Value error, ") + ".", field=path)


def _unknown_key(path: list[str]) -> str:
    *section, key = path
    known = list(_key_paths(Protocol))
    beside = [last for *parent, last in known if parent == section]
    misplaced = [".".join(other) for other in known if other[-1] == key]
    nearest = difflib.get_close_matches(key.lower(), beside, n=1, cutoff=0.7) or misplaced
    advice = f"Did you mean `{nearest[0]}`?" if nearest else f"Remove it. The keys here are {', '.join(beside)}."
    return f"Juryroom does not act on this key. {advice}"


def _key_paths(model: type[BaseModel]) -> Iterator[tuple[str, ...]]:
    for name, field in model.model_fields.items():
        yield (name,)
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                yield from ((name, *path) for path in _key_paths(inner))
