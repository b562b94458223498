from tests.support import samples


def tally(page):
    return [" ".join(row.stripped_strings) for row in page.html.select(".tally p:not(.label)")]


def test_a_case_counts_the_answers_that_enter_the_results(team):
    study = team.open_study(1, per_unit=3)
    first, second, contrary = study.raters(3)
    first.work()
    second.work()
    contrary.work(samples.worse_side)
    cases = team.console().visit(f"{study.home}cases/")
    page = cases.visit(cases.html.select_one("td.main > a")["href"])
    assert tally(page) == ["Orion is better 2 of 3", "Lyra is better 1 of 3"]

    dialog = page.html.select_one(f"[data-said='{contrary.name}'] button")["commandfor"]
    assert tally(page.send(f"[id='{dialog}'] form", reason="A slip.")) == ["Orion is better 2 of 2"]
