"""Any sequence of claims, answers, undos, expiries, exclusions, appeals and payouts keeps the money right."""

import math
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from juryroom.core.errors import Conflict
from raters.models import LedgerEntry, Payout, PayoutLine, Sanction
from raters.pay import payout_files, payouts
from raters.pool import people as pool
from raters.pool.invitations import Invitee
from raters.work import sanctions
from studies.enrollment import inviting, joining, paying
from studies.exchange import integrity
from studies.models import Judgment, Participant, Slot, Study, Supersession, Task
from studies.review import exclusions, standing
from studies.work import journey, timekeeping, undo
from studies.work.submission import Answers, locked_task, skipping, store
from tests.support import samples

PER_UNIT, RATERS = 2, 3
PAYS = ({"per_task": "0.125", "hourly_floor": "13.37"}, {"per_hour": "9.99", "hourly_floor": "11", "budget": "25"})
ACCOUNTS = st.integers(0, 2 * RATERS - 1)
LABELS = st.sampled_from(["first", "first", "second", "tie", "abstain", "skip"])
FATES = st.sampled_from([None, "paid", "cancelled"])
SECONDS = st.sampled_from([0.5, 7, 40, 500])


class Pool(RuleBasedStateMachine):
    """The same three raters in two studies."""

    studies, reached = (), Counter()

    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.began = self.now = timezone.now()
        self.pages, self.answered, self.files = [], Counter(), {}
        people = [Invitee(email=f"simulated{number}@example.org") for number in range(RATERS)]
        self.everyone = [
            joining.agree(invitation, study, joining.Agreement(1), self.now)
            for study in self.studies
            for invitation in inviting.invite(study, people, "simulated", actor="test").invitations
        ]

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    @initialize(label=LABELS, excluded=st.booleans(), to_a_break=st.booleans())
    def start(self, label, excluded, to_a_break):
        self.work(0, label, 7, 6 if to_a_break else 4)
        if excluded:
            self.exclude(0, whole=True)
            self.appeal(0, upheld=True)

    @rule(who=ACCOUNTS)
    def claim(self, who):
        step = journey.current_step(self.everyone[who], self.now)
        self.reached[step.name] += 1
        if step.task:
            self.pages.append((who, step.task.pk))
        elif step.name == "review":
            journey.finish_review(step.participant, step.participant.feedback_on, self.now)
        elif step.reason == "suspended":
            standing.retrain(step.participant, self.now)

    @rule(age=st.integers(0, 5), label=LABELS, seconds=SECONDS)
    def send_any_page(self, age, label, seconds):
        """An old one too, and one that was sent before."""
        if self.pages:
            who, task = self.pages[-1 - age % len(self.pages)]
            self.now += timedelta(seconds=seconds)
            answers = skipping(self.studies[0].protocol, 2) if label == "skip" else Answers({"overall": label})
            unanswered = locked_task(self.everyone[who], task)
            is_taken_back = unanswered and unanswered.state == Task.State.TAKEN_BACK
            stored = unanswered and store(unanswered, answers, self.now)
            if stored or not is_taken_back:  # A changed answer is refused once it is too late for it.
                self.answered[task] = 1
            self.reached["superseded"] += bool(stored and is_taken_back)

    @rule(who=ACCOUNTS)
    def take_back(self, who):
        """The page that it leads to may be sent at once, much later, or never."""
        last_task = Participant.objects.get(pk=self.everyone[who].pk).last_task
        if last_task and undo.take_back(self.everyone[who], last_task, self.now):
            self.claim(who)

    @rule(who=ACCOUNTS, labels=st.lists(LABELS, min_size=2, max_size=4), seconds=SECONDS)
    def change_ones_mind(self, who, labels, seconds):
        self.work(who, labels[0], seconds, 1)
        for label in labels[1:]:
            self.take_back(who)
            self.send_any_page(0, label, seconds)

    @rule(who=ACCOUNTS, label=LABELS, seconds=SECONDS, times=st.integers(1, 4))
    def work(self, who, label, seconds, times):
        for _ in range(times):
            self.claim(who)
            self.send_any_page(0, label, seconds)

    @rule(seconds=SECONDS)
    def heartbeat(self, seconds):
        self.now += timedelta(seconds=10)
        for who, task in self.pages[-2:]:
            timekeeping.heartbeat(self.everyone[who], task, seconds, self.now)

    @rule(minutes=st.sampled_from([2, 11, 2000]))
    def let_leases_expire(self, minutes):
        self.now += timedelta(minutes=minutes)

    @rule(who=ACCOUNTS, whole=st.booleans())
    def exclude(self, who, whole):
        one = self.everyone[who]
        work = list(
            Judgment.objects.filter(study=one.study, rater=one.rater, purpose="work").values_list("pk", flat=True)
        )
        which = {"rater": one.rater.pseudonym} if whole or not work else {"judgments": work[-2:]}
        self.reached["excluded"] += len(exclusions.exclude(one.study, **which, reason="A reason.", actor="test"))

    @rule(who=ACCOUNTS)
    def pause(self, who):
        with suppress(Conflict):
            standing.pause(self.everyone[who], "A reason.", actor="test")

    @rule(number=st.integers(0, 9), upheld=st.booleans())
    def appeal(self, number, upheld):
        if standing_ones := list(Sanction.objects.filter(lifted_at=None).order_by("created_at")):
            sanction = standing_ones[number % len(standing_ones)]
            with suppress(Conflict):
                sanctions.appeal(sanction, "It is unfair.")
            if upheld or number % 2:
                standing.lift(sanction, "It was.", self.now, actor="test")
                self.reached["upheld"] += 1
            else:
                with suppress(Conflict):
                    standing.refuse_appeal(sanction, "It was not.", actor="test")

    @rule(who=ACCOUNTS, amount=st.sampled_from(["0.01", "3", "-0.01", "-3"]))
    def correct(self, who, amount):
        with suppress(Conflict):
            paying.adjust(self.everyone[who], "correction", Decimal(amount), "A note.", "", self.now, actor="test")

    @rule(fate=FATES, only=st.sampled_from([None, 0, 1]))
    def pay_out(self, fate, only):
        study = None if only is None else self.studies[only]
        try:
            payout = paying.prepare_payout(self.studies[0].organization_id, self.now, study=study, actor="test")
        except Conflict:
            assert not [
                owed for owed in paying.owed() if study is None or (owed.study == study.pk and not paying.overpaid())
            ]
            return
        self.reached["payout"] += 1
        lines = PayoutLine.objects.filter(payout=payout)
        self.reached["set off"] += lines.filter(minor_units__lt=0).exists()
        paid_raters = set(lines.values_list("rater", flat=True))
        assert all(self.net_balances()[rater] >= 0 for rater in paid_raters)
        self.files[payout.pk] = payout_files.payments_in(payout)
        assert all(payment.amount > 0 for payment in self.files[payout.pk])
        if study is None:
            assert paying.owed() == []
            assert all(balance <= 0 for balance in self.net_balances().values())
            self.nobody_is_under_the_floor()
        if fate:
            payouts.conclude(payout, Payout.State(fate), actor="test")

    @rule(
        who=ACCOUNTS,
        fate=FATES,
        later_fate=FATES,
        taken_back=st.sampled_from(["-0.01", "-3"]),
        earned_elsewhere=st.sampled_from(["0.01", "5"]),
    )
    def correct_between_payouts(self, who, fate, later_fate, taken_back, earned_elsewhere):
        self.correct(who, "3")
        self.pay_out(fate, None)
        self.correct(who, taken_back)
        self.no_file_pays_more_than_is_owed()
        self.correct((who + RATERS) % len(self.everyone), earned_elsewhere)
        if later_fate:
            self.pay_out(None, None)
            self.conclude_an_earlier_payout(0, later_fate)

    @rule(number=st.integers(0, 9), fate=st.sampled_from(["paid", "cancelled"]))
    def conclude_an_earlier_payout(self, number, fate):
        if prepared := list(Payout.objects.filter(state="prepared").order_by("created_at")):
            payouts.conclude(prepared[number % len(prepared)], Payout.State(fate), actor="test")
            self.reached[f"{fate} later"] += 1

    @rule(who=ACCOUNTS, name=st.sampled_from(["one", "two"]))
    def change_address(self, who, name):
        pool.edit_rater(self.everyone[who].rater, {"paypal": f"{name}@example.org"}, actor="test")

    def account_balances(self):
        balances = Counter()
        for sign, rows in ((1, LedgerEntry.objects.all()), (-1, PayoutLine.objects.exclude(payout__state="cancelled"))):
            for rater, study, amount in rows.values_list("rater", "study_id", "minor_units"):
                balances[rater, study] += sign * amount
        return balances

    def net_balances(self):
        net = Counter()
        for (rater, _), balance in self.account_balances().items():
            net[rater] += balance
        return net

    @invariant()
    def no_file_pays_more_than_is_owed(self):
        net = self.net_balances()
        for payout in Payout.objects.filter(state="prepared"):
            try:
                payout_files.download(payout, "payout.csv", again=True, actor="test")
            except Conflict:
                assert min(self.account_balances().values()) < 0
                self.reached["on hold"] += 1
            else:
                assert all(net[line.rater_id] >= 0 for line in PayoutLine.objects.filter(payout=payout))

    @invariant()
    def payouts_keep_what_they_were_prepared_with(self):
        assert {payout.pk: payout_files.payments_in(payout) for payout in Payout.objects.all()} == self.files

    @invariant()
    def the_check_finds_every_overpayment_and_nothing_else(self):
        excess = sorted(-balance for balance in self.account_balances().values() if balance < 0)
        assert sorted(100 * overpaid.amount for overpaid in paying.overpaid()) == excess
        faults = [fault for fault in integrity.find_payout_faults() if "would overpay" not in fault]
        assert len(faults) == len(excess)

    def nobody_is_under_the_floor(self):
        """Over both studies, since an overpayment in one may be what pays for the other."""
        floors = Counter()
        for one in Participant.objects.select_related("study"):
            floor = Fraction(one.study.protocol.pay.hourly_floor) * 100 * one.active_ms / 3_600_000
            lines = payouts.uncancelled_lines().filter(rater=one.rater_id)
            floors[one.rater_id] += floor
            assert lines.aggregate(paid=Sum("minor_units", default=0))["paid"] >= floors[one.rater_id]

    @invariant()
    def work_done_is_paid_once(self):
        judgments = list(Judgment.objects.values_list("pk", "task", "rater", "study", "state"))
        entries = list(
            LedgerEntry.objects.exclude(judgment_id=None).values_list("judgment_id", "rater", "study_id", "minor_units")
        )
        assert Counter(task for _, task, *_ in judgments) == self.answered
        # An answer and those that replace it are one task. It is paid if any of them was no abstention.
        first_of = {pk: pk for pk, *_ in judgments}
        for earlier, later in Supersession.objects.order_by("later").values_list("earlier", "later"):
            first_of[later] = first_of[earlier]
        accounts = {(pk, rater, study) for pk, _, rater, study, _ in judgments}
        assert {row for row in accounts if first_of[row[0]] == row[0]} <= {entry[:3] for entry in entries} <= accounts
        for one in self.everyone[:RATERS]:
            account = one.rater_id, one.study_id
            tasks = len({first_of[row[0]] for row in judgments if row[2:] == (*account, "answered")})
            assert sum(entry[3] for entry in entries if entry[1:3] == account) == math.ceil(12.5 * tasks)

    @invariant()
    def statements_sum_to_the_ledger(self):
        ledger, paid = Counter(), Counter()
        for rows, sums in ((LedgerEntry.objects.all(), ledger), (payouts.uncancelled_lines(), paid)):
            for rater, study, amount in rows.values_list("rater", "study_id", "minor_units"):
                sums[rater, study] += amount
        for rater in (one.rater for one in self.everyone[:RATERS]):
            statements = paying.statements_for(rater)
            for one, statement in statements:
                account = one.rater_id, one.study_id
                assert 100 * sum(line.amount for line in statement.lines) == 100 * statement.total == ledger[account]
                assert 100 * (statement.paid + statement.on_its_way) == paid[account]
                assert (100 * statement.owed, one.posted + one.topped_up + one.extras) == (
                    ledger[account] - paid[account],
                    ledger[account],
                )
                if rate := one.study.protocol.pay.per_hour:
                    assert one.earned == math.ceil(Fraction(rate) * 100 * one.active_ms / 3_600_000)
            # A break is counted when it starts, so it may run a minute ahead of the clock.
            assert (
                sum(one.active_ms for one, _ in statements) <= (self.now - self.began).total_seconds() * 1000 + 60_000
            )

    @invariant()
    def no_unit_has_more_than_its_count_and_none_has_less_while_there_is_money(self):
        in_slots = Judgment.objects.with_slots().exclude(filled_slot=None)
        held = Counter(in_slots.counted(with_referred=True).values_list("study", "unit"))
        held.update(Slot.objects.filter(filled=False).values_list("study", "unit"))
        assert max(held.values()) <= PER_UNIT
        assert max(Counter(Judgment.objects.work().values_list("rater", "unit")).values()) == 1
        for study in self.studies:
            assert list(integrity.find_faults(Study.objects.get(pk=study.pk))) == []
        assert [count for (study, _), count in held.items() if study == self.studies[0].pk] == [PER_UNIT] * 3


@pytest.mark.usefixtures("rows")
def test_the_money_adds_up_whatever_happens(team):
    common = {
        "cases": 3,
        "per_unit": PER_UNIT,
        "gold": samples.gold(training=1, hidden=2),
        "exam": {"items": 0},
        "checks": {"hidden_gold": 0.25},
        "breaks": {"batch_size": 3, "minutes": 1},
        "design": {"lease_minutes": 10},
    }
    Pool.studies = [Study.objects.get(pk=team.open_study(pay=pay, **common).id) for pay in PAYS]
    run_state_machine_as_test(Pool, settings=settings(max_examples=12, stateful_step_count=30))
    cases = (
        "task",
        "superseded",
        "break",
        "excluded",
        "upheld",
        "payout",
        "set off",
        "on hold",
        "paid later",
        "cancelled later",
    )
    assert all(Pool.reached[name] for name in cases), Pool.reached
