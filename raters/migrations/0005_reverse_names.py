from django.db import migrations

from tenancy.migrations._related_names import SetRelatedNames


class Migration(migrations.Migration):
    dependencies = [("raters", "0004_exponents_and_payees")]

    operations = [
        SetRelatedNames(
            fields={
                "consent.rater": "consents",
                "credential.rater": "credentials",
                "examattempt.rater": "exam_attempts",
                "examattempt.revocation": "revoked_attempts",
                "invitation.rater": "invitations",
                "ledgerentry.rater": "ledger_entries",
                "payoutline.payout": "lines",
                "payoutline.rater": "payout_lines",
                "prolificsubmission.invitation": "prolific_submissions",
                "prolificsubmission.reward": "prolific_submissions",
                "prolificsubmission.study": "submissions",
                "sanction.rater": "sanctions",
            }
        )
    ]
