"""Ratings in the shapes that examples are written in, through the public function."""

from juryroom import analyze


def overall(rows, **options):
    return analyze(rows, **options).results["criteria"]["overall"]


def codes(rows, **options):
    return {caveat["code"]: caveat["message"] for caveat in analyze(rows, **options).results["caveats"]}


def votes(*rows):
    return [dict(zip(("case", "rater", "left", "right", "winner"), row, strict=True)) for row in rows]


def games(*pairs):
    """Each is the winner's name and then the loser's, on a case of its own."""
    return votes(*((case, "r", *pair, "left") for case, pair in enumerate(pairs)))


def by_rater(*lists):
    """Each list is one rater's labels, item by item. None is a missing rating."""
    return [
        {"case": case, "rater": f"r{rater}", "label": label}
        for rater, labels in enumerate(lists)
        for case, label in enumerate(labels)
        if label is not None
    ]


def by_item(*lists):
    return [
        {"case": case, "rater": f"r{rater}", "label": label}
        for case, labels in enumerate(lists)
        for rater, label in enumerate(labels)
    ]


def strengths(results):
    return {entry["system"]: entry["strength"]["value"] for entry in results["ranking"]}
