"""The hash by which kb knows a page as its own."""

import hashlib

from kb.pages.keep import without_keep_blocks
from kb.pages.questions import without_questions


def page_hash(text: str) -> str:
    """Leaves out keep blocks and filed questions. For a plain page it is the start of git's blob id."""
    content = without_questions(without_keep_blocks(text)).encode("utf-8", "surrogatepass")
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()[:16]
