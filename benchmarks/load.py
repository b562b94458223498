"""The rater pages, imports, exports and results under load, beside Label Studio and a bare Django view.

    python benchmarks/load.py [--seconds N] [--label-studio VENV] [PART ...]

It starts its own PostgreSQL and Redis, and exits 1 if a target is missed. The parts are cycle, arrivals, veterans,
million and memory.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any

import crowd
import history
import lead
import requests
from label_studio import LabelStudio
from services import Installation, Services, free_port, wait_for

RATERS, CASES, ROUNDS = 50, 10_000, 3
Pages = list[crowd.Cycle]


def timed(work: Callable[..., Any], *arguments: Any) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


class Benchmark:
    def __init__(self, services: Services, seconds: float, label_studio: Path) -> None:
        self.services, self.seconds, self.label_studio, self.missed = services, seconds, label_studio, list[str]()
        self.site = Installation(services, "juryroom")
        self.lead = lead.Lead(self.site)

    def target(self, name: str, ratio: float, *, least: float = 0, most: float = float("inf")) -> None:
        met = least <= ratio <= most
        if not met:
            self.missed.append(name)
        bound = f"at least {least}" if least else f"at most {most}"
        print(f"  {'met' if met else 'MISSED'}: {name}: {ratio:.2f} ({bound})")

    def raters(self, study: str, of: lead.Lead | None = None, count: int = RATERS) -> Pages:
        of = of or self.lead
        return [crowd.rater(of.base + path) for path in of.links(study, count)]

    def rates(self, arms: dict[str, Pages]) -> list[float]:
        """The median of several rounds, taken in turn, as the machine's own speed wanders."""
        # One of Label Studio's cycles takes about as long as a round, so it needs longer to reach its pace.
        lengths = [(2 * self.seconds, 12) if name == "Label Studio" else (self.seconds, 2) for name in arms]
        rounds = [
            [crowd.drive(one, *length) for one, length in zip(arms.values(), lengths, strict=True)]
            for _ in range(ROUNDS)
        ]
        for name, runs in zip(arms, zip(*rounds, strict=True), strict=True):
            each = ", ".join(f"{run.rate:.0f}" for run in runs)
            print(f"  {name}: {sorted(runs, key=lambda run: run.rate)[ROUNDS // 2]} (rounds: {each})")
            self.missed += [f"errors in {name}: {dict(run.errors)}" for run in runs if run.errors]
        return [median(run.rate for run in runs) for runs in zip(*rounds, strict=True)]

    def small_study(self) -> Pages:
        return self.raters(self.lead.open_study(4000))

    @cached_property
    def bare_view(self) -> Pages:
        """Under the same server as Juryroom."""
        self.services.sql("postgres", "CREATE DATABASE bare")
        env, here, port = (
            self.services.env | {"DATABASE_URL": self.services.database_url("bare")},
            Path(__file__).parent,
            free_port(),
        )
        subprocess.run([sys.executable, here / "bare_view.py"], env=env, check=True)
        processes, url = len(self.site.servers[0].family()) - 1, f"http://127.0.0.1:{port}"
        options = [
            "-w",
            processes,
            "--threads",
            6,
            "-b",
            f"127.0.0.1:{port}",
            "--no-control-socket",
            "--keep-alive",
            75,
        ]
        command = [sys.executable, "-m", "gunicorn", "--pythonpath", here.resolve(), "bare_view", *options]
        self.services.run("bare", command, lambda: requests.get(url, timeout=60).status_code, env=env).wait()
        return [crowd.rater(f"{url}/r/{number}/") for number in range(RATERS)]

    def cycle(self) -> None:
        if not self.label_studio.exists():
            sys.exit(f"Install Label Studio in {self.label_studio}, as `make load` does.")
        content, peer = lead.json_lines(lead.outputs(CASES)), LabelStudio(self.services, self.label_studio, RATERS)
        drafts = [self.lead.draft() for _ in range(ROUNDS)]
        imports = [(timed(self.lead.upload, one, "outputs", content), peer.seconds_to_import(CASES)) for one in drafts]
        importing, their_import = map(median, zip(*imports, strict=True))
        on_sqlite = lead.Lead(sqlite := Installation(self.services, "sqlite", sqlite=True))
        ours, bare, small, theirs = self.rates(
            {
                "Juryroom": self.raters(study := self.lead.open(drafts[-1])),
                "The bare view": self.bare_view,
                "On SQLite": self.raters(on_sqlite.open_study(CASES), on_sqlite),
                "Label Studio": [peer.rater(number) for number in range(RATERS)],
            }
        )
        sqlite.stop()
        self.lead.current_results(study)
        exporting = timed(lambda: [self.lead.download(study, name) for name in ("outputs.jsonl", "judgments.jsonl")])
        their_export = peer.seconds_to_export()
        peer.server.kill()
        print(f"  {CASES:,} cases go in in {importing:.1f} s, and into Label Studio in {their_import:.1f} s")
        print(f"  With their judgments, they come out in {exporting:.2f} s, and out of it in {their_export:.1f} s")
        self.target("our rate over Label Studio's", ours / theirs, least=10)
        print(f"  our rate over the bare view's: {ours / bare:.2f}")
        self.target("SQLite's rate over PostgreSQL's", small / ours, least=0.5)
        self.target("our speed of import over Label Studio's", their_import / importing, least=1)
        self.target("our speed of export over Label Studio's", their_export / exporting, least=5)

    def arrivals(self) -> None:
        paths = self.lead.links(self.lead.open_study(1000), 500)
        run = crowd.arrive([self.lead.base + path for path in paths], 10)
        print(f"  {len(run.cycles)} of 500 who came within ten seconds consented and did two tasks: {run}")
        self.target("arrivals that met an error", 500 - len(run.cycles), most=0)

    def veterans(self) -> None:
        """Every unit that they have judged still has an open slot, which a careless claim would scan."""
        # A rater who has a web process to themselves can do 700 more, and must not run out.
        veterans = self.raters(study := self.lead.open_study(4500, per_unit=RATERS + 1))
        crowd.drive(veterans, 1)
        history.add_judgments(self.site, study, units=3000)
        self.lead.current_results(study)
        small, large = self.rates({"A small study": self.small_study(), "After 3,000 units each": veterans})
        self.target("veterans' rate over a small study's", large / small, least=0.8)
        self.lead.current_results(study)

    def million(self) -> None:
        began = time.perf_counter()
        raters = self.raters(study := self.lead.open_study(34_000, systems=5))
        print(f"  170,000 outputs were uploaded, and 1,020,000 slots laid out, in {time.perf_counter() - began:.0f} s")
        small, large = self.rates({"A small study": self.small_study(), "A million slots": raters})
        self.target("the rate with a million slots over a small study's", large / small, least=0.8)

        neighbour = lead.Lead(self.site, "neighbour")
        self.lead.current_results(study)
        alone = self._small_work(neighbour)
        history.add_judgments(self.site, study, units=340_000)
        served = timed(self.lead.current_results, study, 0.5)
        (votes := self.services.folder / "votes.csv").write_bytes(self.lead.download(study, "votes.csv"))
        analyzed = timed(lambda: self.site.command("analyze", votes, "--json").check_returncode())
        rows = votes.read_bytes().count(b"\n") - 1
        print(f"  Results on {rows:,} judgments: {served:.1f} s; juryroom analyze on the same rows: {analyzed:.1f} s")
        self.target("results' time over that of analyze", served / analyzed, most=3)

        self.site.sql("UPDATE analytics_results SET judgments = 0, lease_until = now() WHERE study_id = %s", [study])
        time.sleep(2)
        beside = self._small_work(neighbour)
        overtook = not self.lead.call("GET", f"studies/{study}/results/")["current"]
        print(f"  Another organization's upload and results: {alone:.1f} s alone, {beside:.1f} s beside that work")
        self.target("the small work ended first", overtook, least=1)
        self.lead.current_results(study, 0.5)

    def memory(self) -> None:
        peaks = []
        for cases in (CASES, 10 * CASES):
            self.site.restart()
            self.lead.upload(study := self.lead.draft(), "outputs", lead.json_lines(lead.outputs(cases)))
            self.lead.download(study, "outputs.jsonl")
            peaks.append([node.peak_megabytes() for node in self.site.nodes])
            print(
                f"  {cases:,} cases in and out: peaks of {peaks[-1][0]:.0f} MB (web) and {peaks[-1][1]:.0f} MB (worker)"
            )
        # Two runs of the same size differ by a few percent.
        self.target("memory for ten times the rows", max(b / a for a, b in zip(*peaks, strict=True)), most=1.05)

    def _small_work(self, neighbour: lead.Lead) -> float:
        """A file just large enough to be a job, and its results."""
        votes = "".join(f"{n // 3},r{n % 11},A,B,{'left' if n % 7 < 4 else 'right'},{'x' * 2000}\n" for n in range(600))
        began, study = time.perf_counter(), neighbour.draft()
        file = ("votes.csv", f"case,rater,left,right,winner,note\n{votes}")
        neighbour.call("POST", f"studies/{study}/ratings/", files={"file": file})
        wait_for(lambda: neighbour.current_results(study)["sources"])
        return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["cycle", "arrivals", "memory", "veterans", "million"])
    parser.add_argument("--seconds", type=float, default=8, help="of each round")
    parser.add_argument("--label-studio", type=Path, default=Path(".venv/label-studio"))
    given = parser.parse_args()
    with Services() as services:
        services.start_postgresql(), services.start_redis()
        benchmark = Benchmark(services, given.seconds, given.label_studio)
        for part in given.parts:
            print(part.capitalize())
            getattr(benchmark, part)()
    sys.exit(f"Missed: {'; '.join(benchmark.missed)}" if benchmark.missed else 0)


if __name__ == "__main__":
    main()
