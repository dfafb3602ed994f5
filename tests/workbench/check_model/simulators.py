"""Variants of simulator.py."""

from pathlib import Path
from textwrap import dedent, indent

from tests.support import write

SOURCE = Path(__file__).with_name("simulator.py").read_text()


def write_simulator(folder, fault="", answer="print(json.dumps(reply))"):
    source = SOURCE.replace('FAULT = ""', f"FAULT = {fault!r}")
    return write(folder / "mine.py", source.replace("    print(json.dumps(reply))", indent(dedent(answer), "    ")))
