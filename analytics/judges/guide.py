"""Rules, a judge or people? No Django."""

from dataclasses import dataclass

QUESTIONS = {
    "one_right_answer": ("Is there one right answer?", "A number, a label or a text that code can check."),
    "comparable": ("Can outputs be compared?", "Two or more systems answer the same prompts."),
    "calibrated": ("Is a judge calibrated?", "Against people, on this rubric and on cases like these."),
    "high_risk": ("Is the release high-risk?", "A wrong decision would harm people, or be hard to undo."),
}


@dataclass(frozen=True)
class Advice:
    use: str  # rules, judge or people.
    headline: str
    why: str
    steps: list[str]


def advice_for(*, one_right_answer: bool, comparable: bool, calibrated: bool, high_risk: bool) -> Advice:
    form = (
        "Ask which of two outputs is better. People and judges are steadier at that than at giving scores."
        if comparable
        else "Ask for pass or fail, a checklist, or a scale with a text for each level."
    )
    sample = "Set “Cases to sample” in the protocol, so that people judge a random sample."
    if one_right_answer:
        steps = ["Give each case a reference, and add an exact match or a pattern under Judges."]
        check = f"{sample} Their pass or fail shows whether the rule marks right answers wrong."
        why = "Code checks one right answer at no cost, and the same way every time."
        return Advice(
            "rules", "Use rules" + ", and have people check them" * high_risk, why, steps + [check] * high_risk
        )
    if high_risk:
        beside = "Run the judge beside them. The combined estimate narrows the interval without trusting it."
        steps = [
            form,
            "Use an exam, hidden gold and at least five raters, and seal the results.",
            *[beside] * calibrated,
        ]
        return Advice("people", "Use people", "Where much is at stake, no judge should have the last word.", steps)
    if calibrated:
        steps = [
            form,
            sample,
            "Run the judge on all cases, and go by the combined estimate. Watch the inbox for drift.",
        ]
        why = "A calibrated judge can do the bulk, while a small sample keeps it honest."
        return Advice("judge", "Use the judge, with spot checks", why, steps)
    steps = [form, sample, "Add a judge, and run it on that sample. If it comes out calibrated, it can do the rest."]
    return Advice(
        "people", "Use people, and calibrate a judge", "Nothing yet shows that a judge would agree with them.", steps
    )
