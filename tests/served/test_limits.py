"""Each stated limit is refused by a server that has little memory and little processor time to do it in."""

import http.client
import io
import json
import sys
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

import psutil
import pytest

from tests.support import samples
from tests.support.installation import Installation
from tests.support.team import eventually

SPARE_BYTES, SPARE_SECONDS = 400 * 2**20, 30

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can cap a running process.")


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("capped"), migrated=True) as installation:
        installation.serve("--processes", "1")
        team = installation.new_team()
        team.open_study().results()
        nodes = [psutil.Process(one.pid) for one in (installation.server, getattr(installation, "worker", None)) if one]
        for process in (one for node in nodes for one in (node, *node.children())):
            process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + SPARE_BYTES,) * 2)
            process.rlimit(psutil.RLIMIT_CPU, (int(sum(process.cpu_times()[:2])) + SPARE_SECONDS,) * 2)
        yield team


def refusal(study, path, **sent):
    answer = study.team.api.post(f"{study.team.url}/api/v1/studies/{study.id}/{path}", **sent)
    if answer.status_code == 202:
        return str(eventually(lambda: study.team.call("GET", answer.json()["job"])["errors"]))
    assert answer.status_code in (400, 409, 413), answer.text
    return answer.text


def workbook_that_unpacks_to(megabytes):
    packed, small = io.BytesIO(), ZipFile(io.BytesIO(samples.as_xlsx(Sheet=[["prompt", "a", "b"], ["p", "x", "y"]])))
    with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        for name in small.namelist():
            with zipped.open(name, "w", force_zip64=True) as part:
                part.write(small.read(name))
                for _ in range(megabytes * name.endswith("sheet1.xml")):
                    part.write(b" " * 2**20)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: workbook_that_unpacks_to(513), "512 MB"),
        (lambda: f"prompt,a,b\np,{'x' * (2**20 + 1)},y", "1 MB"),
        (lambda: '{"prompt": "p", "a": "x", "b": ' + "[" * 100_000 + "]" * 100_000 + "}", "64"),
        (lambda: json.dumps({"prompt": "p", "a": "x", "b": json.loads("[" * 65 + "]" * 65)}), "64"),
        (lambda: "prompt,system,output\n" + "".join(f"p,system {n},x\n" for n in range(1001)), "1,000 systems"),
    ],
    ids=["unpacked size", "one output", "deep nesting", "nesting", "systems"],
)
def test_a_file_past_a_limit(capped, make, limit):
    assert limit in refusal(capped.draft(), "outputs/", files={"file": ("outputs", make())})


def test_a_file_of_over_512_mb_is_refused_before_it_is_sent(capped):
    connection = http.client.HTTPConnection(urlsplit(capped.url).netloc, timeout=60)
    headers = {"Authorization": f"Bearer {capped.token}", "Content-Length": str(600 * 2**20)}
    connection.request("POST", f"/api/v1/studies/{capped.draft().id}/outputs/", headers=headers)
    answer = connection.getresponse()
    assert (answer.status, b"512 MB" in answer.read()) == (413, True)
    connection.close()


def test_a_study_of_over_ten_million_slots(capped):
    study = capped.draft()
    study.upload(
        "outputs", "prompt,system,output\n" + "".join(f"p{c},s{n},{c} {n}\n" for c in range(7) for n in range(1000))
    )
    assert "10,000,000" in refusal(study, "open/")
