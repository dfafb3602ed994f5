"""Test that a bot's environment and limits are as documented, and are the same on every host."""

import json
import os
import resource
import signal

import pytest

import arena
from arena.results.store.reader import StoreReader
from arena.sandbox.child_process import HostLimitError
from arena.sandbox.host import sandbox_support
from arena.submissions.building import runtime
from arena.tournament.workers.pool import Task
from tests.support import ROOT, cli, cli_process, faults_of, needs, needs_sandbox, run, write, write_bot, write_league

PRINT_ENVIRONMENT = """
    import resource, signal
    umask = os.umask(0)
    limits = {name: resource.getrlimit(value) for name, value in vars(resource).items() if name.startswith("RLIMIT_")}
    limits.pop("RLIMIT_NPROC")  # Without namespaces it has to allow for the host's other processes.
    ignored = [number for number in signal.valid_signals() if signal.getsignal(number) == signal.SIG_IGN]
    env = {name: value for name, value in os.environ.items() if name not in ("HOME", "TMPDIR")}
    print(json.dumps({"umask": umask, "limits": limits, "ignored": ignored, "env": env}), file=sys.stderr)
"""
DEEP_RECURSION = """
#include <stdio.h>
#include <string.h>
int descend(int depth) { volatile char frame[1024]; frame[0] = 1; return depth ? descend(depth - 1) + frame[0] : 0; }
int main(void) {
  static char line[1 << 16];
  for (int turn = 0; fgets(line, sizeof line, stdin); fflush(stdout)) {
    if (strstr(line, "\\"hello\\"")) puts("{\\"ready\\":true}");
    if (strstr(line, "\\"turn\\"")) printf("{\\"id\\":%d,\\"action\\":%d}\\n", ++turn, !descend(MEGABYTES << 10));
  }
}
"""


def set_unusual_shell_state():
    for limit, soft in {
        resource.RLIMIT_STACK: 1 << 20,
        resource.RLIMIT_CPU: 1000,
        resource.RLIMIT_AS: 1 << 40,
        resource.RLIMIT_NOFILE: 200,
        resource.RLIMIT_SIGPENDING: 50,
        resource.RLIMIT_MEMLOCK: 0,
    }.items():
        resource.setrlimit(limit, (soft, resource.getrlimit(limit)[1]))
    os.umask(0o077)
    for number in (signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1):
        signal.signal(number, signal.SIG_IGN)


def first_log(folder, name):
    return next(StoreReader(folder).logs(name))[1]


@pytest.mark.slow
@needs_sandbox
def test_a_bot_inherits_nothing_from_the_shell_and_the_manual_lists_its_environment(tmp_path):
    path = write_league(
        tmp_path / "league.yaml", write_bot(tmp_path / "bot.py", setup=PRINT_ENVIRONMENT), "builtin:random"
    )
    cli_process("run", path, "--out", tmp_path / "plain")
    env = {"TZ": "Asia/Tokyo", "LC_ALL": "C", "USER": "teacher", "PYTHONOPTIMIZE": "1"}
    cli_process("run", path, "--out", tmp_path / "odd", preexec_fn=set_unusual_shell_state, env=env)
    plain, odd = (json.loads(first_log(tmp_path / name, "bot")) for name in ("plain", "odd"))
    assert odd == plain
    assert plain["limits"]["RLIMIT_STACK"][0] == 64 << 20
    manual = (ROOT / "docs/reference/sandbox.md").read_text()
    assert [name for name in plain["env"] if f"`{name}" not in manual] == []


@needs_sandbox
@needs("c")
@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_the_stack_holds_64_mb(tmp_path, sandbox):
    bots = [write(tmp_path / f"{mb}.c", DEEP_RECURSION.replace("MEGABYTES", str(mb))) for mb in (20, 80)]
    path = write_league(tmp_path / "league.yaml", *bots, sandbox=sandbox, limits={"move": "20s"})
    cli_process("run", path, "--out", tmp_path / "out", preexec_fn=set_unusual_shell_state)
    results = arena.load(tmp_path / "out")
    assert faults_of(results, "20") == [None, None]
    assert [fault["kind"] for fault in faults_of(results, "80")] == ["crash"] * 2


@needs_sandbox
@needs("c")
def test_a_hard_limit_that_cannot_be_raised_is_reported_and_not_rated(tmp_path):
    def hard_limit():
        resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20))

    bot = write(tmp_path / "deep.c", DEEP_RECURSION.replace("MEGABYTES", "20"))
    path = write_league(tmp_path / "league.yaml", bot, "builtin:random")
    unprivileged = ["setpriv", "--bounding-set=-sys_resource"] if os.geteuid() == 0 else []
    result = cli_process("run", path, "--out", tmp_path / "out", preexec_fn=hard_limit, prefix=unprivileged, status=1)
    assert result.stderr.count("`ulimit -H -s`") == 2  # It appears in a warning, and again as the cause of the failure.
    assert list(arena.load(tmp_path / "out").games()) == []


@needs_sandbox
def test_a_bot_that_fails_under_a_hard_limit_on_memory_is_not_rated(tmp_path):
    def hard_limit():
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))

    bot = write_bot(tmp_path / "bot.py", "import mmap; mmap.mmap(-1, 4 << 30, prot=0); reply()")
    path = write_league(tmp_path / "league.yaml", bot, "builtin:random")
    unprivileged = ["setpriv", "--bounding-set=-sys_resource"] if os.geteuid() == 0 else []
    result = cli_process("run", path, "--out", tmp_path / "out", preexec_fn=hard_limit, prefix=unprivileged, status=1)
    assert "this host may be the cause" in result.stderr
    assert list(arena.load(tmp_path / "out").games()) == []


def test_a_table_is_not_played_again_for_a_signal_that_a_bot_can_send_itself():
    task = Task(None)
    task.record_attempt(HostLimitError())
    assert task.done


@pytest.mark.real_workers
@needs_sandbox
def test_what_libraries_ask_about_the_host_is_answered(tmp_path):
    setup = f"""
        import getpass, multiprocessing, pwd
        assert getpass.getuser() == "bot"
        assert "processor" in open("/proc/cpuinfo").read()
        core = os.sched_getaffinity(0)
        os.sched_setaffinity(0, range(os.cpu_count()))
        assert len(os.sched_getaffinity(0)) == len(core) == 1
        if {sandbox_support().isolation.namespaces}:
            assert pwd.getpwuid(os.getuid()).pw_dir == os.environ["HOME"]
            assert multiprocessing.get_start_method(allow_none=True) is None
            with multiprocessing.Pool(1) as pool:
                assert pool.map(abs, [-1]) == [1]
    """
    results = run(tmp_path, write_bot(tmp_path / "bot.py", setup=setup), "builtin:random")
    assert faults_of(results, "bot") == [None, None]


@pytest.mark.real_workers
@needs("java")
@pytest.mark.parametrize("recipe", ["", "build: javac *.java\nrun: java Main"])
def test_java_makes_temporary_files(tmp_path, monkeypatch, recipe):
    monkeypatch.setenv("TMPDIR", str(write(tmp_path / "with space/.keep", "").parent))
    cli("new", tmp_path / "kit", "--lang", "java")
    main = tmp_path / "kit/Main.java"
    write(main, main.read_text().replace("int seed = 0;", 'int seed = 0; java.io.File.createTempFile("notes", "");'))
    if recipe:
        write(tmp_path / "kit/bot.yaml", recipe)
    assert faults_of(run(tmp_path, tmp_path / "kit", "builtin:random"), "kit") == [None, None]


@pytest.mark.parametrize("language", [pytest.param(name, marks=needs(name)) for name in ("javascript", "go")])
def test_a_stray_project_above_the_cache_is_not_the_bots(tmp_path, monkeypatch, language):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "home/cache"))
    write(tmp_path / "home/package.json", '{"type": "module"}')
    write(tmp_path / "home/go.work", "go 1.18\nuse ./other\n")
    write(tmp_path / "home/go.mod", "module other\n")
    cli("new", tmp_path / "kit", "--lang", language)
    (tmp_path / "kit/go.mod").unlink(missing_ok=True)
    assert faults_of(run(tmp_path, tmp_path / "kit", "builtin:random"), "kit") == [None, None]


@needs_sandbox
def test_a_python_on_a_windows_drive_is_noticed(monkeypatch):
    monkeypatch.setattr(runtime, "filesystem_type", lambda path: "9p" if str(path) == runtime.sys.prefix else "ext4")
    with pytest.raises(arena.HostError, match=r"9p.*virtual environment"):
        runtime.require_supported_filesystems.__wrapped__(())


def test_a_bot_with_no_sandbox_has_a_tmpdir_too(tmp_path, monkeypatch):
    monkeypatch.delenv("TMPDIR", raising=False)
    bot = write_bot(tmp_path / "bot.py", setup="assert os.path.isdir(os.environ['TMPDIR'])")
    assert faults_of(run(tmp_path, bot, "builtin:random", sandbox="off"), "bot") == [None, None]
