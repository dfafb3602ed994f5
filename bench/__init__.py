"""Measure arena. `make bench` runs the speed benchmark, and `python -m` runs any other module that has a `main`."""
