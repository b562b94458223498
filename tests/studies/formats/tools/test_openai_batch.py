from itertools import permutations

import pytest

from tests.studies.formats.test_other_tools import outputs_of, prompts_of
from tests.studies.formats.tools.files import lines, misread, upload

ASKED = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Why?"}]


def request(case="q1", url="/v1/chat/completions", **body):
    return {"custom_id": case, "method": "POST", "url": url, "body": body or {"messages": ASKED}}


def result(case="q1", status=200, **body):
    response = {"status_code": status, "body": {"model": "orion", **body}}
    return {"id": "batch_req_1", "custom_id": case, "response": response, "error": None}


def chat(case="q1", finish_reason="stop", **message):
    return result(case, choices=[{"message": {"role": "assistant", **message}, "finish_reason": finish_reason}])


def message_item(part):
    return {"type": "message", "role": "assistant", "content": [part]}


def shared_files():
    return [misread(f"openai-batch/{name}.jsonl") for name in ("requests", "zq-orion", "zq-lyra")]


def test_files_join_on_custom_id_in_any_order(team):
    for files in permutations(shared_files()):
        stored = upload(study := team.draft(), *files)
        assert (stored["added"], stored["systems"]) == (2, ["zq-lyra", "zq-orion"])
        assert prompts_of(study) == {"q0": "Name a prime above 10.", "q1": "Give the capital of Peru."}
        assert outputs_of(study) == {
            ("q0", "zq-orion"): "11",
            ("q1", "zq-orion"): "Lima",
            ("q0", "zq-lyra"): "9",
            ("q1", "zq-lyra"): "Cusco",
        }


def test_the_console_takes_a_batch_with_its_error_file(team):
    expired = {"id": "batch_req_2", "custom_id": "q2", "response": None, "error": {"code": "batch_expired"}}
    other = result(model="lyra", choices=[{"message": {"role": "assistant", "content": "Just so."}}])
    files = [
        ("errors.jsonl", lines(expired)),
        ("output.jsonl", lines(chat(content="So."), other)),
        ("input.jsonl", lines(request("q2"), request("q1"))),
    ]
    study = team.draft()
    check = team.console().visit(study.home).send("#upload-outputs", files=[("file", file) for file in files])
    assert all(text in check.text for text in ("OpenAI batch requests", "failed calls to a model (1)"))
    page = check.send("#check-upload", store="").visit(f"{study.home}preview/")
    assert ("Be brief." in page.prompt, sorted(page.outputs)) == (True, ["Just so.", "So."])


@pytest.mark.parametrize(
    ("asked", "answered", "prompt", "output"),
    [
        (request(), chat(content=None, refusal="I cannot help."), ASKED, "I cannot help."),
        (request(), chat(content="So.", reasoning_content="Hm."), ASKED, "So."),
        (request(url="/v1/completions", prompt="Why?"), result(choices=[{"text": " So."}]), "Why?", "So."),
        (
            request(url="/v1/responses", instructions="Be brief.", input="Why?"),
            result(output=[{"type": "reasoning", "summary": []}, message_item({"type": "output_text", "text": "So."})]),
            ASKED,
            "So.",
        ),
        (
            request(url="/v1/responses", input=[{"role": "user", "content": [{"type": "input_text", "text": "Why?"}]}]),
            result(output=[message_item({"type": "refusal", "refusal": "I cannot help."})]),
            "Why?",
            "I cannot help.",
        ),
    ],
)
def test_each_endpoints_bodies_are_read(team, asked, answered, prompt, output):
    upload(study := team.draft(), ("input.jsonl", lines(asked)))
    upload(study, ("output.jsonl", lines(answered)))
    assert (prompts_of(study), outputs_of(study)) == ({"q1": prompt}, {("q1", "orion"): output})


def test_failed_lines_are_left_out(team):
    results = [
        result("q1", 429, error={"message": "Slow down."}),
        chat("q2", "content_filter", content=None),
        result("q3", status=200, output=[], error={"code": "server_error"}),
        chat("q4", content="So."),
    ]
    requests = lines(*(request(f"q{number}", url="/v1/completions", prompt=f"Why {number}?") for number in range(1, 5)))
    stored = upload(study := team.draft(), ("input.jsonl", requests), ("output.jsonl", lines(*results)))
    assert (outputs_of(study), stored["notes"]) == (
        {("q4", "orion"): "So."},
        ["Left out: failed calls to a model (3)."],
    )
    assert (
        "Every request in this file failed" in upload(study, ("errors.jsonl", lines(results[0])), expect=400)["detail"]
    )


def test_results_without_their_requests_are_refused_in_one_sentence(team):
    refusal = upload(team.draft(), ("output.jsonl", lines(chat(content="So."), chat("q2", content="No."))), expect=400)
    assert refusal["detail"] == (
        "Line 1: These batch results hold no prompts, and no request has the custom_id “q1”. Upload the batch’s file "
        "of requests with them."
    )


def test_requests_may_differ_in_their_system_message_and_in_nothing_else(team):
    study = team.draft()
    upload(study, ("orion.jsonl", lines(request())), ("lyra.jsonl", lines(request(messages=ASKED[1:]))))
    assert prompts_of(study) == {"q1": "Why?"}
    other = request(messages=[{"role": "user", "content": "Why? In French."}])
    assert "already has another prompt" in upload(study, ("vega.jsonl", lines(other)), expect=400)["detail"]


def test_embeddings_are_refused_and_a_table_with_a_custom_id_is_a_table(team):
    embeddings = ("input.jsonl", lines(request(url="/v1/embeddings", input="Why?")))
    assert "asks for no text" in upload(team.draft(), embeddings, expect=400)["detail"]
    assert team.draft().upload("outputs", "custom_id,prompt,model,response\n1,Why?,Orion,So.")["recognized_as"] == []
