"""Any sequence of additions, corrections, withdrawals, claims and answers keeps counts, pay and bundle right."""

from collections import Counter

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from studies.models import Judgment, Slot, Study, Unit
from tests.support import samples
from tests.support.crowd import NO_BREAKS
from tests.support.growth import faults, sound

RATERS = 3
SYSTEMS = tuple(samples.QUALITY)


class Growing(RuleBasedStateMachine):
    study, raters, reached = None, (), Counter()

    def __init__(self):
        super().__init__()
        self.savepoint, self.pages = transaction.savepoint(), []
        self.cases, self.per_unit, self.wording = 2, 1, 0

    @rule(more=st.integers(0, 2), systems=st.integers(2, 3))
    def add(self, more, systems):
        self.cases += more
        rows, before = samples.outputs(self.cases, SYSTEMS[:systems]), self.study.progress()["slots"]
        preview, added = self.study.add(rows, dry_run=True), self.study.add(rows)
        assert preview["judgments"] == added["judgments"] == self.study.progress()["slots"] - before
        assert self.study.add(rows)["outputs_added"] == 0
        self.reached["added"] += bool(added["judgments"])

    @rule(how=st.sampled_from(["correction", "judge_again"]))
    def reword(self, how):
        self.wording += 1
        before = Judgment.objects.counted().count()
        if how == "correction" or Slot.objects.filter(filled=False).exists() or before:
            protocol = {"instructions": f"Wording {self.wording}."}
            answer = self.study.team.api.post(
                f"{self.study.team.url}/api/v1/studies/{self.study.id}/amendments/",
                json={"protocol": protocol, "reason": "A reason.", how: True},
            )
            assert answer.status_code == 201 or (how == "judge_again" and "No task is left" in answer.text)
            self.reached[how] += bool(before and answer.ok)

    @precondition(lambda self: self.per_unit < RATERS)
    @rule()
    def raise_the_count(self):
        self.per_unit += 1
        self.study.amend(design={"judgments_per_unit": self.per_unit})
        self.reached["raised"] += 1

    @rule(case=st.integers(1, 4), judged=st.booleans())
    def withdraw_a_case(self, case, judged):
        keys = Judgment.objects.counted().order_by("pk").values_list("unit__case__key", flat=True)
        key = (judged and keys.first()) or f"q{min(case, self.cases)}"
        answer = self.study.call("POST", "cases/withdraw/", json={"cases": [key], "reason": "No."})
        self.reached["withdrawn"] += bool(answer["judgments_withdrawn"])

    @precondition(lambda self: Study.objects.get().systems.count() == 3)
    @rule()
    def withdraw_a_system(self):
        self.study.call("POST", "systems/withdraw/", json={"systems": ["Vega"], "reason": "No."})

    @rule(rater=st.integers(0, RATERS - 1), at_once=st.booleans(), undo=st.booleans())
    def claim(self, rater, at_once, undo):
        if undo:
            self.take_back(rater, at_once)
        if (page := self.raters[rater].look()).step == "task":
            self.pages.append(page)
            if at_once:
                self.submit(len(self.pages) - 1)

    @precondition(lambda self: self.pages)
    @rule(page=st.integers(0, 50))
    def submit(self, page):
        """The page may be old, or sent already."""
        page = self.pages[page % len(self.pages)]
        page.send(follow=False, overall=samples.better_side(page))
        self.reached["superseded"] += Judgment.objects.exclude(supersession=None).exists()

    def take_back(self, rater, at_once):
        if (page := self.raters[rater].look()).html.select("#undo"):
            self.pages.append(page.send("#undo"))
            if at_once:
                self.submit(len(self.pages) - 1)

    @invariant()
    def the_counts_the_pay_and_the_chain_are_right(self):
        assert faults(self.study) == []

    def teardown(self):
        try:
            for rater in self.raters:
                rater.work()
            held = Counter(Judgment.objects.counted().values_list("unit", flat=True))
            assert {held[unit] for unit in Unit.objects.filter(withdrawn=False).values_list("pk", flat=True)} <= {
                self.per_unit
            }
            assert len(self.study.ledger()) == Judgment.objects.final().count()
            assert not sound(self.study)["provisional"]
        finally:
            transaction.savepoint_rollback(self.savepoint)


@pytest.mark.usefixtures("rows")
def test_a_study_stays_sound_however_it_is_changed(team):
    Growing.study = team.open_study(
        cases=2, pay={"per_task": "0.10", "currency": "USD"}, claim="Orion wins.", **NO_BREAKS
    )
    Growing.raters = Growing.study.raters(RATERS)
    run_state_machine_as_test(Growing, settings=settings(max_examples=12, stateful_step_count=20))
    assert all(
        Growing.reached[name] for name in ("added", "correction", "judge_again", "raised", "withdrawn", "superseded")
    ), Growing.reached
