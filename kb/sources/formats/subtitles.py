"""SubRip and WebVTT: speech as sentences, each placed at the time it starts."""

import html
import re

from kb.sources.document import Document
from kb.sources.encoding import decode
from kb.sources.formats.writer import Writer, escape
from kb.sources.limits import UnreadableSource

_TIME = r"(?:(\d{1,3}):)?(\d\d?):(\d\d)(?:[.,]\d+)?"
_CUE = re.compile(
    rf"^[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}.*((?:\n(?!(?:\d+[ \t]*\n)?.*-->).+)*)", re.MULTILINE
)
_VOICE = re.compile(r"<v(?:\.[\w.]+)? ([^<>]{1,80})>")
_STYLING = re.compile(r"</?(?:[biucv]|font|ruby|rt|lang)\b[^<>]{0,200}>|<[\d:.]+>|\{\\[^{}]{0,100}\}")
_SPEAKER = re.compile(r"- |>> |[^\W\d][\w .]{0,30}: ")
_PAUSE_SECONDS = 3
_UNPUNCTUATED_CHARS = 300  # automatic captions never end a sentence


def read(content: bytes) -> Document:
    cues = _CUE.findall(decode(content))
    if not cues:
        raise UnreadableSource("It holds no subtitle cues. If it is plain text, rename it to .txt.")
    writer = Writer()
    previous, previous_end, open_chars = "", -_PAUSE_SECONDS - 1, 0
    for cue in cues:
        start, end = _seconds(cue[:3]), _seconds(cue[3:6])
        if start - previous_end > _PAUSE_SECONDS:
            previous = ""
        for written in cue[6].split("\n"):
            line = html.unescape(_STYLING.sub("", _VOICE.sub(r"\1: ", written))).strip()
            if not line or line == previous:  # rolling captions repeat the line before
                continue
            writer.place(f"{start // 3600}:{start // 60 % 60:02}:{start % 60:02}")
            if not previous or open_chars > _UNPUNCTUATED_CHARS or _SPEAKER.match(line):
                writer.paragraph(escape(line.removeprefix("- ").removeprefix(">> ")))
                open_chars = 0
            else:
                writer.continue_paragraph(escape(line))
            open_chars = 0 if re.search("[.!?。！？]", line) else open_chars + len(line)
            previous = line
        previous_end = end
    return writer.document()


def _seconds(parts: tuple[str, ...]) -> int:
    hours, minutes, seconds = (int(part or 0) for part in parts)
    return 3600 * hours + 60 * minutes + seconds
