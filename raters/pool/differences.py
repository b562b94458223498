"""Where a list says something else about a person than the pool does."""

from django.utils.translation import gettext as _

from juryroom.core.messages import listed
from raters.models import Rater
from raters.pool.invitations import Invitee
from raters.terms.language_names import language_name

DETAILS = ("name", "population", "languages", "paypal", "weekly_hours")
MOST_NAMED = 5


def differences(earlier: Rater | Invitee, person: Invitee) -> list[str]:
    """Returns the details that both give, and give differently."""
    differing = []
    for detail in DETAILS:
        known, given = getattr(earlier, detail), getattr(person, detail)
        if is_given(known) and is_given(given) and str(known).casefold() != str(given).casefold():
            differing.append(detail)
    return differing


def is_given(value: object) -> bool:
    return value not in (None, "", [], ())


def describe_kept(rater: Rater, detail: str) -> str:
    """Says what the pool keeps, in place of what a list gave."""
    if detail == "population":
        return _("Their kind stays “{kind}”.").format(kind=rater.get_population_display())
    if detail == "languages":
        return _("Their languages stay {languages}.").format(languages=in_words(rater, detail))
    if detail == "weekly_hours":
        return _("Their hours a week stay {hours:g}.").format(hours=rater.weekly_hours)
    return _("Their name stays as it was.") if detail == "name" else _("Their PayPal address stays as it was.")


def describe_given(rater: Rater, detail: str) -> str:
    """Says what the pool has taken from a list."""
    sentence = {
        "name": _("Their name becomes {value}."),
        "paypal": _("Their PayPal address becomes {value}."),
        "population": _("Their kind becomes “{value}”."),
        "languages": _("Their languages become {value}."),
        "weekly_hours": _("Their hours a week become {value}."),
    }[detail]
    return sentence.format(value=in_words(rater, detail))


def describe_listed(person: Invitee, detail: str) -> str:
    return _("The list says “{value}”.").format(value=in_words(person, detail))


def in_words(person: Rater | Invitee, detail: str) -> str:
    value = getattr(person, detail)
    if detail == "languages":
        return str(listed(list(map(language_name, value))))
    if detail == "population":
        return str(Rater.Population(value).label)
    return f"{value:g}" if detail == "weekly_hours" else value


def notes_on_kept(kept: dict[str, list[Rater]]) -> list[str]:
    """Returns a note for each sentence about what was kept, with the raters whom it is about."""
    notes = []
    for sentence, raters in kept.items():
        names = [rater.pseudonym for rater in raters[:MOST_NAMED]]
        if len(raters) > MOST_NAMED:
            names.append(_("{count:,} more").format(count=len(raters) - MOST_NAMED))
        notes.append(_("The pool already knows {names}. {kept}").format(names=listed(names), kept=sentence))
    return notes
