"""Users' text made safe to print: it can neither steer a terminal nor pass for a line of ours."""

import re

# Control characters, those that reorder or break a line, and bytes of a name that is not UTF-8.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, keep: str = "\n\t") -> str:
    """The text with such characters written as Python's escapes, but for those to `keep`."""
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)
