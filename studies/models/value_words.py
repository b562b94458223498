"""Stored values that a page shows as they are, in a form that it can translate."""

from juryroom.core.wording import say

_WORDS = {
    word: word
    for word in (
        # Studies, and a rater's standing in one.
        *(say("draft"), say("open"), say("paused"), say("closed")),
        *(say("training"), say("exam"), say("excluded"), say("failed"), say("unexamined"), say("finished")),
        *(say("invited"), say("waiting")),
        # Populations.
        *(say("internal"), say("expert"), say("crowd"), say("users"), say("simulated")),
        # Qualifications.
        *(say("valid"), say("held back"), say("revoked"), say("expired")),
        # Payouts.
        *(say("prepared"), say("sending"), say("paid"), say("cancelled")),
        # Submissions on Prolific.
        *(say("active"), say("awaiting review"), say("approved"), say("rejected")),
        *(say("returned"), say("timed out"), say("screened out"), say("partially approved")),
        # Where a quote stands.
        *(say("prompt"), say("context"), say("reference"), say("checklist"), say("several")),
        # Counted on pages.
        say("imported rating"),
        # The turns of a conversation.
        *(say("user"), say("assistant"), say("system"), say("tool"), say("reasoning")),
    )
}


def value_in_words(value: str) -> str:
    return _WORDS.get(value, value)
