"""The page that lists a study's changes, and makes further ones."""

from tests.support import samples


def test_it_lists_each_change_with_its_reason_the_latest_first(team):
    study = team.open_study(cases=2)
    study.add(samples.outputs(3, ("Orion", "Lyra", "Vega")), reason="A new checkpoint")
    study.amend(claim="Orion wins.")
    text = team.console().visit(f"{study.home}changes/").text
    expected = [
        "Amended the protocol.",
        "Orion wins.",
        "Added 1 system (Vega), 1 case and 5 outputs.",
        "A new checkpoint",
        "It asked for 7 judgments.",
        "The study opened with 2 cases to judge.",
    ]
    assert sorted(expected, key=text.index) == expected
