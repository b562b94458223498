"""`analyze` and `Refusal` are the Python API. docs/analyze.md describes them."""

from typing import TYPE_CHECKING, Any

from juryroom.core.errors import Refusal

if TYPE_CHECKING:
    from juryroom.analysis import analyze

__all__ = ["Refusal", "analyze"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that commands which need no statistics start without numpy and scipy.
    if name == "analyze":
        from juryroom.analysis import analyze

        return analyze
    raise AttributeError(name)
