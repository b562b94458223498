import pytest

from tests.support.workforce import import_people, simulated

CLEAN = (
    "email,name,team,population,languages,paypal\n"
    "simulated1@example.org,Simulated One,Medical,expert,de;en,pay1@example.org\n"
    "simulated2@example.org,Simulated Two,Medical;Legal,crowd,fr,\n"
)
MESSY = (
    "Our contractors\r\n\r\n"
    "E-Mail;Full name;Teams;Kind;Language;PayPal\r\n"
    'Simulated1@Example.org ;Simulated  One;Medical;Experts;"German, English";PAY1@example.org\r\n'
    ";;;;;\r\n"
    "simulated2@example.org;Simulated Two;medical;Crowd workers;French;\r\n"
    "simulated2@example.org;;Legal;;;\r\n"
)
COLUMNS = ("email", "name", "teams", "population", "languages", "paypal")


def pool(team, query=""):
    return sorted([row[name] for name in COLUMNS] for row in team.every(f"raters/{query}"))


@pytest.mark.parametrize("content", [CLEAN, MESSY, MESSY.encode("utf-16")])
def test_a_list_keeps_teams_kinds_and_languages_and_invites_and_mails_nobody(team, mailbox, content):
    study = team.open_study()
    assert import_people(team, content)["added"] == 2
    team.run_jobs()
    assert pool(team) == [
        ["simulated1@example.org", "Simulated One", ["Medical"], "expert", ["de", "en"], "pay1@example.org"],
        ["simulated2@example.org", "Simulated Two", ["Legal", "Medical"], "crowd", ["fr"], ""],
    ]
    assert (list(mailbox), study.every("raters/")) == ([], [])


@pytest.mark.parametrize("content", [CLEAN, "name,group\nSimulated One,Medical\nSimulated Two,\n"])
def test_a_preview_changes_nothing_and_the_same_list_again_adds_nobody(team, content):
    assert (import_people(team, content, dry_run=True)["added"], pool(team), team.every("teams/")) == (2, [], [])
    import_people(team, content)
    again = import_people(team, content)
    assert (again["added"], again["updated"], again["unchanged"], again["notes"], len(pool(team))) == (0, 0, 2, [], 2)


def test_what_differs_is_kept_and_named_unless_it_is_to_be_overwritten(team):
    import_people(team, CLEAN)
    changed = "email,population,languages,paypal,team\nsimulated2@example.org,expert,es,pay2@example.org,Night\n"
    answer = import_people(team, changed)
    assert answer["people"][0]["kept"] == [
        "Their kind stays “Crowd workers”. The list says “Experts”.",
        "Their languages stay French. The list says “Spanish”.",
    ]
    assert all(answer["people"][0]["rater"] in note for note in answer["notes"]) and len(answer["notes"]) == 2
    assert pool(team)[1][2:] == [["Legal", "Medical", "Night"], "crowd", ["fr"], "pay2@example.org"]
    assert import_people(team, changed, overwrite=True)["notes"] == []
    assert pool(team)[1][3:5] == ["expert", ["es"]]


def test_an_invitation_says_which_choices_it_ignored(team):
    import_people(team, CLEAN)
    study, who = team.open_study(), {"names": ["simulated1@example.org"]}
    assert study.call("POST", "invitations/", json=who | {"group": "day"})["notes"] == []
    notes = study.call("POST", "invitations/", json=who | {"population": "users", "group": "night"})["notes"]
    assert [note.partition(". ")[2] for note in notes] == [
        "Their kind stays “Experts”.",
        "They had a link to this study, and their group stays as it was.",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("email,population\na@example.org,wizard\n", "Line 2: “wizard” is no kind of rater"),
        ("email,languages\na@example.org,de\nb@example.org,Elvish\n", "Line 3: “Elvish” is no language"),
        ("email\na@example.org\nnot an address\n", "Line 3: “not an address” is not an e-mail address"),
        ("email,hours\na@example.org,plenty\n", "Line 2: Give a number of hours"),
        ("name\nSimulated\nsimulated\n", "Line 3: “simulated” is on line 2 too"),
        ("email,population\na@example.org,expert\na@example.org,crowd\n", "Line 3: “a@example.org” is on line 2 too"),
        ("colour\nred\n", "`email` or `name`"),
        ("email\n" + "".join(f"a{number}@example.org\n" for number in range(5001)), "at most 5,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_list_names_its_line_and_stores_nothing(team, content, message):
    assert message in import_people(team, content, expect=400)["detail"]
    assert pool(team) == []


def test_the_console_previews_a_list_and_imports_it_once(team):
    import_people(team, [{"email": "simulated2@example.org", "population": "users"}])
    form = team.console().visit(f"/o/{team.slug}/pool/import/")
    preview = form.send("#import", files={"file": ("people.csv", CLEAN)}, team="<b>New</b>")
    assert "New to the pool 1 Known, and to be updated 1" in preview.text
    assert ("Their kind stays “Real users”." in preview.text, preview.html.select("main b"), len(pool(team))) == (
        True,
        [],
        1,
    )
    for _ in range(2):
        page = preview.send("#confirm-import", overwrite="yes")
    assert [row[2:4] for row in pool(team)] == [
        [["<b>New</b>", "Medical"], "expert"],
        [["<b>New</b>", "Legal", "Medical"], "crowd"],
    ]
    assert page.response.url.endswith("/pool/")
    assert "Line 2" in form.send("#import", files={"file": ("people.csv", "email\nnobody\n")}).text


def test_many_are_edited_at_once_by_ticking_or_by_selecting_all_that_match(team):
    import_people(
        team,
        [
            {"email": f"simulated{number}@example.org", "languages": "de" if number < 55 else "fr", "team": "Old"}
            for number in range(60)
        ],
    )
    page = team.console().visit(f"/o/{team.slug}/pool/?language=de")
    action = page.html.select_one("#edit-ticked .primary")["formaction"]
    changes = {
        "all_matching": "on",
        "add_teams": "Berlin",
        "remove_teams": "Old",
        "add_languages": "English",
        "population": "expert",
    }
    done = page.session.post(team.url + action, data=page.fields("#ticked") | changes)
    assert "Saved for 55 raters." in done.text
    assert {str(row[2:5]) for row in pool(team)} == {
        "[['Berlin'], 'expert', ['de', 'en']]",
        "[['Old'], 'internal', ['fr']]",
    }


def test_a_bulk_edit_says_what_it_passed_over_and_refuses_a_stranger(team):
    import_people(team, [simulated(1)])
    chosen = [row["rater"] for row in team.every("raters/")]
    answer = team.call("POST", "raters/edit/", json={"raters": chosen, "population": "expert"})
    assert (answer["notes"], pool(team)[0][3]) == (["1 simulated rater stays simulated."], "simulated")
    team.call("POST", "raters/edit/", expect=400, json={"raters": [*chosen, "rater-nobody"], "add_teams": ["Core"]})
    assert team.every("teams/") == []


def test_a_preview_names_each_change_what_the_list_says_and_the_unread_columns(team):
    import_people(team, "email,name,hours\none@example.org,Simulated One,12")
    content = "email,name,Hours/week,paypal,team,group,Squad\none@example.org,Simulated One,30,pay@example.org,A,B,C"
    preview = import_people(team, content, dry_run=True)
    [entry] = preview["people"]
    assert entry["changes"] == ["Their PayPal address becomes pay@example.org.", "They join A and B."]
    assert entry["kept"] == ["Their hours a week stay 12. The list says “30”."]
    assert preview["notes"][0] == "Not read: “Squad”."


def test_a_total_a_named_address_and_a_cell_with_no_value_are_read_as_meant(team):
    content = "name,email,languages,hours\n,Simulated One <One@example.org>,N/A,-\nTotal,,,15"
    people = import_people(team, content)["people"]
    assert [(person["name"], person["email"], person["languages"]) for person in people] == [
        ("Simulated One", "one@example.org", [])
    ]


def test_a_refusal_in_the_console_sets_code_as_code(team):
    page = team.console().visit(f"/o/{team.slug}/pool/import/")
    page = page.send("#import", files={"file": ("people.csv", "one@example.org\ntwo@example.org")})
    assert [code.get_text() for code in page.html.select(".notice.error code")][:2] == ["email", "name"]
