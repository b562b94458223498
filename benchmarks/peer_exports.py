"""Runs the lines in docs/exports.md on a study's downloads, in each format, with crowd-kit and evalica.

    python benchmarks/peer_exports.py [--peers VENV]

It exits 1 if they fail, or disagree with Juryroom.
"""

import argparse
import json
import math
import re
import subprocess
from pathlib import Path
from typing import Any

import lead
import requests
from services import Installation, Services

from tests.support import samples
from tests.support.pages import Page, Rater

MANUAL = Path(__file__).parents[1] / "docs" / "exports.md"
TONE = {"key": "tone", "form": "scale", "question": "How polite?", "levels": ["Rude", "Plain", "Polite"]}
REPORT = """
print(json.dumps({"order": list(strengths.sort_values(ascending=False).index), "scores": dict(scores), "alpha": alpha,
                  "consensus": {task: int(label) for task, label in consensus.items()}}))
"""


def answer(page: Page, careless: bool) -> dict[str, Any]:
    """By the planted merit. A careless simulated rater errs, or gives no answer, on three cases."""
    case = int(re.findall(r"\d+", page.prompt)[0]) * careless
    fields = dict.fromkeys(radio["name"] for radio in page.html.select("[type=radio][name^=tone]"))
    tones = [{1: "unknown", 2: 2}.get(case, merit) for merit in samples.qualities(page)]
    vote = {1: "unknown", 2: "tie", 3: samples.worse_side(page)}.get(case, samples.better_side(page))
    return {"overall": vote, **dict(zip(fields, tones, strict=True))}


def rated_study(team: lead.Lead) -> str:
    changes = {"criteria": [{"key": "overall"}, TONE], "checks": {"repeats": 0}, "breaks": {"minutes": 0}}
    study = team.call("POST", "studies/", json=lead.PROTOCOL | changes)["id"]
    team.upload(study, "outputs", lead.json_lines(iter(samples.outputs(8, samples.QUALITY))))
    team.call("POST", f"studies/{study}/open/")
    for number, link in enumerate(team.links(study, 3)):
        Rater(requests.Session(), team.base + link).work(lambda page, careless=not number: answer(page, careless))
    return study


def agrees(theirs: dict[str, Any], ours: dict[str, Any]) -> dict[str, bool]:
    logs = {system: math.log(score) for system, score in theirs["scores"].items()}
    centre = sum(logs.values()) / len(logs)
    gaps = [abs(logs[row["system"]] - centre - row["strength"]["value"]) for row in ours["overall"]["ranking"]]
    planted = {f"{row['case']}/{row['system']}": samples.QUALITY[row["system"]] for row in samples.outputs(8, logs)}
    return {
        "crowd-kit's order": theirs["order"] == list(samples.QUALITY),
        "crowd-kit's labels": theirs["consensus"] == planted,
        "evalica's strengths": max(gaps) < 1e-3,
        "evalica's alpha": abs(theirs["alpha"] - ours["tone"]["agreement"]["alpha"]["value"]) < 1e-6,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, default=Path(".venv/peers"))
    python, manual, passed = parser.parse_args().peers.resolve() / "bin" / "python", MANUAL.read_text(), True
    code = "\n".join(["import json", *re.findall(r"```python\n(.*?)```", manual, re.DOTALL), REPORT])
    readers = dict(re.findall(r"\| `\.(\w+)` \| `(pd\..+?)` \|", manual))
    with Services() as services:
        study = rated_study(team := lead.Lead(Installation(services, "exports", sqlite=True)))
        ours = team.current_results(study)["criteria"]
        for ending in ("csv", "xlsx", "jsonl", "parquet"):
            lines = code
            for table in ("votes", "labels"):
                (services.folder / (name := f"{table}.{ending}")).write_bytes(team.download(study, name))
                lines = lines.replace(
                    f'pd.read_parquet("{table}.parquet")', readers[ending].replace("file", repr(name))
                )
            printed = subprocess.check_output([python, "-c", lines], cwd=services.folder)
            for name, same in agrees(json.loads(printed), ours).items():
                print(f"{ending:8} {name:20} {'agrees' if same else 'DIFFERS'}")
                passed &= same
    return 0 if passed else 1


if __name__ == "__main__":
    raise SystemExit(main())
