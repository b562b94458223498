import pytest

from studies.protocol import as_yaml, parse_protocol, validate_protocol
from tenancy.refusals import Refusal

LEAST = {"title": "Support replies", "criteria": [{"key": "overall"}]}


def test_the_defaults_are_only_those_that_code_acts_on():
    assert validate_protocol(LEAST).document() == {
        "title": "Support replies",
        "instructions": "",
        "criteria": [
            {"key": "overall", "form": "pairwise", "question": "Which response is better?", "rationale": "optional"}
        ],
        "design": {"judgments_per_unit": 3, "lease_minutes": 30},
        "exam": {"items": 20, "pass_mark": 0.8, "attempts": 3},
        "checks": {"hidden_gold": 0.1},
        "breaks": {"batch_size": 50, "minutes": 5, "daily_hours": 6},
    }


@pytest.mark.parametrize(
    ("change", "field", "advice"),
    [
        ({"design": {"judgements_per_unit": 2}}, "design.judgements_per_unit", "Did you mean `judgments_per_unit`?"),
        ({"lease_minutes": 5}, "lease_minutes", "Did you mean `design.lease_minutes`?"),
        ({"checks": {"repeats": 0.02}}, "checks.repeats", "does not act on this key"),
        ({"criteria": [{"key": "a", "form": "scale"}]}, "criteria.0.form", "'pairwise'"),
        ({"criteria": [{"key": "a"}, {"key": "a"}]}, "criteria", "a key of its own"),
        ({"criteria": [{"key": "_task"}]}, "criteria.0.key", "starting with a letter"),
        ({"exam": {"pass_mark": 80}}, "exam.pass_mark", "less than or equal to 1"),
        ({"exam": {"items": True}}, "exam.items", "not true or false"),
        ({"pay": {"per_task": "-1"}}, "pay.per_task", "greater than or equal to 0"),
        ({"pay": {"per_task": "1", "currency": "dollars"}}, "pay.currency", "three-letter"),
        ({"pay": {"per_task": "1", "budget": "0.5"}}, "pay", "less than the pay for one task"),
        ({"title": "a\0b"}, "title", "NUL"),
    ],
)
def test_a_mistake_is_named(change, field, advice):
    with pytest.raises(Refusal) as refusal:
        validate_protocol(LEAST | change)
    [problem] = refusal.value.problems
    assert problem.field == field
    assert advice in problem.message


def test_it_survives_being_written_as_yaml():
    protocol = validate_protocol(LEAST | {"title": "no", "instructions": "One: #1\n\n  - 二", "pay": {"per_task": 0.1}})
    assert parse_protocol(as_yaml(protocol)) == protocol
    assert protocol.document()["pay"] == {"currency": "USD", "per_task": "0.10"}


@pytest.mark.parametrize(
    "text", ["title: A\ncriteria: [", "title: A\ntitle: B", "title: A\nx: !!python/name:os.system"]
)
def test_bad_yaml_is_refused_with_its_line(text):
    with pytest.raises(Refusal, match=r"^Line 2: This is not valid YAML"):
        parse_protocol(text)
