"""What an interval's tooltip says of its method.

Results store each method as English text, since a large study has thousands of them. For a reader of another
language, the tooltip is put together from the phrases that the method holds.
"""

import re

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from analytics.results.types.base import Estimate
from juryroom.core.messages import Message, Text, in_english, with_commas

LEVEL = re.compile(r"; ([\d.]+%)")
PHRASES = (
    Message("sequential"),
    Message("for raters like them, clustered by case and by rater"),
    Message("for these raters, clustered by case"),
    Message("jackknife over cases"),
    Message("jackknife over raters"),
    Message("score interval over cases"),
    Message("Bayesian bootstrap over cases"),
    Message("cluster resamples"),
    Message("Wilson score interval"),
    Message("Newcombe's interval for a difference of proportions"),
    Message("valid however often a running study is read"),
    Message("allowing for missing answers"),
)


def method_of(estimate: Estimate) -> Text:
    method = in_english(estimate.method)
    if (get_language() or "en").startswith("en"):
        return method
    level = LEVEL.search(method)
    interval = _("{level} confidence interval").format(level=level[1]) if level else _("Confidence interval")
    return with_commas([interval, *(phrase for phrase in PHRASES if phrase.english in method)])
