import pytest

from juryroom.core.errors import Refusal
from studies.protocol.checks import validate_protocol
from studies.protocol.yaml_text import as_yaml, parse_protocol
from tests.support.studies import CATEGORY, CHECKLIST, OUTCOME, RANKING, SCALE

LEAST = {"title": "Support replies", "criteria": [{"key": "overall"}]}


def test_the_defaults_are_only_those_that_code_acts_on():
    rubric = {"unit": "response", "applies": "", "evidence": "", "anchors": [], "rationale": "optional"}
    assert validate_protocol(LEAST).document() == {
        **{"title": "Support replies", "claim": "", "decision": "", "instructions": "", "content_warning": ""},
        "public_title": "",
        "population": {"raters": "internal", "cases": ""},
        "criteria": [{"key": "overall", "form": "pairwise", "question": "Which response is better?", **rubric}],
        "design": {
            **{"judgments_per_unit": 3, "min_raters": 5, "pairs": "all", "exposure": "within", "cluster": "case"},
            **{"mask_terms": [], "reasoning": "hide", "ongoing": False},
            **{"slices": [], "self_naming": "mask", "empty_outputs": "show", "missing_outputs": "use_the_rest"},
            "lease_minutes": 30,
        },
        "exam": {"items": 20, "pass_mark": 0.8, "attempts": 3, "valid_days": 180},
        "recruit": {
            **{name: [] for name in ("languages", "credentials", "qualified_in", "screening", "demographics")},
            **{"min_tasks": 0, "quotas": {}, "approval": False, "idle_hours": 24},
        },
        "checks": {"hidden_gold": 0.1, "repeats": 0.02, "senior_review": 0.05},
        "rules": {
            **{"min_agreement": 0.7, "gold_drift": "pause", "too_fast": {"seconds": 2, "action": "flag"}},
            **{"adjudicate": "none", "exclude": []},
        },
        "breaks": {"batch_size": 50, "minutes": 5, "daily_hours": 6},
        "analysis": {
            **{"guardrails": [], "confidence": 0.95, "generalize_to": ["cases", "raters"]},
            **{"ties": "half", "sealed": False, "goal": "best", "looks": 1},
        },
        "calibration": {"min_kappa": 0.7, "weights": "none", "mix": {}},
    }


@pytest.mark.parametrize(
    ("criterion", "key", "spellings"),
    [
        (SCALE, "levels", [["Bad", "Good: very"], {2: "Good: very", 1: "Bad"}, "1 - Bad\n\n2: Good: very"]),
        (CATEGORY, "options", [["ok: Fine", "bad"], {"ok": "Fine", "bad": None}, [{"ok": "Fine"}, "bad"]]),
        (CHECKLIST, "items", [[{"key": "a", "text": "Rude", "weight": -2}], {"a": "Rude (-2)"}, "a: Rude [−2]"]),
    ],
)
def test_answers_on_offer_may_be_written_in_several_ways(criterion, key, spellings):
    first, *others = (validate_protocol(LEAST | {"criteria": [criterion | {key: one}]}) for one in spellings)
    assert others == [first] * len(others)
    assert validate_protocol(first.document()) == first


@pytest.mark.parametrize(
    ("change", "field", "advice"),
    [
        ({"design": {"judgements_per_unit": 2}}, "design.judgements_per_unit", "Did you mean `judgments_per_unit`?"),
        ({"lease_minutes": 5}, "lease_minutes", "Did you mean `design.lease_minutes`?"),
        ({"checks": {"spot": 0.02}}, "checks.spot", "does not act on this key"),
        ({"recruit": {"languages": ["Elvish"]}}, "recruit.languages.0", "Give its English name"),
        ({"recruit": {"quotas": {"nurse": 2}}}, "recruit", "Name in `group_by`"),
        ({"pay": {"per_task": "1", "per_hour": "9"}}, "pay", "either `per_task` or `per_hour`"),
        ({"pay": {"per_task": "0.1", "hourly_floor": "12", "budget": "5"}}, "pay", "lower `design.lease_minutes`"),
        ({"criteria": [{"key": "a", "form": "likert"}]}, "criteria.0.form", "one of pairwise, scale"),
        ({"criteria": [{"key": "a", "levels": ["Bad", "Good"]}]}, "criteria.0.levels", "Set `form: scale`"),
        ({"criteria": [SCALE | {"level": 1}]}, "criteria.0.level", "Did you mean `levels`?"),
        ({"criteria": [SCALE | {"levels": [1, 2, 3]}]}, "criteria.0.levels", "a text that says what it means"),
        ({"criteria": [SCALE | {"tolerance": 4}]}, "criteria.0", "every answer to gold would be a hit"),
        ({"criteria": [CATEGORY | {"options": ["ok", "Unknown"]}]}, "criteria.0.options.1.name", "already offers"),
        ({"criteria": [CATEGORY | {"passing": ["fine"]}]}, "criteria.0", "some but not all of pass, fail"),
        ({"criteria": [CHECKLIST | {"items": ["Moot (+0)"]}]}, "criteria.0.items.0.weight", "above 0"),
        ({"criteria": [RANKING, {"key": "b"}]}, "criteria", "a study of its own"),
        ({"criteria": [OUTCOME], "design": {"pairs": {"random": 2}}}, "design.pairs", "no pairs to choose"),
        ({"design": {"pairs": "clever"}}, "design.pairs", "Give all, {random: N}"),
        ({"design": {"block_size": 3}}, "design", "is for `exposure: blocks`"),
        ({"population": {"raters": "crowd"}}, "pay", "must be paid"),
        ({"analysis": {"primary": "tone"}}, "analysis.primary", "The criteria are overall"),
        ({"analysis": {"guardrails": [{"criterion": "overall", "margin": 0.1}]}}, "analysis", "two different systems"),
        ({"analysis": {"generalize_to": ["raters"]}}, "analysis.generalize_to", "[cases] for a fixed panel"),
        (
            {"analysis": {"candidate": "A", "baseline": "B", "guardrails": [{"criterion": "overall", "margin": 3}]}},
            "analysis.guardrails",
            "could never be missed",
        ),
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
    assert advice in str(problem.message)


def test_it_survives_being_written_as_yaml():
    protocol = validate_protocol(LEAST | {"title": "no", "instructions": "One: #1\n\n  - 二", "pay": {"per_task": 0.1}})
    assert parse_protocol(as_yaml(protocol.document())) == protocol
    assert protocol.document()["pay"] == {"currency": "USD", "per_task": "0.10"}


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("exam: {pass_mark: 80%}", "Write 80% as 0.8."),
        ("pay: {per_task: $0.10}", "digits alone"),
        ("design: {max_per_rater: 1e3}", "digits alone"),
        ("pay: {per_task: 0.1, budget: 1,000}", "leave the comma out"),
        ("claim: Model #2 wins", "Line 3: YAML drops everything from the #"),
    ],
)
def test_a_value_as_people_type_it_gets_advice_on_what_to_write(line, advice):
    with pytest.raises(Refusal, match=advice):
        parse_protocol(f"title: A  # A comment\ncriteria: [{{key: overall}}]\n{line}")


def test_names_that_yaml_would_read_as_numbers_or_dates_stay_as_written():
    protocol = parse_protocol(
        "title: 2025-06-01\ncriteria: [{key: overall}]\npay: {per_task: 0.10, budget: 1_000}\n"
        "checks: {hidden_gold: .10}\nanalysis: {candidate: 1.10, baseline: 007, confidence: 0.90}"
    )
    assert (protocol.title, protocol.analysis.candidate, protocol.analysis.baseline) == ("2025-06-01", "1.10", "007")
    assert (protocol.analysis.confidence, protocol.checks.hidden_gold, protocol.pay.budget) == (0.9, 0.1, 1000)


@pytest.mark.parametrize(
    "text", ["title: A\ncriteria: [", "title: A\ntitle: B", "title: A\nx: !!python/name:os.system"]
)
def test_bad_yaml_is_refused_with_its_line(text):
    with pytest.raises(Refusal, match=r"^Line 2: This is not valid YAML"):
        parse_protocol(text)
