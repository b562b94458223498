"""Importing people into the pool. It invites nobody and mails nobody."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import IO, Literal

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import listed
from raters.models import Rater, TeamMember
from raters.pool import people, teams
from raters.pool.differences import (
    DETAILS,
    describe_given,
    describe_kept,
    describe_listed,
    differences,
    in_words,
    is_given,
    notes_on_kept,
)
from raters.pool.invitations import Invitee, rater_from
from studies.enrollment import staffing
from studies.enrollment.lists import validated_invitee
from studies.formats.columns import column_notes
from studies.formats.invitees import people_in_file
from tenancy.records import audit

MOST_PEOPLE, MOST_PROBLEMS = 5000, 20
Listed = tuple[int, Invitee]  # With their line in the file.


@dataclass(frozen=True)
class Entry:
    """What an import does with one person."""

    line: int
    outcome: Literal["added", "updated", "unchanged"]
    rater: str | None  # In a preview, someone new has no pseudonym yet.
    name: str
    email: str
    population: str
    languages: list[str]
    teams: list[str]
    changes: list[str]  # What it adds to the record of someone who is known, or replaces in it.
    kept: list[str]  # What the pool keeps, although the file says otherwise.


@dataclass(frozen=True)
class Imported:
    added: int
    updated: int
    unchanged: int
    people: list[Entry]
    notes: list[str]
    dry_run: bool


def read_people(file: IO[bytes], encoding: str = "") -> tuple[list[Listed], list[str]]:
    """Returns the people that a file lists, and notes on what was not read. It refuses one with each faulty line."""
    unread: dict[str, None] = {}
    rows = people_in_file(file, MOST_PEOPLE, encoding, unread)
    if len(rows) > MOST_PEOPLE:
        raise Refusal(_("Import at most {most:,} people at a time.").format(most=MOST_PEOPLE))
    everyone, problems = [], []
    for line, row in rows:
        try:
            everyone.append((line, validated_invitee(row | {"team": f"{row['team']}, {row['group']}"})))
        except Refusal as refusal:
            problems.append(Problem(refusal.problems[0].message, line))
    if problems:
        raise Refusal(*problems[:MOST_PROBLEMS])
    if not everyone:
        raise Refusal(_("The file lists nobody."))
    return _each_once(everyone), list(map(str, column_notes({}, list(unread))))


@transaction.atomic
def import_people(
    organization_id: int,
    everyone: Sequence[Listed],
    *,
    population: str = "",
    team: str = "",
    overwrite: bool = False,
    dry_run: bool = False,
    notes: Sequence[str] = (),
    actor: str,
) -> Imported:
    """Adds those who are new, and fills gaps in the others' records. Only `overwrite` replaces what the pool knows.

    `population` is for those whose row names none, and everyone joins `team`.
    """
    people.lock_pool(organization_id)
    for_all = teams.team_names([team], "team")
    everyone = [
        (line, replace(row, population=row.population or population, teams=teams.team_names([*row.teams, *for_all])))
        for line, row in everyone
    ]
    known = _known_raters(everyone)
    in_teams = set(TeamMember.objects.filter(rater__in=known.values()).values_list("rater", "team__key"))
    raters, entries, kept = [], [], defaultdict(list)
    for line, person in everyone:
        rater = known.get(line) or rater_from(person, organization_id, Rater.Population.INTERNAL)
        outcome: Literal["added", "updated", "unchanged"] = "added"
        changes = []
        if line in known:
            changes = [describe_given(rater, detail) for detail in _take_details(rater, person, overwrite=overwrite)]
            if joined := [name for name in person.teams if (rater.pk, teams.group_name(name)) not in in_teams]:
                changes.append(_("They join {teams}.").format(teams=listed(joined)))
            outcome = "updated" if changes else "unchanged"
        sentences = []
        for detail in differences(rater, person):
            kept[sentence := describe_kept(rater, detail)].append(rater)
            sentences.append(f"{sentence} {describe_listed(person, detail)}")
        pseudonym = None if dry_run and outcome == "added" else rater.pseudonym
        details = (rater.name, rater.email, rater.population, list(rater.languages), list(person.teams))
        raters.append(rater)
        entries.append(Entry(line, outcome, pseudonym, *details, changes, sentences))
    notes = [
        *notes,
        *notes_on_kept(kept),
        *_notes_on_namesakes([entry for entry in entries if entry.outcome == "added"]),
    ]
    if not dry_run:
        _store(organization_id, raters, entries, actor=actor)
    counts = [sum(entry.outcome == outcome for entry in entries) for outcome in ("added", "updated", "unchanged")]
    return Imported(counts[0], counts[1], counts[2], entries, list(notes), dry_run)


def _each_once(everyone: list[Listed]) -> list[Listed]:
    """A list by team repeats people, so rows with one address are one person, who is in all of those teams."""
    first: dict[str, Listed] = {}
    for line, person in everyone:
        if person.identity not in first:
            first[person.identity] = line, person
            continue
        earlier_line, earlier = first[person.identity]
        for detail in differences(earlier, person):
            if detail != "languages":
                message = _("“{name}” is on line {line} too, with “{earlier}” where this row has “{value}”.")
                both = {"earlier": in_words(earlier, detail), "value": in_words(person, detail)}
                sentence = message.format(name=person.email or person.name, line=earlier_line, **both)
                raise Refusal(Problem(sentence, line))
        if not person.email:
            message = _(
                "“{name}” is on line {line} too. Give each person one row, and an address or a name of their own."
            )
            raise Refusal(Problem(message.format(name=person.email or person.name, line=earlier_line), line))
        merged = {detail: getattr(person, detail) for detail in DETAILS if is_given(getattr(person, detail))}
        merged["languages"] = sorted({*earlier.languages, *person.languages})
        first[person.identity] = earlier_line, replace(earlier, **merged, teams=[*earlier.teams, *person.teams])
    return list(first.values())


def _known_raters(everyone: Sequence[Listed]) -> dict[int, Rater]:
    """Finds people by their confirmed address or, if the file gives none, by their name. Returns them by line."""
    by_identity = defaultdict(list)
    for pk, name, email, confirmed in Rater.objects.filter(erased_at=None).values_list(
        "pk", "name", "email", "email_confirmed"
    ):
        if confirmed:
            by_identity[email].append(pk)
        if name and (confirmed or not email):
            by_identity[name.casefold()].append(pk)
    line_of: dict[uuid.UUID, int] = {}
    for line, person in everyone:
        matches = set(by_identity.get(person.identity, ()))
        if len(matches) > 1 or matches & line_of.keys():
            message = _("Several people go by the name “{name}”. Add an address to this row.")
            raise Refusal(Problem(message.format(name=person.name or person.email), line))
        line_of |= dict.fromkeys(matches, line)
    locked = Rater.objects.filter(pk__in=line_of).order_by("pk").select_for_update(no_key=True)
    known = {line_of[rater.pk]: rater for rater in locked}
    for line, rater in known.items():
        if rater.erasure_asked_at:
            raise Refusal(
                Problem(_("{rater} has asked to be erased. Take them off the list.").format(rater=rater), line)
            )
    return known


def _take_details(rater: Rater, person: Invitee, *, overwrite: bool) -> list[str]:
    """Changes the rater, unsaved, and returns the details that differ now."""
    before = {detail: getattr(rater, detail) for detail in DETAILS}
    for detail in DETAILS:
        given, known = getattr(person, detail), getattr(rater, detail)
        is_fixed = detail == "population" and Rater.Population.SIMULATED in (given, known)
        if is_given(given) and (overwrite or not is_given(known)) and not is_fixed:
            setattr(rater, detail, given)
    return [detail for detail in DETAILS if getattr(rater, detail) != before[detail]]


def _notes_on_namesakes(added: list[Entry]) -> list[str]:
    unconfirmed = Rater.objects.filter(email__in=[entry.email for entry in added if entry.email])
    nameless = Rater.objects.filter(email="", name__in=[entry.name for entry in added if entry.name])
    names = list((unconfirmed | nameless).values_list("pseudonym", flat=True)[:5])
    message = _(
        "The pool has others of the same name or unconfirmed address: {names}. They count as other people. If they "
        "are the same, first give them that address on their own pages."
    )
    return [message.format(names=listed(names))] if names else []


def _store(organization_id: int, raters: list[Rater], entries: list[Entry], *, actor: str) -> None:
    rows = list(zip(raters, entries, strict=True))
    new = Rater.objects.bulk_create([rater for rater, entry in rows if entry.outcome == "added"])
    changed = [rater for rater, entry in rows if entry.outcome == "updated"]
    # An upsert is many times faster than `bulk_update`, which builds a CASE for every field.
    Rater.objects.bulk_create(changed, update_conflicts=True, unique_fields=["id"], update_fields=DETAILS)
    Rater.objects.filter(pk__in=[rater.pk for rater in changed]).update(active_at=timezone.now())
    teams.join(organization_id, [(rater, entry.teams) for rater, entry in rows])
    staffing.update_invitations(organization_id)
    audit.record(organization_id, "raters.import", organization_id, actor=actor, added=len(new), updated=len(changed))
