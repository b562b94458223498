"""An organization as its owner reaches it: over HTTP, by the API and the console."""

import time
from urllib.parse import urljoin

import time_machine
from django.utils import timezone
from django.utils.module_loading import import_string

from analytics.tasks import compute_results, watch_raters
from studies.work.undo import TIME_TO_NOTICE
from tenancy.background import jobs
from tenancy.models import Job
from tenancy.models.scoping import within
from tests.support import samples
from tests.support.pages import Page, Rater


def eventually(condition, seconds=180):
    """Returns the condition's first true value. It asks ever more rarely, as asking takes time from the worker."""
    waited = 0
    while waited < seconds:
        if value := condition():
            return value
        pause = min(0.02 + waited / 4, 0.5)
        time.sleep(pause)
        waited += pause
    raise AssertionError(f"It did not happen within {seconds} seconds.")


class Team:
    id = None  # Known only when it is served in this process.

    def __init__(self, url, new_session, slug, token, sign_in_url):
        self.url, self.new_session, self.slug, self.token, self.sign_in_url = url, new_session, slug, token, sign_in_url
        self.api = new_session()
        self.api.headers["Authorization"] = f"Bearer {token}"

    def call(self, method, path, expect=None, **arguments):
        response = self.api.request(method, urljoin(f"{self.url}/api/v1/", path), **arguments)
        assert response.status_code == expect if expect else response.ok, (response.status_code, response.text)
        return response.json() if response.headers.get("Content-Type") == "application/json" else response

    def every(self, path):
        page = self.call("GET", path)
        return page["results"] + (self.every(page["next"]) if page["next"] else [])

    def run_jobs(self):
        """Does the worker's part, in this process."""
        with within(self.id):
            waiting = list(Job.objects.filter(state__in=jobs.UNFINISHED).order_by("created_at"))
        for job in waiting:
            import_string(job.task)(self.id, job.pk)

    def watch_raters(self):
        """Does the worker's part, once the time to undo the last answer has passed."""
        with time_machine.travel(timezone.now() + TIME_TO_NOTICE, tick=False):
            watch_raters(self.id)

    def console(self):
        """Spends the owner's sign-in link, and returns the page that it leads to."""
        return Page.open(self.new_session(), self.sign_in_url).send()

    def colleague(self, role):
        """Invites a member with this role. Returns them as a team of their own, and their first page."""
        invitation = self.call(
            "POST", "member-invitations/", json={"email": f"{role}@{self.slug}.example", "role": role}
        )
        page = Page.open(self.new_session(), invitation["url"]).send(password="a long enough password")
        token = page.visit(f"/o/{self.slug}/tokens/").send("form:has([name=name])", name="Test").copyable()
        return Team(self.url, self.new_session, self.slug, token, None), page

    def draft(self, **protocol):
        document = {"title": "Orion against the rest", "criteria": [{"key": "overall"}], **protocol}
        return Study(self, self.call("POST", "studies/", expect=201, json=document)["id"])

    def open_study(self, cases=4, systems=("Orion", "Lyra"), per_unit=1, gold=(), **protocol):
        protocol["design"] = {"judgments_per_unit": per_unit, **protocol.get("design", {})}
        # Unless a test asks for them: repeats make the number of tasks random, and a script answers at once.
        protocol["checks"] = {"repeats": 0, **protocol.get("checks", {})}
        protocol["rules"] = {"too_fast": {"seconds": 0}, **protocol.get("rules", {})}
        study = self.draft(**protocol)
        study.upload("outputs", samples.outputs(cases, systems))
        if gold:
            study.upload("gold", gold)
        study.call("POST", "open/")
        return study


class Study:
    def __init__(self, team, study_id):
        self.team, self.id = team, study_id
        self.home = f"/o/{team.slug}/studies/{study_id}/"

    def call(self, method, path="", **arguments):
        return self.team.call(method, f"studies/{self.id}/{path}", **arguments)

    def upload(self, kind, content, expect=None, **fields):
        """Takes rows, text or bytes."""
        content = content if isinstance(content, str | bytes) else samples.as_csv(content)
        return self.call("POST", f"{kind}/", expect=expect, files={"file": (f"{kind}.csv", content)}, data=fields)

    def add(self, rows, expect=None, **options):
        return self.call("POST", "additions/", expect=expect, json={"outputs": rows, **options})

    def links(self, count, **who):
        return self.call("POST", "invitations/", json={"count": count, "population": "simulated", **who})["urls"]

    def raters(self, count, **who):
        """Simulated raters who have consented, and have not yet asked for a task."""
        made = self.call("POST", "invitations/", json={"count": count, "population": "simulated", **who})
        return [
            Rater(self.team.new_session(), *one).consent() for one in zip(made["urls"], made["raters"], strict=True)
        ]

    def invite(self, rater):
        """The same person, with a link to this study."""
        return Rater(
            rater.session, self.call("POST", "invitations/", json={"raters": [rater.name]})["urls"][0], rater.name
        )

    def amend(self, **protocol):
        return self.call("POST", "amendments/", json={"protocol": protocol, "reason": "A reason."})

    def alerts(self, kind=None):
        """Does the worker's part first."""
        self.team.watch_raters()
        self.results()
        return [one for one in self.team.every(f"alerts/?study={self.id}") if kind in (None, one["kind"])]

    def rater(self):
        return self.raters(1)[0]

    def judgments(self, purpose=None):
        records = self.team.every(f"studies/{self.id}/judgments/")
        return [record for record in records if purpose in (None, record["purpose"])]

    def every(self, path):
        return self.team.every(f"studies/{self.id}/{path}")

    def caveats(self):
        return {caveat["code"]: caveat["message"] for caveat in self.results()["caveats"]}

    def ledger(self):
        return self.team.every(f"ledger/?study={self.id}")

    def progress(self):
        return self.call("GET", "progress/")

    def results(self, query=""):
        """Waits for the worker or, in this process, does its part."""

        def current():
            if self.team.id:
                compute_results(self.team.id, self.id)
            results = self.call("GET", f"results/{query}")
            return results["current"] and results

        return eventually(current)
