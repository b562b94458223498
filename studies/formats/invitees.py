"""A list of people to invite: typed a line each, or as a file."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from juryroom.core.messages import Message
from studies.formats import cells
from studies.formats.columns import Columns, Row
from studies.formats.table import Table

ADDRESS = re.compile(r"[^\s<>,;()\"]+@[^\s<>,;()\"]*")
NAME_AND_ADDRESS = re.compile(r"([^<>]*)<([^<>]+)>")
FIELDS = {
    "email": ("e_mail", "email_address", "e_mail_address", "mail", "address"),
    "name": ("full_name", "rater", "display_name"),
    "first_name": ("given_name",),
    "last_name": ("surname", "family_name"),
    "group": (),
    "team": ("teams", "team_name"),
    "population": ("kind", "kind_of_rater"),
    "weekly_hours": ("hours", "hours_per_week", "hours_a_week", "hours_week"),
    "languages": ("language", "native_language", "languages_spoken"),
    "paypal": ("paypal_email", "paypal_address"),
}
COLUMNS = Columns(
    FIELDS,
    lambda header: [] if {"email", "name"} & header.fields.keys() else ["email", "name"],
    Message(
        "Give the file a first row with `email` or `name`, and optionally `team`, `population`, `languages` and "
        "`paypal`."
    ),
)

# Unlike in a file of ratings, "na" and "nan" are not among them: each is a name, and a language's code.
NOT_GIVEN = {"n/a", "#n/a", "<na>", "null", "none", "-", "–"}
TOTALS = {"total", "totals", "sum", "grand total"}

ListedPerson = dict[str, str]


def people_in_text(text: str) -> Iterator[ListedPerson]:
    """Yields the people in lines that hold a name, an address or both. A line may hold several addresses."""
    for line in filter(_says_something, text.splitlines()):
        addresses = list(ADDRESS.finditer(line))
        if not addresses:
            yield {"name": line.strip()}
        for before, address in zip([0, *(address.end() for address in addresses)], addresses, strict=False):
            around = line[before : address.start()] + (line[address.end() :] if len(addresses) == 1 else "")
            yield {"name": re.sub(r"[<>()\"]", "", around).strip(" \t,;:"), "email": address[0].rstrip(".")}


def people_in_file(
    file: IO[bytes], most: int, encoding: str = "", unread: dict[str, None] | None = None
) -> list[tuple[int, ListedPerson]]:
    """Returns the people that a file lists, with their lines. It stops one past `most`.

    The titles of the columns that it does not read are put into `unread`.
    """

    def person(row: Row) -> Iterator[tuple[int, ListedPerson]]:
        invitee = {field: "" if row.get(field) is None else cells.name(row.get(field), field) for field in FIELDS}
        invitee["name"] = invitee["name"] or f"{invitee.pop('first_name')} {invitee.pop('last_name')}".strip()
        invitee = {field: "" if text.casefold() in NOT_GIVEN else text for field, text in invitee.items()}
        if named := NAME_AND_ADDRESS.fullmatch(invitee["email"]):
            invitee |= {"name": invitee["name"] or named[1].strip(' "'), "email": named[2]}
        if unread is not None:
            unread.update(dict.fromkeys(row.header.others))
        is_total = not invitee["email"] and invitee["name"].casefold().rstrip(":") in TOTALS
        if any(map(_says_something, invitee.values())) and not is_total:
            yield row.line, invitee

    return list(islice(Table(file, encoding).records(COLUMNS, person), most + 1))


def _says_something(text: str) -> bool:
    """Whether a text could name somebody. A rule, or the fence round a pasted list, does not."""
    return any(map(str.isalnum, text)) and not text.startswith("```")
