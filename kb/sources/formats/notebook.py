"""Jupyter notebooks: text, code and printed results, by cell."""

import re

from kb.sources.document import Document
from kb.sources.encoding import decode
from kb.sources.formats.json_data import parse_json
from kb.sources.formats.writer import Writer

_OBJECT = re.compile(r"<[^\n]{1,200}>\s*")  # "<Figure size 640x480>"


def read(content: bytes) -> Document:
    notebook = parse_json(decode(content))[0]
    metadata = notebook.get("metadata") or {}
    language = (metadata.get("language_info") or {}).get("name") or (metadata.get("kernelspec") or {}).get(
        "language"
    )
    writer = Writer()
    for number, cell in enumerate(notebook["cells"], 1):
        writer.place(f"cell {number}")
        source = "".join(cell.get("source") or "")
        if cell.get("cell_type") == "markdown":
            # Jupyter ends a code block with its cell.
            writer.markdown(source + "\n```" * (len(re.findall("(?m)^```", source)) % 2))
            continue
        writer.code(source, re.sub(r"[^\w+#]", "", language or ""))
        for output in cell.get("outputs") or []:
            printed = "".join(output.get("text") or (output.get("data") or {}).get("text/plain", ""))
            if not _OBJECT.fullmatch(printed):
                writer.code(printed, "output")
    title = metadata.get("title")
    return writer.document({"title": title} if isinstance(title, str) else {})
