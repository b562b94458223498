from babel import Locale

from juryroom.core.messages import Message

NAMES = {code: name for code, name in Locale("en").languages.items() if code.isalpha()}
CODES = {
    name.casefold(): code for names in (Locale("zh").languages, NAMES) for code, name in names.items() if code in NAMES
}


def language_code(text: str) -> str:
    """`German`, `德语`, `DE` and `de-AT` are all `de`."""
    spelled = text.strip().casefold()
    code = CODES.get(spelled) or spelled.replace("_", "-").partition("-")[0]
    if code not in NAMES:
        raise ValueError(
            Message(
                "“{text}” is no language that Juryroom knows. Give its English name, or a code such as de",
                text=text[:40],
            )
        )
    return code
