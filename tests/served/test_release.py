"""The pipeline in the manual, against a real server and worker."""

import os
import subprocess
from contextlib import ExitStack

from tests.support import samples
from tests.support.crowd import mostly, rate_to_the_end
from tests.support.installation import COMMAND, stop
from tests.support.needs import EXAMPLES
from tests.support.team import Study, eventually


def test_an_adaptive_study_stops_early_and_passes_the_gate(installation, served_team, tmp_path):
    access = {"JURYROOM_URL": installation.url, "JURYROOM_TOKEN": served_team.token}

    def command(*arguments, **changes):
        return installation.run("study", *map(str, arguments), **access | changes)

    (outputs := tmp_path / "outputs.csv").write_text(samples.as_csv(samples.outputs(400, samples.QUALITY)))
    pipeline = ["sh", EXAMPLES / "release/gate.sh", outputs, "Orion", "Lyra"]
    env = installation.env | access | {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
    (protocol := tmp_path / "adaptive.yaml").write_text(
        (EXAMPLES / "release/protocol.yaml").read_text().replace("looks: 10", "looks: 20") + "design: {pairs: adaptive}"
    )
    env["PROTOCOL"] = str(protocol)
    (tmp_path / "gate.md").write_text("Pass, from an earlier run")
    timed_out = subprocess.run(pipeline, env=env | {"WAIT_SECONDS": "0"}, cwd=tmp_path, capture_output=True, timeout=60)
    assert (timed_out.returncode, "Undecided" in (tmp_path / "gate.md").read_text()) == (3, True)
    with ExitStack() as cleanup:
        running = subprocess.Popen(pipeline, env=env, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
        cleanup.callback(stop, running)
        [made] = eventually(lambda: [one for one in served_team.every("studies/") if one["state"] == "open"])
        study = Study(served_team, made["id"])
        results = rate_to_the_end(study, mostly(0.95), raters=20)
        assert running.wait(60) == 0
        assert "Closed: " in running.stdout.read()
    assert (results["sequence"]["state"], len(study.judgments()) < 900) == ("stopped", True)
    assert "Pass: Orion against Lyra" in (tmp_path / "gate.md").read_text()
    assert "Orion beats" in installation.run("analyze", tmp_path / "evidence/bundle.zip").stdout

    assert subprocess.run(pipeline, env=env, cwd=tmp_path, capture_output=True, timeout=60).returncode == 0
    assert len(served_team.every("studies/")) == 1
    refused = command("gate", made["id"], JURYROOM_TOKEN="wrong")
    assert (refused.returncode, "does not know this token" in refused.stderr) == (2, True)
    assert command("close", made["id"]).returncode == 0
