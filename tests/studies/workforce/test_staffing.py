from datetime import timedelta

import pytest

from analytics.tasks import plan_capacity
from tests.support import samples
from tests.support.workforce import import_people, member, offered, simulated, staff, start


@pytest.fixture
def core(team):
    import_people(team, [simulated(1, team="Core", languages="de"), simulated(2, team="Core", languages="fr")])
    study = team.open_study(public_title="First")
    staff(study, "core")
    return study


def edit(team, rater, **changes):
    return team.call("POST", "raters/edit/", json={"raters": [rater.name], **changes})


def test_members_who_meet_the_requirements_get_it_at_home(team, core):
    german = team.open_study(public_title="German", recruit={"languages": ["German"]})
    answer = staff(german, "Core", priority=1)
    assert (answer["teams"], answer["priority"], answer["due"]) == (["Core"], 1, None)
    assert answer["notes"] == ["1 member does not meet the study’s requirements, and gets it once they do."]
    speaker, other = member(core, 1), member(core, 2)
    assert (offered(speaker), offered(other), "German" in other.home().text) == (["German", "First"], ["First"], False)
    start(speaker).consent().answer()
    assert german.judgments()[0]["group"] == "core"
    edit(team, other, add_languages=["German"])
    assert offered(other) == ["German", "First"]


def test_so_do_those_who_join_the_team_later_by_any_way(team, core):
    elsewhere = team.open_study(public_title="Elsewhere")
    by_edit = elsewhere.rater()
    edit(team, by_edit, add_teams=["CORE"])
    import_people(team, [simulated(3, team="Core")])
    elsewhere.call("POST", "invitations/", files={"file": ("list.csv", samples.as_csv([simulated(4, team="Core")]))})
    assert all("First" in offered(rater) for rater in (by_edit, member(core, 3), member(core, 4)))
    assert [(row["name"], row["raters"]) for row in team.every("teams/")] == [("Core", 5)]


def test_leaving_the_team_takes_the_study_away_and_keeps_the_link_and_the_pay(team, core):
    paid = team.open_study(public_title="Paid", pay={"per_task": "1"})
    staff(paid, "Core")
    rater = member(paid, 1).consent()
    on_screen = rater.look()
    edit(team, rater, remove_teams=["Core"])
    assert on_screen.send(overall="tie").step == "stopped"
    assert (offered(rater), "Earned in all $1.00" in rater.home().text) == ([], True)
    assert {row["stage"] for row in paid.every("raters/")} == {"unstaffed", "invited"}
    edit(team, rater, add_teams=["Core"])
    assert rater.look().step == "task"


def test_an_invitation_by_name_outlasts_the_team_and_a_revoked_link_stays_revoked(team, core):
    named, revoked = member(core, 1), member(core, 2)
    core.invite(named)
    core.call("POST", f"raters/{revoked.name}/revoke/")
    core.call("POST", "staffing/", json={"teams": []})
    assert offered(named) == ["First"]
    staff(core, "Core")
    assert (revoked.look().status, len(core.every("raters/"))) == (404, 2)


def test_only_what_is_given_changes(core):
    staff(core, due="2099-03-14")
    assert staff(core, priority=-1) | {"detail": ""} == {
        "teams": ["Core"],
        "priority": -1,
        "due": "2099-03-14T23:59:59Z",
        "notes": [],
        "detail": "",
    }
    assert staff(core, due=None)["due"] is core.call("GET", "staffing/")["due"] is None


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"teams": ["Cor"]}, "The pool has no team “Cor”. Its teams are Core."),
        ({"due": "soon"}, "not a clear date"),
        ({"due": "2020-01-01"}, "That time has passed"),
        ({"priority": 1000}, "less than or equal to 100"),
    ],
)
def test_a_refusal_changes_nothing(core, terms, message):
    before = core.call("GET", "staffing/")
    assert message in core.call("POST", "staffing/", expect=400, json={"priority": 1} | terms)["detail"]
    assert core.call("GET", "staffing/") == before


def test_crowd_workers_get_only_a_paid_study(team):
    import_people(team, [{"email": "simulated1@example.org", "population": "crowd", "team": "Crowd"}])
    unpaid, paid = team.open_study(), team.open_study(pay={"per_task": "1"})
    assert "1 member is left out" in staff(unpaid, "Crowd")["detail"]
    staff(paid, "Crowd")
    assert (len(unpaid.every("raters/")), len(paid.every("raters/"))) == (0, 1)


def test_a_staffed_draft_can_be_deleted_and_a_team_too(team, core):
    draft = team.draft()
    staff(draft, "Core")
    draft.call("DELETE")
    [row] = team.every("teams/")
    team.call("POST", f"teams/{row['id']}/rename/", json={"name": "Kern"})
    assert core.call("GET", "staffing/")["teams"] == ["Kern"]
    team.call("POST", f"teams/{row['id']}/delete/")
    assert (offered(member(core, 1)), len(team.every("raters/"))) == ([], 2)


def test_the_console_staffs_a_study_and_saves_the_same_form_unchanged(team, core):
    page = team.console().visit(f"{core.home}raters/")
    page = page.send("#staffing form", teams=["", "Core"], priority="2", due="in 3 days").visit(f"{core.home}raters/")
    assert "Staffed by Core · Priority: Urgent · Due" in page.text
    saved = core.call("GET", "staffing/")
    assert "The staffing is saved" in page.send("#staffing form").text
    assert core.call("GET", "staffing/") == saved


def test_capacity_sets_the_work_owed_against_the_hours_and_names_what_will_be_late(team, clock):
    import_people(team, [simulated(number, team="Core", weekly_hours=0.5) for number in (1, 2)])
    fine, late, stuck = (
        team.open_study(cases=30, per_unit=count, title=name)
        for name, count in (("Fine", 1), ("Late", 2), ("Stuck", 3))
    )
    staff(fine, "Core", due="in 30 days", priority=1)
    staff(late, "Core", due="in 1 hour")
    staff(stuck, "Core", priority=-1)
    capacity = team.call("GET", "capacity/")
    rows = {row["title"]: row for row in capacity["studies"]}
    assert {title: row["outlook"] for title, row in rows.items()} == {
        "Fine": "on_time",
        "Late": "late",
        "Stuck": "too_few_raters",
    }
    assert (capacity["weekly_hours"], capacity["weekly_hours_by_basis"]["stated"], rows["Late"]["judgments_owed"]) == (
        1,
        1,
        60,
    )
    assert rows["Late"]["hours_owed"] == pytest.approx(2 * rows["Fine"]["hours_owed"], abs=0.02)
    assert fine.call("GET", "finish/")["at"][:16] == rows["Fine"]["likely_finish"][:16]
    late.results()
    console = team.console()
    assert "It is likely to miss its due date." in console.text
    assert "1 study is likely to miss its due date" in console.visit(f"/o/{team.slug}/pool/capacity/").text


def test_the_worker_makes_a_study_pressing_as_its_time_runs_out(team, clock):
    import_people(team, [simulated(1, team="Core", weekly_hours=2)])
    high, due = team.open_study(cases=40, public_title="High"), team.open_study(cases=20, public_title="Due")
    staff(high, "Core", priority=1)
    staff(due, "Core", due="in 10 days")
    rater = member(high, 1)
    assert offered(rater) == ["High", "Due"]
    clock.shift(timedelta(days=9))
    plan_capacity(team.id)
    assert offered(rater) == ["Due", "High"]


def test_a_renamed_team_stays_one_group_in_each_study(team):
    import_people(team, [simulated(1, team="Legal"), simulated(3, team="Night")])
    begun, waiting = team.open_study(per_unit=3), team.open_study()
    staff(begun, "Legal", "Night"), staff(waiting, "Legal")
    member(begun, 1).consent().answer()
    [legal] = [row for row in team.every("teams/") if row["name"] == "Legal"]
    team.call("POST", f"teams/{legal['id']}/rename/", json={"name": "Law"})
    import_people(team, [simulated(2, team="Law")])
    moved = {"raters": [member(begun, 3).name], "add_teams": ["Law"], "remove_teams": ["Night"]}
    team.call("POST", "raters/edit/", json=moved)
    assert [[row["group"] for row in study.every("raters/")] for study in (begun, waiting)] == [
        ["legal"] * 3,
        ["law"] * 3,
    ]
    assert "3 raters." in team.console().visit(f"/o/{team.slug}/pool/?team=Law").text


def test_a_member_who_becomes_a_crowd_worker_loses_only_the_unpaid_study(team):
    import_people(team, [simulated(1, team="Core", population="expert")])
    for study in (team.open_study(public_title="Unpaid"), team.open_study(public_title="Paid", pay={"per_task": "1"})):
        staff(study, "Core")
    rater = member(study, 1)
    team.call("POST", "raters/edit/", json={"raters": [rater.name], "population": "crowd"})
    assert offered(rater) == ["Paid"]


def test_someone_with_no_language_on_record_is_not_listed_as_qualified(team):
    import_people(team, [simulated(1, languages="de"), simulated(2, languages="")])
    study = team.open_study(recruit={"languages": ["de"]})
    assert [row["email"] for row in team.every(f"raters/?qualified_for={study.id}")] == ["simulated1@example.org"]
