"""`.ci/conda` runs these tests under conda-forge's newest Python, with its toolchains first on the PATH."""

import os
import re
import sys
from pathlib import Path

import pytest

import arena
from arena.results.store.reader import StoreReader
from arena.submissions.languages.samples import ALL_SAMPLES
from arena.submissions.languages.toolchains import LANGUAGE_TOOLS, find_tool
from tests.submissions.languages.programs import JAVA_LOOP
from tests.support import ROOT, cli, faults_of, run, write, write_bot

pytestmark = pytest.mark.real_workers

C_SHARP = {
    "bot.yaml": "build: dotnet build -c Release -o out\nrun: dotnet out/bot.dll\n",
    "bot.csproj": """
        <Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
          <OutputType>Exe</OutputType>
          <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
        </PropertyGroup></Project>""",
    "Program.cs": r"""
        File.Delete(await Task.Run(Path.GetTempFileName));
        Console.Error.WriteLine(File.ReadLines("/proc/self/status").First(l => l.StartsWith("Cpus_allowed_list")));
        while (Console.ReadLine() is string line) {
          var message = System.Text.Json.JsonDocument.Parse(line).RootElement;
          var type = message.GetProperty("type").GetString();
          if (type == "hello") Console.WriteLine("{\"ready\":true}");
          if (type == "turn") Console.WriteLine($"{{\"id\":{message.GetProperty("id")},\"action\":0}}");
        }""",
}


def test_this_python_and_every_toolchain_are_condas():
    assert Path(sys.prefix, "conda-meta").is_dir()
    assert [name for name in LANGUAGE_TOOLS if not os.path.realpath(find_tool(name).path).startswith(sys.prefix)] == []


@pytest.mark.timeout(300)
def test_the_demo_league_puts_its_bots_in_a_believable_order(tmp_path):
    (tmp_path / "bots").symlink_to(ROOT / "bots")
    write(tmp_path / "configs/league.yaml", (ROOT / "configs/league.yaml").read_text() + "seed: 1\n")
    assert "Sandbox: landlock" in cli("run", "configs/league.yaml", cwd=tmp_path).stdout
    rows = {row["bot"]: row for row in arena.load(tmp_path / "results/league").standings()}
    assert {(row["faults"], row["excluded"]) for row in rows.values()} == {(0, None)}
    assert (rows["expert"]["rank"], rows["heuristic"]["rank"]) == (1, 2)
    assert rows["greedy"]["rank"] < rows["random"]["rank_range"][0]


def test_every_sample_builds_and_plays():
    shown = cli("doctor").stdout
    assert "in the sandbox" in shown
    assert [each.title for each in ALL_SAMPLES if not re.search(rf"\n{re.escape(each.title)} +yes", shown)] == []


def test_a_dotnet_bot_builds_plays_and_stays_on_its_core(tmp_path):
    for name, text in C_SHARP.items():
        write(tmp_path / "sharp" / name, text.strip())
    results = run(tmp_path, tmp_path / "sharp", "builtin:random")
    assert faults_of(results, "sharp") == [None, None]
    assert re.fullmatch(r"Cpus_allowed_list:\s+\d+", next(StoreReader(results.folder).logs("sharp"))[1])


def test_a_bot_may_still_choose_how_multiprocessing_starts_and_cannot_read_condas_settings(tmp_path):
    setup = f"""
        import multiprocessing
        multiprocessing.set_start_method("spawn")
        try:
            sys.exit(os.listdir({str(Path(sys.prefix, "conda-meta"))!r}))
        except PermissionError:
            pass
    """
    results = run(tmp_path, write_bot(tmp_path / "bot.py", setup=setup), "builtin:random")
    assert faults_of(results, "bot") == [None, None]


def test_a_compact_java_file_plays_whatever_it_declares_first_and_is_called(tmp_path):
    source = f"public record Move(int index) {{}}\n{JAVA_LOOP}\nvoid main() {{ play(new Move(9).index()); }}"
    bots = [write(tmp_path / name, source) for name in ("Agent.java", "my-bot.java")]
    results = run(tmp_path, *bots)
    assert faults_of(results, "Agent") == faults_of(results, "my-bot") == [None, None]
