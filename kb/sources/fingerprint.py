"""The hash by which kb knows that a source is unchanged."""

import hashlib
from pathlib import PurePosixPath

_BINARY_SUFFIXES = (".pdf",)  # may hold no NUL byte, yet counts its own bytes


def content_digest(path: str, content: bytes) -> str:
    """The same for text files that differ only in line endings, as clones do."""
    if b"\r" in content and PurePosixPath(path).suffix.lower() not in _BINARY_SUFFIXES:
        if content.startswith((b"\xff\xfe", b"\xfe\xff")):
            codec = "utf-16-le" if content[0] == 0xFF else "utf-16-be"
            text = content.decode(codec, "replace")
            content = text.replace("\r\n", "\n").replace("\r", "\n").encode(codec)
        elif b"\0" not in content:
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return hashlib.sha256(content).hexdigest()[:16]
