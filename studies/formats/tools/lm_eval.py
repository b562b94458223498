"""lm-evaluation-harness: a samples file for each task, and a results file that names the model."""

import re
from typing import Any

from studies.formats.cells import PROMPT_NAMES
from studies.formats.json_files import structured
from studies.formats.tools.base import Reading, Rows, Tool, slices_of
from tenancy.refusals import Refusal
from tenancy.wording import say

RUN = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(\.\d+)?")


def _run_of(reading: Reading) -> str:
    return found[0] if (found := RUN.search(reading.name)) else ""


def _model_names(results: Rows, reading: Reading) -> Rows:
    for _, one in results:
        reading.models[_run_of(reading)] = one.get("model_name") or one["config"]["model"]
    yield from ()


def _outputs(samples: Rows, reading: Reading) -> Rows:
    run, seen = _run_of(reading), set()
    if not (system := reading.system or reading.models.get(run)):
        system = f"run {run}" if run else reading.name.rpartition(".")[0] or "lm-eval"
        reading.note(
            say(
                "The samples do not name their model, so it is called “{system}”. Upload the run’s results file "
                "with them, or name the system.",
                system=system,
            )
        )
    for line, sample in samples:
        # A doc_id starts anew in each task. The sample stands once for each filter.
        if (case := f"{sample['doc_id']}-{sample.get('doc_hash', '')[:8]}".rstrip("-")) in seen:
            continue
        seen.add(case)
        asked, *settings = _first_request(sample["arguments"])
        if not (settings and isinstance(settings[0], dict)):
            raise Refusal(say("This task scores given answers by their likelihood. The model wrote no text to judge."))
        # The request also holds the few-shot examples and a model's own template, which would tell systems apart.
        own = next(
            (sample["doc"][name] for name in ("prompt", "problem", *PROMPT_NAMES) if name in sample["doc"]), None
        )
        prompt = own or structured(asked[0] if isinstance(asked, list) else asked)
        row = {"case": case, "prompt": prompt, "system": system, "output": sample["resps"][0][0]}
        scores = {name: sample.get(name) for name in sample.get("metrics") or ()}
        yield line, slices_of(scores) | row | {"target": sample.get("target")}


def _first_request(arguments: Any) -> list[Any]:
    """Newer versions write as objects what older ones wrote as lists."""
    request = next(iter(arguments.values() if isinstance(arguments, dict) else arguments))
    return list(request.values() if isinstance(request, dict) else request)


RESULTS = Tool(
    say("lm-evaluation-harness results"), "outputs", {"results", "configs", "n-shot"}, _model_names, goes_first=True
)
TOOLS = [Tool(say("lm-evaluation-harness samples"), "outputs", {"doc_id", "doc", "resps"}, _outputs), RESULTS]
