"""Reading from the audit log whether what a request did has been undone since."""

from django.db.models import Q
from django_scopes import scopes_disabled

from tenancy.models import AuditEntry, Receipt

# Each of these pairs undo one another.
OPPOSITES = [
    ("study.pause", "study.resume"),
    ("study.archive", "study.unarchive"),
    ("sign_up.open", "sign_up.close"),
    ("rater.credential.verify", "rater.credential.withdraw"),
    ("study.add_mask", "study.remove_mask"),
    ("study.undo_mask", "study.redo_mask"),
    ("case.tag", "case.untag"),
    ("judge.add", "judge.remove"),
    ("judge.run", "judge.stop"),
    *((f"study.upload_{kind}", f"study.clear_{kind}") for kind in ("outputs", "gold", "ratings")),
]
# Each of these replaces what the one before it saved.
EDITS = [
    "study.edit",
    "study.amend",
    "study.adjudicate",
    "judge.change",
    "rater.edit",
    "raters.edit",
    "study.staff",
    "team.rename",
    "question.answer",
    "pool.retention",
    "member.change_role",
    "prolific.connect",
    "report.note",
]
UNDONE_BY: dict[str, list[str]] = {
    **{first: [second] for first, second in OPPOSITES},
    **{second: [first] for first, second in OPPOSITES},
    **{edit: [edit] for edit in EDITS},
    "announcement.send": ["announcement.withdraw"],
    "study.create": ["study.delete"],
    "case.comment": ["case.uncomment"],
    "link.revoke": ["link.reissue"],
    "link.reissue": ["link.reissue", "link.revoke"],
    "member.invite": ["member.invite", "member.uninvite"],
    "token.create": ["token.revoke"],
    "webhook.add": ["webhook.remove"],
    "report.share": ["report.revoke"],
    "payout.create": ["payout.cancelled"],
    "rater.pause": ["rater.lift"],
    "rater.exclusion": ["rater.lift"],
    "rater.answers": ["rater.lift"],
    "rater.revocation": ["rater.lift"],
    "langfuse.connect": ["langfuse.connect", "langfuse.disconnect"],
    "langfuse.disconnect": ["langfuse.connect"],
}
# The details of an entry that say which part of its subject it is about.
PARTS = ("study", "link", "sanction", "judge", "unit", "output", "passage", "case", "token")


def was_undone(receipt: Receipt, *, slug: str, actor: str) -> bool:
    """Returns whether anyone has since undone an action that the request's sender logged while it ran."""
    with scopes_disabled():
        log = AuditEntry.objects.filter(organization__slug=slug)
        own_entries = log.filter(
            actor=actor, action__in=UNDONE_BY, created_at__range=(receipt.created_at, receipt.finished_at)
        )
        undoings = Q()
        for entry in own_entries:
            part = {f"details__{name}": entry.details[name] for name in PARTS if entry.details.get(name)}
            undoings |= Q(pk__gt=entry.pk, action__in=UNDONE_BY[entry.action], subject=entry.subject, **part)
        return bool(undoings) and log.filter(undoings, created_at__gt=receipt.finished_at).exists()
