"""Keeping database passwords out of whatever is stored or shown."""

import re
from urllib.parse import unquote

# People leave @, / and blanks unescaped, so a password runs up to the last @ of its line. The
# exception is a port, with an @ among the options that follow it.
_IN_USER = re.compile(r"(?P<before>://[^:/\s]*):(?!\d+/[^@]*\?)(?P<password>.*)(?=@)")
_IN_QUERY = re.compile(r"(?<=[?&])password=(?P<password>[^&]*)&?", re.IGNORECASE)
_AS_KEY = re.compile(r"""(password(?:_env)?["']?\s*[=:]\s*).*""", re.IGNORECASE)


def split_password(url: str) -> tuple[str, str | None]:
    """A database address without its password, and the password if it had one."""
    password = None
    if found := _IN_QUERY.search(url):
        url, password = _IN_QUERY.sub("", url).rstrip("?&"), unquote(found["password"])
    if found := _IN_USER.search(url):
        url, password = _IN_USER.sub(r"\g<before>", url), unquote(found["password"])
    return url, password


def hide_passwords(text: str) -> str:
    """Text that may quote a scenario's `sites`, with stars in place of the passwords."""
    return _IN_USER.sub(r"\g<before>:***", _AS_KEY.sub(r"\1***", text))
