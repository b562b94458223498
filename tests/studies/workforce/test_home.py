from datetime import UTC, datetime, timedelta

import pytest

from tests.support import samples
from tests.support.pages import Page, Rater
from tests.support.samples import worse_side
from tests.support.workforce import import_people, member, offered, simulated, staff, start

NO_BREAKS = {"breaks": {"minutes": 0}}


@pytest.fixture
def two(team):
    """One simulated rater, with links to two studies."""
    first = team.open_study(cases=2, public_title="Recipes", pay={"per_task": "0.10"})
    second = team.open_study(cases=2, public_title="Letters", pay={"per_hour": "12"})
    rater = first.rater()
    return first, second, rater, second.invite(rater)


def test_any_link_leads_to_one_home_with_all_the_work(two):
    _, _, rater, same = two
    for page in (rater.look(), same.look(), rater.account(), rater.home()):
        home = page.visit(page.html.select_one("a[data-home]")["href"])
        assert (home.step, len(home.html.select("a[data-study]"))) == ("home", 2)
    assert "Recipes $0.10 a task About" in home.text
    assert "Letters $12.00 an hour About" in home.text
    assert "Orion" not in home.response.text


def test_finishing_one_study_leads_to_the_next(two):
    _, second, rater, _ = two
    done = rater.work()[-1]
    assert "More work waits for you: Letters" in done.text
    onward = done.visit(done.html.select_one("a[data-next-study]")["href"])
    pages = Rater(rater.session, onward.response.url).work()
    assert [page.step for page in pages] == ["consent", "task", "task", "done"]
    assert (second.progress()["complete"], offered(rater)) == (True, [])
    assert [title.get_text() for title in rater.account().html.select("#statement h3 bdi")] == ["Recipes", "Letters"]


def test_looking_leases_nothing_and_releases_nothing(two):
    first, second, rater, _ = two
    rater.home()
    assert (first.progress()["leased"], second.progress()["leased"]) == (0, 0)
    task = rater.look().fields()
    rater.home()
    assert (first.progress()["leased"], second.progress()["leased"], rater.look().fields()) == (1, 0, task)


def test_a_revoked_link_leaves_no_way_back_into_its_study(two):
    _, second, rater, _ = two
    through = start(rater, offered(rater).index("Letters"))
    second.call("POST", f"raters/{rater.name}/revoke/")
    assert (offered(rater), through.look().status, through.home().status) == (["Recipes"], 404, 404)


def test_a_link_that_is_replaced_has_given_no_other_link_away(two):
    first, _, rater, same = two
    through = start(rater, offered(rater).index("Letters"))
    assert same.url.split("/")[-2] not in rater.home().response.text + through.look().response.text
    first.call("POST", f"raters/{rater.name}/reissue/")
    assert (through.look().status, same.look().status) == (404, 200)


def test_a_link_opens_nobody_elses_study(two):
    first, _, rater, _ = two
    stranger = first.rater()
    number = start(rater, offered(rater).index("Letters")).url.rstrip("/").rpartition("_")[2]
    for tail in (number, "x", "9" * 30, "0"):
        assert Page.open(stranger.session, f"{stranger.url[:-1]}_{tail}/").status == 404


def test_an_unverified_sign_up_sees_only_its_own_study(team):
    public, private = (
        team.open_study(public_title="Public"),
        team.open_study(public_title="Private", pay={"per_task": "1"}),
    )
    form = Page.open(team.new_session(), public.call("POST", "sign-up/open/")["url"])
    link = form.send(email="simulated@example.org").html.select_one("[data-link]")["href"]
    rater = Rater(form.session, link, team.every("raters/")[0]["rater"])
    invited = private.invite(rater).consent()
    invited.answer()
    assert (offered(rater), sorted(offered(invited))) == (["Public"], ["Private", "Public"])
    assert "Private" not in rater.home().text + rater.account().text
    number = start(rater).url, start(invited, offered(invited).index("Public")).url.rstrip("/").rpartition("_")[2]
    assert Page.open(rater.session, f"{link[:-1]}_{int(number[1]) + 1}/").status == 404


def test_studies_with_no_public_title_are_told_apart_and_a_systems_name_is_masked(team):
    rater = team.open_study().rater()
    team.open_study().invite(rater)
    named = team.draft(public_title="Orion or lyra?")
    named.upload("outputs", samples.outputs(2))
    assert "The title for raters names" in str(named.call("GET", "checklist/"))
    named.call("POST", "open/")
    named.invite(rater)
    titles = offered(rater)
    assert (len(set(titles)), titles[0][:21], titles[2]) == (3, "Comparing responses (", "[system] or [system]?")


def test_an_exam_is_named_unless_a_pass_carries_over(team):
    exam = {"gold": samples.gold(exam=2), "exam": {"items": 2}}
    first, second = team.open_study(**exam), team.open_study(**exam)
    rater = first.rater()
    second.invite(rater)
    assert rater.home().text.count("An exam of 2 items comes first") == 2
    rater.work(until=["task"])
    assert ("An exam of" in rater.home().text, len(offered(rater))) == (False, 2)


SITUATIONS = {
    "fresh": lambda study, rater: None,
    "joined": lambda study, rater: rater.consent(),
    "holds a task": lambda study, rater: rater.consent().look(),
    "done": lambda study, rater: rater.work(),
    "left": lambda study, rater: rater.consent().look().send(".leave form"),
    "study paused": lambda study, rater: study.call("POST", "pause/"),
    "closed": lambda study, rater: study.call("POST", "close/"),
    "paused": lambda study, rater: (
        rater.consent() and study.call("POST", f"raters/{rater.name}/pause/", json={"reason": "A reason."})
    ),
    "others did it": lambda study, rater: study.rater().work(),
    "others hold it": lambda study, rater: (rater.consent(), [other.look() for other in study.raters(2)]),
    "had their share": lambda study, rater: (study.amend(design={"max_per_rater": 1}), rater.consent().answer()),
    "budget": lambda study, rater: (rater.consent().answer(), study.amend(pay={"budget": "1"})),
    "lacks a credential": lambda study, rater: study.amend(recruit={"credentials": ["nurse"]}),
}


@pytest.mark.parametrize("situation", SITUATIONS)
def test_the_home_offers_a_study_exactly_when_its_link_would_give_a_task(team, situation):
    study = team.open_study(cases=2, pay={"per_task": "1"})
    made = study.call("POST", "invitations/", json={"count": 1, "population": "simulated"})
    rater = Rater(team.new_session(), made["urls"][0], made["raters"][0])
    SITUATIONS[situation](study, rater)
    is_offered, page = bool(offered(rater)), rater.look()
    assert is_offered == ((page.send() if page.step == "consent" else page).step == "task")
    assert is_offered == (situation in ("fresh", "joined", "holds a task"))


def test_it_shows_earnings_hours_and_the_next_break(team, clock):
    clock.move_to(datetime(2027, 3, 3, 9, tzinfo=UTC))
    study = team.open_study(pay={"per_task": "0.50"}, breaks={"batch_size": 2, "minutes": 5})
    rater = study.rater()
    page = rater.look()
    clock.shift(timedelta(seconds=40))
    page.send(overall="tie")
    assert (
        "Worked this week 40 s You can still work today 5 h 59 min Next break In 1 task "
        "Earned in all $0.50 Of that, still to be paid $0.50" in rater.home().text
    )
    rater.answer()
    team.call("POST", f"payouts/{team.call('POST', 'payouts/prepare/')['id']}/paid/")
    text = rater.home().text
    assert ("You can go on in 5 min" in text, "Earned in all $1.00 Of that, still to be paid $0.00" in text) == (
        True,
        True,
    )
    clock.shift(timedelta(days=7))
    assert "Worked this week 0 s" in rater.home().text


@pytest.mark.parametrize(("typed", "stored"), [("12", 12), (" 7,5 h", 7.5), ("0", 0), ("", None)])
def test_a_rater_states_their_hours(two, typed, stored):
    first, _, rater, _ = two
    assert "Saved." in rater.home().send("#week", weekly_hours=typed).text
    assert first.team.every("raters/")[0]["weekly_hours"] == stored


@pytest.mark.parametrize("typed", ["lots", "-1", "81", "nan"])
def test_hours_that_make_no_sense_are_refused_and_stay_in_the_field(two, typed):
    page = two[2].home().send("#week", weekly_hours=typed)
    assert (page.status, "from 0 to 80" in page.text, page.fields("#week")["weekly_hours"]) == (400, True, typed)


def test_how_they_are_doing_comes_late_and_goes_by_whole_blocks(team, clock):
    clock.move_to(datetime(2027, 3, 3, 9, tzinfo=UTC))
    rules = {"checks": {"hidden_gold": 0.5}, "exam": {"items": 0}, "rules": {"gold_drift": "flag"}, **NO_BREAKS}
    rater = team.open_study(cases=25, gold=samples.gold(hidden=20), **rules).rater()

    def answer_checks(count, label=None):
        while count:
            count -= samples.is_gold(rater.answer(label))

    def word():
        return rater.home().html.select_one("#accuracy p").get_text().strip()[:14]

    answer_checks(10)
    assert word() == "It is too earl"
    clock.shift(timedelta(days=5))
    assert word() == "Very well. On "
    answer_checks(9, worse_side)
    clock.shift(timedelta(days=7))
    assert word() == "Very well. On "
    answer_checks(1, worse_side)
    assert word() == "Very well. On "
    clock.shift(timedelta(days=7))
    assert word() == "You missed qui"


def test_start_gives_the_most_urgent_work_and_priority_starves_no_study(team, clock):
    import_people(team, [simulated(1, team="Core", weekly_hours=40)])
    one_task_batches = {"cases": 12, "breaks": {"batch_size": 1, "minutes": 1}}
    studies = {
        name: team.open_study(public_title=name, **one_task_batches) for name in ("Low", "Later", "Sooner", "High")
    }
    staff(studies["Low"], "Core", priority=-1)
    staff(studies["Later"], "Core", due="in 60 days")
    staff(studies["Sooner"], "Core", due="in 50 days")
    staff(studies["High"], "Core", priority=2)
    rater, served = member(studies["Low"], 1), []
    assert offered(rater) == ["High", "Sooner", "Later", "Low"]
    for _ in range(15):
        served.append(offered(rater)[0])
        at_work = start(rater)
        (at_work.consent() if at_work.look().step == "consent" else at_work).answer()
        clock.shift(timedelta(minutes=1))
    assert served == [*["High"] * 4, "Sooner", *["High"] * 4, "Later", *["High"] * 4, "Low"]


def test_a_study_that_would_miss_its_due_date_goes_first_and_a_break_says_so(team, clock):
    import_people(team, [simulated(1, team="Core", weekly_hours=1)])
    high = team.open_study(cases=60, public_title="High", breaks={"batch_size": 1, "minutes": 0.1})
    due = team.open_study(cases=20, public_title="Due")
    staff(high, "Core", priority=2)
    rater = member(high, 1).consent()
    rater.answer()
    assert not rater.look().html.select("[data-next-study]")
    staff(due, "Core", due="in 2 days")
    assert offered(rater) == ["Due", "High"]
    assert "After the break, this is needed most: Due" in rater.look().text
