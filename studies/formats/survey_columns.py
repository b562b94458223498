"""The columns that Qualtrics, Google Forms and Microsoft Forms add to a survey's questions."""

import re
from collections.abc import Sequence

from juryroom.core.spelling import normalized

# Google Forms' first column, in its owner's language.
TIMESTAMPS = {
    *("timestamp", "zeitstempel", "horodateur", "marcatemporal", "carimbodedatahora", "informazionicronologiche"),
    *("tijdstempel", "sygnaturaczasowa", "отметкавремени", "时间戳记", "時間戳記", "タイムスタンプ", "타임스탬프"),
}
# What can tell one respondent from another, best first.
RESPONDENT_IDS = ("responseid", "respondentid", "emailaddress", "username", "email", "name", "yourname", "id")
ABOUT_THE_RESPONSE = {
    *TIMESTAMPS,
    *RESPONDENT_IDS,
    *("startdate", "enddate", "status", "responsetype", "ipaddress", "progress", "durationinseconds", "finished"),
    *("recordeddate", "recipientlastname", "recipientfirstname", "recipientemail", "externalreference", "responseset"),
    *("externaldatareference", "locationlatitude", "locationlongitude", "distributionchannel", "userlanguage"),
    *("starttime", "completiontime", "lastmodifiedtime", "collectorid", "score", "totalscore", "totalpoints"),
    *("age", "gender", "sex", "country", "education", "experience", "condition", "block", "list", "version"),
}
# Text boxes, display orders, timers, fraud checks and quiz marks, and then questions about the respondent.
NO_ITEM = re.compile(
    r".+_(text|do(_.+)?|first_click|last_click|page_submit|click_count)|q_[a-z]{3,}.*|sc\d+"
    r"|.*(?<![a-z])(consent|attention_check|how_old|years_of_experience|native_(speaker|language)|agree_to_(take_part|"
    r"participate)|your_(age|gender|name|first_language|experience|level)|how_familiar)(?![a-z]).*"
    r"|.*(?<![a-z])(paying_attention|attention_(test|question)|(this|the|our)_(survey|questionnaire)$|"
    r"(you_are|you_re)_(reading|not_a_(ro)?bot)|to_(show|prove|confirm)_(that_)?you|your_(\w+_)?(proficiency|expertise))"
    r"(?![a-z]).*"
)


def compact(title: str) -> str:
    return normalized(title[:100]).replace("_", "")


def is_qualtrics(titles: Sequence[str]) -> bool:
    names = set(map(compact, titles))
    return "responseid" in names and not names.isdisjoint(("startdate", "recordeddate"))


def is_microsoft_form(titles: Sequence[str]) -> bool:
    return {"starttime", "completiontime"} <= set(map(compact, titles[:4]))


def is_survey(titles: Sequence[str]) -> bool:
    is_google_form = len(titles) > 1 and compact(titles[0]) in TIMESTAMPS
    return is_google_form or is_microsoft_form(titles) or is_qualtrics(titles)


def is_about_the_response(title: str, question: str) -> bool:
    is_quiz_mark = title.endswith(("[Score]", "[Feedback]"))
    if is_quiz_mark or compact(title) in ABOUT_THE_RESPONSE or compact(question) in ABOUT_THE_RESPONSE:
        return True
    return any(NO_ITEM.fullmatch(normalized(text[:500])) for text in (title, question))
