"""`analyze` and `Refusal` are the Python API. docs/analyze.md describes them."""

from typing import TYPE_CHECKING, Any

from tenancy.refusals import Refusal

if TYPE_CHECKING:
    from analytics.analysis import analyze

__all__ = ["Refusal", "analyze"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that commands which need no statistics start without numpy and scipy.
    if name == "analyze":
        from analytics.analysis import analyze

        return analyze
    raise AttributeError(name)
