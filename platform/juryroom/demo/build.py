"""The demo organization: one study that simulated raters have finished, and one that a visitor can rate."""

import io
import json
import random
from collections.abc import Iterable
from datetime import timedelta
from importlib.resources import files
from typing import Any

from django.db import transaction
from django.utils import timezone
from ruamel.yaml import YAML

from analytics.computing.results import bring_up_to_date
from juryroom.demo.simulation import SimulatedRater, run_raters
from raters.models import Rater
from raters.pool import people
from raters.pool.invitations import Invitee
from studies.enrollment.inviting import invite
from studies.exchange.uploads.intake import store_file
from studies.lifecycle import drafts, states
from studies.models import Study
from studies.protocol.checks import validate_protocol
from tenancy.models import Organization, User
from tenancy.models.scoping import within
from tenancy.organizations import accounts, members

OWNER = "demo@juryroom.invalid"
ACTOR = "demo"
SYSTEMS = ("Orion", "Lyra", "Vega")
# How often each simulated rater answers without reading. The last always does, and is there to fail the exam.
CARELESSNESS = (0.02, 0.04, 0.05, 0.06, 0.08, 0.1, 0.12, 1)


@transaction.atomic
def demo_owner() -> User:
    """Builds the demo the first time. It never touches an organization that it did not create."""
    if owner := accounts.find_user(OWNER):
        return owner
    slug = "demo" if not Organization.objects.filter(slug="demo").exists() else f"demo-{random.randrange(10**6)}"
    member = members.create_organization(slug, OWNER, name="Juryroom demo", actor=ACTOR)
    with within(member.organization_id):
        _rate_and_close(_open_study(member.organization_id, "Everyday questions, rated by simulated raters"))
        _open_study(member.organization_id, "Everyday questions: your turn", pay=None)
    return member.user


def _open_study(organization_id: int, title: str, **changes: Any) -> Study:
    protocol = validate_protocol(_load_yaml("protocol") | {"title": title} | changes)
    study = drafts.create_study(organization_id, protocol, actor=ACTOR)
    outputs = (case | {system: case[system][1] for system in SYSTEMS} for case in _load_yaml("cases"))
    store_file(study, "outputs", _json_lines(outputs), actor=ACTOR)
    store_file(study, "gold", _json_lines(_load_yaml("gold")), actor=ACTOR)
    return states.open_study(study, actor=ACTOR)


def _rate_and_close(study: Study) -> None:
    quality = {text: score for case in _load_yaml("cases") for score, text in (case[system] for system in SYSTEMS)}
    for item in _load_yaml("gold"):
        quality |= {item[side]: 3 * (item["answer"] == side) for side in ("first", "second")}
    invitations = invite(study, [Invitee()] * len(CARELESSNESS), Rater.Population.SIMULATED, actor=ACTOR).invitations
    people.edit_rater(invitations[0].rater, {"is_reviewer": True}, actor=ACTOR)
    raters = [
        SimulatedRater(invitation, quality, carelessness, random.Random(seed))
        for seed, (invitation, carelessness) in enumerate(zip(invitations, CARELESSNESS, strict=True))
    ]
    run_raters(study, raters, start=timezone.now() - timedelta(hours=1))
    states.close_study(study, actor=ACTOR)
    bring_up_to_date(str(study.pk))


def _load_yaml(name: str) -> Any:
    return YAML(typ="safe", pure=True).load(files(__package__).joinpath(f"{name}.yaml").read_bytes())


def _json_lines(rows: Iterable[dict[str, Any]]) -> io.BytesIO:
    return io.BytesIO("\n".join(map(json.dumps, rows)).encode())
