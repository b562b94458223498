"""schemathesis against a server of its own, on a draft and on a running study. Exits 1 if it finds a server error."""

import subprocess
import sys
from pathlib import Path

import crowd
import lead
from services import Installation, Services

SCHEMATHESIS = Path(sys.executable).with_name("schemathesis")


def main() -> None:
    with Services() as services:
        services.start_postgresql(), services.start_redis()
        owner = lead.Lead(site := Installation(services, "fuzzed"))
        running, draft = owner.open_study(40), owner.draft()
        owner.upload(draft, "outputs", lead.json_lines(lead.outputs(5)))
        crowd.drive([crowd.rater(owner.base + path) for path in owner.links(running, 3)], 0.5, warm_up=0)
        owner.current_results(running)
        rater = owner.call("GET", "raters/")["results"][0]["rater"]
        # Made-up addresses must lead nowhere: no worker delivers webhooks, and the server stands in for Prolific.
        site.env["JURYROOM_PROLIFIC_URL"] = owner.base
        site.stop()
        site.servers[0].start()
        site.servers[0].wait()
        failed = False
        for study in (running, draft):
            settings = services.folder / "schemathesis.toml"
            settings.write_text(f'[parameters]\n"path.study_id" = "{study}"\n"path.rater" = "{rater}"\n')
            options = ["--checks=not_a_server_error", "--phases=coverage,fuzzing", "--max-examples=20", "--seed=1"]
            # These would end the run's own study, token or organization.
            options += ["--exclude-path-regex=/(studies/[^/]+/close|tokens/[^/]+|members/[^/]+|organization/erase)/"]
            options += ["--exclude-operation-id=studies_destroy"]
            # Connecting calls the address that it is given, at once.
            options += ["--exclude-path=/api/v1/studies/{study_id}/langfuse/connect/"]
            # Past the API's own limit, every answer would be a 429.
            options += ["--rate-limit=47/s"]
            options += ["--header", f"Authorization: {owner.headers['Authorization']}", f"{owner.base}/api/v1/schema/"]
            command = [str(SCHEMATHESIS), "--config-file", str(settings), "run", *options]
            failed |= bool(subprocess.run(command, cwd=services.folder, check=False).returncode)
        owner.call("GET", "studies/")  # Or it was refused all along.
        print(site.servers[0].log.read_text()[-6000:])
    sys.exit(failed)


if __name__ == "__main__":
    main()
