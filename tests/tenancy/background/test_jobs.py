import uuid
from datetime import timedelta

import pytest

from tenancy.background import jobs


@pytest.fixture
def job(team, rows):
    return jobs.start_job(team.id, "none", uuid.uuid4(), title="A job", actor="test", chunks=[b"one ", b"file"])


def read(job):
    with jobs.job_file(job) as file:
        return {"read": file.read().decode()}


def die(job):
    raise SystemExit


def run(job, work):
    jobs.run_job(job.organization_id, job.pk, work)
    job.refresh_from_db()


def test_waking_a_job_twice_does_its_work_once(job):
    run(job, read)
    run(job, die)
    assert (job.state, job.result, job.attempts) == ("done", {"read": "one file"}, 1)


def test_another_worker_takes_over_when_the_lease_of_a_dead_one_ends(job, clock):
    with pytest.raises(SystemExit):
        run(job, die)
    run(job, read)
    assert job.state == "running"
    clock.shift(jobs.LEASE + timedelta(seconds=1))
    run(job, read)
    assert (job.state, job.result) == ("done", {"read": "one file"})


def test_a_job_that_keeps_killing_its_worker_is_given_up(job, clock):
    for _ in range(jobs.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            run(job, die)
        clock.shift(jobs.LEASE)
    run(job, die)
    assert job.state == "failed"
    assert "interrupted 5 times" in str(job.problems[0])
