"""On PYTHONPATH, this makes arena use only what Linux 5.13 had of Landlock."""

from arena.sandbox import landlock

landlock.abi = lambda: 1
