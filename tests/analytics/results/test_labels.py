import numpy as np
import pytest
from scipy import stats

from juryroom import Refusal, analyze
from tests.support.answers import scores
from tests.support.ratings import by_item, by_rater, codes, overall


def test_only_one_label_used():
    agreement = overall(by_rater(["pass"] * 3, ["pass"] * 3))["agreement"]
    assert agreement["raw"]["value"] == agreement["prevalence"][0]["value"] == 1
    for estimate in (agreement["alpha"], agreement["fleiss_kappa"], *agreement["cohen_kappa"]):
        assert (estimate["value"], estimate["low"], "chance" in estimate["undefined"]) == (None, None, True)


@pytest.mark.parametrize(
    ("level", "alpha"), [("nominal", 0.3548), ("ordinal", 0.7824), ("interval", 0.8148), (None, 0.8148)]
)
def test_ordinal_distance(level, alpha):
    analysis = analyze(by_rater([1, 2, 2, 4, 5, 5], [1, 2, 4, 4, 4, None], [2, 2, None, 5, 5, 5]), scale=level)
    assert analysis.results["criteria"]["overall"]["agreement"]["alpha"]["value"] == pytest.approx(alpha, abs=5e-5)
    assert f"at the {level or 'interval'} level" in analysis.report()


@pytest.mark.parametrize("gap", [None, "", "abstain", "NA", "-", "n/a"])
def test_missing_is_not_a_category(gap):
    alpha = overall(by_rater([4, 2, 2, 5], [4, 2, gap, 5], [gap, 2, 2, gap]))["agreement"]["alpha"]
    assert (alpha["value"], alpha["counts"]) == (1, {"raters": 3, "units": 4, "missing": 3})


def test_unequal_numbers_of_raters():
    agreement = overall(by_item("YYY", "YN", "NNN", "NN"))["agreement"]
    assert (agreement["alpha"]["value"], agreement["alpha"]["n"]) == (pytest.approx(0.625), 4)
    assert "Gwet's form" in agreement["fleiss_kappa"]["method"]


def test_a_declared_level_counts_though_nobody_used_it():
    rows = by_rater(["poor", "poor", "good", "great"], ["poor", "good", "good", "good"])
    declared = overall(rows, levels=["poor", "fair", "good", "great"])["agreement"]
    numbers = overall(by_rater([1, 1, 3, 4], [1, 3, 3, 3]))["agreement"]
    assert declared["level"] == "ordinal"
    assert declared["mean_weighted_kappa_linear"]["value"] == numbers["mean_weighted_kappa_linear"]["value"]
    chance = 1 - (3 / 8) ** 2 - (4 / 8) ** 2 - (1 / 8) ** 2
    for agreement, categories in ((declared, 4), (numbers, 3)):
        assert agreement["gwet_ac1"]["value"] == pytest.approx(1 - 0.5 / (1 - chance / (categories - 1)))
    assert declared["confusion"]["counts"] == [[1, 0, 1, 0], [0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 1, 0]]


def test_spellings_of_one_label_are_one_label():
    assert overall(by_rater(["Yes", "no", "Yes"], [" YES", "No. ", "Ｙｅｓ"]))["agreement"]["raw"]["value"] == 1
    assert overall(by_rater(["4", "2,5", 1], ["4.0E+00", 2.5, "01"]))["agreement"]["raw"]["value"] == 1


def test_none_and_a_dash_are_labels_where_they_can_be():
    assert overall(by_rater(["none", "minor"], ["major", "minor"]))["scale"]["labels"] == ["major", "minor", "none"]
    assert overall(by_rater(["+", "-"], ["+", "-"]))["counts"]["answered"] == 4


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (by_rater([1, 2, "3o", 4]), {}, "Line 3: The label “3o” is not a number"),
        (by_rater([1, 6]), {"levels": [1, 2, 3]}, "Line 2: The label “6” is not one of the levels 1, 2, 3"),
        (by_rater([2, "1,500"]), {}, "Line 2: The label “1,500” could have a decimal comma"),
        (by_rater([2, -1, 3]), {"scale": "ratio"}, "Line 2: The label “-1” is below 0"),
        (by_rater(["a", "b", "c"]), {"scale": "ordinal"}, "needs their order: --levels"),
        (by_rater([1, 2]) + by_rater([1, 3]), {}, "Line 4: “r0” answers “3” on case “1”, and “2” on line 2"),
    ],
)
def test_labels_that_cannot_be_right_are_refused_by_line(rows, options, message):
    with pytest.raises(Refusal, match=message):
        analyze(rows, **options)


def test_doubtful_labels_are_never_settled_in_silence():
    assert "11, first on line 5" in codes(by_rater([1, 2, 3, 4, 11]))["stray_label"]
    assert "such as line 3" in codes(by_rater([1, 2]) + by_rater([1]))["repeated_labels"]
    assert "case_spellings" in codes([{"case": case, "rater": "r", "label": 1} for case in ("q1", "Q1")])


@pytest.mark.parametrize(
    "name", ["raw", "alpha", "fleiss_kappa", "gwet_ac1", "mean_cohen_kappa", "mean_weighted_kappa_quadratic", "icc_2_1"]
)
def test_the_interval_is_the_jackknife_that_recomputing_gives(name):
    rng = np.random.default_rng(3)
    rows = [
        {"case": case, "system": system, "rater": rater, "label": int(np.clip(truth + rng.integers(-1, 2), 1, 4))}
        for case in range(12)
        for system, truth in zip("AB", rng.integers(1, 5, 2), strict=True)
        for rater in "rst"
    ]

    def estimate(kept):
        agreement = overall(kept, levels=[1, 2, 3, 4])["agreement"]
        return (agreement | agreement["icc"])[name]

    scale, shift = (2, 1) if name == "raw" else (1, 0)
    found = estimate(rows)
    z = np.arctanh(
        [scale * estimate([row for row in rows if row["case"] != case])["value"] - shift for case in range(12)]
    )
    margin = stats.t.ppf(0.975, 11) * np.sqrt(11 * z.var())
    ends = (np.tanh(np.arctanh(scale * found["value"] - shift) + np.array([-margin, margin])) + shift) / scale
    assert [found["low"], found["high"]] == pytest.approx(ends)


def scored(scores, case=lambda system, number: number):
    return [
        {"case": case(system, n), "system": system, "label": label}
        for system, labels in scores.items()
        for n, label in enumerate(labels)
    ]


A, B = [5, 4, 4, 2, 5, 3, 4, 5, 2, 4, 3, 5], [4, 3, 4, 1, 3, 3, 2, 4, 1, 5, 2, 4]


def test_with_one_score_per_output_the_difference_is_a_paired_t_interval():
    found = overall(scored({"A": A, "B": B}))
    [difference] = found["differences"]
    assert [difference["low"], difference["high"]] == pytest.approx(stats.ttest_rel(A, B).confidence_interval())
    assert difference["by_order"]["value"] == pytest.approx(np.mean((np.sign(np.subtract(A, B)) + 1) / 2))
    assert found["verdict"].startswith("A scores above B. Higher is taken as better.")
    assert [share["count"] for share in found["systems"][0]["distribution"]] == [0, 2, 2, 4, 4]


def test_systems_on_different_cases_are_compared_unpaired_and_that_is_said():
    rows = scored({"A": A, "B": B}, case=lambda system, number: f"{system}{number}")
    assert overall(rows)["differences"][0]["by_order"]["value"] == pytest.approx(
        stats.mannwhitneyu(A, B).statistic / 144
    )
    assert "unpaired" in codes(rows)


def test_order_alone_ignores_the_distances():
    plain, stretched = (overall(scored({"A": np.power(A, p), "B": np.power(B, p)}))["differences"][0] for p in (1, 3))
    assert plain["by_order"] == stretched["by_order"]
    assert plain["value"] != stretched["value"]


def test_pass_and_fail_give_rates():
    found = overall(scored({"A": ["Pass"] * 9 + ["Fail"], "B": ["Pass"] * 4 + ["Fail"] * 6}))
    assert [entry["mean"]["value"] for entry in found["systems"]] == pytest.approx([0.9, 0.4])


def test_severity_is_the_distance_below_the_others_and_explains_low_agreement():
    base = np.tile([3, 4, 4, 5], 10)
    found = overall(by_rater(base - 2, base, base))
    assert {rater["rater"]: rater["value"] for rater in found["severity"]} == {"r0": 2, "r1": -1, "r2": -1}
    assert any("“r0” scores 2.00 below the others" in cause for cause in found["agreement"]["explanation"])


def test_a_low_alpha_beside_high_raw_agreement_is_put_down_to_prevalence():
    rows = by_rater(["ok"] * 48 + ["bad", "ok"], ["ok"] * 49 + ["bad"])
    assert "“ok”, makes up 98% of the answers" in codes(rows)["low_agreement"]


def test_groups_that_differ_from_each_other_are_shown_and_named():
    experts, crowd = list("xy" * 20), list("xxyy" * 10)
    rows = [
        row | {"group": "expert" if row["rater"] < "r2" else "crowd"}
        for row in by_rater(experts, experts, crowd, crowd)
    ]
    agreement = overall(rows)["agreement"]
    raw = {tuple(entry["groups"]): entry["raw"]["value"] for entry in agreement["by_group"]}
    assert raw == {("crowd", "crowd"): 1, ("crowd", "expert"): 0.5, ("expert", "expert"): 1}
    assert "The groups crowd and expert" in agreement["explanation"][0]


def test_disputed_units_come_furthest_apart_first_with_their_raw_counts():
    disputed = overall(by_item([3, 3, 3], [3, 4, 4], [1, 5, 3], [2]))["agreement"]["disputed"]
    assert (disputed["of"], disputed["any_disagreement"], disputed["no_majority"]) == (3, 2, 1)
    assert [(unit["case"], unit["counts"], unit["majority"]) for unit in disputed["units"]] == [
        ("2", {"1": 1, "3": 1, "5": 1}, None),
        ("1", {"3": 1, "4": 2}, "4"),
    ]


def test_dawid_skene_sees_past_careless_raters_where_the_majority_does_not():
    rng = np.random.default_rng(0)
    truth = rng.choice(list("xyz"), 300)
    rows = by_rater(
        *(
            np.where(rng.random(300) < skill, truth, rng.choice(list("xyz"), 300))
            for skill in (0.9, 0.9, 0.8, 0, 0, 0, 0)
        )
    )
    units = list(analyze(rows).units())
    majority, weighed = (
        np.mean([unit[method] == truth[int(unit["case"])] for unit in units]) for method in ("majority", "dawid_skene")
    )
    assert majority < 0.9 < 0.95 < weighed
    assert {sum(unit["counts"].values()) for unit in units} == {7}


def test_measurements_with_many_values_get_alpha_and_no_tables():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=500)
    agreement = overall(by_rater(*(truth + rng.normal(0, 0.5, 500) for _ in range(3))))["agreement"]
    assert agreement["alpha"]["low"] < 0.8 < agreement["alpha"]["high"]
    assert (agreement["confusion"], agreement["cohen_kappa"]) == (None, [])


@pytest.mark.parametrize(
    ("labels", "stray"),
    [
        ([1, 2, 3, 4, 5, 9], "9"),
        ([-1, *range(101)], "-1"),
        ([0, *range(70, 101)], "0"),
        ([-2, -1, 0, 1, 2], None),
        ([-1, 0, 1, 2], None),
        ([-2, -1, 1, 2] * 10, None),
        ([1, 2, 8, 9] * 10, None),
        ([8, 9, 10] * 10 + [1] * 5, "1"),
        ([1, 2, 3] * 10 + [10], "10"),
    ],
)
def test_a_label_that_stands_apart_but_could_be_real_is_pointed_out(labels, stray):
    assert codes(by_rater(labels)).get("stray_label", "The label None,").startswith(f"The label {stray},")


@pytest.mark.parametrize("scale", [None, "ordinal", "interval"])
@pytest.mark.parametrize(
    ("others", "strays"),
    [
        ([1, 2, 3, 4, 5], [99]),
        ([1, 2, 3, 4, 5], [98, 99]),
        ([1, 2, 3, 4, 5], [-1]),
        ([1, 2, 3, 4, 5] * 5, [9]),
        ([1, 2, 3, 4, 5] * 5, [8, 9]),
        ([1, 2, 3, 4, 5] * 5, [44]),
        ([0, 1], [99]),
        (list(range(101)), [-999]),
        (list(range(101)), [999]),
    ],
)
def test_a_value_far_off_the_scale_is_refused_by_line(others, strays, scale):
    with pytest.raises(Refusal, match=f"Line {len(others) + 1}: The label “{strays[0]}” lies far off the scale"):
        analyze(by_rater(others + strays), scale=scale)


def test_a_far_value_is_kept_once_it_is_declared_real():
    penalties = [0, 1, 2, 5] * 10 + [25]
    for options in ({"scale": "ratio"}, {"levels": [0, 1, 2, 5, 25]}, {"lower_is_better": True}):
        assert overall(by_rater(penalties), **options)["scale"]["labels"][-1] == "25"
        assert "25" in {unit["majority"] for unit in analyze(by_rater(penalties), **options).units()}


def test_a_level_saved_with_its_name_is_its_number():
    assert overall(by_rater(["1 - Poor", "3 (fine)", "5: Great"], [1, 3, 5]))["agreement"]["raw"]["value"] == 1


def test_a_verdict_against_the_means_says_why():
    easy, hard = [5, 4] * 10, [1, 2] * 30
    rows = scored({"A": easy + hard, "B": [4, 3, 3, 3] * 5})
    assert overall(rows)["verdict"].startswith("A scores above B. ")
    assert "their means cover different cases" in codes(rows)["means_mislead"]


def test_scores_get_both_verdicts_and_one_raters_system_gets_only_the_narrow_one():
    rows = [row | {"rater": rater} for rater in range(8) for row in scored({"B": B * 3})]
    found = overall(rows + [row | {"rater": 0} for row in scored({"A": A * 3})])
    assert (found["verdict"], found["verdict_for_these_raters"]) == (
        "One rater, 0, prefers A to B, on 27 cases to 3. More raters are needed to speak for others. "
        "Higher is taken as better.",
        "A scores above B. Higher is taken as better.",
    )


@pytest.mark.parametrize(("label", "rate"), [("pass", 1), ("fail", 0), ("Yes", 1)])
def test_systems_that_always_pass_or_always_fail_still_have_a_rate(label, rate):
    systems = overall(scores(40, Orion=[label], Lyra=[label]))["systems"]
    assert [entry["mean"]["value"] for entry in systems] == pytest.approx([rate, rate])
