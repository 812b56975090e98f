"""Images lie beside the sources that show them. They are no sources, and no failures either."""

_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".avif", ".bmp")


def is_image(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)
