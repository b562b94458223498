"""Sides and scale points are read as people and forms spell them."""

import io

import pytest

from juryroom import Refusal
from studies.formats.gold_file import read_gold
from studies.formats.study_ratings import read_ratings
from studies.formats.table import Table
from studies.protocol.checks import validate_protocol
from studies.protocol.scale_points import scale_point

LEVELS = {-2: "Awful", 1: "Poor: many faults", 2: "Weak", 3: "2 or more faults", 4: "Good", 5: "Excellent"}
SCALE = validate_protocol(
    {"title": "T", "criteria": [{"key": "q", "form": "scale", "question": "?", "levels": LEVELS}]}
)
PAIRWISE = validate_protocol({"title": "T", "criteria": [{"key": "overall"}]})
POINTS = {
    **{"+1": 1, "−2": -2, "–2": -2, "－２": -2, "＋１": 1, "４": 4, "-2 - Awful": -2, "Awful (−2)": -2, "+1 (Poor)": 1},
    **{"5 - Excellent": 5, "Good (4)": 4, "4: good": 4, "4/5": 4, "4 out of 5": 4, "5 = Strongly agree": 5},
    **{"(4) Good": 4, "4 Good": 4, "Good - 4": 4, "Good: 4": 4, "4 stars": 4, "4分": 4, "好（4）": 4, "4.0 - Good": 4},
}


def table(text):
    return Table(io.BytesIO(text.encode()))


def label_in_a_study(cell):
    [rating] = read_ratings(table(f"case\trater\tlabel\nq1\tr1\t{cell}"), SCALE, {}, (), ())
    return rating["label"]


@pytest.mark.parametrize(("cell", "value"), POINTS.items())
def test_a_scale_point_is_its_number_in_analyze_in_a_study_and_in_gold(read, cell, value):
    file = "case\trater\tlabel\nq1\tr1\t{}\nq1\tr2\t2\nq2\tr1\t3\nq2\tr2\t1"
    assert read(file.format(cell)).results == read(file.format(value)).results
    assert label_in_a_study(cell) == str(value)
    [item] = read_gold(table(f"prompt\toutput\tanswer\nQ\tA\t{cell}"), SCALE, {})
    assert item.answers == {"q": value}


@pytest.mark.parametrize(("cell", "value"), {"EXCELLENT": "5", "poor": "1", "2 or more faults": "3"}.items())
def test_a_studys_own_level_labels_are_read(cell, value):
    assert label_in_a_study(cell) == value


@pytest.mark.parametrize("cell", ["GPT-4", "3-4", "2 or 3", "Type 1", "7/5", "2026-01-02", "3rd"])
def test_what_states_no_single_point_is_no_number(cell):
    assert scale_point(cell) is None


@pytest.mark.parametrize(
    ("cell", "message"), [("4/10", "is not one of the levels"), ("5 - Poor", "the words of level 1")]
)
def test_a_point_of_another_scale_is_refused_in_a_study(cell, message):
    with pytest.raises(Refusal, match=f"Line 2: .*{message}"):
        label_in_a_study(cell)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["4/5", "4/5", "4/10"], "Line 4: The label “4/10” is a fraction on another scale"),
        (["0", "1", "1/2"], "Line 4: The label “1/2” is a fraction"),
        (["yes", "no"] * 6 + ["yse"], "Line 14: The label “yse” is unlike all the other labels"),
        (["A", "7", *"ABC" * 4], "Line 3: The label “7” is unlike"),
    ],
)
def test_one_odd_label_is_named_and_does_not_change_the_scale(read, labels, message):
    with pytest.raises(Refusal, match=message):
        read("case,rater,label\n" + "".join(f"q{case},r1,{label}\n" for case, label in enumerate(labels)))


@pytest.mark.parametrize(
    ("titles", "winners", "columns"),
    [
        ("system_1,system_2", ("system_1", "System 2"), {}),
        ("left,right", ("Response A", "output_2"), {}),
        ("model_x,model_y", ("model_x", "y"), {}),
        ("left_model,right_model", ("left_model", "Option B is better"), {}),
        ("champion,challenger", ("Champion", "challenger"), {"left": "champion", "right": "challenger"}),
        ("model_0,model_1", ("0", "output_1"), {"left": "model_0", "right": "model_1"}),
        ("model_b,model_a", ("model_b", "model_a"), {"left": "model_b", "right": "model_a"}),
    ],
)
def test_a_winner_may_be_named_as_its_column_is(read, titles, winners, columns):
    file = "case,{},winner\nq1,Orion,Lyra,{}\nq2,Lyra,Orion,{}"
    clean = read(file.format("left,right", "left", "right"))
    assert read(file.format(titles, *winners), columns=columns).results == clean.results


def test_a_systems_name_is_not_taken_for_a_side(read):
    file = "case,left,right,winner\nq1,System 2,System 1,{}\nq2,System 3,System 2,{}"
    assert read(file.format("System 1", "System 3")).results == read(file.format("right", "left")).results
    with pytest.raises(Refusal, match="Line 3: The winner “System 1” is not one of"):
        read(file.format("System 1", "System 1"))


@pytest.mark.parametrize(
    ("titles", "answer", "mapping"),
    [("output_1,output_2", "output_2", {}), ("old,new", "New", {"first": ["old"], "second": ["new"]})],
)
def test_gold_may_name_a_side_as_its_column_is(titles, answer, mapping):
    [item] = read_gold(table(f"prompt,{titles},answer\nQ,a,b,{answer}"), PAIRWISE, mapping)
    assert item.answers == {"overall": "second"}


@pytest.mark.parametrize(("left", "right"), [("L", "R"), ("A>B", "B>A"), ("[[B<A]]", "Model B >> Model A")])
def test_a_side_may_be_an_initial_or_a_comparison(read, left, right):
    def votes(first, second):
        rows = [f"q{case},orion,lyra,{first if case else second}" for case in range(5)]
        return "\n".join(["case,model_a,model_b,winner", *rows])

    assert read(votes(left, right)).results == read(votes("left", "right")).results


def test_a_guarded_plus_is_a_sign_and_a_date_is_no_scale_point(read):
    scores = "case,rater,score\nq1,r1,1\nq1,r2,2\nq2,r1,3\nq2,r2,{}"
    assert read(scores.format("'+2")).results == read(scores.format("2")).results
    with pytest.raises(Refusal, match="Line 5: The label “3-Apr”"):
        read(scores.format("3-Apr"))
