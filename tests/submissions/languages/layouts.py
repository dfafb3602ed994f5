"""Define small projects with the layouts that people use for bots in other contests.

Each prints 9 to stderr if it was built as its author intended.
"""

import hashlib
import json
from typing import NamedTuple

from tests.submissions.languages.programs import (
    C_DEPTH,
    C_LOOP,
    CSHARP_LOOP,
    GO_LOOP,
    JAVA_LOOP,
    KOTLIN_BOT,
    KOTLIN_LOOP,
    NODE_LOOP,
    PERL,
    PYTHON_LOOP,
    RUST_LOOP,
    TYPESCRIPT_LOOP,
    c_bot,
    notebook,
    python_bot,
)


class Layout(NamedTuple):
    needs: str
    """These are the required programs, separated by spaces."""
    entry: str
    files: dict
    unused: tuple = ()


def crate(name, rest=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{rest}'


def vendored_crate(name, source):
    files = {"Cargo.toml": crate(name), "src/lib.rs": source, "ci.sh": "true\r\n"}
    sums = {"files": {path: hashlib.sha256(text.encode()).hexdigest() for path, text in files.items()}, "package": None}
    return {
        f"vendor/{name}/{path}": text for path, text in (files | {".cargo-checksum.json": json.dumps(sums)}).items()
    }


def package(**fields):
    return json.dumps({"name": "bot", "version": "1.0.0", **fields})


GUARD = 'if __name__ == "__main__":\n    '
CMAKE = "cmake_minimum_required(VERSION 3.10)\nproject(Bot CXX)\n"
JAVA_WIRE = f"package org.example.wire;\npublic class Wire {{{JAVA_LOOP}}}"
JAVA_WITH_A_RESOURCE = {
    "src/main/java/org/example/Agent.java": """package org.example;
        import org.example.wire.Wire;
        public class Agent { public static void main(String[] args) throws Exception {
          Wire.play(new String(Agent.class.getResourceAsStream("/depth.txt").readAllBytes())); } }""",
    "src/main/java/org/example/wire/Wire.java": JAVA_WIRE,
    "src/main/resources/depth.txt": "9",
    "src/test/java/org/example/AgentTest.java": "import org.junit.Test;",
}
# Like TypeScript's compiler, this one is started through a link, and finds its library from its real path.
LINKED_COMPILER = {
    "package.json": package(scripts={"build": "strip", "start": "node dist/bot.js 9"}),
    "src/bot.ts": f"{NODE_LOOP}const depth: string = process.argv[2];\nplay(depth);\n",
    "node_modules/strip/package.json": package(name="strip", bin={"strip": "bin/strip"}),
    "node_modules/strip/bin/strip": '#!/usr/bin/env node\nrequire("../lib/strip.js");\n',
    "node_modules/strip/lib/strip.js": """const fs = require("fs"); fs.mkdirSync("dist", { recursive: true });
        fs.writeFileSync("dist/bot.js", fs.readFileSync("src/bot.ts", "utf8").replace(": string", ""));""",
}

LAYOUTS = {
    "pokerbots python": Layout("", "player.py", {
        "player.py": f"from skeleton.bot import Bot\nfrom skeleton.runner import run_bot\n{GUARD}run_bot(Bot())\n",
        "skeleton/bot.py": "class Bot:\n    depth = 9\n",
        "skeleton/runner.py": f"{PYTHON_LOOP}def run_bot(bot):\n    play(bot.depth)\n",
        "train.py": f"from skeleton.bot import Bot\n{GUARD}print(Bot.depth)\n",
        "commands.json": "{}",
    }, ("train.py",)),
    "halite python": Layout("", "MyBot.py", {
        "MyBot.py": "#!/usr/bin/env python3\nimport hlt\nhlt.play(9)\n",
        "hlt/__init__.py": "from .networking import play\n",
        "hlt/networking.py": PYTHON_LOOP,
        "run_game.sh": "#!/bin/sh\n./halite 'python3 MyBot.py'\n",
    }, ("run_game.sh",)),
    "a package alone": Layout("", "__main__.py", {
        "mybot/__init__.py": "",
        "mybot/__main__.py": "from .wire import play\nfrom mybot.search.depth import DEPTH\nplay(DEPTH)\n",
        "mybot/wire.py": PYTHON_LOOP,
        "mybot/search/depth.py": "from .. import wire\nDEPTH = 9\n",
    }),
    "a package with its data": Layout("", "mybot/__main__.py", {
        "mybot/__main__.py": "from . import wire\nwire.play(open('depth.txt').read())\n",
        "mybot/wire.py": PYTHON_LOOP,
        "depth.txt": "9",
    }),
    "pyproject with a command": Layout("", "src/mybot/cli.py", {
        "pyproject.toml": '[project]\nname = "mybot"\n[project.scripts]\nmybot = "mybot.cli:start"\n',
        "src/mybot/__init__.py": "",
        "src/mybot/cli.py": "from mybot.wire import play\ndef start():\n    play(9)\n",
        "src/mybot/wire.py": PYTHON_LOOP,
        "tests/test_cli.py": python_bot(1),
    }),
    "a notebook": Layout("", "bot.ipynb", {
        "bot.ipynb": notebook("!pip install x\n%matplotlib inline", "%%bash\nls -l", PYTHON_LOOP, "%%time\nplay(9)"),
    }),
    "lux notebook": Layout("", "main.py", {
        "tutorial.ipynb": notebook(
            "%%writefile agent.py\nDEPTH = 9", f"%%writefile main.py\nfrom agent import DEPTH\n{PYTHON_LOOP}play(DEPTH)"
        ),
    }),
    "a script": Layout("perl", "bot.pl", {"bot.pl": PERL.replace("\n", "\r\n")}),
    "a script among others": Layout("perl", "play", {"play": PERL, "plot.py": "print(1)"}, ("plot.py",)),
    "make": Layout("cc make", "bot_v2.c", {
        "Makefile": "CFLAGS = -DDEPTH=9\r\nall: bot tester\r\nbot: bot_v2.c\r\n\t@cc $(CFLAGS) -o $@ $<\r\n",
        "bot_v2.c": c_bot(),
        "bot.c": c_bot("2"),
        "tester.c": "int main(void) { return 0; }",
        "bot": b"\xcf\xfa\xed\xfe\0 from a Mac",
    }, ("bot.c", "tester.c")),
    "make in a subfolder": Layout("cc make", "code/src/play.c", {
        "notes.txt": "",
        "code/Makefile": "bin/play: $(wildcard src/*.c)\n\tmkdir -p bin && cc -s -DDEPTH=9 -o $@ $^\n",
        "code/src/play.c": c_bot(),
    }),
    "make for a python bot's library": Layout("cc make", "main.py", {
        "Makefile": "fast.so: fast.c\n\tcc -shared -fPIC -DDEPTH=9 -o $@ $<\n",
        "fast.c": "int depth(void) { return DEPTH; }",
        "main.py": f"import ctypes\n{PYTHON_LOOP}play(ctypes.CDLL('./fast.so').depth())\n",
    }),
    "make for an unknown language": Layout("cc make", None, {
        "Makefile": "bot: bot.ec\n\tcc -x c -DDEPTH=9 -o $@ $<\n",
        "bot.ec": c_bot(),
    }),
    "halite cmake": Layout("c++ cmake", "MyBot.cpp", {
        "CMakeLists.txt": f"""{CMAKE}file(GLOB SOURCES hlt/*.cpp)\nadd_executable(MyBot MyBot.cpp ${{SOURCES}})
            target_compile_definitions(MyBot PRIVATE DEPTH=9)""",
        "MyBot.cpp": f'#include "hlt/game.hpp"\n{C_DEPTH}int main() {{ play(DEPTH); }}',
        "hlt/game.hpp": "void play(int word);",
        "hlt/game.cpp": C_LOOP,
        "build/CMakeCache.txt": "CMAKE_HOME_DIRECTORY:INTERNAL=/Users/ada/bot",
        "build/CMakeFiles/CompilerId.cpp": "int main() {}",
    }),
    "lux cmake": Layout("c++ cmake", "src/main.cpp", {
        "CMakeLists.txt": f"{CMAKE}add_executable(agent.out src/main.cpp)\nadd_definitions(-DDEPTH=9)",
        "src/main.cpp": c_bot(),
        "main.py": "import subprocess\ndef agent():\n    subprocess.Popen('./docker_build/agent.out')\n",
    }, ("main.py",)),
    "cargo with a library": Layout("rustc cargo", "src/main.rs", {
        "Cargo.toml": crate("my-bot", '[features]\ndefault = ["deep"]\ndeep = []\n[dependencies]\nnine = "0.1"\n'),
        "build.rs": "fn main() {}",
        "src/main.rs": 'fn main() { my_bot::wire::play(if cfg!(feature = "deep") { nine::NINE } else { 1 }) }',
        "src/lib.rs": "pub mod wire;",
        "src/wire.rs": RUST_LOOP,
        "src/bin/tune.rs": "fn main() { let _ = my_bot::wire::play; }",
        ".cargo/config.toml": '[source.crates-io]\nreplace-with = "own"\n[source.own]\ndirectory = "vendor"\n',
        **vendored_crate("nine", "pub const NINE: i32 = 9;"),
    }, ("src/bin/tune.rs",)),
    "a cargo workspace": Layout("rustc cargo", "player/src/main.rs", {
        "Cargo.toml": '[workspace]\nmembers = ["player", "wire"]\nresolver = "2"\n',
        "player/Cargo.toml": crate("player", '[dependencies]\nwire = { path = "../wire" }'),
        "player/src/main.rs": "fn main() { wire::play(9) }",
        "wire/Cargo.toml": crate("wire"),
        "wire/src/lib.rs": RUST_LOOP,
    }),
    "a go module": Layout("go", "snake/cmd/play/main.go", {
        "notes.txt": "",
        "snake/go.mod": "module example.org/snake\ngo 1.18\nrequire example.org/nine v1.0.0\n",
        "snake/cmd/play/main.go": """package main
            import ("example.org/nine"; "example.org/snake/internal/wire")
            func main() { wire.Play(nine.Nine) }""",
        "snake/cmd/tables/main.go": "package main\nfunc main() {}",
        "snake/internal/wire/wire.go": f"package wire{GO_LOOP}",
        "snake/vendor/modules.txt": "# example.org/nine v1.0.0\n## explicit\nexample.org/nine\n",
        "snake/vendor/example.org/nine/nine.go": 'package nine\nconst Nine = "9"',
    }, ("snake/cmd/tables/main.go",)),
    "lux maven": Layout("javac", "src/main/java/org/example/Agent.java", {
        "pom.xml": "<project/>",
        "src/main/java/module-info.java": "module bot { requires missing; }",
        **JAVA_WITH_A_RESOURCE,
    }),
    "gradle": Layout("javac", "app/src/main/java/org/example/Agent.java", {
        "settings.gradle": "include 'app'",
        "gradlew": "#!/bin/sh\necho ready",
        "gradle/wrapper/gradle-wrapper.jar": b"not a jar\0",
        **{f"app/{name}": text for name, text in JAVA_WITH_A_RESOURCE.items()},
    }),
    "pokerbots java, by make": Layout("javac make", "bot/Player.java", {
        "Makefile": "all:\n\techo 9 > depth.txt\n\tjavac -d out bot/*.java\n",
        "bot/Player.java": f"""package bot; public class Player {{{JAVA_LOOP}
            public static void main(String[] args) throws Exception {{
              play(new java.util.Scanner(new java.io.File("depth.txt")).next()); }} }}""",
    }),
    "a kotlin file": Layout("kotlinc javac", "my-bot (1).kt", {"my-bot (1).kt": KOTLIN_BOT}),
    "gradle with kotlin and java": Layout("kotlinc javac", "app/src/main/kotlin/org/example/App.kt", {
        "settings.gradle.kts": 'include("app")',
        "app/src/main/kotlin/org/example/App.kt": "package org.example\nfun main() = play(Depth.read())",
        "app/src/main/kotlin/org/example/Wire.kt": f"package org.example{KOTLIN_LOOP}",
        "app/src/main/kotlin/org/example/Train.kt": "package org.example.train\nfun main() {}",
        "app/src/main/java/org/example/Depth.java": """package org.example; public class Depth {
            public static String read() throws Exception {
              return new String(Depth.class.getResourceAsStream("/depth.txt").readAllBytes()); } }""",
        "app/src/main/resources/depth.txt": "9",
        "app/src/test/kotlin/AppTest.kt": "import kotlin.test.Test",
    }, ("app/src/main/kotlin/org/example/Train.kt",)),
    "npm with a package of its own": Layout("node", "bot.js", {
        "package.json": package(dependencies={"@mine/depth": "file:packages/depth"}),
        "bot.js": f'{NODE_LOOP}play(require("@mine/depth"));\n',
        "packages/depth/index.js": "module.exports = 9;",
    }, ("packages/depth/index.js",)),
    "npm with a linked compiler": Layout("node npm", "src/bot.ts", {
        **LINKED_COMPILER,
        "node_modules/.bin/strip": ("../strip/bin/strip",),
        "dist/bot.js": f"{NODE_LOOP}play(1);\n",
    }),
    "npm with its links turned into copies": Layout("node npm", "src/bot.ts", {
        **LINKED_COMPILER,
        "node_modules/.bin/strip": LINKED_COMPILER["node_modules/strip/bin/strip"],
    }),
    "npm start": Layout("node", "agent.js", {
        "package.json": package(main="index.js", scripts={"start": "DEPTH=9 node agent.js"}),
        "agent.js": f"{NODE_LOOP}play(process.env.DEPTH);\n",
        "index.js": f"{NODE_LOOP}play(1);\n",
    }, ("index.js",)),
    "battlesnake typescript": Layout("node tsc", "index.ts", {
        "package.json": package(scripts={"start": "ts-node index.ts 9"}, devDependencies={"typescript": "4"}),
        "tsconfig.json": '{"compilerOptions": {"module": "commonjs", "outDir": "dist", "types": []}} // A comment.',
        "index.ts": 'import { play } from "./server";\nplay(process.argv[2]);\n',
        "server.ts": TYPESCRIPT_LOOP,
        "types.d.ts": "export interface Info {}",
    }),
    "a typescript file": Layout("node tsc", "bot.ts", {"bot.ts": f"{TYPESCRIPT_LOOP}play(9);\n"}),
    "halite c#": Layout("dotnet", "Halite/MyBot.cs", {
        "MyBot.sln": "",
        "global.json": '{"sdk": {"version": "2.1.0"}}',
        "Halite/Halite.csproj": """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
            <TargetFramework>net6.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings>
            <DefineConstants>DEEP</DefineConstants></PropertyGroup></Project>""",
        "Halite/MyBot.cs": "class MyBot { static void Main() {\n#if DEEP\nWire.Play(9);\n#endif\n}}",
        "Halite/hlt/Wire.cs": CSHARP_LOOP,
        "Halite/obj/Debug/AssemblyInfo.cs": "[assembly: Broken]",
    }),
    "loose c#": Layout("dotnet", "Start.cs", {
        "Start.cs": "using System.Text;\n// Statements at the top.\nWire.Play(9);\n",
        "Wire.cs": CSHARP_LOOP,
    }),
}  # fmt: skip
