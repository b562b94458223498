"""A question's wording, cut short for the first screen."""

from analytics.results.types.document import RatingResults, StudyResults
from juryroom.core.messages import Text
from studies.protocol.forms.base import DEFAULT_QUESTIONS

QUESTION_WORDS, OTHER_QUESTION_WORDS = 10, 6


def short_question(results: RatingResults, key: str, most_words: int = QUESTION_WORDS) -> Text:
    """A file's questions have no wording, and go by their keys."""
    question = (results.study.questions.get(key) if isinstance(results, StudyResults) else "") or key
    if question in DEFAULT_QUESTIONS:
        return DEFAULT_QUESTIONS[question]
    words = question.split()
    return " ".join(words[:most_words]) + ("…" if len(words) > most_words else "")
