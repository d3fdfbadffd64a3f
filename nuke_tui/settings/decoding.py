"""Bytes to text, for settings and source files alike."""

import chardet

# These spell other letters in plain ASCII, so they would turn a string such as "+AGE-" into something else.
_WITHIN_ASCII = ("utf-7", "hz")


def encoding_of(data: bytes) -> str | None:
    """The codec that reads `data`, a byte order mark included; None when it is not text."""
    return chardet.detect(data, max_bytes=max(1, len(data)), exclude_encodings=_WITHIN_ASCII)["encoding"]


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text, with every kind of line end as a newline."""
    text = data.decode(encoding or encoding_of(data) or "utf-8", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
