"""Stored amounts keep their meaning, whichever Babel wrote them and whichever reads them."""

from decimal import Decimal
from importlib import import_module
from pkgutil import iter_modules
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F

from raters.models import LedgerEntry, Payout
from raters.terms import money
from studies import migrations
from studies.exchange import integrity
from studies.models import Study
from tests.raters.pay.test_payouts import adjust, prepare, rows_of
from tests.support import samples

pytestmark = pytest.mark.usefixtures("rows")

[MIGRATION] = [module.name for module in iter_modules(migrations.__path__) if module.name.endswith("_pay_exponents")]
BABELS = {"2.17": {"HUF": 2, "IDR": 2, "COP": 2, "RSD": 0}, "2.19": {"HUF": 0, "IDR": 0, "COP": 0, "RSD": 2}}


@pytest.fixture
def install_babel(monkeypatch, clock):
    """Makes amounts follow one version of Babel from here on, even in open studies, as they did in the release."""

    def install(version):
        clock.shift(3600)
        for currency, exponent in BABELS[version].items():
            monkeypatch.setitem(money.EXPONENTS, currency, exponent)
        Study.objects.update(pay_exponent=None, revision=F("revision") + 1)

    return install


def migrate():
    """Runs the migration's steps on rows that have lost their exponents."""
    steps = import_module(f"studies.migrations.{MIGRATION}").Migration.operations[1:]
    with connection.cursor() as cursor:
        editor = SimpleNamespace(connection=connection, execute=lambda sql, params=None: cursor.execute(sql, params))
        steps[0].code(apps, editor)
        LedgerEntry.objects.update(exponent=2)
        Payout.objects.update(exponent=2)
        Study.objects.update(pay_exponent=None, revision=F("revision") + 1)
        for step in steps[1:]:
            step.code(apps, editor)


def faults():
    return [*integrity.find_faults(Study.objects.get()), *integrity.find_payout_faults()]


def amounts(rows):
    return [Decimal(row["amount"]) for row in rows]


@pytest.mark.parametrize("currency", ["HUF", "RSD"])
@pytest.mark.parametrize(("writer", "reader"), [("2.17", "2.19"), ("2.19", "2.17")])
@pytest.mark.parametrize("rate", [{"per_task": "150"}, {"per_task": "150.25"}, {"per_hour": "3600.25"}])
def test_no_amount_changes_under_another_babel(team, clock, install_babel, currency, writer, reader, rate):
    install_babel(writer)
    study = team.open_study(pay={"currency": currency, **rate})
    rater = study.rater()
    rater.answer(samples.taking(clock, 150))
    adjust(study, rater, "bonus", "500")
    before = study.ledger(), team.every("payouts/owed/"), study.call("GET")

    install_babel(reader)
    migrate()

    assert (study.ledger(), team.every("payouts/owed/"), study.call("GET")) == before
    rater.answer(samples.taking(clock, 150))
    assert amounts([prepare(team)]) == [pytest.approx(800, abs=1)]
    assert faults() == []


def test_a_new_study_shares_a_payout_with_one_from_an_older_babel(team, install_babel):
    install_babel("2.17")
    old = team.open_study(pay={"currency": "IDR", "per_task": "1500.50"})
    rater = old.rater()
    rater.answer()
    paid = prepare(team)
    rater.answer()

    install_babel("2.19")
    migrate()

    old.amend(pay={"per_task": "2000"})
    rater.consent().answer()
    team.open_study(pay={"currency": "IDR", "per_task": "1000"}).invite(rater).consent().answer()
    assert (rows_of(team, paid)[1][4], prepare(team)["amount"]) == ("1500.50", "4500.50")


def test_a_bonus_alone_is_read_by_how_the_protocol_wrote_its_rate(team, install_babel):
    install_babel("2.17")
    study = team.open_study(pay={"currency": "COP", "per_task": "900"})
    adjust(study, study.rater(), "bonus", "5000")
    install_babel("2.19")
    migrate()
    assert amounts(study.ledger()) == [5000]


@pytest.mark.parametrize("currency", ["HUF", "RSD"])
@pytest.mark.parametrize("rate", [{"per_task": "150"}, {"per_hour": "3600"}])
def test_a_ledger_that_two_babels_wrote_keeps_what_each_entry_meant(team, clock, install_babel, currency, rate):
    install_babel("2.17")
    study = team.open_study(cases=6, pay={"currency": currency, **rate})
    rater, slowly = study.rater(), samples.taking(clock, 150)
    rater.answer(slowly)
    adjust(study, rater, "bonus", "40")
    team.call("POST", f"payouts/{prepare(team)['id']}/paid/")
    rater.answer(slowly)
    install_babel("2.19")
    rater.answer(slowly)
    adjust(study, rater, "bonus", "7")

    migrate()

    assert amounts(study.ledger()) == [150, 40, 150, 150, 7]
    rater.answer(slowly)
    prepare(team)
    assert amounts(team.every("payouts/")) == [190, 457]
    assert faults() == []


@pytest.mark.parametrize(("currency", "amount"), [("JPY", "9"), ("USD", "9.00"), ("KWD", "9.000"), ("CNX", "9.00")])
def test_other_currencies_get_the_exponent_that_every_babel_gave_them(team, currency, amount):
    study = team.open_study(pay={"currency": currency, "per_task": "9"})
    study.rater().answer()
    prepare(team)
    migrate()
    assert [row["amount"] for row in (*study.ledger(), *team.every("payouts/"))] == [amount, amount]
