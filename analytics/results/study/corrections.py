"""Checking a correction: if it changed nothing that raters are asked, their answers should go on as before."""

from collections.abc import Iterator, Sequence

import numpy as np

from analytics.results.criterion.options import Cases
from analytics.results.study.answers import Source
from analytics.results.table import RatingTable
from analytics.results.types.base import Caveat
from analytics.stats.arrays import Codes, Floats, Mask, renumber
from analytics.stats.before_after import p_of_no_change
from juryroom.core.messages import Message
from studies.formats.dossier import Dossier
from studies.protocol.forms.base import STATES, WHOLE, Criterion
from studies.protocol.wordings import wording_of

# For each criterion, shared among its corrections and their tests. It is strict, as results are read many times.
ALPHA = 0.01

Test = tuple[Mask, Floats]  # Which rows it takes, and a score for every row.


def correction_caveats(source: Source, criterion: Criterion, cases: Cases) -> Iterator[Caveat]:
    splits = list(_splits(source.dossier, criterion.key))
    for number, before, after in splits:
        tables = [source.gather(criterion, side).tables.raw.for_criterion(WHOLE) for side in (before, after)]
        p = _p_value(tables, cases)
        if p is not None and p * len(splits) < ALPHA:
            message = Message(
                "Answers before and after the correction in amendment {number} differ by more than the cases and "
                "raters explain. They are pooled, but it may have changed what raters were asked.",
                number=number,
            )
            yield Caveat(code="correction_differs", message=message)


def _splits(dossier: Dossier, key: str) -> Iterator[tuple[int, set[str], set[str]]]:
    """Yields each correction's number among the amendments, and the pooled revisions from before and after it."""
    versions = dossier.rubric_versions
    wordings = [wording_of(version.rubric, key) for version in versions]
    for number, version in enumerate(versions):
        if version.is_correction and wordings[number] != wordings[number - 1]:
            pooled = next(group for group in dossier.wordings(key) if version.rubric_hash in group)
            # Words that are put back are compared with the ones that they replace.
            earlier = set(wordings[:number]) - {wordings[number]}
            before = {other.rubric_hash for other, words in zip(versions, wordings, strict=True) if words in earlier}
            yield number, pooled & before, pooled - before


def _p_value(tables: Sequence[RatingTable], cases: Cases) -> float | None:
    """Returns the least p-value of all tests, times their number."""
    if not all(len(table.case) for table in tables):
        return None
    after = np.repeat([False, True], [len(table.case) for table in tables])
    case = _joined([([cases.cluster_of(name) for name in table.cases], table.case) for table in tables])[1]
    rater = _joined([(table.raters, table.rater) for table in tables])[1]
    answers, answer = _joined([(list(map(str, table.answers)), table.answer) for table in tables])
    sides = [(table.systems, table.left) for table in tables] + [(table.systems, table.right) for table in tables]
    left, right = np.split(_joined(sides)[1], 2)
    answered = np.array([name not in STATES for name in answers])[answer]
    if tables[0].are_votes:
        tests = _vote_tests(np.array(answers)[answer], left, right, answered)
    else:
        tests = _label_tests(answers, answer, left, answered)
    found = [p_of_no_change(score[rows], after[rows], case[rows], rater[rows]) for rows, score in tests]
    found.append(p_of_no_change(answered.astype(float), after, case, rater))
    p_values = [p for p in found if p is not None]
    return min(p_values) * len(p_values) if p_values else None


def _vote_tests(winner: np.ndarray, left: Codes, right: Codes, answered: Mask) -> Iterator[Test]:
    """Tests the share of ties, and each system's share of wins."""
    pair = renumber(np.minimum(left, right), np.maximum(left, right))
    for_left = (winner == "left").astype(float) - (winner == "right")
    yield answered, _centred((for_left == 0).astype(float), pair, answered)
    for_first = _centred(np.where(left < right, for_left, -for_left), pair, answered)
    systems = np.unique([left, right])
    for system in systems[:1] if len(systems) == 2 else systems:
        plays = answered & ((left == system) | (right == system))
        yield plays, np.where(np.minimum(left, right) == system, for_first, -for_first)


def _label_tests(answers: Sequence[str], answer: Codes, system: Codes, answered: Mask) -> Iterator[Test]:
    """Tests the mean, or each category's share: over all systems, and for each."""
    given = [name for name in answers if name not in STATES]
    try:
        scores = [np.array([0 if name in STATES else float(name) for name in answers])[answer]]
    except ValueError:
        scores = [(answer == answers.index(name)).astype(float) for name in (given[:1] if len(given) == 2 else given)]
    systems = np.unique(system)
    for score in (_centred(score, system, answered) for score in scores):
        yield answered, score
        for one in systems if len(systems) > 1 else ():
            yield answered & (system == one), score


def _centred(score: Floats, group: Codes, rows: Mask) -> Floats:
    """Takes out each group's mean, so that a change in which systems are shown is not read as one in the answers."""
    return score - (np.bincount(group, score * rows) / np.maximum(np.bincount(group, rows), 1))[group]


def _joined(columns: Sequence[tuple[Sequence[str], Codes]]) -> tuple[list[str], Codes]:
    """Puts columns of codes, each with its own names, one after another under shared names."""
    numbers: dict[str, int] = {}
    parts = [np.array([numbers.setdefault(name, len(numbers)) for name in names])[codes] for names, codes in columns]
    return list(numbers), np.concatenate(parts)
