import pytest

from studies.protocol.yaml_text import from_yaml
from tests.support import samples
from tests.support.needs import EXAMPLES


def test_the_form_writes_the_same_protocol_as_the_api(team):
    form = team.console().visit("/o/acme/studies/new/form/").send(title="T", add_criterion="")
    form.send(**{"criteria.1.key": "tone", "exam.items": "5", "pay.per_task": "0.1"})
    criteria = [{"key": "overall"}, {"key": "tone"}]
    team.draft(title="T", criteria=criteria, exam={"items": 5}, pay={"per_task": "0.10"})
    by_form, by_api = team.every("studies/")
    assert by_form["protocol"] == by_api["protocol"]


def test_a_mistake_stands_beside_its_field_and_loses_nothing(team):
    page = (
        team.console()
        .visit("/o/acme/studies/new/form/")
        .send(title="T", instructions="Kept.", **{"exam.pass_mark": "80"})
    )
    assert [field["name"] for field in page.html.select("[aria-invalid]")] == ["exam.pass_mark"]
    assert (page.fields()["instructions"], team.every("studies/")) == ("Kept.", [])


def test_saving_an_untouched_form_changes_nothing(team):
    study = team.draft(instructions="One\n\nTwo", pay={"per_task": "0.125", "currency": "EUR"}, breaks={"minutes": 0})
    before, console = study.call("GET"), team.console()
    for path in ("protocol/edit/", "protocol/yaml/"):
        assert console.visit(study.home + path).send().response.url.endswith(study.home)
        assert study.call("GET") == before


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/protocol.yaml")), ids=lambda path: path.parent.name)
def test_the_form_loses_nothing_of_any_example(team, path):
    study = team.draft(**from_yaml(path.read_text("utf-8")))
    before = study.call("GET")
    assert team.console().visit(f"{study.home}protocol/edit/").send().response.url.endswith(study.home)
    assert study.call("GET") == before


def test_the_form_writes_designs_rules_and_any_form(team):
    typed = {
        **{"criteria.0.form": "checklist", "criteria.0.items": "Is right (+2)\nIs rude (-1)", "criteria.0.levels": "x"},
        **{"criteria.1.key": "best", "design.pairs": "Baseline: gpt: 4", "design.sample.cases": "9"},
        **{"design.slices": "topic, language", "rules.exclude": "conflict: Built it: any part"},
        **{"analysis.sealed": "true", "analysis.generalize_to": "cases"},
    }
    team.console().visit("/o/acme/studies/new/form/").send(title="T", add_criterion="").send(**typed)
    [protocol] = [study["protocol"] for study in team.every("studies/")]
    assert [item["weight"] for item in protocol["criteria"][0]["items"]] == [2, -1]
    assert (protocol["design"]["pairs"], protocol["design"]["slices"]) == (
        {"baseline": "gpt: 4"},
        ["topic", "language"],
    )
    assert protocol["rules"]["exclude"] == [{"key": "conflict", "when": "Built it: any part"}]
    assert (protocol["analysis"]["sealed"], protocol["analysis"]["generalize_to"]) == (True, ["cases"])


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
