"""Ask about each student whose bot is strongly like another bot.

A question gives the evidence and no verdict. It cannot tell who wrote the code first, or what the teacher allows.
"""

from collections import defaultdict
from collections.abc import Mapping

from arena.classroom import questions
from arena.classroom.questions import Question, make_question, override_advice
from arena.classroom.similarity.result import Excerpt, Flag, Similarity
from arena.common.text import format_count, format_list, one_line
from arena.league.grading import SIMILAR_ALL
from arena.league.roster.student import Student
from arena.results.store.folder import SIMILARITY_FILE
from arena.results.store.records import StoredBot

_MAX_PAIRS_DESCRIBED = 3
_LARGE_GROUP = "a large group"


class LikenessFinder:
    def __init__(self, similarity: Similarity, similar: str, bots: Mapping[str, StoredBot]) -> None:
        """`similar` is the grading's key of that name, and `bots` has the league's bots by name."""
        self.similarity = similarity
        self._bots = bots
        self._flags: dict[str, dict[str, Flag]] = defaultdict(dict)
        """This holds each bot's flags, by the name of the other bot."""
        for flag in similarity.flags:
            if flag.weak:
                continue
            first, second = flag.bots
            if similar == SIMILAR_ALL or not flag.reference:
                self._flags[first][second] = flag
            if not (flag.reference or flag.earlier):
                self._flags[second][first] = flag

    def notes(self) -> list[str]:
        """Return what the teacher should know about the comparison, although it holds no grade."""
        notes = [self.similarity.play_failure]
        if pairs := [" and ".join(flag.bots) for flag in self.similarity.flags if flag.weak]:
            notes.append(f"These bots play alike, by a short rule that two people may think of: {format_list(pairs)}.")
        return list(filter(None, notes))

    def is_bare_kit(self, bot: StoredBot) -> bool:
        return self._compared_name(bot) in self.similarity.bare_kits

    def ask(self, student: Student, bot: StoredBot, proposed: str) -> Question | None:
        name = self._compared_name(bot)
        flags = self._flags[name]
        others = list(flags)
        evidence = [_describe(flags[other], other) for other in others[:_MAX_PAIRS_DESCRIBED]]
        if others[_MAX_PAIRS_DESCRIBED:]:
            evidence.append(f"It is also like {format_list(others[_MAX_PAIRS_DESCRIBED:])}.")
        otherwise = [f"{SIMILARITY_FILE}, in the results folder, shows the matching lines.", override_advice(student)]
        # A classmate's bot is named by its version, which stays the same if the bot gets another name.
        facts = [
            other if flag.reference or flag.earlier else self._bots[other].version for other, flag in flags.items()
        ]
        if name in self.similarity.large_group:
            facts.append(_LARGE_GROUP)
            evidence.append("Nearly all its code is also in the bots of many other students.")
            otherwise.append("If that is your own starter code, list it under `staff`, and run with --update.")
        if not facts:
            return None
        if student.team and not student.team_is_stated:
            otherwise.append("If the roster's groups are teams, add `teams: on` to the league file.")
        return make_question(
            questions.LIKENESS, [bot.version, sorted(facts)], " ".join(evidence), proposed, " ".join(otherwise)
        )

    def _compared_name(self, bot: StoredBot) -> str:
        return self.similarity.team_copies.get(bot.name, bot.name)


def _describe(flag: Flag, other: str) -> str:
    name = f"`{other}`, which comes with arena" if flag.reference else other
    text = f"It is like {name}. {flag.why}"
    if not flag.matches:
        return text
    longest = max(flag.matches, key=lambda match: match[0].last_line - match[0].first_line)
    first, second = (f"{_lines_of(excerpt)} in {name}" for excerpt, name in zip(longest, flag.bots, strict=True))
    passages = f"{format_count(len(flag.matches), 'passage')} match. The longest" if flag.matches[1:] else "The match"
    return f"{text} {passages} is {first}, and {second}."


def _lines_of(excerpt: Excerpt) -> str:
    return f"lines {excerpt.first_line} to {excerpt.last_line} of {one_line(excerpt.file)}"
