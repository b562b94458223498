"""The columns of a wide file that are no rater's and no system's: ids, row numbers, notes, means and sums.

Each test goes by what most of a column's cells hold, so that one stray cell does not change what the column is.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from statistics import fmean

from juryroom.core.messages import Message, Text
from juryroom.core.spelling import folded, normalized
from studies.formats.failures import MISSING
from studies.formats.name_patterns import is_named_like_a_remark, is_named_like_an_id
from studies.formats.note_columns import ROWS_COMPARED, find_note_columns, is_like_the_outputs
from studies.formats.row_shapes import shape_of
from studies.protocol.forms.base import STATE_SPELLINGS
from studies.protocol.scale_points import scale_point

ENOUGH_ROWS = 5
LONGEST_NOTE = 80
TAG_TITLE = re.compile(r"level|author|owner|batch|set|group|(.+_)?(status|priority|category|type|date|at|by)")
VARIANT_TITLE = re.compile(r"(.+_)?(with|without|no|self|plus)_")  # As in "with_feedback", which is a system.
# A code has a digit and no space: AR00041, a UUID, a date or an address.
CODE = re.compile(r"(?=.*\d)[\w./:#@?=&%+-]+|\d{4}-\d\d-\d\d[ T][\d:.+Z-]+", re.ASCII)
SHORT_FIGURE = re.compile(r"(?=.*\d)(\S+ ){0,2}\S+")

Cells = Mapping[str, Sequence[object]]


def filled_texts(column: Iterable[object]) -> list[str]:
    """Returns the cells that hold something, folded."""
    texts = (folded(str(cell)[:500]) for cell in column if cell is not None)
    return [text for text in texts if text not in MISSING]


def most(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) > len(flags)


def nearly_all(flags: Sequence[bool]) -> bool:
    return bool(flags) and len(flags) - sum(flags) <= _allowance(len(flags))


def _allowance(cells: int) -> int:
    """Returns how many stray cells a column may have: one, or one in ten, once there are enough to tell."""
    return max(1, cells // 10) if cells >= ENOUGH_ROWS - 1 else 0


def is_free_text(texts: Sequence[str]) -> bool:
    counts = Counter(texts)
    is_wordy = [(" " in text or len(text) > 15 or not text.isascii()) and not scale_point(text) for text in texts]
    return most(is_wordy) and most([counts[text] == 1 for text in texts])


def find_non_systems(cells: Cells, prompts: Sequence[object], *, is_whole_file: bool) -> set[str]:
    """Finds the ids, row numbers and notes among columns of outputs.

    A system may answer with a short number or code, so such a column stays unless it is named as an id, or runs
    like one and has nothing in common with the other columns.
    """
    texts = {title: filled_texts(column) for title, column in cells.items()}
    fullest = max(map(len, texts.values()), default=0)
    helpers = set()
    for title, entries in texts.items():
        is_sparse = fullest >= ENOUGH_ROWS - 1 and 3 * len(entries) <= fullest and (is_whole_file or bool(entries))
        is_a_partial_run = is_sparse and (
            (len(entries) >= 3 and most([len(text) > LONGEST_NOTE for text in entries]))
            or is_like_the_outputs(title, cells, [other for other in cells if 3 * len(texts[other]) > fullest])
        )
        is_an_id = is_named_like_an_id(title) and not most([" " in text for text in entries])
        is_a_tag = bool(TAG_TITLE.fullmatch(normalized(title))) and not is_free_text(entries)
        is_a_remark = is_named_like_a_remark(title) and not VARIANT_TITLE.match(normalized(title))
        if is_an_id or is_a_remark or is_a_tag or (is_sparse and not is_a_partial_run):
            helpers.add(title)
    candidates = {title for title in cells.keys() - helpers if _holds_ids(texts[title])}
    unlike_the_rest = set()
    for title in candidates:
        others = cells.keys() - helpers - {title}
        is_numbering = _counts_up(list(map(_as_number, texts[title])))
        # Where all the others answer with a few words and a number, a date or a code is an answer too.
        is_asked_for = all(most([bool(SHORT_FIGURE.fullmatch(text)) for text in texts[other]]) for other in others)
        if (is_numbering or not is_asked_for) and not _is_echoed(cells[title], [cells[other] for other in others]):
            unlike_the_rest.add(title)
    helpers |= unlike_the_rest
    helpers |= find_note_columns({title: cells[title] for title in cells if title not in helpers}, prompts)
    return helpers if len(helpers) < len(cells) else set()


def _holds_ids(texts: Sequence[str]) -> bool:
    """Whether the cells are codes of one form, or distinct numbers that run like ids."""
    if len(texts) < 3:
        return False
    are_distinct = len(texts) - len(set(texts)) <= _allowance(len(texts))
    numbers = list(map(_as_number, texts))
    if not most([number is not None for number in numbers]):
        are_codes = nearly_all([bool(CODE.fullmatch(text)) and (are_distinct or len(text) > 4) for text in texts])
        return are_codes and _have_one_form(texts)
    is_long = nearly_all([text.isdigit() and (len(text) > 4 or text.startswith("00")) for text in texts])
    are_long_codes = is_long and _have_one_form(texts, by_length=True)
    return are_distinct and (_counts_up(numbers) or _rises(numbers) or are_long_codes)


def _have_one_form(texts: Sequence[str], *, by_length: bool = False) -> bool:
    """Whether codes share their letters or, as hashes do, their length."""
    lengths = [str(len(text)) if len(text) > 4 or by_length else text for text in texts]
    for forms in [lengths] if by_length else [lengths, list(map(shape_of, texts))]:
        [(usual, _)] = Counter(forms).most_common(1)
        if nearly_all([form == usual for form in forms]):
            return True
    return False


def _is_echoed(column: Sequence[object], others: Sequence[Sequence[object]]) -> bool:
    """Whether in many rows another column gives the same answer, alone or in a sentence."""
    rows = [(str(cell).strip(), rest) for cell, *rest in zip(column, *others, strict=True) if cell not in ("", None)]
    echoes = 0
    for cell, rest in rows[:ROWS_COMPARED]:
        after = r"(?!\w)" if len(cell) > 3 else r"\W*\Z"  # A small number turns up inside any text.
        echo = re.compile(rf"(?<![\w.]){re.escape(cell[:200])}{after}")
        echoes += any(echo.search(str(theirs)[-1000:]) for theirs in rest)
    return 2 * echoes >= min(len(rows), ROWS_COMPARED)


def find_non_raters(cells: Cells) -> set[str]:
    """Finds the columns that number the rows, hold ids or notes, or hold the mean or the sum of the others."""
    texts = {title: filled_texts(column) for title, column in cells.items()}
    everyones = Counter(text for column in texts.values() for text in column)
    helpers = set()
    for title, entries in texts.items():
        numbers = list(map(_as_number, entries))
        counts_up = _counts_up(numbers)
        if counts_up and len(entries) > 2 * ENOUGH_ROWS:
            helpers.add(title)
        elif len(texts) > 2 and _is_a_shuffled_count(numbers):
            if not _is_in_range(len(entries) - 1, _range_of(everyones - Counter(entries)), 0):
                helpers.add(title)
        elif len(texts) > 2 and _is_the_extreme(title, cells):
            helpers.add(title)
        elif len(texts) > 2 and (counts_up or is_free_text(entries) or _holds_ids(entries)):
            others = everyones - Counter(entries)
            runs_off_the_scale = counts_up and not _is_in_range(numbers[-1], _range_of(others), 0)
            if runs_off_the_scale or _share_in_common(Counter(entries), others) <= 0.5:
                helpers.add(title)
    columns = {title: list(map(_as_number, column)) for title, column in cells.items() if title not in helpers}
    for title in reversed(list(columns)):
        rest = [column for other, column in columns.items() if other not in (title, *helpers)]
        if len(rest) > 1 and _is_mean_or_sum(columns[title], rest):
            helpers.add(title)
    return helpers


def doubt_about(answers: Counter[str], others: Counter[str]) -> Text | None:
    """Says why a column that was taken for a rater may be something else, given the other columns' answers."""
    answers, others = _without_non_answers(answers), _without_non_answers(others)
    if not answers or not others:
        return None
    is_measured = most([bool(re.fullmatch(r"-?\d+[.,]\d+", answer)) for answer in answers])
    others_are_whole = all(point.value.is_integer() for answer in others if (point := scale_point(answer)))
    # On a scale with decimals, two raters need never give the same number.
    may_all_differ = is_measured and not (others_are_whole and len(answers) >= ENOUGH_ROWS)
    if not may_all_differ and set(map(_meaning, answers)).isdisjoint(map(_meaning, others)):
        return Message("shares no answer with the others. Give --map rater=COLUMN for each rater")
    if _share_in_common(answers, others) <= 1 / 3:
        return Message("few of its answers are like the others’. Give --map rater=COLUMN for each rater")
    return None


def _meaning(answer: str) -> str | float:
    return point.value if (point := scale_point(answer)) else answer


def _without_non_answers(answers: Counter[str]) -> Counter[str]:
    blanks = (*MISSING, "-", "–", "?")
    return Counter(
        {text: n for text, n in answers.items() if text not in blanks and normalized(text) not in STATE_SPELLINGS}
    )


def _share_in_common(answers: Counter[str], others: Counter[str]) -> float:
    """Returns the share of the cells that the others could have given: the same word, or a number near theirs."""
    span = _range_of(others)
    shared = sum(
        count
        for text, count in answers.items()
        if text in others or ((point := scale_point(text)) and _is_in_range(point.value, span, 1))
    )
    return shared / answers.total() if answers else 1


def _range_of(answers: Counter[str]) -> tuple[float, float] | None:
    """Returns the span of the numeric answers, without the highest and the lowest cell, which may be strays."""
    values = sorted(
        point.value for text, n in answers.items() if (point := scale_point(text)) for _ in range(min(n, 2))
    )
    values = values[1:-1] if len(values) > 2 * ENOUGH_ROWS else values
    return (values[0], values[-1]) if values else None


def _is_in_range(number: float | None, span: tuple[float, float] | None, leeway: float) -> bool:
    if number is None or span is None:
        return False
    margin = leeway * max(span[1] - span[0], ENOUGH_ROWS)
    return span[0] - margin <= number <= span[1] + margin


def _as_number(cell: object) -> float | None:
    with suppress(ValueError):
        return float(str(cell).replace(",", "."))
    return None


def _counts_up(numbers: Sequence[float | None]) -> bool:
    """Whether the cells go up by one, but for a stray cell or a row that was taken out."""
    offsets = [number - place for place, number in enumerate(numbers) if number is not None]
    if len(offsets) < 3:
        return False
    [(usual, count)] = Counter(offsets).most_common(1)
    steps = [earlier == later for earlier, later in pairwise(offsets)]
    is_in_place = len(numbers) >= ENOUGH_ROWS and count >= len(numbers) - 1
    return usual.is_integer() and (is_in_place or nearly_all(steps)) and 2 * len(offsets) > len(numbers)


def _is_a_shuffled_count(numbers: Sequence[float | None]) -> bool:
    """Whether the cells are the row numbers of a table that was sorted afterwards."""
    count = len(numbers)
    is_whole_count = set(numbers) in (set(range(count)), set(range(1, count + 1)))
    return count > ENOUGH_ROWS and is_whole_count and not _counts_up(numbers)


def _is_the_extreme(title: str, cells: Cells) -> bool:
    """Whether a column called Max or Min holds the others' highest or lowest answer. Those are people's names too."""
    if not (extreme := {"max": max, "min": min}.get(normalized(title))):
        return False
    others = [column for other, column in cells.items() if normalized(other) not in ("max", "min")]
    matches = []
    for cell, *rest in zip(cells[title], *others, strict=True):
        answers = [number for number in map(_as_number, rest) if number is not None]
        if len(set(answers)) > 1:
            matches.append(_as_number(cell) == extreme(answers))
    return len(matches) >= 3 and all(matches)


def _rises(numbers: Sequence[float | None]) -> bool:
    """Whether whole numbers rise all the way, as the row numbers of a sample do. Answers hardly ever do."""
    whole = [number for number in numbers if number is not None and number.is_integer()]
    return len(whole) > 2 * ENOUGH_ROWS and nearly_all([earlier < later for earlier, later in pairwise(whole)])


def _is_mean_or_sum(column: Sequence[float | None], others: Sequence[Sequence[float | None]]) -> bool:
    """Whether a column is the others' mean or sum. Rows on which they all agree say nothing, and are passed over."""
    rows = ((cell, [n for n in rest if n is not None]) for cell, *rest in zip(column, *others, strict=True))
    split = list(islice(((cell, rest) for cell, rest in rows if cell is not None and len(set(rest)) > 1), 50))
    has_fractions = any(cell % 1 for cell, _ in split)
    is_mean = has_fractions and nearly_all([abs(cell - fmean(rest)) < 0.051 for cell, rest in split])
    is_sum = nearly_all([cell == sum(rest) > 1 for cell, rest in split])
    return len(split) >= ENOUGH_ROWS and (is_mean or is_sum)
