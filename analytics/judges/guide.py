"""Rules, a judge or people? No Django."""

from dataclasses import dataclass

from juryroom.core.wording import paragraph, say

QUESTIONS = {
    "one_right_answer": (say("Is there one right answer?"), say("A number, a label or a text that code can check.")),
    "comparable": (say("Can outputs be compared?"), say("Two or more systems answer the same prompts.")),
    "calibrated": (say("Is a judge calibrated?"), say("Against people, on this rubric and on cases like these.")),
    "high_risk": (say("Is the release high-risk?"), say("A wrong decision would harm people, or be hard to undo.")),
}


@dataclass(frozen=True)
class Advice:
    use: str  # rules, judge or people.
    headline: str
    why: str
    steps: list[str]


def advice_for(*, one_right_answer: bool, comparable: bool, calibrated: bool, high_risk: bool) -> Advice:
    form = (
        say("Ask which of two outputs is better. People and judges are steadier at that than at giving scores.")
        if comparable
        else say("Ask for pass or fail, a checklist, or a scale with a text for each level.")
    )
    sample = say("Set “Cases to sample” in the protocol, so that people judge a random sample.")
    if one_right_answer:
        steps = [say("Give each case a reference, and add an exact match or a pattern under Judges.")]
        check = paragraph([sample, say("Their pass or fail shows whether the rule marks right answers wrong.")])
        why = say("Code checks one right answer at no cost, and the same way every time.")
        if high_risk:
            return Advice("rules", say("Use rules, and have people check them"), why, [*steps, check])
        return Advice("rules", say("Use rules"), why, steps)
    if high_risk:
        beside = say("Run the judge beside them. The combined estimate narrows the interval without trusting it.")
        steps = [
            form,
            say("Use an exam, hidden gold and at least five raters, and seal the results."),
            *[beside] * calibrated,
        ]
        return Advice(
            "people", say("Use people"), say("Where much is at stake, no judge should have the last word."), steps
        )
    if calibrated:
        steps = [
            form,
            sample,
            say("Run the judge on all cases, and go by the combined estimate. Watch the inbox for drift."),
        ]
        why = say("A calibrated judge can do the bulk, while a small sample keeps it honest.")
        return Advice("judge", say("Use the judge, with spot checks"), why, steps)
    steps = [
        form,
        sample,
        say("Add a judge, and run it on that sample. If it comes out calibrated, it can do the rest."),
    ]
    return Advice(
        "people",
        say("Use people, and calibrate a judge"),
        say("Nothing yet shows that a judge would agree with them."),
        steps,
    )
