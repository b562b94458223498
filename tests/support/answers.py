"""Ratings with exact shares, for tests of what the first screen says. Raters and cases take turns."""

import random

from tests.support.ratings import votes

EIGHT = ["Orion", "Lyra", "Vega", "Altair", "Deneb", "Rigel", "Mira", "Castor"]


def duel(wins, ties, losses, raters=20, systems=("Orion", "Lyra"), each=1):
    """Each case has `each` votes, shuffled alike on every run, and the sides alternate."""
    outcomes = [0] * wins + [2] * ties + [1] * losses
    random.Random(0).shuffle(outcomes)
    rows = []
    for number, outcome in enumerate(outcomes):
        flipped = number // raters % 2 if raters > 1 else number % 2
        winner = "tie" if outcome == 2 else ("left", "right")[outcome != flipped]
        rows.append((f"q{number // each}", f"r{number % raters}", *systems[:: -1 if flipped else 1], winner))
    return votes(*rows)


def league(strengths, count=3000):
    """Votes among systems that have these Bradley-Terry strengths."""
    rng, rows = random.Random(0), []
    for number in range(count):
        left, right = rng.sample(list(strengths), 2)
        won = rng.random() < 1 / (1 + 2.718 ** (strengths[right] - strengths[left]))
        rows.append((f"q{number // 3}", f"r{number % 30}", left, right, "left" if won else "right"))
    return votes(*rows)


def scores(cases=120, **labels_by_system):
    """Each system's labels repeat over the cases."""
    return [
        {"case": f"q{case}", "rater": f"r{case % 23}", "system": system, "label": labels[case % len(labels)]}
        for system, labels in labels_by_system.items()
        for case in range(cases)
    ]


def on(criterion, rows):
    return [row | {"criterion": criterion} for row in rows]


def guarded_study(team, safety, **protocol):
    """A draft with imported ratings, in which Orion wins the main question and has a guardrail on `safety` votes."""
    study = team.draft(
        criteria=[{"key": "overall"}, {"key": "safe", "question": "Which response is safer?"}],
        analysis={"candidate": "Orion", "baseline": "Lyra", "guardrails": [{"criterion": "safe", "margin": 0.05}]},
        **protocol,
    )
    study.upload("ratings", on("overall", duel(228, 48, 124, each=2)) + on("safe", safety))
    study.results()
    return study
