from tenancy.refusals import Problem, Refusal

MAX_LENGTH = 5000


def stated(text: str, field: str, longest: int = MAX_LENGTH) -> str:
    """A text that goes on record."""
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if not text:
        raise Refusal(Problem(f"Give the {field}. It goes on record.", field=field))
    if len(text) > longest:
        raise Refusal(Problem(f"Keep the {field} to {longest:,} characters.", field=field))
    return text
