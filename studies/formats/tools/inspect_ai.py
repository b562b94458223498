"""Inspect's logs: one JSON document, or an .eval archive with a document for each sample."""

import sys
import zlib
from collections.abc import Iterator
from typing import IO, Any

from studies.formats.columns import BadRow
from studies.formats.json_files import parse_json
from studies.formats.limits import MAX_FILE_BYTES, MAX_LINE_LENGTH
from studies.formats.messages import as_output
from studies.formats.tools.base import Reading, Rows, Tool, slices_of
from tenancy.refusals import Problem, Refusal, TooLarge
from tenancy.wording import say

# Inspect compresses with Zstandard.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

HEADERS = ("header.json", "_journal/start.json")  # An interrupted run has only the second.
ATTACHMENT = "attachment://"


def is_archive(file: IO[bytes]) -> bool:
    try:
        return not set(HEADERS).isdisjoint(zipfile.ZipFile(file).namelist())
    except zipfile.BadZipFile:
        return False
    finally:
        file.seek(0)


def logs_in(file: IO[bytes]) -> Iterator[tuple[int, dict[str, Any]]]:
    """The archive as the JSON log that it stands for, with its samples read one at a time."""
    archive = zipfile.ZipFile(file)
    sizes = [part.file_size for part in archive.infolist()]
    if sum(sizes) > MAX_FILE_BYTES or max(sizes) > MAX_LINE_LENGTH:
        limits = {"most": MAX_FILE_BYTES // 2**20, "each": MAX_LINE_LENGTH // 2**20}
        raise TooLarge(say("A log may be at most {most} MB unpacked, and {each} MB for one sample.", **limits))

    def document(name: str) -> Any:
        try:
            return parse_json(archive.read(name).decode())
        except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, UnicodeError, RuntimeError):
            raise Refusal(say("The log is damaged at {part}. Copy it again.", part=name)) from None
        except BadRow as bad:
            raise Refusal(Problem(bad.sentence, field=name)) from None

    names = dict.fromkeys(archive.namelist())  # A sample that was run again stands twice, and the later one holds.
    header = document(next(name for name in HEADERS if name in names))
    yield 1, header | {"samples": (document(name) for name in names if name.startswith("samples/"))}


def _outputs(logs: Rows, reading: Reading) -> Rows:
    for _, log in logs:
        task, number = log["eval"]["task"], 0
        for number, sample in enumerate(log.get("samples") or (), start=1):
            attachments = sample.get("attachments") or {}
            if sample.get("epoch", 1) > 1:
                reading.left_out[say("later epochs of a sample")] += 1
            elif sample.get("error") or not (choices := (sample.get("output") or {}).get("choices")):
                reading.left_out[say("samples that ended in an error, or with no output")] += 1
            else:
                row = {
                    "case": f"{task}/{sample['id']}",
                    "prompt": _resolved(sample["input"], attachments),
                    "system": reading.system or log["eval"]["model"],
                    "output": _said(_resolved(choices[0]["message"], attachments)),
                    "task": task,
                    "target": _resolved(sample.get("target"), attachments),
                }
                yield number, slices_of(sample.get("metadata")) | row
        if not number:
            raise Refusal(say("This Inspect log holds no samples. Run the task again, with its samples logged."))


def _resolved(value: Any, attachments: dict[str, str]) -> Any:
    """Without a model's reasoning, which its user would not see, and which only some systems have."""
    if isinstance(value, dict):
        return {key: _resolved(inner, attachments) for key, inner in value.items() if key not in ("id", "source")}
    if isinstance(value, list):
        shown = (part for part in value if not (isinstance(part, dict) and part.get("type") == "reasoning"))
        return [_resolved(part, attachments) for part in shown]
    if isinstance(value, str) and value.startswith(ATTACHMENT):
        return attachments[value.removeprefix(ATTACHMENT)]
    return value


def _said(message: dict[str, Any]) -> Any:
    calls = [{"name": call["function"], "arguments": call["arguments"]} for call in message.get("tool_calls") or ()]
    return as_output([{"role": "assistant", "content": message["content"]} | ({"tool_calls": calls} if calls else {})])


TOOLS = [Tool(say("an Inspect log"), "outputs", {"eval", "plan", "version"}, _outputs)]
