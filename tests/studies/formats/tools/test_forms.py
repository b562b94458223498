"""MTurk's and Label Studio's forms. In the samples Orion is the better system, and changes sides from task to task."""

import json
from collections import Counter

import pytest

from juryroom.analysis import analyze
from juryroom.core.errors import Refusal
from studies.formats.tools.form_questions import asks_for_the_worse
from tests.studies.formats.test_other_tools import ratings_of
from tests.studies.formats.tools.files import misread, upload
from tests.support import samples


def task(number):
    first, second = ("Orion", "Lyra") if number % 2 == 0 else ("Lyra", "Orion")
    return {"code": f"k{number // 2}", "text1": "One", "system1": first, "text2": "Two", "system2": second}


def mturk(**answers):
    rows = [
        {"HITId": f"h{number}", "WorkerId": "w1", "AssignmentStatus": "Approved"}
        | {f"Input.{name}": cell for name, cell in task(number).items()}
        | {f"Answer.{name}": cell for name, cell in zip(answers, cells, strict=True)}
        for number, cells in enumerate(zip(*answers.values(), strict=True))
    ]
    return samples.as_csv(rows)


def label_studio(**answers):
    """Each task is on a line of its own, after the opening bracket, as the rows of `mturk` are after the header."""
    tasks = []
    for number, cells in enumerate(zip(*answers.values(), strict=True)):
        results = [
            {"from_name": name, "to_name": "text1", "value": {"choices": cell.split("|")}}
            for name, cell in zip(answers, cells, strict=True)
        ]
        tasks.append({"id": number, "data": task(number), "annotations": [{"completed_by": 1, "result": results}]})
    return "[\n" + ",\n".join(map(json.dumps, tasks)) + "\n]"


def rankings(*tasks):
    """Each task is the systems as listed, and what the Ranker saved."""
    records = []
    for number, (listed, saved) in enumerate(tasks):
        items = [{"id": name, "model": name} for name in listed]
        annotation = {"completed_by": 1, "result": [{"from_name": "rank", "value": {"ranker": saved}}]}
        records.append({"id": number, "data": {"items": items}, "annotations": [annotation]})
    return json.dumps(records)


def wins(study):
    won = Counter()
    for (left, right, winner), count in ratings_of(study, "left", "right", "winner").items():
        won[{"left": left, "right": right}.get(winner, winner)] += count
    return won


def analyzed(tmp_path, content, **options):
    (file := tmp_path / "ratings").write_bytes(content if isinstance(content, bytes) else content.encode())
    return analyze(file, **options).results["criteria"]


def test_the_stray_cell_is_named_and_the_other_rows_are_votes(team, tmp_path):
    name, content = misread("mturk-stray.csv")
    refusal = upload(study := team.draft(), (name, content), kind="ratings", expect=400)
    assert refusal["detail"].startswith("Line 3: The answer “7”")
    with pytest.raises(Refusal, match="Line 3"):
        analyzed(tmp_path, content)
    rows = content.splitlines()
    study.upload("ratings", b"\n".join(rows[:2] + rows[3:]))
    assert wins(study) == {"orion": 29, "lyra": 6}


@pytest.mark.parametrize("mapping", [[], ["winner=Answer.best"], ["winner=best"], ["winner=Answer.worst"]])
def test_best_and_worst_give_the_same_winner(team, mapping):
    upload(study := team.draft(), misread("mturk-best-worst.csv"), kind="ratings", map=mapping)
    assert wins(study) == {"orion": 30, "lyra": 6}


@pytest.mark.parametrize("export", [mturk, label_studio])
@pytest.mark.parametrize(("best", "worst"), [("AB", "BA"), (["text1", "Text 2"], ["Lyra", "Lyra"])])
def test_the_output_picked_as_worst_never_leads(tmp_path, export, best, worst):
    criteria = analyzed(tmp_path, export(best=list(best) * 5, worst=list(worst) * 5))
    assert {key: results["ranking"][0]["system"] for key, results in criteria.items()} == {
        "best": "Orion",
        "worst": "Orion",
    }


def test_names_that_ask_for_the_worse_output():
    worse = "worst worse_summary worstFluency worst1 least_helpful loser more_toxic best_worst_worst 最差"
    better = "best preferred best_worst_best better_or_worse least_toxic fewer_errors least_bad harmless overall"
    assert list(filter(asks_for_the_worse, f"{worse} {better}".split())) == worse.split()


@pytest.mark.parametrize("export", [mturk, label_studio])
@pytest.mark.parametrize(
    ("usual", "stray"),
    [
        ("AB", "7"),
        ("AB", "A|B"),
        ("AB", "no idea " * 40),
        ("35", "3|4"),
        ("35", "no idea " * 40),
        ("XZ", "hm " * 80),
        (["yes", "no"], "yes|no"),
    ],
    ids=lambda value: value[:7],
)
def test_one_stray_answer_is_refused_by_its_line(tmp_path, export, usual, stray):
    answers = list(usual) * 5
    answers[1] = stray
    with pytest.raises(Refusal, match="Line 3"):
        analyzed(tmp_path, export(pick=answers))


def test_one_letter_or_missing_answer_does_not_turn_scores_into_votes(team):
    scale = {"key": "pick", "form": "scale", "question": "?", "levels": ["Bad", "Good"]}
    study = team.draft(criteria=[scale])
    assert "Line 6" in study.upload("ratings", mturk(pick="1212A"), expect=400)["detail"]
    study.upload("ratings", mturk(pick=[*"1212", "n/a"]))
    assert ratings_of(study, "label")[("1",)] == 2


def test_a_stray_cell_among_ticks_is_refused_by_its_line(tmp_path):
    with pytest.raises(Refusal, match="Line 3"):
        analyzed(tmp_path, mturk(**{"best.A": ["true", "7", "false"], "best.B": ["false", "false", "true"]}))


def test_a_forms_columns_are_mapped_by_their_titles_in_the_console_too(team):
    content = mturk(fluent="BABA", correct="ABAB")
    study = team.draft()
    check = team.console().visit(study.home).send("#upload-ratings", files={"file": ("batch.csv", content)})
    assert check.html.select_one('option[value="winner=Answer.correct"]')
    mapping = ["winner=Answer.correct", "case=Input.code", "rater=WorkerId"]
    study.upload("ratings", content, map=mapping)
    assert (wins(study), ratings_of(study, "case")) == ({"Orion": 4}, {("k0",): 2, ("k1",): 2})


def test_several_questions_can_be_mapped_and_an_unknown_one_is_refused(tmp_path):
    content = mturk(fluent="1212", correct="ABAB", short="AAAA")
    criteria = analyzed(tmp_path, content, columns={"winner": ["Answer.fluent", "Answer.correct"]})
    assert {key: results["form"] for key, results in criteria.items()} == {"fluent": "pairwise", "correct": "pairwise"}
    with pytest.raises(Refusal, match=r"no question “Answer\.best”"):
        analyzed(tmp_path, content, columns={"winner": "Answer.best"})


def test_a_ranking_that_is_saved_as_it_was_shown_is_no_answer(team):
    export = rankings(
        (["Lyra", "Orion"], {"rank": ["Lyra", "Orion"]}),
        (["Lyra", "Orion"], {"rank": ["Orion", "Lyra"]}),
        (["2", "1"], {"rank": ["1", "2"]}),  # Label Studio shows whole-number ids in ascending order.
    )
    stored = (study := team.draft()).upload("ratings", export)
    assert wins(study) == {"Orion": 1}
    assert stored["notes"][0] == "Left out: rankings that nobody moved or finished (2)."


def test_a_ranking_that_was_dragged_into_a_bucket_counts_in_any_order(team):
    listed = ["Orion", "Lyra"]
    saved = [{"_": [], "ranked": listed}, {"_": listed, "ranked": []}, {"_": ["Orion"], "ranked": ["Lyra"]}]
    (study := team.draft()).upload("ratings", rankings(*((listed, columns) for columns in saved)))
    assert wins(study) == {"Orion": 1}


def test_leaving_out_untouched_rankings_never_makes_the_winner(team):
    first, second = ["Orion", "Lyra"], ["Lyra", "Orion"]
    fixed_order = rankings(*[(first, {"rank": first})] * 30, *[(first, {"rank": second})] * 10)
    assert "cannot say whether “Lyra” or “Orion”" in team.draft().upload("ratings", fixed_order, expect=400)["detail"]
    shuffled = rankings(*[(first, {"rank": first})] * 20, *[(second, {"rank": first})] * 20)
    (study := team.draft()).upload("ratings", shuffled)
    assert wins(study) == {"Orion": 20}
