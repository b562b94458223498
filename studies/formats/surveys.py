"""Exports of Qualtrics, Google Forms and Microsoft Forms: a row for each rater, and a column for each item."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

from juryroom.core.messages import Message
from juryroom.core.spelling import folded, normalized
from studies.formats.columns import Batch, Parts, compact
from studies.formats.helper_columns import filled_texts, is_free_text, most
from studies.formats.row_shapes import shape_of
from studies.formats.tools.base import Reading
from studies.protocol.scale_points import scale_point

# Google Forms' first column, in its owner's language.
TIMESTAMPS = {
    *("timestamp", "zeitstempel", "horodateur", "marcatemporal", "carimbodedatahora", "informazionicronologiche"),
    *("tijdstempel", "sygnaturaczasowa", "отметкавремени", "时间戳记", "時間戳記", "タイムスタンプ", "타임스탬프"),
}
# What can tell one respondent from another, best first.
RESPONDENT_IDS = ("responseid", "respondentid", "emailaddress", "username", "email", "name", "yourname", "id")
ABOUT_THE_RESPONSE = {
    *TIMESTAMPS,
    *RESPONDENT_IDS,
    *("startdate", "enddate", "status", "responsetype", "ipaddress", "progress", "durationinseconds", "finished"),
    *("recordeddate", "recipientlastname", "recipientfirstname", "recipientemail", "externalreference", "responseset"),
    *("externaldatareference", "locationlatitude", "locationlongitude", "distributionchannel", "userlanguage"),
    *("starttime", "completiontime", "lastmodifiedtime", "collectorid", "score", "totalscore", "totalpoints"),
    *("age", "gender", "sex", "country", "education", "experience", "condition", "block", "list", "version"),
}
# Text boxes, display orders, timers, fraud checks and quiz marks, and then questions about the respondent.
NO_ITEM = re.compile(
    r".+_(text|do(_.+)?|first_click|last_click|page_submit|click_count)|q_[a-z]{3,}.*|sc\d+"
    r"|.*(?<![a-z])(consent|attention_check|how_old|years_of_experience|native_(speaker|language)|agree_to_(take_part|"
    r"participate)|your_(age|gender|name|first_language|experience|level)|how_familiar)(?![a-z]).*"
    r"|.*(?<![a-z])(paying_attention|attention_(test|question)|(this|the|our)_(survey|questionnaire)$|"
    r"(you_are|you_re)_(reading|not_a_(ro)?bot)|to_(show|prove|confirm)_(that_)?you|your_(\w+_)?(proficiency|expertise))"
    r"(?![a-z]).*"
)
# Qualtrics' Status, as words and as codes.
NOT_RESPONSES = {
    *("survey preview", "survey test", "spam", "imported spam", "offline survey preview"),
    *("1", "2", "8", "9", "12", "17"),
}
SEEN_BUT_UNANSWERED = "-99"
# How forms join a question and a row of its grid.
JOINTS = (r"(?s)(.*)\s\[(.+)\]", r"(?s)(.*)\s[-–]\s(.+)", r"(?s)(.*):\s(.+)", r"(\S+)_(\S+)_(\S+)", r"(\S+)_(\S+)")


def is_qualtrics(titles: Sequence[str]) -> bool:
    names = set(map(compact, titles))
    return "responseid" in names and not names.isdisjoint(("startdate", "recordeddate"))


def is_microsoft_form(titles: Sequence[str]) -> bool:
    return {"starttime", "completiontime"} <= set(map(compact, titles[:4]))


def is_survey(titles: Sequence[str]) -> bool:
    is_google_form = len(titles) > 1 and compact(titles[0]) in TIMESTAMPS
    return is_google_form or is_microsoft_form(titles) or is_qualtrics(titles)


def is_about_the_response(title: str, question: str) -> bool:
    """Whether a column describes the response or the respondent, and is no item."""
    is_quiz_mark = title.endswith(("[Score]", "[Feedback]"))
    if is_quiz_mark or compact(title) in ABOUT_THE_RESPONSE or compact(question) in ABOUT_THE_RESPONSE:
        return True
    return any(NO_ITEM.fullmatch(normalized(text[:500])) for text in (title, question))


def respondent_column(batch: Batch) -> str:
    """Returns the column that tells raters apart or, in an anonymous form, its first."""
    by_name = {compact(title): title for title in batch.header.titles}
    for title in (by_name[name] for name in RESPONDENT_IDS if name in by_name):
        names = filled_texts(batch.cells[title])
        if len(names) == len(batch.lines) and 2 * len(set(names)) > len(names):
            return title
    return batch.header.titles[0]


def clean_responses(batch: Batch, rater_column: str | None, reading: Reading) -> Batch:
    """Leaves out Qualtrics' previews and spam, and tells apart anonymous raters who answered in the same second."""
    cells, lines = dict(batch.cells), batch.lines
    if not is_qualtrics(batch.header.titles):
        if rater_column == batch.header.titles[0] and "rater" not in batch.header.fields:
            times = zip(lines, cells[rater_column], strict=True)
            cells[rater_column] = [
                f"row {line}, {time}" if re.search(r"\d", str(time)) else time for line, time in times
            ]
        return replace(batch, cells=cells)
    statuses = next((column for title, column in cells.items() if compact(title) in ("status", "responsetype")), None)
    is_real = [folded(str(status)) not in NOT_RESPONSES for status in statuses or [""] * len(lines)]
    reading.left_out[Message("previews, tests and spam")] += is_real.count(False)
    for title, column in cells.items():
        cells[title] = ["" if str(cell) == SEEN_BUT_UNANSWERED else cell for cell in compress(column, is_real)]
    return Batch(batch.header, list(compress(lines, is_real)), cells)


def group_by_kind_of_answer(cells: Mapping[str, Sequence[object]], texts: Mapping[str, str]) -> list[list[str]]:
    """Groups the columns that take the same answers, largest group first. Text boxes are in none.

    One stray cell must not join or part two columns, so each goes by the answers that most of its cells hold.
    """
    answers = {title: filled_texts(column) for title, column in cells.items()}
    spread = Counter(answer for column in answers.values() for answer in set(column))
    sizes = {answer: abs(point.value) for answer in spread if (point := scale_point(answer))}
    large = {title for title, column in answers.items() if most([sizes.get(answer, 0) > 10 for answer in column])}
    are_sliders = 2 * len(large) > len(answers)  # Otherwise large numbers are ages and the like.
    groups: list[tuple[set[str], list[str]]] = []
    for title, column in answers.items():
        if not column or (is_free_text(column) and not most([spread[answer] > 1 for answer in column])):
            continue
        if most([answer in sizes for answer in column]):
            marks = {"numbers" if are_sliders or title not in large else f"column {title}"}
        else:
            counts = Counter(column)
            marks = {f"answer {answer}" for answer, count in counts.items() if count > 1 or len(column) < 6}
            marks.add(f"question {shape_of(texts.get(title, title))}")
        joined = [group for group in groups if not group[0].isdisjoint(marks)]
        groups = [group for group in groups if group[0].isdisjoint(marks)]
        members = [member for _, titles in joined for member in titles]
        groups.append((marks.union(*(group_marks for group_marks, _ in joined)), [*members, title]))
    order = {title: place for place, title in enumerate(cells)}
    return sorted((sorted(titles, key=order.__getitem__) for _, titles in groups), key=len, reverse=True)


def split_questions(texts: Mapping[str, str], named: Sequence[str]) -> Parts:
    """Splits each question into what varies across the survey, as in "Summary 3 [Orion]".

    `named` are systems or criteria to look for in the questions. A question that is asked again is another case.
    """
    pieces = _split_at_a_joint(texts)
    split_names = {normalized(piece) for parts in pieces.values() for piece in parts}
    if named and split_names.isdisjoint(map(normalized, named)):
        pieces = _split_at_names(texts, named) or pieces
    seen, numbered = Counter[tuple[str, ...]](), {}
    for title, parts in pieces.items():
        seen[parts] += 1
        numbered[title] = (f"item {seen[parts]}", *parts)
    return Parts([""] * len(next(iter(numbered.values()))), numbered)


def _split_at_a_joint(texts: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    for joint in JOINTS:
        matches = {title: re.fullmatch(joint, text[:2000]) for title, text in texts.items()}
        if all(matches.values()):
            return {title: match.groups() for title, match in matches.items() if match}
    return {title: (text,) for title, text in texts.items()}


def _split_at_names(texts: Mapping[str, str], names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Keeps the questions that hold exactly one of the names."""
    spelled = {name.casefold(): name for name in names}
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![A-Za-z0-9])(?:{either})(?![A-Za-z0-9])", re.IGNORECASE)
    pieces: dict[str, tuple[str, ...]] = {}
    for title, text in texts.items():
        if len(held := {name.casefold() for name in pattern.findall(text)} & spelled.keys()) == 1:
            pieces[title] = (pattern.sub("…", text), spelled[held.pop()])
    return pieces
