"""Ratings spread over columns whose titles say what was rated: a survey's items, or the levels of a stacked header."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from juryroom.core.messages import Message
from juryroom.core.spelling import normalized
from studies.formats import surveys
from studies.formats.columns import SKIP, Batch, Columns, NoColumn, Parts, quoted, title_key
from studies.formats.helper_columns import filled_texts
from studies.formats.name_patterns import is_named_like_a_model, is_named_like_a_remark
from studies.formats.rating_columns import NAMES, NOT_RATERS, Layout
from studies.formats.roles import ROLES, guess_role
from studies.formats.sides import side_named
from studies.formats.tools.base import Reading
from studies.protocol.forms import pairwise

MOST_NAMED = 6


@dataclass(frozen=True)
class SpreadReader:
    """Settles a layout from the first rows. Where that would be a guess, it asks for a mapping."""

    batch: Batch
    columns: Columns
    reading: Reading
    systems: Collection[str]  # Those that the study knows.

    def settle(self, layout: Layout) -> Layout:
        """Returns the layout with its columns of answers, and the fields that each one's title gives."""
        header = self.batch.header
        if header.parts.by_title:
            parts = self._without_remarks(header.parts)
        else:
            texts = {title: header.texts.get(title, title) for title in self._item_columns(layout)}
            parts = surveys.split_questions(texts, self._names_to_look_for())
        answers = self._fields_by_title(parts, layout)
        self._require_mapped_names(answers)
        if not header.parts.by_title:
            note = Message(
                "Read as a survey: a row for each rater, and {count:,} columns of answers.", count=len(answers)
            )
            self.reading.note(note)
        if {"left", "right"} <= layout.fields.keys():
            return replace(layout, answers=answers)
        sides = self._compared_systems(answers)
        return Layout(bool(sides), layout.fields, {title: implied | sides for title, implied in answers.items()})

    def _mapped_names(self, field: str) -> list[str]:
        """Returns the names that the mapping gives a field, and that are no column's."""
        titles = set(map(title_key, self.batch.header.titles))
        return [name for name in self.columns.mapping.get(field, ()) if title_key(name) not in titles]

    def _names_to_look_for(self) -> list[str]:
        return self._mapped_names("system") or self._mapped_names("criterion")

    def _without_remarks(self, parts: Parts) -> Parts:
        """Leaves out the comments or times that a pivot table may hold beside each score."""
        skipped = set(map(normalized, self.columns.mapping.get(SKIP, ())))
        remarks = (NOT_RATERS - {*NAMES["label"], *NAMES["winner"], "reference", "gold"}) | {"seconds"} | skipped
        kept = {
            title: names
            for title, names in parts.by_title.items()
            if title in self.batch.header.others and remarks.isdisjoint(map(normalized, names))
        }
        if not kept:
            raise self._no_answers()
        return Parts(parts.levels, kept)

    def _no_answers(self) -> NoColumn:
        return NoColumn(self.columns.describe_missing(["case"], self.batch.header.titles))

    def _item_columns(self, layout: Layout) -> list[str]:
        """Returns the columns of a survey that hold ratings."""
        header = self.batch.header
        if header.mapped.get("case"):
            return header.mapped["case"]
        candidates = [
            title
            for title in layout.answers
            if title not in layout.fields.values()
            and not surveys.is_about_the_response(title, header.texts.get(title, title))
            and not is_named_like_a_remark(header.texts.get(title, title))
        ]
        kinds = surveys.group_by_kind_of_answer({title: self.batch.cells[title] for title in candidates}, header.texts)
        if not kinds:
            raise self._no_answers()
        if "rater" in header.fields:
            # A file with a row for each rating, whose columns have names that nobody knows, must not pass for a survey.
            raters = filled_texts(self.batch.cells[layout.fields["rater"]])
            raters_repeat = 4 * len(set(raters)) <= 3 * len(raters)
            if raters_repeat or (len(kinds[0]) < 2 and not surveys.is_survey(header.titles)):
                raise self._no_answers()
        rivals = [kind for kind in kinds[1:] if 3 * len(kind) > len(kinds[0]) and (kind[1:] or not kinds[0][1:])]
        if not rivals:
            return kinds[0]
        titles = [title for title in candidates if any(title in kind for kind in (kinds[0], *rivals))]
        parts = surveys.split_questions({title: header.texts.get(title, title) for title in titles}, ())
        levels = zip(*parts.by_title.values(), strict=True)
        if self._mapped_names("criterion") or "criterion" in (guess_role(set(level), self.columns) for level in levels):
            return titles
        message = Message(
            "The questions “{first}” and “{second}” take different answers. Map each column to read as case=COLUMN, "
            "or leave the others out with skip=COLUMN.",
            first=kinds[0][0][:60],
            second=rivals[0][0][:60],
        )
        raise NoColumn(message)

    def _fields_by_title(self, parts: Parts, layout: Layout) -> dict[str, dict[str, str]]:
        """Returns the case, rater, system or criterion that each column's title stands for."""
        titles = list(parts.by_title)
        levels = list(zip(*parts.by_title.values(), strict=True))
        roles: dict[int, str | None] = {}
        for place, (name, level) in enumerate(zip(parts.levels, levels, strict=True)):
            role = next((role for role in ROLES if normalized(name) in (role, *NAMES[role])), None)
            is_mapped = not set(map(normalized, level)).isdisjoint(map(normalized, self._names_to_look_for()))
            if role or is_mapped or len(set(level)) > 1:
                role = role or guess_role(set(level), self.columns, self.systems)
                roles[place] = None if role in layout.fields else role
        has_rows_of_cases = "case" in layout.fields or not self.batch.header.titles[0]
        if has_rows_of_cases:  # Numbers cannot be cases too.
            roles = {place: None if role == "case" else role for place, role in roles.items()}
        usual = "rater" if has_rows_of_cases else "case"
        unknown = [place for place, role in roles.items() if role is None]
        is_open = usual not in (*roles.values(), *layout.fields)
        # A level that differs in every column tells nothing but the column.
        is_the_column = any(len(set(levels[place])) == len(titles) for place in unknown)
        if usual == "case" and (not roles or is_the_column or set(roles.values()) == {"case"}):
            known = {place: role for place, role in roles.items() if role not in (None, "case")}
            return {
                title: {"case": title} | {str(role): names[place] for place, role in known.items()}
                for title, names in parts.by_title.items()
            }
        if unknown and is_open and (usual == "case" or len(unknown) == 1):
            roles[unknown.pop(0)] = usual
        if unknown:
            raise self._unknown_level(list(dict.fromkeys(levels[unknown[0]])))
        meanings = {}
        for title, names in parts.by_title.items():
            implied = defaultdict(list)
            for place, role in roles.items():
                implied[str(role)].append(names[place])
            meanings[title] = {role: " ".join(values) for role, values in implied.items()}
        return meanings

    def _unknown_level(self, names: list[str]) -> NoColumn:
        message = Message(
            "The columns’ titles repeat {names}. Say what those are by mapping one of them, as in system={example}, "
            "criterion={example}, rater={example} or case={example}.",
            names=quoted(name[:60] for name in names[:MOST_NAMED]),
            example=names[0][:60],
        )
        return NoColumn(message, titles=names[:MOST_NAMED])

    def _require_mapped_names(self, answers: dict[str, dict[str, str]]) -> None:
        for role in ROLES:
            used = {normalized(implied[role]) for implied in answers.values() if role in implied}
            for name in self._mapped_names(role):
                if not any(normalized(name) in value for value in used):
                    raise NoColumn(Message("No column’s title is or holds “{name}”.", name=name[:60]))

    def _compared_systems(self, answers: dict[str, dict[str, str]]) -> dict[str, str]:
        """Returns the two systems if the answers are votes between them, and nothing if they are labels."""
        mapped = {side: names[0] for side in ("left", "right") if (names := self._mapped_names(side))}
        if len(mapped) == 2:
            return mapped
        spellings = {str(cell).strip() for title in answers for cell in self.batch.cells[title] if cell} - {""}
        neutral = {None, *pairwise.SIDES}
        names = sorted(name for name in spellings if pairwise.BY_SPELLING.get(normalized(name)) in neutral)
        wants_votes = bool(mapped) or (bool(self.reading.compares) and all(self.reading.compares.values()))
        if not wants_votes and not (len(names) == 2 and all(map(is_named_like_a_model, names))):
            return {}
        if len(names) != 2 or any(map(str.isdigit, names)):
            raise NoColumn(Message("Name the two systems that were compared, by mapping left=NAME and right=NAME."))
        left, right = sorted(names, key=lambda name: side_named(name) or 0)
        message = Message(
            "The answers were read as votes between “{left}” and “{right}”, shown in that order. To name other "
            "systems or another order, map left=NAME and right=NAME.",
            left=left,
            right=right,
        )
        self.reading.note(message)
        return {"left": left, "right": right}
