"""Define the question, which holds a grade back until the teacher has answered it.

Each step of grading goes on with the answer that it proposes, and attaches a question if that answer is not proven. So
all of a student's questions are known at once, and so is the grade that their proposed answers would give.
"""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import msgspec

from arena.common.errors import InputError
from arena.common.text import did_you_mean, one_line
from arena.league.roster.student import Student
from arena.results.store.grade_history import Answer

ALL = "all"
LEAGUE, MATCH, TEAM, TIME, OUTDATED, UNCHECKED = "league", "match", "team", "time", "outdated", "unchecked"
FALLBACK, FORFEITS, IMPRECISE, MOVED, SCALE, CELL = "fallback", "forfeits", "imprecise", "moved", "scale", "cell"
LIKENESS, THROWN, MISSING, HOST, ZERO = "likeness", "thrown", "missing", "host", "zero"

KINDS = {
    LEAGUE: "The league file or its roster now differs from what the last run stored.",
    MATCH: "It is not clear which submission is theirs.",
    TEAM: "Their grade would be based on a classmate's work.",
    TIME: "It is not certain how late they were.",
    OUTDATED: "An edit or an override was made for another version.",
    UNCHECKED: "The server failed, and could not check their last upload.",
    FALLBACK: "Their bot failed to build or start, so arena built it in another way.",
    FORFEITS: "Their bot may have forfeited games because of a host.",
    IMPRECISE: "Their grade is based on too few different games.",
    MOVED: "A grade that was given out would change, although their work has not.",
    SCALE: "The gradebook and the grading have different maximum grades.",
    CELL: "The gradebook cannot take their grade as it is.",
    LIKENESS: "Their bot is very similar to another bot. That is a reason to look, and not a proof.",
    THROWN: "Two bots' results against each other cannot be explained by their strengths and luck.",
    MISSING: "They would get 0 for sending nothing, but they may have sent something.",
    HOST: "They would get 0, but this host may be the cause.",
    ZERO: "They sent something, and would get 0.",
}
"""This maps each kind of question to its heading, in the order in which they are listed."""
KINDS_TO_NAME = (LIKENESS, THROWN, MISSING, HOST, ZERO)
"""`--accept all` leaves these kinds open."""
GRADEBOOK_KINDS = (SCALE, CELL)

COLUMNS = ("question", "kind", "id", "name", "evidence", "proposed")

_ID_DIGITS = 8


@dataclass(frozen=True)
class Question:
    id: str
    kind: str
    evidence: str
    proposed: str
    """The proposed answer is empty if arena has none. Only `otherwise` can then settle the question."""
    otherwise: str
    """This says how to give another answer."""


def make_question(kind: str, facts: Sequence[object], evidence: str, proposed: str, otherwise: str) -> Question:
    """Return a question whose id is a hash of `facts`, so that its answer holds only for as long as they do.

    Stores hold these ids, so the facts of a kind must not change between releases.
    """
    digest = hashlib.sha256(msgspec.json.encode([kind, *facts], order="sorted")).hexdigest()
    return Question(f"{kind}-{digest[:_ID_DIGITS]}", kind, " ".join(evidence.split()), proposed, otherwise)


def identity_of(student: Student) -> str:
    """Return the text that stands for the student, in a question's facts and in a line of the league file."""
    return student.id or student.name


def override_advice(student: Student, field: str = "grade: POINTS", purpose: str = "To give a grade") -> str:
    name = msgspec.json.encode(identity_of(student)).decode()
    return f"{purpose}, add `{name}: {{{field}, reason: TEXT}}` under the grading's `overrides`."


@dataclass(frozen=True)
class OpenQuestion:
    """An open question ties a question to one student. A question about the whole gradebook has no student."""

    question: Question
    student: Student | None = None

    def row(self) -> dict[str, str]:
        """Return the row of questions.csv."""
        question = self.question
        student = self.student or Student("")
        proposed = question.proposed or f"Nothing. {question.otherwise}"
        cells = question.id, question.kind, student.id, student.name, question.evidence, proposed
        return dict(zip(COLUMNS, cells, strict=True))


@dataclass(frozen=True)
class ListedQuestion:
    """A listed question combines all the questions that have the same evidence and the same proposed answer.

    A live competition stores it as JSON, with these field names.
    """

    kind: str
    ids: list[str]
    students: list[str]
    evidence: str
    proposed: str
    otherwise: str


def list_questions(questions: Sequence[OpenQuestion]) -> list[ListedQuestion]:
    listed: dict[tuple[str, str, str], ListedQuestion] = {}
    for asked in questions:
        question = asked.question
        item = listed.setdefault(
            (question.kind, question.evidence, question.proposed),
            ListedQuestion(question.kind, [], [], question.evidence, question.proposed, question.otherwise),
        )
        if question.id not in item.ids:
            item.ids.append(question.id)
        if asked.student and asked.student.full_label:
            item.students.append(asked.student.full_label)
    return list(listed.values())


def accept_answers(choices: Sequence[str], questions: Sequence[Question], answered: Collection[str]) -> list[Answer]:
    """Return the answers that the teacher accepts. Each choice is the id of an open question, a kind, or `all`.

    Raise InputError for any other choice, except a question that is `answered` already.
    """
    accepted: dict[str, Question] = {}
    for choice in (choice.strip().lower() for choice in choices):
        if choice == ALL:
            chosen = [question for question in questions if question.kind not in KINDS_TO_NAME]
        else:
            chosen = [question for question in questions if choice in (question.id, question.kind)]
            if not chosen and choice not in KINDS and choice not in answered:
                raise _unknown_choice_error(choice)
            if chosen and not any(question.proposed for question in chosen):
                raise InputError(f"Arena has no answer to propose for {chosen[0].id}. {chosen[0].otherwise}")
        accepted |= {question.id: question for question in chosen if question.proposed}
    return [Answer(question.id, question.evidence, question.proposed) for question in accepted.values()]


def notes_on_unused_choices(choices: Sequence[str], questions: Sequence[Question]) -> list[str]:
    """Return a note for each chosen kind that has no open question. It is no error, since a script may name it."""
    unused_kinds = {choice.strip().lower() for choice in choices} - {question.kind for question in questions}
    return [f"No `{kind}` question is open, so none was accepted." for kind in KINDS if kind in unused_kinds]


def _unknown_choice_error(choice: str) -> InputError:
    kind, _, digest = choice.partition("-")
    if kind in KINDS and digest:
        return InputError(
            f"The question {one_line(choice)} is not open, so nothing was accepted. Its evidence may have changed. "
            "Grade again with the same --league and --gradebook as before, and read the new list."
        )
    hint = did_you_mean(choice, [ALL, *KINDS]) or f" The kinds are: {', '.join(KINDS)}."
    return InputError(f"Cannot accept '{one_line(choice)}'. Name a question, a kind of question, or `all`.{hint}")
