import base64
import hashlib
import hmac
import json
from datetime import timedelta

import pytest

from tenancy.tasks import deliver_webhooks
from tests.support.local_server import LocalServer
from tests.tenancy.test_isolation import snapshot


@pytest.fixture
def receiver(settings):
    settings.ALLOW_PRIVATE_CALLS, statuses = True, []
    with LocalServer(lambda call: (statuses.pop(0) if statuses else 200, {})) as server:
        server.statuses = statuses
        yield server


def hook(team, receiver, *events):
    return team.call("POST", "webhooks/add/", json={"url": f"{receiver.url}/hush-hush", "events": events})


def delivered(team, receiver):
    deliver_webhooks(team.id)
    return [json.loads(call.body)["type"] for call in receiver.calls]


def test_each_event_comes_signed_and_carries_no_result(team, receiver, clock):
    secret, study = hook(team, receiver)["secret"], team.open_study(cases=2)
    (rater := study.rater()).answer()
    study.results(), clock.shift(timedelta(minutes=2))
    assert delivered(team, receiver) == ["results.updated"]
    rater.look().send("form:has([name=_skip])", _note="Upsetting."), rater.work(), study.rater().work()
    study.alerts(), clock.shift(timedelta(minutes=2)), study.results()
    assert sorted(delivered(team, receiver)) == ["rater.alert", "results.updated", "results.updated", "study.finished"]
    for call in receiver.calls:
        signed = f"{call.headers['webhook-id']}.{call.headers['webhook-timestamp']}.{call.body}"
        mark = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed.encode(), hashlib.sha256)
        assert call.headers["webhook-signature"] == f"v1,{base64.b64encode(mark).decode()}"
        assert (json.loads(call.body)["data"]["study"], "Orion" in call.body) == (study.id, False)
    assert [one for one in (secret, "hush-hush") if one in f"{snapshot(team.id)} {team.every('webhooks/')}"] == []


def test_a_failed_call_is_tried_again_under_the_same_id_and_follows_no_redirect(team, receiver, clock):
    hook(team, receiver, "study.finished")
    receiver.statuses += [500, 302]
    (study := team.open_study(cases=1)).rater().work()
    study.results()
    tries = []
    for seconds in (0, 4, 2, 59, 2, 3600):
        clock.shift(timedelta(seconds=seconds))
        tries.append(len(delivered(team, receiver)))
    assert tries == [1, 1, 2, 2, 3, 3]
    assert len({(call.path, call.headers["webhook-id"]) for call in receiver.calls}) == 1
    assert [(one["state"], one["attempts"]) for one in team.every("webhooks/deliveries/")] == [("delivered", 3)]


def test_410_switches_a_webhook_off(team, receiver):
    receiver.statuses.append(410)
    team.call("POST", f"webhooks/{hook(team, receiver)['id']}/test/")
    assert (delivered(team, receiver), team.every("webhooks/")[0]["enabled"]) == (["webhook.test"], False)
    page = team.console()
    page.session.headers["Accept-Language"] = "zh-CN"
    assert "它返回了 410。" in page.visit(f"/o/{team.slug}/organization/").text


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_refused_unless_the_operator_allows_it(team, receiver, settings, host):
    settings.ALLOW_PRIVATE_CALLS = False
    made = team.call("POST", "webhooks/add/", json={"url": f"http://{host}:{receiver.server_port}/"})
    team.call("POST", f"webhooks/{made['id']}/test/")
    assert delivered(team, receiver) == []
    assert "private address" in team.console().visit("/o/acme/organization/").text


def test_another_organization_hears_nothing(team, new_team, receiver):
    hook(other := new_team("globex"), receiver)
    (study := team.open_study(cases=1)).rater().work()
    study.results()
    assert delivered(team, receiver) + delivered(other, receiver) == []
