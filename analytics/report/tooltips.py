"""What an interval's tooltip says of its method.

Results store each method as English text, since a large study has thousands of them. For a reader of another
language, the tooltip is put together from the phrases that the method holds.
"""

import re

from django.utils.translation import get_language, gettext_noop
from django.utils.translation import gettext as _

from analytics.results.types.base import Estimate
from juryroom.core.messages import Text, in_english, with_commas

LEVEL = re.compile(r"; ([\d.]+%)")
PHRASES = (
    gettext_noop("sequential"),
    gettext_noop("for raters like them, clustered by case and by rater"),
    gettext_noop("for these raters, clustered by case"),
    gettext_noop("jackknife over cases"),
    gettext_noop("jackknife over raters"),
    gettext_noop("score interval over cases"),
    gettext_noop("Bayesian bootstrap over cases"),
    gettext_noop("cluster resamples"),
    gettext_noop("Wilson score interval"),
    gettext_noop("Newcombe's interval for a difference of proportions"),
    gettext_noop("valid however often a running study is read"),
    gettext_noop("allowing for missing answers"),
)


def method_of(estimate: Estimate) -> Text:
    method = in_english(estimate.method)
    if (get_language() or "en").startswith("en"):
        return method
    level = LEVEL.search(method)
    interval = _("{level} confidence interval").format(level=level[1]) if level else _("Confidence interval")
    return with_commas([interval, *(_(phrase) for phrase in PHRASES if phrase in method)])
