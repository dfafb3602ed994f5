"""Define the commands and their options. Each imports the engine only when it runs, so that `--help` is fast."""
