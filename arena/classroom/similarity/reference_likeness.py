"""Flags a student's bot whose code is a reference's: a kit, an example, a built-in or a staff bot."""

from collections.abc import Iterator, Mapping

import numpy as np

from arena.classroom.similarity.code_likeness import LONGEST_BOILERPLATE, NEARLY_ALL, Overlap, OwnCode, union_of
from arena.classroom.similarity.fingerprints import Code, Hashes
from arena.classroom.similarity.matches import matches_between
from arena.classroom.similarity.result import Flag
from arena.classroom.similarity.sources import is_a_kits_strategy
from arena.classroom.similarity.subjects import Subject

_A_TRACE = 0.3
_FEWEST_RUNS_OF_A_WHOLE = 3
_NO_CODE_OF_ITS_OWN = "It is the starter kit, with no code of its own."


class References:
    def __init__(self, codes: Mapping[Subject, Code], common: Hashes) -> None:
        self._kits = {subject: code for subject, code in codes.items() if subject.role == "kit"}
        self._strategies = {kit: _strategy_of(code) for kit, code in self._kits.items()}
        self._of_kits = union_of(self._kits.values())
        self._given = np.union1d(self._of_kits, common)
        self._others = {
            subject: (OwnCode.of(code, self._of_kits), OwnCode.of(code, self._given))
            for subject, code in codes.items()
            if subject.role != "kit"
        }

    def flags_for(self, student: Subject, code: Code, plays_as_the_kit: bool) -> Iterator[Flag]:
        imported = [other for other in self._others if other.module in student.borrowing.builtin_modules]
        for builtin in imported:
            why = f"It imports the built-in bot's module, {builtin.module}."
            yield Flag((student.name, builtin.name), why, code=1.0, reference=True)
        if flag := self._kit_flag(student, code, plays_as_the_kit) or self._closest_flag(student, code):
            yield flag

    def _kit_flag(self, student: Subject, code: Code, plays_as_the_kit: bool) -> Flag | None:
        is_read_whole = not (code.too_slow or student.sources.too_large)
        if student.borrowing.is_unchanged_kit:  # It may be an earlier release's, which differs from today's.
            why, least_share = _NO_CODE_OF_ITS_OWN, 0.0
        elif is_read_whole and np.isin(code.distinct, self._of_kits).all():
            why, least_share = _NO_CODE_OF_ITS_OWN, NEARLY_ALL
        elif plays_as_the_kit:
            why, least_share = "It has code of its own, but made the starter kit's choice in every position.", _A_TRACE
        else:
            return None
        shares = {kit: float(np.isin(runs, code.distinct).mean()) for kit, runs in self._strategies.items()}
        kit = max(shares, key=shares.__getitem__)
        if shares[kit] < least_share:
            return None
        matches = matches_between(code, self._kits[kit], np.intersect1d(self._strategies[kit], code.distinct))
        return Flag((student.name, kit.name), why, code=shares[kit], reference=True, matches=matches)

    def _closest_flag(self, student: Subject, code: Code) -> Flag | None:
        """What much of the class has taken counts only against a bot that has nothing else."""
        beyond_kits, beyond_class = OwnCode.of(code, self._of_kits), OwnCode.of(code, self._given)
        found = []
        for other, (whole, uncommon) in self._others.items():
            overlap = Overlap.between(beyond_kits, whole)
            share = len(overlap.runs) / max(1, len(beyond_kits.runs), len(whole.runs))
            if len(overlap.runs) >= _FEWEST_RUNS_OF_A_WHOLE and share >= NEARLY_ALL:
                why = f"Alike in code: it is {other.name}, with next to nothing added or taken away."
                matches = matches_between(code, whole.code, overlap.runs)
                return Flag((student.name, other.name), why, code=share, reference=True, matches=matches)
            if overlap.tokens >= LONGEST_BOILERPLATE:
                part = Overlap.between(beyond_class, uncommon)
                if part.tokens >= LONGEST_BOILERPLATE and part.is_suspicious:
                    found.append((other, overlap))
        if not found:
            return None
        other, overlap = max(found, key=lambda each: sum(each[1].shares))
        matches = matches_between(code, self._others[other][0].code, overlap.runs)
        why = overlap.wording(student.name, other.name)
        return Flag((student.name, other.name), why, code=max(overlap.shares), reference=True, matches=matches)


def _strategy_of(kit: Code) -> Hashes:
    number = next(number for number, file in enumerate(kit.files) if is_a_kits_strategy(file.path))
    return np.intersect1d(kit.runs[kit.file_numbers == number], kit.distinct)
