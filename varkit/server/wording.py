"""Messages name a command's options. The page has fields in their place."""

import re

_FIELDS = {
    "--encoding": "the Encoding under “How it is read”",
    "--input-format": "the Format under “How it is read”",
    "Give --modern a pipeline": "Choose a modern pipeline",
    "Give --date, or metadata": "Give the date in the file's metadata",
}
_OPTION = re.compile("|".join(_FIELDS))


def for_the_page(message: str) -> str:
    return _OPTION.sub(lambda option: _FIELDS[option[0]], message)
