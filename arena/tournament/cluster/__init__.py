"""Play tables on a Dask cluster. This needs the `cluster` extra; see docs/guides/cluster.md."""
