"""Who may see what a study has found so far."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from juryroom.core.errors import Conflict
from juryroom.core.messages import Message, Text
from juryroom.core.spelling import normalized
from studies.models import Participant, Study
from studies.work import assignment

SEALED = Message("The study is sealed, so estimates and labels stay hidden until it is closed or unsealed.")
STILL_RATING = Message(
    "You are rating in this study, so estimates and labels stay hidden from you until you finish or stop."
)
NAMES_SYSTEMS = Message(
    "The study is sealed, and this would show an adjudicator which system wrote what. It waits until the study is "
    "closed or unsealed."
)


def seal_on(study: Study, member: str) -> Text | None:
    """Returns why this member gets the sealed view, if they do."""
    if study.sealed:
        return SEALED
    return STILL_RATING if is_still_rating(study, member) else None


def require_unsealed(study: Study, member: str) -> None:
    if reason := seal_on(study, member):
        raise Conflict(reason)


def require_no_seal_on_systems(study: Study) -> None:
    """Guards whatever shows no answer, but would let an adjudicator match a text to its system."""
    if study.sealed:
        raise Conflict(NAMES_SYSTEMS)


def without_system_names(study: Study, text: str) -> str:
    """Under a seal, replaces the systems' names and code names in a text that is otherwise safe to hand out."""
    return system_name_hider(study)(text)


def system_name_hider(study: Study) -> Callable[[str], str]:
    """Returns `without_system_names` for many texts, at the cost of one query."""
    if not study.sealed:
        return str
    patterns = []
    names = [*study.systems.values_list("name", flat=True), *study.protocol.design.mask_terms]
    for name in sorted(names, key=len, reverse=True):
        if not name.isdigit():  # A number alone names nothing, and the text is full of them.
            words = r"\s+".join(map(re.escape, name.split()))
            patterns.append(words if len(name) < 3 else f"(?i:{words})")
    pattern = re.compile(rf"(?<![A-Za-z0-9])({'|'.join(patterns) or '(?!)'})(?![A-Za-z0-9])")
    return lambda text: pattern.sub("[system]", text)


def visible_slices(study: Study, slices: Mapping[str, Any]) -> dict[str, Any]:
    """Under a seal, keeps only the fields that the design names. A spare column often describes one system's output."""
    if not study.sealed:
        return dict(slices)
    declared = set(map(normalized, study.protocol.design.fields))
    return {field: value for field, value in slices.items() if normalized(field) in declared}


def require_done_rating(study: Study, member: str) -> None:
    """Guards views that name no system, but show what other raters answered."""
    if is_still_rating(study, member):
        raise Conflict(STILL_RATING)


def is_still_rating(study: Study, member: str) -> bool:
    """Someone who is paused, or has failed, may yet come back."""
    own = study.participants.filter(member=member).exclude(stage=Participant.Stage.FINISHED)
    return study.is_running and any(map(assignment.work_remains, own.select_related("rater")))
