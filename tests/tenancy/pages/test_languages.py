"""Pages follow the reader's language. What is stored, sent or answered by the API stays English."""

import json
from zipfile import ZipFile

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.urls import reverse
from django.utils import translation

from analytics.models import Alert
from juryroom.core.errors import TooMany
from juryroom.middleware import MOST_BYTES
from raters.models import Sanction
from studies.exchange.organization import export
from tenancy.guards.rate_limits import MEMBER_INVITATIONS
from tests.support import samples
from tests.support.judges import Endpoint, error, run
from tests.support.pages import Page

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9"}
AWKWARD = "{name} {0} 100% %(name)s <b>bold</b>"


def in_chinese(team):
    page = team.console()
    page.session.headers.update(CHINESE)
    return page


def test_a_page_follows_the_browser(team):
    page = Page.open(team.new_session(), f"{team.url}/accounts/login/")
    assert (page.html.html["lang"], page.html.h1.text) == ("en", "Sign in")
    page.session.headers.update(CHINESE)
    page = page.visit("/accounts/login/")
    assert (page.html.html["lang"], page.html.h1.text) == ("zh-hans", "登录")


def test_a_chosen_language_is_remembered_and_outranks_the_browser(team):
    page = team.console().visit("/o/acme/team/")
    assert page.visit(page.html.select_one("a[lang=zh-hans]")["href"]).html.h1.text == "设置"
    assert page.visit("/o/acme/team/?language=klingon").html.h1.text == "设置"
    page.session.headers.update(CHINESE)
    page.visit("/o/acme/?language=en")
    assert page.visit("/o/acme/team/").html.h1.text == "Settings"


def test_the_api_stays_english(team):
    team.api.headers.update(CHINESE)
    owner = team.every("members/")[0]["id"]
    assert "needs an owner" in team.call("DELETE", f"members/{owner}/?language=zh-hans", expect=409)["detail"]
    assert "is required" in team.call("POST", "webhooks/add/", json={}, expect=400)["detail"]
    assert "组织必须有所有者" in in_chinese(team).visit("/o/acme/team/").send("form[data-confirm]").text


def test_error_pages_follow_the_browser(team):
    browser = Client(headers=CHINESE, raise_request_exception=False)
    too_large = browser.post("/accounts/login/", CONTENT_LENGTH=str(MOST_BYTES + 1))
    assert (too_large.status_code, "请拆分后依次上传" in too_large.text) == (413, True)
    assert "Split it" in browser.post("/api/v1/studies/", CONTENT_LENGTH=str(MOST_BYTES + 1)).json()["detail"]
    for fault, status, heading in ((OperationalError, 503, "无法访问数据"), (RuntimeError, 500, "我们这边出了问题")):

        def fail(*_, fault=fault):
            raise fault

        with connection.execute_wrapper(fail):
            response = browser.get(team.sign_in_url)
        assert (response.status_code, heading in response.text) == (status, True)


def test_a_stored_alert_is_read_in_each_readers_language(team):
    study = team.open_study(cases=12, gold=samples.gold(hidden=30), exam={"items": 0}, checks={"hidden_gold": 0.5})
    study.rater().work(samples.worse_side)
    alert = study.alerts("gold_drift")[0]
    assert (alert["message"], "recipes" in alert["chart"]) == ("Missed 5 of the last 5 hidden gold items.", False)
    inbox = in_chinese(team).visit("/o/acme/inbox/")
    assert all(text in inbox.text for text in ("最近 5 道隐藏标准题答错了 5 道。", "答错的已标出。"))
    team.call("POST", f"alerts/{alert['id']}/exclude-batch/", json={"reason": "Careless."})
    assert "已排除" in inbox.visit("?closed=1").text
    assert alert["message"] in inbox.visit("?closed=1&language=en").text


def test_what_a_chinese_request_stores_has_a_code_and_is_exported_in_english(team, rows):
    study = team.open_study(cases=12, gold=samples.gold(hidden=30), exam={"items": 0}, checks={"hidden_gold": 0.5})
    study.rater().work(samples.worse_side)
    alert = Alert.objects.get(pk=study.alerts("gold_drift")[0]["id"])
    action = reverse("exclude-batch", args=["acme", alert.pk])
    in_chinese(team).visit("/o/acme/inbox/").send(f'form[action="{action}"]', reason="Careless.")
    alert.refresh_from_db()
    assert (alert.message.code, alert.note.code) == ("alert.gold_drift", "alert.excluded")
    assert Sanction.objects.get(kind="pause").reason.code == "sanction.gold_drift"
    study.call("POST", "close/")
    with translation.override("zh-hans"), ZipFile(export(alert.organization, actor="owner")) as zipped:
        exported = [json.loads(line) for line in zipped.read("analytics_alert.jsonl").splitlines()]
    assert "Missed 5 of the last 5 hidden gold items." in [row["message"] for row in exported]


def test_a_judge_is_sent_english_and_its_failure_is_read_in_chinese(team, settings):
    settings.ALLOW_PRIVATE_CALLS = True
    study, page = team.open_study(), in_chinese(team)
    with Endpoint(lambda _: error(402, AWKWARD)) as endpoint:
        study.call("POST", "judges/", json=endpoint.settings(), expect=201)
        [problem] = run(study)["errors"]
    assert problem["message"] == f"The endpoint answered 402: “{AWKWARD}” Add credit."
    page = page.visit(f"{study.home}judges/bot/")
    assert f"接口返回了 402：“{AWKWARD}”请充值。" in page.text
    assert page.html.select_one("pre").text == endpoint.asked[0].system


def test_a_form_says_what_is_wrong_in_chinese(team):
    form = in_chinese(team).visit(f"{team.open_study().home}new-judge/")
    page = form.send("main form", name="people", model="m", input_price="cheap", votes="10")
    assert all(text in page.text for text in ("且不能是“people”。", "请填写有效的数值。", "请填写此项", "或等于 9。"))


def test_a_limit_counts_both_languages_together(db, clock):
    MEMBER_INVITATIONS.spend("someone", MEMBER_INVITATIONS.most)
    with translation.override("zh-hans"), pytest.raises(TooMany, match="超出了限额"):
        MEMBER_INVITATIONS.spend("someone")
