"""Plays tables on a Dask cluster. It needs the `cluster` extra; see docs/guides/cluster.md."""
