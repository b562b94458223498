"""The people. Studies and judgments appear here only as opaque ids, so that nothing points upward."""

from raters.models.pay import Earnings, LedgerEntry, Payout, PayoutLine
from raters.models.people import Consent, Credential, Invitation, Rater, SignUpPage, Team, TeamMember, TurnedAway
from raters.models.prolific import ProlificStudy, ProlificSubmission
from raters.models.standing import Appeal, ExamAttempt, Sanction

__all__ = [
    "Appeal",
    "Consent",
    "Credential",
    "Earnings",
    "ExamAttempt",
    "Invitation",
    "LedgerEntry",
    "Payout",
    "PayoutLine",
    "ProlificStudy",
    "ProlificSubmission",
    "Rater",
    "Sanction",
    "SignUpPage",
    "Team",
    "TeamMember",
    "TurnedAway",
]
