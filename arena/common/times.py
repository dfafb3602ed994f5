"""Parse dates and times as learning platforms print them, in several languages.

A date is refused if the order of its day and month would have to be guessed.
"""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

# The names are in English, French, German, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTHS = (
    "january janvier januar janner enero gennaio janeiro januari",
    "february fevrier februar febrero febbraio fevereiro februari",
    "march mars marz mrz marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juin juni junio giugno junho",
    "july juillet juli julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october octobre oktober octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dicembre dezembro",
)
_MAX_CHARACTERS = 80
_YEAR_FIRST = re.compile(r"\b(20\d\d)[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"\b(\d\d?)([-/.])(\d\d?)\2(20\d\d)\b")
_SHORT_YEAR = re.compile(r"(?<![\d:./-])(\d\d?([/.])\d\d?\2)(\d\d)(?![\d/.])")
# A spreadsheet stores a time as the days since its epoch. These numbers cover the years from 2009 to 2064.
_SERIAL_DATE = re.compile(r"[45]\d{4}([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_DATE_WITH_MONTH_NAME = re.compile(r"(?<!\d)(\d\d?)(?!\d)\D+(20\d\d)(?!\d)")
_ZONE = r"(?:utc|gmt|z)? ?[+-]\d\d?(?::?\d\d)?|utc\b|gmt\b|z\b"
# Brightspace drops the colon, and Blackboard writes hyphens.
_CLOCK = re.compile(
    r"\D*?(?P<hour>\d\d?)(?:(?: ?h ?|[:.-])?(?P<minute>\d\d)(?:(?::|(?<=-\d\d)-)(?P<second>\d\d)(?:\.\d+)?)?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\b\.?)?"
    rf" ?(?P<zone>{_ZONE})?\D*"
)


def parse_time(text: str, end_of_day: bool = False) -> datetime | None:
    """Return the date and time in the text, or None if they cannot be read.

    The result has a time zone only if the text gives an offset or says UTC. A date without a time is accepted only with
    `end_of_day`, and then means 23:59.
    """
    letters = unicodedata.normalize("NFKD", text[:_MAX_CHARACTERS].casefold())
    without_accents = "".join(letter for letter in letters if not unicodedata.combining(letter))
    normalised = " ".join(without_accents.split())
    try:
        date_and_rest = _find_date(normalised)
        if date_and_rest is None:
            return None
        day, rest = date_and_rest
        if not re.search(r"\d", rest):
            return day.replace(hour=23, minute=59) if end_of_day else None
        clock = _CLOCK.fullmatch(rest)
        return _add_time_of_day(day, clock) if clock else None
    except ValueError:
        return None


def parse_time_column(cells: Sequence[str]) -> list[tuple[datetime, ...]]:
    """Return the times that each cell of a spreadsheet's column may mean, in order. An unreadable cell has none.

    A date such as 13/11/2026 settles the order of day and month for the whole column. Otherwise both orders are
    possible. A date without a time gives the first and the last minute of its day.
    """
    texts = [_with_full_date(cell[:_MAX_CHARACTERS]) for cell in cells]
    dates = [_YEAR_LAST.search(text) for text in texts]
    has_day_first = any(int(date[1]) > 12 for date in dates if date)
    has_month_first = any(int(date[3]) > 12 for date in dates if date)
    column = []
    for text, date in zip(texts, dates, strict=True):
        spellings = [text]
        if date and date[2] != "." and max(int(date[1]), int(date[3])) <= 12:
            day_first = text.replace(date[0], f"{date[4]}-{date[3]}-{date[1]}")
            month_first = text.replace(date[0], f"{date[4]}-{date[1]}-{date[3]}")
            if has_day_first == has_month_first:
                spellings = [day_first, month_first]
            else:
                spellings = [day_first if has_day_first else month_first]
        column.append(tuple(sorted({time for spelling in spellings for time in _possible_times(spelling)})))
    return column


def _with_full_date(cell: str) -> str:
    """Return the cell with a spreadsheet's serial date, or a year of two digits, written out."""
    if not _SERIAL_DATE.fullmatch(cell):
        return _SHORT_YEAR.sub(r"\g<1>20\3", cell, count=1)
    days = float(cell.replace(",", "."))
    time = _SPREADSHEET_EPOCH + timedelta(seconds=round(days * 24 * 3600))
    return time.date().isoformat() if days.is_integer() else time.isoformat(" ")


def _possible_times(text: str) -> list[datetime]:
    if time := parse_time(text):
        return [time]
    last_minute = parse_time(text, end_of_day=True)
    return [last_minute.replace(hour=0, minute=0), last_minute] if last_minute else []


def parse_time_zone(name: str) -> tzinfo | None:
    """Return the time zone with a name such as `Europe/Paris`, `UTC` or `+01:00`, or None if there is none.

    Names such as `EST` and `CET` are refused, because they do not say whether summer time applies.
    """
    with suppress(KeyError, ValueError, OSError):
        if re.fullmatch(_ZONE, name.lower()):
            return _parse_offset(name)
        return ZoneInfo(name) if re.fullmatch(r"[A-Za-z]+(/[\w+-]+)+", name) else None
    return None


def comparable_time(time: datetime) -> datetime:
    """Return the time without a zone, so that any two can be compared. A time with a zone is converted to UTC."""
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def format_time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M %Z}".strip()


def _find_date(text: str) -> tuple[datetime, str] | None:
    """Return the date in the text and the text after it, or None if there is no date or it is ambiguous."""
    if match := _YEAR_FIRST.search(text):
        return datetime(int(match[1]), int(match[2]), int(match[3])), text[match.end() :]
    if match := _YEAR_LAST.search(text):
        first, second = int(match[1]), int(match[3])
        if match[2] == "." or first == second or first > 12:  # Nobody writes the month first with dots.
            return datetime(int(match[4]), second, first), text[match.end() :]
        return (datetime(int(match[4]), first, second), text[match.end() :]) if second > 12 else None
    if match := _DATE_WITH_MONTH_NAME.search(text):
        month = _find_month(text[: match.end()])
        if month:
            return datetime(int(match[2]), month, int(match[1])), text[match.end() :]
    return None


def _find_month(text: str) -> int | None:
    """Return the number of the month that the text names, or None if it names none or is ambiguous.

    The last matching word counts, because a weekday comes first, and "mar." is also short for Tuesday.
    """
    for word in reversed(re.findall(r"[a-z]{3,}", text)):
        months = [number for number, names in enumerate(_MONTHS, 1) if re.search(rf"\b{word}", names)]
        if months:
            return months[0] if len(months) == 1 else None
    return None


def _add_time_of_day(day: datetime, clock: re.Match[str]) -> datetime | None:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    elif not clock["minute"]:
        return None
    minute, second = int(clock["minute"] or 0), int(clock["second"] or 0)
    return day.replace(hour=hour, minute=minute, second=second, tzinfo=_parse_offset(clock["zone"]))


def _parse_offset(text: str | None) -> tzinfo | None:
    if not text:
        return None
    if not (offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", text)):
        return UTC
    span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    return timezone(span if offset[1] == "+" else -span)
