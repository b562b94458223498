from django.apps import AppConfig


class AnalyticsConfig(AppConfig):
    name = "analytics"

    def ready(self) -> None:
        from analytics.report.shared_links import revoke_links_made_by
        from tenancy.organizations import members

        members.removed.connect(revoke_links_made_by)
