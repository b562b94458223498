"""Tags and comments on cases."""

import io
from zipfile import ZipFile

from tests.analytics.browsing.test_browsing import cases_on, listing
from tests.support import samples
from tests.support.studies import disputed_study


def tags(study):
    return sorted((row["case"], row["tag"]) for row in study.every("tags/"))


def test_ticked_cases_or_all_that_match_can_be_tagged(team):
    study, console = team.draft(), team.console()
    study.upload("outputs", samples.outputs(60))
    page = listing(console, study).send("#tag-cases", tag=" Needs  work ", cases=["q1", "q2"])
    assert "added to 2 cases" in page.text
    page = listing(console, study, search="question 1").send("#tag-cases", tag="needs WORK", all_matching="on")
    assert "added to 10 cases" in page.text
    assert cases_on(listing(console, study, tag="Needs work")) == ["q1", "q2", *(f"q{n}" for n in range(10, 20))]
    assert (
        study.call("POST", "tags/remove/", json={"tag": "needs work", "matching": "search=question 1"})["changed"] == 11
    )
    assert tags(study) == [("q2", "Needs work")]
    for wrong in (
        {"cases": ["q3", "unheard-of"]},
        {},
        {"cases": ["q3"], "matching": ""},
        {"cases": ["q3"], "tag": " "},
    ):
        study.call("POST", "tags/add/", json={"tag": "x"} | wrong, expect=400)
    assert "Type the tag’s name" in listing(console, study).send("#tag-cases", cases="q3").text
    assert len(tags(study)) == 1


def test_a_case_with_only_imported_ratings_can_be_tagged_until_it_is_removed(team):
    study = team.draft()
    study.upload("ratings", "case,rater,left,right,winner\nc1,r,A,B,left\nc2,r,A,B,left")
    page = team.console().visit(f"{study.home}cases/read/?case=c2").send("#add-tag", tag="odd")
    assert cases_on(listing(page, study, tag="odd")) == ["c2"]
    study.call("DELETE", "ratings/")
    assert tags(study) == []


def test_only_its_author_removes_a_comment_and_a_viewer_only_reads(team):
    study = team.open_study(cases=1)
    team.call("POST", f"raters/{study.rater().name}/edit/", json={"name": "Ada Lovelace"})
    address = f"{study.home}cases/read/?case=q1"
    page = team.console().visit(address).send("#add-comment", text="<b>Ask</b> Lovelace.")
    [comment] = study.every("comments/?case=q1")
    assert comment["text"] == "<b>Ask</b> [rater]."
    assert comment["author"] in page.html.select_one("[data-comment]").text and page.html.select("[data-comment] time")
    (manager, managers), (_, viewers) = team.colleague("manager"), team.colleague("viewer")
    manager.call("POST", f"studies/{study.id}/comments/{comment['id']}/remove/", expect=409)
    assert managers.visit(address).html.select("[data-comment] form") == []
    read = viewers.visit(address)
    assert "<b>Ask</b> [rater]." in read.text and not read.html.select("main form[method=post]")
    assert page.send("[data-comment] form").html.select("[data-comment]") == study.every("comments/") == []


def test_notes_are_in_the_organizations_export_and_in_nothing_that_is_shared(team):
    study = team.open_study(cases=1)
    (rater := study.rater()).answer()
    study.call("POST", "tags/add/", json={"tag": "zebra", "cases": ["q1"]})
    study.call("POST", "comments/", json={"case": "q1", "text": "A zebra."})
    study.results()

    def files_with_notes(response):
        with ZipFile(io.BytesIO(response.content)) as archive:
            return sorted(name.partition(".")[0] for name in archive.namelist() if b"zebra" in archive.read(name))

    assert files_with_notes(team.call("GET", "organization/export/")) == ["studies_casecomment", "studies_casetag"]
    assert files_with_notes(study.call("GET", "bundle/")) == []
    assert "zebra" not in study.call("GET", "report/").text + str(rater.data())


def test_a_seal_hides_earlier_notes_and_the_names_in_later_ones(team):
    study = team.draft(title="A release")
    study.upload("outputs", samples.outputs(2))
    study.call("POST", "tags/add/", json={"tag": "new one is longer", "cases": ["q1"]})
    study.call("POST", "comments/", json={"case": "q1", "text": "The longer one is new."})
    study.call("PATCH", json={"analysis": {"sealed": True}}), study.call("POST", "open/")
    study.call("POST", "tags/add/", json={"tag": "Orion rambles", "cases": ["q1"]}, expect=400)
    study.call("POST", "tags/add/", json={"tag": "typo", "cases": ["q1"]})
    study.call("POST", "comments/", json={"case": "q1", "text": "This must be Orion."})
    console = team.console()
    assert tags(study) == [("q1", "typo")]
    assert [row["text"] for row in study.every("comments/")] == ["This must be [system]."]
    shown = console.visit(f"{study.home}cases/read/?case=q1").response.text + listing(console, study).response.text
    assert "longer" not in shown and "Orion" not in shown
    assert cases_on(listing(console, study, tag="new one is longer")) == []
    study.call("POST", "close/")
    assert (len(tags(study)), study.every("comments/")[1]["text"]) == (2, "This must be Orion.")


def test_whoever_resolves_a_dispute_or_is_rating_reads_no_note(team):
    study, console = disputed_study(team, cases=1), team.console()
    study.call("POST", "comments/", json={"case": "q1", "text": "A zebra."})
    assert "zebra" not in console.visit(f"{study.home}review/adjudicate/").text
    study = team.open_study(cases=2)
    console.visit(study.home).send("[action$='raters/me/']").send().send(overall="tie")
    for path in ("tags/", "comments/"):
        study.call("GET", path, expect=409)
    study.call("POST", "tags/add/", json={"tag": "x", "cases": ["unheard-of"]}, expect=409)
    study.call("POST", "exclusions/", json={"case": "unheard-of", "reason": "x"}, expect=409)


def test_a_repeat_and_a_wrong_tag_are_answered_in_plain_words(team):
    study = team.open_study(cases=1)
    page = team.console().visit(f"{study.home}cases/read/?case=q1").send("#add-tag", tag="odd")
    assert "No case needed the tag, so nothing changed." in page.send("#add-tag", tag="odd").text
    assert "Tag: " in page.send("#add-tag", tag="x" * 41).text


def test_a_comment_that_is_too_long_is_shown_again(team):
    study, long = team.open_study(cases=1), "<b>" + "x" * 5000
    page = team.console().visit(f"{study.home}cases/read/?case=q1").send("#add-comment", text=long)
    assert "Your text: " in page.text and page.fields("#refused-text")["text"] == long
    assert "Shorter." in page.send("#refused-text", text="Shorter.").html.select_one("[data-comment]").text
