"""Find the teacher's overrides, extensions and edits for each student, and ask about those made for another version."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from arena.classroom import questions
from arena.classroom.history import GradingHistory
from arena.classroom.questions import Question, identity_of, make_question, override_advice
from arena.common.errors import InputError
from arena.common.text import letters_and_digits, one_line
from arena.league.grading import Override
from arena.league.roster.index import RosterIndex
from arena.league.roster.student import Student
from arena.results.store.grade_history import OverrideSeen, TypedGrade
from arena.results.store.grades_file import format_grade
from arena.results.store.records import StoredBot

Value = TypeVar("Value")


@dataclass(frozen=True)
class Corrections:
    """These are the teacher's changes to one student's grade that apply if the proposed answers are accepted."""

    override: Override | None
    edit: str | None
    questions: tuple[Question, ...]
    notes: tuple[str, ...]


def find_corrections(
    student: Student,
    bot: StoredBot | None,
    named_override: tuple[str, Override] | None,
    typed: TypedGrade | None,
    history: GradingHistory,
) -> Corrections:
    """Return the corrections that apply to this bot. Of an edit and an override, the newer one wins."""
    asked = []
    notes = []
    reference, override = named_override or ("", None)
    if override and typed and letters_and_digits(override.reason) != letters_and_digits(typed.override_reason):
        notes.append(f"The override replaces {format_grade(typed.text)}, which was typed in by hand.")
        typed = None
    if typed and not _edit_is_current(typed, bot):
        asked.append(_ask_about_edit(student, bot, typed))
        typed = None
    if override and bot and not _override_is_current(history.override_record(reference, override), bot):
        only_adds = override.grade is None and override.submitted is None
        if not typed:
            asked.append(_ask_about_override(student, bot, override, only_adds))
        if not only_adds:
            notes.append("Its override was made for another version, and is not used.")
            override = None
    return Corrections(override, typed.text if typed else None, tuple(asked), tuple(notes))


def _edit_is_current(typed: TypedGrade, bot: StoredBot | None) -> bool:
    """Return whether the edit was made for this bot. An edit for a bot that could not play ends when the bot plays."""
    if bot is None:
        return not typed.version
    return bot.version == typed.version and (typed.has_played or bool(bot.excluded))


def _override_is_current(seen: OverrideSeen | None, bot: StoredBot) -> bool:
    """Return whether the override was made for this bot, by the same rule as for an edit."""
    return seen is None or bot.version in seen.playing or (bot.version in seen.left_out and bool(bot.excluded))


def _ask_about_edit(student: Student, bot: StoredBot | None, typed: TypedGrade) -> Question:
    if bot and bot.version == typed.version:
        change = "when their bot could not play. It can now"
    else:
        before = f"for version {typed.version}" if typed.version else "when they had no submission"
        change = f"{before}. Today they have {f'version {bot.version}' if bot else 'no submission'}"
    return make_question(
        questions.OUTDATED,
        [identity_of(student), typed.text, typed.version, bot and bot.version],
        f"You typed {format_grade(typed.text)} into grades.csv {change}.",
        "Drop the edit, and grade what they have today.",
        override_advice(student),
    )


def _ask_about_override(student: Student, bot: StoredBot, override: Override, only_adds: bool) -> Question:
    return make_question(
        questions.OUTDATED,
        [identity_of(student), override.reason, override.grade, override.add, override.submitted, bot.version],
        f"The override ({describe_override(override)}) was made before today's version {bot.version} played.",
        "Keep the override." if only_adds else "Grade today's version without the override.",
        "To drop it, remove it from the league file." if only_adds else "To keep it, reword its `reason`.",
    )


def describe_override(override: Override) -> str:
    parts = [] if override.grade is None else [f"grade {override.grade:g}"]
    if override.add:
        parts.append(f"add {override.add:g}")
    if override.submitted:
        parts.append(f"submitted {override.submitted:%Y-%m-%d %H:%M}")
    return ", ".join([*parts, override.reason])


def entries_by_row(entries: Mapping[str, Value], index: RosterIndex, key: str) -> dict[int, tuple[str, Value]]:
    """Return the entries by roster row, each with its key: a student's id or name, or a team's name.

    A student's own entry wins over their team's. Raise InputError if two entries name the same student or team. `key`
    names the setting in that error.
    """
    chosen: dict[int, tuple[str, bool]] = {}
    for name in entries:
        is_team = not (index.find_by_exact_id(name) or index.find_by_id(name) or index.find_by_name(name))
        for row in index.resolve_reference(name, key):
            if row in chosen:
                other_name, other_is_team = chosen[row]
                if other_is_team == is_team:
                    raise InputError(
                        f"In {key}, '{one_line(other_name)}' and '{one_line(name)}' are the same. Keep one of them."
                    )
                if is_team:
                    continue
            chosen[row] = name, is_team
    return {row: (name, entries[name]) for row, (name, _) in chosen.items()}
