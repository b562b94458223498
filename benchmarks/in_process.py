"""An organization in this process, on a SQLite database of its own, for benchmarks that keep their own clock."""

import io
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from juryroom import startup

FOLDER = tempfile.TemporaryDirectory()
os.environ["JURYROOM_DATA"] = FOLDER.name
for variable in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(variable, None)
startup.set_up_django()

from django.db import transaction  # noqa: E402

from studies.exchange.uploads.intake import store_file  # noqa: E402
from studies.lifecycle import drafts, states  # noqa: E402
from studies.models import Study  # noqa: E402
from studies.protocol.checks import validate_protocol  # noqa: E402
from tenancy.models import Member  # noqa: E402
from tenancy.models.scoping import within  # noqa: E402
from tenancy.organizations import members  # noqa: E402


@contextmanager
def organization(slug: str = "benchmark") -> Iterator[Member]:
    """Yields its owner. All of it is one transaction, so no time goes to the disk."""
    startup.migrate()
    member = members.create_organization(slug, f"owner@{slug}.example", actor="benchmark")
    with within(member.organization_id), transaction.atomic():
        yield member


def add_study(organization_id: int, title: str, cases: int, gold: int = 0, **protocol: Any) -> Study:
    """Opens a pairwise study of two systems, with so many items of hidden gold."""
    document = {"title": title, "criteria": [{"key": "overall"}], "exam": {"items": 0}, **protocol}
    study = drafts.create_study(organization_id, validate_protocol(document), actor="benchmark")
    outputs = [
        {"case": f"q{case}", "prompt": f"Question {case}?", "system": system, "output": f"Answer {case}.{place}"}
        for case in range(cases)
        for place, system in enumerate(("one", "other"))
    ]
    items = [
        {
            "prompt": f"Check {title} {number}?",
            "first": "Right.",
            "second": "Wrong.",
            "answer": "first",
            "use": "hidden",
        }
        for number in range(gold)
    ]
    for kind, rows in (("outputs", outputs), ("gold", items)):
        if rows:
            store_file(study, kind, io.BytesIO("\n".join(map(json.dumps, rows)).encode()), actor="benchmark")
    return states.open_study(study, actor="benchmark")
