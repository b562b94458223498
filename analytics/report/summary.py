"""The results as plain text, for a terminal or a notebook."""

import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from analytics.report import figures
from analytics.report.judges import judge_parts
from analytics.stats import confidence
from juryroom.core.wording import counted, printable

WIDTH = 100
MOST_SYSTEMS = 20


def summary_of(document: dict[str, Any], reading: Sequence[str]) -> str:
    criteria = document["criteria"]
    blocks = [
        [*[key.upper()] * (len(criteria) > 1), *_wrapped(results["verdict"]), *_wrapped(figures.basis(results))]
        for key, results in criteria.items()
    ]
    for one in figures.decisions(document):
        lines = [f"{status.upper()}. {sentence}".removeprefix(". ") for status, sentence in one["lines"]]
        blocks.append(_section(one["heading"], _bullets(filter(None, [one["claim"], one["decision"], *lines]))))
    level = confidence.percent(document["confidence"])
    caveats = sorted(document["caveats"], key=lambda caveat: caveat["code"] in figures.NOTES)
    blocks.append(_section("The file", _bullets(reading)))
    blocks.append(_section("Keep in mind", _bullets(caveat["message"] for caveat in caveats)))
    for key, results in criteria.items():
        on = f" on {key}" if len(criteria) > 1 else ""
        blocks.append(_section(f"Systems{on}", _systems(results, level)))
        blocks.append(_section(f"Failure rates{on}", _items(results)))
        blocks.append(_section(f"Agreement{on}, with {level} intervals", _agreement(results["agreement"])))
        blocks.append(_section(f"Judges and metrics{on}, against people", _judges(key, results)))
    return printable("\n\n".join("\n".join(block) for block in blocks if block))


def _judges(key: str, results: dict[str, Any]) -> Iterator[str]:
    for part in judge_parts({"criteria": {key: results}}):
        for one in part["judges"]:
            yield from _wrapped(f"{one['judge']}: {one['badge'][0].upper()}. {one['why']}", "  ")
            yield from _wrapped(
                " ".join([*one["notes"], *filter(None, [one["errors"] and one["errors"]["sentence"]])]), "    "
            )
            rows = [
                [f"  {name}", _estimate(own, form), "" if top["value"] is None else f"people: {_estimate(top, form)}"]
                for name, form, own, top, _ in one["measures"]
            ]
            rows += [[f"  {name}", _estimate(found, form), ""] for name, found, form in one["leanings"]]
            for row in one["estimates"][:MOST_SYSTEMS]:
                worth = f"it was worth {counted(row['worth'] or 0, 'human judgment')}"
                rows.append([f"  Combined: {row['name']}", _estimate(row["combined"], row["style"]), worth])
            yield from _table(rows)


def _items(results: dict[str, Any]) -> Iterator[str]:
    if items := results.get("items", [])[:MOST_SYSTEMS]:
        yield from _table([[_estimate(one["failure_rate"], ".0%"), textwrap.shorten(one["text"], 70)] for one in items])


def _systems(results: dict[str, Any], level: str) -> Iterator[str]:
    measure = "Strength" if "ranking" in results else results.get("measure", "mean score").capitalize()
    rows = [["Rank", "System", f"{measure} ({level} interval)"]]
    for entry in results.get("ranking", []):
        group = f" in group {entry['group']}" if results["ranking"][-1]["group"] > 1 else ""
        rows.append([figures.rank_text(entry["rank"]) + group, entry["system"], _estimate(entry["strength"])])
        if "strength_by_bootstrap" in entry:
            rows[-1].append(f"bootstrap {figures.interval(entry['strength_by_bootstrap'])}")
    for entry in results.get("systems", []):
        if "mean" in entry:
            rows.append(
                [
                    figures.rank_text(entry.get("rank", (1, 1))),
                    entry["system"],
                    _estimate(entry["mean"], figures.style_of(results)),
                ]
            )
        else:
            shares = [f"{share['label']} {share['value']:.0%}" for share in entry["distribution"]]
            rows[0] = ["System", "Labels"]
            rows.append([entry["system"], ", ".join(shares)])
    entries = results.get("ranking") or results.get("systems", [])
    if any(entry["missing"] for entry in entries):
        column, counts = len(rows[0]), [f"{entry['missing']:,}" for entry in entries]
        for row, cell in zip(rows, ["Missing answers", *counts], strict=True):
            row.insert(column, cell)
    if len(rows) > 1:
        yield from _table(rows[: MOST_SYSTEMS + 1])
    if len(rows) > MOST_SYSTEMS + 1:
        yield f"  … and {len(rows) - 1 - MOST_SYSTEMS:,} more, which --report and --json list."
    if (first := results.get("position", {}).get("first_position_rate")) and first["n"]:
        yield f"  The first output won {_estimate(first, '.0%')} of the votes that picked a side."
    if adjusted := results.get("length_adjusted", {}).get("verdict"):
        yield from _wrapped(f"Adjusted for length: {adjusted}", "  ")


def _agreement(agreement: dict[str, Any]) -> Iterator[str]:
    if not agreement["alpha"]["n"]:
        return
    found = figures.coefficients(agreement)
    yield from _table([[name, _estimate(one, style)] for name, one, style in found if one["value"] is not None])
    yield from _bullets([*figures.undefined_coefficients(agreement), *agreement["explanation"][1:]])


def _estimate(estimate: dict[str, Any], style: str = ".2f") -> str:
    return f"{figures.figure(estimate['value'], style)} {figures.interval(estimate, style)}"


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    return [heading, *body] if (body := list(lines)) else []


def _wrapped(text: str, first: str = "") -> list[str]:
    return textwrap.wrap(text, WIDTH, initial_indent=first, subsequent_indent=" " * len(first), break_on_hyphens=False)


def _bullets(texts: Iterable[str]) -> Iterator[str]:
    return (line for text in texts for line in _wrapped(text, "  - "))


def _table(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=False)] + [0]
    for row in rows:
        yield "".join(
            f"  {cell}{' ' * (width - _width(cell))}" for cell, width in zip(row, widths, strict=False)
        ).rstrip()


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)
