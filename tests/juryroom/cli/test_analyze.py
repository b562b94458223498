"""`juryroom analyze`, as a process."""

import csv
import json
import os
import subprocess

import pytest

from juryroom import analyze
from juryroom.cli import analyze_command
from tests.support.installation import COMMAND

VOTES = "case,worker,left,right,winner\n" + "".join(
    f"q{case},r{rater},Orion,=Ly\x1b[2Jra,{'left' if case or rater else 'tie'}\n"
    for case in range(15)
    for rater in range(6)
)


@pytest.fixture
def run(tmp_path):
    (tmp_path / "votes.csv").write_text(VOTES)
    env = os.environ | {"JURYROOM_DATA": str(tmp_path / "data"), "DATABASE_URL": "none"}

    def command(*arguments, **options):
        return subprocess.run(
            [COMMAND, "analyze", *arguments], cwd=tmp_path, env=env, capture_output=True, text=True, **options
        )

    return command


def test_it_prints_a_summary_and_writes_what_is_asked_with_no_database(run, tmp_path):
    done = run("votes.csv", "--report", "report.html", "--units", "units.csv")
    assert done.returncode == 0
    answer, verdict, *_ = done.stdout.split("\n\n")
    assert answer.startswith("Raters preferred Orion to =Ly\ufffd[2Jra, ")
    assert answer.endswith("Next step: Choose Orion.")
    assert verdict.startswith("Orion beats =Ly\ufffd[2Jra.\nFrom 90 judgments on 15 cases by 6 raters.")
    assert (tmp_path / "report.html").read_text("utf-8") == analyze(tmp_path / "votes.csv").report()
    with (tmp_path / "units.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert (first["case"], json.loads(first["counts"]), first["majority"]) == ("q0", {"second": 5, "tie": 1}, "second")
    assert not (tmp_path / "data").exists()


def test_json_is_all_that_goes_to_standard_output_even_from_a_pipe(run, tmp_path):
    done = run("/dev/stdin", "--json", input=VOTES)
    assert json.loads(done.stdout) == analyze(tmp_path / "votes.csv").results
    assert "Read “worker” as rater." in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "Cannot read absent.csv: No such file"),
        (["votes.csv", "--map", "rater"], "Write a mapping as FIELD=COLUMN"),
        (["votes.csv", "--map", "person=worker"], "There is no field “person”"),
        (["votes.csv", "--map", "rater=person"], "Line 1: No column for “person”"),
        (["votes.csv", "--scale", "ordinal"], "A scale is for labels"),
        (["votes.csv", "--report", "votes.csv"], "would write over the ratings"),
        (["votes.csv", "--report", "nowhere/report.html"], "there is no folder nowhere"),
    ],
)
def test_a_mistake_gives_one_message_and_status_2(run, arguments, cause):
    failed = run(*arguments)
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (2, "", 1)
    assert cause in failed.stderr


def test_progress_shows_once_the_work_is_long(tmp_path, capsys):
    (tmp_path / "votes.csv").write_text(VOTES)
    progress = analyze_command.ProgressLine()
    progress("Reading", 0.1)
    progress.due = 0
    analyze(tmp_path / "votes.csv", progress=progress)
    assert capsys.readouterr().err.splitlines() == [
        "Reading… 100%",
        "Comparing the systems…",
        "Measuring agreement…",
        "Checking what the result rests on…",
    ]
