"""One ranking from the votes of several studies that share a rubric."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analytics.results.criterion.comparison import compare_in_full
from analytics.results.criterion.options import Cases, Options
from analytics.results.criterion.pairwise import SCALE
from analytics.results.study.answers import LIVE, Source
from analytics.results.study.caveats import SIMULATED
from analytics.results.study.options import options_of
from analytics.results.study.schedule import Footing
from analytics.results.table import Coded, RatingTable, rating_table
from analytics.results.types.base import Caveat
from analytics.results.types.board import SeriesBoard
from analytics.results.types.comparison import VoteComparison
from analytics.stats import confidence
from analytics.stats.arrays import count_distinct
from studies.formats.dossier import Dossier
from studies.protocol.schema import Protocol


@dataclass(frozen=True)
class Member:
    """One study of the series."""

    id: str
    dossier: Dossier
    contents: Mapping[str, str]  # By a case's name, a digest of its prompt.


def pooled_board(members: Sequence[Member], protocol: Protocol) -> SeriesBoard | None:
    """Ranks the systems on the protocol's main question. Returns None unless two studies have votes on it.

    A series grows and is read at will, so the intervals are those of a running study.
    """
    batches, studies, clusters = [], [], dict[str, str]()
    for member in members:
        source = Source(member.dossier, LIVE, Footing(running=True))
        table = source.gather(member.dossier.protocol.by_key[protocol.primary]).part().raw
        if len(table.case):
            studies.append(member.id)
            batches.append(_by_content(table, member.contents))
            _add_clusters(clusters, options_of(source, member.dossier.protocol).cases, table.cases, member.contents)
    if len(studies) < 2:
        return None
    analysis = protocol.analysis
    options = Options(
        running=True, drop_ties=analysis.ties == "drop", fixed_panel="raters" not in analysis.generalize_to
    )
    table = Cases(cluster=clusters).applied_to(replace(rating_table(batches), are_votes=True))
    with confidence.using(level=analysis.confidence):
        comparison, _, caveats = compare_in_full(table, SCALE, options)
    assert isinstance(comparison, VoteComparison)
    if any(member.dossier.study["simulated"] for member in members if member.id in studies):
        caveats = [Caveat(code="simulated_raters", message=SIMULATED), *caveats]
    return SeriesBoard(
        criterion=protocol.primary,
        studies=studies,
        judgments=len(table.case),
        cases=count_distinct(table.case),
        raters=len(np.unique(table.rater)),
        verdict=comparison.verdict,
        ranking=comparison.ranking,
        differences=comparison.differences,
        caveats=caveats,
        current=True,
    )


def _by_content(table: RatingTable, contents: Mapping[str, str]) -> dict[str, object]:
    """Returns the rows with each case named by its prompt. A rater's pseudonym is the same in every study."""
    return {
        "case": Coded([contents[case] for case in table.cases], table.case),
        "rater": Coded(table.raters, table.rater),
        "left": Coded(table.systems, table.left),
        "right": Coded(table.systems, table.right),
        "answer": Coded(list(map(str, table.answers)), table.answer),
        "left_length": table.left_length,
        "right_length": table.right_length,
    }


def _add_clusters(clusters: dict[str, str], cases: Cases, names: Sequence[str], contents: Mapping[str, str]) -> None:
    """Keeps together the cases that a study declared alike, and the turns of one conversation."""
    for name in names:
        if (cluster := cases.cluster_of(name)) != name:
            first_turn = contents.get(cluster, cluster)
            clusters.setdefault(first_turn, first_turn)
            clusters.setdefault(contents[name], first_turn)
