"""From bytes to text with LF line ends."""

import codecs
import re

from kb.sources.limits import MAX_TEXT_CHARS, UnreadableSource, too_large

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Files labelled with the standard use the vendor's additions.
_SUPERSETS = {
    "shift_jis": "cp932",
    "iso8859-1": "cp1252",
    "ascii": "cp1252",
    "gb2312": "gb18030",
    "euc_kr": "cp949",
}
_JAPANESE = ("cp932", "euc_jp", "euc_jis_2004")
_OTHERS = ["cp1251", "koi8_r", "gb18030", "big5", "cp949", "cp1253", "cp1255", "cp1256", "cp874"]
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c\x1d\x1f]")
_FOREIGN_RUN = re.compile(r"[^\x00-\x7f]+")
_SAMPLE = 20_000


def decode(content: bytes, declared: str = "") -> str:
    """A byte-order mark decides, then valid UTF-8, then the declared encoding, then what reads best."""
    if len(content) > 4 * MAX_TEXT_CHARS:
        raise too_large("Its text", MAX_TEXT_CHARS)
    text = _unicode(content)
    if text is None:
        _refuse_binary(content[:_SAMPLE].decode("latin-1"))
        text = _declared(content, declared) or _mostly_utf8(content) or _legacy(content)
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    text = without_colours(text)
    _refuse_binary(text[:_SAMPLE])
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def without_colours(text: str) -> str:
    """Without the escape sequences of text copied from a terminal."""
    return re.sub(r"\x1b\[[\d;]{0,40}[A-Za-z]", "", text) if "\x1b" in text else text


def without_fence(text: str) -> str:
    """Data without the code fence that it had in a chat or on a web page. Line numbers hold."""
    opening = re.match(r"\s*(```\w*)\n", text)
    if not opening or not text.rstrip().endswith("\n```"):
        return text
    return text[: opening.start(1)] + text.rstrip()[opening.end(1) : -3]


def _refuse_binary(sample: str) -> None:
    controls = len(_CONTROL.findall(sample))
    if controls > 2 and 20 * controls > len(sample):
        raise UnreadableSource(
            "It is binary data, not text. Give it its true extension, or convert it to text."
        )


def _attempt(content: bytes, encoding: str) -> str | None:
    try:
        return content.decode(encoding)
    except (UnicodeError, LookupError):
        return None


def _unicode(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return content.decode(encoding, "replace")
    head = content[:_SAMPLE]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if 40 * max(even, odd) > len(head) and max(even, odd) > 3 * min(even, odd) + 1:
        return _attempt(content, "utf-16-be" if even > odd else "utf-16-le")
    return (b"\x1b$B" in content and _attempt(content, "iso2022_jp_ext")) or _attempt(content, "utf-8")


def _declared(content: bytes, label: str) -> str | None:
    try:
        name = codecs.lookup(label).name
    except (LookupError, ValueError):
        return None
    return None if name.startswith("utf") else _attempt(content, _SUPERSETS.get(name, name))


def _western(content: bytes) -> str:
    return content.decode("cp1252", "replace")


def _mostly_utf8(content: bytes) -> str | None:
    """UTF-8 with a few bytes pasted in from a Windows program."""
    text = content.decode("utf-8", "surrogateescape")
    stray = re.compile("[\udc80-\udcff]")
    if 4 * len(stray.findall(text)) > sum(map(len, _FOREIGN_RUN.findall(text))):
        return None
    return stray.sub(lambda match: _western(bytes([ord(match[0]) - 0xDC00])), text)


def _legacy(content: bytes) -> str:
    # Statistics need more text than a short note has, so the likely encodings are tried by rule first.
    readings = [text for encoding in _JAPANESE if (text := _attempt(content, encoding))]
    japanese = max(readings, key=_japanese_share, default="")
    is_japanese = _japanese_share(japanese) > 0.8
    if is_japanese and (re.search("[ぁ-ヺｦ-ﾝ]", japanese) or len(_foreign(japanese)) < 50):
        return japanese
    runs = _FOREIGN_RUN.findall(_western(content))[:_SAMPLE]
    if 4 * sum(len(run) for run in runs if len(run) > 3) < sum(map(len, runs)):
        return _western(content)
    from charset_normalizer import from_bytes

    best = from_bytes(content, cp_isolation=[*_JAPANESE[:2], *_OTHERS]).best()
    if best is not None and best.coherence > 0.1:
        return str(best)
    if is_japanese:
        return japanese
    raise UnreadableSource("Its text encoding is not recognised. Save it as UTF-8.")


def _foreign(text: str) -> str:
    return "".join(_FOREIGN_RUN.findall(text))[:_SAMPLE]


def _japanese_share(text: str) -> float:
    """How much of the non-ASCII text is kana, punctuation and everyday kanji."""
    usual, total = 0.0, 0
    for run in _FOREIGN_RUN.finditer(text):
        total += len(run[0])
        if total > _SAMPLE and usual:
            return usual / (total - len(run[0]))
        # An accented letter or curly quote and the letter after it also make one valid kanji.
        beside = text[max(0, run.start() - 1) : run.start()] + text[run.end() : run.end() + 1]
        if re.fullmatch("[ｦ-ﾟ]{3,}", run[0]) and re.search("[ﾞﾟｰｯﾝ]", run[0]):
            usual += 0.9 * len(run[0])
        elif len(run[0]) > 2 or not re.search("[A-Za-z]", beside):
            usual += sum(map(_is_usual, run[0]))
    return usual / (total or 1)


def _is_usual(char: str) -> bool:
    code = char.encode("cp932", "ignore")
    return len(code) == 2 and (code[0] <= 0x98 or char in "髙﨑")
