"""Define minimal bots. Each prints a value to stderr when it starts, which shows a test what was built."""

import json

from tests.support import write

PYTHON_LOOP = """\
import json, sys
def play(word):
    print(word, file=sys.stderr)
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            print(json.dumps({"ready": True}))
        if message["type"] == "turn":
            print(json.dumps({"id": message["id"], "action": 0}))
"""
C_LOOP = r"""
#include <stdio.h>
#include <string.h>
static char line[1 << 20];
void play(int word) {
    fprintf(stderr, "%d\n", word);
    for (int turn = 0; fgets(line, sizeof line, stdin); fflush(stdout)) {
        if (strstr(line, "\"hello\"")) puts("{\"ready\":true}");
        if (strstr(line, "\"turn\"")) printf("{\"id\":%d,\"action\":0}\n", ++turn);
    }
}
"""
RUST_LOOP = r"""
pub fn play(word: i32) {
    eprintln!("{}", word);
    let mut turn = 0;
    for line in std::io::stdin().lines().flatten() {
        if line.contains("\"hello\"") { println!("{{\"ready\":true}}"); }
        if line.contains("\"turn\"") { turn += 1; println!("{{\"id\":{},\"action\":0}}", turn); }
    }
}
"""
GO_LOOP = r"""
import ("bufio"; "fmt"; "os"; "strings")
func Play(word string) {
    fmt.Fprintln(os.Stderr, word)
    input := bufio.NewReader(os.Stdin)
    for turn := 0; ; {
        line, err := input.ReadString('\n')
        if err != nil { return }
        if strings.Contains(line, `"hello"`) { fmt.Println(`{"ready":true}`) }
        if strings.Contains(line, `"turn"`) { turn++; fmt.Printf("{\"id\":%d,\"action\":0}\n", turn) }
    }
}
"""
JAVA_LOOP = r"""
  public static void play(Object word) {
    System.err.println(word);
    java.util.Scanner input = new java.util.Scanner(System.in);
    for (int turn = 0; input.hasNextLine(); ) {
      String line = input.nextLine();
      if (line.contains("\"hello\"")) System.out.println("{\"ready\":true}");
      if (line.contains("\"turn\"")) System.out.println("{\"id\":" + ++turn + ",\"action\":0}");
    }
  }
"""
KOTLIN_LOOP = r"""
fun play(word: Any) {
    System.err.println(word)
    var turn = 0
    for (line in generateSequence(::readLine)) {
        if ("\"hello\"" in line) println("{\"ready\":true}")
        if ("\"turn\"" in line) println("{\"id\":${++turn},\"action\":0}")
    }
}
"""
KOTLIN_BOT = f"{KOTLIN_LOOP}fun main() = play(9)\n"
CSHARP_LOOP = r"""
public static class Wire {
  public static void Play(object word) {
    Console.Error.WriteLine(word);
    for (int turn = 0; Console.ReadLine() is string line; ) {
      if (line.Contains("\"hello\"")) Console.WriteLine("{\"ready\":true}");
      if (line.Contains("\"turn\"")) Console.WriteLine("{\"id\":" + ++turn + ",\"action\":0}");
    }
  }
}
"""
NODE_LOOP = """\
function play(word) {
  console.error(String(word));
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const message = JSON.parse(line);
    if (message.type === "hello") console.log(JSON.stringify({ ready: true }));
    if (message.type === "turn") console.log(JSON.stringify({ id: message.id, action: 0 }));
  });
}
"""
TYPESCRIPT_LOOP = "declare const require: any, process: any;\nexport " + NODE_LOOP.replace("(word) {", "(word: any) {")
PERL = r"""#!/opt/elsewhere/bin/perl -w
$| = 1; print STDERR "9\n"; my $turn = 0;
while (<STDIN>) {
    print qq({"ready":true}\n) if /"hello"/;
    printf qq({"id":%d,"action":0}\n), ++$turn if /"turn"/;
}
"""
C_DEPTH = "#ifndef DEPTH\n#define DEPTH 1\n#endif\n"


def python_bot(word):
    return f'{PYTHON_LOOP}if __name__ == "__main__":\n    play({word!r})\n'


def c_bot(word="DEPTH"):
    return f"{C_DEPTH}{C_LOOP}int main(void) {{ play({word}); }}\n"


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": []} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# My bot"}, *code], "nbformat": 4})


def write_files(folder, files):
    """Write files into a folder. A tuple with one item stands for a link to that item."""
    for name, content in files.items():
        if isinstance(content, tuple):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(*content)
        else:
            write(folder / name, content)
    return folder
