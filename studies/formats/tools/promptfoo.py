"""What `promptfoo eval -o` writes, as JSON or as JSON Lines."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from juryroom.core.errors import Problem, Refusal
from juryroom.core.fingerprint import fingerprint
from juryroom.core.messages import Message
from studies.formats.tools.base import Reading, Rows, Tool, slices_of
from studies.formats.tools.promptfoo_providers import Column, provider_names, shortened
from studies.formats.tools.promptfoo_variables import shown_variables

PROVIDER_ERROR = 2  # A failed assertion fills `error` too, and its output is as much worth judging as any.
LONGEST_LABEL = 60


def _document(documents: Rows, reading: Reading) -> Rows:
    for _, document in documents:
        run, providers = document["results"], (document.get("config") or {}).get("providers")
        templates = {column: prompt.get("raw") or "" for column, prompt in enumerate(run.get("prompts") or ())}
        yield from _outputs(list(enumerate(run["results"], start=1)), templates, providers, reading)


def _lines(records: Rows, reading: Reading) -> Rows:
    """JSON Lines hold neither the config nor the templates."""
    return _outputs(list(records), {}, None, reading)


def _outputs(
    results: list[tuple[int, dict[str, Any]]], templates: dict[int, str], providers: Any, reading: Reading
) -> Rows:
    cases = _case_names(result for _, result in results)
    columns = {_column(result) for _, result in results}
    names = provider_names(columns, providers, reading)
    if several := len({column.prompt for column in columns}) > 1:
        reading.note(
            Message(
                "The run has several prompts, so each provider and prompt is a system. Raters see a test’s "
                "variables, as its prompt would tell which it is."
            )
        )
    answered = [(line, result) for line, result in results if not _has_failed(result)]
    reading.left_out[Message("provider errors, with no output")] += len(results) - len(answered)
    prompts = _prompts([result for _, result in answered], templates, several)
    for line, result in answered:
        if not (prompt := prompts[result["testIdx"]]):
            message = Message(
                "This test’s prompts differ and use none of its variables, so raters have nothing to read."
            )
            raise Refusal(Problem(message, line))
        system = names[_column(result)]
        row = {
            "case": cases[result["testIdx"]],
            "prompt": prompt,
            "system": f"{system} · {shortened(_template(result), LONGEST_LABEL)}" if several else system,
            "output": result["response"]["output"],
            "assertions": "pass" if result.get("success") else "fail",
        }
        yield line, slices_of((result.get("testCase") or {}).get("metadata")) | row


def _has_failed(result: dict[str, Any]) -> bool:
    response = result.get("response") or {}
    return (
        result.get("failureReason") == PROVIDER_ERROR or bool(response.get("error")) or response.get("output") is None
    )


def _prompts(results: list[dict[str, Any]], templates: dict[int, str], several: bool) -> dict[int, str]:
    """Returns what raters see, by `testIdx`: the prompt if all systems had the same, or else its variables."""
    by_test = defaultdict(list)
    for result in results:
        by_test[result["testIdx"]].append(result)
    # A prompt with no label of its own has its template for one.
    templates = {result["promptIdx"]: _template(result) for result in results} | templates
    prompts = {}
    for test, own in by_test.items():
        rendered = {result["prompt"]["raw"] for result in own}
        prompts[test] = shown_variables(own, templates) if several or len(rendered) > 1 else rendered.pop()
    return prompts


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


def _column(result: dict[str, Any]) -> Column:
    provider = result["provider"]
    return Column(result["promptIdx"], provider.get("label") or provider["id"], _template(result))


NAME = Message("promptfoo results")
TOOLS = [
    Tool(NAME, "outputs", {"evalId", "results"}, _document),
    Tool(NAME, "outputs", {"provider", "testIdx", "promptIdx"}, _lines),
]
