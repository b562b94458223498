"""What `promptfoo eval -o` writes, as JSON or as JSON Lines."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from studies.fingerprint import fingerprint
from studies.formats.messages import as_text
from studies.formats.tools.base import Reading, Rows, Tool, slices_of
from tenancy.wording import say

PROVIDER_ERROR = 2  # A failed assertion fills `error` too, and its output is as much worth judging as any.


def _document(documents: Rows, reading: Reading) -> Rows:
    for _, document in documents:
        yield from _outputs(enumerate(document["results"]["results"], start=1), reading)


def _outputs(records: Rows, reading: Reading) -> Rows:
    results = list(records)
    cases = _case_names(result for _, result in results)
    templates = {_template(result): None for _, result in results}
    if several := len(templates) > 1:
        reading.note(
            say(
                "The run has several prompts, so each provider and prompt is a system. Raters see a test’s "
                "variables, as its prompt would tell which it is."
            )
        )
    for line, result in results:
        response, test, provider = result.get("response") or {}, result.get("testCase") or {}, result["provider"]
        if result.get("failureReason") == PROVIDER_ERROR or response.get("output") is None:
            reading.left_out[say("provider errors, with no output")] += 1
            continue
        system = reading.system or provider.get("label") or provider["id"]
        row = {
            "case": cases[result["testIdx"]],
            "prompt": _variables(result["vars"]) if several else result["prompt"]["raw"],
            "system": f"{system} · {_short(_template(result))}" if several else system,
            "output": response["output"],
            "assertions": "pass" if result.get("success") else "fail",
        }
        yield line, slices_of(test.get("metadata")) | row


def _case_names(results: Iterable[dict[str, Any]]) -> dict[int, str]:
    """By a test's place. They go by its variables, so that runs with their tests in another order join."""
    names, met = {}, Counter[str]()
    for result in sorted(results, key=lambda result: result["testIdx"]):
        if result["testIdx"] not in names:
            described = ((result.get("testCase") or {}).get("description") or "test")[:150]
            met[name := f"{described} {fingerprint(result['vars'])[:8]}"] += 1
            names[result["testIdx"]] = name if met[name] == 1 else f"{name} ({met[name]})"
    return names


def _template(result: dict[str, Any]) -> str:
    return str(result["prompt"].get("label") or result.get("promptId"))


def _short(template: str) -> str:
    """A prompt with no label of its own has its whole text for one."""
    return template if len(template) <= 60 else f"{template[:50]}… {fingerprint(template)[:6]}"


def _variables(given: dict[str, Any]) -> str:
    if len(given) == 1:
        return as_text(*given.values())
    return "\n\n".join(f"**{name}**\n\n{as_text(value)}" for name, value in given.items())


NAME = say("promptfoo results")
TOOLS = [
    Tool(NAME, "outputs", {"evalId", "results"}, _document),
    Tool(NAME, "outputs", {"provider", "testIdx", "promptIdx"}, _outputs),
]
