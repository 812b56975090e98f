"""The note at the end of a fetched file that says where and when it was fetched."""

import io
import re

_NOTE = re.compile(rb"(?:\r?\n)?(?:<!--|%) kb snapshot of (\S{1,2000}) on (\d{4}-\d\d-\d\d)(?: -->)?\s*\Z")
_ZIP = b"PK\x03\x04"


def with_note(content: bytes, url: str, date: str) -> bytes:
    """As a comment, so that the file still opens in its own program and its line numbers hold."""
    note = f"kb snapshot of {url} on {date}".encode()
    if content.startswith(_ZIP):
        import zipfile

        buffer = io.BytesIO(content)
        with zipfile.ZipFile(buffer, "a") as archive:
            archive.comment = b"% " + note
        return buffer.getvalue()
    return content + (
        b"\n% " + note + b"\n" if content.startswith(b"%PDF") else b"\n<!-- " + note + b" -->\n"
    )


def split_note(content: bytes) -> tuple[bytes, dict[str, str]]:
    """The content as it was fetched, and properties for the card."""
    note = _NOTE.search(content, max(0, len(content) - 2200))
    if not note:
        return content, {}
    properties = {"fetched-from": note[1].decode("utf-8", "replace"), "fetched": note[2].decode()}
    return content if content.startswith(_ZIP) else content[: note.start()], properties
