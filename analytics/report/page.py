"""The report: one HTML file that needs nothing else. Its template engine needs no Django settings."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from django.template import Context, Engine

from analytics.report.parts import parts_of

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
STYLES = (("tenancy", "juryroom.css"), ("analytics", "results.css"))

_engine = Engine(
    dirs=[str(files("analytics") / "templates")], libraries={"estimates": "analytics.templatetags.estimates"}
)


def report_page(title: str, document: dict[str, Any], *, facts: Sequence[str]) -> str:
    """`facts` say where the ratings came from."""
    styles = "".join((files(package) / "static" / "juryroom" / name).read_text("utf-8") for package, name in STYLES)
    context = parts_of(document) | {"title": title, "facts": facts, "styles": styles, "policy": POLICY}
    page = _engine.get_template("analytics/report.html")
    return page.render(Context(context | {"unfolded": True}, use_l10n=False, use_tz=False))
