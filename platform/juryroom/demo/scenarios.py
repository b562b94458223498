"""What the demo's studies are made of, as read from the YAML files beside this one."""

from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel
from ruamel.yaml import YAML


class Written(NamedTuple):
    """An output, with what a simulated rater makes of it. The files in texts/ give the first three."""

    quality: int  # From 0 (misleading) to 3 (right and useful).
    text: str
    remark: str = ""  # It completes "This one …".
    warmth: int = 0


class Rating(BaseModel, extra="forbid"):
    raters: tuple[int, int]  # The numbers of the first and the last.
    also: list[int] = []
    hasty: int | None = None  # The rater who stops reading once they have passed the exam.
    noise: tuple[float, float] = (0.2, 0.45)  # That of the steadiest rater, and of the least steady.
    days: float
    share: float = 1  # Of the judgments that the study is owed.
    answers: dict[str, str]  # For each criterion, the method of `SimulatedRater` that answers it.

    @property
    def numbers(self) -> list[int]:
        return [*range(self.raters[0], self.raters[1] + 1), *self.also]


class Scenario(BaseModel, extra="forbid"):
    protocol: dict[str, Any]
    texts: str
    systems: list[str]
    renamed: dict[str, str] = {}
    warmth: dict[str, int] = {}
    gold: bool = False
    opened: float  # Days ago.
    rating: Rating | None = None
    state: Literal["draft", "open", "paused", "closed"]
    team: str = ""  # It staffs the study, which is then due in a week.
    judge: bool = False
    paid_out: bool = False
    note: str = ""  # The lead's, on the results.
    tags: dict[str, list[str]] = {}  # The cases that have each.
    comments: dict[str, str] = {}  # By case.

    def output_rows(self) -> list[dict[str, Any]]:
        rows = []
        for case in _read(f"texts/{self.texts}"):
            row = {column: value for column, value in case.items() if isinstance(value, str)}
            for system in self.systems:
                rows.append(row | {"system": self.renamed.get(system, system), "output": Written(*case[system]).text})
        return rows

    def gold_rows(self) -> list[dict[str, Any]]:
        return _read("texts/gold") if self.gold else []

    def by_text(self) -> dict[str, Written]:
        """Returns every output by its text, which is all that a rater has to go on."""
        outputs = [
            Written(*case[system])._replace(warmth=self.warmth.get(system, 0))
            for case in _read(f"texts/{self.texts}")
            for system in self.systems
        ]
        for item in self.gold_rows():
            outputs += [Written(3 if item["answer"] == side else 0, item[side]) for side in ("first", "second")]
        return {output.text: output for output in outputs}


def scenarios() -> list[Scenario]:
    return [Scenario(**entry) for entry in _read("studies")]


@cache
def _read(name: str) -> Any:
    return YAML(typ="safe", pure=True).load(files(__package__).joinpath(f"{name}.yaml").read_bytes())
