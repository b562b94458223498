"""The default install's size, and the time from a first start to the first page, beside Label Studio's.

    python benchmarks/install.py [--runs N] [--label-studio VENV]

It installs Juryroom into new environments, from a wheel and from the last commit's git URL, and runs the demo in each.
Sizes leave out bytecode and the installer. Each start has an empty data folder, and follows one that is not timed.
It exits 1 unless Juryroom is smaller, and shows its first page in under a third of the time.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import requests
from installed import ROOT, apart, build_wheel, check_demo, install, packages_of, require, serve
from label_studio import QUIET
from services import Services, free_port

# Label Studio's environment has these only for the sake of installing it, or of the load benchmark.
NOT_ITS_OWN = ("pip", "setuptools", "gunicorn")


def megabytes(environment: Path, without: tuple[str, ...] = ()) -> float:
    tops = (top for top in packages_of(environment).iterdir() if top.name.partition("-")[0] not in without)
    files = (file for top in tops for file in (top, *top.rglob("*")) if file.is_file() and file.suffix != ".pyc")
    return sum(file.stat().st_size for file in files) / 10**6


def start_ours(services: Services, environment: Path) -> float:
    began = time.perf_counter()
    server, page = serve(services, environment)
    seconds = time.perf_counter() - began
    require(page.status == 200 and page.html.form, "the first page has its form")
    server.kill()
    return seconds


def start_label_studio(services: Services, environment: Path) -> float:
    (data := services.folder / f"label-studio-{(port := free_port())}").mkdir()
    env = apart(services) | QUIET | {"FEATURE_FLAGS_OFFLINE": "true", "LABEL_STUDIO_BASE_DATA_DIR": str(data)}
    options = ["--no-browser", "--internal-host", "127.0.0.1", "--port", port, "--data-dir", data]

    def shows_a_page() -> bool:
        return "<form" in requests.get(f"http://127.0.0.1:{port}/user/login/", timeout=120).text

    began = time.perf_counter()
    server = services.run(data.name, [environment / "bin" / "label-studio", "start", *options], shows_a_page, env=env)
    server.wait()
    seconds = time.perf_counter() - began
    server.kill()
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--label-studio", type=Path, default=Path(".venv/label-studio"))
    arguments = parser.parse_args()
    theirs = arguments.label_studio.resolve()
    with Services() as services:
        sizes = {"Label Studio": megabytes(theirs, NOT_ITS_OWN)}
        starts: dict[str, Callable[[], float]] = {"Label Studio": partial(start_label_studio, services, theirs)}
        for name, source in (("wheel", build_wheel(services)), ("git", f"git+{ROOT.as_uri()}")):
            check_demo(services, environment := install(services, name, source))
            sizes[name], starts[name] = megabytes(environment), partial(start_ours, services, environment)
        starts["Label Studio"]()  # The demo has done as much for ours.
        rounds = [{name: start() for name, start in starts.items()} for _ in range(arguments.runs)]
    seconds, passed = {name: median(one[name] for one in rounds) for name in starts}, True
    print(f"{'':14}{'MB':>8}{'ratio':>8}{'first page':>13}{'ratio':>8}")
    for name in starts:
        size, wait = sizes[name] / sizes["Label Studio"], seconds[name] / seconds["Label Studio"]
        missed = name != "Label Studio" and not (size < 1 and wait < 1 / 3)
        print(f"{name:14}{sizes[name]:8.0f}{size:8.2f}{seconds[name]:11.1f} s{wait:8.2f}{'  MISSED' * missed}")
        passed &= not missed
    return 0 if passed else 1


if __name__ == "__main__":
    raise SystemExit(main())
