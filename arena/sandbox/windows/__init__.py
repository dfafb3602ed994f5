"""Run bots on Windows. This backend has no sandbox, but it holds an honest bot to its limits."""
