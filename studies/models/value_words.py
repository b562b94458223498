"""Stored values that a page shows as they are, in a form that it can translate."""

from django.utils.translation import gettext, gettext_noop

_WORDS = {
    # Studies, and a rater's standing in one.
    *(gettext_noop("draft"), gettext_noop("open"), gettext_noop("paused"), gettext_noop("closed")),
    *(
        gettext_noop("training"),
        gettext_noop("exam"),
        gettext_noop("excluded"),
        gettext_noop("failed"),
        gettext_noop("unexamined"),
        gettext_noop("finished"),
    ),
    *(gettext_noop("invited"), gettext_noop("waiting")),
    # Populations.
    *(
        gettext_noop("internal"),
        gettext_noop("expert"),
        gettext_noop("crowd"),
        gettext_noop("users"),
        gettext_noop("simulated"),
    ),
    # Qualifications.
    *(gettext_noop("valid"), gettext_noop("held back"), gettext_noop("revoked"), gettext_noop("expired")),
    # Payouts.
    *(gettext_noop("prepared"), gettext_noop("sending"), gettext_noop("paid"), gettext_noop("cancelled")),
    # Submissions on Prolific.
    *(gettext_noop("active"), gettext_noop("awaiting review"), gettext_noop("approved"), gettext_noop("rejected")),
    *(
        gettext_noop("returned"),
        gettext_noop("timed out"),
        gettext_noop("screened out"),
        gettext_noop("partially approved"),
    ),
    # Where a quote stands.
    *(
        gettext_noop("prompt"),
        gettext_noop("context"),
        gettext_noop("reference"),
        gettext_noop("checklist"),
        gettext_noop("several"),
    ),
    # The turns of a conversation.
    *(
        gettext_noop("user"),
        gettext_noop("assistant"),
        gettext_noop("system"),
        gettext_noop("tool"),
        gettext_noop("reasoning"),
    ),
}


def value_in_words(value: str) -> str:
    return gettext(value) if value in _WORDS else value
