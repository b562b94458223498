"""Words that are not among a field's choices, and that a page shows in the reader's language."""

from django.utils.translation import gettext, gettext_lazy
from django.utils.translation import gettext_noop as _

_WORDS = {
    # A study in the history of its series, and a rater’s standing in one.
    *(_("draft"), _("open"), _("paused"), _("closed")),
    *(_("training"), _("exam"), _("excluded"), _("failed"), _("unexamined"), _("finished"), _("invited"), _("waiting")),
    # Populations, as a protocol names them.
    *(_("internal"), _("expert"), _("crowd"), _("users"), _("simulated")),
    # Qualifications.
    *(_("valid"), _("held back"), _("revoked"), _("expired")),
    # Submissions on Prolific.
    *(_("active"), _("awaiting review"), _("approved"), _("rejected")),
    *(_("returned"), _("timed out"), _("screened out"), _("partially approved")),
    # Where a quote stands.
    *(_("prompt"), _("context"), _("reference"), _("checklist"), _("several")),
    # The turns of a conversation.
    *(_("user"), _("assistant"), _("system"), _("tool"), _("reasoning")),
}
BY_ORDINAL = (
    gettext_lazy("First response"),
    gettext_lazy("Second response"),
    gettext_lazy("Third response"),
    gettext_lazy("Fourth response"),
    gettext_lazy("Fifth response"),
)


def value_in_words(value: str) -> str:
    return gettext(value) if value in _WORDS else value
