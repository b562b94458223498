"""The lists of the pool, of a study's raters, of gold and of payouts. All raters are simulated."""

from juryroom.core.natural_order import natural_key
from studies.enrollment.roster import STAGES
from tests.support import samples
from tests.support.pages import Rater

POOL = "/o/acme/pool/"


def named(study, *names):
    made = study.call("POST", "invitations/", json={"names": names, "population": "simulated"})
    return [Rater(study.team.new_session(), *link) for link in zip(made["urls"], made["raters"], strict=True)]


def listed(page):
    return [link.get_text() for link in page.html.select("td.main > a:first-child")]


def test_names_sort_naturally_and_are_found_in_any_case(team):
    study, console = team.open_study(), team.console()
    named(study, "Rater 10", "Оценщик", "rater 2")
    for path in (POOL, f"{study.home}raters/"):
        assert listed(console.visit(f"{path}?sort=rater")) == ["rater 2", "Rater 10", "Оценщик"]
        assert listed(console.visit(f"{path}?q=ОЦЕН")) == ["Оценщик"]
        assert "Nothing matches" in console.visit(f"{path}?q=nobody").text


def test_a_viewer_learns_no_name_from_search_or_order(team):
    study, (_, console) = team.open_study(), team.colleague("viewer")
    pseudonyms = [rater.name for rater in named(study, *(f"Quillon {number}" for number in range(12)))]
    for path in (POOL, f"{study.home}raters/"):
        page = console.visit(f"{path}?sort=rater")
        assert (listed(page), "Quillon" in page.response.text) == (sorted(pseudonyms, key=natural_key), False)
        assert listed(console.visit(f"{path}?q=quillon")) == []
        assert not page.html.select("td.select, [data-copy], #invitation")


def test_every_column_of_every_list_sorts(team):
    study = team.open_study(gold=samples.gold(exam=2), exam={"items": 2}, pay={"per_task": "1"})
    study.rater().work()
    study.links(1)
    payout, console = team.call("POST", "payouts/prepare/")["id"], team.console()
    payouts = ("/o/acme/payouts/", f"/o/acme/payouts/{payout}/")
    for path in (POOL, f"{study.home}raters/", f"{study.home}gold/items/", *payouts):
        page = console.visit(path)
        headings = page.html.select(".list thead a")
        assert headings
        for heading in headings:
            assert sorted(listed(page.visit(heading["href"]))) == sorted(listed(page)) != []


def test_the_pool_filters_by_study_kind_and_reviewer(team):
    first, second, console = team.open_study(), team.open_study(), team.console()
    [reviewer], _ = named(first, "Rater 1"), second.call("POST", "invitations/", json={"names": ["Rater 2"]})
    team.call("POST", f"raters/{reviewer.name}/edit/", json={"is_reviewer": True})
    queries = (f"invited_to={second.id}", "population=simulated", "reviewers=on", "invited_to=x")
    assert [listed(console.visit(f"{POOL}?{query}")) for query in queries] == [
        ["Rater 2"],
        ["Rater 1"],
        ["Rater 1"],
        [],
    ]


def test_select_all_invites_every_page_that_the_search_matches(team):
    earlier, study = team.open_study(), team.open_study()
    named(earlier, "Another", *(f"Nurse {number}" for number in range(52)))
    page = team.console().visit(f"{POOL}?q=nurse")
    assert (len(listed(page)), "Select all 52" in page.text) == (50, True)
    page.send("form:has(.selection)", study=study.id, all_matching="on")
    assert [row["name"] for row in study.every("raters/")] == [f"Nurse {number}" for number in range(52)]


def test_someone_who_was_erased_is_left_out_of_an_invitation(team):
    earlier, study = team.open_study(), team.open_study()
    erased, kept = named(earlier, "Rater 1", "Rater 2")
    team.call("POST", f"raters/{erased.name}/erase/")
    page = team.console().visit(POOL)
    assert "Tick the raters" in page.send("form:has(.selection)", study=study.id, raters=["\0"]).text
    assert "were left out" in page.send("form:has(.selection)", study=study.id, raters=[erased.name, kept.name]).text
    assert [row["rater"] for row in study.every("raters/")] == [kept.name]


def test_the_status_filter_agrees_with_each_raters_stage(team):
    study = team.open_study(gold=samples.gold(exam=1), exam={"items": 1, "attempts": 1})
    study.links(1)
    _in_exam, working, paused, failed, excluded, left = study.raters(6)
    for rater in (working, paused, excluded, left):
        rater.work(until=["task"])
    failed.work(samples.worse_side)
    study.call("POST", f"raters/{paused.name}/pause/", json={"reason": "A reason."})
    study.call("POST", "exclusions/", json={"rater": excluded.name, "reason": "A reason."})
    left.look().send("form:has([name=_leave])", _leave="1")
    stages, console = {row["rater"]: row["stage"] for row in study.every("raters/")}, team.console()
    assert len(set(stages.values())) == 7
    pages = {stage: console.visit(f"{study.home}raters/?stage={stage}") for stage in STAGES}
    assert {rater: stage for stage, page in pages.items() for rater in listed(page)} == stages


def test_ticked_raters_are_paused_and_resumed(team):
    study = team.open_study(cases=9)
    first, second, third = study.raters(3)
    [not_started] = named(study, "Rater 4")
    page, ticked = team.console().visit(f"{study.home}raters/"), [first.name, second.name, not_started.name]

    def steps():
        return [rater.look().step for rater in (first, second, third)]

    assert page.send("#selection", raters=ticked, reason=" ").html.select(".notice.error")
    assert steps() == ["task"] * 3
    assert "2 raters are paused." in page.send("#selection", raters=ticked, reason="The instructions change.").text
    assert (steps(), "The instructions change." in first.look().text) == (["stopped", "stopped", "task"], True)

    page.html.select_one("#selection")["action"] = page.html.select_one("#selection [formaction]")["formaction"]
    assert "Nobody was resumed" in page.send("#selection", raters=[third.name], reason="Done.").text
    assert "1 rater can rate again." in page.send("#selection", raters=[first.name], reason="Done.").text
    assert steps() == ["task", "stopped", "task"]


def test_an_invitation_that_is_refused_comes_back_on_the_page_with_what_was_typed(team):
    page = team.console().visit(f"{team.open_study().home}raters/")
    assert ("No raters yet" in page.text, bool(page.html.select("dialog #invitation"))) == (True, True)
    refused = page.send("#invitation", names="Rater 1\nRater 1")
    assert "is in the list twice" in refused.text
    assert refused.fields(".card > #invitation")["names"] == "Rater 1\nRater 1"


def test_gold_is_searched_and_filtered(team):
    study = team.open_study(gold=samples.gold(training=1, exam=2), exam={"items": 2})
    page = team.console().visit(f"{study.home}gold/items/")
    assert [len(listed(page.visit(query))) for query in ("?", "?use=exam", "?use=x")] == [3, 2, 0]
    assert listed(page.visit(f"?q={listed(page)[0].upper()}")) == listed(page)[:1]


def test_managers_see_names_in_the_inbox_in_payouts_and_in_messages_and_nothing_stores_them(team):
    study, console = team.open_study(pay={"per_task": "1"}), team.console()
    [rater] = named(study, "<i>Quillon</i>")
    rater.consent().answer()
    rater.look().send("form:has([name=_skip])", _note="It is broken.")
    [alert] = study.alerts()
    told = console.visit(f"/o/acme/raters/{rater.name}/").send("form[action$='pause/']", reason="A reason.")
    assert f"<i>Quillon</i> ({rater.name}) is paused." in told.text
    rater.account().send(appeal="It was a slip.")

    inbox, owed = console.visit("/o/acme/inbox/"), console.visit("/o/acme/payouts/").html.select_one("#owed")
    payout = console.visit(f"/o/acme/payouts/{team.call('POST', 'payouts/prepare/')['id']}/")
    for part in (*map(inbox.html.select_one, ("[data-alert]", "[data-appeal]")), owed, payout.html.tbody):
        assert f"<i>Quillon</i> simulated {rater.name}" in " ".join(part.get_text().split())
    by_api = [alert, study.call("POST", f"raters/{rater.name}/revoke/"), *map(team.every, ("decisions/", "audit/"))]
    assert "Quillon" not in str(by_api)


def test_the_results_name_raters_to_managers_and_the_report_to_nobody(team):
    study, (_, viewer) = team.open_study(per_unit=2), team.colleague("viewer")
    raters = named(study, "Quillon 1", "Quillon 2")
    for rater in raters:
        rater.consent().work()
    study.results()
    manager = team.console()
    assert "Quillon 1" in manager.visit(f"{study.home}results/").text
    for page in (viewer.visit(f"{study.home}results/"), manager.visit(f"{study.home}report/")):
        assert (raters[0].name in page.text, "Quillon" in page.response.text) == (True, False)


def test_the_inbox_filters_by_study_and_kind(team):
    study, quiet, console = team.open_study(), team.open_study(), team.console()
    study.rater().look().send("form:has([name=_skip])", _note="It is broken.")
    study.alerts()
    queries = (f"study={study.id}", f"study={quiet.id}", "kind=reported", "kind=too_fast", "closed=1")
    pages = [console.visit(f"/o/acme/inbox/?{query}") for query in queries]
    assert [len(page.html.select("[data-alert]")) for page in pages] == [1, 0, 1, 0, 0]


def test_the_lists_cost_the_same_queries_however_long(team, queries):
    study, console, counts = (
        team.open_study(9, gold=samples.gold(training=1), exam={"items": 0}, pay={"per_task": "1"}),
        team.console(),
        [],
    )
    for more in (1, 3):
        for rater in study.raters(more):
            rater.work(until=["task"])[-1].send("form:has([name=_skip])", _note="It is broken.")
            study.call("POST", f"raters/{rater.name}/pause/", json={"reason": "A reason."})
            rater.account().send(appeal="It was a slip.")
        study.alerts()
        payout = team.call("POST", "payouts/prepare/")["id"]
        paths = ("/o/acme/inbox/", "/o/acme/payouts/", f"/o/acme/payouts/{payout}/", f"{study.home}gold/items/")
        counts.append([queries(console.visit, path) for path in paths])
    assert counts == [[25, 22, 16, 20]] * 2
