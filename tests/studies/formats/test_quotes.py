"""A stray quote never merges rows, and a properly quoted cell keeps its lines."""

import csv
import io
import json
import random

import pytest

from juryroom import Refusal, analyze
from studies.formats.gold_file import read_gold
from studies.formats.invitees import people_in_file
from studies.formats.outputs import read_outputs
from studies.formats.table import Table
from studies.protocol.checks import validate_protocol
from tests.support.needs import shared

STRAYS = [
    {1: '"always is too strong', 7: 'should be 12"'},
    {1: '"always" is too strong'},
    {0: '"never closed'},
    {9: '"on the last line'},
    {2: '"', 3: '"'},
    {1: '"one', 2: 'two"', 5: '"three', 8: 'four"'},
    {1: '"one', 4: '"two" and "three" too', 6: 'a 5" nail'},
]


def table(text):
    return Table(io.BytesIO(text.encode()))


def ratings(comments, separator, place, count=10):
    rows = [["case", "system", "rater", "score"]]
    rows += [[f"c{row // 2}", ("orion", "lyra")[row % 2], "r1", str(1 + row * 3 % 5)] for row in range(count)]
    for number, row in enumerate(rows):
        row.insert(place, comments.get(number - 1, "") if number else "comment")
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("comments", STRAYS)
@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_stray_quote_in_ratings_is_text(read, comments, separator, place):
    analysis = read(ratings(comments, separator, place))
    assert analysis.results == read(ratings({}, separator, place)).results
    assert f"first on line {min(comments) + 2}, were read as text" in " ".join(analysis.reading)


def test_stray_quotes_far_apart_and_in_rows_that_end_early(read):
    file = ratings({490: '"opens', 1700: 'closes"'}, "\t", 4, 2000).replace("\t\n", "\n")
    assert read(file).results == read(ratings({}, "\t", 4, 2000)).results


@pytest.mark.parametrize("name", ["quotes-merged.tsv", "quotes-refused.tsv"])
def test_the_shared_files(name):
    overall = analyze(shared(f"data/misread/{name}")).results["criteria"]["overall"]
    assert overall["counts"]["judgments"] == 10
    assert {row["system"]: row["mean"]["value"] for row in overall["systems"]} == {"lyra": 4.0, "orion": 2.8}


def test_stray_quotes_in_outputs_gold_and_a_list_of_raters():
    file = 'prompt\tOrion\tLyra\nQuote Hamlet.\t"To be\tNo.\nHow long?\tA foot.\t12"\nSay hi.\t"Hi\tIt is 5"\n'
    assert [row.output for row in read_outputs(table(file))] == ['"To be', "No.", "A foot.", '12"', '"Hi', 'It is 5"']
    gold = 'prompt\tfirst\tsecond\tanswer\nOne?\t"a\tb\tfirst\nTwo?\tc"\td\tsecond\n'
    protocol = validate_protocol({"title": "T", "criteria": [{"key": "overall"}]})
    assert [item.outputs for item in read_gold(table(gold), protocol, {})] == [['"a', "b"], ['c"', "d"]]
    people = 'name\temail\n"Rater one\tone@x.example\nRater two"\ttwo@x.example\n'
    assert [row["email"] for _, row in people_in_file(io.BytesIO(people.encode()), 9)] == [
        "one@x.example",
        "two@x.example",
    ]


@pytest.mark.parametrize(
    "file",
    [
        ratings({0: '"fine, really"', 1: '"always', 7: '12"'}, ",", 4),
        'prompt,Orion,Lyra\nFirst?,Yes,No\nQuote Hamlet.,No.,"To be\n'
        + "Why?,So.,Thus.\n" * 5
        + 'How long?,A foot.,12"\n',
    ],
)
def test_where_both_readings_fit_the_message_names_the_lines(read, file):
    with pytest.raises(Refusal, match="Line 3: A quote opens on this line and closes on line 9"):
        read(file) if "score" in file else list(read_outputs(table(file)))


def written(rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "output",
    ["Well, yes\nNo, never", "A table:\na,b,c,d\n1,2,3,4", "A table:\na\tb\tc\td\ne\tf\tg\th", "def f():\n\treturn 1"],
)
def test_a_quoted_cell_keeps_its_lines(output, separator):
    rows = [[f"q{case}", "Why?", system, "So."] for case in range(3) for system in ("Orion", "Lyra")]
    rows[2][3] = output
    file = written([["case", "prompt", "system", "output"], *rows], separator)
    assert [row.output for row in read_outputs(table(file))] == [row[3] for row in rows]


@pytest.mark.parametrize("separator", "\t,;")
def test_real_outputs_keep_their_lines_in_any_order_of_columns(separator):
    with shared("data/llmfao/results.jsonl").open(encoding="utf-8") as file:
        answers = [json.loads(line) for line in file]
    clean = [
        {"case": row["prompt"], "prompt": row["slug"], "system": row["model"], "output": row["result"]}
        for row in answers
    ]
    expected = [row.output for row in read_outputs(table(json.dumps(clean)))]
    chance = random.Random(0)
    for _ in range(4):
        titles = chance.sample(list(clean[0]), 4)
        file = written([titles, *([row[title] for title in titles] for row in clean)], separator)
        assert [row.output for row in read_outputs(table(file))] == expected


@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize("comments", [{1: '"good, really', 7: 'a 12"'}, {1: '"good', 2: 'no, 12"'}])
def test_stray_quotes_around_typed_commas_are_refused_by_line(read, comments, place):
    with pytest.raises(Refusal, match=r"Line [34]: "):
        read(ratings(comments, ",", place))


def test_a_quoted_cell_with_as_many_separators_as_a_row_is_not_split(read):
    with pytest.raises(Refusal, match="Line 3: A quote opens on this line"):
        read(ratings({1: '"one;two;three\nfour;five;six"'}, ";", 2))


def test_an_output_may_hold_a_table_of_numbers():
    numbers = "1,2,3,4,5,6\n" * 4 + "That is all."
    rows = [[case, f"Make table {case}.", "orion", numbers, 120] for case in range(5)]
    csv.writer(file := io.StringIO()).writerows([["id", "prompt", "system", "output", "ms"], *rows])
    assert [record.output for record in read_outputs(table(file.getvalue()))] == [numbers] * 5
