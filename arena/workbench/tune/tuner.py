"""Run a tuning: admit the bots, search while the budget lasts, and test the values that were found."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from time import monotonic

from arena.common.progress import Progress, ProgressListener, progress_note
from arena.common.text import format_count
from arena.league.bots.spec import BotSpec
from arena.league.schedule.tables import Table
from arena.results.ratings.verdicts import DEFAULT_MARGIN, Verdict
from arena.results.store.folder import lock_folder
from arena.results.store.records import PlayedTable
from arena.tournament.admission import admit_all
from arena.tournament.deadline import RunDeadline
from arena.tournament.loop import play_tables
from arena.tournament.luck import LuckSetup, prepare_luck
from arena.tournament.matchmakers.duel import DuelOptions
from arena.tournament.reuse_policy import ReusePolicy, make_reuse_options
from arena.tournament.workers.jobs import Conditions, PlayTable, PlayTrial, with_env
from arena.tournament.workers.pool import OutOfTimeError, Pool
from arena.workbench.compare.programs import PreparedRun, compare_programs
from arena.workbench.compare.result import Comparison, ComparisonInterrupted
from arena.workbench.tune import cautions
from arena.workbench.tune.budget import TuningBudget
from arena.workbench.tune.folder import (
    begin_journal,
    count_stored_games,
    find_test_folders,
    folder_for_test,
    read_journal,
)
from arena.workbench.tune.journal import Journal, TestEnded, TestStarted
from arena.workbench.tune.matchmaker import CANDIDATE_VERSION, SearchMatchmaker, as_trial_table
from arena.workbench.tune.parameters import Values, format_values
from arena.workbench.tune.result import Tuning, TuningInterrupted
from arena.workbench.tune.spec import TuningSpec, json_digest
from arena.workbench.tune.value_planner import OPENING_TRIALS

_OUT_OF_TIME_MESSAGE = (
    "The time was up before the bots were built and the game was ready. Run again with a longer --for."
)
_GAMES_BEFORE_CHECKING_OPPONENTS = 200
"""After this many games for each opponent, the author is told of one that is far too weak or too strong."""


class Tuner:
    """A tuner carries out one run of a tuning. It continues from the journal that earlier runs left in the folder."""

    def __init__(
        self,
        spec: TuningSpec,
        budget: TuningBudget,
        seed: int | None,
        folder: Path,
        fresh: bool,
        listener: ProgressListener,
    ) -> None:
        self._spec = spec
        self._budget = budget
        self._folder = folder
        self._fresh = fresh
        self._listener = listener
        self._journal, self._seed = read_journal(folder, spec, seed, fresh, listener)
        self._missing_names_caution = ""

    def run(self, pool: Pool) -> Tuning:
        """Search, test and return the result. On Ctrl-C, raise TuningInterrupted with the result so far."""
        try:
            prepared = self._prepare(pool)
            unfinished = self._journal.unfinished_test
            # An interrupted test is resumed without more searching, unless the budget has grown since it started.
            if unfinished is None or self._budget.allows_more_games_than(unfinished.max_games):
                self._search(pool, prepared)
            return self._make_result(self._test(pool, prepared))
        except OutOfTimeError:
            self._listener(progress_note(_OUT_OF_TIME_MESSAGE))
            return self._make_result(None)
        except KeyboardInterrupt as interrupt:
            test = interrupt.so_far if isinstance(interrupt, ComparisonInterrupted) else None
            raise TuningInterrupted(self._make_result(test, interrupted=True)) from None

    def _prepare(self, pool: Pool) -> PreparedRun:
        """Admit the bots, prepare the luck model and begin the journal. Raise OutOfTimeError if that takes too long."""
        spec = self._spec
        listener = self._listener
        deadline = self._budget.deadline
        listener(progress_note(cautions.describe_number_kinds(spec)))
        bots = [with_env(spec.bot, spec.env_for(spec.start)), *spec.opponents]
        reuse = make_reuse_options(spec.setup, ranked=False)
        admitted, conditions = admit_all(pool, bots, spec.setup, self._seed, listener, reuse, deadline.with_grace)
        bot, *opponents = admitted
        luck = prepare_luck(spec.setup, spec.sizes, (), listener, deadline.with_grace)
        begin_journal(self._journal, spec, self._seed, self._fresh, listener)
        self._spec = replace(spec, bot=with_env(bot, spec.bot.program.env), opponents=opponents)
        if games := self._games_in_search() + self._games_in_tests():
            listener(progress_note(f"Continuing from {format_count(games, 'game')} in {self._folder}."))
        else:
            listener(progress_note(f"The tuning is kept in {self._folder}."))
        self._missing_names_caution = cautions.describe_missing_names(spec)
        if self._missing_names_caution:
            listener(progress_note(self._missing_names_caution))
        return PreparedRun(conditions, luck)

    def _search(self, pool: Pool, prepared: PreparedRun) -> None:
        max_games = self._budget.games_for_search(self._games_in_tests())
        deadline = self._budget.deadline_for_search()
        search = SearchMatchmaker(self._spec, self._seed, self._journal.trials, max_games)
        conditions, luck = prepared
        _play_search(search, self._spec, self._journal, pool, conditions, luck, self._listener, deadline)

    def _test(self, pool: Pool, prepared: PreparedRun) -> Comparison | None:
        """Play the final test. Return None if the values are the starting ones, or too few games are left."""
        best = self._best_values()
        journal = self._journal
        folder = folder_for_test(self._folder, best)
        max_games = self._budget.games_for_test(self._games_in_search() + self._games_in_tests(excluded_folder=folder))
        if best == self._spec.start or (max_games < self._budget.min_test_games and not folder.exists()):
            return None
        start_record = TestStarted(best, self._budget.max_games)
        if journal.unfinished_test != start_record:
            journal.add([start_record])
        test = _play_final_test(
            self._spec, best, self._seed, max_games, folder, pool, prepared, self._listener, self._budget.deadline
        )
        journal.add([TestEnded()])
        return test

    def _best_values(self) -> Values:
        """Return the best values according to the journal alone, so that Ctrl-C never leaves half a trial in them."""
        if test := self._journal.latest_test:
            return {name: test.values[name] for name in self._spec.start}
        return self._search_so_far().planner.best()

    def _search_so_far(self) -> SearchMatchmaker:
        return SearchMatchmaker(self._spec, self._seed, self._journal.trials, None)

    def _games_in_search(self) -> int:
        return sum(trial.games for trial in self._journal.trials)

    def _games_in_tests(self, excluded_folder: Path | None = None) -> int:
        folders = {folder_for_test(self._folder, test.values) for test in self._journal.tests}
        return count_stored_games(folders - {excluded_folder})

    def _make_result(self, test: Comparison | None, interrupted: bool = False) -> Tuning:
        spec = self._spec
        trials = self._journal.trials
        best = self._best_values()
        stayed_at_start = best == spec.start and len(trials) > OPENING_TRIALS and not interrupted
        untested_verdict: Verdict = "equal" if stayed_at_start else "undecided"
        verdict = test.verdict if test else untested_verdict
        if verdict == "better":
            caution_texts = [self._missing_names_caution, cautions.describe_values_near_ends(spec, best)]
        else:
            caution_texts = [self._missing_names_caution, cautions.describe_ignored_parameters(spec, trials)]
        caution_texts.append(cautions.describe_one_sided_opponents(spec, self._search_so_far().trials_by_opponent))
        if test:
            caution_texts.append(cautions.describe_repeated_tests(len(find_test_folders(self._folder))))
        return Tuning(
            best=best,
            verdict=verdict,
            start=spec.start,
            env={name: text for name, text in spec.env_for(best).items() if name in best},
            bot=spec.bot.name,
            against=[opponent.name for opponent in spec.opponents],
            games=self._games_in_search() + self._games_in_tests(),
            search_games=self._games_in_search(),
            forfeits=sum(trial.forfeits for trial in trials),
            test=test,
            cautions=list(filter(None, caution_texts)),
            seed=self._seed,
            folder=self._folder,
            test_folder=folder_for_test(self._folder, best) if test and test.games else None,
        )


def _play_search(
    search: SearchMatchmaker,
    spec: TuningSpec,
    journal: Journal,
    pool: Pool,
    conditions: Conditions,
    luck: LuckSetup,
    listener: ProgressListener,
    deadline: RunDeadline,
) -> None:
    """Play the trials of a search and add them to the journal. Report forfeits and cautions on the way."""
    bots = {bot.version: bot for bot in (spec.bot, *spec.opponents)}
    reuse_policy = ReusePolicy(conditions, bots, listener)
    announced: set[tuple[str, str]] = set()
    games_before_check = _GAMES_BEFORE_CHECKING_OPPONENTS * len(spec.opponents)

    def make_job(table: Table) -> PlayTrial:
        seated = [bots[version] for version in table.bots]
        job = PlayTable(seated, table.first_game, table.lineups(), reuse_policy.conditions, luck.weights(len(seated)))
        return PlayTrial(job, CANDIDATE_VERSION, spec.env_for(as_trial_table(table).values))

    def store_tables(tables: Sequence[PlayedTable]) -> None:
        journal.add(search.trials[-len(tables) :])
        for played in tables:
            # A fault that repeats in a new process comes from the values, and not from playing several games at once.
            if not played.result.doubt_was_confirmed:
                reuse_policy.record_table(played)
            announce_forfeits(played)
            if as_trial_table(played.table).number == OPENING_TRIALS - 1:
                caution = cautions.describe_ignored_parameters(spec, search.trials)
                if caution:
                    listener(progress_note(caution))
        games_before = search.games - sum(played.table.games for played in tables)
        is_time_to_check = games_before < games_before_check <= search.games
        if is_time_to_check and (caution := cautions.describe_one_sided_opponents(spec, search.trials_by_opponent)):
            listener(progress_note(caution))

    def announce_forfeits(played: PlayedTable) -> None:
        for game in played.games():
            for fault in game.faults:
                version = game.versions[fault.player]
                # A table is abandoned only after other faults, which are announced themselves.
                if (version, fault.kind) in announced or fault.kind == "abandoned":
                    continue
                announced.add((version, fault.kind))
                with_values = (
                    f" with {format_values(as_trial_table(played.table).values)}"
                    if version == CANDIDATE_VERSION
                    else ""
                )
                forfeit = f"{bots[version].name} forfeited a game ({fault.kind}){with_values}"
                listener(
                    progress_note(
                        f"{forfeit}. Such games count as its losses, and the search continues. {fault.detail}"
                    )
                )

    def report_progress(progress: Progress) -> None:
        if deadline.at is not None and progress.message:
            minutes, seconds = divmod(round(max(0, deadline.at - monotonic())), 60)
            progress = replace(progress, message=f"{minutes}:{seconds:02} left, {progress.message}")
        listener(progress)

    play_tables(search, pool, make_job, store_tables, report_progress, deadline)


def _play_final_test(
    spec: TuningSpec,
    best: Values,
    seed: int,
    max_games: int,
    folder: Path,
    pool: Pool,
    prepared: PreparedRun,
    listener: ProgressListener,
    deadline: RunDeadline,
) -> Comparison:
    """Play the tuned values against the starting ones, as `arena compare` does.

    The seed depends on the values. Other values therefore get new deals, and the same values never get a second try.
    """

    def report_progress(progress: Progress) -> None:
        listener(replace(progress, stage="testing") if progress.stage == "playing" else progress)

    bots = [_bot_with_values(spec, "tuned", best), _bot_with_values(spec, "start", spec.start)]
    duel_options = DuelOptions(spec.sizes, DEFAULT_MARGIN, max_games).for_game(spec.setup.game)
    test_seed = int(json_digest("test", str(seed), best)[:12], 16)
    with lock_folder(folder):
        return compare_programs(
            pool, bots, spec.setup, duel_options, test_seed, folder, False, report_progress, deadline, prepared
        )


def _bot_with_values(spec: TuningSpec, name: str, values: Values) -> BotSpec:
    bot = with_env(spec.bot, spec.env_for(values))
    return replace(bot, name=name, wanted_name=name, named_by="league", version="")
