from typing import TypedDict


class Caveat(TypedDict):
    """Something that could change what a reader makes of the numbers."""

    code: str
    message: str


def caveat(code: str, message: str) -> Caveat:
    return {"code": code, "message": message}
