from tenancy.models.background import Delivery, Job, JobChunk, Webhook
from tenancy.models.credentials import ApiToken, KeyMark, SignInLink
from tenancy.models.organizations import ROLE_NOUNS, Member, MemberInvitation, Organization, Role, User
from tenancy.models.records import AuditEntry, Erasure, Receipt

__all__ = [
    "ROLE_NOUNS",
    "ApiToken",
    "AuditEntry",
    "Delivery",
    "Erasure",
    "Job",
    "JobChunk",
    "KeyMark",
    "Member",
    "MemberInvitation",
    "Organization",
    "Receipt",
    "Role",
    "SignInLink",
    "User",
    "Webhook",
]
