"""What the tests of other tools' files share."""

import json

from tests.support.needs import shared


def lines(*records):
    return "\n".join(map(json.dumps, records))


def misread(name):
    path = shared(f"data/misread/{name}")
    return path.name, path.read_bytes()


def upload(study, *files, kind="outputs", expect=201, **fields):
    """Each file is a name and its content."""
    return study.call("POST", f"{kind}/", expect=expect, files=[("file", file) for file in files], data=fields)


def one_output_study(team):
    return team.draft(criteria=[{"key": "good", "form": "category", "question": "Good?"}])


def preview(study):
    """Returns the page that a rater would get."""
    return study.team.console().visit(f"{study.home}preview/")
