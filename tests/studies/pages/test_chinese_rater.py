import json
import re

import pytest

from tests.support import samples, studies
from tests.support.pages import Page, Rater

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9"}
# What the team wrote, names, and the names of keys.
NOT_OURS = re.compile(
    r"rater-\w+|simulated-\w+|Juryroom|English|PayPal|Enter|Ctrl|acme|How good\?|Fit to send\?|Is (right|short|rude)"
    r"|Bad|Poor|Fair|Good|Great|http\S+"
)


def browser(team, headers=CHINESE):
    session = team.new_session()
    session.headers.update(headers)
    return session


def two_raters(study):
    """One who reads Chinese, and one who reads English."""
    made = study.call("POST", "invitations/", json={"count": 2, "population": "simulated"})
    sessions = browser(study.team), browser(study.team, {"Accept-Language": "en-GB"})
    return [Rater(*one) for one in zip(sessions, made["urls"], made["raters"], strict=True)]


def english_on(page):
    shown = Page(page.session, page.response)
    for theirs in shown.html.select(".text, .excerpt, .written pre"):
        theirs.decompose()
    hints = [one[name] for name in ("title", "placeholder", "aria-label") for one in shown.html.select(f"[{name}]")]
    return re.findall("[A-Za-z]{2,}", NOT_OURS.sub("", " ".join([shown.text, *hints])))


def test_two_raters_go_the_whole_way_each_in_their_own_language(team, clock):
    rules = {"exam": {"items": 2}, "pay": {"per_task": "0.10"}, "breaks": {"batch_size": 2, "minutes": 5}}
    study = team.open_study(cases=3, per_unit=2, gold=samples.gold(training=1, exam=2), **rules)
    chinese, english = raters = two_raters(study)
    seen = []
    for rater in raters:
        pages = rater.work()
        clock.shift(301)
        seen.append([*pages, *rater.work()])
    steps = [[page.step for page in pages] for pages in seen]
    assert steps[0] == steps[1]
    assert set(steps[0]) == {"consent", "training", "review", "exam", "task", "break", "done"}
    assert [english_on(page) for page in (*seen[0], chinese.account())] == [[]] * (len(seen[0]) + 1)
    assert "你已挣得的报酬绝不会被收回。" in chinese.account().text
    for page in (*seen[1], english.account()):
        assert not re.search("[\u4e00-\u9fff]", page.text.replace("简体中文", ""))

    records = [rater.data()["studies"][0] for rater in raters]
    terms, lines = (
        [[(one["version"], len(one["terms"])) for one in record["consents"]] for record in records],
        [[(one["kind"], one["amount"]) for one in record["statement"]["lines"]] for record in records],
    )
    assert (terms[0], lines[0]) == (terms[1], lines[1])
    assert len({(one["protocol_hash"], one["rubric_revision"], one["state"]) for one in study.judgments()}) == 1


@pytest.mark.parametrize(
    ("criterion", "choose"),
    [
        ({"key": "overall"}, lambda page: "both_bad"),
        (studies.SCALE, studies.by_merit),
        (studies.CATEGORY, lambda page: "pass"),
        (studies.RANKING, studies.in_order),
        (studies.CHECKLIST, studies.ticked),
        (studies.OUTCOME, studies.reported),
    ],
)
def test_each_form_is_asked_in_chinese_and_stored_as_in_english(team, criterion, choose):
    study = team.open_study(cases=1, systems=("Orion", "Lyra", "Vega"), per_unit=2, criteria=[criterion])
    chinese, english = two_raters(study)
    unanswered = chinese.consent().look().send()
    assert (unanswered.status, english_on(unanswered)) == (400, [])
    assert not any(map(english_on, chinese.work(choose)))
    assert "Can’t tell" in english.work(choose)[1].text
    first, second = (
        {one["unit"]: one["labels"] for one in study.judgments() if one["rater"] == rater.name}
        for rater in (chinese, english)
    )
    assert first == second != {}


def test_a_rules_reason_is_stored_in_english_and_can_be_read_and_appealed_in_chinese(team):
    study = team.open_study(cases=30, rules={"too_fast": {"seconds": 60, "action": "pause"}})
    chinese, _ = two_raters(study)
    chinese.consent()
    for _ in range(20):
        chinese.answer()
    study.alerts()
    [decision] = team.every("decisions/")
    assert decision["reason"].startswith("You answered")
    assert "recipes" not in decision
    assert (chinese.look().step, english_on(chinese.look())) == ("stopped", [])
    appealed = chinese.account().send(appeal="我读得快。")
    assert ("我读得快。" in appealed.text, english_on(appealed)) == (True, [])


def test_someone_signs_up_in_chinese_and_gets_their_link_in_chinese(team, mailbox):
    study = team.open_study(recruit={"languages": ["de"]})
    form = Page.open(browser(team), study.call("POST", "sign-up/open/")["url"])
    assert "你是否熟练掌握德语？" in form.text
    answers = {"language.de": form.html.select_one("[type=radio]")["value"]}
    pages = [form, form.send(email="nobody"), form.send(email="li@example.org", **answers)]
    assert [english_on(page) for page in pages] == [[], [], []]
    team.run_jobs()
    assert "你可以开始" in mailbox[0]["Subject"]
    assert Page.open(form.session, mailbox.link_for("li@example.org")).step == "consent"


def test_an_invitation_goes_out_in_its_senders_language(team, mailbox):
    study, console = team.open_study(), team.console()
    for language in ("zh-hans", "en"):
        console.visit(f"{study.home}raters/?language={language}").send("#invitation", names=f"{language}@example.org")
    team.run_jobs()
    subjects = {letter["To"]: letter["Subject"] for letter in mailbox}
    assert subjects == {"zh-hans@example.org": "acme 邀请你参与评判", "en@example.org": "acme asks for your judgment"}


def test_downloads_are_the_same_in_either_language(team):
    study = team.open_study(cases=2, per_unit=2, gold=samples.gold(exam=2), exam={"items": 2}, pay={"per_task": "1"})
    for rater in two_raters(study):
        rater.work()
    console, files = (
        team.console(),
        [name.split(".") for name in ("raters.csv", "judgments.csv", "ledger.csv", "gold.jsonl")],
    )
    found = []
    for language in ("zh-hans", "en"):
        home = console.visit(f"{study.home}?language={language}")
        export = team.url + home.html.select_one("#export-form")["action"]
        downloads = [home.session.get(export, params={"what": what, "format": ending}) for what, ending in files]
        assert all(download.ok for download in downloads)
        found.append([download.content for download in downloads])
    assert found[0] == found[1]


def test_a_language_is_named_in_chinese_on_every_page(team):
    study = team.open_study(recruit={"languages": ["de", "zh", "yo"]})
    consent = two_raters(study)[0].look()
    sign_up = Page.open(browser(team), study.call("POST", "sign-up/open/")["url"])
    for page in (consent, sign_up):
        assert "约鲁巴语" in page.text
        assert english_on(page) == []


def test_a_tool_call_is_shown_in_chinese_and_can_be_quoted_so(team):
    call = {"function": {"name": "天气", "arguments": '{"城市": "北京"}'}}
    rows = [
        {"prompt": "天气？", "system": system, "output": [{"role": "assistant", "content": text, "tool_calls": [call]}]}
        for system, text in (("Orion", "我查一下。"), ("Lyra", None), ("Vega", "稍等。"))
    ]
    study = team.draft(design={"judgments_per_unit": 2}, criteria=[studies.RANKING])
    study.upload("outputs", "\n".join(map(json.dumps, rows)))
    study.call("POST", "open/")
    chinese, english = (rater.consent().look() for rater in two_raters(study))
    assert "Calls the tool" not in chinese.text
    assert all("调用工具 天气，参数为" in output for output in chinese.outputs)
    assert all("Calls the tool 天气 with" in output for output in english.outputs)
    assert chinese.send(overall="unknown", **{"overall.quote": "调用工具 天气"}).status == 200


def test_the_data_download_has_the_consent_as_it_was_read(team):
    chinese, english = two_raters(team.open_study(content_warning="Rude words."))
    for rater in (chinese, english):
        shown = [term.text for term in rater.look().html.select_one(".terms").select("dt, dd")]
        [consent] = rater.consent().data()["studies"][0]["consents"]
        assert [text for term in consent["terms"] for text in term] == shown
