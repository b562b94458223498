"""Files with a planted truth: each text states its own quality, so that a simulated rater can read it off the page."""

import csv
import io
import re
from datetime import timedelta

import openpyxl
import pyarrow
from pyarrow import parquet

QUALITY = {"Orion": 3, "Lyra": 2, "Vega": 1}


def outputs(cases, systems=("Orion", "Lyra")):
    return [
        {"case": f"q{case}", "prompt": f"Question {case}?", "system": system, "output": _reply(case, QUALITY[system])}
        for case in range(1, cases + 1)
        for system in systems
    ]


def gold(training=0, exam=0, hidden=0, undeclared=0):
    """The better output is always the first, as in most files that people write. Prompts are numbered from 9001."""
    uses = ["training"] * training + ["exam"] * exam + ["hidden"] * hidden + [""] * undeclared
    return [
        {
            "prompt": f"Question {number}?",
            "first": _reply(number, 3),
            "second": _reply(number, 1),
            "answer": "first",
            "explanation": f"The first has more merit in {number}.",
            "use": use,
        }
        for number, use in enumerate(uses, start=9001)
    ]


def is_gold(page):
    return int(re.search(r"\d+", page.prompt)[0]) > 9000


def qualities(page):
    return [int(re.search(r"merit (\d)", output)[1]) for output in page.outputs]


def better_side(page):
    first, second = qualities(page)
    return "first" if first > second else "second"


def worse_side(page):
    return "second" if better_side(page) == "first" else "first"


def taking(clock, seconds, choose=better_side):
    def slowly(page):
        clock.shift(timedelta(seconds=seconds))
        return choose(page)

    return slowly


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_xlsx(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def as_parquet(rows):
    parquet.write_table(pyarrow.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


def _reply(number, quality):
    return f"A reply to {number} of merit {quality}."
