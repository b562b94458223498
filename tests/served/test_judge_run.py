import threading
from collections import Counter

from tests.support.installation import Installation
from tests.support.judges import Endpoint, better, entry_of
from tests.support.team import eventually


def test_a_run_outlives_its_worker_and_asks_no_finished_unit_again(tmp_path):
    killed = threading.Event()

    def model(asked):
        if len(endpoint.calls) > 20:
            killed.wait(60)
        return better(asked)

    with Installation(tmp_path, migrated=True) as site, Endpoint(model) as endpoint:
        site.env["JURYROOM_ALLOW_PRIVATE_CALLS"] = "true"
        site.serve()
        study = site.new_team().open_study(cases=20)
        study.call("POST", "judges/", json=endpoint.settings(parallel=1))
        url = study.call("POST", "judges/bot/run/", json={"cap": 1})["job"]
        eventually(lambda: len(endpoint.calls) == 21)
        site.kill_worker()
        killed.set()

        job = eventually(lambda: (found := study.team.call("GET", url))["state"] == "done" and found)
        times = Counter((one.case, *one.merits) for one in endpoint.asked)
        assert Counter(times.values()) == {1: 39, 2: 1}  # Only the call that was under way.
        assert (job["result"]["answered"], entry_of(study)["counts"]["labelled"]) == (40, 20)
        assert float(job["result"]["spent"]) > 41 * 0.0015
