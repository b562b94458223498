from babel import Locale

NAMES = {code: name for code, name in Locale("en").languages.items() if code.isalpha()}
CODES = {name.casefold(): code for code, name in NAMES.items()}


def language_code(text: str) -> str:
    """`German`, `DE` and `de-AT` are all `de`."""
    spelled = text.strip().casefold()
    code = CODES.get(spelled) or spelled.replace("_", "-").partition("-")[0]
    if code not in NAMES:
        raise ValueError(
            f"“{text[:40]}” is no language that Juryroom knows. Give its English name, or a code such as de"
        )
    return code
