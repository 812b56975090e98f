"""Sentences that cannot be understood without the one before."""

import re

_REFERS_BACK = re.compile(
    r"(?:(?:However|Also|But|Thus|Then),? )?"
    r"(?:It|Its|This|That|These|Those|They|Their|Them|He|His|She|Her|Such|Both)\b"
    r"|\w+ of (?:it|them|this|these|those)\b"
    r"|こ[のれ]|そ[のれこ]|彼|同[社氏年国市]",
    re.IGNORECASE,
)


def refers_back(sentence: str) -> bool:
    return bool(_REFERS_BACK.match(sentence))
