import requests

from juryroom.client import Client
from tests.support.local_server import LocalServer


def test_a_call_whose_response_was_lost_is_carried_out_once(served_team):
    study = served_team.open_study()

    def gateway(call):
        """Passes every call on, and loses the response to every other one."""
        headers = {name: call.headers[name] for name in ("authorization", "content-type", "idempotency-key")}
        response = requests.post(served_team.url + call.path, data=call.body, headers=headers, timeout=60)
        return (502, {}) if len(proxy.calls) % 2 else (response.status_code, response.json())

    with LocalServer(gateway) as proxy:
        client = Client(proxy.url, served_team.token)
        made = [client.call("POST", f"studies/{study.id}/invitations/", json={"count": 2}) for _ in range(2)]
    assert len(proxy.calls) == 4
    assert len({*made[0]["urls"], *made[1]["urls"]}) == len(study.every("raters/")) == 4
