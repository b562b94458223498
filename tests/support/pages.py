"""Pages as a browser without JavaScript sees them."""

from functools import cached_property
from urllib.parse import urljoin

from bs4 import BeautifulSoup

from tests.support.samples import better_side


class Page:
    def __init__(self, session, response):
        assert response.status_code != 500, response.text
        self.session, self.response, self.status = session, response, response.status_code

    @cached_property
    def html(self):
        return BeautifulSoup(self.response.text, "html.parser")

    @classmethod
    def open(cls, session, url):
        return cls(session, session.get(url))

    def visit(self, path):
        return Page.open(self.session, urljoin(self.response.url, path))

    @property
    def text(self):
        return " ".join(self.html.get_text(" ").split())

    @property
    def step(self):
        return self.html.main["data-step"]

    @property
    def prompt(self):
        return self.html.select_one("[data-prompt]").get_text().strip()

    @property
    def outputs(self):
        return [output.get_text().strip() for output in self.html.select("[data-output]")]

    def copyable(self):
        return self.html.select_one("[data-copy]")["data-copy"]

    def fields(self, selector="form#next, main form"):
        """What the form would send as it stands."""
        form = self.html.select_one(selector)
        sent = {box["name"]: box.get_text().removeprefix("\n") for box in form.select("textarea[name]")}
        for menu in form.select("select[name]"):
            menus = form.find_all("select", {"name": menu["name"]})
            options = [namesake.select_one("[selected]") or namesake.option for namesake in menus]
            chosen = [option.get("value", option.get_text()) for option in options]
            sent[menu["name"]] = chosen if len(chosen) > 1 else chosen[0]
        for field in form.select(
            "input[name]:not([type=file], [type=radio]:not([checked]), [type=checkbox]:not([checked]))"
        ):
            sent[field["name"]] = field.get("value", "")
        return sent

    def send(self, selector="form#next, main form", *, files=None, follow=True, **values):
        url = urljoin(self.response.url, self.html.select_one(selector).get("action", ""))
        data = self.fields(selector) | values
        return Page(self.session, self.session.post(url, data=data, files=files, allow_redirects=follow))

    def upload(self, kind, name, content):
        """Through the check, as far as it lets the file go."""
        check = self.send(f"#upload-{kind}", files={"file": (name, content)})
        return check.send("#check-upload", store="") if check.html.select("#check-upload") else check


class Rater:
    """A simulated rater, who goes by nothing but what the page shows."""

    def __init__(self, session, url, name=None):
        self.session, self.url, self.name = session, url, name

    def account(self):
        return Page.open(self.session, f"{self.url}account/")

    def home(self):
        return Page.open(self.session, f"{self.url}home/")

    def undo(self):
        """Takes the last answer back, and returns the page that shows its item again."""
        return self.look().send("#undo")

    def data(self):
        return self.session.get(f"{self.url}data.json").json()

    def look(self):
        return Page.open(self.session, self.url)

    def consent(self):
        self.look().send(follow=False)
        return self

    def answer(self, label=None, **values):
        """Answers one task, rightly unless told otherwise, without asking for the next. Returns the page answered."""
        page = self.look()
        label = label or better_side
        sent = page.send(follow=False, **{"overall": label(page) if callable(label) else label, **values})
        assert sent.status == 303, sent.text
        return page

    def work(self, choose=better_side, until=("done", "stopped", "wait", "break")):
        """Goes on until one of these steps. Returns every page seen, that one included.

        `choose` gives the answer to `overall`, or a dict of all the fields.
        """
        seen = [self.look()]
        while (page := seen[-1]).step not in until:
            answer = choose(page) if page.html.select("[type=radio]") else {}
            seen.append(page.send(**(answer if isinstance(answer, dict) else {"overall": answer})))
            assert seen[-1].status == 200, seen[-1].text
        return seen
