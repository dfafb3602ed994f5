"""Reads dates and times as platforms print them, in several languages. It never guesses between day and month."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

# English, French, German, Spanish, Italian, Portuguese and Dutch, without accents.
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
_LONGEST = 80
_YEAR_FIRST = re.compile(r"\b(20\d\d)[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"\b(\d\d?)([-/.])(\d\d?)\2(20\d\d)\b")
_WITH_A_MONTHS_NAME = re.compile(r"(?<!\d)(\d\d?)(?!\d)\D+(20\d\d)(?!\d)")
_ZONE = r"(?:utc|gmt|z)? ?[+-]\d\d?(?::?\d\d)?|utc\b|gmt\b|z\b"
# Brightspace drops the colon, and Blackboard writes hyphens.
_CLOCK = re.compile(
    r"\D*?(?P<hour>\d\d?)(?:(?: ?h ?|[:.-])?(?P<minute>\d\d)(?:(?::|(?<=-\d\d)-)(?P<second>\d\d)(?:\.\d+)?)?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\b\.?)?"
    rf" ?(?P<zone>{_ZONE})?\D*"
)


def read_time(text: str, end_of_day: bool = False) -> datetime | None:
    """It has a zone if the text gives an offset or says UTC. A date alone is read only with `end_of_day`."""
    letters = unicodedata.normalize("NFKD", text[:_LONGEST].casefold())
    plain = " ".join("".join(letter for letter in letters if not unicodedata.combining(letter)).split())
    try:
        if (found := _date_in(plain)) is None:
            return None
        day, rest = found
        if not re.search(r"\d", rest):
            return day.replace(hour=23, minute=59) if end_of_day else None
        return _at(day, clock) if (clock := _CLOCK.fullmatch(rest)) else None
    except ValueError:
        return None


def zone_called(name: str) -> tzinfo | None:
    """`Europe/Paris`, `UTC` or `+01:00`. Not `EST` or `CET`, which say nothing sure of the summer."""
    with suppress(KeyError, ValueError, OSError):
        if re.fullmatch(_ZONE, name.lower()):
            return _zone(name)
        return ZoneInfo(name) if re.fullmatch(r"[A-Za-z]+(/[\w+-]+)+", name) else None
    return None


def show_time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M %Z}".strip()


def _date_in(text: str) -> tuple[datetime, str] | None:
    """The day, and the text after it."""
    if match := _YEAR_FIRST.search(text):
        return datetime(int(match[1]), int(match[2]), int(match[3])), text[match.end() :]
    if match := _YEAR_LAST.search(text):
        first, second = int(match[1]), int(match[3])
        if match[2] == "." or first == second or first > 12:  # Nobody writes the month first with dots.
            return datetime(int(match[4]), second, first), text[match.end() :]
        return (datetime(int(match[4]), first, second), text[match.end() :]) if second > 12 else None
    if (match := _WITH_A_MONTHS_NAME.search(text)) and (month := _month_in(text[: match.end()])):
        return datetime(int(match[2]), month, int(match[1])), text[match.end() :]
    return None


def _month_in(text: str) -> int | None:
    """From the last word that names one: a weekday comes first, and "mar." is also a Tuesday."""
    for word in reversed(re.findall(r"[a-z]{3,}", text)):
        months = [number for number, names in enumerate(_MONTHS, 1) if re.search(rf"\b{word}", names)]
        if months:
            return months[0] if len(months) == 1 else None
    return None


def _at(day: datetime, clock: re.Match[str]) -> datetime | None:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    elif not clock["minute"]:
        return None
    minute, second = int(clock["minute"] or 0), int(clock["second"] or 0)
    return day.replace(hour=hour, minute=minute, second=second, tzinfo=_zone(clock["zone"]))


def _zone(text: str | None) -> tzinfo | None:
    if not text:
        return None
    if not (offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", text)):
        return UTC
    span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    return timezone(span if offset[1] == "+" else -span)
