"""The first screen of the results: the answer, its chart and its doubts, in few enough words to read at a glance."""

from dataclasses import dataclass, replace

from analytics.report.answer.chart import AnswerChart, answer_chart, settled_wins, whole_leaderboard
from analytics.report.answer.doubts import Doubt, count_the_rest, doubts_about, most_serious
from analytics.results.answer.build import Answer, answer_to
from analytics.results.answer.finding import Kind
from analytics.results.types.criterion import CriterionResults
from analytics.results.types.document import RatingResults, StudyResults
from analytics.results.types.served import Served
from juryroom.core.counts import counted
from juryroom.core.messages import Message, Text, in_english
from studies.protocol.forms.base import DEFAULT_QUESTIONS

MOST_WORDS = 120
# The sidebar, the tabs and the buttons, and this screen's own headings. A study's title comes on top of them.
FRAME_WORDS = 29
QUESTION_WORDS = 10
# The chart's rows and the doubts that are shown. The first layout that keeps within the words is used.
LAYOUTS = [(8, 3), (8, 2), (8, 1), (6, 1), (5, 1), (4, 1), (3, 1)]


@dataclass(frozen=True)
class FirstScreen:
    answer: Answer
    question: Text
    robustness: Text
    counts: Text
    raters: Text
    simulated: bool
    chart: AnswerChart | None = None
    doubts: tuple[Doubt, ...] = ()
    more_doubts: int = 0
    # One click away, if there are more than two systems.
    leaderboard: AnswerChart | None = None
    settled: tuple[tuple[str, list[str]], ...] = ()

    def count_words(self) -> int:
        finding, step, main = self.answer.finding, self.answer.step, self.answer.on_the_main_question
        texts = [self.question, finding.sentence, finding.sureness, finding.interval, self.robustness]
        texts += [step.action, step.reason, self.counts, self.raters, *(doubt.line for doubt in self.doubts)]
        texts += ["Main question:", main.sentence] if main else []
        texts += ["Disputed items" for doubt in self.doubts if doubt.disputed_on]
        texts += self.chart.labels() if self.chart else []
        texts += ["All 59 systems"] if self.chart and self.chart.systems else []
        return sum(len(in_english(text).split()) for text in texts)


def first_screen(results: RatingResults) -> FirstScreen:
    answer = answer_to(results, current=not isinstance(results, Served) or results.current)
    criterion, counts = results.compared.get(answer.key), results.criteria[answer.key].counts
    simulated = any(caveat.code == "simulated_raters" for caveat in results.caveats)
    raters = counted(counts.raters, "simulated rater" if simulated else "rater") if counts.raters or simulated else ""
    robustness = _robustness(criterion, answer) if criterion else ""
    screen = FirstScreen(
        answer, _question(results, answer), robustness, counted(counts.judgments, "judgment"), raters, simulated
    )

    on_a_guardrail = answer.finding.kind is Kind.GUARDRAIL_FAILED
    title, named = "", list[str]()
    if isinstance(results, StudyResults):
        title, named = results.study.title, results.primary.systems if results.primary else []
    doubts = doubts_about(results, answer)
    for rows, doubt_count in LAYOUTS:
        shown = most_serious(doubts, doubt_count)
        chart = criterion and answer_chart(criterion, rows, named, pair_only=on_a_guardrail)
        screen = replace(screen, chart=chart, doubts=tuple(shown), more_doubts=count_the_rest(results, shown))
        if screen.count_words() + FRAME_WORDS + len(title.split()) <= MOST_WORDS:
            break
    if criterion and not on_a_guardrail and (leaderboard := whole_leaderboard(criterion)):
        return replace(screen, leaderboard=leaderboard, settled=tuple(settled_wins(criterion)))
    return screen


def _question(results: RatingResults, answer: Answer) -> Text:
    """Returns the question that was answered, cut short, unless it goes without saying."""
    is_alone = len(results.criteria) == 1
    if not isinstance(results, StudyResults):
        return "" if is_alone else answer.key
    question = results.study.questions.get(answer.key) or answer.key
    if question in DEFAULT_QUESTIONS:
        return "" if is_alone else DEFAULT_QUESTIONS[question]
    words = question.split()
    return " ".join(words[:QUESTION_WORDS]) + ("…" if len(words) > QUESTION_WORDS else "")


def _robustness(criterion: CriterionResults, answer: Answer) -> Text:
    """Says how much must be removed to undo a verdict that is decided."""
    found = criterion.robustness
    if not (found and found.decided and answer.finding.kind in (Kind.WINNER, Kind.GUARDRAIL_FAILED)):
        return ""
    if found.raters and not (found.is_fragile and found.raters > 1):
        return Message("Removing {count:,} of {all:,} raters could change it.", count=found.raters, all=found.of_raters)
    if found.cases:
        return Message("Removing {count:,} of {all:,} cases could change it.", count=found.cases, all=found.of_cases)
    return ""
