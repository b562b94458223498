"""A review queue, and traces for it."""

from tests.support.studies import CATEGORY

QUIET = {"checks": {"repeats": 0}, "rules": {"too_fast": {"seconds": 0}}}


def open_queue(team, per_unit=1, **protocol):
    design = {"ongoing": True, "judgments_per_unit": per_unit, **protocol.pop("design", {})}
    study = team.draft(criteria=[CATEGORY], design=design, **QUIET | protocol)
    study.call("POST", "open/")
    return study


def trace(prompt, **columns):
    return {"prompt": prompt, "output": f"The reply to {prompt}", **columns}


def passing(page):
    return "pass"
