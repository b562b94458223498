"""What the consent page asks besides agreement: a pilot's readings, languages, and declared demographics."""

from datetime import datetime

from django.core import signing
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext as _

from raters.models import Invitation
from raters.terms.language_names import language_name
from studies.enrollment.joining import Agreement
from studies.models import Participant, Study
from studies.pages.answer_form import MAX_RATIONALE
from tenancy.models import Member


class ConsentForm:
    longest = MAX_RATIONALE

    def __init__(
        self, study: Study, invitation: Invitation, participant: Participant | None, data: QueryDict | None = None
    ) -> None:
        self.invitation, self.posted, self.version = invitation, data or QueryDict(), study.terms_version
        self.is_renewal, self.error = participant is not None, ""
        self.asks_readings = bool(study.pilot_round) and not self.is_renewal
        recruit, answered = study.protocol.recruit, participant.demographics if participant else {}
        self.criteria = [
            (criterion, self._posted_text(f"{criterion.key}.reading")) for criterion in study.protocol.criteria
        ]
        unknown = [] if invitation.rater.languages or self.is_renewal else recruit.languages
        self.languages = [(code, language_name(code), code in self.posted.getlist("_languages")) for code in unknown]
        self.questions = [
            (question, self._posted_text(f"_about.{question.key}"))
            for question in recruit.demographics
            if question.key not in answered
        ]
        # Opening the page stores nothing, so the page itself carries the time at which it was shown.
        self.shown = self._posted_text("_shown") or signing.dumps(timezone.now().isoformat(), salt=invitation.digest)

    def agreement(self, signed_in_as: str, seconds: float | None) -> Agreement | None:
        """Returns what the rater agreed to. If something needs correcting, sets `error` and returns None."""
        readings = {criterion.key: text for criterion, text in self.criteria} if self.asks_readings else {}
        if not all(0 < len(text) <= MAX_RATIONALE for text in readings.values()):
            self.error = _("Please say in a few words how you understand each question.")
        elif not all(ticked for *_, ticked in self.languages):
            self.error = _("This study is only for people who are fluent in the languages below.")
        if self.error:
            return None
        version = self._posted_text("_consent")
        return Agreement(
            version=int(version) if version.isdecimal() and len(version) < 9 else 0,
            member=self._member_address(signed_in_as),
            readings=readings,
            demographics={question.key: answer for question, answer in self.questions if answer in question.options},
            languages=[code for code, *_ in self.languages],
            shown_at=self._shown_at(),
            seconds=seconds,
        )

    def _posted_text(self, name: str) -> str:
        return str(self.posted.get(name, "")).replace("\0", "").strip()

    def _shown_at(self) -> datetime | None:
        try:
            return datetime.fromisoformat(signing.loads(self.shown, salt=self.invitation.digest))
        except signing.BadSignature:
            return None

    def _member_address(self, signed_in_as: str) -> str:
        """Returns the address of the member whom the link was made for, or who is signed in on this browser."""
        rater = self.invitation.rater
        for address in filter(None, (rater.email_confirmed and rater.email, signed_in_as)):
            if member := Member.objects.filter(user__email__iexact=address).first():
                return str(member)
        return ""
