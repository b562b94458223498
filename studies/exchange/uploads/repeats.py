"""Telling the uploader of prompts that their outputs files hold more than once."""

from collections.abc import Iterator

from django.db.models import Count, Max

from juryroom.core.errors import Problem
from juryroom.core.messages import Message, Text, plural
from studies.content.turns import opening_of
from studies.formats.outputs import OutputRecord
from studies.formats.table import Problems
from studies.models import Case, Study

QUOTED = 60  # Characters of a prompt.
FEW = 500


class Repeats:
    """Takes the rows for which a case already has that system's output."""

    def __init__(self, study: Study, problems: Problems) -> None:
        self.study, self.problems = study, problems
        # Of any study, as that needs no walk through this one's cases.
        self.last_earlier_case = Case.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
        self.repeated: set[str] = set()
        self.example = ""

    def add_alike(self, case: Case) -> None:
        if self._is_from_this_file(case):
            self.repeated.add(case.key)
            self.example = self.example or _quoted(case)

    def add_differing(self, case: Case, record: OutputRecord) -> None:
        if self._is_from_this_file(case):
            message = Message(
                "The prompt “{prompt}” is repeated, with another output from the same system. Remove one of its rows, "
                "or keep both by giving each its own id in a `case` column.",
                prompt=_quoted(case),
            )
        else:
            message = Message(
                "The prompt “{prompt}” was uploaded before, with another output from “{name}”. Give this row its own "
                "id in a `case` column, or the system another name.",
                prompt=_quoted(case),
                name=record.system,
            )
        self.problems.add(Problem(message, record.line))

    def notes(self) -> Iterator[Text]:
        if self.repeated:
            yield Message(
                "The file repeats {prompts} with the same outputs, such as “{prompt}”. Each is stored once.",
                prompts=plural("{count} prompt", "{count} prompts", len(self.repeated)),
                prompt=self.example,
            )
        if not self.study.protocol.is_queue:  # Users ask the same thing again and again.
            yield from _prompts_in_several_cases(self.study, self.last_earlier_case)

    def _is_from_this_file(self, case: Case) -> bool:
        return case.pk > self.last_earlier_case


def _prompts_in_several_cases(study: Study, last_earlier_case: int) -> Iterator[Text]:
    """Warns of new cases that repeat another's prompt. With a context of its own, a prompt may well recur."""
    bare = study.cases.filter(layout__in=("prompt", "conversation"))
    # A few are looked up. As a subquery that would be very slow right after a large upload, with stale statistics.
    new_prompts = list(Case.objects.filter(pk__gt=last_earlier_case).values_list("prompt_digest", flat=True)[:FEW])
    if len(new_prompts) < FEW:
        bare = bare.filter(prompt_digest__in=new_prompts)
    repeated = bare.values("prompt_digest").annotate(cases=Count("pk"), last=Max("pk")).filter(cases__gt=1)
    if found := list(repeated.filter(last__gt=last_earlier_case).values_list("last", flat=True)):
        yield Message(
            "The study repeats {prompts} under different case ids, such as “{prompt}”. Each id is judged and counted "
            "as a case of its own.",
            prompts=plural("{count} prompt", "{count} prompts", len(found)),
            prompt=_quoted(bare.get(pk=min(found))),
        )


def _quoted(case: Case) -> str:
    opening = opening_of(case.prompt)
    return opening if len(opening) <= QUOTED else f"{opening[:QUOTED]}…"
