"""Advice on whether to evaluate with rules, a model judge or people."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from juryroom.core.messages import Text, paragraph

QUESTIONS = {
    "one_right_answer": (
        gettext_lazy("Is there one right answer?"),
        gettext_lazy("A number, a label or a text that code can check."),
    ),
    "comparable": (
        gettext_lazy("Can outputs be compared?"),
        gettext_lazy("Two or more systems answer the same prompts."),
    ),
    "calibrated": (
        gettext_lazy("Do you have an AI judge that agrees with people?"),
        gettext_lazy("You compared its answers with people’s, on these questions and on similar cases."),
    ),
    "high_risk": (
        gettext_lazy("Is the release high-risk?"),
        gettext_lazy("A wrong decision would harm people, or be hard to undo."),
    ),
}


@dataclass(frozen=True)
class Advice:
    use: str  # rules, judge or people.
    headline: str
    why: str
    steps: Sequence[Text]


def advice_for(*, one_right_answer: bool, comparable: bool, calibrated: bool, high_risk: bool) -> Advice:
    form = (
        _("Ask which of two outputs is better. People and judges are steadier at that than at giving scores.")
        if comparable
        else _("Ask for pass or fail, a checklist, or a scale with a text for each level.")
    )
    sample = _("In the protocol, set “Cases to judge” to a random sample.")
    if one_right_answer:
        steps = [_("Give each case a reference, and add an exact match or a pattern under Judges.")]
        check = paragraph([sample, _("Their pass or fail shows whether the rule marks right answers wrong.")])
        why = _("Code checks one right answer at no cost, and the same way every time.")
        if high_risk:
            return Advice("rules", _("Use rules, and have people check them"), why, [*steps, check])
        return Advice("rules", _("Use rules"), why, steps)
    if high_risk:
        steps = [form, _("Use an exam, hidden gold and at least five raters, and seal the results.")]
        if calibrated:
            steps.append(
                _("Run the judge beside them. The combined estimate narrows the interval without trusting it.")
            )
        why = _("Where much is at stake, no judge should have the last word.")
        return Advice("people", _("Use people"), why, steps)
    if calibrated:
        steps = [
            form,
            sample,
            _("Run the judge on all cases, and go by the combined estimate. Watch the inbox for drift."),
        ]
        why = _("A calibrated judge can do the bulk, while a small sample keeps it honest.")
        return Advice("judge", _("Use the judge, with spot checks"), why, steps)
    steps = [
        form,
        sample,
        _("Add a judge, and run it on that sample. If it comes out calibrated, it can do the rest."),
    ]
    why = _("Nothing yet shows that a judge would agree with them.")
    return Advice("people", _("Use people, and calibrate a judge"), why, steps)
