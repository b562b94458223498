from tests.support import samples


def test_a_bad_upload_shows_its_line_and_cause(team):
    page = team.console().visit(team.draft().home)
    page = page.upload("gold", "gold.csv", "prompt,first,second,answer\nQ,a,b,maybe")
    assert "upload it again. Line 2: The answer “maybe” is not one of first, second" in page.text


def test_links_are_made_and_can_be_copied_again(team):
    study = team.open_study()
    page = team.console().visit(f"{study.home}raters/").send("#invitation", names="First colleague\n\nSecond colleague")
    raters = team.every(f"studies/{study.id}/raters/")
    assert [rater["name"] for rater in raters] == ["First colleague", "Second colleague"]
    assert [button["data-copy"] for button in page.html.select("[data-copy]")] == [rater["url"] for rater in raters]


def test_a_member_who_rates_is_always_the_same_rater(team):
    home = team.console().visit(team.open_study().home)
    assert len({home.send("[action$='raters/me/']").response.url for _ in range(2)}) == 1


def test_users_text_stays_text_on_every_page(team):
    markup = "<i id=injected>x</i>"
    study = team.draft(title=markup, instructions=markup, criteria=[{"key": "overall", "question": markup}])
    study.upload("outputs", [row | {"system": markup + row["system"], "prompt": markup} for row in samples.outputs(1)])
    study.upload("ratings", f"case,rater,left,right,winner\n1,{markup},{markup},B,left")
    [link] = study.call("POST", "invitations/", json={"names": [markup]})["urls"]
    study.results()
    console = team.console()
    pages = [console.visit(study.home + path) for path in ("", "raters/", "results/", "protocol/", "preview/")]
    study.call("POST", "open/")
    pages += [console.visit("/o/acme/"), console.visit(link), console.visit(link).send()]
    assert all(markup in page.text and not page.html.select("#injected") for page in pages)
