"""Hold one student's grade, with its evidence and its open questions."""

from dataclasses import dataclass, replace

from arena.classroom.lateness import Lateness
from arena.classroom.marks import Marks
from arena.classroom.questions import Question
from arena.common.document.nodes import parse_decimal
from arena.league.grading import Grading, Override
from arena.league.roster.matching import StudentMatch
from arena.results.store.grade_history import GivenGrade
from arena.results.store.records import StoredBot

# A grade has one of these statuses, or MISSING or UNCLEAR from the roster's matching.
GRADED = "graded"
EXCLUDED = "excluded"
OVERRIDDEN = "overridden"

# These flags tell the teacher which grades to look at.
IMPRECISE = "imprecise"
IDENTICAL = "identical"
FORFEITS = "forfeits"
LATE = "late"
TIME_UNKNOWN = "time unknown"
NEVER_MET = "never met"
UNCHANGED_KIT = "unchanged kit"
BUILT_IN = "built-in"


@dataclass(frozen=True)
class Grade:
    match: StudentMatch
    """The match ties the student's row of the roster to a submission."""
    status: str
    """This is the status that the grade has once its questions are answered."""
    value: float | None = None
    """This is what the proposed answers give, without any edit. `low` and `high` are the ends of its 95% interval."""
    low: float | None = None
    high: float | None = None
    bot: StoredBot | None = None
    marks: Marks | None = None
    lateness: Lateness | None = None
    penalty: float = 0.0
    override: Override | None = None
    notes: tuple[str, ...] = ()
    """The notes are for staff only, because they may name classmates."""
    flags: tuple[str, ...] = ()
    manual_edit: str | None = None
    """This is the text that the teacher typed over the grade in the grades file."""
    questions: tuple[Question, ...] = ()
    """These questions are open."""
    answered: tuple[Question, ...] = ()
    given: GivenGrade | None = None
    """This is the last grade that was given out to the student."""
    standing: GivenGrade | None = None
    """This grade stands while a question is open."""

    @property
    def is_set_by_teacher(self) -> bool:
        return self.manual_edit is not None or self.status == OVERRIDDEN

    @property
    def settled_value(self) -> float | str | None:
        """Return the grade that is handed out once no question is open. It is text only if the teacher typed text."""
        if self.manual_edit is None:
            return self.value
        number = parse_decimal(self.manual_edit)
        return (self.manual_edit or None) if number is None else number

    @property
    def final_value(self) -> float | str | None:
        """Return the grade to hand out now, or None if there is none."""
        if not self.questions:
            return self.settled_value
        return self.standing.grade if self.standing else None

    def waits_for(self, *kinds: str) -> bool:
        """Return whether a question of one of these kinds is open."""
        return any(question.kind in kinds for question in self.questions)

    def with_note(self, note: str, flag: str = "") -> "Grade":
        """Return a copy with the note and the flag added. An empty note or flag is not added."""
        notes = (*self.notes, note) if note else self.notes
        flags = (*self.flags, flag) if flag else self.flags
        return replace(self, notes=notes, flags=flags)

    def with_question(self, question: Question | None, answered: set[str]) -> "Grade":
        """Return a copy that waits for the question, unless its id is among those that are `answered`."""
        if question is None:
            return self
        if question.id in answered:
            return replace(self, answered=(*self.answered, question))
        return replace(self, questions=(*self.questions, question), standing=self.given)

    def value_for_points(self, points: float, grading: Grading) -> float:
        """Return the grade for these points, after this student's late penalty, any added points and rounding."""
        penalty = self.lateness.penalty(points) if self.lateness else 0.0
        return grading.rounded(points - penalty + (self.override.add if self.override else 0.0))
