"""Bytes to text, for settings and source files alike."""

import chardet


def encoding_of(data: bytes) -> str | None:
    """The codec that reads `data`, a byte order mark included; None when it is not text."""
    return chardet.detect(data, max_bytes=max(1, len(data)))["encoding"] if data else "utf-8"


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text, with every kind of line end as a newline."""
    text = data.decode(encoding or encoding_of(data) or "utf-8", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
