import json
import re
import socket

import pytest
import requests

from tests.support.installation import Installation, stop
from tests.support.pages import Page, Rater


@pytest.fixture
def fresh(tmp_path):
    with Installation(tmp_path) as installation:
        yield installation


def link_in(text):
    return re.search(r"http\S+/sign-in/\S+", text)[0]


def test_an_organization_made_before_the_first_serve_works_after_it(fresh):
    made = json.loads(fresh.run("org", "create", "acme", "--owner", "lead@acme.example", "--json").stdout)
    assert list(made) == ["organization", "token", "sign_in_url"]
    fresh.serve()
    studies = requests.get(f"{fresh.url}/api/v1/studies/", headers={"Authorization": f"Bearer {made['token']}"})
    assert studies.json() == {"next": None, "results": []}
    databases = [file.name for file in (fresh.folder / "data").glob("*.sqlite3")]
    assert databases == ([] if "DATABASE_URL" in fresh.env else ["juryroom.sqlite3"])

    operator = Page.open(requests.Session(), link_in(fresh.run("sign-in", "lead@acme.example", "--operator").stdout))
    assert "Juryroom operations" in operator.send().visit("/admin/").text
    assert (fresh.server.terminate(), fresh.server.wait(15), fresh.logs()) == (None, 0, "")


def test_the_first_start_prints_a_link_that_sets_up_an_organization(fresh):
    fresh.serve()
    form = Page.open(requests.Session(), link_in(fresh.greeting))
    home = form.send(organization="Acme Labs", email="lead@acme.example", password="a long enough password")
    assert home.response.url == f"{fresh.url}/o/acme-labs/"


def test_the_demo_has_a_finished_study_and_one_to_rate_and_is_built_once(fresh):
    fresh.serve("--demo")
    stop(fresh.server)
    fresh.serve("--demo")
    home = Page.open(requests.Session(), link_in(fresh.greeting)).send()
    your_turn, finished = (
        home.html.find("a", string=re.compile(title))["href"] for title in ("Your turn", "Orion against Lyra")
    )
    results = home.visit(f"{finished}results/")
    assert results.html.select_one(".full-verdict").text.startswith("Orion beats")
    assert "simulated raters" in results.text
    link = home.visit(your_turn).send("[action$='raters/me/']").response.url
    assert Rater(requests.Session(), link).work(until=["training"])[0].step == "consent"


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["org", "create", "Bad Slug", "--owner", "a@example.org"], {}, "cannot be a slug"),
        (["org", "create", "fine", "--owner", "nobody"], {}, "not an e-mail address"),
        (["sign-in", "stranger@example.org"], {}, "No account has the address"),
        (["worker"], {"DATABASE_URL": "mysql://db"}, "DATABASE_URL must start with postgresql://"),
        (["worker"], {"DATABASE_URL": "postgresql://me:pa/ss@127.0.0.1/db"}, "DATABASE_URL is not a valid URL"),
        (["worker"], {"JURYROOM_URL": "example.org"}, "JURYROOM_URL must start with https://"),
        (["worker"], {"JURYROOM_DATA": __file__}, "JURYROOM_DATA must name a folder"),
    ],
)
def test_a_mistake_gives_one_message_and_status_2(installation, arguments, env, cause):
    failed = installation.run(*arguments, **env)
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (2, "", 1)
    assert cause in failed.stderr


def test_a_busy_port_is_named(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        failed = installation.run("serve", "--port", str(taken.getsockname()[1]))
    assert failed.returncode == 2
    assert "Try another --port" in failed.stderr
