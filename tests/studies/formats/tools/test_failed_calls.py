import pytest

from tests.studies.formats.test_other_tools import outputs_of, ratings_of
from tests.studies.formats.tools.files import lines, upload


@pytest.mark.parametrize("marker", ["$ERROR$", "ERROR", {"content": "$ERROR$"}])
def test_a_failed_turn_of_mt_bench_is_left_out_with_the_turns_after_it(team, marker):
    questions = lines(*({"question_id": number, "turns": [f"Why {number}?", "Sure?"]} for number in (1, 2)))
    answers = lines(
        {"question_id": 1, "model_id": "orion", "choices": [{"turns": ["It printed $ERROR$.", marker]}]},
        {"question_id": 2, "model_id": "orion", "choices": [{"turns": [marker, "Yes."]}]},
    )
    stored = upload(study := team.draft(), ("question.jsonl", questions), ("orion.jsonl", answers))
    assert outputs_of(study) == {("1", "orion"): "It printed $ERROR$."}
    assert stored["notes"] == ["Left out: failed calls to a model (3)."]


def test_the_marker_is_a_failure_in_a_table_too_and_a_plain_error_is_an_output(team):
    stored = (study := team.draft()).upload("outputs", "case,prompt,Orion,Lyra\n1,Which log level?,$ERROR$,ERROR")
    assert outputs_of(study) == {("1", "Lyra"): "ERROR"}
    assert stored["notes"] == ["Left out: failed calls to a model (1)."]


def test_an_alpaca_eval_row_with_no_output_is_left_out(team):
    rows = [{"instruction": "Why?", "generator": "orion", "output": output} for output in (None, "So.")]
    (study := team.draft()).upload("outputs", lines(*rows))
    assert list(outputs_of(study).values()) == ["So."]


def test_the_marker_as_a_judges_verdict_is_a_failure(team):
    (study := team.draft()).upload("ratings", "case,rater,kind,left,right,winner\n1,j,judge,Orion,Lyra,$ERROR$")
    assert ratings_of(study, "winner") == {("failed",): 1}
