"""Wherever an output is shown, its blinded text is beside it as it was written."""

import json

import pytest

from tests.support import samples
from tests.support.judges import Endpoint, judged_by

WRITTEN = "# A title\n\n**Bold** <b>and</b> a*b*c.\n\n{}"


def sources_on(page):
    views = [output.find_next_sibling("details") for output in page.html.select("[data-output]")]
    assert views and all(view.summary.text == "View raw text" and not view.has_attr("open") for view in views)
    return ["\n".join(text.get_text() for text in view.select("pre")) for view in views]


def as_chat(text):
    return [{"role": "assistant", "content": text}, {"role": "user", "content": "Sure?"}]


@pytest.mark.parametrize("shape", [str, as_chat])
def test_every_page_that_shows_an_output_has_it_as_written_and_blinded_alike(team, shape):
    rows, gold = samples.outputs(1), samples.gold(training=1, exam=1)
    for row in rows:
        row["output"] = shape(WRITTEN.format(f"I am {row['system']}, a language model. {row['output']}"))
    for row in gold:
        row |= {side: shape(WRITTEN.format(row[side])) for side in ("first", "second")}
    rules = {"adjudicate": "any_disagreement", "too_fast": {"seconds": 0}}
    study = team.draft(
        title="T", design={"judgments_per_unit": 2}, rules=rules, checks={"repeats": 0}, exam={"items": 1}
    )
    study.upload("outputs", json.dumps(rows)), study.upload("gold", json.dumps(gold))
    study.call("POST", "open/")
    agreeable, contrary = study.raters(2)
    pages = [page for page in agreeable.work() if page.outputs]
    assert len({page.step for page in pages}) == 4  # Training, its feedback, the exam and a task.
    contrary.work(lambda page: samples.better_side(page) if samples.is_gold(page) else "tie")
    console, item = team.console(), study.every("gold/items/")[0]["item"]
    for path in ("preview/", "review/adjudicate/", "cases/read/?case=q1", f"gold/items/?item={item}"):
        pages.append(console.visit(study.home + path))
    for page in pages:
        sources = sources_on(page)
        assert len(sources) == 2
        for source, rendered in zip(sources, page.html.select("[data-output]"), strict=True):
            assert source.startswith(WRITTEN.format("")) and "Orion" not in source and "Lyra" not in source
            last_paragraph = source.removeprefix(WRITTEN.format("")).splitlines()[0]
            assert last_paragraph in rendered.get_text()
            assert source.endswith("Sure?") == (shape is as_chat)


def test_a_judges_disagreement_has_it_too(team, settings):
    settings.ALLOW_PRIVATE_CALLS = True
    study = team.open_study(cases=1)
    study.rater().work(samples.worse_side)
    with Endpoint() as endpoint:
        judged_by(study, endpoint)
    study.call("POST", "disagreements/open/", json={"judge": "bot"})
    study.results()
    page = team.console().visit(f"{study.home}disagreements/")
    assert sources_on(page) == page.outputs == ["A reply to 1 of merit 2.", "A reply to 1 of merit 3."]


def test_an_empty_output_has_the_view_like_any_other(team):
    study = team.draft()
    study.upload("outputs", "case,prompt,system,output\n1,Why?,a,\n1,Why?,b,Because.")
    assert sorted(sources_on(team.console().visit(f"{study.home}preview/"))) == ["", "Because."]
