from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils import translation

from juryroom.core import messages
from juryroom.core.database import ordering


class TenancyConfig(AppConfig):
    name = "tenancy"

    def ready(self) -> None:
        messages.use_catalog(translation)
        connection_created.connect(ordering.add_to_sqlite)
