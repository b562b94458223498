import json

import pytest
from django.utils import translation

from analytics.models import Results
from analytics.results.study.document import study_documents
from analytics.results.types.calibration import MappingRule
from analytics.stored.gate import history_of
from analytics.stored.results import served_results
from juryroom.core.errors import Refusal
from juryroom.core.messages import Message, in_english
from studies.exchange.dossier import dossier_of
from studies.lifecycle.preregistration import preregistration_of
from studies.models import Study
from studies.protocol.checks import validate_protocol
from tests.support.crowd import GATED, NO_BREAKS, mostly, rate_to_the_end


@pytest.fixture
def finished(team, rows):
    study = team.open_study(100, ("Orion", "Lyra"), analysis={"looks": 5, **GATED}, **NO_BREAKS)
    rate_to_the_end(study, mostly(0.9))
    return study


def is_chinese(sentence):
    return str(sentence).endswith(("。", "？"))


def test_stored_results_are_chinese_on_a_page_and_english_in_the_api(finished):
    study = Study.objects.get()
    with translation.override("zh-hans"):
        results = served_results(study, "a reader")
        overall, looks = results.criteria["overall"], results.sequence.looks
        assert str(overall.verdict) == "Orion 胜过 Lyra。"
        assert str(history_of(study, "a reader")[0].verdict) == str(results.gate.reason)
        assert str(results.gate.reason) == "在 overall 上，Orion 优于 Lyra。"
        assert str(overall.agreement.alpha.undefined) == "没有条目得到两名评估员的回答。"
        sentences = [caveat.message for caveat in results.caveats] + [look.summary for look in looks]
        assert len(looks) > 1
        assert [sentence for sentence in sentences + results.study.facts if not is_chinese(sentence)] == []
        answered = finished.results()
    assert answered["criteria"]["overall"]["verdict"] == "Orion beats Lyra."
    assert answered["caveats"] == results.as_json()["caveats"]
    assert ("。" in str(answered), "params" in str(answered)) == (False, False)


def test_what_is_stored_or_frozen_does_not_vary_with_the_language(finished):
    study = Study.objects.get()
    with translation.override("zh-hans"):
        documents, frozen = study_documents(dossier_of(study)), preregistration_of(study)
    assert documents["live"].as_stored() == Results.objects.get().documents["live"]
    assert frozen == preregistration_of(study)


def test_a_name_that_reads_like_a_sentence_is_not_translated():
    rules = [MappingRule(said=text, becomes="score") for text in (Message("score"), "score")]
    read_back = [MappingRule.model_validate_json(json.dumps(rule.as_stored())) for rule in rules]
    with translation.override("zh-hans"):
        assert [(str(rule.said), str(rule.becomes)) for rule in read_back] == [("得分", "score"), ("score", "score")]


@pytest.mark.parametrize(
    ("part", "english", "chinese"),
    [
        ({"design": {"sample": {}}}, "Field required.", "此项必填。"),
        ({"claim": []}, "Input should be a valid string.", "请填写文本。"),
        ({"analysis": {"confidence": 2}}, "Input should be less than or equal to 0.999.", "应小于或等于 0.999。"),
        ({"rules": {"min_agreement": -1}}, "Input should be greater than or equal to 0.", "应大于或等于 0。"),
        ({"analysis": {"ties": "all"}}, "Input should be 'half' or 'drop'.", "应为 'half'或'drop'。"),
        ({"title": ""}, "String should have at least 1 character.", "此项不能为空。"),
        ({"titel": "x"}, "Juryroom does not act on this key. Did you mean `title`?", "你是想写 `title` 吗？"),
        ({"design": {"block_size": 3}}, "Set that, or remove it.", "请设置后者，或删除它。"),
    ],
)
def test_a_mistake_in_a_protocol_is_explained_in_either_language(part, english, chinese):
    with translation.override("zh-hans"):
        with pytest.raises(Refusal) as refused:
            validate_protocol({"title": "A study", "criteria": [{"key": "overall"}]} | part)
        [problem] = refused.value.problems
        assert in_english(problem.message).endswith(english)
        assert str(problem.message).endswith(chinese)


def test_the_protocol_form_and_its_errors_are_chinese(team):
    form = team.console().visit("/o/acme/studies/new/form/?language=zh-hans")
    text = form.send(title="T", **{"exam.pass_mark": "180"}).text
    assert [
        words for words in ("质量检查", "及格线", "暂停并重新培训", "请输入不大于 100% 的数。") if words not in text
    ] == []
