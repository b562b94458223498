"""The demo organization. Its first studies are there when the server starts, and the worker adds the others."""

import random
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django_scopes import scopes_disabled

from analytics.computing.results import bring_up_to_date
from juryroom.core.messages import Message
from juryroom.demo.raters import create_pool
from juryroom.demo.scenarios import scenarios
from juryroom.demo.staging import ACTOR, stage_study
from tenancy.background import jobs
from tenancy.models import Job, Organization, User
from tenancy.models.scoping import within
from tenancy.organizations import accounts, members

OWNER = "demo@juryroom.invalid"
TASK = "juryroom.demo.tasks.finish_demo"
BUILT_AT_THE_START = 2


@transaction.atomic
def start_demo() -> User:
    """Begins the demo the first time, and returns its owner. It never touches any other organization."""
    if owner := accounts.find_user(OWNER):
        # A build that was cut off goes on at once, without waiting for its lease to end.
        with scopes_disabled():
            Job.objects.filter(task=TASK, state__in=jobs.UNFINISHED).update(lease_until=timezone.now(), attempts=0)
        return owner
    slug = "demo" if not Organization.objects.filter(slug="demo").exists() else f"demo-{random.randrange(10**6)}"
    member = members.create_organization(slug, OWNER, name="Juryroom demo", actor=ACTOR)
    organization_id = member.organization_id
    with within(organization_id):
        create_pool(organization_id, joined_at=timezone.now() - timedelta(days=30))
        for scenario in scenarios()[:BUILT_AT_THE_START]:
            bring_up_to_date(str(stage_study(organization_id, scenario).pk))
        title = Message("Adding the rest of the demo’s studies")
        jobs.start_job(
            organization_id, TASK, jobs.WHOLE_ORGANIZATION, title=title, actor=ACTOR, built=BUILT_AT_THE_START
        )
    return member.user


def add_remaining_studies(job: Job) -> dict[str, Any]:
    """Each study is stored together with the count of those that are built, so none is left half done or made twice."""
    every_scenario = scenarios()
    while True:
        with transaction.atomic():
            built = Job.objects.select_for_update().get(pk=job.pk).arguments["built"]
            if built >= len(every_scenario):
                return {}
            study = stage_study(job.organization_id, every_scenario[built])
            Job.objects.filter(pk=job.pk).update(arguments={"built": built + 1})
            jobs.report_progress(job, (built + 1) / len(every_scenario))
        bring_up_to_date(str(study.pk))


def demo_owner() -> User:
    """Builds the whole demo in this process, for callers that have no worker."""
    owner = start_demo()
    with scopes_disabled():
        job = Job.objects.filter(task=TASK, state__in=jobs.UNFINISHED).first()
    if job:
        with within(job.organization_id):
            add_remaining_studies(job)
            job.delete()
    return owner
