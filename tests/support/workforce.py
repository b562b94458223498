"""A pool with teams, and simulated raters who start from their home."""

from urllib.parse import urljoin

from tests.support import samples
from tests.support.pages import Rater


def import_people(team, rows, expect=None, **options):
    content = rows if isinstance(rows, str | bytes) else samples.as_csv(rows)
    return team.call("POST", "raters/import/", expect=expect, files={"file": ("people.csv", content)}, data=options)


def simulated(number, **details):
    return {"email": f"simulated{number}@example.org", "population": "simulated", **details}


def staff(study, *teams, expect=None, **terms):
    return study.call("POST", "staffing/", expect=expect, json={**({"teams": teams} if teams else {}), **terms})


def member(study, number):
    """The simulated member, with the link that staffing this study made for them."""
    [row] = [row for row in study.every("raters/") if row["email"] == f"simulated{number}@example.org"]
    return Rater(study.team.new_session(), row["url"], row["rater"])


def offered(rater):
    return [title.get_text() for title in rater.home().html.select("#work h3")]


def start(rater, place=0):
    """The same rater, at the address that their home gives for one of its studies."""
    link = rater.home().html.select("a[data-study]")[place]["href"]
    return Rater(rater.session, urljoin(rater.url, link), rater.name)
