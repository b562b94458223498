"""Console forms that arrive at the same instant, at two server processes."""

import copy
import re
from functools import partial

import pytest
import requests

from tests.served.test_races import all_at_once
from tests.support.installation import stop


@pytest.fixture(scope="module")
def servers(installation):
    second, greeting = installation.start("serve", "--port", "0")
    # Commands print links to the server that started last, and other tests go on using the first.
    (installation.folder / "data" / "address").write_text(installation.url)
    yield [installation.url, re.search(r"http://[\d.:]+\d", greeting)[0]]
    stop(second)


def post(page, server, path, fields):
    cookies = copy.copy(page.session.cookies)
    return requests.post(server + path, data=fields, cookies=cookies, allow_redirects=False, timeout=60)


def test_copies_of_a_form_make_one_token(served_team, servers):
    path = f"/o/{served_team.slug}/tokens/"
    page = served_team.console().visit(path)
    fields = page.fields("form:has([name=name])") | {"name": "Raced"}
    responses = all_at_once([partial(post, page, server, path, fields) for server in servers * 4])
    assert {(response.status_code, response.text) for response in responses} == {(200, responses[0].text)}
    assert [token["name"] for token in served_team.every("tokens/")].count("Raced") == 1


def test_of_amendments_that_start_from_one_version_only_one_is_saved(served_team, servers):
    study, console = served_team.open_study(title="Old"), served_team.console()
    path, sends = f"{study.home}protocol/amend/", []
    for number, server in enumerate(servers * 4):
        fields = console.visit(path).send(title=f"New {number}").fields() | {"reason": "A typo."}
        sends.append(partial(post, console, server, path, fields))
    assert sorted(response.status_code for response in all_at_once(sends)) == [200] * 7 + [302]
    assert len(study.every("amendments/")) == 1
