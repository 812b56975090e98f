"""The ZIP container of Office files and e-books."""

import io
import zipfile
from typing import Any

from lxml import etree

from kb.sources.limits import MAX_ARCHIVE_MEMBERS, MAX_EXPANDED_BYTES, UnreadableSource, too_large

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_DUBLIN_CORE = {"title": "title", "creator": "author", "created": "date", "date": "date"}


def open_archive(content: bytes) -> zipfile.ZipFile:
    """The archive, if unpacking it is safe. zipfile yields no more than a member's declared size."""
    if content.startswith(_OLD_OFFICE):
        raise UnreadableSource(
            "It is encrypted, or in an old Office format. Save it in the current one, without a password."
        )
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = archive.infolist()
    if len(members) > MAX_ARCHIVE_MEMBERS:
        raise UnreadableSource(f"It holds over {MAX_ARCHIVE_MEMBERS:,} parts. Split it into smaller files.")
    if sum(member.file_size for member in members) > MAX_EXPANDED_BYTES:
        raise too_large("Its unpacked size", MAX_EXPANDED_BYTES)
    if any(member.flag_bits & 1 for member in members):
        raise UnreadableSource("It is encrypted. Save a copy without a password.")
    return archive


def read_xml(archive: zipfile.ZipFile, name: str) -> Any:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False, no_network=True))


def read_properties(archive: zipfile.ZipFile, name: str = "docProps/core.xml") -> dict[str, str]:
    found: dict[str, str] = {}
    if name in archive.namelist():
        for element in read_xml(archive, name).iter(*(f"{{*}}{tag}" for tag in _DUBLIN_CORE)):
            part, value = _DUBLIN_CORE[etree.QName(element).localname], (element.text or "").strip()
            found.setdefault(part, value[:10] if part == "date" else value)
    return found
