"""From what a manager typed, uploaded or picked, to the people to invite."""

import re
from collections.abc import Sequence
from typing import IO

from django.utils.translation import gettext as _

from juryroom.core.errors import Problem, Refusal
from raters.pool import people as pool
from raters.pool.invitations import MAX_AT_ONCE, Invitee
from studies.formats.invitees import ListedPerson, people_in_file, people_in_text


def people_in(
    names: Sequence[str] = (),
    file: IO[bytes] | None = None,
    raters: Sequence[str] = (),
    count: int | None = None,
    encoding: str = "",
) -> list[Invitee]:
    """`count` adds unnamed links, up to that many in all."""
    people = [_checked(one) for line in names for one in people_in_text(line)]
    for line, one in people_in_file(file, MAX_AT_ONCE, encoding) if file else ():
        try:
            people.append(_checked(one))
        except Refusal as refusal:
            raise Refusal(Problem(refusal.problems[0].message, line)) from None
    people += [Invitee(pseudonym=pseudonym) for pseudonym in raters]
    # Lists often hold an address twice, and it can only mean one person.
    once = {one.email or place: one for place, one in reversed(list(enumerate(people)))}
    people = [one for place, one in enumerate(people) if once[one.email or place] is one]
    return people + [Invitee()] * ((count or 0) - len(people))


def _checked(listed: ListedPerson) -> Invitee:
    given = dict.fromkeys(("name", "email", "group", "languages", "paypal"), "") | listed
    if not (given["name"] or given["email"]):
        raise Refusal(_("This row has neither a name nor an address."))
    return Invitee(
        name=pool.display_name(given["name"]),
        email=pool.address(given["email"]),
        group=given["group"],
        languages=pool.language_codes(re.split(r"[,;/|]", given["languages"])),
        paypal=pool.address(given["paypal"], "paypal"),
    )
