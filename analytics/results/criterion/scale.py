"""Works out the scale that labels are on, and which of them are no answer at all."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NoReturn

import numpy as np

from analytics.results.criterion.options import Options, Scale
from analytics.results.criterion.stray_values import stray_values
from analytics.results.table import RatingTable
from analytics.results.types.base import Caveat
from analytics.stats.arrays import Codes
from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message, listed
from juryroom.core.spelling import folded, normalized
from studies.formats.failures import MISSING
from studies.formats.table import MAX_PROBLEMS
from studies.protocol.forms.base import STATES
from studies.protocol.scale_points import odd_fraction, scale_point

BLANK = "blank"
# A label's code counts down from −1 through these.
NON_ANSWERS = (*STATES, BLANK)
NON_ANSWER_SPELLINGS = {
    **{state: state for state in STATES},
    **dict.fromkeys(("n/a", "not applicable"), "not_applicable"),
    **dict.fromkeys(("abstained", "skip", "skipped"), "abstain"),
    **dict.fromkeys(MISSING, BLANK),
}
BLANK_AMONG_NUMBERS = {"-", "–", "—", "?", ".", "none"}
WORSE_AND_BETTER = [
    *(("fail", "pass"), ("no", "yes"), ("n", "y"), ("false", "true"), ("incorrect", "correct"), ("bad", "good")),
    *(("nein", "ja"), ("non", "oui"), ("no", "sí"), ("não", "sim"), ("нет", "да"), ("否", "是"), ("falsch", "wahr")),
]

Key = str | float


def read_scale(table: RatingTable, options: Options) -> tuple[Scale, Codes, list[Caveat]]:
    """Returns the scale, and each row's label: a place on the scale, or a negative code for one of NON_ANSWERS."""
    known = options.known_scale
    if not known:
        return _infer_scale(table, options)
    place = {name: -1 - index for index, name in enumerate(STATES)}
    place |= {name: index for index, name in enumerate(known.labels)}
    return known, np.array([place.get(str(answer), -1) for answer in table.answers], np.int64)[table.answer], []


def _infer_scale(table: RatingTable, options: Options) -> tuple[Scale, Codes, list[Caveat]]:
    """Works out the scale from the labels and the options, and refuses a label that does not fit it."""
    texts = list(map(str, table.answers))
    uses = np.bincount(table.answer, minlength=len(texts))
    keys = {int(code): label_key(texts[code]) for code in np.flatnonzero(uses)}
    declared = _declared_levels(options)
    states = _non_answers(keys, declared)
    keys = {code: key for code, key in keys.items() if code not in states}
    commonest_first = [texts[code] for code in sorted(keys, key=lambda code: -uses[code])]
    if fraction := odd_fraction(commonest_first):
        _refuse(table, texts.index(fraction), "is a fraction on another scale than the other labels.")
    levels = declared or _used_levels(table, keys, uses, options.scale)
    place = {key: index for index, key in enumerate(levels)}
    for code, key in keys.items():
        if key not in place:
            _refuse(table, code, f"is not one of the levels {', '.join(options.levels)}.")
        if isinstance(key, float) and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", texts[code]):
            _refuse(
                table, code, "could have a decimal comma or a thousands separator. Write it with a point, or without."
            )
        if options.scale == "ratio" and isinstance(key, float) and key < 0:
            _refuse(table, code, "is below 0, where a ratio scale starts.")

    spellings = {keys[code]: texts[code] for code in sorted(keys, key=lambda code: uses[code])}
    names = [f"{key:.15g}" if isinstance(key, float) else spellings.get(key, key) for key in levels]
    scale = _build_scale(levels, [level.strip() for level in options.levels] or names, options)
    codes = np.zeros(len(texts), dtype=np.int64)
    codes[list(keys)] = [place[key] for key in keys.values()]
    codes[list(states)] = [-1 - NON_ANSWERS.index(state) for state in states.values()]
    label = codes[table.answer]
    caveats = [] if options.scale or scale.declared else list(_assumed_scale_caveats(table, scale))
    if scale.values is not None and not scale.declared:
        caveats += _stray_caveats(table, scale, label, options)
    if missing := Counter({texts[code] or "an empty cell": int(uses[code]) for code in states}):
        spelled = listed([f"{name} ({count:,})" for name, count in sorted(missing.items())])
        message = Message("These count as missing answers, and not as labels: {spelled}.", spelled=spelled)
        caveats.append(Caveat(code="missing_answers", message=message))
    return scale, label, caveats


def label_key(text: str) -> Key:
    """Returns a key that all spellings of one label share, such as 4 and 4.0, or Yes and yes."""
    point = scale_point(text)
    return point.value if point else folded(text)


def _declared_levels(options: Options) -> list[Key]:
    levels = [label_key(level) for level in options.levels]
    if levels and (len(set(levels)) < max(2, len(levels)) or "" in levels):
        raise Refusal("Give two or more different levels, lowest first, such as 1,2,3,4,5 or poor,fair,good.")
    numbers = [level for level in levels if isinstance(level, float)]
    if len(numbers) == len(levels) and numbers != sorted(numbers):
        raise Refusal("Give the levels in rising order.")
    return levels


def _non_answers(keys: dict[int, Key], declared: list[Key]) -> dict[int, str]:
    """Finds the answers that are no label, and returns which of NON_ANSWERS each means."""
    words = {code: key for code, key in keys.items() if isinstance(key, str) and key not in declared}
    states = {code: NON_ANSWER_SPELLINGS[word] for code, word in words.items() if word in NON_ANSWER_SPELLINGS}
    marks = {code for code, word in words.items() if word in BLANK_AMONG_NUMBERS}
    rest = [key for code, key in keys.items() if code not in states and code not in marks]
    # A dash is a label beside a plus, and "none" is one beside "minor" and "major".
    among_numbers = rest and all(isinstance(key, float) for key in rest)
    dashes = {code for code in marks if words[code] in "-–—" and rest and "+" not in rest}
    return states | dict.fromkeys(marks if among_numbers or declared else dashes, BLANK)


def _used_levels(table: RatingTable, keys: dict[int, Key], uses: Codes, level: str | None) -> list[Key]:
    """Returns the labels that were used, lowest first. Refuses a label that does not fit in with the others."""
    words = {code: key for code, key in keys.items() if isinstance(key, str)}
    numbers = sorted({key for key in keys.values() if isinstance(key, float)})
    named = sorted(set(words.values()))
    mostly_numbers = 2 * uses[list(words)].sum() <= uses[list(keys)].sum()
    sides_and_ties = {normalized(word) for word in named} <= {"tie", "both_bad"} and level is None
    if words and level != "nominal" and mostly_numbers and not sides_and_ties:
        rarest = min(words, key=lambda code: uses[code])
        _refuse(table, rarest, "is not a number, as most labels are. Mend it or, for categories, use --scale nominal.")
    if level != "nominal" and (stray := _stray_among_words(keys, uses)) is not None:
        _refuse(table, stray, "is unlike all the other labels. Mend it or, if it is a category, use --scale nominal.")
    for pair in WORSE_AND_BETTER:
        # Systems that pass every time still have a pass rate.
        is_one_end = len(named) == 1 and named[0] in pair and any(table.systems)
        if not numbers and (set(named) == set(pair) or is_one_end):
            return list(pair)
    if words and level not in (None, "nominal"):
        raise Refusal(f"The labels are words, so a scale that is {level} needs their order: --levels LOWEST,…,HIGHEST.")
    return [*numbers, *named]


def _stray_among_words(keys: dict[int, Key], uses: Codes) -> int | None:
    """Finds a rare number among words, or a rare third label that would turn a pass rate into mere categories."""
    counts: Counter[Key] = Counter()
    for code, key in keys.items():
        counts[key] += int(uses[code])
    rare = {key for key, count in counts.items() if count <= max(1, counts.total() // 100)}
    usual = counts.keys() - rare
    if not usual or counts.total() < 10 or any(isinstance(key, float) for key in usual):
        return None
    is_pass_or_fail = any(usual == set(pair) for pair in WORSE_AND_BETTER)
    return next(
        (code for code, key in keys.items() if key in rare and (is_pass_or_fail or isinstance(key, float))), None
    )


def _build_scale(levels: list[Key], names: list[str], options: Options) -> Scale:
    """Builds the scale on these levels. Unless its kind is given, numbers are an interval scale and words nominal."""
    numeric = bool(levels) and all(isinstance(level, float) for level in levels)
    two_ends = len(levels) == 2 and (numeric or tuple(levels) in WORSE_AND_BETTER)
    if levels and options.scale:
        level = options.scale
    elif levels and not two_ends and (numeric or options.levels):
        level = "interval" if numeric else "ordinal"
    else:
        level = "nominal"
    values = None
    if level != "nominal" or two_ends:
        # Words count from 1, or are 0 and 1 if there are two, so that the mean is a rate.
        first = 1 if len(levels) > 2 else 0
        values = np.array(levels if numeric else np.arange(len(levels)) + first, dtype=np.float64)
    return Scale(level, names, values, declared=bool(options.levels))


def _assumed_scale_caveats(table: RatingTable, scale: Scale) -> Iterator[Caveat]:
    size = len(scale.labels)
    if scale.values is None and (size > 2 or (size == 2 and any(table.systems))):
        message = Message(
            "The labels were taken as {size:,} categories with no order, so nothing is ranked. If they have an order, "
            "analyze them again with --levels.",
            size=size,
        )
        yield Caveat(code="scale_assumed", message=message)
    elif size > 2:
        message = Message(
            "The labels were taken as numbers with equal steps between them. If they are ranks or codes, analyze them "
            "again with --scale."
        )
        yield Caveat(code="scale_assumed", message=message)


def _stray_caveats(table: RatingTable, scale: Scale, label: Codes, options: Options) -> Iterator[Caveat]:
    """Refuses a label that is far off the scale, as one such value can make a winner. Points out a milder one."""
    assert scale.values is not None
    uses = np.bincount(label[label >= 0], minlength=len(scale.values))
    # Penalties that are written as negative numbers have a long tail too, and cannot be on a ratio scale.
    measured = options.scale == "ratio" or (options.scale == "interval" and scale.values.max() <= 0)
    for stray in stray_values(scale.values, uses, measured=measured, are_penalties=options.direction < 0):
        rows = np.flatnonzero(label == stray.place)
        if not stray.is_far_off:
            message = Message(
                "The label {label}, first on line {line}, stands apart from the others. Is it a typo, or a code for no "
                "answer?",
                label=scale.labels[stray.place],
                line=table.line[rows].min(),
            )
            yield Caveat(code="stray_label", message=message)
            continue
        cause = (
            f"The label “{scale.labels[stray.place]}” lies far off the scale of the others, which run from "
            f"{stray.others[0]:g} to {stray.others[1]:g}."
        )
        advice = (
            "If it is a code for no answer, write n/a or leave the cell empty. If it is a real value, give every "
            "level with --levels or, for counts and measurements, say --scale ratio."
        )
        raise Refusal(*(Problem(cause, line) for line in np.unique(table.line[rows])[:MAX_PROBLEMS].tolist()), advice)


def _refuse(table: RatingTable, answer: int, cause: str) -> NoReturn:
    """Refuses the file at the first line that has this answer."""
    line = int(table.line[table.answer == answer].min())
    raise Refusal(Problem(f"The label “{str(table.answers[answer])[:60]}” {cause}", line))
