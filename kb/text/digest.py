"""Hashes that name things."""

import hashlib


def digest(*parts: str, length: int = 16) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:length]
