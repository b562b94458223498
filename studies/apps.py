from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "studies"

    def ready(self) -> None:
        from studies.enrollment.former_members import revoke_own_links
        from tenancy.organizations import members

        members.removed.connect(revoke_own_links)
        members.made_a_viewer.connect(revoke_own_links)
