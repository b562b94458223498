from datetime import timedelta

from studies.models import Participant, Question
from studies.tasks import sweep_work_mail
from tenancy.models.scoping import within
from tests.support import samples
from tests.support.crowd import NO_BREAKS
from tests.support.pages import Page, Rater
from tests.support.workforce import import_people, member, offered, simulated, staff

ADDRESS = "simulated1@example.org"


def ask(rater, text="Does tone count?"):
    return rater.look().send("#ask", _question=text)


def test_a_question_is_asked_on_the_task_and_answered_at_home(team):
    study = team.open_study()
    rater, other = study.raters(2)
    task = rater.look()
    for page in (ask(rater), ask(rater)):
        assert (page.fields(), "Your question is sent" in page.text) == (task.fields(), True)
    assert "Does tone count? Waits for an answer" in rater.home().text
    inbox = team.console().visit(f"/o/{team.slug}/inbox/")
    assert (team.call("GET", "inbox/")["questions"], inbox.prompt) == (1, task.prompt)
    inbox.send("[data-question] form", text="Only if Orion is rude.")
    assert "New answer" in rater.look().text
    assert "The organizers’ answer Only if [system] is rude." in rater.home().text
    assert ("New answer" in rater.look().text, "tone" in other.home().text + other.look().text) == (False, False)
    assert (team.every("questions/"), len(team.every("questions/?state=answered"))) == ([], 1)
    assert rater.data()["studies"][0]["questions"][0]["text"] == "Does tone count?"


def test_an_answer_for_all_becomes_a_dated_condition_of_the_study(team, clock):
    study = team.open_study(per_unit=2)
    rater, other = study.raters(2)
    other.answer(), ask(rater, "I am Simulated, and is tone part of it?")
    clock.shift(timedelta(minutes=1))
    [question] = team.every("questions/")
    for _ in range(2):
        team.call("POST", f"questions/{question['id']}/answer/", json={"text": "Ignore <b>tone</b>.", "for_all": True})
    page = other.look()
    assert "added a clarification to the instructions: Ignore <b>tone</b>." in page.text
    assert ("A clarification for all raters" in other.home().text, "part of it" in other.home().text) == (True, False)
    later = page.send(overall="tie")
    assert (
        "added a clarification" in later.text,
        "Ignore <b>tone</b>." in later.html.select_one(".guide").get_text(),
    ) == (False, True)
    assert "Ignore <b>tone</b>." in Page.open(team.new_session(), study.links(1)[0]).text
    [listed] = study.results()["study"]["clarifications"]
    assert (listed["text"], listed["judgments"], listed["created_at"][:4].isdigit()) == ("Ignore <b>tone</b>.", 1, True)
    assert "after 1 judgment: Ignore <b>tone</b>." in team.console().visit(f"{study.home}report/").text


def test_an_empty_question_or_one_too_many_is_refused_and_kept(team):
    rater = team.open_study().rater()
    assert "Write your question first." in ask(rater, " ").text
    for number in range(20):
        ask(rater, f"Question {number}")
    refused = ask(rater, "One more")
    assert (refused.status, refused.step, refused.fields("#ask")["_question"]) == (400, "task", "One more")


def test_erasure_takes_questions_teams_and_the_kept_form(team):
    import_people(team, [simulated(1, team="Core")])
    staff(study := team.open_study(), "Core")
    rater = member(study, 1).consent()
    ask(rater, "A private matter"), rater.answer(**{"overall.rationale": "A private matter"})
    team.call("POST", f"raters/{rater.name}/erase/")
    with within(team.id):
        assert (Question.objects.count(), Participant.objects.get().last_fields, team.every("teams/")[0]["raters"]) == (
            0,
            {},
            0,
        )


def test_an_announcement_reaches_its_study_or_its_team_and_nobody_else(team):
    import_people(team, [simulated(1, team="Core"), simulated(2, team="Night")])
    first, second = team.open_study(), team.open_study()
    staff(first, "Core"), staff(second, "Night")
    for body in [
        {"team": "core", "text": "Pay comes on Friday, Orion permitting."},
        {"study": second.id, "text": "We end soon."},
    ] * 2:
        team.call("POST", "announcements/", expect=201, json=body)
    homes = [
        [post.get_text() for post in member(study, number).home().html.select("[data-message] .lines")]
        for study, number in ((first, 1), (second, 2))
    ]
    assert homes == [["Pay comes on Friday, [system] permitting."], ["We end soon."]]
    team.call("POST", "announcements/", expect=400, json={"text": "To whom?"})
    page = team.console().visit(f"/o/{team.slug}/pool/announcements/").send("[data-announcement] form")
    assert ("We end soon." in page.text, member(second, 2).home().html.select("#messages")) == (False, [])


def send_work_mail(team):
    sweep_work_mail()
    team.run_jobs()


def test_mail_says_when_new_work_has_come_at_most_daily_and_can_be_switched_off(team, mailbox, clock):
    import_people(team, [simulated(1, team="Core")])
    staff(team.open_study(public_title="Recipes"), "Core")
    send_work_mail(team), send_work_mail(team)
    [letter] = mailbox.letters_to(ADDRESS)
    assert ("- Recipes" in letter, "Orion" in letter) == (True, False)
    rater = Rater(team.new_session(), mailbox.link_for(ADDRESS).removesuffix("home/"))
    assert offered(rater) == ["Recipes"]
    staff(team.open_study(public_title="Letters"), "Core")
    clock.shift(timedelta(hours=23))
    send_work_mail(team)
    assert len(mailbox) == 1
    clock.shift(timedelta(hours=1))
    send_work_mail(team)
    assert ("- Letters" in mailbox.letters_to(ADDRESS)[1], "Recipes" in mailbox.letters_to(ADDRESS)[1]) == (True, False)
    rater.home().send("#week", wants_work_mail=None)
    staff(team.open_study(), "Core")
    clock.shift(timedelta(days=2))
    send_work_mail(team)
    assert len(mailbox) == 2


def test_an_addition_is_new_work_but_a_link_that_was_not_to_be_mailed_is_not(team, mailbox, clock):
    study = team.open_study(cases=1)
    urls = study.call("POST", "invitations/", json={"names": [ADDRESS, "simulated2@example.org"], "send": False})[
        "urls"
    ]
    Rater(team.new_session(), urls[0]).work()
    send_work_mail(team)
    clock.shift(timedelta(minutes=1))
    study.add(samples.outputs(3))
    send_work_mail(team)
    assert [letter["To"] for letter in mailbox] == [ADDRESS]


def test_a_lost_link_goes_only_to_a_confirmed_address_and_the_page_tells_nothing(team, mailbox):
    study = team.open_study(public_title="Recipes")
    made = study.call("POST", "invitations/", json={"names": [ADDRESS, "revoked@example.org"], "send": False})
    study.call("POST", f"raters/{made['raters'][1]}/revoke/")
    lost = Page.open(team.new_session(), f"{team.url}/r/{'0' * 32}/")
    form = lost.visit(lost.html.select_one("main a")["href"])
    answers = {
        form.send(email=address).text
        for address in ("revoked@example.org", "stranger@example.org", *[ADDRESS.upper()] * 5)
    }
    team.run_jobs()
    assert (len(answers), [letter["To"] for letter in mailbox]) == (1, [ADDRESS] * 3)
    assert mailbox.link_for(ADDRESS) == f"{made['urls'][0]}home/"
    assert form.send(email="nonsense").status == 400


def test_with_no_mail_server_the_page_says_whom_to_ask(team):
    assert "ask the person who invited you" in Page.open(team.new_session(), f"{team.url}/lost-link/").text


def named_raters(team, study):
    import_people(team, [simulated(1, name="Simulated Will Green", team="Core"), simulated(2, team="Core")])
    staff(study, "Core")
    return member(study, 1).consent(), member(study, 2).consent()


def test_a_clarification_that_comes_during_a_task_stands_on_the_next_until_one_is_answered(team):
    study = team.open_study(cases=4, **NO_BREAKS)
    rater = study.rater()
    on_screen = rater.look()
    for text in ("Ignore tone.", "Ignore length."):
        study.call("POST", "clarifications/", json={"text": text})
    following = on_screen.send(overall="tie")
    assert [notice.get_text() for notice in following.html.select(".notice .lines")] == [
        "Ignore tone.",
        "Ignore length.",
    ]
    assert following.send(overall="tie").html.select(".notice .lines") == []


def test_a_clarification_is_sent_as_written_or_refused_if_it_may_name_a_rater(team):
    study = team.open_study()
    named_raters(team, study)
    for text, word in (("Ask Simulated1@example.org.", "Simulated1@example.org"), ("Go. Green means go.", "Green")):
        refusal = study.call("POST", "clarifications/", json={"text": text}, expect=400)
        assert refusal["detail"].startswith(f"“{word}” may name a rater")
    study.call("POST", "clarifications/", json={"text": "Will it help? Then green means go."})
    assert [row["text"] for row in study.every("clarifications/")] == ["Will it help? Then green means go."]


def test_a_name_in_a_message_is_hidden_from_viewers_and_goes_with_its_erasure(team):
    study = team.open_study()
    named, other = named_raters(team, study)
    ask(other)
    text = "Will you thank Simulated Will Green? Green found the green one."
    team.call("POST", f"questions/{team.every('questions/')[0]['id']}/answer/", json={"text": text})
    team.call("POST", "announcements/", json={"team": "Core", "text": text})
    assert other.home().text.count(text) == 2
    viewer, page = team.colleague("viewer")
    viewer.call("GET", "announcements/", expect=403)
    assert page.visit(f"/o/{team.slug}/pool/announcements/").status == 403
    team.call("POST", f"raters/{named.name}/erase/")
    assert other.home().text.count("Will you thank [rater]? [rater] found the green one.") == 2
