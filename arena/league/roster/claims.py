"""Weighs each submission's evidence on its own: what the teacher says, then its platform, or else its name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from arena.common.text import squash
from arena.league.bots.author import Author, author_of
from arena.league.bots.receipt import Receipt
from arena.league.bots.spec import NamedBy
from arena.league.roster.index import FITS_SEVERAL, NOBODY, Finding, RosterIndex
from arena.league.roster.labels import LabelReader
from arena.league.roster.senders import SenderReader

BY_HAND = "the teacher"


class Entrant(Protocol):
    """A bot, as found or as stored."""

    @property
    def name(self) -> str: ...
    @property
    def named_by(self) -> NamedBy: ...
    @property
    def author(self) -> Author | None: ...
    @property
    def receipt(self) -> Receipt | None: ...
    @property
    def origin(self) -> str: ...
    @property
    def staff(self) -> bool: ...
    @property
    def fingerprint(self) -> str: ...
    @property
    def language(self) -> str: ...
    @property
    def fails_by_itself(self) -> bool: ...


def weigh(index: RosterIndex, submissions: Sequence[Entrant]) -> dict[str, list[Finding]]:
    """By submission: a finding for each of its senders."""
    labels = LabelReader(index, [_author(bot).label for bot in submissions if not _has_senders(bot)])
    receipts = [bot.receipt for bot in submissions if bot.receipt]
    senders = {
        platform: SenderReader(index, platform, [each for each in receipts if each.platform == platform])
        for platform in {receipt.platform for receipt in receipts}
    }
    findings = {}
    for bot in submissions:
        if bot.receipt and bot.receipt.senders:
            findings[bot.name] = _by_senders(bot, bot.receipt, senders[bot.receipt.platform], index)
        else:
            findings[bot.name] = [_by_labels(bot, labels)]
    return _with_the_teachers_word(index, submissions, findings)


def called(reference: str, submissions: Sequence[Entrant]) -> list[Entrant]:
    """What the teacher means. A name in a bot.yaml comes last, since a student may choose a classmate's."""
    by_file = [bot for bot in submissions if reference == Path(bot.origin).name or _is_given(reference, bot)]
    by_label = [bot for bot in submissions if squash(reference) in map(squash, _labels(bot)) and squash(reference)]
    return by_file or by_label or [bot for bot in submissions if bot.name == reference]


def _by_senders(bot: Entrant, receipt: Receipt, reader: SenderReader, index: RosterIndex) -> list[Finding]:
    findings = [reader.read(sender) for sender in receipt.senders]
    label = _author(bot).label
    if any(sender.name == label or not sender.name for sender in receipt.senders) or len(receipt.senders) > 1:
        return findings
    # It bears a group's name, and that of the member who sent it.
    if team := index.in_team(label):
        return [*findings, Finding(team, "team's name", is_a_teams=True)]
    return [replace(finding, is_a_teams=True) for finding in findings]


def _by_labels(bot: Entrant, reader: LabelReader) -> Finding:
    """From its file's name and its own folder's, if they do not disagree."""
    findings = [reader.read(label) for label in _labels(bot)]
    telling = [finding for finding in findings if finding.rows] or [max(findings, key=lambda finding: finding.doubt)]
    rows = NOBODY.union(*(finding.rows for finding in telling))
    if all(finding.rows == rows for finding in telling):
        return telling[0]
    narrowest = min(telling, key=lambda each: len(each.rows))
    if narrowest.by and all(narrowest.rows <= each.rows for each in telling):
        return narrowest
    return Finding(rows, doubt="its folder is one student's, and its file another's")


def _with_the_teachers_word(
    index: RosterIndex, submissions: Sequence[Entrant], findings: dict[str, list[Finding]]
) -> dict[str, list[Finding]]:
    given: dict[str, list[Finding]] = {bot.name: [] for bot in submissions}
    settled = set()
    for row, student in enumerate(index.students):
        bots = called(student.bot, submissions) if student.bot else []
        # The name that a bot gave itself does not take it from the one who sent it.
        bots = [bot for bot in bots if not _only_says_so(student.bot, bot) or _may_be(row, findings[bot.name])]
        for bot in bots:
            given[bot.name].append(Finding(frozenset([row]), BY_HAND))
            settled.add(row)
    merged = {}
    for name, own in findings.items():
        rest = [_less(finding, settled, given[name], index) for finding in own]
        merged[name] = given[name] + [finding for finding in rest if finding.rows or not given[name]]
    return merged


def _less(finding: Finding, settled: set[int], given: list[Finding], index: RosterIndex) -> Finding:
    """What is left of a finding, once the teacher has named some students' submissions."""
    rows = finding.rows - settled
    if finding.rows and not rows:
        return Finding(doubt=f"the teacher names another for {index.labels(finding.rows)}")
    if not given:
        was_between_namesakes = finding.doubt == FITS_SEVERAL and len(rows) == 1
        return Finding(rows, "name") if was_between_namesakes else replace(finding, rows=rows)
    owners = NOBODY.union(*(each.rows for each in given))
    if not finding.by:
        return Finding()
    teams = {squash(index.students[row].team) for row in owners | rows}
    if finding.is_a_teams or (len(teams) == 1 and "" not in teams) or finding.by.startswith("id"):
        return replace(finding, rows=rows)
    return Finding(rows, doubt=f"the teacher gives it to {index.labels(owners)}")


def _may_be(row: int, findings: list[Finding]) -> bool:
    owners = NOBODY.union(*(finding.rows for finding in findings if finding.by))
    return not owners or row in owners


def _only_says_so(reference: str, bot: Entrant) -> bool:
    is_its_own = reference == Path(bot.origin).name or squash(reference) in map(squash, _labels(bot))
    return bot.named_by == "itself" and not is_its_own


def _is_given(reference: str, bot: Entrant) -> bool:
    return bot.name == reference and bot.named_by != "itself"


def _labels(bot: Entrant) -> list[str]:
    author = _author(bot)
    return list(dict.fromkeys([author_of(bot.origin, author.label).name, author.name.partition("/")[0]]))


def _has_senders(bot: Entrant) -> bool:
    return bool(bot.receipt and bot.receipt.senders)


def _author(bot: Entrant) -> Author:
    assert bot.author is not None
    return bot.author
