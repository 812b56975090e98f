"""How long a text is for a model."""

import re

_DENSE = re.compile(r"[\u0900-\u0dff\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]+")


def estimate_tokens(text: str) -> int:
    """Four ASCII characters to a token, one for CJK, Thai and Indic scripts, two for the rest.

    A real tokenizer would make chunk borders, and so the wiki's bytes, depend on the model.
    """
    if text.isascii():
        return (len(text) + 3) // 4
    plain = len(text.encode("ascii", "ignore"))
    dense = sum(map(len, _DENSE.findall(text)))
    return (plain + 3) // 4 + dense + (len(text) - plain - dense + 1) // 2
