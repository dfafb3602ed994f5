"""Write variants of simulator.py, each with a planted mistake or with another way of replying."""

from pathlib import Path
from textwrap import dedent, indent

from tests.support import write

SOURCE = Path(__file__).with_name("simulator.py").read_text()


def write_simulator(folder, fault="", answer="print(json.dumps(reply))"):
    """Write the simulator and return its path. `answer` is the code that prints its reply."""
    source = SOURCE.replace('FAULT = ""', f"FAULT = {fault!r}")
    return write(folder / "mine.py", source.replace("    print(json.dumps(reply))", indent(dedent(answer), "    ")))
