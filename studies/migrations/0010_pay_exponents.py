"""Stores the exponent that each amount was written with.

Amounts took their decimals from whichever Babel was installed, and Babel 2.19 changed those of four currencies. The
Babel that runs this migration may be another, above all when a backup is restored. So the stored rows are asked: how a
protocol wrote its rates, what work earned at those rates, and how the audit log wrote a payout. A row that gives no
sign of its own follows the sign that is nearest to it in time.

No amount changes, unless an organization has one currency under both exponents. Its whole units then become hundredths.
"""

import math
from bisect import bisect
from collections import defaultdict
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate
from typing import Any

from babel.numbers import get_currency_precision
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from raters.terms.money import usual_exponent
from tenancy.append_only import append_only

# Babel 2.17 and 2.18 have these. In 2.19, each has the other of the two exponents.
BEFORE_2_19 = {"COP": 2, "HUF": 2, "IDR": 2, "RSD": 0}
EXPONENTS = (0, 2)
WORK = ("task", "skip", "time")
HOUR_MS = 3_600_000


class Signs:
    """Which Babel the installation had, at the moments when it left a sign."""

    def __init__(self) -> None:
        self.was_older: dict[datetime, bool] = {}
        self.moments: list[datetime] = []

    def add(self, moment: datetime, currency: str, exponent: int) -> None:
        self.was_older[moment] = exponent == BEFORE_2_19[currency]

    def exponent_at(self, moment: datetime, currency: str) -> int:
        if not self.was_older:
            return get_currency_precision(currency)
        if len(self.moments) != len(self.was_older):
            self.moments = sorted(self.was_older)
        place = bisect(self.moments, moment)
        nearest = min(self.moments[max(0, place - 1) : place + 1], key=lambda other: abs(other - moment))
        return BEFORE_2_19[currency] if self.was_older[nearest] else 2 - BEFORE_2_19[currency]


class Books:
    """One organization's rows in one of the four currencies."""

    def __init__(self, apps: Apps, organization: int, currency: str) -> None:
        self.apps, self.organization, self.currency = apps, organization, currency
        self.studies = list(self.rows("studies.Study").filter(document__pay__currency=currency).exclude(state="draft"))
        self.participants = list(self.rows("studies.Participant").filter(study__in=self.studies))
        self.entries = list(self.rows("raters.LedgerEntry").filter(currency=currency).order_by("pk"))
        self.payouts = list(self.rows("raters.Payout").filter(currency=currency))
        self.entries_of = defaultdict(list)
        for entry in self.entries:
            self.entries_of[entry.rater_id, entry.study_id].append(entry)
        # For each participant whose hourly pay shows the exponent that it was last counted in.
        self.accrued_in: dict[int, int] = {}

    def rows(self, model: str) -> Any:
        return self.apps.get_model(model)._base_manager.filter(organization=self.organization)

    def find_signs(self, signs: Signs) -> None:
        terms_by_hash, hourly_rates = {}, defaultdict(list)
        protocols = [
            (study.pk, study.opened_at, study.preregistration["hash"], study.preregistration["protocol"])
            for study in self.studies
        ]
        amendments = self.rows("studies.Amendment").filter(study__in=self.studies)
        protocols += amendments.values_list("study", "created_at", "protocol_hash", "document")
        for study_id, moment, protocol_hash, protocol in protocols:
            terms_by_hash[protocol_hash] = protocol["pay"]
            hourly_rates[study_id].append(Fraction(protocol["pay"].get("per_hour", 0)))
            if (exponent := _exponent_in_protocol(protocol["pay"])) is not None:
                signs.add(moment, self.currency, exponent)

        judgments = self.rows("studies.Judgment").filter(study__in=self.studies)
        hashes = dict(judgments.values_list("pk", "protocol_hash"))
        for entry in self.entries:
            rate = terms_by_hash.get(hashes.get(entry.judgment_id), {}).get("per_task")
            if entry.kind == "task" and rate and (exponent := _exponent_of_task(entry.minor_units, rate)) is not None:
                signs.add(entry.created_at, self.currency, exponent)

        for participant in self.participants:
            rates = hourly_rates[participant.study_id]
            if min(rates) and participant.active_ms:
                self._find_signs_in_hourly_pay(signs, participant, rates)

        created = {str(payout.pk): payout.created_at for payout in self.payouts}
        for logged in self.rows("tenancy.AuditEntry").filter(action="payout.create"):
            if logged.subject in created:
                signs.add(created[logged.subject], self.currency, 2 if "." in logged.details["amount"] else 0)

    def _find_signs_in_hourly_pay(self, signs: Signs, participant: Any, rates: list[Fraction]) -> None:
        """Finds the reading of their entries that comes closest to their hours. Babel may have changed in between."""
        work = [entry for entry in self.entries_of[participant.rater_id, participant.study_id] if entry.kind in WORK]
        hours, accrued = Fraction(participant.active_ms, HOUR_MS), Fraction(participant.accrued)
        least, most = min(rates) * hours, max(rates) * hours
        totals_before = [0, *accumulate(entry.minor_units for entry in work)]

        def misfit(reading: tuple[int, int]) -> Fraction:
            change, later = reading
            earlier_part = totals_before[change]
            amount = Fraction(earlier_part, 10 ** (2 - later)) + (accrued - earlier_part) / 10**later
            return max(least - amount, amount - most, Fraction())

        # The first of equally good readings is taken, which is one with no change of Babel.
        change, later = min(((change, later) for change in range(len(work) + 1) for later in EXPONENTS), key=misfit)
        self.accrued_in[participant.pk] = later
        for place, entry in enumerate(work):
            signs.add(entry.created_at, self.currency, later if place >= change else 2 - later)

    def store_exponents(self, signs: Signs) -> None:
        for row in (*self.entries, *self.payouts):
            row.exponent = signs.exponent_at(row.created_at, self.currency)
        in_use = {row.exponent for row in (*self.entries, *self.payouts)} | set(self.accrued_in.values())
        exponent = max(in_use or {signs.exponent_at(study.opened_at, self.currency) for study in self.studies})
        if len(in_use) > 1:
            self._restate_in_hundredths()
        self.rows("studies.Study").filter(pk__in=[study.pk for study in self.studies]).update(pay_exponent=exponent)
        for model in ("raters.LedgerEntry", "raters.Payout"):
            self.rows(model).filter(currency=self.currency).update(exponent=exponent)

    def _restate_in_hundredths(self) -> None:
        for model, rows in (("raters.LedgerEntry", self.entries), ("raters.Payout", self.payouts)):
            in_whole_units = [row for row in rows if row.exponent == 0]
            for row in in_whole_units:
                row.minor_units *= 100
            self.rows(model).bulk_update(in_whole_units, ["minor_units"], batch_size=200)
        lines = self.rows("raters.PayoutLine").filter(payout__in=[row for row in self.payouts if row.exponent == 0])
        lines.update(minor_units=models.F("minor_units") * 100)

        for participant in self.participants:
            entries = self.entries_of[participant.rater_id, participant.study_id]
            accrued_in = self.accrued_in.get(participant.pk, 2)
            if accrued_in == 2 and all(entry.exponent == 2 for entry in entries):
                continue
            unposted = (participant.earned - participant.posted) * 10 ** (2 - accrued_in)
            participant.posted = _total(entries, WORK)
            participant.topped_up = _total(entries, ("floor", "reward"))
            participant.extras = _total(entries, ("bonus", "correction"))
            participant.earned = participant.posted + unposted
            participant.accrued = str(participant.earned)
        totals = ["posted", "topped_up", "extras", "earned", "accrued"]
        self.rows("studies.Participant").bulk_update(self.participants, totals, batch_size=200)


def _total(entries: list[Any], kinds: tuple[str, ...]) -> int:
    return sum(entry.minor_units for entry in entries if entry.kind in kinds)


def _exponent_in_protocol(pay: dict[str, str]) -> int | None:
    """An amount was padded to the currency's decimals: 150 was written as "150" or as "150.00"."""
    for amount in (text for key, text in pay.items() if key != "currency"):
        decimals = amount.partition(".")[2]
        if len(decimals) < 2:
            return 0
        if decimals.endswith("0"):
            return 2
    return None


def _exponent_of_task(minor_units: int, rate: str) -> int | None:
    """A task's entry is its rate, rounded up or down."""
    exact = {exponent: Decimal(rate).scaleb(exponent) for exponent in EXPONENTS}
    fitting = [exponent for exponent, units in exact.items() if math.floor(units) <= minor_units <= math.ceil(units)]
    return fitting[0] if len(fitting) == 1 else None


def store_exponents(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    studies = apps.get_model("studies", "Study")._base_manager.exclude(state="draft")
    in_use = {
        (organization, document["pay"]["currency"])
        for organization, document in studies.values_list("organization", "document")
        if document.get("pay")
    }
    for currency in {currency for _, currency in in_use} - BEFORE_2_19.keys():
        exponent = usual_exponent(currency)
        studies.filter(document__pay__currency=currency).update(pay_exponent=exponent)
        for model in ("raters.LedgerEntry", "raters.Payout"):
            rows = apps.get_model(model)._base_manager.filter(currency=currency)
            rows.exclude(exponent=exponent).update(exponent=exponent)

    signs = Signs()
    in_doubt = [Books(apps, organization, currency) for organization, currency in in_use if currency in BEFORE_2_19]
    for books in in_doubt:
        books.find_signs(signs)
    for books in in_doubt:
        books.store_exponents(signs)


def allow_ledger_updates(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    table = " ON raters_ledgerentry" if editor.connection.vendor == "postgresql" else ""
    editor.execute(f"DROP TRIGGER IF EXISTS raters_ledgerentry_update{table}")


class Migration(migrations.Migration):
    dependencies = [("raters", "0004_exponents_and_payees"), ("studies", "0009_langfuse_environment")]

    operations = [
        migrations.AddField(
            "study",
            "pay_exponent",
            models.PositiveSmallIntegerField(help_text="Of its amounts. It is set on opening.", null=True),
        ),
        migrations.RunPython(allow_ledger_updates, migrations.RunPython.noop),
        migrations.RunPython(store_exponents, migrations.RunPython.noop),
        append_only("raters_ledgerentry"),
    ]
