"""Which reader takes which file."""

from pathlib import PurePosixPath

from kb.sources.document import Document
from kb.sources.encoding import decode


def convert(path: str, content: bytes) -> Document:
    suffix = PurePosixPath(path).suffix.lower()
    return Document(decode(content), {".md": "markdown", ".rst": "rst"}.get(suffix, "plain"))
