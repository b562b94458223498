from django.apps import AppConfig
from django.utils import translation

from juryroom.core import messages, wording


class TenancyConfig(AppConfig):
    name = "tenancy"

    def ready(self) -> None:
        wording.use_catalog(translation.gettext)
        messages.use_catalog(translation)
        # TRANSITION: until the settings name tenancy.api.renderers.JSONRenderer.
        from rest_framework.utils.encoders import JSONEncoder

        default = JSONEncoder.default
        JSONEncoder.default = lambda self, obj: obj.english if isinstance(obj, messages.Message) else default(self, obj)
