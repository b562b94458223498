"""Finding a quoted passage in what a rater was shown."""

import unicodedata
from html import unescape

from django.utils.html import strip_tags

from studies.formats import cells
from studies.questions.base import ORDINALS
from studies.rendering import render_markdown
from studies.showing import Shown


def source_of(quote: str, shown: Shown) -> str | None:
    """Where it stands: an output by its place, the prompt, or one of the materials. `several` if in more than one."""
    wanted = _bare(quote)
    for texts in (dict(zip(ORDINALS, shown.outputs, strict=False)), {"prompt": shown.prompt, **shown.materials}):
        if found := [name for name, content in texts.items() if _holds(cells.plain_text(content), wanted)]:
            return "several" if found[1:] else found[0]
    return None


def _holds(text: str, wanted: str) -> bool:
    """As written or as rendered, since a rater copies the latter."""
    return bool(wanted) and (wanted in _bare(text) or wanted in _bare(unescape(strip_tags(render_markdown(text)))))


def _bare(text: str) -> str:
    """A browser copies a formula's letters as mathematical italics."""
    return "".join(unicodedata.normalize("NFKC", text).strip().strip('"“”').casefold().split())
