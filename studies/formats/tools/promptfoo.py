"""What `promptfoo eval -o` writes, as JSON or as JSON Lines."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from juryroom.core.errors import Problem, Refusal
from juryroom.core.fingerprint import fingerprint
from juryroom.core.messages import Message
from studies.content.chat_messages import as_text
from studies.formats.tools.base import Reading, Rows, Tool, slices_of

PROVIDER_ERROR = 2  # A failed assertion fills `error` too, and its output is as much worth judging as any.
LONGEST_LABEL = 60
# A system's name is shown in reports, so these settings stay out of it.
SECRET = re.compile(r"key|secret|password|credential|auth|header|cookie|token(?!s)|url|endpoint", re.IGNORECASE)
LONGEST_VALUE, LONGEST_SETTINGS = 30, 70
TAG = re.compile(r"\{\{[^{}]*\}\}|\{%[^%]*%\}")
QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
SUBSCRIPT = re.compile(r"""\[\\?['"](\w+)\\?['"]\]""")
PATH = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.\w+)*")
SHORT_VALUE = 30


class Column(NamedTuple):
    """One provider with one prompt, as in promptfoo's table of results."""

    place: int
    provider: str
    prompt: str


def _read_document(documents: Rows, reading: Reading) -> Rows:
    for _, document in documents:
        run, providers = document["results"], (document.get("config") or {}).get("providers")
        templates = {column: prompt.get("raw") or "" for column, prompt in enumerate(run.get("prompts") or ())}
        yield from _output_rows(list(enumerate(run["results"], start=1)), templates, providers, reading)


def _read_lines(records: Rows, reading: Reading) -> Rows:
    """Reads JSON Lines, which hold neither the config nor the templates."""
    return _output_rows(list(records), {}, None, reading)


def _output_rows(
    results: list[tuple[int, dict[str, Any]]], templates: dict[int, str], providers: Any, reading: Reading
) -> Rows:
    cases = _case_names(result for _, result in results)
    columns = {_column(result) for _, result in results}
    names = _provider_names(columns, providers, reading)
    if several := len({column.prompt for column in columns}) > 1:
        message = Message(
            "The run has several prompts, so each provider and prompt is a system. Raters see a test’s "
            "variables, as its prompt would tell which it is."
        )
        reading.note(message)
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
            "system": f"{system} · {_shorten(_template(result), LONGEST_LABEL)}" if several else system,
            "output": result["response"]["output"],
            "assertions": "pass" if result.get("success") else "fail",
        }
        yield line, slices_of((result.get("testCase") or {}).get("metadata")) | row


def _has_failed(result: dict[str, Any]) -> bool:
    response = result.get("response") or {}
    has_error = result.get("failureReason") == PROVIDER_ERROR or bool(response.get("error"))
    return has_error or response.get("output") is None


def _prompts(results: list[dict[str, Any]], templates: dict[int, str], several: bool) -> dict[int, str]:
    """Returns what raters see, by `testIdx`: the prompt if all systems had the same, or else its variables."""
    by_test = defaultdict(list)
    for result in results:
        by_test[result["testIdx"]].append(result)
    # A prompt with no label of its own has its template for one.
    templates = {result["promptIdx"]: _template(result) for result in results} | templates
    prompts = {}
    for test, test_results in by_test.items():
        rendered = {result["prompt"]["raw"] for result in test_results}
        prompts[test] = _shown_variables(test_results, templates) if several or len(rendered) > 1 else rendered.pop()
    return prompts


def _case_names(results: Iterable[dict[str, Any]]) -> dict[int, str]:
    """Names each test by its variables, so that runs with their tests in another order join."""
    names, uses = {}, Counter[str]()
    for result in sorted(results, key=lambda result: result["testIdx"]):
        if result["testIdx"] not in names:
            described = ((result.get("testCase") or {}).get("description") or "test")[:150]
            name = f"{described} {fingerprint(result['vars'])[:8]}"
            uses[name] += 1
            names[result["testIdx"]] = name if uses[name] == 1 else f"{name} ({uses[name]})"
    return names


def _template(result: dict[str, Any]) -> str:
    return str(result["prompt"].get("label") or result.get("promptId"))


def _column(result: dict[str, Any]) -> Column:
    provider = result["provider"]
    return Column(result["promptIdx"], provider.get("label") or provider["id"], _template(result))


def _provider_names(columns: set[Column], configured: Any, reading: Reading) -> dict[Column, str]:
    """Names each column's provider. Several may share an id, and differ only in their `configured` settings."""
    providers = _group_by_provider(columns)
    entries = [_provider_config(provider) for provider in configured] if isinstance(configured, list) else []
    places_by_name = defaultdict(list)
    for place, (name, _) in enumerate(providers):
        places_by_name[name].append(place)

    names: dict[Column, str] = {}
    for name, places in places_by_name.items():
        twins = [entry for entry in entries if name == (entry.get("label") or entry.get("id"))]
        if len(twins) != len(places) and len(entries) == len(providers):  # A provider may report another id.
            twins = [entries[place] for place in places]
        endings = [""] if len(places) == 1 else _differences(twins)
        if len(set(endings)) != len(places):
            endings = [f" #{number}" for number in range(1, len(places) + 1)]
            message = Message(
                "Several providers are called “{name}”, and the file does not say how they differ, so they are "
                "numbered in the order of the config. Give each a label to name it.",
                name=name,
            )
            reading.note(message)
        for place, ending in zip(places, endings, strict=True):
            names |= dict.fromkeys(providers[place][1], (reading.system or name) + ending)
    return names


def _group_by_provider(columns: set[Column]) -> list[tuple[str, list[Column]]]:
    """Returns each provider with its columns. They stand together, so a repeated prompt begins the next provider."""
    providers: list[tuple[str, list[Column]]] = []
    prompts: set[str] = set()
    for column in sorted(columns):
        if not providers or providers[-1][0] != column.provider or column.prompt in prompts:
            providers.append((column.provider, []))
            prompts = set()
        providers[-1][1].append(column)
        prompts.add(column.prompt)
    return providers


def _provider_config(provider: Any) -> dict[str, Any]:
    """Returns a provider as an object. A config gives an id, an object with an id, or an object under its id."""
    if not isinstance(provider, dict):
        return {"id": provider}
    if "id" not in provider and len(provider) == 1:
        [(name, options)] = provider.items()
        return {"id": name} | (options if isinstance(options, dict) else {})
    return provider


def _differences(twins: list[dict[str, Any]]) -> list[str]:
    """Returns an ending such as " (temperature=0)" for each provider, of the settings in which they differ."""
    settings = []
    for entry in twins:
        outside_config: dict[str, Any] = {key: entry[key] for key in ("id", "transform") if key in entry}
        settings.append(_flatten_settings(outside_config | (entry.get("config") or {})))
    keys = sorted({key for setting in settings for key in setting})
    differing = [key for key in keys if len({setting.get(key) for setting in settings}) > 1]
    endings = []
    for setting in settings:
        description = ", ".join(f"{key}={setting[key]}" for key in differing if key in setting)
        endings.append(f" ({_shorten(description, LONGEST_SETTINGS) or 'default'})")
    return endings


def _flatten_settings(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in settings.items():
        if SECRET.search(key):
            continue
        if isinstance(value, dict):
            flat |= _flatten_settings(value, f"{prefix}{key}.")
        else:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            flat[prefix + key] = _shorten(text, LONGEST_VALUE)
    return flat


def _shorten(text: str, longest: int) -> str:
    """Cuts a text and adds its hash, so that texts that begin alike stay different."""
    return text if len(text) <= longest else f"{text[: longest - 10]}… {fingerprint(text)[:6]}"


def _shown_variables(results: list[dict[str, Any]], templates: dict[int, str]) -> str:
    """Returns the variables that one test's prompts use, as text. Others, such as an expected answer, stay out."""
    variables = results[0]["vars"]
    used: dict[str, Any] = {}
    for result in results:
        named = dict(_variables_named_in(templates[result["promptIdx"]], variables))
        used |= named or _variables_rendered_in(result)
    # Names with an underscore are promptfoo's own, and hold such things as one provider's earlier replies.
    order = [name for name in variables if not name.startswith("_")]
    shown = {path: used[path] for name in order for path in used if path.partition(".")[0] == name}
    if len(shown) == 1:
        return as_text(*shown.values())
    return "\n\n".join(f"**{name}**\n\n{as_text(value)}" for name, value in shown.items())


def _variables_named_in(template: str, variables: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yields each variable that a template's tags name. Of `{{item.question}}`, that is the question alone."""
    for tag in TAG.findall(template):
        for path in PATH.findall(QUOTED.sub("", SUBSCRIPT.sub(r".\1", tag))):
            value: Any = variables
            keys = []
            for key in path.split("."):
                if not isinstance(value, dict) or key not in value:
                    break
                keys.append(key)
                value = value[key]
            if keys:
                yield ".".join(keys), value


def _variables_rendered_in(result: dict[str, Any]) -> dict[str, Any]:
    """Returns the variables whose text is in the prompt, for a prompt whose template the file does not hold."""
    rest = result["prompt"]["raw"]
    assertions = json.dumps((result.get("testCase") or {}).get("assert"))
    asserted = {path for path, _ in _variables_named_in(assertions, result["vars"])}
    used: dict[str, Any] = {}
    # The longest are taken out first, so that an answer is not found inside the passage that holds it.
    for path, value in sorted(_leaves(result["vars"]), key=lambda leaf: -len(str(leaf[1]))):
        texts = [str(part) for part in (value if isinstance(value, list) else [value])]
        # An expected "yes" is also in the template's own "Answer yes or no".
        if used and path in asserted and len(str(value)) <= SHORT_VALUE:
            continue
        spellings = [_spelling_in(rest, text.strip()) for text in texts]
        if spellings and all(spellings):
            used[path] = value
            for spelling in spellings:
                rest = rest.replace(spelling, " ", 1)
    return used


def _spelling_in(prompt: str, text: str) -> str:
    """Returns a text as the prompt spells it, if it holds it. In a prompt of chat messages it is escaped as JSON."""
    spellings = (text, json.dumps(text, ensure_ascii=False)[1:-1], json.dumps(text)[1:-1])
    return next((spelling for spelling in spellings if spelling in prompt), "")


def _leaves(variables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


NAME = Message("promptfoo results")
TOOLS = [
    Tool(NAME, "outputs", {"evalId", "results"}, _read_document),
    Tool(NAME, "outputs", {"provider", "testIdx", "promptIdx"}, _read_lines),
]
