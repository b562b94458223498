"""The report: one HTML file that needs nothing else. It needs no database, and none of the server's settings."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from importlib.resources import files

from django.apps import apps
from django.conf import settings
from django.template import Context, Engine
from django.utils import translation

from analytics.report.parts import results_context
from analytics.results.types.document import RatingResults
from analytics.results.types.served import ServedResults
from juryroom.core import messages
from juryroom.core.messages import Text

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
STYLES = (
    ("tenancy", "tokens.css"),
    ("tenancy", "elements.css"),
    ("tenancy", "components.css"),
    ("tenancy", "outputs.css"),
    ("analytics", "results.css"),
    ("analytics", "answer.css"),
    ("analytics", "evidence.css"),
    ("analytics", "board.css"),
    ("analytics", "trend.css"),
)

_engine = Engine(
    dirs=[str(files(package) / "templates") for package in ("analytics", "studies", "tenancy")],
    libraries={
        "charts": "analytics.templatetags.charts",
        "components": "tenancy.templatetags.components",
        "estimates": "analytics.templatetags.estimates",
        "i18n": "django.templatetags.i18n",
    },
)


def report_page(
    title: str,
    results: RatingResults | ServedResults | None,
    *,
    facts: Sequence[Text],
    evidence: object = None,
    shared: bool = False,
) -> str:
    """Renders the report in the active language. `facts` say where the ratings came from.

    Only a study on a server has `evidence`, which `analytics.report.evidence` makes.
    """
    _configure_translations()
    styles = "".join((files(package) / "static" / "juryroom" / name).read_text("utf-8") for package, name in STYLES)
    context = {"title": title, "facts": facts, "styles": styles, "policy": POLICY, "unfolded": True, "shared": shared}
    if results:
        context |= results_context(results) | {"evidence": evidence}
    return _engine.get_template("analytics/report.html").render(Context(context, use_l10n=False, use_tz=False))


def in_language(language: str) -> AbstractContextManager[None]:
    _configure_translations()
    return translation.override(language)


def _configure_translations() -> None:
    """Outside the server, tells Django where the translations are, and nothing else."""
    if not settings.configured:
        settings.configure(LANGUAGE_CODE="en", LOCALE_PATHS=[str(files("tenancy") / "locale")])
        apps.populate([])
        messages.use_catalog(translation)
