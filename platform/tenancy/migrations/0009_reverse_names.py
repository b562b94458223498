from django.db import migrations

from tenancy.migrations._related_names import SetRelatedNames


class Migration(migrations.Migration):
    dependencies = [("tenancy", "0008_receipts")]

    operations = [
        SetRelatedNames(
            fields={
                "apitoken.credential": "api_token",
                "apitoken.member": "api_tokens",
                "delivery.webhook": "deliveries",
                "jobchunk.job": "chunks",
                "member.user": "memberships",
                "memberinvitation.invited_by": "sent_invitations",
                "signinlink.user": "sign_in_links",
            }
        )
    ]
