"""Turns what a manager typed, uploaded or picked into the people to invite."""

from collections.abc import Sequence
from typing import IO

from django.utils import translation
from django.utils.translation import gettext as _

from juryroom.core.errors import Problem, Refusal
from raters.models import Rater
from raters.pool import people as pool
from raters.pool.invitations import MAX_AT_ONCE, Invitee
from raters.pool.teams import group_name, team_names
from raters.work.weekly_hours import read_hours
from studies.formats.invitees import FIELDS, ListedPerson, people_in_file, people_in_text


def read_invitees(
    names: Sequence[str] = (),
    file: IO[bytes] | None = None,
    raters: Sequence[str] = (),
    count: int | None = None,
    encoding: str = "",
) -> list[Invitee]:
    """Returns the people to invite, each address once. `count` adds unnamed links, up to that many in all."""
    people = [validated_invitee(person) for line in names for person in people_in_text(line)]
    for line, person in people_in_file(file, MAX_AT_ONCE, encoding) if file else ():
        try:
            people.append(validated_invitee(person))
        except Refusal as refusal:
            raise Refusal(Problem(refusal.problems[0].message, line)) from None
    people += [Invitee(pseudonym=pseudonym) for pseudonym in raters]
    # Lists often hold an address twice, and it can only mean one person.
    first_by_address = {person.email or place: person for place, person in reversed(list(enumerate(people)))}
    people = [person for place, person in enumerate(people) if first_by_address[person.email or place] is person]
    return people + [Invitee()] * ((count or 0) - len(people))


def validated_invitee(listed: ListedPerson) -> Invitee:
    row = dict.fromkeys(FIELDS, "") | listed
    if not (row["name"] or row["email"]):
        raise Refusal(_("This row has neither a name nor an address."))
    teams = team_names([row["team"]], "team")
    return Invitee(
        name=pool.clean_name(row["name"]),
        email=pool.clean_address(row["email"]),
        group=row["group"] or next(iter(teams), ""),
        languages=pool.language_codes([row["languages"]]),
        paypal=pool.clean_address(row["paypal"], "paypal"),
        population=_population(row["population"]),
        teams=teams,
        weekly_hours=read_hours(row["weekly_hours"]),
    )


def _population(text: str) -> str:
    """Takes the API's name or the console's, in the singular or the plural."""
    if not text:
        return ""
    typed = group_name(text).removesuffix("s")
    for value, label in Rater.Population.choices:
        with translation.override("en"):
            in_english = str(label)
        if typed in {name.lower().removesuffix("s") for name in (value, in_english, str(label))}:
            return value
    message = _("“{text}” is no kind of rater. Write internal, expert, crowd or users.")
    raise Refusal(message.format(text=text[:60]))
