"""One run of a tuning: admits the bots, searches while the budget lasts, and tests what it found."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from time import monotonic

from arena.common.progress import Listener, Progress, note
from arena.common.text import count
from arena.league.bots.spec import BotSpec
from arena.league.schedule.tables import Table
from arena.results.ratings.sequential import DEFAULT_MARGIN, Verdict
from arena.results.store.folder import locked
from arena.results.store.records import PlayedTable
from arena.tournament.admission import admit_all
from arena.tournament.deadline import Deadline
from arena.tournament.loop import play_tables
from arena.tournament.luck import Luck, prepare_luck
from arena.tournament.matchmakers.duel import Terms
from arena.tournament.reuse_policy import Doubts, reuse_for
from arena.tournament.workers.jobs import Conditions, PlayTable, PlayTrial, with_env
from arena.tournament.workers.pool import OutOfTime, Pool
from arena.workbench.compare.programs import Prepared, compare_programs
from arena.workbench.compare.result import Comparison, ComparisonInterrupted
from arena.workbench.tune import cautions
from arena.workbench.tune.budget import Budget
from arena.workbench.tune.cautions import on_same_play
from arena.workbench.tune.folder import begin_journal, folder_for_test, games_in, read_journal, tests_in
from arena.workbench.tune.journal import Journal, TestBegun, TestEnded
from arena.workbench.tune.matchmaker import CANDIDATE, Search, as_trial
from arena.workbench.tune.parameters import Values, show_values
from arena.workbench.tune.result import Tuning, TuningInterrupted
from arena.workbench.tune.subject import Subject, digest_of
from arena.workbench.tune.trial_values import OPENING

_BEFORE_ANY_GAME = "The time was up before the bots were built and the game was ready. Run again, for longer."


class Tuner:
    def __init__(
        self, subject: Subject, budget: Budget, seed: int | None, folder: Path, fresh: bool, listener: Listener
    ) -> None:
        self._subject, self._budget, self._folder = subject, budget, folder
        self._fresh, self._listener = fresh, listener
        self._journal, self._seed = read_journal(folder, subject, seed, fresh, listener)
        self._missing_names = ""

    def run(self, pool: Pool) -> Tuning:
        try:
            prepared = self._prepare(pool)
            unfinished = self._journal.unfinished_test
            if unfinished is None or self._budget.is_raised_from(unfinished.max_games):
                self._search(pool, prepared)
            return self._result(self._test(pool, prepared))
        except OutOfTime:
            self._listener(note(_BEFORE_ANY_GAME))
            return self._result(None)
        except KeyboardInterrupt as interrupt:
            test = interrupt.so_far if isinstance(interrupt, ComparisonInterrupted) else None
            raise TuningInterrupted(self._result(test, interrupted=True)) from None

    def _prepare(self, pool: Pool) -> Prepared:
        """Raises OutOfTime."""
        subject, listener, deadline = self._subject, self._listener, self._budget.deadline
        listener(note(cautions.on_kinds(subject)))
        bots = [with_env(subject.bot, subject.env_for(subject.start)), *subject.opponents]
        reuse = reuse_for(subject.setup, ranked=False)
        (bot, *opponents), conditions = admit_all(
            pool, bots, subject.setup, self._seed, listener, reuse, deadline.with_grace
        )
        luck = prepare_luck(subject.setup, subject.sizes, (), listener, deadline.with_grace)
        begin_journal(self._journal, subject, self._seed, self._fresh, listener)
        self._subject = replace(subject, bot=with_env(bot, subject.bot.program.env), opponents=opponents)
        if games := self._games_in_search() + self._games_in_tests():
            listener(note(f"Going on from {count(games, 'game')} in {self._folder}."))
        else:
            listener(note(f"The tuning is kept in {self._folder}."))
        self._missing_names = cautions.on_missing_names(subject)
        if self._missing_names:
            listener(note(self._missing_names))
        return Prepared(conditions, luck, deadline)

    def _search(self, pool: Pool, prepared: Prepared) -> None:
        max_games, deadline = self._budget.games_for_search(self._games_in_tests()), self._budget.deadline_for_search()
        search = Search(self._subject, self._seed, self._journal.trials, max_games)
        conditions, luck, _ = prepared
        _play_search(search, self._subject, self._journal, pool, conditions, luck, self._listener, deadline)

    def _test(self, pool: Pool, prepared: Prepared) -> Comparison | None:
        best, journal = self._best(), self._journal
        folder = folder_for_test(self._folder, best)
        max_games = self._budget.games_for_test(self._games_in_search() + self._games_in_tests(but=folder))
        if best == self._subject.start or (max_games < self._budget.least_test and not folder.exists()):
            return None
        if journal.unfinished_test != (begun := TestBegun(best, self._budget.max_games)):
            journal.add([begun])
        test = _play_final_test(self._subject, best, self._seed, max_games, folder, pool, prepared, self._listener)
        journal.add([TestEnded()])
        return test

    def _best(self) -> Values:
        """From the journal alone, so that Ctrl-C never finds half a trial."""
        if test := self._journal.latest_test:
            return {name: test.values[name] for name in self._subject.start}
        return Search(self._subject, self._seed, self._journal.trials, None).course.best()

    def _games_in_search(self) -> int:
        return sum(trial.games for trial in self._journal.trials)

    def _games_in_tests(self, but: Path | None = None) -> int:
        return games_in({folder_for_test(self._folder, test.values) for test in self._journal.tests} - {but})

    def _result(self, test: Comparison | None, interrupted: bool = False) -> Tuning:
        subject, trials, best = self._subject, self._journal.trials, self._best()
        stayed_at_start = best == subject.start and len(trials) > OPENING and not interrupted
        untested: Verdict = "equal" if stayed_at_start else "undecided"
        verdict = test.verdict if test else untested
        if verdict == "better":
            remarks = [self._missing_names, cautions.on_ends(subject, best)]
        else:
            remarks = [self._missing_names, cautions.on_same_play(subject, trials)]
        if test:
            remarks.append(cautions.on_earlier_tests(len(tests_in(self._folder))))
        return Tuning(
            best=best,
            verdict=verdict,
            start=subject.start,
            env={name: text for name, text in subject.env_for(best).items() if name in best},
            bot=subject.bot.name,
            against=[opponent.name for opponent in subject.opponents],
            games=self._games_in_search() + self._games_in_tests(),
            search_games=self._games_in_search(),
            forfeits=sum(trial.forfeits for trial in trials),
            test=test,
            cautions=list(filter(None, remarks)),
            seed=self._seed,
            folder=self._folder,
            test_folder=folder_for_test(self._folder, best) if test and test.games else None,
        )


def _play_search(
    search: Search,
    subject: Subject,
    journal: Journal,
    pool: Pool,
    conditions: Conditions,
    luck: Luck,
    listener: Listener,
    deadline: Deadline,
) -> None:
    """Play a search into its journal, and report what goes wrong on the way."""
    bots = {bot.version: bot for bot in (subject.bot, *subject.opponents)}
    doubts = Doubts(conditions, bots, listener)
    announced: set[tuple[str, str]] = set()

    def job_for(table: Table) -> PlayTrial:
        seated = [bots[version] for version in table.bots]
        job = PlayTable(seated, table.first_game, table.lineups(), doubts.conditions, luck.weights(len(seated)))
        return PlayTrial(job, CANDIDATE, subject.env_for(as_trial(table).values))

    def store(tables: Sequence[PlayedTable]) -> None:
        journal.add(search.trials[-len(tables) :])
        for played in tables:
            if not played.result.doubt_was_confirmed:  # Values that crash say nothing against games in flight.
                doubts.hear(played)
            announce_forfeits(played)
            if as_trial(played.table).number == OPENING - 1 and (caution := on_same_play(subject, search.trials)):
                listener(note(caution))

    def announce_forfeits(played: PlayedTable) -> None:
        for game in played.games():
            for fault in game.faults:
                version = game.versions[fault.player]
                if (version, fault.kind) in announced or fault.kind == "abandoned":  # That only follows other faults.
                    continue
                announced.add((version, fault.kind))
                values = f" with {show_values(as_trial(played.table).values)}" if version == CANDIDATE else ""
                what = f"{bots[version].name} forfeited a game ({fault.kind}){values}"
                listener(note(f"{what}. Such games count as its losses, and the search goes on. {fault.detail}"))

    def show(progress: Progress) -> None:
        if deadline.at is not None and progress.message:
            minutes, seconds = divmod(round(max(0, deadline.at - monotonic())), 60)
            progress = replace(progress, message=f"{minutes}:{seconds:02} left, {progress.message}")
        listener(progress)

    play_tables(search, pool, job_for, store, show, deadline)


def _play_final_test(
    subject: Subject,
    best: Values,
    seed: int,
    max_games: int,
    folder: Path,
    pool: Pool,
    prepared: Prepared,
    listener: Listener,
) -> Comparison:
    """Play the tuned values against the starting ones, as `arena compare` does.

    The deals follow from the values, so other values get new deals, and the same values never get a second try.
    """

    def show(progress: Progress) -> None:
        listener(replace(progress, stage="testing") if progress.stage == "playing" else progress)

    bots = [_variant(subject, "tuned", best), _variant(subject, "start", subject.start)]
    terms = Terms(subject.sizes, DEFAULT_MARGIN, max_games)
    own_seed = int(digest_of("test", str(seed), best)[:12], 16)
    with locked(folder):
        return compare_programs(pool, bots, subject.setup, terms, own_seed, folder, False, show, prepared)


def _variant(subject: Subject, name: str, values: Values) -> BotSpec:
    bot = with_env(subject.bot, subject.env_for(values))
    return replace(bot, name=name, wanted_name=name, named_by="league", version="")
