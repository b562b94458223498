import json

from django.utils import translation

from analytics.results.types.base import Estimate
from analytics.results.types.comparison import Cut
from analytics.stats.estimate import undefined
from analytics.stats.jackknife import NO_OVERLAP
from juryroom.core.messages import Message


def test_a_default_is_left_out_and_any_other_none_is_null():
    plain = Cut(verdict=None, systems=[], difference=None, ahead=None)
    assert plain.as_json() == {"verdict": None, "systems": [], "difference": None, "ahead": None}
    with_a_candidate = plain.replace(decided_by=None, why=None)
    assert with_a_candidate.as_json() == plain.as_json() | {"decided_by": None, "why": None}
    assert Cut.model_validate(with_a_candidate.as_stored()).as_json() == with_a_candidate.as_json()


def test_a_reason_from_the_statistics_is_translated_after_storage_and_english_in_json():
    estimate = Estimate.of(undefined(NO_OVERLAP, 0, Message("Gwet's AC1 on {count} categories", count=3)))
    read = Estimate.model_validate(json.loads(json.dumps(estimate.as_stored())))
    with translation.override("zh-hans"):
        assert str(read.undefined) == "没有条目得到两名评估员的回答。"
        assert read.as_json()["undefined"] == "No item has answers from two raters."
        assert read.as_json()["method"] == "Gwet's AC1 on 3 categories"
