"""Plays tables on a Dask cluster. It needs the `cluster` extra; see docs/cluster.md."""
