"""Which revisions of a rubric ask the same thing. The database's side and a dossier both go by this."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from juryroom.core.fingerprint import fingerprint


class RubricVersion(NamedTuple):
    rubric_hash: str
    rubric: dict[str, Any]
    is_correction: bool  # The lead declared that it asks what the version before it asked.


def wording_of(rubric: dict[str, Any], key: str) -> str:
    """Identifies all that raters read about one criterion."""
    return fingerprint(
        [rubric["instructions"], [criterion for criterion in rubric["criteria"] if criterion["key"] == key]]
    )


def worded_alike(versions: Sequence[RubricVersion], key: str) -> list[set[str]]:
    """Groups the versions' hashes by what they ask in one criterion. The last version's group comes last.

    Two versions are alike if they word the criterion the same, or if corrections lead from one wording to the other.
    """
    wordings = [wording_of(version.rubric, key) for version in versions]
    alike = {wording: frozenset([wording]) for wording in wordings}
    for version, (before, after) in zip(versions[1:], pairwise(wordings), strict=True):
        if version.is_correction:
            joined = alike[before] | alike[after]
            alike |= dict.fromkeys(joined, joined)
    groups: dict[frozenset[str], set[str]] = {}
    for version, wording in zip(versions, wordings, strict=True):
        groups[alike[wording]] = groups.pop(alike[wording], set()) | {version.rubric_hash}
    return list(groups.values())
