"""How the console's editor shows one key of a protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from juryroom.core.messages import Message, Text

# `lines` is a list with one entry to a line, and `names` takes commas too. A `margin` is in the points of a scale if
# its question has one, and is otherwise a percentage.
Kind = Literal["line", "text", "lines", "names", "count", "number", "percent", "margin", "tick"]


@dataclass(frozen=True)
class Setting:
    label: Message
    help: Text = ""
    kind: Kind = "line"
    term: str = ""  # Of the glossary.
    if_empty: Text = ""
    suffix: Text = ""
    choices: Mapping[str, Text] = field(default_factory=dict)
    # Where the choices come from, if they depend on the study: the name of some rows, or of one of `menus_for`.
    menu: str = ""
    # Further settings, each of which counts only `when` this one has certain values.
    then: Mapping[str, "Setting"] = field(default_factory=dict)
    when: Sequence[str] = ()
    key: str = ""  # In the protocol, if it is not the setting's name.
    margin_of: str = ""  # The setting that names a margin's question.
    is_required: bool = False
    is_large: bool = False  # A percentage for which 1% would be absurd.
    is_money: bool = False
    is_fixed: bool = False  # No amendment can change it. Fixed rows can be neither added nor removed.
    is_advanced: bool = False
    is_essential: bool = False  # The summary shows it even at its default.
    is_inherited: bool = False  # A new row takes it from the first.


@dataclass(frozen=True, kw_only=True)
class Rows(Setting):
    """A list, to which rows can be added."""

    columns: Mapping[str, Setting]
    row_title: Message  # With a {number}.
    add: Message
    most: int
    fewest: int = 0
    starts_with: Sequence[Mapping[str, Any]] = ()
    is_ordered: bool = True
    is_roomy: bool = False  # Each row is a box of its own, and not one line.
    keyed_by: str = ""  # The column from whose words a new row's key is made.
    key_stem: str = ""  # For words that give no key.
    numbered_by: str = ""  # The column that counts up in a new row.


KEY = Setting(
    Message("Key"),
    Message("Its name in files and the API. It stays the same when you change the wording."),
    if_empty=Message("Made from the wording"),
    is_advanced=True,
)
