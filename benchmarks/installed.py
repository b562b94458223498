"""Checks that the wheel alone runs the demo. It borrows this environment's dependencies, and so is quick.

python benchmarks/installed.py
"""

import re
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import requests
from services import Service, Services, free_port, wait_for

from tests.support.pages import Page, Rater

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("platform/juryroom", "platform/tenancy", "raters", "studies", "analytics")
DOWNLOADS = ("downloads/votes.xlsx", "downloads/votes.parquet", "downloads/bundle.zip", "report/")


def require(held: Any, what: str) -> None:
    if not held:
        sys.exit(f"The installed product fails this: {what}")


def apart(services: Services) -> dict[str, str]:
    """An environment through which Python cannot find the checkout."""
    return {name: value for name, value in services.env.items() if name != "PYTHONPATH"}


def pip(services: Services, *arguments: Any) -> None:
    command = [sys.executable, "-m", "pip", "--quiet", *map(str, arguments)]
    subprocess.run(command, check=True, cwd=services.folder, env=apart(services))


def build_wheel(services: Services) -> Path:
    pip(services, "wheel", "--no-deps", ROOT)
    wheel = next(services.folder.glob("juryroom-*.whl"))
    files = (file for package in PACKAGES for file in (ROOT / package).rglob("*.*") if file.suffix != ".pyc")
    missing = {str(file.relative_to(ROOT)).removeprefix("platform/") for file in files} - set(ZipFile(wheel).namelist())
    require(not missing, f"the wheel holds every file of the packages. It lacks {sorted(missing)}.")
    return wheel


def install(services: Services, name: str, *what: Any) -> Path:
    venv.create(environment := services.folder / name, symlinks=True)
    pip(services, "--python", environment / "bin" / "python", "install", *what)
    return environment


def packages_of(environment: Path) -> Path:
    return next(environment.glob("lib/*/site-packages"))


def serve(services: Services, environment: Path, *options: str) -> tuple[Service, Page]:
    """On a new data folder. Also returns the page that the printed link leads to."""
    name = f"{environment.name}-{(port := free_port())}"
    env, log = apart(services) | {"JURYROOM_DATA": str(services.folder / name)}, services.folder / f"{name}.log"

    def link() -> Any:
        return re.search(r"works once\):\s+(http\S+)\n", log.read_text())

    command = [environment / "bin" / "juryroom", "serve", "--port", port, *options]
    server = services.run(name, command, link, env=env).wait()
    return server, wait_for(lambda: Page.open(requests.Session(), link()[1]))


def check_demo(services: Services, environment: Path) -> None:
    names = ", ".join(Path(package).name for package in PACKAGES)
    where = f"import {names}\nfor package in ({names}): print(*package.__path__)"
    found = subprocess.check_output(
        [environment / "bin" / "python", "-c", where], cwd=services.folder, env=apart(services), text=True
    )
    require({Path(line).parent for line in found.splitlines()} == {packages_of(environment)}, "it is what is imported")

    server, first = serve(services, environment, "--demo")
    home = first.send()
    your_turn, finished = (
        home.html.find("a", string=re.compile(title))["href"] for title in ("Your turn", "Orion against Lyra")
    )
    results = home.visit(f"{finished}results/")
    require(results.html.select_one(".full-verdict").text.startswith("Orion beats"), "the study has its result")
    link = home.visit(your_turn).send("[action$='raters/me/']").response.url
    pages = [first, home, results, *Rater(requests.Session(), link).work(lambda page: "first", until=["exam"])]
    files = {tag.get("href") or tag["src"] for page in pages for tag in page.html.select("link[href], script[src]")}
    require({".css", ".js"} <= {Path(file).suffix for file in files}, "pages have styles and scripts")
    site = home.response.url.partition("/o/")[0]
    for path in (*files, *(finished + name for name in DOWNLOADS)):
        require(home.session.get(site + path, allow_redirects=False).status_code == 200, f"it serves {path}")
    english, chinese = (home.visit(f"{finished}?language={code}").text for code in ("en", "zh-hans"))
    require("It names no rater." in english and "It names no rater." not in chinese, "pages are translated")
    require("Traceback" not in server.log.read_text(), f"it logs no error\n{server.log.read_text()}")
    server.kill()


def main() -> None:
    began = time.monotonic()
    with Services() as services:
        environment = install(services, "wheel", "--no-deps", "--no-compile", build_wheel(services))
        # Python does not follow the .pth files of a folder that is added like this, so the checkout stays out.
        (packages_of(environment) / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        check_demo(services, environment)
    print(f"The wheel runs the demo ({time.monotonic() - began:.0f} s).")


if __name__ == "__main__":
    main()
