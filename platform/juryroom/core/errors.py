"""Expected failures. Each carries sentences that a user can act on, and needs no Django."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from juryroom.core.messages import Message, Text, in_english, lines


@dataclass(frozen=True)
class Problem:
    message: Text
    line: int | None = None
    field: str | None = None

    def __str__(self) -> str:
        return str(self.sentence)

    @property
    def sentence(self) -> Text:
        if self.line is not None:
            return Message("Line {line}: {message}", line=self.line, message=self.message)
        if self.field:
            return Message("{field}: {message}", field=self.field, message=self.message)
        return self.message


class Refusal(Exception):
    """The input is wrong, and nothing was changed."""

    status = 400

    def __init__(self, *problems: Problem | Text) -> None:
        self.problems = [problem if isinstance(problem, Problem) else Problem(problem) for problem in problems]
        self.sentence = lines(problem.sentence for problem in self.problems)
        super().__init__(self.sentence)

    def as_json(self) -> list[dict[str, Any]]:
        return [vars(problem) | {"message": in_english(problem.message)} for problem in self.problems]


class Conflict(Refusal):
    """The input is fine, but the present state does not allow it."""

    status = 409


class TooLarge(Refusal):
    status = 413


class TooMany(Refusal):
    status = 429

    def __init__(self, message: Text, *, wait: int) -> None:
        super().__init__(message)
        self.wait = wait


class BadRow(Exception):
    """One row of a file is wrong. The reader adds its line and reads on, to report several at once."""

    def __init__(self, template: str, /, **params: object) -> None:
        """Takes what a `Message` takes."""
        self.sentence = Message(template, **params)
        super().__init__(self.sentence)


@contextmanager
def naming_file(file: str) -> Iterator[None]:
    """Says which of several files a refusal is about."""
    try:
        yield
    except Refusal as refusal:
        if not file:
            raise
        named = Refusal(*(Problem(problem.sentence, field=file) for problem in refusal.problems))
        named.status = refusal.status
        raise named from None
