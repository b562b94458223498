from django.apps import AppConfig
from django.utils.translation import gettext

from juryroom.core import wording


class TenancyConfig(AppConfig):
    name = "tenancy"

    def ready(self) -> None:
        wording.use_catalog(gettext)
