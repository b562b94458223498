"""The results page, the cases and the report, in Simplified Chinese."""

import subprocess
from urllib.parse import urlsplit

from tests.support.installation import COMMAND
from tests.support.pages import Page
from tests.support.studies import reviewed_study

CHINESE = {"Accept-Language": "zh-CN"}


def test_pages_and_the_download_follow_the_member_and_the_api_stays_english(team):
    (study := reviewed_study(team)).results()
    page = team.console().visit(f"{study.home}results/?language=zh-hans")
    report = page.visit(f"{study.home}report/")
    for one in (page, report):
        assert one.html.html["lang"] == "zh-hans"
        assert "评估员之间的一致性" in one.text and "我们分析了" in one.text and "Methods" not in one.text
    assert "有分歧" in page.visit(f"{study.home}cases/?source=live").text
    assert "答案" in page.visit(f"{study.home}cases/read/?case=q1").html.select_one(".with-aside h2").text
    assert "We analysed 8 pairwise judgments" in study.call("GET", "report/", headers=CHINESE).text


def test_a_shared_report_follows_its_reader(team):
    (study := reviewed_study(team)).results()
    url, reader = team.url + urlsplit(study.call("POST", "shared-links/add/")["url"]).path, team.new_session()
    reader.headers.update(CHINESE)
    page = Page.open(reader, url)
    assert "评估员之间的一致性" in page.text
    assert "Agreement between raters" in page.visit(page.html.footer.a["href"]).text


def test_analyze_translates_the_report_and_not_the_summary(tmp_path):
    (tmp_path / "votes.csv").write_text("case,rater,left,right,winner\n1,a,X,<Y>,left\n1,b,X,<Y>,left\n")
    command = [COMMAND, "analyze", "votes.csv"]
    options = ["--report", "out.html", "--language", "zh-hans"]
    done = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True, check=True)
    report = (tmp_path / "out.html").read_text("utf-8")
    assert "From 2 judgments on 1 case by 2 raters." in done.stdout
    assert "我们分析了" in report and "&lt;Y&gt;" in report and "<Y>" not in report
    assert {path.name for path in tmp_path.iterdir()} == {"votes.csv", "out.html"}
