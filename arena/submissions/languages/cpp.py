"""Detect and build bots that are written in C++, in the same way as for C."""

from arena.submissions.languages.c import GCC_FOR_WINDOWS, C
from arena.submissions.languages.tool import ToolSpec

CXX = ToolSpec(
    "c++",
    install="Install a C++ compiler: `apt install g++` or `xcode-select --install`.",
    install_on_windows=GCC_FOR_WINDOWS,
    other_names=("g++", "clang++"),
    comes_with=("g++",),
)


class Cpp(C):
    title = "C++"
    suffixes = (".cpp", ".cc", ".cxx")
    tools = (CXX,)
    built_with = "`c++ -O2 -g -std=gnu++20`"
    options = ("-O2", "-g", "-std=gnu++20")
    forced_includes = ()


LANGUAGE = Cpp()
