"""Measurements. `make bench` runs the speed benchmark; each other module with a `main` runs with `python -m`."""
