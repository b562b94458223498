"""The link that saves a chart. The file is in the link itself, so it needs neither a server nor a script."""

import html

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from django.utils.translation import gettext as _

from analytics.report import svg
from analytics.report.charts import Bar, IntervalChart, Matrix, PowerChart
from juryroom.core.messages import Text
from tenancy.templatetags.components import icon

register = template.Library()


@register.simple_tag
def save_chart(
    chart: IntervalChart | Matrix | PowerChart | list[Bar] | Bar, title: Text, style: str = ".2f"
) -> SafeString:
    if isinstance(chart, IntervalChart):
        drawing = svg.intervals_svg(chart, title, style or ".2f")
    elif isinstance(chart, Matrix):
        drawing = svg.matrix_svg(chart, title)
    elif isinstance(chart, PowerChart):
        drawing = svg.power_svg(chart, title)
    else:
        drawing = svg.bars_svg([chart] if isinstance(chart, Bar) else chart, title)
    # Only what an address cannot hold is encoded. That keeps it small, and lets a shared report mask e-mail addresses.
    address = html.escape(drawing.replace("%", "%25").replace("#", "%23"), quote=False).replace('"', "&quot;")
    return format_html(
        '<a class="button quiet small save-chart" download="{name}.svg" title="{label}" aria-label="{label}" '
        'href="data:image/svg+xml;charset=utf-8,{address}">{icon}</a>',
        name=slugify(str(title), allow_unicode=True)[:60] or "chart",
        address=mark_safe(address),
        label=_("Save this chart as SVG"),
        icon=icon("download"),
    )
