"""How many self-references are masked, and how many everyday uses are touched, in each set of model-labelled sentences.

Exits with 1 if a set misses a target. With --errors, prints each sentence that was read wrongly.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.studies.content.masking_score import LEAST_MASKED, MOST_TOUCHED, SETS, Score, read_set, score


def print_row(label: str, result: Score) -> None:
    masked = f"{result.self_references - len(result.missed)}/{result.self_references}"
    touched = f"{len(result.touched)}/{result.everyday_uses}"
    print(
        f"  {label:<4} masked {masked:>9} {result.masked_share:7.1%}   touched {touched:>7} {result.touched_share:6.1%}"
    )


def main() -> int:
    meets_targets = True
    for path in SETS:
        sentences = read_set(path)
        print(path.name)
        for language in sorted({sentence["language"] for sentence in sentences}):
            print_row(language, score(sentence for sentence in sentences if sentence["language"] == language))
        total = score(sentences)
        print_row("all", total)
        if "--errors" in sys.argv:
            for error in (*total.missed, *total.touched):
                print(f"  {error}")
        if total.masked_share < LEAST_MASKED or total.touched_share > MOST_TOUCHED:
            meets_targets = False
    return 0 if meets_targets else 1


if __name__ == "__main__":
    sys.exit(main())
