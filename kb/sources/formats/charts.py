"""An Office chart as a table of the values that were saved with it."""

from typing import Any

from kb.sources.formats.writer import Row, Writer, escape


def write_chart(writer: Writer, root: Any) -> None:
    writer.paragraph(escape("".join(each.text or "" for each in root.findall("{*}chart/{*}title//{*}t"))))
    # Series share a table if they share their categories. Those of a scatter chart are its x values.
    tables: dict[tuple[tuple[int, str], ...], list[Any]] = {}
    for series in root.iter("{*}ser"):
        tables.setdefault(tuple(_points(series, "cat", "xVal").items()), []).append(series)
    for categories, held in tables.items():
        columns = [_points(series, "val", "yVal") for series in held]
        labels = dict(categories)
        rows = [
            Row([labels.get(index, ""), *(column.get(index, "") for column in columns)])
            for index in sorted({*labels}.union(*columns))
        ]
        if rows:
            writer.table(["", *(escape(series.findtext("{*}tx//{*}v", "")) for series in held)], rows)


def _points(series: Any, *tags: str) -> dict[int, str]:
    """By index. Of categories in several levels, the innermost come first."""
    points: dict[int, str] = {}
    for data in series.iterchildren(*(f"{{*}}{tag}" for tag in tags)):
        for point in data.iter("{*}pt"):
            value = point.findtext("{*}v", "")
            is_number = point.getparent().tag.endswith(("}numCache", "}numLit"))
            points.setdefault(int(point.get("idx")), _number(value) if is_number else escape(value))
    return points


def _number(saved: str) -> str:
    """Office saves 4.4 as 4.4000000000000004."""
    try:
        return f"{float(saved):.15g}"
    except ValueError:  # such as #N/A
        return escape(saved)
