"""Removes differences of print that are no differences of meaning."""

import re
import unicodedata

_SIGNS = str.maketrans(
    {**dict.fromkeys("“”„«»", '"'), **dict.fromkeys("‘’‚", "'"), **dict.fromkeys("‐‑‒–−", "-")}
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
    | {"⁄": "/", "〜": "~", "º": "°"}
)
# NFKC alone would read 1½ as 11/2 and 10² as 102.
_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_POWER = re.compile(r"(?<=\d)(?=[⁻⁰¹²³⁴-⁹])")
_WIDE_GAP = re.compile(r" (?=[\u3000-\u9fff])|(?<=[\u3000-\u9fff]) ")


def plain(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize(
        "NFKC", _POWER.sub("^", _FRACTION.sub(" ", text.translate(_SIGNS)))
    ).translate(_SIGNS)


def canonical(text: str) -> str:
    """The form in which two texts are the same words."""
    text = " ".join(plain(text).replace("`", "").replace('"', "'").split())
    return text if text.isascii() else _WIDE_GAP.sub("", text)
