"""The manual's examples, run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import openpyxl
import pytest

from juryroom.cli import juryroom
from studies.protocol.checks import validate_protocol
from studies.protocol.yaml_text import from_yaml
from tests.support import samples
from tests.support.installation import COMMAND, Installation
from tests.support.judges import reply
from tests.support.local_server import LocalServer
from tests.support.needs import EXAMPLES, absent
from tests.support.pages import Rater
from tests.support.team import Study, eventually

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NAMED_COMMAND = re.compile(r"(?:^|[`(/]|web )juryroom ([a-z-][^`\n#|)]*)", re.MULTILINE)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def run(script, folder, env, program=("bash", "-euo", "pipefail")):
    env = env | {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([*program, "-c", script], cwd=folder, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_calls_of_the_api_and_of_judges(tmp_path):
    if not (shutil.which("curl") and shutil.which("jq")):
        absent("curl and jq are not on PATH.")
    (tmp_path / "outputs.csv").write_text(blocks("docs/tutorial.md", "csv")[0])
    (tmp_path / "examples").symlink_to(EXAMPLES)
    script = "".join(blocks(f"docs/{page}.md", "sh")[0] for page in ("api", "judges", "forms"))
    with Installation(tmp_path / "site", migrated=True) as site, LocalServer(lambda call: reply("first")) as model:
        site.env["JURYROOM_ALLOW_PRIVATE_CALLS"] = "true"
        site.serve()
        assert f"{site.url}/sign-in/" in run(blocks("docs/tutorial.md", "sh")[0], tmp_path, site.env)
        team = site.new_team()
        local = {"http://127.0.0.1:8000": site.url, '"name": "gpt",': f'"name": "gpt", "base_url": "{model.url}",'}
        for written, here in (local | {"TOKEN=… ": ""}).items():
            script = script.replace(written, here)
        said = run(script, tmp_path, site.env | {"TOKEN": team.token, "KEY": "key", "JURYROOM_URL": site.url})
        assert said.count(f"{site.url}/r/") == 5 + 4
        assert [study["state"] for study in team.every("studies/")] == ["open", "open"]
        [first] = [study["id"] for study in team.every("studies/") if study["title"] == "Support replies"]
        eventually(lambda: len(team.every(f"studies/{first}/judges/gpt/labels/")) == 4)


def test_the_commands_that_need_no_server(tmp_path):
    votes = [
        {"case": case, "rater": rater, "left": "Orion", "right": "Lyra", "winner": "left" if case % 4 else "right"}
        for case in range(12)
        for rater in "abc"
    ]
    (tmp_path / "votes.csv").write_text(samples.as_csv(votes))
    (tmp_path / "judge.csv").write_text(samples.as_csv([one | {"rater": "bot", "kind": "judge"} for one in votes[::3]]))
    book = openpyxl.Workbook()
    for row in [("case", "Variant", "label"), *((n // 2, "AB"[n % 2], ("poor", "good")[n % 3 > 0]) for n in range(12))]:
        book.active.append(row)
    book.save(tmp_path / "scores.xlsx")
    env = os.environ | {"JURYROOM_DATA": str(tmp_path / "data")}
    install, analysis = blocks("README.md", "sh")[1].splitlines()
    assert (install.startswith("pip install ."), "Orion" in run(analysis, tmp_path, env)) == (True, True)
    said = run(blocks("docs/analyze.md", "sh")[0] + blocks("docs/planning.md", "sh")[0], tmp_path, env)
    assert (said.count("It takes for granted that"), "Orion" in (tmp_path / "report.html").read_text("utf-8")) == (
        7,
        True,
    )
    assert "Orion" in run(blocks("docs/analyze.md", "python")[0], tmp_path, env, [sys.executable])


def test_each_command_and_option_that_is_named_exists():
    """Also those in running text, and those that need more machines than a test has."""
    named = [found for page in PAGES for found in NAMED_COMMAND.findall(page.read_text("utf-8"))]
    assert len(named) > 50
    for line in named:
        command, words = juryroom, line.split()
        while isinstance(command, click.Group) and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        known = {"--help", *(name for option in command.params for name in (*option.opts, *option.secondary_opts))}
        assert set(re.findall(r"--[a-z][a-z0-9-]*", line)) <= known, line


@pytest.mark.parametrize("page", ["docs/pay.md", "docs/planning.md", "docs/pool.md", "docs/protocol.md"])
def test_each_part_of_a_protocol_is_valid(page):
    parts = [part for part in map(from_yaml, blocks(page, "yaml")) if isinstance(part, dict)]
    assert parts and all(validate_protocol({"title": "T", "criteria": [{"key": "a"}]} | part) for part in parts)


def test_each_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}

    dead = [
        (page.name, path, anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        if not (target := page.parent / path if path else page).exists() or (anchor and anchor not in anchors(target))
    ]
    assert dead == []


def pipeline_settings(team):
    return os.environ | {"JURYROOM_URL": team.url, "JURYROOM_TOKEN": team.token}


def test_the_pipeline_that_changes_a_study(served_team, tmp_path):
    study = served_team.open_study(cases=2, pay={"per_task": "0.10"})
    study.rater().work()
    (tmp_path / "more.csv").write_text(samples.as_csv(samples.outputs(5)))
    said = run(blocks("docs/changes.md", "sh")[0], tmp_path, pipeline_settings(served_team) | {"STUDY": study.id})
    assert "Would add 3 cases and 6 outputs.\nIt asks for 3 judgments, at about 0.30 USD." in said
    assert [link["kind"] for link in study.every("changes/")] == ["amendment", "addition", "amendment", "withdrawal"]
    assert (study.progress()["filled"], study.progress()["slots"]) == (2, 21)


def test_the_pipeline_of_a_leaderboard(served_team, tmp_path):
    (tmp_path / "production.csv").write_text(
        samples.as_csv([row | {"system": "production"} for row in samples.outputs(40, ["Lyra"])])
    )
    checkpoint = [{name: row[name] for name in ("case", "prompt", "output")} for row in samples.outputs(40, ["Orion"])]
    (tmp_path / "checkpoint.csv").write_text(samples.as_csv(checkpoint))
    once, weekly = blocks("docs/leaderboard.md", "sh")
    board = run(f"{once}echo $BOARD", tmp_path, pipeline_settings(served_team)).strip()
    rater = Study(served_team, board).rater()
    with ThreadPoolExecutor(1) as beside:
        pipeline = beside.submit(run, weekly, tmp_path, pipeline_settings(served_team) | {"BOARD": board})
        eventually(lambda: rater.work() and pipeline.done())
    assert "Pass: week-12 against production" in pipeline.result() and "leaves out" not in pipeline.result()


def test_the_pipeline_of_a_review_queue(served_team, tmp_path):
    if not (shutil.which("curl") and shutil.which("jq")):
        absent("curl and jq are not on PATH.")
    said = run(blocks("docs/review-queue.md", "sh")[0], tmp_path, pipeline_settings(served_team))
    first_link = next(line for line in said.splitlines() if "/r/" in line)
    assert '"waiting": 3' in said
    assert Rater(served_team.new_session(), first_link).consent().look().prompt == "Cancel my account."
