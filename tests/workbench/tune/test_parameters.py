"""Test how parameters are parsed, and how their values are formatted."""

import re

import numpy as np
import pytest

from arena.common.errors import InputError
from arena.workbench.tune.parameters import format_number, parse_parameters, split_param_options
from tests.support import cli


def parse_options(*options):
    return parse_parameters(split_param_options(options))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["X"], "--param .*NAME=START:LOW:HIGH"),
        (["X=1:2"], "three numbers"),
        (["X=1:0:2:3"], "three numbers"),
        (["X=1,0,2"], "colons"),
        (["X=:0:2"], "START is missing"),
        (["X=5:0:2"], "START is outside.* 0 to 2"),
        (["X=1:1:1"], "LOW below HIGH"),
        (["X=1:2:0"], "LOW is above HIGH"),
        (["X=1:0:2", "X=1:0:3"], "given twice"),
        (["=1:0:2"], "cannot name an environment variable"),
        (["2X=1:0:2"], "cannot name an environment variable"),
        (["X =1:0:2"], "no spaces"),
        (["X=1: 0:2"], "LOW has a space"),
        (["X=0,5:0:2"], "START has a comma"),
        (["X=nan:0:2"], "START is not a finite number"),
        (["X=1:0:inf"], "HIGH is not a finite number"),
        (["X=1_0:0:20"], "START is not a finite number"),
        (["X=1:0:1e999"], "HIGH is too large"),
        (["X=1:0:" + "9" * 5000], "HIGH is too large"),
        *(([f"{name}=1:0:2"], "is reserved") for name in ("PATH", "HOME", "OMP_NUM_THREADS", "LD_PRELOAD")),
    ],
)
def test_the_error_for_a_bad_parameter_gives_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        parse_options(*options)


@pytest.mark.parametrize("params", [{}, ["X=1:0:2"], {"X": 3}, {"X": (True, 0, 1)}, {"X": {0, 1, 2}}, {3: (1, 0, 2)}])
def test_the_api_refuses_values_that_are_not_ranges(params):
    with pytest.raises(InputError):
        parse_parameters(params)


def test_the_command_exits_2_and_leaves_no_folder(tmp_path):
    completed = cli(
        "tune", "builtin:greedy", "--param", "X=3:0:2", "--against", "builtin:random", status=2, cwd=tmp_path
    )
    assert "START is outside" in completed.stderr
    assert (completed.stdout, list(tmp_path.iterdir())) == ("", [])


def test_only_three_whole_numbers_make_a_whole_parameter():
    assert [parameter.is_whole for parameter in parse_options("A=-1:-3:+4", "B=1.0:0:2", "C=1:0:1e1")] == [
        True,
        False,
        False,
    ]
    given = {"A": (1, 0, 2), "B": [1, 0, 2.0], "C": np.array([1, 0, 2]), "D": "1:0:2"}
    assert [parameter.is_whole for parameter in parse_parameters(given)] == [True, False, True, True]


@pytest.mark.parametrize(
    "text", ["0:-3:2", "0:0:1", "0:-1:1.0", "1e-9:0:3e-9", "0.2:0.123456:0.765432", "0:-1e15:1e15"]
)
def test_values_stay_in_range_and_are_plain_decimals(text):
    [parameter] = parse_options(f"X={text}")
    values = [parameter.value_at(position) for position in np.linspace(0, 1, 20_001).tolist()]
    assert parameter.low <= min(values) < max(values) <= parameter.high
    assert parameter.value_at(parameter.position_of(parameter.start)) == parameter.start
    for value in values:
        assert re.fullmatch(r"0|-?[1-9]\d*" if parameter.is_whole else r"(?!-0\.0$)-?\d+\.\d+", format_number(value))
        assert float(format_number(value)) == value
