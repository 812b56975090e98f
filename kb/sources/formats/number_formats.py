"""Values as Office shows them, in cells and in charts."""

import datetime
import re
from decimal import Decimal


def shown(value: object, style: str) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(
                Decimal(f"{value:.15g}" if isinstance(value, float) else value), style.split(";")[0]
            )
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case datetime.datetime() | datetime.time():
            return str(value.replace(microsecond=0)).removesuffix(":00")
        case datetime.timedelta():
            return _duration(value, style)
    return str(getattr(value, "text", value))  # an array formula is an object


def _duration(value: datetime.timedelta, style: str) -> str:
    minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
    sign = "-" if value.total_seconds() < 0 else ""
    if "[m" in style.lower():
        return f"{sign}{minutes}:{seconds:02}"
    clock = f"{sign}{minutes // 60}:{minutes % 60:02}"
    return f"{clock}:{seconds:02}" if seconds or "s" in style.lower() else clock


def _number(value: Decimal, style: str) -> str:
    """With the zeros, per cent sign and unit that the sheet shows, but never rounded."""
    style = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r'"\1"', style)
    style = re.sub(r"\[[^\]]*\]|[_*].", "", style)
    parts = re.fullmatch(r'((?:"[^"]*"|[^"0#?])*+)([0#,]+)(?:\.([0#]+))?((?:"[^"]*"|[^"0#?E])*+)', style)
    # A comma after the digits scales them, and the unit that follows is of the scaled value.
    if not parts or parts[2].endswith(",") or parts[4].startswith(","):
        return f"{value:f}"
    if "%" in re.sub(r'"[^"]*"|\\.', "", style):
        value = (value * 100).normalize()
    whole, _, fraction = f"{abs(value):f}".partition(".")
    fraction = fraction.ljust((parts[3] or "").count("0"), "0")
    before, after = (re.sub(r'["\\]', "", part) for part in (parts[1], parts[4]))
    digits = whole.zfill(parts[2].count("0")) + ("." + fraction if fraction else "")
    return f"{'-' if value < 0 else ''}{before}{digits}{after}"
