from django.apps import AppConfig
from django.utils import translation

from juryroom.core import messages, wording


class TenancyConfig(AppConfig):
    name = "tenancy"

    def ready(self) -> None:
        wording.use_catalog(translation.gettext)
        messages.use_catalog(translation)
