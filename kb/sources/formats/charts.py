"""An Office chart as a table of the values that were saved with it."""

import math
from typing import Any

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from kb.sources.formats.number_formats import shown
from kb.sources.formats.slide_text import text_of
from kb.sources.formats.writer import Row, Writer, escape


def write_chart(writer: Writer, root: Any) -> None:
    writer.paragraph(_title(root.find("{*}chart")))
    is_1904 = any(each.get("val", "1") in ("1", "true") for each in root.findall("{*}date1904"))
    axes = {
        axis.find("{*}axId").get("val"): _title(axis)
        for axis in root.iter("{*}catAx", "{*}dateAx", "{*}valAx")
        if axis.find("{*}dispUnits") is None  # its title is of scaled values, and the saved ones are not
    }
    # Series share a table if they share their categories. Those of a scatter chart are its x values.
    tables: dict[tuple[str, tuple[tuple[int, str], ...]], list[tuple[str, dict[int, str]]]] = {}
    titles: dict[Any, list[str]] = {}  # of each plot's axes
    for series in root.iter("{*}ser"):
        if (plot := series.getparent()) not in titles:
            titles[plot] = [*(axes.get(each.get("val"), "") for each in plot.findall("{*}axId")), "", ""]
        across, unit = titles[plot][:2]
        name = escape(series.findtext("{*}tx//{*}v", ""))
        name = f"{name} ({unit})" if name and unit and name != unit else name or unit
        categories = tuple(_points(series, ("cat", "xVal"), "", is_1904).items())
        values = _points(series, ("val", "yVal"), _label_format(series), is_1904)
        tables.setdefault((across, categories), []).append((name, values))
    for (across, categories), held in tables.items():
        names, columns = zip(*held, strict=True)
        labels = dict(categories)
        rows = [
            Row([labels.get(index, ""), *(column.get(index, "") for column in columns)])
            for index in sorted({*labels}.union(*columns))
        ]
        if rows:
            writer.table([across, *names], rows)


def _title(owner: Any) -> str:
    title = None if owner is None else owner.find("{*}title")
    return "" if title is None else text_of(title) or escape(title.findtext(".//{*}v", ""))


def _label_format(series: Any) -> str:
    style = series.find("{*}dLbls/{*}numFmt[@sourceLinked='0']")
    # A pie's labels may show shares that are worked out from the values.
    is_of_values = series.find("{*}dLbls/{*}showPercent[@val='1']") is None
    return str(style.get("formatCode", "")) if style is not None and is_of_values else ""


def _points(series: Any, tags: tuple[str, str], style: str, is_1904: bool) -> dict[int, str]:
    """By index."""
    data = next(series.iterchildren(*(f"{{*}}{tag}" for tag in tags)), None)
    if data is None:
        return {}
    if levels := data.findall(".//{*}lvl"):
        return _nested([_texts(level) for level in levels])
    numbers = next(data.iter("{*}numCache", "{*}numLit"), None)
    if numbers is None:
        return _texts(data)
    style = style or numbers.findtext("{*}formatCode", "")
    return {
        int(point.get("idx")): _number(point.findtext("{*}v", ""), point.get("formatCode", style), is_1904)
        for point in numbers.iter("{*}pt")
    }


def _texts(data: Any) -> dict[int, str]:
    return {int(point.get("idx")): escape(point.findtext("{*}v", "")) for point in data.iter("{*}pt")}


def _nested(levels: list[dict[int, str]]) -> dict[int, str]:
    """The innermost level comes first. An outer category is saved only where it begins."""
    outer = [""] * (len(levels) - 1)
    names = {}
    for index in sorted(set[int]().union(*levels)):
        outer = [level.get(index, last) for level, last in zip(levels[1:], outer, strict=True)]
        names[index] = " ".join(filter(None, [*reversed(outer), levels[0].get(index, "")]))
    return names


def _number(saved: str, style: str, is_1904: bool) -> str:
    try:
        value = float(saved)
        if math.isfinite(value) and is_date_format(style):
            epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
            return shown(from_excel(value, epoch, is_timedelta_format(style)), style)
    except (ValueError, OverflowError):  # such as #N/A
        return escape(saved)
    return escape(shown(value, style) if math.isfinite(value) else saved)
