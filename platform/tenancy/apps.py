from django.apps import AppConfig
from django.utils import translation

from juryroom.core import messages


class TenancyConfig(AppConfig):
    name = "tenancy"

    def ready(self) -> None:
        messages.use_catalog(translation)
